// A SYCL program that checks graphs, buffers, host tasks and device globals on the default device.
// It knows nothing of Yoke.
#include "checks.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int[4]> table;

namespace {

constexpr size_t count = 4096;
constexpr size_t group_size = 64;

using after = experimental::property::node::depends_on;

// Zeroed device memory.
struct numbers {
    sycl::queue &queue;
    int *data = sycl::malloc_device<int>(count, queue);

    explicit numbers(sycl::queue &owner) : queue(owner) {
        queue.fill(data, 0, count).wait();
    }
    numbers(const numbers &) = delete;
    ~numbers() {
        sycl::free(data, queue);
    }

    std::vector<int> read() const {
        std::vector<int> copy(count);
        queue.wait_and_throw();
        queue.copy(data, copy.data(), count).wait_and_throw();
        return copy;
    }
};

template <typename Values, typename Expected>
void require(const Values &values, Expected expected) {
    for (size_t i = 0; i < values.size(); i++) {
        int wanted = expected(static_cast<int>(i));
        if (values[i] != wanted) {
            if (is_excused()) {
                return;
            }
            throw std::runtime_error("element " + std::to_string(i) + " is " +
                                     std::to_string(values[i]) + ", not " + std::to_string(wanted));
        }
    }
}

void check_record_and_replay(sycl::queue &queue) {
    numbers values(queue);
    int *data = values.data;
    experimental::command_graph graph(queue);
    graph.begin_recording(queue);
    sycl::event doubled = queue.parallel_for(count, [=](sycl::id<1> i) { data[i] *= 2; });
    queue.parallel_for(count, doubled, [=](sycl::id<1> i) { data[i] += static_cast<int>(i); });
    graph.end_recording();
    require(values.read(), [](int) { return 0; });
    auto executable = graph.finalize();
    for (int run = 0; run < 5; run++) {
        queue.ext_oneapi_graph(executable);
    }
    require(values.read(), [](int i) { return 31 * i; });
}

void check_explicit_diamond(sycl::queue &queue) {
    numbers left(queue);
    numbers right(queue);
    int *a = left.data;
    int *b = right.data;
    std::vector<int> result(count);
    experimental::command_graph graph(queue);
    auto top = graph.add([&](sycl::handler &h) { h.fill(a, 7, count); });
    auto copy = graph.add([&](sycl::handler &h) { h.copy(a, b, count / 2); }, {after(top)});
    auto rest = graph.add(
        [&](sycl::handler &h) {
            h.parallel_for(count / 2, [=](sycl::id<1> i) { b[count / 2 + i] = a[i] + 1; });
        },
        {after(top)});
    graph.add([&](sycl::handler &h) { h.copy(b, result.data(), count); }, {after(copy, rest)});
    queue.ext_oneapi_graph(graph.finalize()).wait_and_throw();
    require(result, [](int i) { return i < static_cast<int>(count / 2) ? 7 : 8; });
}

void check_update(sycl::queue &queue) {
    numbers first(queue);
    numbers second(queue);
    int *data = first.data;
    experimental::command_graph graph(queue);
#if __LIBSYCL_MAJOR_VERSION >= 9
    experimental::dynamic_parameter target(data);
#else
    // In 2025.3, what replaces this constructor needs the preview ABI.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
    experimental::dynamic_parameter target(graph, data);
#pragma clang diagnostic pop
#endif
    auto node = graph.add([&](sycl::handler &h) {
        h.set_arg(0, target);
        h.parallel_for(sycl::nd_range<1>(count, group_size),
                       [=](sycl::nd_item<1> item) { data[item.get_global_id(0)] += 3; });
    });
    graph.add([&, other = first.data](sycl::handler &h) { h.single_task([=] { other[0] += 10; }); },
              {after(node)});
    auto executable = graph.finalize({experimental::property::graph::updatable()});
    queue.ext_oneapi_graph(executable);
    target.update(second.data);
    node.update_nd_range(sycl::nd_range<1>(count / 2, group_size));
    executable.update(node);
    queue.ext_oneapi_graph(executable);
    require(first.read(), [](int i) { return i == 0 ? 23 : 3; });
    require(second.read(), [](int i) { return i < static_cast<int>(count / 2) ? 3 : 0; });
}

void add_index(sycl::queue &queue, sycl::buffer<int> &buffer) {
    queue.submit([&](sycl::handler &h) {
        sycl::accessor values(buffer, h);
        h.parallel_for(count, [=](sycl::id<1> i) { values[i] += static_cast<int>(i); });
    });
}

void check_buffers(sycl::queue &queue) {
    std::vector<int> values(count, 5);
    {
        sycl::buffer buffer(values);
        add_index(queue, buffer);
        sycl::host_accessor{buffer}[0] = -1;
        sycl::buffer<int> tail(buffer, count / 2, count / 2);
        queue.submit(
            [&](sycl::handler &h) { h.fill(sycl::accessor(tail, h, sycl::write_only), 9); });
    }
    require(values, [](int i) {
        return i == 0 ? -1 : i < static_cast<int>(count / 2) ? 5 + i : 9;
    });
}

void check_buffers_in_a_graph(sycl::queue &queue) {
    std::vector<int> values(count, 5);
    sycl::buffer buffer(values);
    buffer.set_write_back(false);
    // The host may not access a buffer while a graph uses it.
    {
        experimental::command_graph graph(
            queue, {experimental::property::graph::assume_buffer_outlives_graph()});
        graph.begin_recording(queue);
        add_index(queue, buffer);
        add_index(queue, buffer);
        graph.end_recording();
        auto executable = graph.finalize();
        queue.ext_oneapi_graph(executable);
        add_index(queue, buffer);
        queue.ext_oneapi_graph(executable);
        queue.wait_and_throw();
    }
    require(sycl::host_accessor(buffer), [](int i) { return 5 + 5 * i; });
}

// Adds 1 on the device, triples on the host, and adds 1 on the device again.
void submit_round_trip(sycl::queue &queue, int *data, std::vector<int> &staged) {
    auto add_one = [=](sycl::id<1> i) { data[i] += 1; };
    sycl::event fetched =
        queue.copy(data, staged.data(), count, queue.parallel_for(count, add_one));
    sycl::event tripled = queue.submit([&](sycl::handler &h) {
        h.depends_on(fetched);
        h.host_task([&staged] {
            for (int &value : staged) {
                value *= 3;
            }
        });
    });
    queue.parallel_for(count, queue.copy(staged.data(), data, count, tripled), add_one);
}

void check_host_tasks(sycl::queue &queue) {
    numbers values(queue);
    std::vector<int> staged(count);
    submit_round_trip(queue, values.data, staged);
    require(values.read(), [](int) { return 4; });

    experimental::command_graph graph(queue);
    graph.begin_recording(queue);
    submit_round_trip(queue, values.data, staged);
    graph.end_recording();
    auto executable = graph.finalize();
    queue.ext_oneapi_graph(executable).wait_and_throw();
    queue.ext_oneapi_graph(executable).wait_and_throw();
    require(values.read(), [](int) { return 52; });
}

void check_device_globals(sycl::queue &queue) {
    std::vector<int> values = {0, 10, 20, 30};
    queue.copy(values.data(), table).wait_and_throw();
    std::vector<int> stored(values.size());
    queue.copy(table, stored.data()).wait_and_throw();
    require(stored, [](int i) { return 10 * i; });
    for (int run = 0; run < 2; run++) {
        queue.parallel_for(values.size(), [=](sycl::id<1> i) { table[i] += 1; }).wait_and_throw();
    }
    queue.copy(table, values.data()).wait_and_throw();
    require(values, [](int i) { return 10 * i + 2; });
}

} // namespace

int main() try {
    const check_list checks = {
        {"record and replay", check_record_and_replay},
        {"explicit graph", check_explicit_diamond},
        {"graph update", check_update},
        {"buffers", check_buffers},
        {"buffers in a graph", check_buffers_in_a_graph},
        {"host tasks", check_host_tasks},
        {"device globals", check_device_globals},
    };
    sycl::queue out_of_order;
    sycl::queue in_order(out_of_order.get_device(), sycl::property::queue::in_order());
    std::printf("device: %s\n", in_order.get_device().get_info<sycl::info::device::name>().c_str());
    return run_checks(checks, {out_of_order, in_order});
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
