// What unit tests share: cmocka, and a way to read what the code under test writes to stderr.
#ifndef YOKE_TEST_UNIT_HARNESS_H
#define YOKE_TEST_UNIT_HARNESS_H

#include "util/file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

// cmocka's macro would clash with the one in util/error.h, which tests include after this header.
#undef fail

#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(string, part)                                                              \
    do {                                                                                           \
        if (!strstr((string), (part))) {                                                           \
            assert_string_equal((string), (part));                                                 \
        }                                                                                          \
    } while (0)

// Returns the real stderr, for capture_end.
static inline int capture_begin(void) {
    int real = dup(STDERR_FILENO);
    int file = memfd_create("stderr", 0);
    dup2(file, STDERR_FILENO);
    close(file);
    return real;
}

// What was written since capture_begin. Valid until the next call.
static inline const char *capture_end(int real) {
    static char captured[8192];
    ssize_t size = pread(STDERR_FILENO, captured, sizeof captured - 1, 0);
    dup2(real, STDERR_FILENO);
    close(real);
    assert_true(size >= 0);
    captured[size] = '\0';
    return captured;
}

#endif
