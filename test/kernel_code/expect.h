// What the programs of this folder share. They need no cmocka, so that they run wherever a GPU is,
// on the best device that the environment allows.
#ifndef YOKE_TEST_KERNEL_CODE_EXPECT_H
#define YOKE_TEST_KERNEL_CODE_EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

static int expectations;
static int wrong;

static inline void note(bool holds, const char *what, int line) {
    expectations++;
    if (!holds) {
        wrong++;
        printf("WRONG at line %d: %s\n    last error: %s\n", line, what, yoke_error());
    }
}

// For a real compiler whose driver runs no kernel.
static inline bool only_builds(void) {
    return getenv("YOKE_TEST_ONLY_BUILDS");
}

static inline void note_error(yoke_status_t status, const char *words, int line) {
    note(status == YOKE_OK ? only_builds() : strstr(yoke_error(), words) != NULL, words, line);
}

#define EXPECT(...) note((__VA_ARGS__) || only_builds(), #__VA_ARGS__, __LINE__)
#define EXPECT_OK(...) note((__VA_ARGS__) == YOKE_OK, "success", __LINE__)
#define EXPECT_ERROR(words, ...) note_error(__VA_ARGS__, words, __LINE__)

static inline void *must(void *pointer) {
    if (!pointer) {
        printf("%s\n", yoke_error());
        exit(1);
    }
    return pointer;
}

static inline void enter_best(void) {
    EXPECT_OK(yoke_enter((yoke_place_t *)must(yoke_open(NULL))));
}

static inline int conclude(void) {
    printf("%s: %d of %d expectations are wrong\n", yoke_place_info(yoke_here())->selector, wrong,
           expectations);
    return wrong > 0;
}

#endif
