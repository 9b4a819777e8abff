// Small arithmetic on sizes.
#ifndef YOKE_UTIL_NUMBERS_H
#define YOKE_UTIL_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline bool is_power_of_two(size_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

// `alignment` is a power of two.
static inline size_t align_up(size_t value, size_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return value / divisor + (value % divisor != 0);
}

// a * b + c, or SIZE_MAX when that overflows: a size that every bound refuses.
static inline size_t saturating_multiply_add(size_t a, size_t b, size_t c) {
    size_t result;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? SIZE_MAX
               : result;
}

// Whether `size` bytes at `offset` lie within `limit` bytes, even where their sum overflows.
static inline bool range_fits(size_t offset, size_t size, size_t limit) {
    return offset <= limit && size <= limit - offset;
}

// Whether the range lies within one half of the address space. Intel's GPUs use the upper one.
static inline bool range_is_addressable(uintptr_t start, size_t size) {
    return range_fits(start & PTRDIFF_MAX, size, PTRDIFF_MAX);
}

#endif
