#include "test/spaces/harness.h"

#include <pthread.h>

TEST(a_device_has_one_place) {
    yoke_place_t *again = must(yoke_open(here()->selector));
    assert_ptr_equal(again, yoke_here());
    assert_ok(yoke_close(again));
    assert_ok(yoke_wait());
}

TEST(places_nest) {
    yoke_place_t *device = yoke_here();
    assert_ok(yoke_enter(yoke_host()));
    assert_ok(yoke_enter(device));
    assert_ptr_equal(yoke_here(), device);
    assert_ok(yoke_leave());
    assert_ptr_equal(yoke_here(), yoke_host());
    assert_ok(yoke_leave());
    assert_ptr_equal(yoke_here(), device);

    int depth = 1;
    while (yoke_enter(device) == YOKE_OK) {
        depth++;
    }
    assert_int_equal(depth, 64);
    while (depth-- > 0) {
        assert_ok(yoke_leave());
    }
    assert_refused("no place to leave", yoke_leave());
    assert_ok(yoke_enter(device));
}

static void *report_place(void *unused) {
    (void)unused;
    return yoke_error_status() == YOKE_OK && !*yoke_error() ? yoke_here() : NULL;
}

TEST(a_new_thread_is_in_the_host_with_no_error) {
    pthread_t thread;
    void *place = NULL;
    assert_null(yoke_open("nonsense"));
    assert_int_equal(pthread_create(&thread, NULL, report_place, NULL), 0);
    pthread_join(thread, &place);
    assert_ptr_equal(place, yoke_host());
}

TEST(a_bad_selector_is_explained) {
    assert_refused("\"cudda:0\" is no selector", !yoke_open("cudda:0"));
    assert_refused("is no selector", !yoke_open("cuda:-1"));
    assert_refused("is no selector", !yoke_open("gpu:0"));
    assert_refused("no device matches", !yoke_open("!gpu;!cpu"));
    assert_refused(here()->selector, yoke_enter(yoke_open(" CUDA : 99 ")));
    assert_int_equal(yoke_error_status(), UR_RESULT_ERROR_DEVICE_NOT_FOUND);
}

// The run says what it expects, so that no mode passes by being quietly off.
TEST(the_mode_is_the_expected_one) {
    static const char *const names[] = {"off", "coherent", "emulated"};
    const char *expected = getenv("YOKE_TEST_UNIFIED_MEMORY");
    if (!expected) {
        skip();
    }
    assert_string_equal(names[here()->unified_memory], expected);
}

int run_place_tests(void) {
    const struct CMUnitTest places[] = {
        cmocka_unit_test(a_device_has_one_place),
        cmocka_unit_test(places_nest),
        cmocka_unit_test(a_new_thread_is_in_the_host_with_no_error),
        cmocka_unit_test(a_bad_selector_is_explained),
        cmocka_unit_test(the_mode_is_the_expected_one),
    };
    return cmocka_run_group_tests(places, enter_best, leave_best);
}
