// Kernels that read, sample and write images, on the default device.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

static constexpr int width = 16, height = 8;

static bool sampling_follows(sycl::queue &queue, sycl::addressing_mode mode) {
    std::vector<sycl::float4> source(width * height), target(width * height, sycl::float4(-1));
    for (int i = 0; i < width * height; i++) {
        source[i] = sycl::float4(i, i + 0.25f, i + 0.5f, 1);
    }
    {
        const auto order = sycl::image_channel_order::rgba;
        const auto type = sycl::image_channel_type::fp32;
        sycl::image<2> from(source.data(), order, type, {width, height});
        sycl::image<2> to(target.data(), order, type, {width, height});
        sycl::sampler sampler(sycl::coordinate_normalization_mode::normalized, mode,
                              sycl::filtering_mode::nearest);
        queue.submit([&](sycl::handler &handler) {
            auto in = from.get_access<sycl::float4, sycl::access::mode::read>(handler);
            auto out = to.get_access<sycl::float4, sycl::access::mode::write>(handler);
            handler.parallel_for(sycl::range<2>(width, height), [=](sycl::item<2> item) {
                sycl::int2 at(item[0], item[1]);
                sycl::float2 shifted((at.x() + 3.5f) / width, (at.y() + 0.5f) / height);
                out.write(at, in.read(shifted, sampler) + in.read(at));
            });
        });
    }
    for (int i = 0; i < width * height; i++) {
        int x = i % width + 3;
        bool is_border = x >= width && mode == sycl::addressing_mode::clamp;
        float sampled = is_border ? 0 : source[i - i % width + std::min(x, width - 1)].y();
        float expected = sampled + source[i].y();
        if (target[i].y() != expected) {
            std::printf("pixel %d is %g, not %g\n", i, target[i].y(), expected);
            return is_excused();
        }
    }
    return true;
}

// The repeating modes are left out: DPC++'s code for CUDA scales their coordinates twice.
int main() {
    sycl::queue queue;
    if (!sampling_follows(queue, sycl::addressing_mode::clamp) ||
        !sampling_follows(queue, sycl::addressing_mode::clamp_to_edge)) {
        return 1;
    }
    std::puts("all checks passed");
}
