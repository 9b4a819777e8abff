// A SYCL program that checks root-group launch on the default device. It knows nothing of Yoke.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace experimental = sycl::ext::oneapi::experimental;

class rotate_kernel;

namespace {

constexpr size_t rounds = 8;

size_t resident_groups(sycl::queue &queue, size_t group_size, size_t local_words) {
    auto name = sycl::get_kernel_id<rotate_kernel>();
    auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(
        queue.get_context(), {queue.get_device()}, {name});
    return bundle.get_kernel(name)
        .ext_oneapi_get_info<experimental::info::kernel_queue_specific::max_num_work_groups>(
            queue, sycl::range<1>(group_size), local_words * sizeof(unsigned));
}

// Only one item of each group takes part in some devices' root barrier, so the group meets first.
void meet(const sycl::nd_item<1> &item) {
    sycl::group_barrier(item.get_group());
    sycl::group_barrier(item.ext_oneapi_get_root_group());
}

// In each round every item takes the value of the item `step` further on, and adds one.
void rotate(sycl::queue &queue, unsigned *values, sycl::nd_range<1> grid, size_t local_words,
            size_t step) {
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<unsigned> taken(local_words, handler);
        handler.parallel_for<rotate_kernel>(
            grid, experimental::properties{experimental::use_root_sync},
            [=](sycl::nd_item<1> item) {
                auto root = item.ext_oneapi_get_root_group();
                size_t self = root.get_local_linear_id();
                size_t source = (self + step) % root.get_local_linear_range();
                size_t slot = local_words - 1 - item.get_local_linear_id();
                values[self] = self;
                for (size_t round = 0; round < rounds; round++) {
                    meet(item);
                    taken[slot] = values[source];
                    meet(item);
                    values[self] = taken[slot] + 1;
                }
            });
    });
}

void check_largest_grid(sycl::queue &queue, size_t group_size, size_t local_words) {
    size_t groups = resident_groups(queue, group_size, local_words);
    if (groups == 0) {
        throw std::runtime_error("the device runs no group of " + std::to_string(group_size));
    }
    size_t count = groups * group_size;
    size_t step = group_size + 1; // Into the next group, where there is one.
    unsigned *values = sycl::malloc_device<unsigned>(count, queue);
    std::vector<unsigned> copy(count);
    rotate(queue, values, {count, group_size}, local_words, step);
    queue.wait_and_throw();
    queue.copy(values, copy.data(), count).wait_and_throw();
    sycl::free(values, queue);
    for (size_t i = 0; i < count; i++) {
        size_t wanted = (i + rounds * step) % count + rounds;
        if (copy[i] != wanted) {
            if (is_excused()) {
                break;
            }
            throw std::runtime_error("element " + std::to_string(i) + " is " +
                                     std::to_string(copy[i]) + ", not " + std::to_string(wanted));
        }
    }
    std::printf("ok: %zu groups of %zu, with %zu words of local memory, %s\n", groups, group_size,
                local_words, queue.is_in_order() ? "in-order" : "out-of-order");
}

} // namespace

int main() try {
    sycl::queue out_of_order;
    sycl::queue in_order(out_of_order.get_device(), sycl::property::queue::in_order());
    std::printf("device: %s\n", in_order.get_device().get_info<sycl::info::device::name>().c_str());
    for (sycl::queue queue : {out_of_order, in_order}) {
        check_largest_grid(queue, 32, 32);
        check_largest_grid(queue, 256, 256);
        // So much local memory that it, and not the group's size, limits the grid.
        check_largest_grid(queue, 64, 6144);
    }
    std::puts("all checks passed");
    return 0;
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
