// Bindless images of each shape, type and number of channels. IS_NATIVE says that the program is
// built for NVIDIA. Only there does SYCL gather, and sample cube maps.
#include "language.h"

#include <array>

namespace {

namespace ext = sycl::ext::oneapi::experimental;
using channel = sycl::image_channel_type;
using sycl::float2, sycl::float3, sycl::float4, sycl::int2, sycl::int3;

enum shape {
    line,
    plane,
    volume,
    lines,
    planes,
    cube
};
const char *const shape_names[] = {"1D", "2D", "3D", "1D array", "2D array", "cube map"};

// A layer or a face counts as the last axis.
struct extent {
    int x, y, z;

    int count() const {
        return x * y * z;
    }
    int3 place_of(int index) const {
        return {index % x, index / x % y, index / (x * y)};
    }
    float3 centre_of(int index) const {
        const int3 at = place_of(index);
        return {(at[0] + 0.5F) / x, (at[1] + 0.5F) / y, (at[2] + 0.5F) / z};
    }
    extent at_level(int level) const {
        return {std::max(x >> level, 1), std::max(y >> level, 1), std::max(z >> level, 1)};
    }
};
constexpr extent extents[] = {{32, 1, 1}, {16, 8, 1}, {16, 8, 4}, {16, 3, 1}, {8, 4, 3}, {4, 4, 6}};

template <class T> constexpr channel channel_of() {
    constexpr channel with_sign[] = {channel::signed_int8, channel::signed_int16,
                                     channel::signed_int32};
    constexpr channel without[] = {channel::unsigned_int8, channel::unsigned_int16,
                                   channel::unsigned_int32};
    if (is_floating<T>) {
        return sizeof(T) == 2 ? channel::fp16 : channel::fp32;
    }
    return (std::is_signed_v<T> ? with_sign : without)[sizeof(T) / 2];
}

// Integers use all their bits, and the others are exact as halves.
template <class T> std::vector<T> seeded_values(size_t count, int level = 0) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = scramble(i + 100000 * level);
        values[i] = is_floating<T> ? T(float(int(bits % 255) - 127)) : T(bits);
    }
    return values;
}

ext::image_descriptor describe(shape form, unsigned channels, channel type, unsigned levels = 1) {
    const size_t x = extents[form].x, y = extents[form].y, z = extents[form].z;
    const auto plain = levels > 1 ? ext::image_type::mipmap : ext::image_type::standard;
    switch (form) {
    case line:
        return {sycl::range(x), channels, type, plain, levels};
    case plane:
        return {sycl::range(x, y), channels, type, plain, levels};
    case volume:
        return {sycl::range(x, y, z), channels, type, plain, levels};
    case lines:
        return {sycl::range(x), channels, type, ext::image_type::array, 1, unsigned(y)};
    case planes:
        return {sycl::range(x, y), channels, type, ext::image_type::array, 1, unsigned(z)};
    default:
        return {sycl::range(x, y), channels, type, ext::image_type::cubemap, 1, 6};
    }
}

ext::bindless_image_sampler sampler_of(bool scales, bool filters = false) {
    const auto nearest = sycl::filtering_mode::nearest;
    return {sycl::addressing_mode::clamp_to_edge,
            scales ? sycl::coordinate_normalization_mode::normalized
                   : sycl::coordinate_normalization_mode::unnormalized,
            filters ? sycl::filtering_mode::linear : nearest,
            nearest,
            0,
            8,
            1};
}

// Memory with seeded values at each level.
template <class T> struct seeded_image {
    seeded_image(sycl::queue &queue, const ext::image_descriptor &descriptor, extent size)
        : descriptor(descriptor), memory(descriptor, queue) {
        for (unsigned level = 0; level < descriptor.num_levels; level++) {
            const size_t count = size.at_level(level).count() * descriptor.num_channels;
            const T *values = levels.emplace_back(seeded_values<T>(count, level)).data();
            if (descriptor.num_levels == 1) {
                queue.ext_oneapi_copy(values, memory.get_handle(), descriptor).wait();
            } else {
                queue
                    .ext_oneapi_copy(values, memory.get_mip_level_mem_handle(level),
                                     descriptor.get_mip_level_desc(level))
                    .wait();
            }
        }
    }

    ext::image_descriptor descriptor;
    ext::image_mem memory;
    std::vector<std::vector<T>> levels;
};

