// Kernels that libsycl treats in a way of its own, for a build that holds SPIR-V alone. Each
// argument names a case. It prints what the kernels gave, which on a simulated driver is nothing.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <string>

namespace experimental = sycl::ext::oneapi::experimental;
using sycl::bundle_state;

struct record {
    char letter;
    long long wide;
    bool flag;
};

constexpr sycl::specialization_id<int> number(1111111);
constexpr sycl::specialization_id<record> composite(record{'a', 2222222, false});
static experimental::device_global<int> indirect;
using image_scope = decltype(experimental::properties(experimental::device_image_scope));
static experimental::device_global<int, image_scope> direct;
static experimental::device_global<int, image_scope> total;

class Plain;
class Tiled;
class Scratch;
class Imports;
class Direct;
class Number;
class Composite;
class Both;
class Partial;

// The build puts it in an image of its own.
SYCL_EXTERNAL __attribute__((noinline)) long long imported(long long value) {
    return value + 3333333;
}

static sycl::queue queue;
static long long *out;

static void choose(const sycl::queue &chosen) {
    sycl::free(out, queue);
    queue = chosen;
    out = sycl::malloc_shared<long long>(1, queue);
}

static void show() {
    queue.wait_and_throw();
    std::printf("gives %lld\n", *out);
}

static void submit_number(sycl::handler &handler) {
    handler.single_task<Number>([to = out](sycl::kernel_handler values) {
        *to = values.get_specialization_constant<number>() + indirect;
    });
}

static void submit_composite(sycl::handler &handler) {
    handler.single_task<Composite>([to = out](sycl::kernel_handler values) {
        record given = values.get_specialization_constant<composite>();
        *to = given.flag ? given.wide + given.letter : given.wide;
    });
}

static void plain() {
    queue.single_task<Plain>([to = out, value = 42] { *to = value; });
    show();
}

static void local() {
    queue.submit([](sycl::handler &handler) {
        sycl::local_accessor<long long> tile(64, handler);
        handler.parallel_for<Tiled>(sycl::nd_range<1>(64, 64), [=, to = out](auto item) {
            tile[item.get_local_id(0)] = item.get_local_id(0);
            sycl::group_barrier(item.get_group());
            *to = tile[63];
        });
    });
    show();
    experimental::properties size{experimental::work_group_scratch_size(1024)};
    queue.submit([&](sycl::handler &handler) {
        handler.parallel_for<Scratch>(sycl::nd_range<1>(64, 64), size, [to = out](auto item) {
            auto *tile = static_cast<long long *>(experimental::get_work_group_scratch_memory());
            tile[item.get_local_id(0)] = item.get_local_id(0);
            sycl::group_barrier(item.get_group());
            *to = tile[62];
        });
    });
    show();
}

static void imports() {
    queue.single_task<Imports>([to = out] {
        *to = imported(static_cast<float>(sycl::ext::oneapi::bfloat16(static_cast<float>(*to))));
    });
    show();
}

static void variable() {
    int value = 7;
    queue.copy(&value, direct).wait();
    queue.single_task<Direct>([to = out] { *to = direct; });
    show();
}

static void constants() {
    int zero = 0;
    queue.copy(&zero, indirect).wait();
    queue.submit(submit_number);
    show();
    for (int value : {4444444, 5555555, 4444444}) {
        queue.submit([&](sycl::handler &handler) {
            handler.set_specialization_constant<number>(value);
            submit_number(handler);
        });
        show();
    }
}

static auto specialized_bundle() {
    auto bundle = sycl::get_kernel_bundle<bundle_state::input>(
        queue.get_context(), {queue.get_device()},
        {sycl::get_kernel_id<Number>(), sycl::get_kernel_id<Composite>(),
         sycl::get_kernel_id<Imports>()});
    bundle.set_specialization_constant<number>(6666666);
    bundle.set_specialization_constant<composite>(record{3, 7777774, true});
    return bundle;
}

static void run_bundle(const sycl::kernel_bundle<bundle_state::executable> &bundle) {
    for (auto submit : {submit_number, submit_composite}) {
        queue.submit([&](sycl::handler &handler) {
            handler.use_kernel_bundle(bundle);
            submit(handler);
        });
        show();
    }
}

static void kernel_object() {
    auto kernel = sycl::build(specialized_bundle()).get_kernel(sycl::get_kernel_id<Composite>());
    queue.submit([&](sycl::handler &handler) {
        handler.set_args(out);
        handler.single_task(kernel);
    });
    show();
}

static void both() {
    queue.submit([](sycl::handler &handler) {
        handler.set_specialization_constant<number>(1);
        handler.single_task<Both>([to = out](sycl::kernel_handler values) {
            *to = total.get() += values.get_specialization_constant<number>();
        });
    });
    show();
}

static void partial() {
    queue.parallel_for<Partial>(sycl::nd_range<1>(32, 32), [to = out](auto item) {
#if __LIBSYCL_MAJOR_VERSION >= 9
        auto part = experimental::chunked_partition<4>(item.get_sub_group());
#else
        auto part = experimental::get_fixed_size_group<4>(item.get_sub_group());
#endif
        *to = part.get_local_linear_range();
    });
    show();
}

int main(int count, char **arguments) try {
    const std::map<std::string, void (*)()> cases = {
        {"cpu", [] { choose(sycl::queue(sycl::cpu_selector_v)); }},
        {"plain", plain},
        {"local", local},
        {"imports", imports},
        {"variable", variable},
        {"constants", constants},
        {"build", [] { run_bundle(sycl::build(specialized_bundle())); }},
        {"link", [] { run_bundle(sycl::link(sycl::compile(specialized_bundle()))); }},
        {"kernel_object", kernel_object},
        {"both", both},
        {"copy", [] { queue.memcpy(out, total).wait(); }},
        {"partial", partial},
    };
    choose(queue);
    for (int i = 1; i < count; i++) {
        *out = 0;
        cases.at(arguments[i])();
    }
    sycl::free(out, queue);
    return 0;
} catch (const std::exception &error) {
    std::printf("threw: %s\n", error.what());
    return 1;
}
