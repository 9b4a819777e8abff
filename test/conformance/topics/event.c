// Events: queries, waits, callbacks and profiling.
#include "test/conformance/fixture/fixture.h"
#include "test/conformance/fixture/gate.h"

#include <inttypes.h>
#include <stdatomic.h>

#define EVENT_INFO(type, event, name) QUERY(type, urEventGetInfo, event, UR_EVENT_INFO_##name)
#define TIME(event, name)                                                                          \
    QUERY(uint64_t, urEventGetProfilingInfo, event, UR_PROFILING_INFO_COMMAND_##name)

TEST(describes_itself_and_counts_references) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    assert_ptr_equal(EVENT_INFO(ur_queue_handle_t, event, COMMAND_QUEUE), fixture.queue);
    assert_ptr_equal(EVENT_INFO(ur_context_handle_t, event, CONTEXT), fixture.context);
    assert_int_equal(EVENT_INFO(ur_command_t, event, COMMAND_TYPE), UR_COMMAND_KERNEL_LAUNCH);
    OK(urEventWait(1, &event));
    uint32_t before = EVENT_INFO(uint32_t, event, REFERENCE_COUNT);
    OK(urEventRetain(event));
    assert_int_equal(EVENT_INFO(uint32_t, event, REFERENCE_COUNT), before + 1);
    OK(urEventRelease(event));
    assert_int_equal(EVENT_INFO(uint32_t, event, REFERENCE_COUNT), before);
}

static void check_command(ur_event_handle_t event, ur_command_t command) {
    describe_case("command %d", command);
    OK(urEventWait(1, &event));
    ur_command_t found = EVENT_INFO(ur_command_t, event, COMMAND_TYPE);
    CHECK(found == command, "the event names command %d", found);
    assert_int_equal(event_status(event), UR_EVENT_STATUS_COMPLETE);
    OK(urEventRelease(event));
}

