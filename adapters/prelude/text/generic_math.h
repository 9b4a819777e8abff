// Lets the functions of <math.h> take integers and mixed types, as in sqrt(i) and pow(x, 2), by the
// rule of <tgmath.h>. Among a target's own overloads, such a call has no best match.

#if defined(__cplusplus) || defined(cl_khr_fp64)
typedef double yoke_widest_real;
#define YOKE_WITH_DOUBLE(...) __VA_ARGS__
#else
typedef float yoke_widest_real;
#define YOKE_WITH_DOUBLE(...)
#endif

#define YOKE_REAL_OF(type, real)                                                                   \
    YOKE_OVERLOAD real yoke_real(type a) {                                                         \
        return (real)a;                                                                            \
    }
YOKE_REAL_OF(float, float)
#ifdef __cplusplus
template <class Other>
YOKE_REAL_OF(Other, double)
#else
YOKE_WITH_DOUBLE(YOKE_REAL_OF(double, double))
YOKE_REAL_OF(int, yoke_widest_real)
YOKE_REAL_OF(uint, yoke_widest_real)
YOKE_REAL_OF(long, yoke_widest_real)
YOKE_REAL_OF(ulong, yoke_widest_real)
#endif

// Some drivers' names are macros themselves, so each is used in a wrapper before it is redefined.
#define YOKE_UNARY_OF(type, name, wrapper)                                                         \
    YOKE_OVERLOAD type wrapper(type a) {                                                           \
        return name(a);                                                                            \
    }
#define YOKE_BINARY_OF(first, second, type, name, wrapper)                                         \
    YOKE_OVERLOAD type wrapper(first a, second b) {                                                \
        return name((type)a, (type)b);                                                             \
    }
#define YOKE_FMA_OF(first, second, third, type)                                                    \
    YOKE_OVERLOAD type yoke_fma(first a, second b, third c) {                                      \
        return fma((type)a, (type)b, (type)c);                                                     \
    }
