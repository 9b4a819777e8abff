// Usage: static_objects CASE. Leaves a SYCL object to the exit handlers, which destroy it before or
// after HIP's own objects.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <optional>
#include <string>

static constexpr size_t count = 64;

// These exist before HIP is loaded, so they are destroyed after it.
static std::optional<sycl::queue> early_queue;
static std::optional<sycl::buffer<int>> early_buffer;
static std::optional<sycl::buffer<int>> early_buffer_over_memory;
static int memory[count];
static struct allocation {
    int *numbers = nullptr;
    ~allocation() {
        if (numbers != nullptr) {
            sycl::free(numbers, *early_queue);
        }
    }
} early_allocation;

static sycl::event write_numbers(sycl::queue &queue, int *numbers) {
    return queue.parallel_for(count, [=](sycl::id<1> i) { numbers[i] = 1; });
}

static void write_buffer(sycl::queue &queue, sycl::buffer<int> &buffer) {
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor numbers(buffer, handler);
        handler.single_task([=] { numbers[0] = 1; });
    });
}

int main(int argument_count, char **arguments) {
    const std::string name = argument_count > 1 ? arguments[1] : "";
    sycl::device device;
    // HIP has started, and has yet to make a stream or to load code.
    static std::optional<sycl::queue> late_queue;
    sycl::queue queue(device);
    int *numbers = sycl::malloc_device<int>(count, queue);

    if (name == "queue") {
        write_numbers(early_queue.emplace(), numbers).wait();
    } else if (name == "late_queue") {
        write_numbers(late_queue.emplace(), numbers).wait();
    } else if (name == "usm") {
        early_queue = queue;
        early_allocation.numbers = numbers;
        write_numbers(queue, numbers).wait();
    } else if (name == "buffer") {
        write_buffer(queue, early_buffer.emplace(count));
        queue.wait();
    } else if (name == "buffer_over_memory") {
        write_buffer(queue, early_buffer_over_memory.emplace(memory, count));
    } else if (name == "pending") {
        early_queue = queue;
        early_allocation.numbers = numbers;
        for (int i = 0; i < 20; i++) {
            write_numbers(queue, numbers);
        }
    } else {
        std::fprintf(stderr, "there is no case '%s'\n", name.c_str());
        return 2;
    }
    std::puts("main has ended");
}
