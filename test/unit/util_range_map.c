#include "test/unit/harness.h"

#include "util/range_map.h"

UNIT_TEST(finds_exactly_the_bytes_of_each_range) {
    enum {
        COUNT = 1000
    };
    static struct range ranges[COUNT];
    struct range_map map = {0};
    for (size_t i = 0; i < COUNT; i++) {
        ranges[i] = (struct range){.start = 16 * (1 + i * 7919 % COUNT), .size = 10};
        assert_true(range_map_insert(&map, &ranges[i]));
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_null(range_map_find(&map, (void *)(ranges[i].start - 1)));
        assert_ptr_equal(range_map_find(&map, (void *)ranges[i].start), &ranges[i]);
        assert_ptr_equal(range_map_find(&map, (void *)(ranges[i].start + 9)), &ranges[i]);
        assert_null(range_map_find(&map, (void *)(ranges[i].start + 10)));
    }
    size_t removed = 0;
    for (struct range *range; (range = range_map_any(&map)); removed++) {
        range_map_remove(&map, range);
    }
    assert_int_equal(removed, COUNT);
}

UNIT_TEST(refuses_overlap_and_reaches_the_last_address) {
    struct range_map map = {0};
    struct range last = {UINTPTR_MAX - 9, 10};
    assert_true(range_map_insert(&map, &last));
    assert_false(range_map_insert(&map, &(struct range){UINTPTR_MAX - 20, 12}));
    assert_false(range_map_insert(&map, &(struct range){UINTPTR_MAX - 5, 1}));
    assert_ptr_equal(range_map_find(&map, (void *)UINTPTR_MAX), &last);
    range_map_remove(&map, &last);
    assert_null(range_map_any(&map));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_exactly_the_bytes_of_each_range),
        cmocka_unit_test(refuses_overlap_and_reaches_the_last_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