// The enqueue's arguments are all but its queue and its events.
#define NAMES(command, enqueue, ...)                                                               \
    do {                                                                                           \
        ur_event_handle_t event = NULL;                                                            \
        OK(enqueue(fixture.queue, ##__VA_ARGS__, 0, NULL, &event));                                \
        check_command(event, UR_COMMAND_##command);                                                \
    } while (0)

TEST(names_its_buffer_command) {
    ur_mem_handle_t buffer = new_buffer(scratch(64), 64);
    ur_mem_handle_t other = new_buffer(NULL, 64);
    const ur_rect_offset_t origin = {0, 0, 0};
    const ur_rect_region_t region = {4, 2, 1};
    void *host = scratch(64);
    NAMES(MEM_BUFFER_READ, urEnqueueMemBufferRead, buffer, true, 0, 64, host);
    NAMES(MEM_BUFFER_WRITE, urEnqueueMemBufferWrite, buffer, false, 0, 64, host);
    NAMES(MEM_BUFFER_COPY, urEnqueueMemBufferCopy, buffer, other, 0, 0, 64);
    NAMES(MEM_BUFFER_FILL, urEnqueueMemBufferFill, buffer, host, 4, 0, 64);
    NAMES(MEM_BUFFER_READ_RECT, urEnqueueMemBufferReadRect, buffer, false, origin, origin, region,
          8, 16, 8, 16, host);
    NAMES(MEM_BUFFER_WRITE_RECT, urEnqueueMemBufferWriteRect, buffer, false, origin, origin, region,
          8, 16, 8, 16, host);
    NAMES(MEM_BUFFER_COPY_RECT, urEnqueueMemBufferCopyRect, buffer, other, origin, origin, region,
          8, 16, 8, 16);
    ur_event_handle_t map = NULL;
    OK(urEnqueueMemBufferMap(fixture.queue, buffer, true, UR_MAP_FLAG_READ, 0, 64, 0, NULL, &map,
                             &host));
    check_command(map, UR_COMMAND_MEM_BUFFER_MAP);
    NAMES(MEM_UNMAP, urEnqueueMemUnmap, buffer, host);
}

TEST(names_its_usm_or_ordering_command) {
    uint32_t *words = new_words(16);
    void *host = scratch(64);
    NAMES(EVENTS_WAIT, urEnqueueEventsWait);
    NAMES(EVENTS_WAIT_WITH_BARRIER, urEnqueueEventsWaitWithBarrier);
    NAMES(USM_FILL, urEnqueueUSMFill, words, 4, host, 64);
    NAMES(USM_MEMCPY, urEnqueueUSMMemcpy, false, host, words, 64);
    NAMES(USM_PREFETCH, urEnqueueUSMPrefetch, words, 64, UR_USM_MIGRATION_FLAG_DEFAULT);
    NAMES(USM_MEMCPY_2D, urEnqueueUSMMemcpy2D, false, host, 8, words, 8, 4, 2);
    NAMES(USM_FILL_2D, urEnqueueUSMFill2D, words, 8, 4, host, 4, 2);
}

TEST(status_only_advances_and_complete_means_done) {
    uint32_t *word = new_words(1);
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    ur_event_handle_t event = store_slowly(queue, POINTER(word), 5);
    OK(urQueueFlush(queue));
    for (ur_event_status_t status = UR_EVENT_STATUS_QUEUED; status != UR_EVENT_STATUS_COMPLETE;) {
        ur_event_status_t next = event_status(event);
        CHECK(next <= status, "the status went from %d to %d", status, next);
        status = next;
    }
    DATA_IS(download_word(word), 5);
}

TEST(wait_takes_events_of_several_queues_and_may_be_repeated) {
    uint32_t *words = new_words(3);
    ur_event_handle_t events[3];
    for (uint32_t i = 0; i < 3; i++) {
        events[i] = store_slowly(new_queue(IN_ORDER), POINTER(words + i), i + 1);
    }
    OK(urEventWait(3, events));
    WORDS_ARE(download(words, 3 * WORD), 3, 1, 1);
    OK(urEventWait(3, events));
}

YOKE_TEST(of_a_recorded_command_ends_before_the_rest_of_its_run) {
    REQUIRE(COMMAND_BUFFER_EVENT_SUPPORT_EXP);
    struct gate gate = new_gate();
    ur_exp_command_buffer_desc_t linear = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                           .isInOrder = true};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    ur_event_handle_t *added = new_event();
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &linear, commands));
    const ur_kernel_handle_t kernels[] = {KERNEL("add", POINTER(new_words(1)), U32(1)),
                                          gate.kernel};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        OK(urCommandBufferAppendKernelLaunchExp(*commands, kernels[i], 1, &(size_t){0},
                                                &(size_t){1}, NULL, 0, NULL, 0, NULL, 0, NULL, NULL,
                                                i == 0 ? added : NULL, NULL));
    }
    OK(urCommandBufferFinalizeExp(*commands));
    OK(urEnqueueCommandBufferExp(fixture.queue, *commands, NO_EVENTS));
    OK(urEventWait(1, added));
    open_gate(gate, fixture.queue);
}

YOKE_TEST(never_waits_for_later_work) {
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        describe_case("queue flags %u", order);
        struct gate gate = new_gate();
        ur_queue_handle_t queue = new_queue(order);
        ur_event_handle_t earlier = store_slowly(queue, POINTER(new_words(1)), 1);
        OK(LAUNCH(queue, gate.kernel, .global = {1}, .wait_count = 1, .waits = &earlier));
        OK(urEventWait(1, &earlier));
        assert_int_equal(event_status(earlier), UR_EVENT_STATUS_COMPLETE);
        open_gate(gate, queue);
    }
}