template <class T, class Got>
void expect_all(const std::string &title, const Got &got, const std::vector<T> &wanted) {
    for (size_t i = 0; i < wanted.size(); i++) {
        expect(title, got[i], wanted[i], i);
    }
}

template <class T, int N> std::string title_of(const std::string &operation, shape form) {
    return operation + " " + type_name<T>(N) + " in a " + shape_names[form];
}

template <class Pixel> Pixel fetch(ext::unsampled_image_handle image, shape form, int3 at) {
    const int2 within(at[0], at[1]);
    switch (form) {
    case line:
        return ext::fetch_image<Pixel>(image, at[0]);
    case plane:
        return ext::fetch_image<Pixel>(image, within);
    case volume:
        return ext::fetch_image<Pixel>(image, at);
    case lines:
        return ext::fetch_image_array<Pixel>(image, at[0], at[1]);
    case planes:
        return ext::fetch_image_array<Pixel>(image, within, at[2]);
    default:
        return ext::fetch_cubemap<Pixel>(image, within, at[2]);
    }
}

template <class Pixel>
void write(ext::unsampled_image_handle image, shape form, int3 at, Pixel pixel) {
    const int2 within(at[0], at[1]);
    switch (form) {
    case line:
        return ext::write_image(image, at[0], pixel);
    case plane:
        return ext::write_image(image, within, pixel);
    case volume:
        return ext::write_image(image, at, pixel);
    case lines:
        return ext::write_image_array(image, at[0], at[1], pixel);
    case planes:
        return ext::write_image_array(image, within, at[2], pixel);
    default:
        return ext::write_cubemap(image, within, at[2], pixel);
    }
}

// The kernel writes the pixels back in the opposite order, to another image.
template <class T, int N> void check_unsampled(sycl::queue &queue) {
    for (shape form : {line, plane, volume, lines, planes, cube}) {
        const extent size = extents[form];
        const int count = size.count();
        seeded_image<T> source(queue, describe(form, N, channel_of<T>()), size);
        ext::image_mem target(source.descriptor, queue);
        auto in = ext::create_image(source.memory, source.descriptor, queue);
        auto out = ext::create_image(target, source.descriptor, queue);
        shared<T> got(queue, N * count), beyond(queue, N * count);
        queue.parallel_for(count, [=, got = got.get(), beyond = beyond.get()](sycl::id<1> id) {
            const int index = id[0];
            const int3 at = size.place_of(index);
            const auto pixel = fetch<pack<T, N>>(in, form, at);
            store<N>(got + N * index, pixel);
            store<N>(beyond + N * index, fetch<pack<T, N>>(in, form, at + int3(size.x, 0, 0)));
            write(out, form, size.place_of(count - 1 - index), pixel);
        });
        std::vector<T> written(N * count);
        queue.ext_oneapi_copy(target.get_handle(), written.data(), source.descriptor).wait();
        const std::vector<T> &values = source.levels[0];
        expect_all(title_of<T, N>("fetching", form), got, values);
        for (int i = 0; i < N * count; i++) {
            const int index = i / N, lane = i % N, row_end = index / size.x * size.x + size.x - 1;
            expect(title_of<T, N>("writing", form), written[i],
                   values[N * (count - 1 - index) + lane], i);
            expect(title_of<T, N>("fetching past a row of", form), beyond[i],
                   values[N * row_end + lane], i);
        }
        ext::destroy_image_handle(in, queue);
        ext::destroy_image_handle(out, queue);
    }
}

