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

int main(void) {
    const struct CMUnitTest builds[] = {
        cmocka_unit_test(every_body_builds),
        cmocka_unit_test(views_and_reductions_build),
    };
    return cmocka_run_group_tests(builds, enter_best, leave_best);
}
