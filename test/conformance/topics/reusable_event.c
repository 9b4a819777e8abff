// Events that the client makes, and that barriers signal.
#include "test/conformance/fixture/fixture.h"

static ur_event_handle_t new_reusable(ur_exp_event_flags_t flags) {
    REQUIRE_NEWER(REUSABLE_EVENTS_SUPPORT_EXP);
    ur_exp_event_desc_t description = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL, flags};
    ur_event_handle_t *event = new_event();
    OK(urEventCreateExp(fixture.context, fixture.device, &description, event));
    return *event;
}

static void signal_on(ur_queue_handle_t queue, ur_event_handle_t event) {
    ur_event_handle_t given = event;
    OK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &given));
    assert_ptr_equal(given, event);
}

TEST(stands_for_its_latest_barrier) {
    ur_event_handle_t event = new_reusable(0);
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, scratch(WORD), WORD);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(100));
    for (uint32_t turn = 1; turn <= 4; turn++) {
        ur_queue_handle_t queue = new_queue(turn > 2 ? OUT_OF_ORDER : IN_ORDER);
        store_slowly(queue, POINTER(word), turn);
        signal_on(queue, event);
        if (turn % 2 == 0) {
            OK(urEventWait(1, &event));
            DATA_IS(*word, turn);
        } else {
            OK(LAUNCH(fixture.queue, add, .global = {1}, .wait_count = 1, .waits = &event));
            // A wait that is enqueued keeps the barrier that it was given.
            signal_on(new_queue(IN_ORDER), event);
            DATA_IS(download_word(word), turn + 100);
        }
    }
    assert_int_equal(event_status(event), UR_EVENT_STATUS_COMPLETE);
    assert_int_equal(QUERY(uint32_t, urEventGetInfo, event, UR_EVENT_INFO_REFERENCE_COUNT), 1);
}

TEST(has_times_on_a_queue_that_keeps_none) {
    REQUIRE_NEWER(PER_EVENT_PROFILING_SUPPORT_EXP);
    ur_event_handle_t event = new_reusable(UR_EXP_EVENT_FLAG_ENABLE_PROFILING);
    uint64_t earlier = 0;
    for (int turn = 0; turn < 2; turn++) {
        store_slowly(fixture.queue, POINTER(new_words(1)), 1);
        signal_on(fixture.queue, event);
        OK(urEventWait(1, &event));
        uint64_t end =
            QUERY(uint64_t, urEventGetProfilingInfo, event, UR_PROFILING_INFO_COMMAND_END);
        CHECK_DATA(end > earlier, "the time did not advance");
        earlier = end;
    }
}

YOKE_TEST(is_complete_and_has_no_times_at_first) {
    ur_event_handle_t event = new_reusable(UR_EXP_EVENT_FLAG_ENABLE_PROFILING);
    assert_int_equal(event_status(event), UR_EVENT_STATUS_COMPLETE);
    OK(urEventWait(1, &event));
    OK(urEnqueueEventsWait(fixture.queue, 1, &event, NULL));
    uint64_t end = 0;
    REFUSED(PROFILING_INFO_NOT_AVAILABLE,
            urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, sizeof end, &end, NULL));
    ur_queue_handle_t foreign =
        new_queue_on(new_context(1, &fixture.device), fixture.device, IN_ORDER);
    REFUSED(INVALID_EVENT, urEnqueueEventsWaitWithBarrierExt(foreign, NULL, 0, NULL, &event));
}

YOKE_TEST(anything_else_in_its_place_is_replaced) {
    new_reusable(0);
    ur_event_handle_t *ordinary = new_event();
    OK(urEnqueueEventsWait(fixture.queue, 0, NULL, ordinary));
    const ur_event_handle_t leftovers[] = {NULL, (ur_event_handle_t)8, *ordinary};
    for (size_t i = 0; i < COUNT_OF(leftovers); i++) {
        ur_event_handle_t event = leftovers[i];
        OK(urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, &event));
        assert_ptr_not_equal(event, leftovers[i]);
        OK(urEventRelease(event));
    }
}
