// Bounds-checked reading of a binary, which may be damaged or unaligned.
#ifndef YOKE_UTIL_BYTES_H
#define YOKE_UTIL_BYTES_H

#include "util/numbers.h"

#include <string.h>

// Not owned.
struct bytes {
    const unsigned char *data;
    size_t size;
};

// These two give false, and change nothing, when the range reaches past the end.
static inline bool bytes_slice(struct bytes whole, size_t offset, size_t size, struct bytes *part) {
    if (!range_fits(offset, size, whole.size)) {
        return false;
    }
    *part = (struct bytes){whole.data + offset, size};
    return true;
}

static inline bool bytes_read(struct bytes whole, size_t offset, void *value, size_t size) {
    if (!range_fits(offset, size, whole.size)) {
        return false;
    }
    memcpy(value, whole.data + offset, size);
    return true;
}

static inline bool bytes_start_with(struct bytes bytes, const char *prefix) {
    size_t size = strlen(prefix);
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

static inline bool bytes_equal(struct bytes bytes, const char *string) {
    return bytes.size == strlen(string) && bytes_start_with(bytes, string);
}

#endif
