// Reads the fields of a command's words.
#ifndef YOKE_RIG_XE_FIELDS_H
#define YOKE_RIG_XE_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

// Both ends are included.
static inline uint32_t field(uint32_t word, unsigned low, unsigned high) {
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline bool flag(uint32_t word, unsigned bit) {
    return field(word, bit, bit);
}

// Two words, the low one first.
static inline uint64_t wide(const uint32_t *words) {
    return words[0] | (uint64_t)words[1] << 32;
}

#endif
