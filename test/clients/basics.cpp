// An ordinary SYCL program that checks its own results on the default device. It knows nothing of
// Yoke. With --list it only prints the devices that SYCL can see.
#include "checks.h"

#include <sycl/sycl.hpp>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr size_t count = 1 << 20;
constexpr size_t group_size = 128;

void require(bool condition, const std::string &complaint) {
    if (!condition) {
        throw std::runtime_error(complaint);
    }
}

template <typename T> auto allocate(sycl::queue &queue, size_t length, sycl::usm::alloc kind) {
    auto release = [queue](T *pointer) { sycl::free(pointer, queue); };
    std::unique_ptr<T, decltype(release)> memory(sycl::malloc<T>(length, queue, kind), release);
    require(memory != nullptr, "a USM allocation failed");
    return memory;
}

template <typename Expected>
void require_values(sycl::queue &queue, const int *values, size_t length, Expected expected) {
    std::vector<int> copy(length);
    queue.copy(values, copy.data(), length).wait_and_throw();
    for (size_t i = 0; i < length; i++) {
        if (copy[i] != static_cast<int>(expected(i))) {
            if (is_excused()) {
                return;
            }
            throw std::runtime_error("element " + std::to_string(i) + " is " +
                                     std::to_string(copy[i]) + ", not " +
                                     std::to_string(expected(i)));
        }
    }
}

sycl::event number(sycl::queue &queue, int *values) {
    return queue.parallel_for(count, [=](sycl::id<1> i) { values[i] = static_cast<int>(i); });
}

void check_usm(sycl::queue &queue) {
    const std::pair<sycl::usm::alloc, sycl::aspect> kinds[] = {
        {sycl::usm::alloc::device, sycl::aspect::usm_device_allocations},
        {sycl::usm::alloc::host, sycl::aspect::usm_host_allocations},
        {sycl::usm::alloc::shared, sycl::aspect::usm_shared_allocations},
    };
    for (auto [kind, aspect] : kinds) {
        if (kind != sycl::usm::alloc::device && !queue.get_device().has(aspect)) {
            continue;
        }
        auto memory = allocate<int>(queue, count, kind);
        int *values = memory.get();
        require(sycl::get_pointer_type(values + 5, queue.get_context()) == kind,
                "a pointer reports the wrong kind of USM");
        begin_check();
        queue.fill(values, -1, count).wait_and_throw();
        queue.memset(values, 0, count / 2 * sizeof(int)).wait_and_throw();
        require_values(queue, values, count, [](size_t i) { return i < count / 2 ? 0 : -1; });
        sycl::event filled = queue.fill(values, 7, count);
        queue.parallel_for(count, filled, [=](sycl::id<1> i) { values[i] += static_cast<int>(i); })
            .wait_and_throw();
        require_values(queue, values, count, [](size_t i) { return i + 7; });
        require(kind == sycl::usm::alloc::device || values[3] == 10 || is_excused(),
                "the host reads stale data");
    }
}

// Two accessors of unlike sizes, so that a wrong layout makes them overlap.
void check_local_accessors(sycl::queue &queue) {
    auto memory = allocate<int>(queue, count, sycl::usm::alloc::device);
    int *values = memory.get();
    sycl::event numbered = number(queue, values);
    queue.submit([&](sycl::handler &handler) {
        handler.depends_on(numbered);
        sycl::local_accessor<uint8_t> bytes(3, handler);
        sycl::local_accessor<int> tile(group_size, handler);
        handler.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> item) {
            size_t lane = item.get_local_id(0);
            tile[lane] = values[item.get_global_id(0)];
            if (lane < 3) {
                bytes[lane] = static_cast<uint8_t>(10 * (lane + 1));
            }
            sycl::group_barrier(item.get_group());
            values[item.get_global_id(0)] = tile[group_size - 1 - lane] + bytes[lane % 3];
        });
    });
    queue.wait_and_throw();
    require_values(queue, values, count, [](size_t i) {
        size_t lane = i % group_size;
        return i - lane + (group_size - 1 - lane) + 10 * (lane % 3 + 1);
    });
}

