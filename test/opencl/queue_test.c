// Launches, their order and their times.
#include "test/opencl/fixture.h"
#include "util/clock.h"

#include <pthread.h>
#include <unistd.h>
#include <yoke/extensions.h>

#define THREAD_COUNT 8
#define ROUNDS 300

static uint32_t *words;
static ur_kernel_handle_t adder;

static int set_up(void **state) {
    (void)state;
    words = allocate(THREAD_COUNT * sizeof(*words));
    adder = make_adder(words, 1);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, words));
    return 0;
}

static void launch_and_wait_repeats_nothing(void **state) {
    (void)state;
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_success(urQueueFinish(fixture.queue));
    watch.arguments_set = watch.lists_set = watch.markers = watch.launches = 0;
    for (uint32_t amount = 1; amount <= 10; amount++) {
        assert_success(urKernelSetArgValue(adder, 1, sizeof(amount), NULL, &amount));
        assert_success(launch_one(fixture.queue, adder, NULL));
        assert_success(urQueueFinish(fixture.queue));
    }
    assert_int_equal(watch.launches, 10);
    assert_int_equal(watch.arguments_set, 9);
    assert_int_equal(watch.lists_set + watch.markers, 0);
    assert_int_equal(read_word(words), 56);
}

// On Intel's runtime with few cores, Yoke's own threads make it.
static void a_large_copy_keeps_its_place_and_every_byte(void **state) {
    (void)state;
    const size_t size = ((size_t)33 << 20) + 5;
    unsigned char *source = allocate(size);
    unsigned char *found = malloc(size + 1);
    assert_non_null(found);
    memset(found, 0xEE, size + 1);
    ur_kernel_handle_t writer = make_adder((uint32_t *)source, 0x01010101);
    assert_success(urEnqueueUSMFill(fixture.queue, source, 1, "a", size, 0, NULL, NULL));
    void *gate = watch_close_gate();
    assert_success(launch_one(fixture.queue, writer, NULL));
    assert_success(urEnqueueUSMMemcpy(fixture.queue, false, found, source, size, 0, NULL, NULL));
    watch_open_gate(gate);
    assert_success(urQueueFinish(fixture.queue));
    assert_memory_equal(found, "bbbba", 5);
    assert_true(memcmp(found + 4, found + 5, size - 5) == 0);
    assert_int_equal(found[size], 0xEE);
    free(found);
    assert_success(urKernelRelease(writer));
    assert_success(urUSMFree(fixture.context, source));
}

static void store_late(void *word) {
    usleep(50000);
    *(uint32_t *)word = 7;
}

static void a_copy_sees_what_a_host_task_wrote_to_pageable_memory(void **state) {
    (void)state;
    uint32_t pageable = 0;
    watch.reads_pageable_early = true;
    assert_success(urEnqueueHostTaskExp(fixture.queue, store_late, &pageable, NULL, 0, NULL, NULL));
    assert_success(
        urEnqueueUSMMemcpy(fixture.queue, true, words, &pageable, sizeof(pageable), 0, NULL, NULL));
    watch.reads_pageable_early = false;
    assert_int_equal(read_word(words), 7);
}

