// Queues, and the order in which their commands run.
#include "test/conformance/fixture/fixture.h"

#define QUEUE_INFO(type, queue, name) QUERY(type, urQueueGetInfo, queue, UR_QUEUE_INFO_##name)

static void copy_word(ur_queue_handle_t queue, uint32_t *target, const uint32_t *source) {
    OK(urEnqueueUSMMemcpy(queue, false, target, source, WORD, NO_EVENTS));
}

TEST(describes_itself_and_counts_references) {
    ur_queue_handle_t queue = NULL;
    OK(urQueueCreate(fixture.context, fixture.device, NULL, &queue));
    keep(KIND_QUEUE, queue);
    assert_ptr_equal(QUEUE_INFO(ur_context_handle_t, queue, CONTEXT), fixture.context);
    assert_ptr_equal(QUEUE_INFO(ur_device_handle_t, queue, DEVICE), fixture.device);
    assert_int_equal(QUEUE_INFO(ur_queue_flags_t, queue, FLAGS), 0);
    assert_int_equal(QUEUE_INFO(uint32_t, queue, REFERENCE_COUNT), 1);
    OK(urQueueRetain(queue));
    assert_int_equal(QUEUE_INFO(uint32_t, queue, REFERENCE_COUNT), 2);
    OK(urQueueRelease(queue));
    assert_int_equal(QUEUE_INFO(uint32_t, queue, REFERENCE_COUNT), 1);
}

TEST(reports_its_flags) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER | PROFILING);
    assert_int_equal(QUEUE_INFO(ur_queue_flags_t, queue, FLAGS), OUT_OF_ORDER | PROFILING);
}

TEST(works_with_each_hint) {
    static const ur_queue_flags_t hints[] = {
        UR_QUEUE_FLAG_PRIORITY_LOW,         UR_QUEUE_FLAG_PRIORITY_HIGH,
        UR_QUEUE_FLAG_SUBMISSION_BATCHED,   UR_QUEUE_FLAG_DISCARD_EVENTS,
        UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE, UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM,
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        describe_case("flag 0x%x", hints[i]);
        fixture.queue = new_queue(hints[i]);
        check_runtime_works();
    }
}

TEST(in_order_commands_of_every_kind_follow_one_another) {
    uint32_t *words = new_words(4);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words + 1), U32(1));
    const uint32_t nine = 9;
    store_slowly(fixture.queue, POINTER(words), 5);
    copy_word(fixture.queue, words + 1, words);
    run(add, 1, 0);
    copy_word(fixture.queue, words + 2, words + 1);
    OK(urEnqueueUSMFill(fixture.queue, words, WORD, &nine, WORD, NO_EVENTS));
    SAME_BYTES(download(words, 4 * WORD), ((uint32_t[]){9, 6, 6, 0}), 4 * WORD);
}

TEST(finish_waits_for_every_command) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(6);
    ur_event_handle_t events[6];
    for (uint32_t i = 0; i < 6; i++) {
        events[i] = store_slowly(queue, POINTER(words + i), i + 1);
    }
    OK(urQueueFinish(queue));
    for (int i = 0; i < 6; i++) {
        assert_int_equal(event_status(events[i]), UR_EVENT_STATUS_COMPLETE);
    }
    WORDS_ARE(download(words, 6 * WORD), 6, 1, 1);
}

TEST(flushed_work_ends_without_a_wait) {
    uint32_t *word = new_words(1);
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(word), 3);
    OK(urQueueFlush(fixture.queue));
    assert_true(EVENTUALLY(event_status(event) == UR_EVENT_STATUS_COMPLETE));
    DATA_IS(download_word(word), 3);
}

TEST(is_empty_only_when_its_work_has_ended) {
    size_t size = 0;
    if (urQueueGetInfo(fixture.queue, UR_QUEUE_INFO_EMPTY, 0, NULL, &size) && !fixture.is_yoke) {
        unsupported("the adapter does not answer UR_QUEUE_INFO_EMPTY");
    }
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        ur_queue_handle_t queue = new_queue(order);
        assert_true(QUEUE_INFO(ur_bool_t, queue, EMPTY));
        ur_event_handle_t event = store_slowly(queue, POINTER(new_words(1)), 1);
        OK(urQueueFlush(queue));
        assert_true(EVENTUALLY(QUEUE_INFO(ur_bool_t, queue, EMPTY)));
        assert_int_equal(event_status(event), UR_EVENT_STATUS_COMPLETE);
    }
}

