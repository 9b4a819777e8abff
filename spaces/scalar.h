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

// For a scalar of 32 or 64 bits. A real's are infinite.
union number scalar_lowest(yoke_scalar_t scalar);
union number scalar_highest(yoke_scalar_t scalar);

#endif