static void a_wrong_argument_is_named(void **state) {
    (void)state;
    uint64_t wide = 1;
    assert_int_equal(urKernelSetArgValue(adder, 1, sizeof(wide), NULL, &wide),
                     UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
    assert_non_null(strstr(last_error(), "argument 1"));

    // This has the size of an offset into local memory, so only the driver knows better.
    assert_success(urKernelSetArgLocal(adder, 1, sizeof(uint32_t), NULL));
    assert_int_equal(launch_one(fixture.queue, adder, NULL), UR_RESULT_ERROR_INVALID_KERNEL_ARGS);
    assert_non_null(strstr(last_error(), "argument 1"));
    assert_non_null(strstr(last_error(), "CL_INVALID_ARG_VALUE"));
    assert_success(urKernelSetArgValue(adder, 1, sizeof(uint32_t), NULL, &wide));

    assert_int_equal(urKernelSetArgLocal(adder, 0, sizeof(void *), NULL),
                     UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
    assert_non_null(strstr(last_error(), "argument 0"));

    // The bytes of a pointer are that pointer, as on the other adapters.
    assert_success(urKernelSetArgValue(adder, 0, sizeof(words), NULL, &words));
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_int_equal(read_word(words), 1);
}

static void a_small_copy_keeps_its_place_behind_a_kernel(void **state) {
    (void)state;
    uint32_t seen = 0;
    void *gate = watch_close_gate();
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_success(
        urEnqueueUSMMemcpy(fixture.queue, false, &seen, words, sizeof(seen), 0, NULL, NULL));
    watch_open_gate(gate);
    assert_success(urQueueFinish(fixture.queue));
    assert_int_equal(seen, 1);

    // With nothing ahead of it, a copy between host pointers reaches no driver, yet has an event.
    uint32_t copy = 0;
    ur_event_handle_t event = NULL;
    watch.transfers = watch.waits = 0;
    assert_success(
        urEnqueueUSMMemcpy(fixture.queue, false, &copy, &seen, sizeof(seen), 0, NULL, &event));
    ur_queue_handle_t other = make_queue(0);
    assert_success(urEnqueueEventsWait(other, 1, &event, NULL));
    assert_success(urEventWait(1, &event));
    assert_int_equal(watch.transfers + watch.waits, 0);
    assert_int_equal(copy, 1);
    assert_success(urEventRelease(event));
    assert_success(urQueueFinish(other));
    assert_success(urQueueRelease(other));
}

static bool ends_soon(ur_event_handle_t event) {
    ur_event_status_t status = UR_EVENT_STATUS_QUEUED;
    for (int tries = 0; tries < 5000 && status != UR_EVENT_STATUS_COMPLETE; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        assert_success(urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof(status),
                                      &status, NULL));
    }
    return status == UR_EVENT_STATUS_COMPLETE;
}

static void a_marker_whose_events_have_ended_waits_for_nothing_else(void **state) {
    (void)state;
    if (watch.in_order_only) {
        skip();
    }
    ur_queue_handle_t queue = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    ur_event_handle_t events[3];
    assert_success(launch_one(queue, adder, &events[0]));
    assert_success(urEventWait(1, events));
    void *gate = watch_close_gate();
    assert_success(launch_one(queue, adder, NULL));
    assert_success(urEnqueueEventsWait(queue, 1, events, &events[1]));
    assert_success(urEnqueueEventsWaitWithBarrier(queue, 1, events, &events[2]));
    bool have_ended = ends_soon(events[1]) && ends_soon(events[2]);
    watch_open_gate(gate);
    assert_success(urQueueFinish(queue));
    assert_true(have_ended);
    assert_int_equal(read_word(words), 2);
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        assert_success(urEventRelease(events[i]));
    }
    assert_success(urQueueRelease(queue));
}

static uint64_t time_of(ur_event_handle_t event, ur_profiling_info_t which) {
    uint64_t time = 0;
    assert_success(urEventGetProfilingInfo(event, which, sizeof(time), &time, NULL));
    return time;
}

static void a_queue_without_profiling_records_a_time_in_its_place(void **state) {
    (void)state;
    for (int in_order = 0; in_order < 2; in_order++) {
        ur_queue_handle_t queue =
            make_queue(in_order ? 0 : UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        ur_event_handle_t stamp = NULL;
        void *gate = watch_close_gate();
        assert_success(launch_one(queue, adder, NULL));
        assert_success(urEnqueueEventsWaitWithBarrier(queue, 0, NULL, NULL));
        assert_success(urEnqueueTimestampRecordingExp(queue, false, 0, NULL, &stamp));
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        uint64_t opened = clock_now();
        watch_open_gate(gate);
        assert_success(urQueueFinish(queue));
        // The offset between the clocks is known as closely as an enqueue is short.
        assert_in_range(time_of(stamp, UR_PROFILING_INFO_COMMAND_END), opened - 10000000,
                        clock_now());
        assert_success(urEventRelease(stamp));
        assert_success(urQueueRelease(queue));
    }
}

// Comes before any other timing, while the offset between the clocks is unknown.
static void times_keep_their_order_after_a_slow_enqueue(void **state) {
    (void)state;
    ur_queue_handle_t queue = make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    ur_event_handle_t first = NULL;
    ur_event_handle_t second = NULL;
    void *gate = watch_close_gate();
    assert_success(launch_one(queue, adder, &first));
    watch.launch_delay_microseconds = 20000;
    assert_success(launch_one(queue, adder, &second));
    watch.launch_delay_microseconds = 0;
    watch_open_gate(gate);
    assert_success(urQueueFinish(queue));
    uint64_t later = time_of(second, UR_PROFILING_INFO_COMMAND_START);
    assert_in_range(time_of(first, UR_PROFILING_INFO_COMMAND_END),
                    time_of(first, UR_PROFILING_INFO_COMMAND_START) + 1, later);
    assert_success(urEventRelease(first));
    assert_success(urEventRelease(second));
    assert_success(urQueueRelease(queue));
}

static void times_keep_the_order_of_the_work(void **state) {
    (void)state;
    ur_queue_handle_t queue = make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    ur_event_handle_t events[50];
    uint64_t latest = clock_now();
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        assert_success(i % 3 ? launch_one(queue, adder, &events[i])
                             : urEnqueueEventsWait(queue, 0, NULL, &events[i]));
    }
    assert_success(urQueueFinish(queue));
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        uint64_t start = time_of(events[i], UR_PROFILING_INFO_COMMAND_START);
        assert_in_range(start, latest, clock_now());
        latest = time_of(events[i], UR_PROFILING_INFO_COMMAND_END);
        assert_in_range(latest, start, clock_now());
        assert_success(urEventRelease(events[i]));
    }
    assert_success(urQueueRelease(queue));
}