#define YOKE_BINARY(name)                                                                          \
    YOKE_BINARY_OF(float, float, float, name, yoke_##name)                                         \
    YOKE_WITH_DOUBLE(YOKE_BINARY_OF(float, double, double, name, yoke_##name)                      \
                         YOKE_BINARY_OF(double, float, double, name, yoke_##name)                  \
                             YOKE_BINARY_OF(double, double, double, name, yoke_##name))
#define YOKE_UNARY(name)                                                                           \
    YOKE_UNARY_OF(float, name, yoke_##name)                                                        \
    YOKE_WITH_DOUBLE(YOKE_UNARY_OF(double, name, yoke_##name))

#define YOKE_FREXP_OF(space, type)                                                                 \
    YOKE_OVERLOAD type yoke_frexp(type a, space int *exponent) {                                   \
        return frexp(a, exponent);                                                                 \
    }
#define YOKE_ON_EXPONENTS(type)                                                                    \
    YOKE_OVERLOAD int yoke_ilogb(type a) {                                                         \
        return ilogb(a);                                                                           \
    }                                                                                              \
    YOKE_OVERLOAD type yoke_ldexp(type a, int exponent) {                                          \
        return ldexp(a, exponent);                                                                 \
    }                                                                                              \
    YOKE_IN_EACH_SPACE(YOKE_FREXP_OF, type)

YOKE_ON_EXPONENTS(float) YOKE_FMA_OF(float, float, float,
                                     float) YOKE_WITH_DOUBLE(YOKE_ON_EXPONENTS(double))
    YOKE_WITH_DOUBLE(YOKE_FMA_OF(float, float, double, double)) YOKE_WITH_DOUBLE(YOKE_FMA_OF(
        float, double, float, double)) YOKE_WITH_DOUBLE(YOKE_FMA_OF(float, double, double, double))
        YOKE_WITH_DOUBLE(YOKE_FMA_OF(double, float, float, double)) YOKE_WITH_DOUBLE(
            YOKE_FMA_OF(double, float, double, double)) YOKE_WITH_DOUBLE(YOKE_FMA_OF(double, double,
                                                                                     float, double))
            YOKE_WITH_DOUBLE(YOKE_FMA_OF(double, double, double, double)) YOKE_UNARY(acos)
                YOKE_UNARY(acosh) YOKE_UNARY(asin) YOKE_UNARY(asinh) YOKE_UNARY(atan)
                    YOKE_UNARY(atanh) YOKE_UNARY(cbrt) YOKE_UNARY(ceil) YOKE_UNARY(cos)
                        YOKE_UNARY(cosh) YOKE_UNARY(erf) YOKE_UNARY(erfc) YOKE_UNARY(exp)
                            YOKE_UNARY(exp2) YOKE_UNARY(expm1) YOKE_UNARY(fabs) YOKE_UNARY(floor)
                                YOKE_UNARY(lgamma) YOKE_UNARY(log) YOKE_UNARY(log10)
                                    YOKE_UNARY(log1p) YOKE_UNARY(log2) YOKE_UNARY(logb)
                                        YOKE_UNARY(rint) YOKE_UNARY(round) YOKE_UNARY(sin)
                                            YOKE_UNARY(sinh) YOKE_UNARY(sqrt) YOKE_UNARY(tan)
                                                YOKE_UNARY(tanh) YOKE_UNARY(tgamma)
                                                    YOKE_UNARY(trunc) YOKE_BINARY(atan2)
                                                        YOKE_BINARY(copysign) YOKE_BINARY(fdim)
                                                            YOKE_BINARY(fmax) YOKE_BINARY(fmin)
                                                                YOKE_BINARY(fmod) YOKE_BINARY(hypot)
                                                                    YOKE_BINARY(nextafter)
                                                                        YOKE_BINARY(pow)
                                                                            YOKE_BINARY(remainder)

#undef acos
#define acos(a) yoke_acos(yoke_real(a))
#undef acosh
#define acosh(a) yoke_acosh(yoke_real(a))
#undef asin
#define asin(a) yoke_asin(yoke_real(a))
#undef asinh
#define asinh(a) yoke_asinh(yoke_real(a))
#undef atan
#define atan(a) yoke_atan(yoke_real(a))
#undef atanh
#define atanh(a) yoke_atanh(yoke_real(a))
#undef cbrt
#define cbrt(a) yoke_cbrt(yoke_real(a))
#undef ceil
#define ceil(a) yoke_ceil(yoke_real(a))
#undef cos
#define cos(a) yoke_cos(yoke_real(a))
#undef cosh
#define cosh(a) yoke_cosh(yoke_real(a))
#undef erf
#define erf(a) yoke_erf(yoke_real(a))
#undef erfc
#define erfc(a) yoke_erfc(yoke_real(a))
#undef exp
#define exp(a) yoke_exp(yoke_real(a))
#undef exp2
#define exp2(a) yoke_exp2(yoke_real(a))
#undef expm1
#define expm1(a) yoke_expm1(yoke_real(a))
#undef fabs
#define fabs(a) yoke_fabs(yoke_real(a))
#undef floor
#define floor(a) yoke_floor(yoke_real(a))
#undef lgamma
#define lgamma(a) yoke_lgamma(yoke_real(a))
#undef log
#define log(a) yoke_log(yoke_real(a))
#undef log10
#define log10(a) yoke_log10(yoke_real(a))
#undef log1p
#define log1p(a) yoke_log1p(yoke_real(a))
#undef log2
#define log2(a) yoke_log2(yoke_real(a))
#undef logb
#define logb(a) yoke_logb(yoke_real(a))
#undef rint
#define rint(a) yoke_rint(yoke_real(a))
#undef round
#define round(a) yoke_round(yoke_real(a))
#undef sin
#define sin(a) yoke_sin(yoke_real(a))
#undef sinh
#define sinh(a) yoke_sinh(yoke_real(a))
#undef sqrt
#define sqrt(a) yoke_sqrt(yoke_real(a))
#undef tan
#define tan(a) yoke_tan(yoke_real(a))
#undef tanh
#define tanh(a) yoke_tanh(yoke_real(a))
#undef tgamma
#define tgamma(a) yoke_tgamma(yoke_real(a))
#undef trunc
#define trunc(a) yoke_trunc(yoke_real(a))
#undef atan2
#define atan2(a, b) yoke_atan2(yoke_real(a), yoke_real(b))
#undef copysign
#define copysign(a, b) yoke_copysign(yoke_real(a), yoke_real(b))
#undef fdim
#define fdim(a, b) yoke_fdim(yoke_real(a), yoke_real(b))
#undef fmax
#define fmax(a, b) yoke_fmax(yoke_real(a), yoke_real(b))
#undef fmin
#define fmin(a, b) yoke_fmin(yoke_real(a), yoke_real(b))
#undef fmod
#define fmod(a, b) yoke_fmod(yoke_real(a), yoke_real(b))
#undef hypot
#define hypot(a, b) yoke_hypot(yoke_real(a), yoke_real(b))
#undef nextafter
#define nextafter(a, b) yoke_nextafter(yoke_real(a), yoke_real(b))
#undef pow
#define pow(a, b) yoke_pow(yoke_real(a), yoke_real(b))
#undef remainder
#define remainder(a, b) yoke_remainder(yoke_real(a), yoke_real(b))
#undef fma
#define fma(a, b, c) yoke_fma(yoke_real(a), yoke_real(b), yoke_real(c))
#undef frexp
#define frexp(a, exponent) yoke_frexp(yoke_real(a), exponent)
#undef ilogb
#define ilogb(a) yoke_ilogb(yoke_real(a))
#undef ldexp
#define ldexp(a, exponent) yoke_ldexp(yoke_real(a), (int)(exponent))
#undef scalbn
#define scalbn(a, exponent) ldexp(a, exponent)
#undef nearbyint
#define nearbyint(a) rint(a)
#undef lrint
#define lrint(a) ((long)rint(a))
#undef llrint
#define llrint(a) lrint(a)
#undef lround
#define lround(a) ((long)round(a))
#undef llround
#define llround(a) lround(a)
