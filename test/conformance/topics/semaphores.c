// Semaphores that another API has exported. The test itself plays that API.
#include "test/conformance/fixture/external.h"

#include <time.h>

#define TURNS 3
// Enough for a batched queue to hold launches back.
#define LAUNCHES 40

static void let_work_go_on(void) {
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

// Returns once the kernel is loaded, which may wait for the whole device.
static ur_kernel_handle_t loaded_adder(uint32_t *word) {
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    run(add, 1, 0);
    OK(urQueueFinish(fixture.queue));
    *word = 0;
    return add;
}

// No call follows the signal, so nothing but the signal can have started what was held back.
static void take_turns(ur_exp_external_semaphore_type_t type, ur_queue_flags_t flags) {
    struct shared_semaphore go = share_semaphore(type);
    struct shared_semaphore done = share_semaphore(type);
    ur_queue_handle_t queue = new_queue(flags);
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, NULL, WORD);
    ur_kernel_handle_t add = loaded_adder(word);
    for (uint32_t turn = 1; turn <= TURNS; turn++) {
        describe_case("queue flags %#x, turn %u", flags, turn);
        OK(WAIT_FOR(queue, go.handle, turn, NO_EVENTS));
        for (int i = 0; i < LAUNCHES; i++) {
            OK(LAUNCH(queue, add, .global = {1}));
        }
        OK(SIGNAL(queue, done.handle, turn, NO_EVENTS));
        let_work_go_on();
        bool is_early = semaphore_file_try_wait(done.file, turn);
        *word = 1000 * turn;
        semaphore_file_signal(go.file, turn);
        assert_false(is_early);
        assert_true(EVENTUALLY(semaphore_file_try_wait(done.file, turn)));
        DATA_IS(*word, 1000 * turn + LAUNCHES);
    }
    end_semaphore(&go);
    end_semaphore(&done);
}

YOKE_TEST(binary_ones_order_work) {
    take_turns(BINARY, IN_ORDER);
    take_turns(BINARY, UR_QUEUE_FLAG_SUBMISSION_BATCHED);
}

YOKE_TEST(timeline_ones_order_work) {
    take_turns(TIMELINE, PROFILING);
    take_turns(TIMELINE, UR_QUEUE_FLAG_SUBMISSION_BATCHED);
}

YOKE_TEST(events_order_them_out_of_order) {
    struct shared_semaphore semaphore = share_semaphore(TIMELINE);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER | PROFILING);
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, NULL, WORD);
    ur_kernel_handle_t add = loaded_adder(word);
    ur_event_handle_t *wait = new_event();
    ur_event_handle_t *launch = new_event();
    ur_event_handle_t *signal = new_event();
    const uint64_t large = UINT64_C(1) << 40;
    OK(WAIT_FOR(queue, semaphore.handle, large, 0, NULL, wait));
    OK(LAUNCH(queue, add, .global = {1}, .wait_count = 1, .waits = wait, .event = launch));
    OK(SIGNAL(queue, semaphore.handle, large + 5, 1, launch, signal));
    semaphore_file_signal(semaphore.file, large - 1);
    let_work_go_on();
    ur_event_status_t status = event_status(*wait);
    *word = 7;
    semaphore_file_signal(semaphore.file, large + 1);
    assert_int_not_equal(status, UR_EVENT_STATUS_COMPLETE);
    OK(urEventWait(1, signal));
    assert_true(EVENTUALLY(semaphore.file->value == large + 5));
    DATA_IS(*word, 8);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *wait, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_EXTERNAL_SEMAPHORE_WAIT_EXP);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *signal, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_EXTERNAL_SEMAPHORE_SIGNAL_EXP);
    assert_true(QUERY(uint64_t, urEventGetProfilingInfo, *wait, UR_PROFILING_INFO_COMMAND_START) <=
                QUERY(uint64_t, urEventGetProfilingInfo, *signal, UR_PROFILING_INFO_COMMAND_END));
    end_semaphore(&semaphore);
}

YOKE_TEST(one_that_is_released_serves_its_pending_work) {
    struct shared_semaphore semaphore = share_semaphore(TIMELINE);
    OK(WAIT_FOR(fixture.queue, semaphore.handle, 1, NO_EVENTS));
    OK(SIGNAL(fixture.queue, semaphore.handle, 2, NO_EVENTS));
    ur_result_t result = urBindlessImagesReleaseExternalSemaphoreExp(
        fixture.context, fixture.device, semaphore.handle);
    semaphore_file_signal(semaphore.file, 1);
    OK(result);
    OK(urQueueFinish(fixture.queue));
    assert_true(EVENTUALLY(semaphore.file->value == 2));
    semaphore.handle = NULL;
    end_semaphore(&semaphore);
}

YOKE_TEST(a_timeline_needs_a_value_and_its_own_context) {
    struct shared_semaphore semaphore = share_semaphore(TIMELINE);
    ur_exp_external_semaphore_handle_t handle = semaphore.handle;
    REFUSED(INVALID_VALUE,
            urBindlessImagesWaitExternalSemaphoreExp(fixture.queue, handle, false, 1, NO_EVENTS));
    CONTAINS(last_error(), "needs a value");
    REFUSED(INVALID_VALUE,
            urBindlessImagesSignalExternalSemaphoreExp(fixture.queue, handle, false, 1, NO_EVENTS));
    ur_context_handle_t other = new_context(1, &fixture.device);
    REFUSED(INVALID_CONTEXT,
            SIGNAL(new_queue_on(other, fixture.device, IN_ORDER), handle, 1, NO_EVENTS));
    REFUSED(INVALID_CONTEXT,
            urBindlessImagesReleaseExternalSemaphoreExp(other, fixture.device, handle));
    assert_int_equal(semaphore.file->value, 0);
    end_semaphore(&semaphore);
    REFUSED(INVALID_VALUE, SIGNAL(fixture.queue, handle, 1, NO_EVENTS));
}

YOKE_TEST(a_capture_refuses_them) {
    struct shared_semaphore semaphore = share_semaphore(TIMELINE);
    OK(urQueueBeginGraphCaptureExp(fixture.queue));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, SIGNAL(fixture.queue, semaphore.handle, 1, NO_EVENTS));
    REFUSED(GRAPH_CAPTURE_UNSUPPORTED, WAIT_FOR(fixture.queue, semaphore.handle, 0, NO_EVENTS));
    OK(urQueueEndGraphCaptureExp(fixture.queue, kept_slot(KIND_GRAPH)));
    assert_int_equal(semaphore.file->value, 0);
    end_semaphore(&semaphore);
}

YOKE_TEST(a_refused_descriptor_stays_the_callers) {
    ur_exp_external_semaphore_handle_t semaphore = NULL;
    int file = new_memory_file(4 * KIB);
    bool is_supported = DEVICE_INFO(ur_bool_t, EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP);
    REFUSED(UNSUPPORTED_FEATURE,
            try_import_semaphore(
                file, is_supported ? UR_EXP_EXTERNAL_SEMAPHORE_TYPE_WIN32_NT : BINARY, &semaphore));
    if (is_supported) {
        REFUSED(INVALID_VALUE, try_import_semaphore(file, BINARY, &semaphore));
        CONTAINS(last_error(), "is not a binary semaphore");
        REFUSED(INVALID_VALUE, try_import_semaphore(file, TIMELINE, &semaphore));
        REFUSED(INVALID_VALUE, try_import_semaphore(-1, BINARY, &semaphore));
        CONTAINS(last_error(), "is not open");
    }
    assert_null(semaphore);
    assert_int_equal(count_descriptors(file), 1);
    close(file);
}
