#include "spaces/scalar.h"

#include <math.h>

const char *scalar_name(yoke_scalar_t scalar) {
    static const char *const names[] = {"a struct", "int8_t",  "uint8_t",  "int16_t",
                                        "uint16_t", "int32_t", "uint32_t", "int64_t",
                                        "uint64_t", "float",   "double"};
    return names[(unsigned)scalar <= YOKE_DOUBLE ? scalar : YOKE_NOT_SCALAR];
}

size_t scalar_size(yoke_scalar_t scalar) {
    static const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[scalar];
}

static const struct {
    union number lowest, highest;
} ranges[] = {
    [YOKE_INT32] = {{.int32 = INT32_MIN}, {.int32 = INT32_MAX}},
    [YOKE_UINT32] = {{.uint32 = 0}, {.uint32 = UINT32_MAX}},
    [YOKE_INT64] = {{.int64 = INT64_MIN}, {.int64 = INT64_MAX}},
    [YOKE_UINT64] = {{.uint64 = 0}, {.uint64 = UINT64_MAX}},
    [YOKE_FLOAT] = {{.single = -INFINITY}, {.single = INFINITY}},
    [YOKE_DOUBLE] = {{.real = -INFINITY}, {.real = INFINITY}},
};

union number scalar_lowest(yoke_scalar_t scalar) {
    return ranges[scalar].lowest;
}

union number scalar_highest(yoke_scalar_t scalar) {
    return ranges[scalar].highest;
}
