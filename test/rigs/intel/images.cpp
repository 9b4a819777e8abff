// Bindless and sRGB images on Intel's real driver and compiler. Each view's handle is printed.
#include "program.h"

#include <sycl/ext/oneapi/bindless_images.hpp>

#include <vector>

namespace {

namespace images = sycl::ext::oneapi::experimental;
using channel = sycl::image_channel_type;

const images::bindless_image_sampler blending(sycl::addressing_mode::repeat,
                                              sycl::coordinate_normalization_mode::normalized,
                                              sycl::filtering_mode::linear);

// Launches one kernel on the view, and ends the view.
template <typename View, typename Kernel> void use(sycl::queue &queue, View view, Kernel kernel) {
    std::printf("handle: %zu\n", static_cast<size_t>(view.raw_handle));
    float *seen = sycl::malloc_host<float>(1, queue);
    queue.single_task([=] { *seen = kernel(view); }).wait_and_throw();
    sycl::free(seen, queue);
    images::destroy_image_handle(view, queue);
}

template <typename Place, typename Position>
void use_both_views(sycl::queue &queue, const images::image_descriptor &image, Place place,
                    Position position) {
    images::image_mem memory(image, queue);
    use(queue, images::create_image(memory, image, queue), [=](auto view) {
        auto pixel = images::fetch_image<sycl::float4>(view, place);
        images::write_image(view, place, pixel + 1);
        return pixel[0];
    });
    use(queue, images::create_image(memory, blending, image, queue), [=](auto view) {
        return images::sample_image<sycl::float4>(view, position)[0] +
               images::fetch_image<sycl::float4>(view, place)[1];
    });
}

void use_each_dimension(sycl::queue &queue) {
    use_both_views(queue, {{37}, 4, channel::fp32}, 1, 0.5F);
    use_both_views(queue, {{13, 7}, 4, channel::fp32}, sycl::int2(1), sycl::float2(0.5F));
    use_both_views(queue, {{9, 6, 5}, 4, channel::fp32}, sycl::int3(1), sycl::float3(0.5F));
}

template <typename Place>
void use_layers(sycl::queue &queue, const images::image_descriptor &image, Place place) {
    images::image_mem memory(image, queue);
    use(queue, images::create_image(memory, image, queue), [=](auto view) {
        auto pixel = images::fetch_image_array<float>(view, place, 1);
        images::write_image_array(view, place, 2, pixel);
        return pixel;
    });
}

void use_arrays(sycl::queue &queue) {
    use_layers(queue, {{11}, 1, channel::fp32, images::image_type::array, 1, 4}, 1);
    use_layers(queue, {{8, 5}, 1, channel::fp32, images::image_type::array, 1, 4}, sycl::int2(1));
}

void use_three_channels(sycl::queue &queue) {
    const images::image_descriptor image({21}, 3, channel::unsigned_int16);
    images::image_mem memory(image, queue);
    std::vector<uint16_t> pixels(image.width * 3);
    queue.ext_oneapi_copy(pixels.data(), memory.get_handle(), image).wait_and_throw();
    use(queue, images::create_image(memory, image, queue),
        [](auto view) { return images::fetch_image<sycl::ushort4>(view, 1)[2]; });
}

void sample_rows(sycl::queue &queue, void *rows, size_t pitch,
                 const images::image_descriptor &image) {
    std::printf("pitch: %zu\n", pitch);
    use(queue, images::create_image(rows, pitch, blending, image, queue),
        [](auto view) { return images::sample_image<float>(view, sycl::float2(0.5F)); });
}

void use_pitched_usm(sycl::queue &queue) {
    for (channel type : {channel::unorm_int8, channel::fp16, channel::fp32}) {
        for (unsigned channels : {1, 4}) {
            for (size_t width : {3, 131, 4099}) {
                const images::image_descriptor image({width, 9}, channels, type);
                size_t pitch = 0;
                void *rows = images::pitched_alloc_device(&pitch, image, queue);
                sample_rows(queue, rows, pitch, image);
                sycl::free(rows, queue);
            }
        }
    }
}

// Intel's adapter would pass over such a pitch.
void use_own_pitch(sycl::queue &queue) {
    const size_t pitch = 1088;
    for (auto kind : {sycl::usm::alloc::device, sycl::usm::alloc::host}) {
        char *block = sycl::aligned_alloc<char>(64, 16 * pitch, queue, kind);
        sample_rows(queue, block + pitch, pitch, {{13, 7}, 1, channel::fp32});
        sycl::free(block, queue);
    }
}

void read_plain_and_srgb(sycl::queue &queue) {
    require(queue.get_device().has(sycl::aspect::ext_oneapi_srgb), "the device has no sRGB");
    float *seen = sycl::malloc_host<float>(1, queue);
    for (auto order :
         {sycl::image_channel_order::rgba, sycl::image_channel_order::ext_oneapi_srgba}) {
        std::vector<uint32_t> pixels(4 * 4);
        sycl::image<2> image(pixels.data(), order, channel::unorm_int8, {4, 4});
        queue.submit([&](sycl::handler &handler) {
            auto reader = image.get_access<sycl::float4, sycl::access::mode::read>(handler);
            handler.single_task([=] { *seen = reader.read(sycl::int2(1))[0]; });
        });
    }
    sycl::free(seen, queue);
}

} // namespace

int main(int count, char **arguments) {
    return run_case(count, arguments,
                    {{"dimensions", use_each_dimension},
                     {"arrays", use_arrays},
                     {"three-channels", use_three_channels},
                     {"pitched", use_pitched_usm},
                     {"own-pitch", use_own_pitch},
                     {"srgb", read_plain_and_srgb}});
}
