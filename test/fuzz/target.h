// What the fuzz targets share. Each is linked with libFuzzer, or with replay.c.
#ifndef YOKE_TEST_FUZZ_TARGET_H
#define YOKE_TEST_FUZZ_TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// On stdout, since parsers fill stderr with complaints.
#define MUST(condition)                                                                            \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            printf("%s:%d: false: %s\n", __FILE__, __LINE__, #condition);                          \
            fflush(stdout);                                                                        \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

// With a zero byte after it and no more, so that a sanitizer sees a read past that. To be freed.
static inline char *terminated_copy(const void *bytes, size_t size) {
    char *copy = calloc(size + 1, 1);
    MUST(copy);
    return memcpy(copy, bytes, size);
}

#endif
