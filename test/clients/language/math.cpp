// The math, common and geometric functions, against long double with OpenCL's bounds. A failure's
// inputs are x, y, z and n, of which a function uses those that its title names.
#include "language.h"

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/experimental/bfloat16_math.hpp>

#include <complex>

namespace {

constexpr real pi = 3.14159265358979323846264338327950288L;

real sin_pi(real x) {
    real turn = std::remainder(x, 2.0L);
    turn = std::fabs(turn) > 0.5 ? std::copysign(1.0L, turn) - turn : turn;
    return turn == 0 ? std::copysign(0.0L, x) : std::sin(pi * turn);
}

real cos_pi(real x) {
    return std::sin(pi * (0.5L - std::fabs(std::remainder(x, 2.0L))));
}

real power_of_positive(real x, real y) {
    bool is_undefined = x < 0 || std::isnan(x) || std::isnan(y) || (x == 1 && std::isinf(y)) ||
                        (y == 0 && (x == 0 || std::isinf(x)));
    return is_undefined ? NAN : std::pow(std::fabs(x), y);
}

real root(real x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0)) {
        return NAN;
    }
    return std::copysign(std::pow(std::fabs(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

real fraction(real x, float_format format) {
    if (x == 0 || !std::isfinite(x)) {
        return std::isinf(x) ? std::copysign(0.0L, x) : x;
    }
    return std::min(x - std::floor(x), 1 - format.ulp(0.5));
}

real next_after(real x, real y, float_format format) {
    if (std::isunordered(x, y) || x == y) {
        return std::isnan(x) ? x : y;
    }
    if (std::isinf(x)) {
        return std::copysign(format.largest(), x);
    }
    return format.round(std::nextafter(x, y), y > x ? ceill : floorl);
}

// The three bits that C promises.
real quotient_bits(real x, real y) {
    int quotient;
    std::remquo(x, y, &quotient);
    return quotient % 8;
}

real smooth_step(real low, real high, real x) {
    real t = std::clamp((x - low) / (high - low), 0.0L, 1.0L);
    return t * t * (3 - 2 * t);
}

template <class T> auto out(T &value) {
    return sycl::address_space_cast<sycl::access::address_space::private_space,
                                    sycl::access::decorated::yes>(&value);
}

// A row has the call, where it is defined, its value, and the error allowed. A call may write to w
// or to the integer k.
// clang-format off
#define IN_BOTH(F, space) \
    F(space::acos(x), true, acosl(x), ulps(4, 2)) \
    F(space::acosh(x), true, acoshl(x), ulps(4, 2)) \
    F(space::asin(x), true, asinl(x), ulps(4, 2)) \
    F(space::asinh(x), true, asinhl(x), ulps(4, 2)) \
    F(space::atan(x), true, atanl(x), ulps(5, 2)) \
    F(space::atan2(x, y), true, atan2l(x, y), ulps(6, 2)) \
    F(space::atanh(x), true, atanhl(x), ulps(5, 2)) \
    F(space::cbrt(x), true, cbrtl(x), ulps(2, 2)) \
    F(space::ceil(x), true, ceill(x), 0) \
    F(space::copysign(x, y), !std::isnan(y), copysignl(x, y), 0) \
    F(space::cos(x), true, cosl(x), ulps(4, 2)) \
    F(space::cosh(x), true, coshl(x), ulps(4, 2)) \
    F(space::erf(x), true, erfl(x), ulps(16, 4)) \
    F(space::erfc(x), true, erfcl(x), ulps(16, 4)) \
    F(space::exp(x), true, expl(x), ulps(3, 2)) \
    F(space::exp2(x), true, exp2l(x), ulps(3, 2)) \
    F(space::expm1(x), true, expm1l(x), ulps(3, 2)) \
    F(space::fabs(x), true, fabsl(x), 0) \
    F(space::fdim(x, y), true, fdiml(x, y), rounded) \
    F(space::floor(x), true, floorl(x), 0) \
    F(space::fma(x, y, z), true, fmal(x, y, z), rounded) \
    F(space::fmax(x, y), x != 0 || y != 0, fmaxl(x, y), 0) \
    F(space::fmin(x, y), x != 0 || y != 0, fminl(x, y), 0) \
    F(space::fmod(x, y), true, fmodl(x, y), 0) \
    F(space::hypot(x, y), true, hypotl(x, y), ulps(4, 2)) \
    F(space::ilogb(x), std::isnormal(x), ilogbl(x), 0) \
    F(space::ldexp(x, n), true, format.round(ldexpl(x, n)), 0) \
    F(space::lgamma(x), x > 0, lgammal(x), ulps(16, 4) + 16 * epsilon) \
    F(space::log(x), true, logl(x), ulps(3, 2)) \
    F(space::log10(x), true, log10l(x), ulps(3, 2)) \
    F(space::log1p(x), true, log1pl(x), ulps(2, 2)) \
    F(space::log2(x), true, log2l(x), ulps(3, 2)) \
    F(space::logb(x), true, logbl(x), 0) \
    F(space::nextafter(x, y), true, next_after(x, y, format), 0) \
    F(space::pow(x, y), true, powl(x, y), ulps(16, 4)) \
    F(space::remainder(x, y), true, remainderl(x, y), 0) \
    F(space::rint(x), true, rintl(x), 0) \
    F(space::round(x), true, roundl(x), 0) \
    F(space::sin(x), true, sinl(x), ulps(4, 2)) \
    F(space::sinh(x), true, sinhl(x), ulps(4, 2)) \
    F(space::sqrt(x), true, sqrtl(x), is_float ? 3 * ulp : rounded) \
    F(space::tan(x), true, tanl(x), ulps(5, 2)) \
    F(space::tanh(x), true, tanhl(x), ulps(5, 2)) \
    F(space::tgamma(x), true, tgammal(x), ulps(16, 4)) \
    F(space::trunc(x), true, truncl(x), 0)

#define STANDARD(F) IN_BOTH(F, std) \
    F(std::frexp(x, &k), true, frexpl(x, &k), 0) \
    F((std::frexp(x, &k), k), std::isfinite(x), (frexpl(x, &k), k), 0) \
    F(std::modf(x, &w), true, modfl(x, &w), 0) \
    F((std::modf(x, &w), w), true, truncl(x), 0) \
    F(std::remquo(x, y, &k), true, remainderl(x, y), 0) \
    F(std::scalbn(x, n), true, format.round(ldexpl(x, n)), 0)

#define SYCL(F) IN_BOTH(F, sycl) \
    F(x + y, true, x + y, rounded) \
    F(x - y, true, x - y, rounded) \
    F(x * y, true, x * y, rounded) \
    F(x / y, true, x / y, is_float ? 2.5 * ulp : rounded) \
    F(-x, true, -x, 0) \
    F(sycl::acospi(x), true, acosl(x) / pi, ulps(5, 2)) \
    F(sycl::asinpi(x), true, asinl(x) / pi, ulps(5, 2)) \
    F(sycl::atanpi(x), true, atanl(x) / pi, ulps(5, 2)) \
    F(sycl::atan2pi(x, y), true, atan2l(x, y) / pi, ulps(6, 2)) \
    F(sycl::cospi(x), true, cos_pi(x), ulps(4, 2)) \
    F(sycl::sinpi(x), true, sin_pi(x), ulps(4, 2)) \
    F(sycl::tanpi(x), true, sin_pi(x) / cos_pi(x), ulps(6, 2)) \
    F(sycl::exp10(x), true, powl(10, x), ulps(3, 2)) \
    F(sycl::fract(x, out(w)), true, fraction(x, format), rounded) \
    F((sycl::fract(x, out(w)), w), true, floorl(x), 0) \
    F(sycl::frexp(x, out(k)), true, frexpl(x, &k), 0) \
    F((sycl::frexp(x, out(k)), k), true, std::isfinite(x) ? (frexpl(x, &k), k) : 0, 0) \
    F(sycl::lgamma_r(x, out(k)), x > 0, lgammal(x), ulps(16, 4) + 16 * epsilon) \
    F((sycl::lgamma_r(x, out(k)), k), std::isnormal(sin_pi(x)), x > 0 || sin_pi(x) > 0 ? 1 : -1, \
      0) \
    F(sycl::mad(x, y, z), is_tame, x * y + z, (fabsl(x * y) + fabsl(z)) * 2 * epsilon) \
    F(sycl::maxmag(x, y), x != 0 || y != 0, \
      fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y), 0) \
    F(sycl::minmag(x, y), x != 0 || y != 0, \
      fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y), 0) \
    F(sycl::modf(x, out(w)), true, modfl(x, &w), 0) \
    F((sycl::modf(x, out(w)), w), true, truncl(x), 0) \
    F(sycl::nan(code), true, NAN, 0) \
    F(sycl::pown(x, n), true, powl(x, n), ulps(16, 4)) \
    F(sycl::powr(x, y), true, power_of_positive(x, y), ulps(16, 4)) \
    F(sycl::remquo(x, y, out(k)), true, remainderl(x, y), 0) \
    F((sycl::remquo(x, y, out(k)), k % 8), std::isfinite(remainderl(x, y)), quotient_bits(x, y), \
      0) \
    F(sycl::rootn(x, n), true, root(x, n), ulps(16, 4)) \
    F(sycl::rsqrt(x), true, 1 / sqrtl(x), ulps(2, 1)) \
    F(sycl::sincos(x, out(w)), true, sinl(x), ulps(4, 2)) \
    F((sycl::sincos(x, out(w)), w), true, cosl(x), ulps(4, 2)) \
    F(sycl::clamp(x, y, z), is_tame && y <= z, std::clamp(x, y, z), 0) \
    F(sycl::degrees(x), true, x * 180 / pi, ulps(2, 2)) \
    F(sycl::radians(x), true, x * pi / 180, ulps(2, 2)) \
    F(sycl::max(x, y), is_tame, fmaxl(x, y), 0) \
    F(sycl::min(x, y), is_tame, fminl(x, y), 0) \
    F(sycl::mix(x, y, z), is_tame && z > 0 && z < 1, x + (y - x) * z, \
      (fabsl(x) + fabsl(y)) * 2 * epsilon) \
    F(sycl::sign(x), true, std::isnan(x) ? 0 : x == 0 ? x : copysignl(1, x), 0) \
    F(sycl::smoothstep(x, y, z), is_tame && x < y, smooth_step(x, y, z), fmaxl(1e-5, 8 * epsilon)) \
    F(sycl::step(x, y), true, y < x ? 0 : 1, 0)

#define LOOSE_IN(F, space) \
    F(space::cos(x), is_tame, cosl(x), loosely) \
    F(space::divide(x, y), is_tame, x / y, loosely) \
    F(space::exp(x), is_tame, expl(x), loosely) \
    F(space::exp10(x), is_tame, powl(10, x), loosely) \
    F(space::exp2(x), is_tame, exp2l(x), loosely) \
    F(space::log(x), is_tame && x > 0, logl(x), loosely) \
    F(space::log10(x), is_tame && x > 0, log10l(x), loosely) \
    F(space::log2(x), is_tame && x > 0, log2l(x), loosely) \
    F(space::powr(x, y), is_tame && x > 0, powl(x, y), loosely) \
    F(space::recip(x), is_tame, 1 / x, loosely) \
    F(space::rsqrt(x), is_tame && x > 0, 1 / sqrtl(x), loosely) \
    F(space::sin(x), is_tame, sinl(x), loosely) \
    F(space::sqrt(x), is_tame && x > 0, sqrtl(x), loosely) \
    F(space::tan(x), is_tame && fabsl(x) < 1.5, tanl(x), loosely)
#define LOOSE(F) LOOSE_IN(F, sycl::native) LOOSE_IN(F, sycl::half_precision)

#define BFLOAT16(F) \
    F(x + y, is_tame, format.round(x + y), 0) \
    F(x * y, is_tame, format.round(x * y), 0) \
    F(x / y, is_tame, x / y, ulp) \
    F(experimental::fabs(x), true, fabsl(x), 0) \
    F(experimental::fma(x, y, z), is_tame, fmal(x, y, z), ulp) \
    F(experimental::fmax(x, y), is_tame, fmaxl(x, y), 0) \
    F(experimental::fmin(x, y), is_tame, fminl(x, y), 0) \
    F(experimental::exp(x), is_tame, expl(x), ulp) \
    F(experimental::sqrt(x), is_tame, sqrtl(x), ulp)
// clang-format on

namespace experimental = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::bfloat16;
constexpr float_format bfloat16_format = {8, -125, 128};

struct arguments {
    real x, y, z;
    int n;
};

// Every pair of special values, then seeded ones from narrow and wide ranges.
std::vector<arguments> make_arguments(float_format format) {
    const std::vector<real> special = special_values(format);
    const int powers[] = {0, 1, -1, 2, -2, 3, -3, 4, 5, -7, 10, 31, -24, 127, -140, 300, -1070};
    std::vector<arguments> list;
    for (real x : special) {
        for (real y : special) {
            size_t i = list.size();
            list.push_back({x, y, special[scramble(i) % special.size()], powers[i % 17]});
        }
    }
    while (list.size() < 2040) {
        size_t i = list.size();
        auto draw = [&](size_t seed) {
            const int wide = int(seeded(~seed) * format.max_exponent), scales[] = {0, 3, 7, wide};
            return format.round(std::ldexp(seeded(seed), scales[i % 4]));
        };
        real x = draw(3 * i), y = draw(3 * i + 1);
        // Only a fused multiplication and addition survives this cancellation.
        real z = i % 5 == 0 ? format.round(-x * y) : draw(3 * i + 2);
        list.push_back({x, y, z, powers[i % 17]});
    }
    return list;
}

bool is_close(real got, real wanted, real allowed, float_format format) {
    if (!std::isfinite(wanted) || std::isnan(got) || allowed == 0) {
        return is_same_value(got, wanted);
    }
    auto limit = [&](real value) {
        return std::clamp(value, -format.overflow(), format.overflow());
    };
    return std::fabs(limit(got) - limit(wanted)) <= allowed;
}

enum class family {
    sycl,
    standard,
    loose,
    bfloat16
};

// Cases in which Intel's CPU runtime is outside OpenCL's specification.
bool is_intels_fault(const std::string &title, const arguments &given) {
    // step gives 0 for a NaN, and fract of half has none of the special cases.
    if (title.starts_with("sycl::step(") && title.find("float16") == std::string::npos) {
        return std::isunordered(given.x, given.y);
    }
    return title.starts_with("sycl::fract(x, out(w)) of float16") &&
           (given.x == 0 || !std::isfinite(given.x));
}

// Compares the results of one row, or returns false if the family has no such row.
bool judge(family kind, int row, const std::string &type, float_format format,
           const std::vector<arguments> &list, const std::vector<real> &results) {
    const bool is_float = format.digits == 24;
    const real epsilon = format.ulp(1);
    std::string title;
    for (size_t i = 0; i < list.size(); i++) {
        const real x = list[i].x, y = list[i].y, z = list[i].z;
        const int n = list[i].n;
        auto is_moderate = [](real value) { return fabsl(value) > 0.01 && fabsl(value) < 8; };
        const bool is_tame = is_moderate(x) && is_moderate(y) && is_moderate(z);
        real w, wanted = 0, allowed = 0, ulp, rounded, loosely;
        int k, at = 0;
        bool is_defined = false;
        auto ulps = [&](real wide, real narrow) {
            return ulp * (format.digits == 11 ? narrow : wide);
        };
        auto want = [&](const char *call, real value) {
            title = i == 0 ? call + (" of " + type) : title;
            wanted = value;
            ulp = format.ulp(value);
            rounded = ulp / 2;
            loosely = (fabsl(value) + 1) / 512;
        };
#define JUDGE(call, domain, value, bound)                                                          \
    if (row == at++) {                                                                             \
        is_defined = domain;                                                                       \
        want(#call, is_defined ? real(value) : 0);                                                 \
        allowed = bound;                                                                           \
    }
        if (kind == family::sycl) {
            SYCL(JUDGE)
        } else if (kind == family::standard) {
            STANDARD(JUDGE)
        } else if (kind == family::loose) {
            LOOSE(JUDGE)
        } else {
            BFLOAT16(JUDGE)
        }
        if (row >= at) {
            return false;
        }
        if (is_defined && !(is_intels_cpu && is_intels_fault(title, list[i]))) {
            // A bound in ulps leaves an exact zero no freedom, not even of its sign.
            allowed = wanted == 0 && allowed <= 16 * ulp ? 0 : allowed;
            record(title, is_close(results[i], wanted, allowed, format), results[i], wanted,
                   {x, y, z, real(n)});
        }
    }
    return true;
}

template <family Kind, class T, int N> void check_functions(sycl::queue &queue) {
    constexpr bool is_bfloat16 = Kind == family::bfloat16;
    using stored = std::conditional_t<is_bfloat16, float, T>;
    using bits = std::conditional_t<sizeof(T) == 2, uint16_t,
                                    std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
    const float_format format = is_bfloat16 ? bfloat16_format : format_of<T>;
    const std::string type = is_bfloat16 ? "bfloat16" : type_name<T>(N);
    const std::vector<arguments> list = make_arguments(format);
    const size_t count = list.size();
    shared<stored> values(queue, 4 * count);
    shared<int> powers(queue, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = from_real<stored>(list[i].x);
        values[count + i] = from_real<stored>(list[i].y);
        values[2 * count + i] = from_real<stored>(list[i].z);
        powers[i] = list[i].n;
    }
    std::vector<real> results;
    int row = 0;
    do {
        queue.parallel_for(count / N, [=, all = values.get(), ns = powers.get()](sycl::id<1> id) {
            stored *first = all + id * N;
            const pack<T, N> x = load<N>(first), y = load<N>(first + count);
            const pack<T, N> z = load<N>(first + 2 * count);
            const pack<int, N> n = load<N>(ns + id * N);
            const pack<bits, N> code(row);
            pack<T, N> w;
            pack<int, N> k;
            int at = 0;
#define COMPUTE(call, domain, value, bound)                                                        \
    if (row == at++) {                                                                             \
        return store<N>(first + 3 * count, call);                                                  \
    }
            if constexpr (Kind == family::sycl) {
                SYCL(COMPUTE)
            } else if constexpr (Kind == family::standard) {
                STANDARD(COMPUTE)
            } else if constexpr (Kind == family::loose) {
                LOOSE(COMPUTE)
            } else {
                BFLOAT16(COMPUTE)
            }
        });
        queue.wait_and_throw();
        results.assign(&values[3 * count], &values[4 * count]);
    } while (judge(Kind, row++, type, format, list, results));
}

void check_rounding_to_bfloat16(sycl::queue &queue) {
    const std::vector<arguments> list = make_arguments(format_of<float>);
    shared<float> values(queue, list.size());
    // Ten digits make a quarter of the values ties.
    auto input = [&](size_t i) { return float_format{10, -125, 128}.round(list[i].y); };
    for (size_t i = 0; i < list.size(); i++) {
        values[i] = float(input(i));
    }
    queue.parallel_for(list.size(), [v = values.get()](sycl::id<1> i) { v[i] = bfloat16(v[i]); });
    queue.wait_and_throw();
    for (size_t i = 0; i < list.size(); i++) {
        real wanted = bfloat16_format.round(input(i));
        if (std::fabs(input(i)) >= bfloat16_format.smallest_normal() || !std::isnormal(input(i))) {
            record("bfloat16(float)", is_same_value(values[i], wanted), values[i], wanted,
                   {input(i)});
        }
    }
}

// A failure's inputs are the case, the lane, and that lane of each vector.
template <class T, int N> void check_geometry(sycl::queue &queue) {
    enum {
        p,
        q,
        dot,
        length,
        distance,
        normal,
        cross,
        fast_length,
        fast_distance,
        fast_normal
    };
    constexpr size_t count = 64;
    constexpr bool has_fast = std::is_same_v<T, float>;
    const float_format format = format_of<T>;
    shared<T[10][N]> cases(queue, count);
    // The squares of the first case overflow, those of the second underflow, and the third is zero.
    const int scales[] = {format.max_exponent - 4, format.min_exponent + 4, -20000};
    for (size_t i = 0; i < count * 2 * N; i++) {
        real value = std::ldexp(seeded(i), i / (2 * N) < 3 ? scales[i / (2 * N)] : 2);
        cases[i / (2 * N)][i / N % 2][i % N] = from_real<T>(format.round(value));
    }
    queue.parallel_for(count, [all = cases.get()](sycl::id<1> i) {
        auto &c = all[i];
        const pack<T, N> a = load<N>(c[p]), b = load<N>(c[q]);
        c[dot][0] = sycl::dot(a, b);
        c[length][0] = sycl::length(a);
        c[distance][0] = sycl::distance(a, b);
        store<N>(c[normal], sycl::normalize(a));
        if constexpr (N > 2) {
            store<N>(c[cross], sycl::cross(a, b));
        }
        if constexpr (has_fast) {
            c[fast_length][0] = sycl::fast_length(a);
            c[fast_distance][0] = sycl::fast_distance(a, b);
            store<N>(c[fast_normal], sycl::fast_normalize(a));
        }
    });
    queue.wait_and_throw();
    for (size_t i = 0; i < count; i++) {
        auto &c = cases[i];
        const std::vector<real> a(c[p], c[p] + N), b(c[q], c[q] + N);
        real product = 0, size = 0, apart = 0, most = 0;
        for (int j = 0; j < N; j++) {
            product += a[j] * b[j];
            size = hypotl(size, a[j]);
            apart = hypotl(apart, a[j] - b[j]);
            most = std::max({most, fabsl(a[j]), fabsl(b[j])});
        }
        auto compare = [&](const char *name, int slot, int j, real wanted, real ulps, real more) {
            real got = c[slot][j], allowed = ulps * format.ulp(wanted) + more;
            record(name + (" of " + type_name<T>(N)), fabsl(got - wanted) <= allowed, got, wanted,
                   {real(i), real(j), a[j], b[j]});
        };
        const real step = most * most * format.ulp(1);
        const bool is_tame = i >= 3;
        compare("length", length, 0, size, 2.75 + 0.5 * N, 0);
        compare("distance", distance, 0, apart, 2.5 + 2 * N, 0);
        if (is_tame) {
            compare("dot", dot, 0, product, 0, (2 * N - 1) * step);
        }
        if (is_tame && has_fast) {
            compare("fast_length", fast_length, 0, size, 8191.5 + N, 0);
            compare("fast_distance", fast_distance, 0, apart, 8191.5 + 2 * N, 0);
        }
        for (int j = 0; j < N; j++) {
            // Intel's CPU runtime makes NaNs of a vector of zeros, which should stay as it is.
            if (!(is_intels_cpu && size == 0 && N > 1 && std::is_same_v<T, float>)) {
                compare("normalize", normal, j, size == 0 ? 0 : a[j] / size, 2 + N, 0);
            }
            if (is_tame && has_fast) {
                compare("fast_normalize", fast_normal, j, a[j] / size, 8192 + N, 0);
            }
            if (int u = (j + 1) % 3, v = (j + 2) % 3; is_tame && N > 2) {
                compare("cross", cross, j, j == 3 ? 0 : a[u] * b[v] - a[v] * b[u], 0, 3 * step);
            }
        }
    }
}

// clang-format off
#define COMPLEX(F) \
    F(a + b) F(a * b) F(a / b) F(std::abs(a)) F(std::arg(a)) F(std::exp(a)) F(std::log(a)) \
    F(std::sqrt(a)) F(std::pow(a, b)) F(std::sin(a)) F(std::cos(a)) F(std::tan(a)) F(std::sinh(a)) \
    F(std::cosh(a)) F(std::tanh(a)) F(std::asin(a)) F(std::acos(a)) F(std::atan(a)) \
    F(std::asinh(a)) F(std::acosh(a)) F(std::atanh(a)) F(std::polar(std::abs(a), b.real()))
// clang-format on

// No standard bounds these, so the error may be 64 epsilons of the modulus, or of 1. The arguments
// keep away from the poles of tan and tanh.
template <class T> void check_complex(sycl::queue &queue) {
    constexpr size_t count = 64;
    shared<std::complex<T>[32]> cases(queue, count);
    for (size_t i = 0; i < 2 * count; i++) {
        cases[i / 2][i % 2] = {T(1.25 * seeded(i)), T(1.25 * seeded(~i))};
    }
    queue.parallel_for(count, [all = cases.get()](sycl::id<1> i) {
        const std::complex<T> a = all[i][0], b = all[i][1];
        std::complex<T> *next = all[i] + 2;
#define COMPUTE_COMPLEX(call) *next++ = call;
        COMPLEX(COMPUTE_COMPLEX)
    });
    queue.wait_and_throw();
    for (size_t i = 0; i < count; i++) {
        const std::complex<real> a = cases[i][0], b = cases[i][1];
        const std::complex<T> *next = cases[i] + 2;
        auto compare = [&](const char *call, std::complex<real> wanted) {
            const std::complex<real> got = *next++;
            const real allowed = 64 * format_of<T>.ulp(1) * fmaxl(1, std::abs(wanted));
            for (auto [part, value] :
                 {std::pair(got.real(), wanted.real()), std::pair(got.imag(), wanted.imag())}) {
                record(call + (" of complex " + type_name<T>()), fabsl(part - value) <= allowed,
                       part, value, {a.real(), a.imag(), b.real(), b.imag()});
            }
        };
#define JUDGE_COMPLEX(call) compare(#call, call);
        COMPLEX(JUDGE_COMPLEX)
    }
}

template <class T, int N>
constexpr auto functions =
    section<check_functions<family::sycl, T, 1>, check_functions<family::sycl, T, N>>;

} // namespace

int main(int argc, char **argv) {
    return run_sections(
        argc, argv,
        {
            {"float", functions<float, 4>},
            {"double", functions<double, 3>},
            {"half", functions<half, 2>},
            {"native", section<check_functions<family::loose, float, 1>,
                               check_functions<family::loose, float, 2>>},
            {"geometry", section<check_geometry<float, 1>, check_geometry<float, 3>,
                                 check_geometry<float, 4>, check_geometry<double, 2>,
                                 check_geometry<double, 3>, check_geometry<half, 4>>},
            {"cmath", section<check_functions<family::standard, float, 1>,
                              check_functions<family::standard, double, 1>>},
            {"complex", section<check_complex<float>, check_complex<double>>},
            {"bfloat16",
             section<check_functions<family::bfloat16, bfloat16, 1>, check_rounding_to_bfloat16>},
        });
}