template <class Pixel> Pixel fetch(ext::sampled_image_handle image, shape form, int3 at) {
    const int2 within(at[0], at[1]);
    switch (form) {
    case line:
        return ext::fetch_image<Pixel>(image, at[0]);
    case plane:
        return ext::fetch_image<Pixel>(image, within);
    case volume:
        return ext::fetch_image<Pixel>(image, at);
    case lines:
        return ext::fetch_image_array<Pixel>(image, at[0], at[1]);
    default:
        return ext::fetch_image_array<Pixel>(image, within, at[2]);
    }
}

template <class Pixel> Pixel sample(ext::sampled_image_handle image, shape form, int3 at) {
    const float3 centre = at.convert<float>() + 0.5F;
    const float2 within(centre[0], centre[1]);
    switch (form) {
    case line:
        return ext::sample_image<Pixel>(image, centre[0]);
    case plane:
        return ext::sample_image<Pixel>(image, within);
    case volume:
        return ext::sample_image<Pixel>(image, centre);
    case lines:
        return ext::sample_image_array<Pixel>(image, centre[0], at[1]);
    default:
        return ext::sample_image_array<Pixel>(image, within, at[2]);
    }
}

// Takes the handle.
template <class T, int N, bool Fetches>
void check_pixels(sycl::queue &queue, const std::string &operation, ext::sampled_image_handle image,
                  shape form) {
    const extent size = extents[form];
    shared<T> got(queue, N * size.count());
    queue.parallel_for(size.count(), [=, got = got.get()](sycl::id<1> id) {
        if constexpr (Fetches) {
            store<N>(got + N * id[0], fetch<pack<T, N>>(image, form, size.place_of(id[0])));
        } else {
            store<N>(got + N * id[0], sample<pack<T, N>>(image, form, size.place_of(id[0])));
        }
    });
    queue.wait_and_throw();
    expect_all(title_of<T, N>(operation, form), got, seeded_values<T>(N * size.count()));
    ext::destroy_image_handle(image, queue);
}

template <class T, int N, bool Fetches> void check_sampled(sycl::queue &queue) {
    for (shape form : {line, plane, volume, lines, planes}) {
        if (Fetches && form == line &&
            !queue.get_device().has(sycl::aspect::ext_oneapi_bindless_sampled_image_fetch_1d)) {
            continue;
        }
#ifdef IS_NATIVE
        // DPC++'s own code gives zeros for these, on Intel's runtime too.
        if (!Fetches && form == volume && std::is_same_v<pack<T, N>, sycl::half4>) {
            continue;
        }
#endif
        seeded_image<T> image(queue, describe(form, N, channel_of<T>()), extents[form]);
        check_pixels<T, N, Fetches>(
            queue, Fetches ? "fetching sampled" : "sampling",
            ext::create_image(image.memory, sampler_of(false), image.descriptor, queue), form);
    }
}

// Linear memory of one dimension can only be fetched from.
template <class T, int N, shape Form> void check_usm(sycl::queue &queue) {
    const auto descriptor = describe(Form, N, channel_of<T>());
    const std::vector<T> values = seeded_values<T>(N * extents[Form].count());
    size_t pitch = 0;
    void *memory = nullptr;
    if (Form == line) {
        memory = sycl::malloc_device<T>(values.size(), queue);
        queue.memcpy(memory, values.data(), values.size() * sizeof(T));
    } else {
        memory = ext::pitched_alloc_device(&pitch, descriptor, queue);
        queue.ext_oneapi_copy(values.data(), memory, descriptor, pitch);
    }
    check_pixels<T, N, Form == line>(
        queue, "reading USM of",
        ext::create_image(memory, pitch, sampler_of(false), descriptor, queue), Form);
    sycl::free(memory, queue);
}

