#include "test/spaces/harness.h"

// Scans into the middle of a larger array, whose ends must stay, and then in place.
#define CHECK_SCANS(type, sum_type, count, element)                                                \
    do {                                                                                           \
        const size_t n = count;                                                                    \
        const size_t size = (n + 2) * sizeof(type);                                                \
        __typeof__(type) *given = must(malloc(size));                                              \
        for (size_t i = 0; i < n + 2; i++) {                                                       \
            given[i] = (type)(element);                                                            \
        }                                                                                          \
        __typeof__(type) *from = upload(given, size);                                              \
        __typeof__(type) *to = upload(given, size);                                                \
        assert_ok(yoke_inclusive_scan(to + 1, (const type *)from, n));                             \
        assert_ok(yoke_exclusive_scan(from, from, n));                                             \
        __typeof__(type) *with = download(to, size);                                               \
        __typeof__(type) *without = download(from, size);                                          \
        type sum = 0;                                                                              \
        for (size_t i = 0; i < n; i++) {                                                           \
            assert_true(without[i] == sum);                                                        \
            sum = (type)((sum_type)sum + (sum_type)given[i]);                                      \
            assert_true(with[i + 1] == sum);                                                       \
        }                                                                                          \
        assert_true(with[0] == given[0] && with[n + 1] == given[n + 1] && without[n] == given[n]); \
        free(given), free(with), free(without);                                                    \
        assert_ok(yoke_free(from) || yoke_free(to));                                               \
    } while (0)

TEST(scans_of_any_count_are_those_of_a_loop) {
    const size_t counts[] = {0, 1, 2, 255, 1792, 3839, 3840, 3841, 8193, many()};
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        CHECK_SCANS(int32_t, uint32_t, counts[c], scramble(i));
        CHECK_SCANS(double, double, counts[c], (double)(scramble(i) % 1024) / 8 - 50);
    }
}

TEST(the_other_types_are_scanned_too) {
    CHECK_SCANS(uint32_t, uint32_t, 20001, scramble(i));
    CHECK_SCANS(int64_t, uint64_t, 20001, scramble(i));
    CHECK_SCANS(float, float, 20001, (float)(scramble(i) % 8) / 2);
}

TEST(an_infinity_or_a_nan_reaches_only_the_sums_after_it) {
    CHECK_SCANS(double, double, 20001, i == 9000 ? INFINITY : 1);
    float *x = must(yoke_alloc(YOKE_DEVICE, 20001 * sizeof *x));
    assert_ok(yoke_for_each((i, 20001), (x), x[i] = i == 9000 ? NAN : 1));
    assert_ok(yoke_exclusive_scan(x, x, 20001));
    float *sums = download(x, 20001 * sizeof *x);
    for (int i = 0; i < 20001; i++) {
        assert_true(i <= 9000 ? sums[i] == (float)i : isnan(sums[i]));
    }
    free(sums);
    assert_ok(yoke_free(x));
}

TEST(rounded_sums_are_the_same_in_every_run) {
    const size_t n = many();
    float *x = must(yoke_alloc(YOKE_DEVICE, 2 * n * sizeof *x));
    assert_ok(yoke_for_each((i, n), (x), x[i] = 1.0F / (1 + i % 1000)));
    assert_ok(yoke_inclusive_scan(x + n, x, n));
    float *first = download(x + n, n * sizeof *x);
    for (int run = 0; run < 3; run++) {
        assert_ok(yoke_inclusive_scan(x + n, x, n));
        float *again = download(x + n, n * sizeof *x);
        assert_int_equal(memcmp((void *)first, (void *)again, n * sizeof *x), 0);
        free(again);
    }
    free(first);
    assert_ok(yoke_free(x));
}

static int64_t scan_amounts(int32_t amount) {
    enum {
        COUNT = 20000
    };
    int32_t *x = yoke_alloc(YOKE_DEVICE, COUNT * sizeof *x);
    yoke_stream_t *stream = amount > 2 ? yoke_stream_create() : NULL;
    int32_t last = 0;
    int64_t total = 0;
    bool failed = !x || yoke_stream_enter(stream ? stream : yoke_stream_here());
    for (int round = 0; round < 10 && !failed; round++) {
        failed = yoke_for_each((i, COUNT), (x, amount), x[i] = amount) ||
                 yoke_inclusive_scan(x, x, COUNT) || yoke_copy(&last, x + COUNT - 1, sizeof last);
        total += last;
    }
    return failed || yoke_leave() || yoke_stream_destroy(stream) || yoke_free(x) ? -1 : total;
}

TEST(threads_scan_in_one_stream_and_in_their_own) {
    assert_four_workers(scan_amounts, 200000);
}

TEST(a_scan_refuses_what_it_cannot_do) {
    int32_t *x = must(yoke_alloc(YOKE_DEVICE, 10 * sizeof *x));
    int32_t *none = NULL;
    int32_t on_stack[2] = {0};
    assert_ok(yoke_inclusive_scan(none, none, 0));
    assert_refused("scans.c:", yoke_inclusive_scan(x, none, 1));
    assert_refused("none is null", yoke_inclusive_scan(none, x, 1));
    assert_refused("passes the end", yoke_inclusive_scan(x, x, 11));
    assert_refused("cannot have", yoke_inclusive_scan(x, x, (size_t)-1));
    assert_refused("overlap", yoke_exclusive_scan(x + 1, x, 2));
    assert_refused("overlap", yoke_exclusive_scan(x, x + 1, 2));
    assert_refused("points to float", yoke_inclusive_scan((float *)x, x, 1));
    assert_refused("cannot be scanned", yoke_inclusive_scan((int16_t *)x, (int16_t *)x, 1));
    assert_refused("points to const", yoke_inclusive_scan((const int32_t *)x, x, 1));
    assert_refused("is not a pointer", yoke_inclusive_scan(x, on_stack[0], 1));
    assert_refused("not aligned", yoke_inclusive_scan((double *)(x + 1), (double *)(x + 4), 1));
    if (!yoke_can_touch(yoke_here(), on_stack)) {
        assert_refused("is in no allocation that", yoke_inclusive_scan(x, on_stack, 2));
    }
    assert_ok(yoke_free(x));
}

int run_scan_tests(void) {
    const struct CMUnitTest scans[] = {
        cmocka_unit_test(scans_of_any_count_are_those_of_a_loop),
        cmocka_unit_test(the_other_types_are_scanned_too),
        cmocka_unit_test(an_infinity_or_a_nan_reaches_only_the_sums_after_it),
        cmocka_unit_test(rounded_sums_are_the_same_in_every_run),
        cmocka_unit_test(threads_scan_in_one_stream_and_in_their_own),
        cmocka_unit_test(a_scan_refuses_what_it_cannot_do),
    };
    return cmocka_run_group_tests(scans, enter_best, leave_best);
}
