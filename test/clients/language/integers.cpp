// The integer and relational functions, and conversions. A failure's inputs are x, y and z, of
// which a function uses those that its title names.
#include "language.h"

namespace {

using wide = __int128;

template <int Bytes>
using unsigned_of = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;
template <int Bytes> using signed_of = std::make_signed_t<unsigned_of<Bytes>>;

// An integer type, for the host's arithmetic.
struct integer_format {
    int bits;
    bool is_signed;

    wide lowest() const {
        return is_signed ? -(wide(1) << (bits - 1)) : 0;
    }
    wide highest() const {
        return lowest() + (wide(1) << bits) - 1;
    }
    wide pattern(wide value) const {
        return value & ((wide(1) << bits) - 1);
    }
    wide wrap(wide value) const {
        return pattern(pattern(value) - lowest()) + lowest();
    }
    wide saturate(wide value) const {
        return std::clamp(value, lowest(), highest());
    }
    bool has(wide value) const {
        return value == saturate(value);
    }
    // Two unsigned factors of 64 bits overflow even a wide integer.
    wide high_product(wide x, wide y) const {
        return is_signed ? x * y >> bits : wide(__uint128_t(x) * __uint128_t(y) >> bits);
    }
    wide saturated_product(wide x, wide y, wide z) const {
        return !is_signed && high_product(x, y) != 0 ? highest() : saturate(x * y + z);
    }
    int leading_zeros(wide value) const {
        return value == 0 ? bits : __builtin_clzll(pattern(value)) - (64 - bits);
    }
    wide rotate(wide value, int by) const {
        return wide(__uint128_t(pattern(value)) << by) | pattern(value) >> (bits - by);
    }
};
template <class T>
constexpr integer_format integer_format_of = {8 * sizeof(T), std::is_signed_v<T>};

// A row has the call, where it is defined, and its value before wrapping. Kernels hold s, a shift
// that is in range, and d, a divisor that cannot trap.
// clang-format off
#define INTEGER(F) \
    F(sycl::abs(x), format.has(x < 0 ? -x : x), x < 0 ? -x : x) \
    F(sycl::abs_diff(x, y), format.has(x > y ? x - y : y - x), x > y ? x - y : y - x) \
    F(sycl::add_sat(x, y), true, format.saturate(x + y)) \
    F(sycl::sub_sat(x, y), true, format.saturate(x - y)) \
    F(sycl::hadd(x, y), true, (x + y) >> 1) \
    F(sycl::rhadd(x, y), true, (x + y + 1) >> 1) \
    F(sycl::clamp(x, y, z), y <= z, std::clamp(x, y, z)) \
    F(sycl::clz(x), true, format.leading_zeros(x)) \
    F(sycl::ctz(x), true, x == 0 ? format.bits : __builtin_ctzll(x)) \
    F(sycl::popcount(x), true, __builtin_popcountll(format.pattern(x))) \
    F(sycl::mad_hi(x, y, z), true, format.high_product(x, y) + z) \
    F(sycl::mad_sat(x, y, z), has_mad_sat, format.saturated_product(x, y, z)) \
    F(sycl::max(x, y), true, std::max(x, y)) \
    F(sycl::min(x, y), true, std::min(x, y)) \
    F(sycl::mul_hi(x, y), true, format.high_product(x, y)) \
    F(sycl::rotate(x, y), true, format.rotate(x, y & (format.bits - 1))) \
    F(sycl::bitselect(x, y, z), true, (x & ~z) | (y & z)) \
    F(sycl::select(x, y, condition(z)), true, \
      (is_vector ? format.leading_zeros(z) == 0 : z != 0) ? y : x) \
    F(x / d, true, x / d) \
    F(x % d, true, x % d) \
    F(x >> s, true, x >> s) \
    F(x << s, x >= 0, __uint128_t(x) << s)

#define OF_32_BITS(F) \
    F(sycl::mul24(x, y), narrow.has(x) && narrow.has(y), x * y) \
    F(sycl::mad24(x, y, z), narrow.has(x) && narrow.has(y), x * y + z)

#define RELATIONAL(F) \
    F(sycl::isequal(x, y), x == y) \
    F(sycl::isnotequal(x, y), x != y) \
    F(sycl::isgreater(x, y), x > y) \
    F(sycl::isgreaterequal(x, y), x >= y) \
    F(sycl::isless(x, y), x < y) \
    F(sycl::islessequal(x, y), x <= y) \
    F(sycl::islessgreater(x, y), x < y || x > y) \
    F(sycl::isfinite(x), std::isfinite(x)) \
    F(sycl::isinf(x), std::isinf(x)) \
    F(sycl::isnan(x), std::isnan(x)) \
    F(sycl::isnormal(x), std::isfinite(x) && fabsl(x) >= format_of<T>.smallest_normal()) \
    F(sycl::isordered(x, y), !std::isunordered(x, y)) \
    F(sycl::isunordered(x, y), std::isunordered(x, y)) \
    F(sycl::signbit(x), std::signbit(x)) \
    F(x < y, x < y) \
    F(x != y, x != y)
// clang-format on

template <class T> bool condition(T value) {
    return value != 0;
}

template <class T, int N> sycl::vec<T, N> condition(sycl::vec<T, N> value) {
    return value;
}

constexpr size_t count = 600;
enum {
    x_row,
    y_row,
    z_row,
    s_row,
    d_row,
    first_result,
    rows = first_result + 24
};

// Every pair of twenty edge values, then seeded values of every length.
std::vector<wide> make_integers(integer_format format) {
    const wide top = format.highest(), middle = wide(1) << format.bits / 2;
    const wide edges[20] = {0,       1,           -1,     2,          -2,       3,        7,
                            8,       31,          32,     64,         top,      top - 1,  top + 1,
                            top + 2, top / 2 + 1, middle, middle - 1, 0x7fffff, -0x800000};
    std::vector<wide> table(first_result * count);
    for (size_t i = 0; i < count; i++) {
        auto draw = [&](size_t seed) {
            return format.wrap(scramble(seed)) >> (i % 2 * scramble(~seed) % format.bits);
        };
        const wide y = i < 400 ? format.wrap(edges[i % 20]) : draw(3 * i + 1);
        table[x_row * count + i] = i < 400 ? format.wrap(edges[i / 20]) : draw(3 * i);
        table[y_row * count + i] = y;
        table[z_row * count + i] = i < 400 ? format.wrap(edges[scramble(i) % 20]) : draw(3 * i + 2);
        table[s_row * count + i] = y & (format.bits - 1);
        table[d_row * count + i] = y == 0 || y == -1 ? 5 : y;
    }
    return table;
}

void judge_integers(const std::vector<wide> &table, integer_format format, bool is_vector,
                    const std::string &type) {
    const integer_format narrow = {24, format.is_signed};
    // Intel's CPU runtime gets the saturation of the sum wrong for int32, uint32 and int64.
    const bool has_mad_sat =
        !(is_intels_cpu && (format.bits == 32 || (format.bits == 64 && format.is_signed)));
    for (size_t i = 0; i < count; i++) {
        auto at = [&](int row) { return table[row * count + i]; };
        const wide x = at(x_row), y = at(y_row), z = at(z_row), s = at(s_row), d = at(d_row);
        int row = first_result;
#define JUDGE(call, domain, value)                                                                 \
    if (row++; domain) {                                                                           \
        expect(#call " of " + type, at(row - 1), format.wrap(value), x, y, z);                     \
    }
        INTEGER(JUDGE)
        if (format.bits == 32) {
            OF_32_BITS(JUDGE)
        }
    }
}

template <class T, int N> void check_integers(sycl::queue &queue) {
    const std::vector<wide> given = make_integers(integer_format_of<T>);
    shared<T> table(queue, rows * count);
    std::copy(given.begin(), given.end(), table.get());
    queue.parallel_for(count / N, [all = table.get()](sycl::id<1> id) {
        auto at = [&](int row) { return all + row * count + id * N; };
        const pack<T, N> x = load<N>(at(x_row)), y = load<N>(at(y_row)), z = load<N>(at(z_row));
        const pack<T, N> s = load<N>(at(s_row)), d = load<N>(at(d_row));
        int row = first_result;
#define COMPUTE(call, ...) store<N>(at(row++), call);
        INTEGER(COMPUTE)
        if constexpr (sizeof(T) == 4) {
            OF_32_BITS(COMPUTE)
        }
    });
    queue.wait_and_throw();
    judge_integers({table.get(), table.get() + rows * count}, integer_format_of<T>, N > 1,
                   type_name<T>(N));
}

template <class T> void check_upsample(sycl::queue &queue) {
    using low = unsigned_of<sizeof(T)>;
    const std::vector<wide> given = make_integers(integer_format_of<T>);
    shared<T> values(queue, 2 * count);
    shared<int64_t[2][2]> results(queue, count / 2);
    std::copy_n(given.begin(), 2 * count, values.get());
    queue.parallel_for(count / 2, [in = values.get(), out = results.get()](sycl::id<1> i) {
        const sycl::vec<T, 2> x = load<2>(in + 2 * i);
        const sycl::vec<low, 2> y = load<2>(reinterpret_cast<low *>(in) + count + 2 * i);
        store<2>(out[i][0], sycl::upsample(x, y));
        store<1>(&out[i][1][0], sycl::upsample(T(x[0]), low(y[0])));
        store<1>(&out[i][1][1], sycl::upsample(T(x[1]), low(y[1])));
    });
    queue.wait_and_throw();
    for (size_t i = 0; i < count; i++) {
        const wide x = given[i], y = low(given[count + i]);
        for (int width : {1, 2}) {
            expect("sycl::upsample(x, y) of " + type_name<T>(width),
                   results[i / 2][2 - width][i % 2], int64_t(x * (wide(1) << 8 * sizeof(T)) + y), x,
                   y);
        }
    }
}

template <class T> void check_any_and_all(sycl::queue &queue) {
    shared<int[2]> results(queue, 16);
    queue.parallel_for(16, [out = results.get()](sycl::id<1> i) {
        sycl::vec<T, 4> lanes;
        for (int lane = 0; lane < 4; lane++) {
            lanes[lane] = i[0] >> lane & 1 ? -2 - lane : lane;
        }
        out[i][0] = sycl::any(lanes);
        out[i][1] = sycl::all(lanes);
    });
    queue.wait_and_throw();
    for (int signs = 0; signs < 16; signs++) {
        expect("sycl::any of " + type_name<T>(4), results[signs][0], signs != 0, signs);
        expect("sycl::all of " + type_name<T>(4), results[signs][1], signs == 15, signs);
    }
}

template <class T, int N> void check_relations(sycl::queue &queue) {
    using mask = signed_of<sizeof(T)>;
    std::vector<real> special = special_values(format_of<T>);
    special.push_back(-real(NAN));
    const size_t kinds = special.size(), pairs = kinds * kinds;
    shared<T> values(queue, 4 * pairs);
    shared<mask> results(queue, 17 * pairs);
    for (size_t i = 0; i < pairs; i++) {
        values[i] = from_real<T>(special[i / kinds]);
        values[pairs + i] = from_real<T>(special[i % kinds]);
        results[i] = scramble(i) % 3 == 0 ? 0 : scramble(i);
    }
    queue.parallel_for(pairs / N, [=, in = values.get(), out = results.get()](sycl::id<1> id) {
        auto at = [&](int row) { return out + row * pairs + id * N; };
        T *first = in + id * N;
        const pack<T, N> x = load<N>(first), y = load<N>(first + pairs);
        store<N>(first + 2 * pairs, sycl::select(x, y, condition(load<N>(at(0)))));
        store<N>(first + 3 * pairs, sycl::bitselect(x, y, pack<T, N>(T(-0.0F))));
        int row = 1;
        RELATIONAL(COMPUTE)
    });
    queue.wait_and_throw();
    const std::string type = type_name<T>(N);
    for (size_t i = 0; i < pairs; i++) {
        const real x = special[i / kinds], y = special[i % kinds];
        auto compare = [&](const char *call, real got, real wanted) {
            record(call + type, is_same_value(got, wanted), got, wanted, {x, y, real(results[i])});
        };
        compare("sycl::select(x, y, z) of ", values[2 * pairs + i],
                (N > 1 ? results[i] < 0 : results[i] != 0) ? y : x);
        compare("sycl::bitselect(x, y, -0.0) of ", values[3 * pairs + i], copysignl(x, y));
        int row = 1;
#define JUDGE_RELATION(call, value)                                                                \
    compare(#call " of ", results[row++ * pairs + i], (value) ? N > 1 ? -1 : 1 : 0);
        RELATIONAL(JUDGE_RELATION)
    }
}

// A scalar type, for the host's arithmetic.
struct scalar {
    std::string name;
    bool is_float;
    float_format as_float;
    integer_format as_integer;
    real (*read)(const void *);
};

template <class T> scalar describe() {
    return {type_name<T>(), is_floating<T>, format_of<T>, integer_format_of<T>,
            [](const void *from) { return real(*static_cast<const T *>(from)); }};
}

// oneAPI's headers drop the mode when they convert from an integer, and take `automatic` for rte
// even towards one. No driver sees the difference, so those cases are left out.
enum mode {
    cast,
    rte,
    rtz,
    rtp,
    rtn,
    modes
};
const char *const mode_names[] = {"cast", "rte", "rtz", "rtp", "rtn"};

// Values at, beside and halfway between those that a narrower type has.
std::vector<real> make_sources(const scalar &type) {
    std::vector<real> values = special_values(type.as_float);
    for (int power :
         {-150, -149, -126, -25, -24, -14, 0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 62, 63, 64, 128}) {
        for (int gap : {1, 11, 12, 24, 25, 53}) {
            const real base = std::ldexp(1.0L, power), step = std::ldexp(base, -gap);
            const real least = type.is_float ? type.as_float.ulp(base) : 1;
            for (real value : {base - step, base + step, base + step + least, base + 3 * step}) {
                values.push_back(scramble(values.size()) % 2 == 0 ? value : -value);
            }
        }
    }
    while (values.size() < count) {
        values.push_back(std::ldexp(seeded(values.size()), values.size() % 65));
    }
    for (real &value : values) {
        value = type.is_float ? type.as_float.round(value)
                              : real(type.as_integer.wrap(fabsl(value) < 1e30L ? wide(value) : -1));
    }
    return values;
}

void judge_conversion(const scalar &from, const scalar &to, int mode,
                      const std::vector<real> &sources, const uint64_t *results) {
    real (*const roundings[])(real) = {nearbyintl, truncl, ceill, floorl};
    auto rounding = roundings[mode >= rte ? mode - rte : to.is_float ? 0 : 1];
    const std::string title = from.name + " to " + to.name + ", " + mode_names[mode];
    for (size_t i = 0; i < count; i++) {
        real wanted = sources[i];
        if (to.is_float) {
            wanted = to.as_float.round(wanted, rounding);
        } else if (fabsl(wanted) < 1e30L &&
                   (!from.is_float || to.as_integer.has(wide(rounding(wanted))))) {
            wanted = to.as_integer.wrap(wide(rounding(wanted)));
        } else {
            continue; // Undefined.
        }
        const real got = to.read(&results[i]);
        record(title, is_same_value(got, wanted), got, wanted, {sources[i]});
    }
}

template <class To, int Mode, class From> void convert(const From *from, uint64_t *results) {
    using rounding = sycl::rounding_mode;
    constexpr rounding roundings[] = {rounding::automatic, rounding::rte, rounding::rtz,
                                      rounding::rtp, rounding::rtn};
    To lanes[2];
    if constexpr (Mode == cast) {
        // The class half converts through float, which would round twice.
        using native = std::conditional_t<std::is_same_v<To, half>, _Float16, To>;
        using source = std::conditional_t<std::is_same_v<From, half>, _Float16, From>;
        for (int lane = 0; lane < 2; lane++) {
            lanes[lane] = sycl::bit_cast<To>(native(sycl::bit_cast<source>(from[lane])));
        }
    } else {
        store<2>(lanes, load<2>(from).template convert<To, roundings[Mode]>());
    }
    for (int lane = 0; lane < 2; lane++) {
        results[Mode * count + lane] = sycl::bit_cast<unsigned_of<sizeof(To)>>(lanes[lane]);
    }
}

template <class To, class From> void convert_in_each_mode(const From *from, uint64_t *results) {
    convert<To, cast>(from, results);
    convert<To, rte>(from, results);
    if constexpr (is_floating<From>) {
        convert<To, rtz>(from, results);
        convert<To, rtp>(from, results);
        convert<To, rtn>(from, results);
    }
}

template <class From, class... To> void check_conversions_to(sycl::queue &queue) {
    const scalar from = describe<From>(), targets[] = {describe<To>()...};
    const std::vector<real> sources = make_sources(from);
    shared<From> values(queue, count);
    shared<uint64_t[modes * count]> results(queue, sizeof...(To));
    std::transform(sources.begin(), sources.end(), values.get(), from_real<From>);
    queue.parallel_for(count / 2, [in = values.get(), out = results.get()](sycl::id<1> i) {
        int target = 0;
        (convert_in_each_mode<To>(in + 2 * i, out[target++] + 2 * i), ...);
    });
    queue.wait_and_throw();
    for (size_t target = 0; target < sizeof...(To); target++) {
        for (int mode = 0; mode < (from.is_float ? modes : rtz); mode++) {
            judge_conversion(from, targets[target], mode, sources, results[target] + mode * count);
        }
    }
}

#define EACH_INTEGER int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t

template <int N, class... Types> constexpr auto integers = section<check_integers<Types, N>...>;
template <class... Types> constexpr auto upsampling = section<check_upsample<Types>...>;
template <class... Types>
constexpr auto relations = section<check_relations<Types, 1>..., check_relations<Types, 4>...,
                                   check_any_and_all<signed_of<sizeof(Types)>>...>;
template <class... Types>
constexpr auto conversions =
    section<check_conversions_to<Types, EACH_INTEGER, half, float, double>...>;

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"scalars", integers<1, EACH_INTEGER>},
            {"vectors", integers<3, EACH_INTEGER>},
            {"upsample", upsampling<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t>},
            {"relations", relations<half, float, double>},
            {"from_integers", conversions<EACH_INTEGER>},
            {"from_floats", conversions<half, float, double>},
        });
}