// Each item has one gradient, along one axis, as long as a pixel of the level.
template <class T, int N> void check_mipmaps(sycl::queue &queue) {
    using pixel = pack<T, N>;
    constexpr int levels = 3;
    for (shape form : {line, plane, volume}) {
        seeded_image<T> source(queue, describe(form, N, channel_of<T>(), levels), extents[form]);
        auto image = ext::create_image(source.memory, sampler_of(true), source.descriptor, queue);
        for (int level = 0; level < levels; level++) {
            const extent size = extents[form].at_level(level);
            shared<T> by_level(queue, N * size.count()), by_gradient(queue, N * size.count());
            queue.parallel_for(size.count(), [=, by_level = by_level.get(),
                                              by_gradient = by_gradient.get()](sycl::id<1> id) {
                const int index = id[0], axis = index / 2 % (form + 1);
                const float3 at = size.centre_of(index);
                float3 across(0), down(0);
                (index % 2 ? across : down)[axis] = 1.0F / int3(size.x, size.y, size.z)[axis];
                auto sample_both = [&](auto part) {
                    store<N>(by_level + N * index,
                             ext::sample_mipmap<pixel>(image, part(at), level));
                    store<N>(by_gradient + N * index,
                             ext::sample_mipmap<pixel>(image, part(at), part(across), part(down)));
                };
                if (form == line) {
                    sample_both([](float3 all) { return all[0]; });
                } else if (form == plane) {
                    sample_both([](float3 all) { return float2(all[0], all[1]); });
                } else {
                    sample_both([](float3 all) { return all; });
                }
            });
            queue.wait_and_throw();
            const std::string name = "level " + std::to_string(level);
            expect_all(title_of<T, N>(name + " of", form), by_level, source.levels[level]);
            expect_all(title_of<T, N>(name + " by gradients of", form), by_gradient,
                       source.levels[level]);
        }
        ext::destroy_image_handle(image, queue);
    }
}

// Samples a quarter of the way to the next pixel. A filter has only 8 bits for its weights.
template <class Stored, class Used, channel Type> void check_filter(sycl::queue &queue) {
    constexpr extent size = extents[plane];
    seeded_image<Stored> source(queue, describe(plane, 4, Type), size);
    auto image =
        ext::create_image(source.memory, sampler_of(false, true), source.descriptor, queue);
    shared<Used> got(queue, 4 * size.count());
    queue.parallel_for(size.count(), [=, got = got.get()](sycl::id<1> id) {
        const int3 at = size.place_of(id[0]);
        store<4>(got + 4 * id[0],
                 ext::sample_image<pack<Used, 4>>(image, float2(at[0] + 0.75F, at[1] + 0.5F)));
    });
    queue.wait_and_throw();
    auto value = [&](int i) {
        const real stored = source.levels[0][i];
        return is_floating<Stored>
                   ? stored
                   : std::max(stored / real(std::numeric_limits<Stored>::max()), real(-1));
    };
    for (int i = 0; i < 4 * size.count(); i++) {
        const int next = i / 4 % size.x == size.x - 1 ? i : i + 4;
        const real wanted = 0.75 * value(i) + 0.25 * value(next);
        record("filtering " + type_name<Stored>() + " as " + type_name<Used>(),
               std::fabs(real(got[i]) - wanted) < 0.002, got[i], wanted, {real(i)});
    }
    ext::destroy_image_handle(image, queue);
}

#ifndef IS_NATIVE
// One kernel has an image of each kind. The translator must convert only the argument's halves.
void check_beside_an_argument(sycl::queue &queue) {
    constexpr extent size = extents[plane];
    seeded_image<float> source(queue, describe(plane, 4, channel::fp32), size);
    auto handle = ext::create_image(source.memory, source.descriptor, queue);
    std::vector<half> halves = seeded_values<half>(4 * size.count(), 1);
    shared<float> got(queue, halves.size());
    sycl::image<2> argument(halves.data(), sycl::image_channel_order::rgba, channel::fp16,
                            sycl::range<2>(size.x, size.y));
    queue.submit([&](sycl::handler &handler) {
        auto in = argument.get_access<float4, sycl::access::mode::read>(handler);
        handler.parallel_for(size.count(), [=, got = got.get()](sycl::id<1> id) {
            const int2 at(id[0] % size.x, id[0] / size.x);
            store<4>(got + 4 * id[0], in.read(at) - ext::fetch_image<float4>(handle, at));
        });
    });
    queue.wait_and_throw();
    for (size_t i = 0; i < halves.size(); i++) {
        expect("a handle beside an argument", got[i], float(halves[i]) - source.levels[0][i], i);
    }
    ext::destroy_image_handle(handle, queue);
}
#endif