YOKE_TEST(in_a_batched_loop_waits_for_no_later_launch) {
    require_batches();
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    struct gate gate = new_gate();
    ur_queue_handle_t queue = new_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED);
    for (uint32_t round = 1; round <= 12; round++) {
        *gate.flag = 0;
        ur_event_handle_t *added = new_event();
        for (int i = 1; i <= 5; i++) {
            OK(LAUNCH(queue, add, .global = {1}, .event = i == 5 ? added : NULL));
        }
        OK(LAUNCH(queue, gate.kernel, .global = {1}));
        OK(urEventWait(1, added));
        open_gate(gate, queue);
        DATA_IS(download_word(word), 5 * round);
    }
}

YOKE_TEST(is_incomplete_while_its_kernel_runs) {
    struct gate gate = new_gate();
    ur_event_handle_t *event = new_event();
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}, .event = event));
    OK(urQueueFlush(fixture.queue));
    CHECK_DATA(event_status(*event) != UR_EVENT_STATUS_COMPLETE, "the event is complete");
    CHECK_DATA(!QUERY(ur_bool_t, urQueueGetInfo, fixture.queue, UR_QUEUE_INFO_EMPTY),
               "the queue is empty");
    open_gate(gate, fixture.queue);
    assert_int_equal(event_status(*event), UR_EVENT_STATUS_COMPLETE);
}

YOKE_TEST(release_and_free_do_not_wait_for_a_running_kernel) {
    require_memory_cache();
    struct gate gate = new_gate();
    uint32_t *words = new_words(100);
    ur_event_handle_t event = NULL;
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}, .event = &event));
    OK(urEventRelease(event));
    OK(urKernelRelease(disown(gate.kernel)));
    OK(urUSMFree(fixture.context, disown(words)));
    open_gate(gate, fixture.queue);
}

struct notice {
    ur_event_handle_t event;
    ur_execution_info_t status;
    ur_event_status_t status_seen_inside;
    atomic_int calls;
};

static void take_notice(ur_event_handle_t event, ur_execution_info_t status, void *data) {
    struct notice *notice = data;
    notice->event = event;
    notice->status = status;
    notice->status_seen_inside = UR_EVENT_STATUS_ERROR;
    urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof(ur_event_status_t),
                   &notice->status_seen_inside, NULL);
    notice->calls++;
}

static struct notice *set_callback(ur_event_handle_t event, ur_execution_info_t status) {
    struct notice *notice = scratch(sizeof *notice);
    ur_result_t result = urEventSetCallback(event, status, take_notice, notice);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE && !fixture.is_yoke) {
        unsupported("the adapter has no event callbacks");
    }
    OK(result);
    return notice;
}

TEST(callback_runs_once_for_each_status_without_a_wait) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    struct notice *notices[3];
    for (ur_execution_info_t status = 0; status <= UR_EXECUTION_INFO_SUBMITTED; status++) {
        notices[status] = set_callback(event, status);
    }
    OK(urQueueFlush(fixture.queue));
    for (ur_execution_info_t status = 0; status <= UR_EXECUTION_INFO_SUBMITTED; status++) {
        describe_case("status %d", status);
        assert_true(EVENTUALLY(notices[status]->calls == 1));
        assert_ptr_equal(notices[status]->event, event);
        assert_int_equal(notices[status]->status, status);
        assert_in_range(notices[status]->status_seen_inside, UR_EVENT_STATUS_COMPLETE, status);
    }
}

TEST(callback_on_a_complete_event_still_runs) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    OK(urEventWait(1, &event));
    struct notice *notice = set_callback(event, UR_EXECUTION_INFO_COMPLETE);
    assert_true(EVENTUALLY(notice->calls == 1));
}

YOKE_TEST(callback_outlives_the_release_of_its_event) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    struct notice *notice = set_callback(event, UR_EXECUTION_INFO_COMPLETE);
    OK(urEventRelease(disown(event)));
    OK(urQueueFlush(fixture.queue));
    assert_true(EVENTUALLY(notice->calls == 1));
    assert_int_equal(notice->status_seen_inside, UR_EVENT_STATUS_COMPLETE);
}

struct times {
    uint64_t queued, submit, start, end;
};

