// Kernels whose options have to reach Intel's compiler, and those that libsycl builds by compiling
// and then linking: any that uses bfloat16.
#include "program.h"

#include <sycl/ext/intel/esimd.hpp>

class vector_kernel;
class division_kernel;

namespace {

namespace esimd = sycl::ext::intel::esimd;
using sycl::ext::oneapi::bfloat16;

constexpr int width = 16;

template <typename Launch> void with_floats(sycl::queue &queue, Launch launch) {
    float *values = sycl::malloc_device<float>(2 * width, queue);
    launch(values).wait_and_throw();
    sycl::free(values, queue);
}

void divide(sycl::queue &queue) {
    with_floats(queue, [&](float *values) {
        return queue.single_task<division_kernel>([=] { values[0] = values[1] / values[2]; });
    });
}

void use_bfloat16(sycl::queue &queue) {
    with_floats(queue, [&](float *values) {
        return queue.single_task([=] { values[0] = bfloat16(values[1]) * bfloat16(values[2]); });
    });
}

void use_esimd(sycl::queue &queue) {
    with_floats(queue, [&](float *values) {
        return queue.single_task<vector_kernel>(
            [=]() SYCL_ESIMD_KERNEL { (esimd::simd<float, width>(values) + 1).copy_to(values); });
    });
}

void use_esimd_with_bfloat16(sycl::queue &queue) {
    with_floats(queue, [&](float *values) {
        return queue.single_task([=]() SYCL_ESIMD_KERNEL {
            float term = bfloat16(values[width]);
            (esimd::simd<float, width>(values) + term).copy_to(values);
        });
    });
}

template <typename Name> void compile_and_link(sycl::queue &queue) {
    sycl::kernel_id name = sycl::get_kernel_id<Name>();
    auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {name});
    sycl::kernel kernel = sycl::link(sycl::compile(input)).get_kernel(name);
    require(kernel.get_info<sycl::info::kernel_device_specific::work_group_size>(
                queue.get_device()) > 0,
            "the linked kernel allows no group");
}

} // namespace

int main(int count, char **arguments) {
    return run_case(count, arguments,
                    {
                        {"divide", divide},
                        {"bfloat16", use_bfloat16},
                        {"esimd", use_esimd},
                        {"esimd-bfloat16", use_esimd_with_bfloat16},
                        {"link", compile_and_link<division_kernel>},
                        {"link-esimd", compile_and_link<vector_kernel>},
                    });
}