void check_reduction(sycl::queue &queue) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), 1);
    uint64_t sum = 0;
    {
        sycl::buffer<int> input(values);
        sycl::buffer<uint64_t> total(&sum, 1);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor terms(input, handler, sycl::read_only);
            handler.parallel_for(sycl::range<1>(count),
                                 sycl::reduction(total, handler, sycl::plus<>()),
                                 [=](sycl::id<1> i, auto &partial) { partial += terms[i]; });
        });
    }
    require(sum == count * (count + 1) / 2 || is_excused(), "the sum is " + std::to_string(sum));
}

// Each step needs the one before, which is on the other queue.
void check_two_queues(sycl::queue &queue) {
    constexpr int rounds = 12;
    sycl::queue other(queue.get_context(), queue.get_device(), sycl::property::queue::in_order());
    auto memory = allocate<int>(queue, count, sycl::usm::alloc::device);
    int *values = memory.get();
    sycl::event last = queue.memset(values, 0, count * sizeof(int));
    for (int round = 0; round < rounds; round++) {
        last = other.parallel_for(count, last, [=](sycl::id<1> i) { values[i] *= 2; });
        last = queue.parallel_for(count, last, [=](sycl::id<1> i) { values[i] += 1; });
    }
    last.wait_and_throw();
    require_values(other, values, count, [](size_t) { return (1 << rounds) - 1; });
}

void check_offset(sycl::queue &queue) {
    constexpr size_t side = 32;
    auto memory = allocate<int>(queue, side * side, sycl::usm::alloc::device);
    int *values = memory.get();
    sycl::event cleared = queue.fill(values, -1, side * side);
// Offsets are deprecated, and still have a kernel ABI of their own.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
    sycl::nd_range<2> window({8, 16}, {2, 8}, {3, 5});
#pragma clang diagnostic pop
    queue.parallel_for(window, cleared, [=](sycl::nd_item<2> item) {
        size_t index = item.get_global_id(0) * side + item.get_global_id(1);
        values[index] = static_cast<int>(index);
    });
    queue.wait_and_throw();
    require_values(queue, values, side * side, [](size_t i) {
        bool inside = i / side >= 3 && i / side < 11 && i % side >= 5 && i % side < 21;
        return inside ? static_cast<int>(i) : -1;
    });
}

void check_profiling(sycl::queue &queue) {
    sycl::queue timed(queue.get_context(), queue.get_device(),
                      sycl::property::queue::enable_profiling());
    auto memory = allocate<int>(timed, count, sycl::usm::alloc::device);
    sycl::event event = number(timed, memory.get());
    event.wait_and_throw();
    uint64_t submit = event.get_profiling_info<sycl::info::event_profiling::command_submit>();
    uint64_t start = event.get_profiling_info<sycl::info::event_profiling::command_start>();
    uint64_t end = event.get_profiling_info<sycl::info::event_profiling::command_end>();
    require(submit <= start && start < end, "submit, start and end are " + std::to_string(submit) +
                                                ", " + std::to_string(start) + " and " +
                                                std::to_string(end));
}

void print_device(const sycl::device &device) {
    std::ostringstream backend;
    backend << device.get_backend();
    std::printf("device: %s: %s: %s\n", backend.str().c_str(),
                device.get_platform().get_info<sycl::info::platform::name>().c_str(),
                device.get_info<sycl::info::device::name>().c_str());
}

void print_loader() {
    Dl_info place;
    bool is_exported = dladdr(dlsym(RTLD_DEFAULT, "urLoaderInit"), &place) != 0;
    std::printf("loader: %s\n", is_exported ? place.dli_fname : "inside libsycl");
}

int check_default_device() {
    const check_list checks = {
        {"USM", check_usm},
        {"local accessors", check_local_accessors},
        {"reduction", check_reduction},
        {"two queues", check_two_queues},
        {"offset", check_offset},
        {"profiling", check_profiling},
    };
    sycl::queue out_of_order;
    sycl::queue in_order(out_of_order.get_device(), sycl::property::queue::in_order());
    print_device(out_of_order.get_device());
    return run_checks(checks, {out_of_order, in_order});
}

} // namespace

int main(int argc, char **argv) try {
    print_loader();
    if (argc > 1 && std::strcmp(argv[1], "--list") == 0) {
        for (const sycl::device &device : sycl::device::get_devices()) {
            print_device(device);
        }
        return 0;
    }
    return check_default_device();
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
