#include "test/unit/harness.h"

#include "util/time_order.h"

static struct time_order order;

// The estimate is the device's time.
static void check(struct period on_device, struct period possible, struct period expected) {
    struct period placed = time_order_place(&order, on_device, on_device, possible);
    assert_int_equal(placed.start, expected.start);
    assert_int_equal(placed.end, expected.end);
}

static struct period from(uint64_t submission) {
    return (struct period){submission, UINT64_MAX};
}

UNIT_TEST(a_late_submission_moves_those_that_follow_as_far_as_needed) {
    order = (struct time_order){0};
    check((struct period){100, 200}, from(121), (struct period){121, 221});
    check((struct period){205, 300}, from(125), (struct period){221, 316});
    check((struct period){400, 500}, from(130), (struct period){400, 500});
}

UNIT_TEST(one_that_is_read_after_its_successor_makes_room) {
    order = (struct time_order){0};
    check((struct period){205, 300}, from(125), (struct period){205, 300});
    check((struct period){100, 200}, from(121), (struct period){121, 205});
}

UNIT_TEST(an_early_end_moves_those_before_it_but_passes_none) {
    order = (struct time_order){0};
    check((struct period){200, 300}, (struct period){0, 280}, (struct period){180, 280});
    check((struct period){100, 190}, from(0), (struct period){90, 180});
    check((struct period){300, 400}, (struct period){0, 350}, (struct period){280, 380});
}

UNIT_TEST(commands_that_overlap_on_the_device_leave_each_other_alone) {
    order = (struct time_order){0};
    check((struct period){100, 200}, from(150), (struct period){150, 250});
    check((struct period){120, 180}, from(0), (struct period){120, 180});
}

UNIT_TEST(order_holds_through_a_long_run) {
    order = (struct time_order){0};
    for (uint64_t i = 0; i < 10 * TIME_ORDER_NEIGHBOURS; i++) {
        check((struct period){10 * i, 10 * i + 10}, from(7),
              (struct period){10 * i + 7, 10 * i + 17});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_submission_moves_those_that_follow_as_far_as_needed),
        cmocka_unit_test(one_that_is_read_after_its_successor_makes_room),
        cmocka_unit_test(an_early_end_moves_those_before_it_but_passes_none),
        cmocka_unit_test(commands_that_overlap_on_the_device_leave_each_other_alone),
        cmocka_unit_test(order_holds_through_a_long_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
