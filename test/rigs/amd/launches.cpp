// Usage: launches CASE. Launches kernels whose dispatch packets a test then reads.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace graphs = sycl::ext::oneapi::experimental;

class with_locals;
class numbered;
class repeated;

static constexpr int layer_size = 8;

static void launch_with_locals(sycl::handler &handler, long *numbers) {
    sycl::local_accessor<char> bytes(3, handler);
    sycl::local_accessor<long> longs(32, handler);
    const sycl::nd_range<2> range({4, 64}, {2, 16}, {5, 0x77});
    handler.parallel_for<with_locals>(range, [=](sycl::nd_item<2> item) {
        bytes[item.get_local_id(0)] = 1;
        longs[item.get_local_linear_id()] = 1;
        sycl::group_barrier(item.get_group());
        numbers[item.get_global_id(0) + item.get_global_id(1)] = bytes[1] + longs[2];
    });
}

// Each kernel of the second layer follows all of the first.
static void add_layers(graphs::command_graph<> &graph, long *numbers) {
    std::vector<graphs::node> first;
    for (long i = 0; i < 2 * layer_size; i++) {
        graphs::node node = graph.add(
            [&](sycl::handler &handler) { handler.single_task<numbered>([=] { *numbers = i; }); });
        if (i < layer_size) {
            first.push_back(node);
            continue;
        }
        for (graphs::node &earlier : first) {
            graph.make_edge(earlier, node);
        }
    }
}

// Each turn fills a word, copies it and launches five kernels. Gives whether the last copy is
// right.
static bool run_loop(const sycl::device &device, long *numbers) {
    sycl::queue queue(device, sycl::property::queue::in_order());
    for (int turn = 0; turn < 100; turn++) {
        queue.memset(numbers + 2, 0, sizeof *numbers).wait();
        queue.memset(numbers + 1, 1, sizeof *numbers);
        queue.copy(numbers + 1, numbers + 2, 1);
        for (long i = 0; i < 5; i++) {
            queue.single_task<repeated>([=] { *numbers = i; });
        }
        queue.wait();
    }
    long copied = 0;
    queue.copy(numbers + 2, &copied, 1).wait();
    return copied == 0x0101010101010101;
}

int main(int count, char **arguments) {
    const std::string name = count > 1 ? arguments[1] : "";
    sycl::queue queue;
    long *numbers = sycl::malloc_device<long>(1024, queue);
    std::printf("%p\n", static_cast<void *>(numbers));
    const auto with_locals = [&](sycl::handler &handler) { launch_with_locals(handler, numbers); };

    if (name == "loop") {
        return run_loop(queue.get_device(), numbers) ? 0 : 1;
    }
    graphs::command_graph graph(queue);
    if (name == "plain") {
        queue.submit(with_locals);
    } else if (name == "graph") {
        graph.add(with_locals);
        graph.add(with_locals);
    } else if (name == "layers") {
        add_layers(graph, numbers);
    } else {
        std::fprintf(stderr, "there is no case '%s'\n", name.c_str());
        return 2;
    }
    if (name != "plain") {
        auto executable = graph.finalize();
        queue.ext_oneapi_graph(executable).wait();
        queue.ext_oneapi_graph(executable).wait();
    }
    queue.wait();
    sycl::free(numbers, queue);
}
