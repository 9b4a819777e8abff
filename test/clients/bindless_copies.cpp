// Every form of ext_oneapi_copy, on every kind of image. The releases describe a copy differently,
// and this program has no kernel, so it shows those differences on the simulated driver too.
#include "checks.h"

#include <sycl/ext/oneapi/bindless_images.hpp>

#include <numeric>

namespace images = sycl::ext::oneapi::experimental;
using box = sycl::range<3>;
using pixel = uint64_t;

// Packed pixels of two words each, all different.
struct model {
    box size;
    std::vector<pixel> pixels;

    model(box size, pixel first) : size(size), pixels(size.size()) {
        std::iota(pixels.begin(), pixels.end(), first);
    }

    pixel &at(box origin, size_t x, size_t y, size_t z) {
        return pixels[((origin[2] + z) * size[1] + origin[1] + y) * size[0] + origin[0] + x];
    }

    void paste(box to, model &source, box from, box part) {
        for (size_t z = 0; z < part[2]; z++) {
            for (size_t y = 0; y < part[1]; y++) {
                for (size_t x = 0; x < part[0]; x++) {
                    at(to, x, y, z) = source.at(from, x, y, z);
                }
            }
        }
    }

    void expect(const model &seen, const char *what) const {
        if (seen.pixels != pixels && !is_excused()) {
            throw std::runtime_error(std::string("wrong pixels after ") + what);
        }
    }
};

static const box corner{0, 0, 0};

static void require(sycl::queue &queue, sycl::aspect aspect) {
    if (!queue.get_device().has(aspect)) {
        throw absent{};
    }
}

static images::image_descriptor describe(box size, images::image_type type, unsigned layers) {
    return {size, 2, sycl::image_channel_type::unsigned_int32, type, 1, layers};
}

static model read(sycl::queue &queue, images::image_mem &memory, box size) {
    model seen(size, 0);
    queue.ext_oneapi_copy(memory.get_handle(), seen.pixels.data(), memory.get_descriptor()).wait();
    return seen;
}

// A dimension that the image lacks is 0.
static void check_memory(sycl::queue &queue, box sides,
                         images::image_type type = images::image_type::standard,
                         unsigned layers = 1) {
    require(queue, sycl::aspect::ext_oneapi_bindless_images);
    const auto image = describe(sides, type, layers);
    const box size{sides[0], std::max<size_t>(sides[1], 1), std::max<size_t>(sides[2], layers)};
    const box inside{2, size[1] > 1, size[2] > 1};
    const box part = size - inside;
    // libsycl holds a place in the host's larger memory to the image's bounds too.
    const box near{1, inside[1], inside[2]};
    images::image_mem first(image, queue), second(image, queue);
    model kept(size, 1), larger(size + box{3, 2, 1}, 10000);

    queue.ext_oneapi_copy(kept.pixels.data(), first.get_handle(), image).wait();
    queue.ext_oneapi_copy(first.get_handle(), image, second.get_handle(), image).wait();
    kept.expect(read(queue, second, size), "whole copies");

    model other = kept;
    queue
        .ext_oneapi_copy(larger.pixels.data(), near, larger.size, first.get_handle(), inside, image,
                         part)
        .wait();
    kept.paste(inside, larger, near, part);
    kept.expect(read(queue, first, size), "a part went up");

    queue
        .ext_oneapi_copy(first.get_handle(), inside, image, second.get_handle(), corner, image,
                         part)
        .wait();
    other.paste(corner, kept, inside, part);
    other.expect(read(queue, second, size), "a part went across");

    model seen = larger;
    queue
        .ext_oneapi_copy(first.get_handle(), inside, image, seen.pixels.data(), near, seen.size,
                         part)
        .wait();
    larger.paste(near, kept, inside, part);
    larger.expect(seen, "a part came down");
}

static void check_pitched(sycl::queue &queue) {
    require(queue, sycl::aspect::ext_oneapi_bindless_images_2d_usm);
    const auto image = describe({9, 5, 0}, images::image_type::standard, 1);
    const box size{9, 5, 1}, inside{2, 1, 0}, part{6, 3, 1};
    size_t pitch = 0;
    void *first = images::pitched_alloc_device(&pitch, image, queue);
    void *second = images::pitched_alloc_device(&pitch, image, queue);
    images::image_mem memory(image, queue);
    model kept(size, 1), seen(size, 0), larger({12, 7, 1}, 10000);

    queue.ext_oneapi_copy(kept.pixels.data(), first, image, pitch).wait();
    queue.ext_oneapi_copy(first, image, pitch, memory.get_handle(), image).wait();
    queue.ext_oneapi_copy(memory.get_handle(), image, second, image, pitch).wait();
    queue.ext_oneapi_copy(second, image, pitch, first, image, pitch).wait();
    queue.ext_oneapi_copy(first, seen.pixels.data(), image, pitch).wait();
    kept.expect(seen, "whole copies");

    model other = kept, opaque = kept;
    queue
        .ext_oneapi_copy(larger.pixels.data(), {3, 2, 0}, first, inside, image, pitch, larger.size,
                         part)
        .wait();
    kept.paste(inside, larger, {3, 2, 0}, part);
    queue.ext_oneapi_copy(first, inside, image, pitch, second, corner, image, pitch, part).wait();
    other.paste(corner, kept, inside, part);
    queue.ext_oneapi_copy(second, {1, 0, 0}, image, pitch, memory.get_handle(), inside, image, part)
        .wait();
    opaque.paste(inside, other, {1, 0, 0}, part);
    opaque.expect(read(queue, memory, size), "parts went through USM");

    queue.ext_oneapi_copy(memory.get_handle(), inside, image, first, {3, 2, 0}, image, pitch, part)
        .wait();
    kept.paste({3, 2, 0}, opaque, inside, part);
    model down = larger;
    queue
        .ext_oneapi_copy(first, inside, down.pixels.data(), {1, 2, 0}, image, pitch, down.size,
                         part)
        .wait();
    larger.paste({1, 2, 0}, kept, inside, part);
    larger.expect(down, "a part came down from USM");
    sycl::free(first, queue);
    sycl::free(second, queue);
}

static void check_layers(sycl::queue &queue, box sides) {
    require(queue, sycl::aspect::ext_oneapi_image_array);
    check_memory(queue, sides, images::image_type::array, 4);
}

static void check_cube(sycl::queue &queue) {
    require(queue, sycl::aspect::ext_oneapi_cubemap);
    check_memory(queue, {8, 8, 0}, images::image_type::cubemap, 6);
}

int main() {
    return run_checks(
        {
            {"one dimension",
             [](sycl::queue &queue) {
                 check_memory(queue, {21, 0, 0});
             }},
            {"two dimensions",
             [](sycl::queue &queue) {
                 check_memory(queue, {9, 5, 0});
             }},
            {"three dimensions",
             [](sycl::queue &queue) {
                 check_memory(queue, {9, 5, 4});
             }},
            {"an array of rows",
             [](sycl::queue &queue) {
                 check_layers(queue, {9, 0, 0});
             }},
            {"an array of planes",
             [](sycl::queue &queue) {
                 check_layers(queue, {9, 5, 0});
             }},
            {"a cube map", check_cube},
            {"pitched USM", check_pitched},
        },
        {sycl::queue{}});
}
