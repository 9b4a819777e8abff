// The last error, and the two utilities that report through it.
#include "test/unit/harness.h"

#include "util/error.h"
#include "util/reply.h"
#include "util/vendor_library.h"

#include <pthread.h>

static void *record_another(void *unused) {
    error_record(UR_RESULT_ERROR_UNKNOWN, 0, "%2000s", "another thread");
    return unused;
}

UNIT_TEST(an_error_can_be_added_to_and_belongs_to_its_thread) {
    error_record(UR_RESULT_ERROR_INVALID_SIZE, 0, "inner");
    error_record(UR_RESULT_ERROR_INVALID_VALUE, 7, "outer: %s", error_last()->message);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, record_another, NULL), 0);
    pthread_join(thread, NULL);
    assert_string_equal(error_last()->message, "outer: inner");
    assert_int_equal(error_last()->code, UR_RESULT_ERROR_INVALID_VALUE);
    assert_int_equal(error_last()->vendor_code, 7);
    assert_true(error_last()->time > 0);
}

UNIT_TEST(a_reply_has_the_width_of_its_query) {
    uint8_t bytes[3] = {9, 9, 9};
    size_t size = 0;
    struct reply reply = {sizeof bytes, bytes, &size, 1};
    assert_int_equal(reply_number(&reply, 1), UR_RESULT_SUCCESS);
    assert_int_equal(size, 1);
    assert_int_equal(reply_string(&reply, "abc"), UR_RESULT_ERROR_INVALID_SIZE);
    assert_memory_equal(bytes, "\1\11\11", 3);
    assert_int_equal(reply_string(&(struct reply){.size_out = &size}, "abcd"), UR_RESULT_SUCCESS);
    assert_int_equal(size, 5);
}

struct maths {
    double (*root)(double);
    void (*absent)(void);
};

static ur_result_t open_maths(bool requires_absent, struct maths *maths) {
    const struct vendor_symbol symbols[] = {
        {"sqrt", offsetof(struct maths, root), true},
        {"no_such_function", offsetof(struct maths, absent), requires_absent},
    };
    const struct vendor_library library = {(const char *[]){"libabsent.so.1", "libm.so.6", NULL},
                                           "install it", symbols, 2};
    return vendor_library_open(&library, maths);
}

UNIT_TEST(a_vendor_library_may_lack_only_optional_symbols) {
    struct maths maths;
    memset(&maths, 0xFF, sizeof maths);
    assert_int_equal(open_maths(false, &maths), UR_RESULT_SUCCESS);
    assert_true(maths.root(9) == 3);
    assert_true(maths.absent == NULL);
    assert_int_equal(open_maths(true, &maths), UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE);
    assert_contains(error_last()->message, "libabsent.so.1");
    assert_contains(error_last()->message, "libm.so.6 lacks the symbol no_such_function");
    assert_contains(error_last()->message, "install it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_can_be_added_to_and_belongs_to_its_thread),
        cmocka_unit_test(a_reply_has_the_width_of_its_query),
        cmocka_unit_test(a_vendor_library_may_lack_only_optional_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