static struct times ordered_times(ur_event_handle_t event) {
    OK(urEventWait(1, &event));
    describe_case("command %d", EVENT_INFO(ur_command_t, event, COMMAND_TYPE));
    struct times times = {TIME(event, QUEUED), TIME(event, SUBMIT), TIME(event, START),
                          TIME(event, END)};
    CHECK(times.queued && times.queued <= times.submit && times.submit <= times.start &&
              times.start <= times.end,
          "queued %" PRIu64 ", submit %" PRIu64 ", start %" PRIu64 ", end %" PRIu64, times.queued,
          times.submit, times.start, times.end);
    return times;
}

TEST(profile_of_a_short_kernel_starts_after_the_long_one_before_it) {
    ur_queue_handle_t queue = new_queue(PROFILING);
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    ur_event_handle_t *short_kernel = new_event();
    ur_event_handle_t long_kernel = store_slowly(queue, POINTER(word), 1);
    OK(LAUNCH(queue, add, .global = {1}, .event = short_kernel));
    struct times second = ordered_times(*short_kernel);
    struct times first = ordered_times(long_kernel);
    assert_true(first.start < first.end);
    assert_true(first.end <= second.start);
    assert_int_equal(ordered_times(long_kernel).end, first.end);
}

TEST(profile_is_ordered_for_copies_fills_and_barriers) {
    uint32_t *words = new_words(1000);
    void *host = scratch(1000 * WORD);
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        ur_queue_handle_t queue = new_queue(order | PROFILING);
        ur_event_handle_t *fill = new_event();
        ur_event_handle_t *copy = new_event();
        ur_event_handle_t *barrier = new_event();
        OK(urEnqueueUSMFill(queue, words, WORD, &order, 1000 * WORD, 0, NULL, fill));
        OK(urEnqueueUSMMemcpy(queue, false, host, words, 1000 * WORD, 1, fill, copy));
        OK(urEnqueueEventsWaitWithBarrier(queue, 0, NULL, barrier));
        assert_true(ordered_times(*fill).end <= ordered_times(*copy).end);
        assert_true(ordered_times(*copy).start <= ordered_times(*barrier).end);
    }
}

TEST(profile_uses_the_clock_of_the_device) {
    // Two clocks that a driver pairs up can differ by the time that pairing them took.
    const uint64_t slack = 100 * 1000 * 1000;
    ur_queue_handle_t queue = new_queue(PROFILING);
    uint32_t *word = new_words(1);
    uint64_t before = 0;
    uint64_t after = 0;
    OK(urDeviceGetGlobalTimestamps(fixture.device, &before, NULL));
    struct times times = ordered_times(store_slowly(queue, POINTER(word), 1));
    OK(urDeviceGetGlobalTimestamps(fixture.device, &after, NULL));
    assert_true(before <= times.queued + slack);
    assert_true(times.end <= after + slack);
}

TEST(profile_needs_a_profiling_queue) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    uint64_t time = 0;
    OK(urEventWait(1, &event));
    REFUSED(PROFILING_INFO_NOT_AVAILABLE,
            urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, 8, &time, NULL));
}

TEST(timestamps_enclose_work_on_a_queue_without_profiling) {
    REQUIRE(TIMESTAMP_RECORDING_SUPPORT_EXP);
    uint32_t *word = new_words(1);
    ur_event_handle_t *before = new_event();
    ur_event_handle_t *after = new_event();
    OK(urEnqueueTimestampRecordingExp(fixture.queue, false, 0, NULL, before));
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 1);
    OK(urEnqueueTimestampRecordingExp(fixture.queue, true, 1, &store, after));
    assert_int_equal(event_status(*after), UR_EVENT_STATUS_COMPLETE);
    assert_int_equal(event_status(store), UR_EVENT_STATUS_COMPLETE);
    struct times first = ordered_times(*before);
    struct times second = ordered_times(*after);
    assert_int_equal(first.queued, first.submit);
    assert_int_equal(first.start, first.end);
    assert_true(first.end < second.end);
}
