// Kernels that read, sample and write images, on the default device.
#include "excuse.h"

#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

static constexpr int width = 16, height = 8;

// The column that stands for one that may lie past the right edge, or -1 for the border.
static int column_read(int x, sycl::addressing_mode mode) {
    switch (mode) {
    case sycl::addressing_mode::clamp:
        return x < width ? x : -1;
    case sycl::addressing_mode::repeat:
        return x % width;
    case sycl::addressing_mode::mirrored_repeat:
        return x < width ? x : 2 * width - 1 - x;
    default:
        return std::min(x, width - 1);
    }
}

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
        int x = column_read(i % width + 3, mode);
        float sampled = x < 0 ? 0 : source[i - i % width + x].y();
        float expected = sampled + source[i].y();
        if (target[i].y() != expected) {
            std::printf("in mode %#x, pixel %d is %g, not %g\n", unsigned(mode), i, target[i].y(),
                        expected);
            return is_excused();
        }
    }
    return true;
}

int main() {
    sycl::queue queue;
    for (auto mode : {sycl::addressing_mode::clamp, sycl::addressing_mode::clamp_to_edge,
                      sycl::addressing_mode::repeat, sycl::addressing_mode::mirrored_repeat}) {
        if (!sampling_follows(queue, mode)) {
            return 1;
        }
    }
    std::puts("all checks passed");
}
