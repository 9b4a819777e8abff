// For a real compiler whose driver runs no kernel: what libyoke writes builds, and is launched.
#include "test/spaces/bodies.h"
#include "test/spaces/harness.h"

TEST(every_body_builds) {
    size_t count = body_count * turns_of_a_body;
    double *values = must(yoke_alloc(YOKE_DEVICE, count * sizeof *values));
    uint32_t *sizes = must(yoke_alloc(YOKE_DEVICE, count * sizeof *sizes));
    assert_ok(run_bodies(values, sizes));
    assert_ok(yoke_wait());
    assert_ok(yoke_free(values) || yoke_free(sizes));
}

TEST(views_and_reductions_build) {
    yoke_block_t class;
    double sum = 0;
    float least = 0;
    int64_t most = 0;
    assert_ok(yoke_block_create(&class, YOKE_DEVICE, float, 4, 4));
    assert_ok(yoke_for_each_2d(
        (i, 4), (j, 4), (YOKE_VIEW(float, class), YOKE_SUM(sum), YOKE_MIN(least), YOKE_MAX(most)), {
            if (i == j) {
                return;
            }
            float value = yoke_at(class, i, j);
            sum += value;
            least = min(least, value);
            most = max(most, i);
        }));
    assert_ok(yoke_block_destroy(&class));
}

// clang-format off
YOKE_COMMON(spans,
    struct span { float low, high; };
    YOKE_FUNCTION struct span nothing(void) {
        struct span none = {INFINITY, -INFINITY};
        return none;
    }
    YOKE_FUNCTION struct span join(struct span a, struct span b) {
        struct span both = {fmin(a.low, b.low), fmax(a.high, b.high)};
        return both;
    }
);
// clang-format on

TEST(the_algorithms_build) {
    enum {
        COUNT = 100000
    };
    double *reals = must(yoke_alloc(YOKE_DEVICE, COUNT * sizeof *reals));
    int32_t *integers = must(yoke_alloc(YOKE_DEVICE, COUNT * sizeof *integers));
    int64_t *count = must(yoke_alloc(YOKE_DEVICE, sizeof *count));
    assert_ok(yoke_inclusive_scan(reals, reals, COUNT));
    assert_ok(yoke_exclusive_scan(integers, integers, COUNT));
    assert_ok(yoke_compact_into(integers, count, (i, COUNT), (reals), reals[i] < 0));
    assert_ok(yoke_sort_by_key(reals, integers, COUNT));
    assert_ok(yoke_sort((int8_t *)integers, COUNT));
    struct span span = nothing();
    assert_ok(yoke_for_each_team((row, 10), 0,
                                 (spans, YOKE_TEAM_ARRAY(float, cells, 100),
                                  YOKE_REDUCE(struct span, span, join, nothing()),
                                  YOKE_MAX_INTO(most, reals), YOKE_LOCATION_INTO(where, count)),
                                 {
                                     yoke_team_for(j, 0, 100) cells[j] = j;
                                     yoke_team_barrier();
                                     float sum = cells[row];
                                     yoke_team_sum(sum);
                                     most = span.high = sum;
                                     where = row;
                                 }));
    assert_ok(yoke_free(reals) || yoke_free(integers) || yoke_free(count));
}

int main(void) {
    const struct CMUnitTest builds[] = {
        cmocka_unit_test(every_body_builds),
        cmocka_unit_test(views_and_reductions_build),
        cmocka_unit_test(the_algorithms_build),
    };
    return cmocka_run_group_tests(builds, enter_best, leave_best);
}
