#include "test/spaces/harness.h"

struct results {
    double sum;
    float least;
    int32_t most;
    uint64_t wide;
    int64_t lowest;
    uint32_t highest;
};

TEST(results_replace_what_was_in_the_place) {
    static const int64_t counts[] = {0, 1, 255, 50001};
    struct results *all = must(yoke_alloc(YOKE_DEVICE, sizeof *all));
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        int64_t n = counts[c];
        struct results found = {9, -9, 9, 9, INT64_MIN, UINT32_MAX};
        assert_ok(yoke_copy(all, &found, sizeof found));
        assert_ok(yoke_for_each((i, n),
                                (YOKE_SUM_INTO(sum, &all->sum), YOKE_MIN_INTO(least, &all->least),
                                 YOKE_MAX_INTO(most, &all->most), YOKE_SUM_INTO(wide, &all->wide),
                                 YOKE_MIN_INTO(lowest, &all->lowest),
                                 YOKE_MAX_INTO(highest, &all->highest)),
                                {
                                    sum += (double)i;
                                    least = min(least, 5 + (float)i);
                                    most = max(most, -1 - (int)i);
                                    wide += (uint64_t)1 << 33;
                                    lowest = min(lowest, -((i + 1) << 33));
                                    highest = max(highest, 0x80000000U + (uint32_t)i);
                                }));
        assert_ok(yoke_copy(&found, all, sizeof found));
        assert_true(found.sum == (double)(n * (n - 1)) / 2);
        assert_true(found.least == (n > 0 ? 5 : INFINITY));
        assert_true(found.most == (n > 0 ? -1 : INT32_MIN));
        assert_true(found.wide == (uint64_t)n << 33);
        assert_true(found.lowest == (n > 0 ? -(n << 33) : INT64_MAX));
        assert_true(found.highest == (n > 0 ? 0x7FFFFFFFU + n : 0));
    }
    assert_ok(yoke_free(all));
}

TEST(the_next_loop_reads_a_result_and_may_replace_it) {
    int64_t *total = must(yoke_calloc(YOKE_DEVICE, 1, sizeof *total));
    for (int round = 0; round < 4; round++) {
        assert_ok(yoke_for_each((i, 1000), (total, YOKE_SUM_INTO(sum, total)), sum += *total + 1));
    }
    int64_t found = 0;
    assert_ok(yoke_copy(&found, total, sizeof found));
    assert_int_equal(found, 1001001001000);
    assert_ok(yoke_free(total));
}

TEST(one_loop_gives_results_to_the_host_and_to_the_place) {
    float *top = must(yoke_alloc(YOKE_DEVICE, sizeof *top));
    int64_t before = 1;
    int32_t after = 2;
    assert_ok(yoke_set_group_size(yoke_here(), 7));
    assert_ok(yoke_for_each((i, 1000),
                            (YOKE_SUM(before), YOKE_MAX_INTO(most, top), YOKE_SUM(after)),
                            before += i, most = max(most, (float)i), after--));
    size_t group_size = yoke_last_group_size();
    assert_ok(yoke_for_each((i, 1000), (YOKE_SUM(after)), after--));
    assert_int_equal(group_size, yoke_last_group_size());
    assert_ok(yoke_set_group_size(yoke_here(), 0));
    float found = 0;
    assert_ok(yoke_copy(&found, top, sizeof found));
    assert_int_equal(before, 499501);
    assert_int_equal(after, -1998);
    assert_true(found == 999);
    assert_ok(yoke_free(top));
}

TEST(a_nan_that_the_body_keeps_reaches_the_result) {
    float *top = must(yoke_alloc(YOKE_DEVICE, sizeof *top));
    for (int64_t at = 0; at < 3000; at += 2999) {
        float found = 0;
        assert_ok(yoke_for_each((i, 3000), (at, YOKE_MAX_INTO(most, top)),
                                most = i == at    ? NAN
                                       : most < 1 ? 1
                                                  : most));
        assert_ok(yoke_copy(&found, top, sizeof found));
        assert_true(isnan(found));
    }
    assert_ok(yoke_free(top));
}

static yoke_status_t count_into(int64_t *result) {
    return yoke_for_each((i, 1), (YOKE_SUM_INTO(count, result)), count++);
}

TEST(a_result_needs_room_that_the_place_can_touch) {
    int64_t on_stack = 0;
    void *half = must(yoke_alloc(YOKE_DEVICE, 4));
    assert_refused("the result of count is null", count_into(NULL));
    assert_refused("passes the end", count_into(half));
    assert_refused("count cannot hold",
                   yoke_for_each((i, 1), (YOKE_SUM_INTO(count, (const int *)half)), count++));
    if (!yoke_can_touch(yoke_here(), &on_stack)) {
        assert_refused("is in no allocation that", count_into(&on_stack));
    }
    assert_ok(yoke_free(half));
}

int run_device_result_tests(void) {
    const struct CMUnitTest results[] = {
        cmocka_unit_test(results_replace_what_was_in_the_place),
        cmocka_unit_test(the_next_loop_reads_a_result_and_may_replace_it),
        cmocka_unit_test(one_loop_gives_results_to_the_host_and_to_the_place),
        cmocka_unit_test(a_nan_that_the_body_keeps_reaches_the_result),
        cmocka_unit_test(a_result_needs_room_that_the_place_can_touch),
    };
    return cmocka_run_group_tests(results, enter_best, leave_best);
}
