// Runs kernels and copies on a profiling queue, and prints what its events say, a line each:
// "profile", start and end in nanoseconds, and the name that a timeline gives the command.
// With --plain the queue has no profiling, and only the names are printed.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

class short_kernel;
class long_kernel;

namespace {

constexpr size_t element_count = 4 << 20;
constexpr size_t group_size = 128;

template <typename Name> sycl::event iterate(sycl::queue &queue, float *values, int steps) {
    return queue.parallel_for<Name>(sycl::nd_range<1>(element_count, group_size),
                                    [=](sycl::nd_item<1> item) {
                                        float value = values[item.get_global_id(0)];
                                        for (int step = 0; step < steps; step++) {
                                            value = value * 0.5f + 1;
                                        }
                                        values[item.get_global_id(0)] = value;
                                    });
}

} // namespace

int main(int count, char **arguments) {
    namespace property = sycl::property::queue;
    namespace profiling = sycl::info::event_profiling;
    bool is_plain = count > 1 && std::strcmp(arguments[1], "--plain") == 0;
    sycl::queue queue(
        is_plain ? sycl::property_list{property::in_order()}
                 : sycl::property_list{property::in_order(), property::enable_profiling()});
    std::printf("device: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    int steps = queue.get_device().is_gpu() ? 2000 : 20;

    std::vector<float> host(element_count);
    float *values = sycl::malloc_device<float>(element_count, queue);
    std::vector<std::pair<std::string, sycl::event>> commands;
    for (int round = 0; round < 4; round++) {
        commands.emplace_back("copy host to device",
                              queue.copy(host.data(), values, element_count));
        commands.emplace_back("short_kernel", iterate<short_kernel>(queue, values, steps));
        commands.emplace_back("long_kernel", iterate<long_kernel>(queue, values, 5 * steps));
        commands.emplace_back("copy device to host",
                              queue.copy(values, host.data(), element_count));
        queue.wait();
    }
    for (auto &[name, event] : commands) {
        uint64_t start = is_plain ? 0 : event.get_profiling_info<profiling::command_start>();
        uint64_t end = is_plain ? 0 : event.get_profiling_info<profiling::command_end>();
        std::printf("profile %lu %lu %s\n", start, end, name.c_str());
    }
    sycl::free(values, queue);
    return host.back() == 2 || is_excused() ? 0 : 1;
}
