#include "test/spaces/harness.h"

#include <fenv.h>
#include <stdio.h>

// Starts past 2^32, and below 0.
static const int64_t origin[3] = {(int64_t)5 << 32, -3, 2};

static void assert_each_runs_once(int64_t nx, int64_t ny, int64_t nz) {
    size_t count = (size_t)(nx * ny * nz);
    uint32_t *hits = must(yoke_calloc(YOKE_DEVICE, count + 1, sizeof *hits));
    int64_t x = origin[0];
    int64_t y = origin[1];
    int64_t z = origin[2];
    assert_ok(yoke_for_each_3d((i, x, x + nx), (j, y, y + ny), (k, z, z + nz),
                               (hits, x, y, z, nx, ny),
                               yoke_atomic_add_u32(&hits[i - x + nx * (j - y + ny * (k - z))], 1)));
    int64_t turns = 0;
    assert_ok(yoke_for_each_3d((i, x, x + nx), (j, y, y + ny), (k, z, z + nz),
                               (hits, x, y, z, nx, ny, YOKE_SUM(turns)),
                               turns += ++hits[i - x + nx * (j - y + ny * (k - z))]));
    assert_int_equal(turns, 2 * count);
    uint32_t *found = must(yoke_alloc(YOKE_HOST, (count + 1) * sizeof *found));
    assert_ok(yoke_copy(found, hits, (count + 1) * sizeof *found));
    for (size_t i = 0; i <= count; i++) {
        assert_int_equal(found[i], i < count ? 2 : 0);
    }
    assert_ok(yoke_free(found));
    assert_ok(yoke_free(hits));
}

TEST(each_index_runs_once) {
    static const int64_t shapes[][3] = {{1, 1, 1},  {0, 4, 4},   {4, 4, 0},     {10007, 1, 1},
                                        {33, 9, 5}, {3, 101, 2}, {1, 1, 70001}, {300, 2, 3}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        assert_each_runs_once(shapes[i][0], shapes[i][1], shapes[i][2]);
    }
    static const size_t group_sizes[] = {1, 7, 96, 0};
    for (size_t i = 0; i < sizeof group_sizes / sizeof *group_sizes; i++) {
        assert_ok(yoke_set_group_size(yoke_here(), group_sizes[i]));
        assert_each_runs_once(37, 11, 3);
    }
    // More groups than a GPU has along y.
    assert_ok(yoke_set_group_size(yoke_here(), 1));
    assert_each_runs_once(1, 66000, 1);
    assert_ok(yoke_set_group_size(yoke_here(), 0));
}

TEST(several_reductions_run_at_once) {
    static const int64_t counts[] = {0, 1, 255, 50001};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        int64_t n = counts[c];
        double sum = 0.5;
        float least = 7;
        int most = -100;
        uint64_t wide = 1;
        long long lowest = 0;
        unsigned highest = 0;
        assert_ok(yoke_for_each((i, n),
                                (YOKE_SUM(sum), YOKE_MIN(least), YOKE_MAX(most), YOKE_SUM(wide),
                                 YOKE_MIN(lowest), YOKE_MAX(highest)),
                                {
                                    sum += (double)i;
                                    least = min(least, 5 + (float)i);
                                    most = max(most, -1 - (int)i);
                                    lowest = min(lowest, -((i + 1) << 33));
                                    highest = max(highest, 0x80000000U + (uint32_t)i);
                                    if (i % 2 == 1) {
                                        continue;
                                    }
                                    wide += (uint64_t)1 << 33;
                                }));
        assert_true(sum == 0.5 + (double)(n * (n - 1)) / 2);
        assert_true(least == (n > 0 ? 5 : 7));
        assert_true(most == (n > 0 ? -1 : -100));
        assert_true(wide == 1 + ((uint64_t)(n + 1) / 2 << 33));
        assert_true(lowest == -(n << 33));
        assert_true(highest == (n > 0 ? 0x7FFFFFFFU + n : 0));
    }
}

// clang-format off
YOKE_COMMON(lists,
    struct list { int32_t count; YOKE_GLOBAL float *values; };
    struct line { float slope; int16_t shift; };
    YOKE_FUNCTION float along(struct line line, float x) { return line.slope * x + (float)line.shift; }
);
// clang-format on

TEST(a_kernel_follows_a_descriptor_in_shared_memory) {
    if (!has_space(YOKE_SHARED)) {
        skip();
    }
    struct list *list = must(yoke_alloc(YOKE_SHARED, sizeof *list));
    *list = (struct list){100, must(yoke_calloc(YOKE_SHARED, 100, sizeof(float)))};
    const struct line line = {2, -3};
    bool doubles = true;
    assert_ok(
        yoke_for_each((i, list->count),
                      (lists, YOKE_TYPED(const struct list *, list), YOKE_TYPED(struct line, line),
                       doubles, YOKE_NAMED(last, list->count - 1)),
                      list->values[last - i] = along(line, (float)i) * (doubles ? 2 : 1)));
    assert_ok(yoke_wait());
    for (int i = 0; i < 100; i++) {
        assert_true(list->values[99 - i] == 2 * along(line, (float)i));
    }
    assert_ok(yoke_free(list->values));
    assert_ok(yoke_free(list));
}

