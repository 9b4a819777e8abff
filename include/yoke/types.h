// What the library knows of a C type.
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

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

// Two types are the same to the library when their scalars and sizes are.
typedef struct yoke_type_t {
    yoke_scalar_t scalar;
    unsigned alignment;
    size_t size;
} yoke_type_t;

#define YOKE_TYPE(type)                                                                            \
    ((yoke_type_t){YOKE_SCALAR_AT_(const, (const __typeof__(type) *)0), _Alignof(type),            \
                   sizeof(type)})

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

// One to three sizes, the fastest dimension first.
typedef struct yoke_sizes_t {
    size_t count;
    size_t of[3];
} yoke_sizes_t;

#define YOKE_SIZES_(...)                                                                           \
    ((yoke_sizes_t){sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t), {__VA_ARGS__}})

#endif
