#include "test/unit/harness.h"

#include "util/array.h"

struct point {
    size_t x;
    size_t y;
};

UNIT_TEST(keeps_its_items_in_order_as_it_grows) {
    struct ARRAY_OF(struct point) points = {0};
    ARRAY_FOR_EACH(point, &points) {
        assert_null(point);
    }
    for (size_t i = 0; i < 1000; i++) {
        assert_true(ARRAY_PUSH(&points, (struct point){points.count, 2 * i}));
    }
    size_t seen = 0;
    ARRAY_FOR_EACH(point, &points) {
        assert_int_equal(point->x, seen);
        assert_int_equal(point->y, 2 * seen++);
    }
    assert_int_equal(seen, 1000);
    ARRAY_DEINIT(&points);
    assert_int_equal(points.count, 0);
    assert_true(ARRAY_PUSH(&points, (struct point){0}));
    ARRAY_DEINIT(&points);
}

UNIT_TEST(a_failure_is_remembered_and_loses_nothing) {
    struct ARRAY_OF(size_t) sizes = {0};
    assert_true(ARRAY_PUSH(&sizes, 7));
    assert_false(ARRAY_RESERVE(&sizes, SIZE_MAX));
    assert_true(ARRAY_PUSH(&sizes, 8));
    assert_true(sizes.failed);
    assert_memory_equal(sizes.items, ((size_t[]){7, 8}), 2 * sizeof(size_t));
    ARRAY_DEINIT(&sizes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_its_items_in_order_as_it_grows),
        cmocka_unit_test(a_failure_is_remembered_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
