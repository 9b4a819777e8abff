#include "spaces/scalar.h"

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
