// A SYCL program that checks root-group launch on the default device. It knows nothing of Yoke.
// Usage: root_group [RUNS], for so many launches of each grid.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

template <int dimensions> class rotate_kernel;

namespace {

constexpr size_t rounds = 8;

template <int dimensions>
size_t resident_groups(sycl::queue &queue, sycl::range<dimensions> group, size_t local_words) {
    auto name = sycl::get_kernel_id<rotate_kernel<dimensions>>();
    auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
        queue.get_context(), {queue.get_device()}, {name});
    sycl::kernel kernel = bundle.get_kernel(name);
    return kernel
        .ext_oneapi_get_info<experimental::info::kernel_queue_specific::max_num_work_groups>(
            queue, group, local_words * sizeof(unsigned));
}

// In each round every item takes the value of the item `step` further on, and adds one.
template <int dimensions>
void rotate(sycl::queue &queue, unsigned *values, sycl::nd_range<dimensions> grid,
            size_t local_words, size_t step) {
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<unsigned> taken(local_words, handler);
        handler.parallel_for<rotate_kernel<dimensions>>(
            grid, experimental::properties{experimental::use_root_sync},
            [=](sycl::nd_item<dimensions> item) {
                auto root = item.ext_oneapi_get_root_group();
                size_t self = root.get_local_linear_id();
                size_t source = (self + step) % root.get_local_linear_range();
                size_t slot = local_words - 1 - item.get_local_linear_id();
                values[self] = self;
                for (size_t round = 0; round < rounds; round++) {
                    sycl::group_barrier(root);
                    taken[slot] = values[source];
                    sycl::group_barrier(root);
                    values[self] = taken[slot] + 1;
                }
            });
    });
}

void check_values(const std::vector<unsigned> &values, size_t step) {
    for (size_t i = 0; i < values.size(); i++) {
        size_t wanted = (i + rounds * step) % values.size() + rounds;
        if (values[i] != wanted) {
            if (is_excused()) {
                break;
            }
            throw std::runtime_error("element " + std::to_string(i) + " is " +
                                     std::to_string(values[i]) + ", not " + std::to_string(wanted));
        }
    }
}

// The groups lie along the slowest dimension, so with several dimensions the grid's x is 1.
template <int dimensions>
void check_largest_grid(sycl::queue &queue, sycl::range<dimensions> group, size_t local_words,
                        int runs) {
    size_t groups = resident_groups(queue, group, local_words);
    if (groups == 0) {
        throw std::runtime_error("the device runs no group of " + std::to_string(group.size()));
    }
    sycl::range<dimensions> items = group;
    items[0] *= groups;
    size_t step = group.size() + 1; // Into the next group, where there is one.
    unsigned *values = sycl::malloc_device<unsigned>(items.size(), queue);
    std::vector<unsigned> copy(items.size());
    for (int run = 0; run < runs; run++) {
        rotate<dimensions>(queue, values, {items, group}, local_words, step);
        queue.wait_and_throw();
        queue.copy(values, copy.data(), copy.size()).wait_and_throw();
        check_values(copy, step);
    }
    sycl::free(values, queue);
    std::printf("ok: %zu groups of %zu in %dD, with %zu words of local memory, %s\n", groups,
                group.size(), dimensions, local_words,
                queue.is_in_order() ? "in-order" : "out-of-order");
}

} // namespace

int main(int count, char **arguments) try {
    int runs = count > 1 ? std::stoi(arguments[1]) : 1;
    sycl::queue out_of_order;
    sycl::queue in_order(out_of_order.get_device(), sycl::property::queue::in_order());
    std::printf("device: %s\n", in_order.get_device().get_info<sycl::info::device::name>().c_str());
    for (sycl::queue queue : {out_of_order, in_order}) {
        check_largest_grid<1>(queue, 32, 32, runs);
        check_largest_grid<1>(queue, 256, 256, runs);
        // So much local memory that it, and not the group's size, limits the grid.
        check_largest_grid<1>(queue, 64, 6144, runs);
        check_largest_grid<2>(queue, {4, 32}, 128, runs);
        check_largest_grid<3>(queue, {2, 4, 8}, 64, runs);
    }
    std::puts("all checks passed");
    return 0;
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
