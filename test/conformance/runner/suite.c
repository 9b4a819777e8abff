#include "test/conformance/runner/suite.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static struct test *first;
static struct test **end = &first;

void suite_add(struct test *test) {
    const char *topic = basename(test->file);
    snprintf(test->name, sizeof test->name, "%.*s/%s", (int)strcspn(topic, "."), topic,
             test->function);
    *end = test;
    end = &test->next;
}

const struct test *suite_first(void) {
    return first;
}

bool test_matches(const struct test *test, const char *patterns) {
    while (*(patterns += strspn(patterns, ", "))) {
        char pattern[2 * sizeof test->name];
        size_t length = strcspn(patterns, ", ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (strpbrk(pattern, "*?[") ? fnmatch(pattern, test->name, 0) == 0
                                    : strstr(test->name, pattern) != NULL) {
            return true;
        }
        patterns += length;
    }
    return false;
}