TEST(wait_list_orders_an_out_of_order_queue) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(6);
    ur_event_handle_t stores[3];
    for (uint32_t i = 0; i < 3; i++) {
        stores[i] = store_slowly(queue, POINTER(words + i), i + 1);
    }
    OK(urEnqueueUSMMemcpy(queue, true, words + 3, words, 3 * WORD, 3, stores, NULL));
    WORDS_ARE(download(words + 3, 3 * WORD), 3, 1, 1);
}

TEST(wait_list_orders_fills_copies_and_launches_across_queues) {
    uint32_t *words = new_words(4);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words + 2), U32(10));
    const uint32_t two = 2;
    ur_event_handle_t store = store_slowly(other, POINTER(words), 1);
    OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 1, words, WORD, 1, &store, NULL));
    store = store_slowly(other, POINTER(words + 2), 1);
    OK(LAUNCH(fixture.queue, add, .global = {1}, .wait_count = 1, .waits = &store));
    store = store_slowly(other, POINTER(words + 3), 1);
    OK(urEnqueueUSMFill(fixture.queue, words + 3, WORD, &two, WORD, 1, &store, NULL));
    OK(urQueueFinish(other));
    SAME_BYTES(download(words, 4 * WORD), ((uint32_t[]){1, 1, 11, 2}), 4 * WORD);
}

TEST(wait_list_may_be_long_and_repeat_events) {
    enum {
        COUNT = 300
    };
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(COUNT);
    ur_event_handle_t events[2 * COUNT];
    for (uint32_t i = 0; i + 1 < COUNT; i++) {
        ur_event_handle_t *event = new_event();
        OK(urEnqueueUSMFill(queue, words + i, WORD, &i, WORD, 0, NULL, event));
        events[i] = *event;
    }
    events[COUNT - 1] = store_slowly(queue, POINTER(words + COUNT - 1), COUNT - 1);
    memcpy(events + COUNT, events, sizeof events / 2);
    OK(urEnqueueEventsWait(fixture.queue, 2 * COUNT, events, NULL));
    WORDS_ARE(download(words, COUNT * WORD), COUNT, 0, 1);
}

TEST(marker_with_no_list_waits_for_all_earlier_commands) {
    // The quick commands vary where a runtime that spreads work over streams puts the marker.
    for (uint32_t quick = 0; quick < 5; quick++) {
        ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
        uint32_t *words = new_words(5);
        ur_event_handle_t *marker = new_event();
        store_slowly(queue, POINTER(words), 0x01010101);
        for (uint32_t i = 1; i <= quick; i++) {
            OK(urEnqueueUSMFill(queue, words + i, 1, "\1", WORD, NO_EVENTS));
        }
        OK(urEnqueueEventsWait(queue, 0, NULL, marker));
        OK(urEventWait(1, marker));
        WORDS_ARE(download(words, 5 * WORD), quick + 1, 0x01010101, 0);
    }
}

TEST(marker_passes_its_wait_list_on) {
    uint32_t *word = new_words(1);
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 8);
    ur_event_handle_t *marker = new_event();
    OK(urEnqueueEventsWait(new_queue(OUT_OF_ORDER), 1, &store, marker));
    OK(urEnqueueEventsWait(fixture.queue, 1, marker, NULL));
    DATA_IS(download_word(word), 8);
}

TEST(barrier_holds_back_300_commands_and_a_second_queue) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(302);
    ur_event_handle_t *barrier = new_event();
    store_slowly(queue, POINTER(words), 77);
    OK(urEnqueueEventsWaitWithBarrier(queue, 0, NULL, barrier));
    OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 301, words, WORD, 1, barrier, NULL));
    for (int i = 1; i <= 300; i++) {
        copy_word(queue, words + i, words);
    }
    OK(urQueueFinish(queue));
    WORDS_ARE(download(words, 302 * WORD), 302, 77, 0);
}

