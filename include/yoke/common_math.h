// Gives the code of YOKE_COMMON a kernel's maths on the program's side too: a function of <math.h>
// works in float when its arguments are floats. Anywhere else each macro below leaves its call as
// it is, so the rest of the program keeps its meaning.
#ifndef YOKE_COMMON_MATH_H
#define YOKE_COMMON_MATH_H

// First, since it refuses to follow a macro named log.
#include <math.h>

// Pasting puts off the code's expansion until this macro is being expanded, and so does not expand
// itself. YOKE_IF_COMMON_ tells from that where it is.
#define YOKE_WITHIN_COMMON_(nothing, ...) nothing##__VA_ARGS__

#ifndef __cplusplus
#define YOKE_IF_COMMON_(within, elsewhere)                                                         \
    YOKE_THIRD_OF_(YOKE_WITHIN_COMMON_(, ~, ~), elsewhere, within, ~)
#define YOKE_THIRD_OF_(...) YOKE_THIRD_(__VA_ARGS__)
#define YOKE_THIRD_(first, second, third, ...) third

// The first `reals` arguments decide the type.
#define YOKE_MATH_ YOKE_IF_COMMON_(YOKE_GENERIC_, YOKE_AS_WRITTEN_)
#define YOKE_AS_WRITTEN_(name, reals, ...) name(__VA_ARGS__)
#define YOKE_GENERIC_(name, reals, ...)                                                            \
    __builtin_choose_expr(YOKE_FLOATS_##reals##_(__VA_ARGS__, ~), name##f, name)(__VA_ARGS__)
#define YOKE_FLOATS_1_(a, ...) _Generic((a), float : 1, default : 0)
#define YOKE_FLOATS_2_(a, ...) (YOKE_FLOATS_1_(a, ~) && YOKE_FLOATS_1_(__VA_ARGS__))
#define YOKE_FLOATS_3_(a, ...) (YOKE_FLOATS_1_(a, ~) && YOKE_FLOATS_2_(__VA_ARGS__))

#ifndef acos
#define acos(...) YOKE_MATH_(acos, 1, __VA_ARGS__)
#endif
#ifndef acosh
#define acosh(...) YOKE_MATH_(acosh, 1, __VA_ARGS__)
#endif
#ifndef asin
#define asin(...) YOKE_MATH_(asin, 1, __VA_ARGS__)
#endif
#ifndef asinh
#define asinh(...) YOKE_MATH_(asinh, 1, __VA_ARGS__)
#endif
#ifndef atan
#define atan(...) YOKE_MATH_(atan, 1, __VA_ARGS__)
#endif
#ifndef atan2
#define atan2(...) YOKE_MATH_(atan2, 2, __VA_ARGS__)
#endif
#ifndef atanh
#define atanh(...) YOKE_MATH_(atanh, 1, __VA_ARGS__)
#endif
#ifndef cbrt
#define cbrt(...) YOKE_MATH_(cbrt, 1, __VA_ARGS__)
#endif
#ifndef ceil
#define ceil(...) YOKE_MATH_(ceil, 1, __VA_ARGS__)
#endif
#ifndef copysign
#define copysign(...) YOKE_MATH_(copysign, 2, __VA_ARGS__)
#endif
#ifndef cos
#define cos(...) YOKE_MATH_(cos, 1, __VA_ARGS__)
#endif
#ifndef cosh
#define cosh(...) YOKE_MATH_(cosh, 1, __VA_ARGS__)
#endif
#ifndef erf
#define erf(...) YOKE_MATH_(erf, 1, __VA_ARGS__)
#endif
#ifndef erfc
#define erfc(...) YOKE_MATH_(erfc, 1, __VA_ARGS__)
#endif
#ifndef exp
#define exp(...) YOKE_MATH_(exp, 1, __VA_ARGS__)
#endif
#ifndef exp2
#define exp2(...) YOKE_MATH_(exp2, 1, __VA_ARGS__)
#endif
#ifndef expm1
#define expm1(...) YOKE_MATH_(expm1, 1, __VA_ARGS__)
#endif
#ifndef fabs
#define fabs(...) YOKE_MATH_(fabs, 1, __VA_ARGS__)
#endif
#ifndef fdim
#define fdim(...) YOKE_MATH_(fdim, 2, __VA_ARGS__)
#endif
#ifndef floor
#define floor(...) YOKE_MATH_(floor, 1, __VA_ARGS__)
#endif
#ifndef fma
#define fma(...) YOKE_MATH_(fma, 3, __VA_ARGS__)
#endif
#ifndef fmax
#define fmax(...) YOKE_MATH_(fmax, 2, __VA_ARGS__)
#endif
#ifndef fmin
#define fmin(...) YOKE_MATH_(fmin, 2, __VA_ARGS__)
#endif
#ifndef fmod
#define fmod(...) YOKE_MATH_(fmod, 2, __VA_ARGS__)
#endif
#ifndef frexp
#define frexp(...) YOKE_MATH_(frexp, 1, __VA_ARGS__)
#endif
#ifndef hypot
#define hypot(...) YOKE_MATH_(hypot, 2, __VA_ARGS__)
#endif
#ifndef ilogb
#define ilogb(...) YOKE_MATH_(ilogb, 1, __VA_ARGS__)
#endif
#ifndef ldexp
#define ldexp(...) YOKE_MATH_(ldexp, 1, __VA_ARGS__)
#endif
#ifndef lgamma
#define lgamma(...) YOKE_MATH_(lgamma, 1, __VA_ARGS__)
#endif
#ifndef llrint
#define llrint(...) YOKE_MATH_(llrint, 1, __VA_ARGS__)
#endif
#ifndef llround
#define llround(...) YOKE_MATH_(llround, 1, __VA_ARGS__)
#endif
#ifndef log
#define log(...) YOKE_MATH_(log, 1, __VA_ARGS__)
#endif
#ifndef log10
#define log10(...) YOKE_MATH_(log10, 1, __VA_ARGS__)
#endif
#ifndef log1p
#define log1p(...) YOKE_MATH_(log1p, 1, __VA_ARGS__)
#endif
#ifndef log2
#define log2(...) YOKE_MATH_(log2, 1, __VA_ARGS__)
#endif
#ifndef logb
#define logb(...) YOKE_MATH_(logb, 1, __VA_ARGS__)
#endif
#ifndef lrint
#define lrint(...) YOKE_MATH_(lrint, 1, __VA_ARGS__)
#endif
#ifndef lround
#define lround(...) YOKE_MATH_(lround, 1, __VA_ARGS__)
#endif
#ifndef nearbyint
#define nearbyint(...) YOKE_MATH_(nearbyint, 1, __VA_ARGS__)
#endif
#ifndef nextafter
#define nextafter(...) YOKE_MATH_(nextafter, 2, __VA_ARGS__)
#endif
#ifndef pow
#define pow(...) YOKE_MATH_(pow, 2, __VA_ARGS__)
#endif
#ifndef remainder
#define remainder(...) YOKE_MATH_(remainder, 2, __VA_ARGS__)
#endif
#ifndef rint
#define rint(...) YOKE_MATH_(rint, 1, __VA_ARGS__)
#endif
#ifndef round
#define round(...) YOKE_MATH_(round, 1, __VA_ARGS__)
#endif
#ifndef scalbn
#define scalbn(...) YOKE_MATH_(scalbn, 1, __VA_ARGS__)
#endif
#ifndef sin
#define sin(...) YOKE_MATH_(sin, 1, __VA_ARGS__)
#endif
#ifndef sinh
#define sinh(...) YOKE_MATH_(sinh, 1, __VA_ARGS__)
#endif
#ifndef sqrt
#define sqrt(...) YOKE_MATH_(sqrt, 1, __VA_ARGS__)
#endif
#ifndef tan
#define tan(...) YOKE_MATH_(tan, 1, __VA_ARGS__)
#endif
#ifndef tanh
#define tanh(...) YOKE_MATH_(tanh, 1, __VA_ARGS__)
#endif
#ifndef tgamma
#define tgamma(...) YOKE_MATH_(tgamma, 1, __VA_ARGS__)
#endif
#ifndef trunc
#define trunc(...) YOKE_MATH_(trunc, 1, __VA_ARGS__)
#endif
#endif

#endif
