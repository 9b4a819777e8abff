// A SYCL program that checks what oneAPI 2026 added, as far as its headers have it, on the default
// device. It knows nothing of Yoke. With --no-kernels it only fills and copies.
#include "checks.h"

#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

namespace {

constexpr size_t count = 1 << 20;
constexpr size_t bytes = count * sizeof(int);
bool has_kernels = true;

void need(sycl::queue &queue, sycl::aspect aspect) {
    if (!queue.get_device().has(aspect)) {
        throw absent();
    }
}

auto allocate(sycl::queue &queue, sycl::usm::alloc kind) {
    auto release = [queue](int *pointer) { sycl::free(pointer, queue); };
    return std::unique_ptr<int, decltype(release)>(sycl::malloc<int>(count, queue, kind), release);
}

sycl::queue another_queue(sycl::queue &queue) {
    return {queue.get_context(), queue.get_device(), sycl::property::queue::in_order()};
}

void require_all(const int *values, int wanted) {
    // From the end, which unfinished work reaches last.
    for (size_t i = count; i-- > 0;) {
        if (values[i] != wanted) {
            if (is_excused()) {
                return;
            }
            throw std::runtime_error("element " + std::to_string(i) + " is " +
                                     std::to_string(values[i]) + ", not " + std::to_string(wanted));
        }
    }
}

// Enough work that a missing wait finds an earlier value.
void count_up(sycl::queue &queue, int *values, int from, int to) {
    for (int value = from; value <= to; value++) {
        if (has_kernels) {
            queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = value; });
        } else {
            queue.fill(values, value, count);
        }
    }
}

void check_prefetch_to_host(sycl::queue &queue) {
    need(queue, sycl::aspect::usm_shared_allocations);
    auto shared = allocate(queue, sycl::usm::alloc::shared);
    experimental::prefetch(queue, shared.get(), bytes, experimental::prefetch_type::device);
    count_up(queue, shared.get(), 1, 3);
    experimental::prefetch(queue, shared.get(), bytes, experimental::prefetch_type::host);
    queue.wait_and_throw();
    require_all(shared.get(), 3);
}

void check_device_wait(sycl::queue &queue) {
    need(queue, sycl::aspect::ext_oneapi_device_wait);
    sycl::queue other = another_queue(queue);
    auto first = allocate(queue, sycl::usm::alloc::host);
    auto second = allocate(queue, sycl::usm::alloc::host);
    count_up(queue, first.get(), 1, 20);
    count_up(other, second.get(), 21, 40);
    queue.get_device().ext_oneapi_wait_and_throw();
    require_all(second.get(), 40);
    require_all(first.get(), 20);
}

#if __SYCL_COMPILER_VERSION >= 20260600 // 2026.1
void check_host_task(sycl::queue &queue) {
    auto device = allocate(queue, sycl::usm::alloc::device);
    auto staged = allocate(queue, sycl::usm::alloc::host);
    std::vector<int> result(count);
    count_up(queue, device.get(), 1, 5);
    queue.copy(device.get(), staged.get(), count);
    experimental::host_task(queue, [values = staged.get()] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        for (size_t i = 0; i < count; i++) {
            values[i] *= 3;
        }
    });
    queue.copy(staged.get(), device.get(), count);
    queue.copy(device.get(), result.data(), count).wait_and_throw();
    require_all(result.data(), 15);
}
#endif

#if __has_include(<sycl/ext/oneapi/experimental/reusable_events.hpp>)
void check_reusable_event(sycl::queue &queue) {
    sycl::queue reader = another_queue(queue);
    auto device = allocate(queue, sycl::usm::alloc::device);
    auto seen = allocate(queue, sycl::usm::alloc::host);
    sycl::event written = experimental::make_event(queue.get_context());
    written.wait_and_throw();
    for (int last = 10; last <= 30; last += 10) {
        count_up(queue, device.get(), last - 9, last);
        experimental::enqueue_signal_event(queue, written);
        experimental::enqueue_wait_event(reader, written);
        reader.copy(device.get(), seen.get(), count).wait_and_throw();
        require_all(seen.get(), last);
    }
    count_up(queue, seen.get(), 31, 40);
    experimental::enqueue_signal_event(queue, written);
    written.wait_and_throw();
    require_all(seen.get(), 40);
}

void check_host_registration(sycl::queue &queue) {
    need(queue, sycl::aspect::ext_oneapi_register_host_memory);
    std::unique_ptr<int, decltype(&std::free)> memory(
        static_cast<int *>(std::aligned_alloc(1 << 16, bytes)), std::free);
    const sycl::context context = queue.get_context();
    for (int last : {3, 6}) {
        experimental::register_host_memory(memory.get(), bytes, context);
        sycl::usm::alloc during = sycl::get_pointer_type(memory.get() + 5, context);
        count_up(queue, memory.get(), last - 2, last);
        queue.wait_and_throw();
        experimental::unregister_host_memory(memory.get(), context);
        require_all(memory.get(), last);
        if (during != sycl::usm::alloc::host ||
            sycl::get_pointer_type(memory.get(), context) != sycl::usm::alloc::unknown) {
            throw std::runtime_error(
                "the memory is not host USM for just the time it is registered");
        }
    }
}
#endif

} // namespace

int main(int argc, char **argv) try {
    has_kernels = argc < 2 || std::strcmp(argv[1], "--no-kernels") != 0;
    const check_list checks = {
        {"prefetch to the host", check_prefetch_to_host},
        {"device-wide wait", check_device_wait},
#if __SYCL_COMPILER_VERSION >= 20260600
        {"host task", check_host_task},
#endif
#if __has_include(<sycl/ext/oneapi/experimental/reusable_events.hpp>)
        {"reusable event", check_reusable_event},
        {"host registration", check_host_registration},
#endif
    };
    sycl::queue queue{sycl::property::queue::in_order()};
    std::printf("device: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    return run_checks(checks, {queue});
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
