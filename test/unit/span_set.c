#include "test/unit/harness.h"

#include "adapters/core/storage/span_set.h"

#include <stdlib.h>

enum {
    OFFSETS = 60
};

static struct span choose_span(unsigned *seed, size_t longest) {
    size_t start = (size_t)rand_r(seed) % OFFSETS;
    size_t end = start + 1 + (size_t)rand_r(seed) % longest;
    return (struct span){start, end < OFFSETS ? end : OFFSETS};
}

static void check_first_run(const bool *model, struct span span, bool is_inside,
                            struct span found) {
    while (span.start < span.end && model[span.start] != is_inside) {
        span.start++;
    }
    size_t end = span.start;
    while (end < span.end && model[end] == is_inside) {
        end++;
    }
    assert_int_equal(span_is_empty(found), end == span.start);
    if (end > span.start) {
        assert_int_equal(found.start, span.start);
        assert_int_equal(found.end, end);
    }
}

UNIT_TEST(agrees_with_a_flag_for_each_offset) {
    struct span_set set = {0};
    bool model[OFFSETS] = {false};
    unsigned seed = 1;
    for (int step = 0; step < 20000; step++) {
        struct span span = choose_span(&seed, step % 10 ? 4 : OFFSETS);
        bool adds = rand_r(&seed) % 2;
        assert_true(adds ? span_set_add(&set, span) : span_set_remove(&set, span));
        memset(model + span.start, adds, span.end - span.start);

        span = choose_span(&seed, 20);
        check_first_run(model, span, true, span_set_first_inside(&set, span));
        check_first_run(model, span, false, span_set_first_outside(&set, span));
    }
    ARRAY_DEINIT(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_a_flag_for_each_offset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
