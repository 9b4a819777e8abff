#include "test/spaces/harness.h"

// Keeps `share` eighths of the turns. The condition reads the array that the indices replace.
static void check_compaction(size_t n, int32_t share) {
    int32_t *given = must(malloc((n + 1) * sizeof *given));
    for (size_t i = 0; i <= n; i++) {
        given[i] = (int32_t)(scramble(i) % 8) - 8;
    }
    int32_t *x = upload(given, (n + 1) * sizeof *x);
    int64_t count = -1;
    assert_ok(yoke_compact(x, &count, (i, n), (x, share), x[i] + share >= 0));
    int32_t *found = download(x, (n + 1) * sizeof *x);
    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
        if (given[i] + share >= 0) {
            assert_int_equal(found[kept++], i);
        }
    }
    assert_int_equal(count, kept);
    assert_memory_equal(found + kept, given + kept, (n + 1 - kept) * sizeof *x);
    free(given);
    free(found);
    assert_ok(yoke_free(x));
}

TEST(a_compaction_lists_none_some_or_all) {
    static const size_t counts[] = {0, 1, 3, 1023, 1024, 1025, 8193};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        for (int32_t share = 0; share <= 8; share += 4) {
            check_compaction(counts[c], share);
        }
    }
    check_compaction(many(), 3);
}

TEST(a_range_may_start_anywhere_and_the_count_may_stay_in_the_place) {
    static const int64_t firsts[] = {-5000, (int64_t)7 << 32};
    int64_t *indices = must(yoke_alloc(YOKE_DEVICE, 10001 * sizeof *indices));
    int64_t *count = indices + 10000;
    for (int f = 0; f < 2; f++) {
        const int64_t first = firsts[f];
        // Any number that is not 0 holds, as in C.
        assert_ok(yoke_compact_into(indices, count, (i, first, first + 10000), (first),
                                    (i - first) % 100 == 99 ? 0.5 : 0));
        int64_t *found = download(indices, 10001 * sizeof *indices);
        assert_int_equal(found[10000], 100);
        for (int64_t i = 0; i < 100; i++) {
            assert_int_equal(found[i], first + 100 * i + 99);
        }
        free(found);
    }
    assert_ok(yoke_free(indices));
}

TEST(a_condition_is_evaluated_once_for_each_index) {
    uint32_t *cells = must(yoke_calloc(YOKE_DEVICE, 10000, sizeof *cells));
    int64_t count = 0;
    assert_ok(yoke_compact(cells + 5000, &count, (i, 5000), (cells), ++cells[i] == 1));
    uint32_t *found = download(cells, 10000 * sizeof *cells);
    assert_int_equal(count, 5000);
    for (uint32_t i = 0; i < 5000; i++) {
        assert_true(found[i] == 1 && found[5000 + i] == i);
    }
    free(found);
    assert_ok(yoke_free(cells));
}

TEST(a_compaction_refuses_what_it_cannot_do) {
    int32_t *x = must(yoke_alloc(YOKE_DEVICE, 10 * sizeof *x));
    const int64_t far = (int64_t)1 << 31;
    int64_t count = 0;
    assert_refused("passes the end", yoke_compact(x, &count, (i, 11), (x), false));
    assert_refused("ends before", yoke_compact(x, &count, (i, -1), (x), true));
    assert_refused("cannot hold all", yoke_compact(x, &count, (i, far - 1, far + 1), (x), true));
    assert_refused("cannot hold all", yoke_compact((size_t *)x, &count, (i, -1, 1), (x), true));
    assert_refused("cannot hold indices", yoke_compact((float *)x, &count, (i, 1), (x), true));
    assert_refused("the count is null", yoke_compact(x, NULL, (i, 1), (x), true));
    assert_refused("count of x is null", yoke_compact_into(x, NULL, (i, 1), (x), true));
    assert_refused("lies within x", yoke_compact_into(x, (int64_t *)x, (i, 4), (x), true));
    assert_refused("count is a reduction", yoke_compact(x, &count, (i, 1), (YOKE_SUM(count)), 1));
    assert_refused("misspelt", yoke_compact(x, &count, (i, 1), (x), misspelt[i]));
    assert_ok(yoke_free(x));
}

int run_compaction_tests(void) {
    const struct CMUnitTest compaction[] = {
        cmocka_unit_test(a_compaction_lists_none_some_or_all),
        cmocka_unit_test(a_range_may_start_anywhere_and_the_count_may_stay_in_the_place),
        cmocka_unit_test(a_condition_is_evaluated_once_for_each_index),
        cmocka_unit_test(a_compaction_refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(compaction, enter_best, leave_best);
}
