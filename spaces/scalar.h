// Facts about the scalar types.
#ifndef YOKE_SPACES_SCALAR_H
#define YOKE_SPACES_SCALAR_H

#include <stdint.h>
#include <yoke/types.h>

union number {
    int8_t int8;
    uint8_t uint8;
    int16_t int16;
    uint16_t uint16;
    int32_t int32;
    uint32_t uint32;
    int64_t int64;
    uint64_t uint64;
    float single;
    double real;
};

// As kernels spell a scalar, and else "a struct".
const char *scalar_name(yoke_scalar_t scalar);
// 0 for YOKE_NOT_SCALAR.
size_t scalar_size(yoke_scalar_t scalar);

// Whether it is an integer of 32 or 64 bits.
static inline bool scalar_is_index(yoke_scalar_t scalar) {
    return scalar >= YOKE_INT32 && scalar <= YOKE_UINT64;
}

// The unsigned form of an integer, in which sums wrap. Any other is its own.
static inline yoke_scalar_t scalar_unsigned(yoke_scalar_t scalar) {
    return scalar < YOKE_FLOAT && scalar % 2 == YOKE_INT8 % 2 ? scalar + 1 : scalar;
}

#endif
