// Lets the two-argument functions of <math.h> take mixed types, as in pow(x, 2), by the rule of
// <tgmath.h>. Among a target's own overloads, such a call has no best match.

#define YOKE_BINARY_OF(type, name, wrapper)                                                        \
    YOKE_OVERLOAD type wrapper(type a, type b) {                                                   \
        return name(a, b);                                                                         \
    }
#if defined(__cplusplus) || defined(cl_khr_fp64)
typedef double yoke_widest_real;
#define YOKE_BINARY(name)                                                                          \
    YOKE_BINARY_OF(float, name, yoke_##name) YOKE_BINARY_OF(double, name, yoke_##name)
#else
typedef float yoke_widest_real;
#define YOKE_BINARY(name) YOKE_BINARY_OF(float, name, yoke_##name)
#endif

#ifdef __cplusplus
__device__ float yoke_real(float);
template <class Other> __device__ double yoke_real(Other);
#define YOKE_REAL(a, b) decltype(yoke_real(a) + yoke_real(b))
#else
#define YOKE_AS_REAL(x)                                                                            \
    __builtin_choose_expr(__builtin_types_compatible_p(__typeof__((x) + 0), float), 0.0F,          \
                          (yoke_widest_real)0)
#define YOKE_REAL(a, b) __typeof__(YOKE_AS_REAL(a) + YOKE_AS_REAL(b))
#endif
#define YOKE_PROMOTED(wrapper, a, b) wrapper((YOKE_REAL(a, b))(a), (YOKE_REAL(a, b))(b))

YOKE_BINARY(atan2)
YOKE_BINARY(copysign)
YOKE_BINARY(fdim)
YOKE_BINARY(fmax)
YOKE_BINARY(fmin)
YOKE_BINARY(fmod)
YOKE_BINARY(hypot)
YOKE_BINARY(nextafter)
YOKE_BINARY(pow)
YOKE_BINARY(remainder)

#undef atan2
#define atan2(a, b) YOKE_PROMOTED(yoke_atan2, a, b)
#undef copysign
#define copysign(a, b) YOKE_PROMOTED(yoke_copysign, a, b)
#undef fdim
#define fdim(a, b) YOKE_PROMOTED(yoke_fdim, a, b)
#undef fmax
#define fmax(a, b) YOKE_PROMOTED(yoke_fmax, a, b)
#undef fmin
#define fmin(a, b) YOKE_PROMOTED(yoke_fmin, a, b)
#undef fmod
#define fmod(a, b) YOKE_PROMOTED(yoke_fmod, a, b)
#undef hypot
#define hypot(a, b) YOKE_PROMOTED(yoke_hypot, a, b)
#undef nextafter
#define nextafter(a, b) YOKE_PROMOTED(yoke_nextafter, a, b)
#undef pow
#define pow(a, b) YOKE_PROMOTED(yoke_pow, a, b)
#undef remainder
#define remainder(a, b) YOKE_PROMOTED(yoke_remainder, a, b)
