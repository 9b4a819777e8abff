// Launches kernels whose arguments test_recorded_launches.py knows. The simulated driver runs none
// of them, so there are no results to check here.
#include <sycl/sycl.hpp>

#include <cstdlib>

// Offsets are deprecated, and still part of the ABI.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

namespace experimental = sycl::ext::oneapi::experimental;

struct Scratch {
    int *out;

    void operator()(sycl::nd_item<1> item) const {
        auto *scratch = static_cast<int *>(experimental::get_work_group_scratch_memory());
        scratch[item.get_local_id(0)] = 1;
        sycl::group_barrier(item.get_group());
        out[item.get_global_id(0)] = scratch[0];
    }
};

int main(int count, char **arguments) {
    sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
    int *out = sycl::malloc_device<int>(4096, queue);

    // With an argument, one launch is repeated that many times.
    if (count > 1) {
        for (int left = std::atoi(arguments[1]); left > 0; left--) {
            queue.single_task([=] { *out += 1; });
        }
        queue.wait_and_throw();
        sycl::free(out, queue);
        return 0;
    }

    for (sycl::id<2> offset : {sycl::id<2>{0, 0}, sycl::id<2>{3, 5}}) {
        queue.parallel_for<class Shifted>(
            sycl::nd_range<2>{{6, 32}, {2, 8}, offset},
            [=](sycl::nd_item<2> item) { out[item.get_global_id(0)] = item.get_global_id(1); });
    }

    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<char> bytes{3, handler};
        sycl::local_accessor<double> reals{64, handler};
        handler.parallel_for<class Tiled>(sycl::nd_range<1>{128, 64}, [=](sycl::nd_item<1> item) {
            size_t i = item.get_local_id(0);
            bytes.get_multi_ptr<sycl::access::decorated::no>()[i % 3] = 1;
            reals.get_multi_ptr<sycl::access::decorated::no>()[i] = 2;
            sycl::group_barrier(item.get_group());
            out[i] = bytes.get_multi_ptr<sycl::access::decorated::no>()[0] +
                     reals.get_multi_ptr<sycl::access::decorated::no>()[1];
        });
    });

    experimental::properties scratch_size{experimental::work_group_scratch_size{60000}};
    experimental::nd_launch(
        queue, experimental::launch_config{sycl::nd_range<1>{64, 64}, scratch_size}, Scratch{out});
    queue.wait_and_throw();
    sycl::free(out, queue);
}
