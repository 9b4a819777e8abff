// A SYCL program that captures queues with oneAPI 2026's native recording, replays the graphs and
// checks their data, on the default device. It knows nothing of Yoke. With --no-kernels it only
// fills and copies.
#include "checks.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

namespace {

constexpr size_t count = 1 << 16;
bool has_kernels = true;

void require(bool holds, const std::string &otherwise) {
    if (!holds) {
        throw std::runtime_error(otherwise);
    }
}

template <typename Call> void require_refusal(const char *what, Call call) {
    try {
        call();
    } catch (const sycl::exception &) {
        return;
    }
    throw std::runtime_error(std::string(what) + " was not refused");
}

void need_kernels() {
    if (!has_kernels) {
        throw absent();
    }
}

auto allocate(sycl::queue &queue, int value, sycl::usm::alloc kind = sycl::usm::alloc::device) {
    auto release = [queue](int *pointer) { sycl::free(pointer, queue); };
    std::unique_ptr<int, decltype(release)> memory(sycl::malloc<int>(count, queue, kind), release);
    queue.fill(memory.get(), value, count).wait_and_throw();
    return memory;
}

void require_all(sycl::queue &queue, const int *memory, int wanted) {
    std::vector<int> values(count);
    queue.copy(memory, values.data(), count).wait_and_throw();
    for (size_t i = 0; i < count; i++) {
        if (values[i] != wanted) {
            require(is_excused(), "element " + std::to_string(i) + " is " +
                                      std::to_string(values[i]) + ", not " +
                                      std::to_string(wanted));
            return;
        }
    }
}

sycl::queue another_queue(sycl::queue &queue) {
    return {queue.get_context(), queue.get_device(), sycl::property::queue::in_order()};
}

auto begin_capture(sycl::queue &queue) {
    experimental::command_graph graph(queue.get_context(), queue.get_device(),
                                      {experimental::property::graph::enable_native_recording()});
    graph.begin_recording(queue);
    return graph;
}

// Neither commutes nor repeats, so any change of order shows in the result.
sycl::event stir(sycl::queue &queue, int *to, const int *from, int salt,
                 const std::vector<sycl::event> &after = {}) {
    return queue.parallel_for(sycl::range<1>(count), after,
                              [=](sycl::id<1> i) { to[i] = (to[i] * 3 + from[i] + salt) % 10007; });
}

void stir(int &to, int from, int salt) {
    to = (to * 3 + from + salt) % 10007;
}

void check_copies(sycl::queue &queue) {
    auto first = allocate(queue, 1);
    auto second = allocate(queue, 2);
    auto third = allocate(queue, 3);
    auto graph = begin_capture(queue);
    require(graph.empty(), "a new graph is not empty");
    queue.copy(second.get(), third.get(), count);
    queue.copy(first.get(), second.get(), count);
    queue.memset(first.get(), 0, count * sizeof(int));
    graph.end_recording();
    require(!graph.empty(), "the graph is empty");
    require_all(queue, third.get(), 3);
    auto executable = graph.finalize();
    for (int wanted : {2, 1, 0}) {
        queue.ext_oneapi_graph(executable);
        require_all(queue, third.get(), wanted);
    }
}

void check_launches(sycl::queue &queue) {
    need_kernels();
    auto first = allocate(queue, 1);
    auto second = allocate(queue, 2);
    auto graph = begin_capture(queue);
    for (int step = 0; step < 20; step++) {
        stir(queue, first.get(), second.get(), step);
        stir(queue, second.get(), first.get(), 1);
    }
    graph.end_recording();
    require_all(queue, first.get(), 1);
    const std::vector executables = {graph.finalize(), graph.finalize()};
    int a = 1;
    int b = 2;
    for (int run = 0; run < 10; run++) {
        queue.ext_oneapi_graph(executables[run % 2]);
        for (int step = 0; step < 20; step++) {
            stir(a, b, step);
            stir(b, a, 1);
        }
    }
    require_all(queue, first.get(), a);
    require_all(queue, second.get(), b);
}

void check_fork_and_join(sycl::queue &queue) {
    need_kernels();
    sycl::queue other = another_queue(queue);
    auto shared = allocate(queue, 1);
    auto left = allocate(queue, 2);
    auto right = allocate(queue, 3);
    auto graph = begin_capture(queue);
    sycl::event fork = stir(queue, shared.get(), left.get(), 1);
    stir(other, right.get(), shared.get(), 2, {fork});
    require(other.ext_oneapi_get_state() == experimental::queue_state::recording,
            "the second queue has not joined the capture");
    sycl::event join = stir(other, right.get(), shared.get(), 3);
    stir(queue, left.get(), shared.get(), 4);
    stir(queue, shared.get(), right.get(), 5, {join});
    graph.end_recording();
    require(other.ext_oneapi_get_state() == experimental::queue_state::executing,
            "the second queue is still being captured");
    auto executable = graph.finalize();
    int s = 1;
    int l = 2;
    int r = 3;
    for (int run = 0; run < 5; run++) {
        other.ext_oneapi_graph(executable);
        stir(s, l, 1);
        stir(r, s, 2);
        stir(r, s, 3);
        stir(l, s, 4);
        stir(s, r, 5);
    }
    require_all(other, shared.get(), s);
    require_all(other, left.get(), l);
    require_all(other, right.get(), r);
}

void check_host_task(sycl::queue &queue) {
    auto device = allocate(queue, 1);
    auto staged = allocate(queue, 0, sycl::usm::alloc::host);
    auto graph = begin_capture(queue);
    queue.copy(device.get(), staged.get(), count);
    experimental::host_task(queue, [values = staged.get()] {
        for (size_t i = 0; i < count; i++) {
            values[i] *= 3;
        }
    });
    queue.copy(staged.get(), device.get(), count);
    graph.end_recording();
    auto executable = graph.finalize();
    for (int run = 0; run < 4; run++) {
        queue.ext_oneapi_graph(executable);
    }
    require_all(queue, device.get(), 81);
}

void check_mistakes(sycl::queue &queue) {
    auto values = allocate(queue, 1);
    sycl::queue other = another_queue(queue);
    auto graph = begin_capture(queue);
    sycl::event captured = queue.memset(values.get(), 0, count * sizeof(int));
    require_refusal("waiting for a captured command", [&] { captured.wait(); });
    require_refusal("waiting for a captured queue", [&] { queue.wait(); });
    other.memset(values.get(), 1, sizeof(int), captured);
    require_refusal("a fork that is not joined", [&] { graph.end_recording(); });
    require_all(other, values.get(), 1);
}

} // namespace

int main(int argc, char **argv) try {
    has_kernels = argc < 2 || std::strcmp(argv[1], "--no-kernels") != 0;
    const check_list checks = {
        {"copies", check_copies},
        {"launches", check_launches},
        {"fork and join", check_fork_and_join},
        {"host task", check_host_task},
        {"mistakes", check_mistakes},
    };
    sycl::queue queue{sycl::property::queue::in_order()};
    std::printf("device: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    return run_checks(checks, {queue});
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