TEST(a_compile_error_names_the_line) {
    char position[256];
    int n = 1;
    snprintf(position, sizeof position, "%s:%d: ", __FILE__, __LINE__ + 1);
    yoke_status_t status = yoke_for_each((i, 1), (n), (void)(n + forgotten));
    assert_int_equal(status, UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
    assert_refused("forgotten", status);
    assert_memory_equal(yoke_error(), position, strlen(position));
    // The compiler's own message names the file too.
    assert_non_null(strstr(yoke_error() + strlen(position), "loops.c"));
}

TEST(bad_loops_are_errors) {
    struct line line = {0};
    short narrow = 0;
    int n = 1;
    assert_refused("ends before that, at -1", yoke_for_each((i, SIZE_MAX), (n), (void)n));
    assert_refused("2^62", yoke_for_each((i, INT64_MIN, INT64_MAX), (n), (void)n));
    assert_refused("2^62", yoke_for_each_2d((i, 1L << 32), (j, 1L << 32), (n), (void)n));
    assert_refused("YOKE_TYPED(type, line)", yoke_for_each((i, 1), (line), (void)line));
    assert_refused("YOKE_NAMED", yoke_for_each((i, 1), (line.slope), (void)i));
    assert_refused("narrow cannot hold", yoke_for_each((i, 1), (YOKE_SUM(narrow)), narrow++));
    assert_refused("no local memory", yoke_for_each((i, 1), (YOKE_LOCAL_BYTES(4)), (void)i));
    // Without YOKE_SUM, the sum would be lost.
    assert_refused("does not compile", yoke_for_each((i, 1), (n), n += 1));
}

static yoke_status_t clear(int32_t *cell) {
    return yoke_for_each((i, 1), (cell), cell[i] = 0);
}

TEST(freed_memory_and_the_hosts_are_refused_where_they_cannot_be_touched) {
    int32_t on_stack = 0;
    if (yoke_can_touch(yoke_here(), &on_stack)) {
        skip();
    }
    assert_refused("is in no allocation that", clear(&on_stack));
    int32_t *cell = must(yoke_alloc(YOKE_DEVICE, sizeof *cell));
    assert_ok(clear(cell));
    assert_ok(yoke_free(cell));
    assert_refused("it has been freed", clear(cell));
}

TEST(the_host_runs_loops_whichever_device_is_selected) {
    int32_t cell = 1;
    assert_ok(yoke_enter(yoke_host()));
    assert_ok(clear(&cell));
    assert_ok(yoke_wait());
    assert_ok(yoke_leave());
    assert_int_equal(cell, 0);
}

static int64_t add_and_sum(int32_t amount) {
    int32_t *cells = yoke_calloc(YOKE_HERE, 64, sizeof *cells);
    int64_t total = 0;
    bool failed = !cells;
    for (int round = 0; round < 20 && !failed; round++) {
        failed = yoke_for_each((i, 64), (cells, amount), cells[i] += amount) ||
                 yoke_for_each((i, 64), (cells, YOKE_SUM(total)), total += cells[i]);
    }
    return failed || yoke_free(cells) ? -1 : total;
}

TEST(threads_share_a_call_site) {
    assert_four_workers(add_and_sum, (int64_t)64 * 210);
}

TEST(a_sum_ignores_the_callers_rounding) {
    float sum = 1;
    float tiny = 0x1p-60F;
    fesetround(FE_UPWARD);
    yoke_status_t status = yoke_for_each((i, 1000), (tiny, YOKE_SUM(sum)), sum += tiny);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_int_equal(rounding, FE_UPWARD);
    assert_true(sum == 1);
}

int run_loop_tests(void) {
    const struct CMUnitTest loops[] = {
        cmocka_unit_test(each_index_runs_once),
        cmocka_unit_test(several_reductions_run_at_once),
        cmocka_unit_test(a_kernel_follows_a_descriptor_in_shared_memory),
        cmocka_unit_test(a_compile_error_names_the_line),
        cmocka_unit_test(a_sum_ignores_the_callers_rounding),
        cmocka_unit_test(bad_loops_are_errors),
        cmocka_unit_test(freed_memory_and_the_hosts_are_refused_where_they_cannot_be_touched),
        cmocka_unit_test(the_host_runs_loops_whichever_device_is_selected),
        cmocka_unit_test(threads_share_a_call_site),
    };
    return cmocka_run_group_tests(loops, enter_best, leave_best);
}