TEST(barrier_with_a_list_holds_back_later_commands) {
    ur_exp_enqueue_ext_properties_t properties = {UR_STRUCTURE_TYPE_EXP_ENQUEUE_EXT_PROPERTIES,
                                                  NULL, 0};
    for (int is_extended = 0; is_extended < 2; is_extended++) {
        ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
        uint32_t *words = new_words(21);
        ur_event_handle_t store = store_slowly(fixture.queue, POINTER(words), 4);
        OK(is_extended ? urEnqueueEventsWaitWithBarrierExt(queue, &properties, 1, &store, NULL)
                       : urEnqueueEventsWaitWithBarrier(queue, 1, &store, NULL));
        for (int i = 1; i <= 20; i++) {
            copy_word(queue, words + i, words);
        }
        OK(urQueueFinish(queue));
        WORDS_ARE(download(words, 21 * WORD), 21, 4, 0);
    }
}

// The second barrier's list has an event that ends long before the first barrier does.
YOKE_TEST(barrier_with_a_list_keeps_an_earlier_barrier) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(3);
    ur_event_handle_t unrelated = store_slowly(fixture.queue, POINTER(words + 2), 1);
    OK(LAUNCH(queue, KERNEL("store_slowly", POINTER(words), U32(7), U32(20 * SLOW_ROUNDS)),
              .global = {1}));
    OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
    OK(urEnqueueEventsWaitWithBarrier(queue, 1, &unrelated, NULL));
    copy_word(queue, words + 1, words);
    OK(urQueueFinish(queue));
    DATA_IS(download_word(words + 1), 7);
}

// Where the host can use a device's memory, a map is no more than a marker.
YOKE_TEST(marker_and_map_with_a_list_follow_a_barrier) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    ur_mem_handle_t buffer = new_buffer(scratch(WORD), WORD);
    for (uint32_t round = 1; round <= 4; round++) {
        ur_event_handle_t unrelated = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
        ur_event_handle_t *stored = new_event();
        OK(LAUNCH(queue, KERNEL("store_slowly", BUFFER(buffer), U32(round), U32(10 * SLOW_ROUNDS)),
                  .global = {1}, .event = stored));
        OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
        if (round % 2) {
            uint32_t *word = NULL;
            OK(urEnqueueMemBufferMap(queue, buffer, true, UR_MAP_FLAG_READ, 0, WORD, 1, &unrelated,
                                     NULL, (void **)&word));
            DATA_IS(*word, round);
            OK(urEnqueueMemUnmap(queue, buffer, word, NO_EVENTS));
        } else {
            ur_event_handle_t *marker = new_event();
            OK(urEnqueueEventsWait(queue, 1, &unrelated, marker));
            OK(urEventWait(1, marker));
            assert_int_equal(event_status(*stored), UR_EVENT_STATUS_COMPLETE);
        }
        OK(urQueueFinish(queue));
    }
}

TEST(barriers_separate_many_phases) {
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    uint32_t *words = new_words(3 * 64);
    ur_kernel_handle_t stir = new_kernel(suite_program(), "stir");
    uint32_t expected = 0;
    for (uint32_t phase = 1; phase <= 20; phase++) {
        for (size_t part = 0; part < 3; part++) {
            SET_ARGUMENTS(stir, POINTER(words + 64 * part), POINTER(words + 64 * part), U32(phase),
                          U32(random_below(20000)));
            OK(LAUNCH(queue, stir, .global = {64}));
        }
        OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
        expected = expected * 4 + phase;
    }
    OK(urQueueFinish(queue));
    WORDS_ARE(download(words, 3 * 64 * WORD), 3 * 64, expected, 0);
}

TEST(barrier_gives_an_event_for_work_that_had_none) {
    uint32_t *word = new_words(1);
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    ur_event_handle_t *barrier = new_event();
    OK(LAUNCH(queue, KERNEL("store_slowly", POINTER(word), U32(6), U32(SLOW_ROUNDS)),
              .global = {1}));
    OK(urEnqueueEventsWaitWithBarrier(queue, 0, NULL, barrier));
    OK(urEventWait(1, barrier));
    DATA_IS(download_word(word), 6);
}

TEST(idle_queue_completes_markers_and_barriers) {
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        ur_queue_handle_t queue = new_queue(order);
        ur_event_handle_t *marker = new_event();
        ur_event_handle_t *barrier = new_event();
        OK(urQueueFlush(queue));
        OK(urEnqueueEventsWait(queue, 0, NULL, marker));
        OK(urEnqueueEventsWaitWithBarrier(queue, 0, NULL, barrier));
        OK(urQueueFinish(queue));
        assert_int_equal(event_status(*marker), UR_EVENT_STATUS_COMPLETE);
        assert_int_equal(event_status(*barrier), UR_EVENT_STATUS_COMPLETE);
    }
}
