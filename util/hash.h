// A quick hash for names and checksums. It detects accidents, not forgery.
#ifndef YOKE_UTIL_HASH_H
#define YOKE_UTIL_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

// 2^64 over the golden ratio. The high bits of an address times this are a hash of it.
#define POINTER_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

// 64-bit FNV-1a. `hash` is HASH_START, or the result for the bytes that came before.
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

// Adds a word to a hash, whose high bits are the good ones. It is far quicker than hash_bytes.
static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    return ((hash ^ hash >> 32) + word) * POINTER_HASH_FACTOR;
}

#endif
