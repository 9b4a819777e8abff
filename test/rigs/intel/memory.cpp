// Memory on Intel's real driver: its addresses, residency, tiles, limits, and life at exit.
#include "program.h"

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

namespace {

constexpr size_t count = 4096;

void write_all(sycl::queue &queue, int *values) {
    require(values != nullptr, "an allocation failed");
    queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = 1; }).wait_and_throw();
}

void copy_device_memory(sycl::queue &queue) {
    int *first = sycl::malloc_device<int>(count, queue);
    int *second = sycl::malloc_device<int>(count, queue);
    std::vector<int> host(count);
    std::printf("address: %p\n", static_cast<void *>(first));
    write_all(queue, first);
    queue.fill(second + 1, 7, count - 1);
    queue.copy(host.data(), first, count);
    queue.copy(first + 1, second, count - 1);
    queue.copy(second, host.data(), count).wait_and_throw();
    require(sycl::get_pointer_type(first + 1, queue.get_context()) == sycl::usm::alloc::device,
            "the pointer is not known as the device's");
    sycl::free(first, queue);
    sycl::free(second, queue);
}

// The driver takes the pages away from the host for a kernel, and gives them back at a fault.
void touch_shared_memory(sycl::queue &queue) {
    int *values = sycl::malloc_shared<int>(count, queue);
    for (int round = 0; round < 3; round++) {
        write_all(queue, values);
        static_cast<volatile int *>(values)[count - 1] = round;
        require(static_cast<volatile int *>(values)[count - 1] == round,
                "the host's write is lost");
    }
    sycl::free(values, queue);
}

// The pointer is in a table, so the driver cannot learn of it from the kernel's arguments.
void follow_pointer(sycl::queue &queue, int *target) {
    int **table = sycl::malloc_host<int *>(1, queue);
    *table = target;
    char address[32];
    std::snprintf(address, sizeof address, "%p", static_cast<void *>(target));
    setenv("YOKE_RIG_TOUCH", address, 1);
    queue.single_task([=] { **table = 1; }).wait_and_throw();
    unsetenv("YOKE_RIG_TOUCH");
    sycl::free(table, queue);
}

void follow_stray_pointer(sycl::queue &queue) {
    static int unknown_to_the_driver;
    follow_pointer(queue, &unknown_to_the_driver);
}

// One block is from before access was enabled, and one from after.
void follow_pointers_to_a_peer(sycl::queue &queue) {
    sycl::device peer = queue.get_context().get_devices().back();
    require(peer != queue.get_device(), "there is one device");
    require(peer.ext_oneapi_can_access_peer(queue.get_device()), "the cards are not peers");
    int *earlier = sycl::malloc_device<int>(count, queue);
    peer.ext_oneapi_enable_peer_access(queue.get_device());
    int *later = sycl::malloc_device<int>(16 << 20, queue);
    sycl::queue other(queue.get_context(), peer);
    for (int *values : {earlier, later}) {
        follow_pointer(other, values);
        sycl::free(values, queue);
    }
}

// libsycl gives such a queue the platform's default context, which lists only whole devices.
void use_each_tile(sycl::queue &queue) {
    auto tiles =
        queue.get_device()
            .create_sub_devices<sycl::info::partition_property::partition_by_affinity_domain>(
                sycl::info::partition_affinity_domain::numa);
    std::printf("tiles: %zu\n", tiles.size());
    for (const sycl::device &tile : tiles) {
        sycl::queue own(tile);
        require(own.get_context() == queue.get_context(), "the tile has a context of its own");
        int *values = sycl::malloc_device<int>(count, own);
        int found = 0;
        write_all(own, values);
        follow_pointer(own, values);
        own.copy(values, &found, 1).wait_and_throw();
        sycl::free(values, own);
    }
}

void print_limits(sycl::queue &queue) {
    std::printf("largest block: %lu\nmemory: %lu\n",
                queue.get_device().get_info<sycl::info::device::max_mem_alloc_size>(),
                queue.get_device().get_info<sycl::info::device::global_mem_size>());
}

void use_large_block(sycl::queue &queue) {
    size_t size = std::stoull(std::getenv("BLOCK_SIZE"));
    char *block = sycl::malloc_device<char>(size, queue);
    require(block != nullptr, "the block was refused");
    follow_pointer(queue, reinterpret_cast<int *>(block + size) - 1);
    sycl::free(block, queue);
}

// These are made before libsycl and the driver start, and so are destroyed after their exit
// handlers.
std::optional<sycl::queue> lasting_queue;
std::optional<sycl::buffer<int>> lasting_buffer;
struct lasting_block {
    int *values = nullptr;
    ~lasting_block() {
        if (values) {
            sycl::free(values, *lasting_queue);
        }
    }
} lasting_block;

void leave_queue(sycl::queue &queue) {
    lasting_queue.emplace(queue.get_device());
    lasting_queue->single_task([] {}).wait_and_throw();
}

void leave_block(sycl::queue &queue) {
    lasting_queue = queue;
    lasting_block.values = sycl::malloc_device<int>(count, queue);
    write_all(queue, lasting_block.values);
}

void leave_buffer(sycl::queue &queue) {
    lasting_buffer.emplace(sycl::range<1>(count));
    queue.submit([](sycl::handler &handler) {
        sycl::accessor values(*lasting_buffer, handler);
        handler.single_task([=] { values[0] = 1; });
    });
}

} // namespace

int main(int count, char **arguments) {
    return run_case(count, arguments,
                    {
                        {"copy", copy_device_memory},
                        {"shared", touch_shared_memory},
                        {"stray", follow_stray_pointer},
                        {"peer", follow_pointers_to_a_peer},
                        {"tiles", use_each_tile},
                        {"limits", print_limits},
                        {"large", use_large_block},
                        {"static-queue", leave_queue},
                        {"static-block", leave_block},
                        {"static-buffer", leave_buffer},
                    });
}
