// The tests that a program holds, and the faults that some adapters are known to have.
#ifndef YOKE_CONFORMANCE_SUITE_H
#define YOKE_CONFORMANCE_SUITE_H

#include <stdbool.h>
#include <stddef.h>

enum test_flag {
    TEST_YOKE_ONLY = 1,   // Checks what Yoke promises beyond the specification.
    TEST_SLOW = 2,        // Runs only under --slow.
    TEST_ENDS_WORKER = 4, // Passes only if the process then exits with status 0.
};

struct test {
    const char *file;
    const char *function;
    void (*body)(void);
    unsigned flags;
    char name[128]; // "topic/function", where the topic is the file's name.
    struct test *next;
};

#define TEST_WITH(test_flags, title)                                                               \
    static void title(void);                                                                       \
    __attribute__((constructor)) static void register_##title(void) {                              \
        static struct test test = {                                                                \
            .file = __FILE__, .function = #title, .body = (title), .flags = (test_flags)};         \
        suite_add(&test);                                                                          \
    }                                                                                              \
    static void title(void)

#define TEST(title) TEST_WITH(0, title)
#define YOKE_TEST(title) TEST_WITH(TEST_YOKE_ONLY, title)

void suite_add(struct test *test);
const struct test *suite_first(void);

// `patterns` is a comma-separated list. An item with a wildcard is a shell pattern for the whole
// name; any other matches a part of it.
bool test_matches(const struct test *test, const char *patterns);

struct known_fault {
    const char *device;   // A shell pattern for the device's description, as the runner prints it.
    const char *tests;    // As for test_matches().
    const char *reason;   // Null ends the table.
    bool is_foreign;      // Whether it is the fault of an adapter that is not Yoke's.
    bool is_intermittent; // The test is then not run, since neither result would be news.
};

extern const struct known_fault known_faults[];

#endif
