// What the library knows of a C type.
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <yoke/cplusplus.h>

// The kinds of number that loops and launches know. Any other type is YOKE_NOT_SCALAR.
typedef enum yoke_scalar_t {
    YOKE_NOT_SCALAR,
    YOKE_INT8,
    YOKE_UINT8,
    YOKE_INT16,
    YOKE_UINT16,
    YOKE_INT32,
    YOKE_UINT32,
    YOKE_INT64,
    YOKE_UINT64,
    YOKE_FLOAT,
    YOKE_DOUBLE,
} yoke_scalar_t;

// An element's type. Two types are the same to the library when their scalars and sizes are.
typedef struct yoke_type_t {
    yoke_scalar_t scalar;
    unsigned alignment;
    size_t size;
} yoke_type_t;

// The yoke_type_t of a type.
#define YOKE_TYPE(type)                                                                            \
    (YOKE_LITERAL_(yoke_type_t){YOKE_SCALAR_AT_(const, (const __typeof__(type) *)0),               \
                                __alignof__(type), sizeof(type)})

// One to three sizes, the fastest dimension first.
typedef struct yoke_sizes_t {
    size_t count;
    size_t of[3];
} yoke_sizes_t;

#ifndef __cplusplus
// The scalar that `pointer` points to, if it is one and has exactly that qualifier.
// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define YOKE_SCALAR_AT_(qualifier, pointer)                                                        \
    _Generic((pointer),                                                                            \
        bool qualifier *: YOKE_UINT8,                                                              \
        char qualifier *: CHAR_MIN < 0 ? YOKE_INT8 : YOKE_UINT8,                                   \
        signed char qualifier *: YOKE_INT8, unsigned char qualifier *: YOKE_UINT8,                 \
        short qualifier *: YOKE_INT16, unsigned short qualifier *: YOKE_UINT16,                    \
        int qualifier *: YOKE_INT32, unsigned qualifier *: YOKE_UINT32,                            \
        long qualifier *: YOKE_INT64, unsigned long qualifier *: YOKE_UINT64,                      \
        long long qualifier *: YOKE_INT64, unsigned long long qualifier *: YOKE_UINT64,            \
        float qualifier *: YOKE_FLOAT, double qualifier *: YOKE_DOUBLE,                            \
        default: YOKE_NOT_SCALAR)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#define YOKE_SIZES_(...)                                                                           \
    ((yoke_sizes_t){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}})
#else
extern "C++" {
template <class Type> constexpr yoke_scalar_t yoke_scalar_of_() {
    if constexpr (std::is_enum_v<Type>) {
        return yoke_scalar_of_<std::underlying_type_t<Type>>();
    } else if constexpr (std::is_integral_v<Type>) {
        constexpr int narrower = __builtin_ctz(sizeof(Type));
        return narrower > 3 ? YOKE_NOT_SCALAR
                            : yoke_scalar_t(YOKE_INT8 + 2 * narrower + std::is_unsigned_v<Type>);
    } else {
        return std::is_same_v<Type, float>    ? YOKE_FLOAT
               : std::is_same_v<Type, double> ? YOKE_DOUBLE
                                              : YOKE_NOT_SCALAR;
    }
}

template <class Qualified, class Pointer> constexpr yoke_scalar_t yoke_scalar_at_() {
    using Target = std::remove_pointer_t<Pointer>;
    return std::is_pointer_v<Pointer> && std::is_const_v<Target> == std::is_const_v<Qualified>
               ? yoke_scalar_of_<std::remove_const_t<Target>>()
               : YOKE_NOT_SCALAR;
}

template <class... Sizes> constexpr yoke_sizes_t yoke_sizes_(Sizes... sizes) {
    static_assert(sizeof...(sizes) <= 3, "there are at most three dimensions");
    return {sizeof...(sizes), {static_cast<size_t>(sizes)...}};
}
}

#define YOKE_SCALAR_AT_(qualifier, pointer)                                                        \
    (yoke_scalar_at_<qualifier char, YOKE_TYPE_OF_(pointer)>())
#define YOKE_SIZES_(...) yoke_sizes_(__VA_ARGS__)
#endif

#endif