struct worker {
    pthread_t thread;
    ur_queue_handle_t shared;
    ur_queue_handle_t own;
    uint32_t *word;
    unsigned failures;
};

static void *work(void *argument) {
    struct worker *worker = argument;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        ur_event_handle_t event = NULL;
        uint32_t back = 0;
        worker->failures +=
            launch_one(worker->own, adder, NULL) || launch_one(worker->shared, adder, &event) ||
            urEventWait(1, &event) || urEventRelease(event) ||
            urEnqueueUSMFill(worker->shared, worker->word, 4, &round, 4, 0, NULL, NULL) ||
            urQueueFinish(worker->shared) ||
            urEnqueueUSMMemcpy(worker->shared, true, &back, worker->word, 4, 0, NULL, NULL) ||
            back != round;
    }
    return NULL;
}

static void threads_share_a_queue_and_a_kernel(void **state) {
    (void)state;
    uint32_t *own_words = allocate(THREAD_COUNT * sizeof(*own_words));
    for (int in_order = 0; in_order < 2; in_order++) {
        ur_queue_handle_t queue =
            make_queue(in_order ? 0 : UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        struct worker workers[THREAD_COUNT];
        for (int i = 0; i < THREAD_COUNT; i++) {
            workers[i] =
                (struct worker){.shared = queue, .own = make_queue(0), .word = own_words + i};
            assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
        }
        unsigned failures = 0;
        for (int i = 0; i < THREAD_COUNT; i++) {
            pthread_join(workers[i].thread, NULL);
            failures += workers[i].failures;
            assert_success(urQueueFinish(workers[i].own));
            assert_success(urQueueRelease(workers[i].own));
        }
        assert_int_equal(failures, 0);
        assert_success(urQueueRelease(queue));
    }
    assert_int_equal(read_word(words), 2 * 2 * THREAD_COUNT * ROUNDS);
    assert_success(urUSMFree(fixture.context, own_words));
}

// The driver can hang if it is released too soon after its last kernel.
static void intels_queue_is_kept_for_the_next(void **state) {
    (void)state;
    ur_platform_handle_t platform = NULL;
    char vendor[256];
    assert_success(
        urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_PLATFORM, sizeof platform, &platform, NULL));
    assert_success(
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_VENDOR_NAME, sizeof vendor, vendor, NULL));
    for (int round = 0; round < 6; round++) {
        watch.queues = round == 2 ? 0 : watch.queues;
        bool is_timed = round % 2;
        ur_queue_handle_t queue = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                             (is_timed ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0));
        ur_event_handle_t event = NULL;
        uint64_t end = 0;
        assert_success(launch_one(queue, adder, &event));
        assert_success(urQueueFinish(queue));
        assert_int_equal(
            urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, sizeof end, &end, NULL),
            is_timed ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
        assert_success(urEventRelease(event));
        assert_success(urQueueRelease(queue));
    }
    assert_int_equal(read_word(words), 6);
    assert_int_equal(watch.queues, strstr(vendor, "Intel") ? 0 : 4);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int run_queue_tests(void) {
    const struct CMUnitTest queues[] = {
        TEST(launch_and_wait_repeats_nothing),
        TEST(a_wrong_argument_is_named),
        TEST(a_small_copy_keeps_its_place_behind_a_kernel),
        TEST(a_large_copy_keeps_its_place_and_every_byte),
        TEST(a_copy_sees_what_a_host_task_wrote_to_pageable_memory),
        TEST(a_marker_whose_events_have_ended_waits_for_nothing_else),
        TEST(times_keep_their_order_after_a_slow_enqueue),
        TEST(times_keep_the_order_of_the_work),
        TEST(a_queue_without_profiling_records_a_time_in_its_place),
        TEST(intels_queue_is_kept_for_the_next),
        TEST(threads_share_a_queue_and_a_kernel),
    };
    return cmocka_run_group_tests(queues, NULL, NULL);
}
