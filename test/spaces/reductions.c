// Reductions with a location, and by the program's own operation.
#include "test/spaces/harness.h"

struct extremes {
    float least;
    int32_t first_least;
    int64_t most;
    int64_t first_most;
};

// Each extreme comes every 1000 turns, so that many items and groups find it.
static struct extremes find_extremes(int64_t n, int64_t nan_at, float least, int64_t most) {
    int32_t first_least = 123456789;
    int64_t first_most = 123456789;
    assert_ok(yoke_for_each((i, -7, n - 7),
                            (nan_at, YOKE_MIN(least), YOKE_LOCATION(first_least), YOKE_MAX(most),
                             YOKE_LOCATION(first_most)),
                            {
                                const float value =
                                    i >= nan_at && i % 1000 == 0 ? NAN : (i + 1300) % 1000;
                                if (value < least || (isnan(value) && !isnan(least))) {
                                    least = value;
                                    first_least = i;
                                }
                                if ((i + 1004) % 1000 > most) {
                                    most = (i + 1004) % 1000;
                                    first_most = i;
                                }
                            }));
    return (struct extremes){least, first_least, most, first_most};
}

TEST(the_lowest_location_of_equal_values_wins) {
    const int64_t n = (int64_t)many();
    struct extremes found = find_extremes(n, n, INFINITY, INT64_MIN);
    assert_true(found.least == 0 && found.first_least == 700);
    assert_true(found.most == 999 && found.first_most == -5);
    found = find_extremes(1, n, INFINITY, INT64_MIN);
    assert_true(found.least == 293 && found.first_least == -7);
    found = find_extremes(n, 2500, INFINITY, INT64_MIN);
    assert_true(isnan(found.least) && found.first_least == 3000);
}

TEST(a_variable_that_no_turn_beats_keeps_its_location) {
    for (int64_t n = 0; n <= 5000; n += 5000) {
        struct extremes found = find_extremes(n, n, 0, 999);
        assert_true(found.least == 0 && found.first_least == 123456789);
        assert_true(found.most == 999 && found.first_most == 123456789);
    }
}

TEST(a_location_may_stay_in_the_place) {
    struct extremes *all = must(yoke_alloc(YOKE_DEVICE, sizeof *all));
    for (int64_t side = 0; side <= 70; side += 70) {
        assert_ok(yoke_for_each_2d(
            (i, side), (j, side),
            (YOKE_MAX_INTO(most, &all->most), YOKE_LOCATION_INTO(where, &all->first_most)),
            if (min(i, j) % 50 > most) {
                most = min(i, j) % 50;
                where = 100 * j + i;
            }));
        struct extremes found;
        assert_ok(yoke_copy(&found, all, sizeof found));
        assert_true(found.most == (side > 0 ? 49 : INT64_MIN));
        assert_int_equal(found.first_most, side > 0 ? 4949 : -1);
    }
    assert_ok(yoke_free(all));
}

// clang-format off
YOKE_COMMON(tallies,
    struct tally { double weight; int32_t of[5]; };
    YOKE_FUNCTION struct tally none(void) {
        struct tally tally = {1, {0, 0, 0, 0, 0}};
        return tally;
    }
    YOKE_FUNCTION struct tally mix(struct tally a, struct tally b) {
        a.weight *= b.weight;
        for (int k = 0; k < 5; k++) {
            a.of[k] += b.of[k];
        }
        return a;
    }
    YOKE_FUNCTION uint8_t both(uint8_t a, uint8_t b) { return a & b; }
);
// clang-format on

TEST(the_programs_own_operation_takes_the_variable_once) {
    static const int64_t counts[] = {0, 5, 50005};
    struct tally *kept = must(yoke_alloc(YOKE_DEVICE, sizeof *kept));
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        const int64_t n = counts[c];
        uint8_t bits = 0x7F;
        struct tally tally = {3, {10, 20, 30, 40, 50}};
        int32_t sum = 6;
        assert_ok(yoke_for_each((i, n),
                                (tallies, YOKE_REDUCE(uint8_t, bits, both, 0xFF),
                                 YOKE_REDUCE(struct tally, tally, mix, none()), YOKE_SUM(sum),
                                 YOKE_REDUCE_INTO(struct tally, other, kept, mix, none())),
                                {
                                    bits &= i == 50000 ? 0xFE : i == 3 ? 0xEF : 0xFF;
                                    tally.weight *= i % 10000 == 1 ? 2 : 1;
                                    tally.of[i % 5]++;
                                    other.of[4] -= 2;
                                    sum++;
                                }));
        struct tally found;
        assert_ok(yoke_copy(&found, kept, sizeof found));
        assert_int_equal(bits, c == 0 ? 0x7F : c == 1 ? 0x6F : 0x6E);
        assert_true(tally.weight == (c == 0 ? 3 : c == 1 ? 6 : 192));
        for (int k = 0; k < 5; k++) {
            assert_int_equal(tally.of[k], (int64_t)10 * (k + 1) + n / 5);
        }
        assert_int_equal(sum, 6 + n);
        assert_true(found.weight == 1 && found.of[0] == 0 && found.of[4] == -2 * n);
    }
    assert_ok(yoke_free(kept));
}

TEST(reductions_refuse_what_they_cannot_do) {
    double least = 0;
    int32_t where = 0;
    struct large {
        char bytes[257];
    } large;
    assert_refused("directly after", yoke_for_each((i, 1), (YOKE_LOCATION(where)), (void)i));
    assert_refused("directly after",
                   yoke_for_each((i, 1), (YOKE_SUM(least), YOKE_LOCATION(where)), (void)i));
    assert_refused("least cannot hold a location",
                   yoke_for_each((i, 1), (YOKE_MIN(where), YOKE_LOCATION(least)), (void)i));
    assert_refused("large has 257 bytes",
                   yoke_for_each((i, 1), (YOKE_REDUCE(struct large, large, f, 0)), (void)i));
    assert_refused("unheard_of",
                   yoke_for_each((i, 1), (YOKE_REDUCE(double, least, unheard_of, 0)), (void)i));
}

int run_reduction_tests(void) {
    const struct CMUnitTest reductions[] = {
        cmocka_unit_test(the_lowest_location_of_equal_values_wins),
        cmocka_unit_test(a_variable_that_no_turn_beats_keeps_its_location),
        cmocka_unit_test(a_location_may_stay_in_the_place),
        cmocka_unit_test(the_programs_own_operation_takes_the_variable_once),
        cmocka_unit_test(reductions_refuse_what_they_cannot_do),
    };
    return cmocka_run_group_tests(reductions, enter_best, leave_best);
}
