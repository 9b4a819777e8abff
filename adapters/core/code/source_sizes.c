#include "adapters/core/code/source_sizes.h"

#include "adapters/prelude/frame.h"

#include <stdlib.h>
#include <string.h>

// Reads "sizeof(char[8]) + sizeof(char[4]) + 0)" with any spaces. `sizes` may be null.
static bool read_list(const char *next, uint32_t count, uint32_t *sizes) {
    static const char between_sizes[] = "sizeof(char]) +0";
    for (uint32_t i = 0; i < count; i++) {
        next += strspn(next, between_sizes);
        if (*next != '[') {
            return false;
        }
        char *end = NULL;
        unsigned long size = strtoul(next + 1, &end, 10);
        if (*end != ']') {
            return false;
        }
        if (sizes) {
            sizes[i] = (uint32_t)size;
        }
        next = end;
    }
    return true;
}

bool source_parameter_sizes(const struct binary *binary, const char *symbol, uint32_t count,
                            uint32_t *sizes) {
    const char *end = (const char *)binary->bytes + binary->size;
    size_t length = strlen(symbol);
    for (const char *next = binary->bytes;
         (next =
              memmem(next, (size_t)(end - next), YOKE_SIZES_PREFIX, strlen(YOKE_SIZES_PREFIX)));) {
        next += strlen(YOKE_SIZES_PREFIX);
        if (strncmp(next, symbol, length) == 0 && next[length] == '(' &&
            read_list(next + length, count - 1, NULL)) {
            sizes[count - 1] = sizeof(struct yoke_frame);
            return read_list(next + length, count - 1, sizes);
        }
    }
    return false;
}
