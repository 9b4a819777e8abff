#include "test/unit/harness.h"

#include "adapters/stream/crowding.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define BYTES_A_MILLISECOND UINT64_C(8000000) // Of one thread.

// One thread would take 2 ms, and the helpers have done nearly all of it.
static struct copy_report upload_of(uint64_t time, uint64_t standstill) {
    return (struct copy_report){.is_upload = true,
                                .bytes = 16000000,
                                .callers_bytes = 1000000,
                                .time = time,
                                .longest_standstill = standstill,
                                .best_time_per_byte = 0.125};
}

static uint64_t pause_after(struct copy_report report) {
    return crowding_pause(&report);
}

UNIT_TEST(a_stall_pauses_staging_in_proportion_to_the_loss) {
    assert_int_equal(pause_after(upload_of(5 * MILLISECOND, 4 * MILLISECOND)),
                     120 * BYTES_A_MILLISECOND);
    assert_int_equal(pause_after(upload_of(9000 * MILLISECOND, MILLISECOND)),
                     1000 * BYTES_A_MILLISECOND);
}

UNIT_TEST(a_copy_that_wins_in_spite_of_a_stall_does_not) {
    struct copy_report report = upload_of(1500 * MICROSECOND, MILLISECOND);
    assert_int_equal(pause_after(report), 0);
    report.is_upload = false;
    assert_int_equal(pause_after(report), 2 * 20 * BYTES_A_MILLISECOND);
}

UNIT_TEST(a_slow_link_does_not_but_absent_helpers_do) {
    struct copy_report report = upload_of(3 * MILLISECOND, 100 * MICROSECOND);
    assert_int_equal(pause_after(report), 0);
    report.callers_bytes = report.bytes;
    assert_int_equal(pause_after(report), 40 * BYTES_A_MILLISECOND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_pauses_staging_in_proportion_to_the_loss),
        cmocka_unit_test(a_copy_that_wins_in_spite_of_a_stall_does_not),
        cmocka_unit_test(a_slow_link_does_not_but_absent_helpers_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
