// Images of one to three dimensions: reads, writes, sizes, and each sampler.
#include "language.h"

#include <array>

namespace {

using sycl::addressing_mode;
using channel = sycl::image_channel_type;
using sycl::access::mode;

constexpr std::array<int, 3> sizes = {8, 4, 2};
constexpr int probes = 200;

template <int N> sycl::range<N> extent() {
    if constexpr (N == 1) {
        return {sizes[0]};
    } else if constexpr (N == 2) {
        return {sizes[0], sizes[1]};
    } else {
        return {sizes[0], sizes[1], sizes[2]};
    }
}

// Exact as a half.
real value_at(const std::array<int, 3> &at, int lane) {
    return (at[0] * 7 + at[1] * 13 + at[2] * 29) % 31 + 32 * lane + 1;
}

std::array<int, 3> place_of(int index) {
    return {index % sizes[0], index / sizes[0] % sizes[1], index / (sizes[0] * sizes[1])};
}

template <class Stored, int N> std::vector<Stored> pixels() {
    std::vector<Stored> values(4 * extent<N>().size());
    for (size_t i = 0; i < values.size(); i++) {
        values[i] = Stored(float(value_at(place_of(i / 4), i % 4)));
    }
    return values;
}

// The kernel sees `Used`, whatever the image stores.
template <class Stored, class Used, channel Type, int N> void check_copy(sycl::queue &queue) {
    const std::string title =
        type_name<Stored>() + " as " + type_name<Used>() + " in " + std::to_string(N) + "D";
    std::vector<Stored> source = pixels<Stored, N>(), target(source.size());
    shared<int> seen(queue, 3);
    {
        sycl::image<N> from(source.data(), sycl::image_channel_order::rgba, Type, extent<N>());
        sycl::image<N> to(target.data(), sycl::image_channel_order::rgba, Type, extent<N>());
        queue.submit([&](sycl::handler &handler) {
            auto in = from.template get_access<sycl::vec<Used, 4>, mode::read>(handler);
            auto out = to.template get_access<sycl::vec<Used, 4>, mode::write>(handler);
            handler.parallel_for(extent<N>().size(), [=, seen = seen.get()](sycl::id<1> id) {
                const int index = id[0];
                const int at[] = {index % 8, index / 8 % 4, index / 32, 0};
                const auto where = load < N == 3 ? 4 : N > (at);
                out.write(where, in.read(where) + Used(1));
                for (int axis = 0; axis < N && index == 0; axis++) {
                    seen[axis] = in.get_range()[axis];
                }
            });
        });
    }
    for (size_t i = 0; i < source.size(); i++) {
        expect("a copy of " + title, float(target[i]), float(source[i]) + 1, i);
    }
    for (int axis = 0; axis < N; axis++) {
        expect("the size of " + title, seen[axis], sizes[axis], axis);
    }
}

// -1 is the border.
int pixel_for(int index, int size, addressing_mode addressing) {
    const int turn = (index % (2 * size) + 2 * size) % (2 * size);
    switch (addressing) {
    case addressing_mode::clamp:
        return index < 0 || index >= size ? -1 : index;
    case addressing_mode::repeat:
        return turn % size;
    case addressing_mode::mirrored_repeat:
        return turn < size ? turn : 2 * size - 1 - turn;
    default:
        return std::clamp(index, 0, size - 1);
    }
}

// `place` is in pixels.
template <int N>
real sampled(const real *place, addressing_mode addressing, bool filters, int lane) {
    real sum = 0;
    for (int corner = 0; corner < (filters ? 1 << N : 1); corner++) {
        std::array<int, 3> at = {};
        real weight = 1;
        for (int axis = 0; axis < N; axis++) {
            const real start = place[axis] - (filters ? 0.5 : 0), whole = std::floor(start);
            const int far = corner >> axis & 1;
            at[axis] = pixel_for(int(whole) + far, sizes[axis], addressing);
            weight *= at[axis] < 0 ? 0 : !filters ? 1 : far ? start - whole : 1 - (start - whole);
        }
        sum += weight * value_at(at, lane);
    }
    return sum;
}

template <class Stored, channel Type, int N>
void check_sampler(sycl::queue &queue, addressing_mode addressing, bool scales, bool filters) {
    std::vector<Stored> source = pixels<Stored, N>();
    shared<float> given(queue, 4 * probes), got(queue, 4 * probes);
    std::vector<real> places(4 * probes);
    for (int i = 0; i < 4 * probes; i++) {
        // Odd eighths, which lie on no edge, up to twice the image's size away.
        const int size = sizes[i % 4 % 3];
        places[i] = (2 * std::floor(seeded(i) * 12 * size) + 1) / 8;
        given[i] = float(scales ? places[i] / size : places[i]);
    }
    {
        sycl::image<N> image(source.data(), sycl::image_channel_order::rgba, Type, extent<N>());
        sycl::sampler sampler(
            scales ? sycl::coordinate_normalization_mode::normalized
                   : sycl::coordinate_normalization_mode::unnormalized,
            addressing, filters ? sycl::filtering_mode::linear : sycl::filtering_mode::nearest);
        queue.submit([&](sycl::handler &handler) {
            auto in = image.template get_access<sycl::float4, mode::read>(handler);
            handler.parallel_for(probes, [=, given = given.get(), got = got.get()](sycl::id<1> id) {
                store<4>(got + 4 * id[0],
                         in.read(load < N == 3 ? 4 : N > (given + 4 * id[0]), sampler));
            });
        });
        queue.wait_and_throw();
    }
    const std::string title = "sampling " + type_name<Stored>() + " in " + std::to_string(N) +
                              "D with mode " + std::to_string(int(addressing) % 16) +
                              (scales ? ", normalized" : "") + (filters ? ", linear" : "");
    for (int i = 0; i < 4 * probes; i++) {
        const real *place = &places[i - i % 4];
        expect(title, got[i], sampled<N>(place, addressing, filters, i % 4), place[0], place[1],
               place[2]);
    }
}

template <class Stored, channel Type, int N> void check_samplers(sycl::queue &queue) {
    for (bool filters : {false, true}) {
        for (auto addressing : {addressing_mode::clamp, addressing_mode::clamp_to_edge}) {
            check_sampler<Stored, Type, N>(queue, addressing, false, filters);
            check_sampler<Stored, Type, N>(queue, addressing, true, filters);
        }
        for (auto addressing : {addressing_mode::repeat, addressing_mode::mirrored_repeat}) {
            check_sampler<Stored, Type, N>(queue, addressing, true, filters);
        }
    }
}

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"copies", section<check_copy<float, float, channel::fp32, 1>,
                               check_copy<int, int, channel::signed_int32, 2>,
                               check_copy<unsigned, unsigned, channel::unsigned_int32, 3>,
                               check_copy<half, half, channel::fp16, 2>,
                               check_copy<half, float, channel::fp16, 3>,
                               check_copy<half, float, channel::fp16, 1>>},
            {"samplers", section<check_samplers<float, channel::fp32, 1>,
                                 check_samplers<half, channel::fp16, 2>,
                                 check_samplers<float, channel::fp32, 3>>},
        });
}
