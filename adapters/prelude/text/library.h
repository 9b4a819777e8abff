// The parts of the portable language's library that every target builds the same way.

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef M_E
#define M_E 2.71828182845904523536
#endif

#ifndef PRId64
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"
#endif

#ifdef __cplusplus
#define YOKE_TYPE_OF_VALUE(value) decltype(value)
#define YOKE_ZERO(type)                                                                            \
    {}
#else
#define YOKE_TYPE_OF_VALUE(value) __typeof__(value)
#define YOKE_ZERO(type) ((type){0})
#endif

// Vendors have these three too, but disagree about mixed arguments and the type of the result.
#undef min
#undef max
#undef abs
#ifdef __cplusplus
template <class A, class B> YOKE_FUNCTION auto yoke_min(A a, B b) -> decltype(a + b) {
    typedef decltype(a + b) common;
    return (common)b < (common)a ? (common)b : (common)a;
}
template <class A, class B> YOKE_FUNCTION auto yoke_max(A a, B b) -> decltype(a + b) {
    typedef decltype(a + b) common;
    return (common)b > (common)a ? (common)b : (common)a;
}
template <class A> YOKE_FUNCTION auto yoke_abs(A a) -> decltype(+a) {
    return a > 0 ? +a : 0 - a;
}
#define min(a, b) yoke_min(a, b)
#define max(a, b) yoke_max(a, b)
#define abs(a) yoke_abs(a)
#else
#define YOKE_CHOOSE(a, b, beats)                                                                   \
    __extension__({                                                                                \
        __typeof__((a) + (b)) yoke_first = (a), yoke_second = (b);                                 \
        yoke_second beats yoke_first ? yoke_second : yoke_first;                                   \
    })
#define min(a, b) YOKE_CHOOSE(a, b, <)
#define max(a, b) YOKE_CHOOSE(a, b, >)
#define abs(a)                                                                                     \
    __extension__({                                                                                \
        __typeof__((a) + 0) yoke_value = (a);                                                      \
        yoke_value > 0 ? yoke_value : 0 - yoke_value;                                              \
    })
#endif

// Defines the integer atomics of one type, on global and on local memory, from the target's
// YOKE_ATOMIC_ macros. Those get `native`, the type as the target's own functions spell it, and
// `width`, its bits.
#define YOKE_INTEGER_ATOMICS(suffix, type, native, width)                                          \
    YOKE_INTEGER_ATOMICS_IN(YOKE_GLOBAL, yoke_atomic, suffix, type, native, width)                 \
    YOKE_INTEGER_ATOMICS_IN(YOKE_LOCAL, yoke_local_atomic, suffix, type, native, width)
#define YOKE_INTEGER_ATOMICS_IN(space, prefix, suffix, type, native, width)                        \
    YOKE_ATOMIC_UPDATE(space, prefix##_add_##suffix, type, YOKE_ATOMIC_ADD, native, width)         \
    YOKE_ATOMIC_UPDATE(space, prefix##_min_##suffix, type, YOKE_ATOMIC_MIN, native, width)         \
    YOKE_ATOMIC_UPDATE(space, prefix##_max_##suffix, type, YOKE_ATOMIC_MAX, native, width)         \
    YOKE_ATOMIC_UPDATE(space, prefix##_exchange_##suffix, type, YOKE_ATOMIC_EXCHANGE, native,      \
                       width)                                                                      \
    YOKE_FUNCTION type prefix##_compare_exchange_##suffix(volatile space type *target,             \
                                                          type expected, type desired) {           \
        return (type)YOKE_ATOMIC_COMPARE_EXCHANGE(native, width, (space native *)target, expected, \
                                                  desired);                                        \
    }                                                                                              \
    YOKE_FUNCTION type prefix##_load_##suffix(const volatile space type *target) {                 \
        return (type)YOKE_ATOMIC_LOAD(native, width, (space native *)target);                      \
    }                                                                                              \
    YOKE_FUNCTION void prefix##_store_##suffix(volatile space type *target, type value) {          \
        YOKE_ATOMIC_STORE(native, width, (space native *)target, value);                           \
    }
#define YOKE_ATOMIC_UPDATE(space, name, type, operation, native, width)                            \
    YOKE_FUNCTION type name(volatile space type *target, type value) {                             \
        return (type)operation(native, width, (space native *)target, value);                      \
    }

// Floating-point addition from the integer atomics, for a target that has nothing better.
#define YOKE_LOOPING_ADD(suffix, type, bits_suffix, bits_type)                                     \
    YOKE_LOOPING_ADD_IN(YOKE_GLOBAL, yoke_atomic, suffix, type, bits_suffix, bits_type)            \
    YOKE_LOOPING_ADD_IN(YOKE_LOCAL, yoke_local_atomic, suffix, type, bits_suffix, bits_type)
#define YOKE_LOOPING_ADD_IN(space, prefix, suffix, type, bits_suffix, bits_type)                   \
    YOKE_FUNCTION type prefix##_add_##suffix(volatile space type *target, type value) {            \
        volatile space bits_type *word = (volatile space bits_type *)target;                       \
        union {                                                                                    \
            type number;                                                                           \
            bits_type bits;                                                                        \
        } before, after;                                                                           \
        bits_type found = *word;                                                                   \
        do {                                                                                       \
            before.bits = found;                                                                   \
            after.number = before.number + value;                                                  \
            found = prefix##_compare_exchange_##bits_suffix(word, before.bits, after.bits);        \
        } while (found != before.bits);                                                            \
        return before.number;                                                                      \
    }