// Gathers the second channel around the corner that four pixels share.
void check_gather(sycl::queue &queue) {
    constexpr extent size = extents[plane];
    auto descriptor = describe(plane, 4, channel::fp32);
    descriptor.type = ext::image_type::gather;
    seeded_image<float> source(queue, descriptor, size);
    auto image = ext::create_image(source.memory, sampler_of(false), descriptor, queue);
    shared<float> got(queue, 4);
    auto gather = [&] {
        queue.single_task([=, got = got.get()] {
            store<4>(got, ext::gather_image<float4>(image, float2(3, 2), 1));
        });
        queue.wait_and_throw();
    };
#ifdef IS_NATIVE
    gather();
    const int corners[] = {2 * size.x + 2, 2 * size.x + 3, size.x + 3, size.x + 2};
    for (int i = 0; i < 4; i++) {
        expect("gathering", got[i], source.levels[0][4 * corners[i] + 1], i);
    }
#else
    std::string refusal;
    try {
        gather();
    } catch (const sycl::exception &error) {
        refusal = error.what();
    }
    expect("the refusal of gathering", refusal.find("gather_image") != std::string::npos, true);
#endif
    ext::destroy_image_handle(image, queue);
}

#ifdef IS_NATIVE
// The faces are +x, -x, +y and so on. Each ray meets the third pixel of the second row.
void check_sampled_cube(sycl::queue &queue) {
    constexpr extent size = extents[cube];
    seeded_image<float> source(queue, describe(cube, 1, channel::fp32), size);
    auto image = ext::create_image(source.memory, sampler_of(true), source.descriptor, queue);
    shared<float> got(queue, 6);
    queue.parallel_for(6, [=, got = got.get()](sycl::id<1> id) {
        const float3 rays[] = {{4, 1, -1}, {-4, 1, 1}, {1, 4, -1},
                               {1, -4, 1}, {1, 1, 4},  {-1, 1, -4}};
        got[id] = ext::sample_cubemap<float>(image, rays[id]);
    });
    queue.wait_and_throw();
    for (int face = 0; face < 6; face++) {
        expect("sampling a cube map", got[face], source.levels[0][(face * size.y + 1) * size.x + 2],
               face);
    }
    ext::destroy_image_handle(image, queue);
}
#endif

template <class... T> struct for_types {
    static constexpr auto unsampled =
        section<check_unsampled<T, 1>..., check_unsampled<T, 2>..., check_unsampled<T, 4>...>;
    static constexpr auto sampled =
        section<check_sampled<T, 1, false>..., check_sampled<T, 2, false>...,
                check_sampled<T, 4, false>...>;
};

} // namespace

int main(int argc, char **argv) {
    using each_width = for_types<int8_t, uint16_t, int32_t, half, float>;
    return run_sections(
        argc, argv,
        {
            {"unsampled", each_width::unsampled},
            {"sampled", each_width::sampled},
            {"mipmaps", section<check_mipmaps<float, 4>, check_mipmaps<uint8_t, 4>,
                                check_mipmaps<int16_t, 1>, check_mipmaps<uint32_t, 2>>},
            {"filters", section<check_filter<float, float, channel::fp32>,
                                check_filter<half, half, channel::fp16>,
                                check_filter<uint8_t, float, channel::unorm_int8>,
                                check_filter<int16_t, half, channel::snorm_int16>>},
            {"pitched", section<check_usm<float, 1, plane>, check_usm<half, 4, plane>>},
            {"gathers", section<check_gather>},
#ifdef IS_NATIVE
            {"cubes", section<check_sampled_cube>},
#else
            {"arguments", section<check_beside_an_argument>},
#endif
            {"fetches", section<check_sampled<float, 4, true>, check_sampled<half, 2, true>,
                                check_sampled<uint8_t, 4, true>, check_sampled<int16_t, 1, true>,
                                check_sampled<uint32_t, 2, true>>},
            {"linear", section<check_usm<float, 4, line>, check_usm<uint8_t, 4, line>>},
        });
}
