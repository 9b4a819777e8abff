// Residency, local memory, time, and what a launch costs in driver calls.
#include "test/cuda/harness.h"
#include "util/untimed_launch.h"

#include <malloc.h>

#define LAUNCHES 10000
#define DAY 86400000000000

static uint32_t resident_groups(ur_kernel_handle_t kernel, size_t x, size_t y, size_t local_bytes) {
    uint32_t count = UINT32_MAX;
    OK(urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, y > 1 ? 2 : 1,
                                               (size_t[]){x, y}, local_bytes, &count));
    return count;
}

static ur_result_t launch_together(ur_kernel_handle_t kernel, size_t groups) {
    return LAUNCH(fixture.queue, kernel, .global = {groups * 256}, .local = {256},
                  .is_cooperative = true);
}

TEST(the_cooperative_count_is_for_the_whole_device) {
    start();
    uint32_t *ring = new_words(13 * 256);
    ur_kernel_handle_t kernel = KERNEL("pass_round", POINTER(ring), LOCAL(WORD), U32(1));
    assert_int_equal(resident_groups(kernel, 256, 1, WORD), 12);
    assert_int_equal(resident_groups(kernel, 16, 16, WORD), 12);
    assert_int_equal(resident_groups(kernel, 1024, 1, WORD), 4);
    assert_int_not_equal(launch_together(kernel, 13), UR_RESULT_SUCCESS);
    CONTAINS(last_error(), "12");
    OK(launch_together(kernel, 12));
    assert_true(last_launch()->shape.cooperative);
    WORDS_ARE(download(ring, 11 * 256 * WORD), 11 * 256, 257, 1);
}

TEST(the_cooperative_count_follows_local_memory) {
    CONFIGURE(SHARED_OPTIN_BYTES, 65536);
    start();
    uint32_t *ring = new_words(12 * 256);
    static const size_t cases[][2] = {{16 * KIB, 12}, {24 * KIB, 8}, {64 * KIB, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ur_kernel_handle_t kernel = KERNEL("pass_round", POINTER(ring), LOCAL(cases[i][0]), U32(1));
        assert_int_equal(resident_groups(kernel, 256, 1, cases[i][0]), cases[i][1]);
        assert_int_equal(resident_groups(kernel, 256, 1, 64 * KIB + 1), 0);
        OK(launch_together(kernel, cases[i][1]));
        assert_int_not_equal(launch_together(kernel, cases[i][1] + 1), UR_RESULT_SUCCESS);
    }
}

TEST(cooperative_launch_is_not_claimed_without_the_driver) {
    CONFIGURE(COOPERATIVE, 0);
    start();
    assert_false(DEVICE_INFO(ur_kernel_launch_properties_flags_t, KERNEL_LAUNCH_CAPABILITIES) &
                 UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(256)), U32(1));
    uint32_t count = 0;
    REFUSED(UNSUPPORTED_FEATURE, urKernelSuggestMaxCooperativeGroupCount(
                                     kernel, fixture.device, 1, (size_t[]){256}, 0, &count));
    REFUSED(UNSUPPORTED_FEATURE, launch_together(kernel, 1));
}

TEST(large_local_memory_needs_no_setting) {
    start();
    uint64_t limit = DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE);
    assert_int_equal(limit, is_hip() ? 64 * KIB : 227 * KIB);
    uint32_t size = is_hip() ? 60 * KIB : 100 * KIB;
    uint32_t *intact = new_words(1);
    run(KERNEL("use_local_memory", POINTER(intact), LOCAL(size), U32(size / WORD)), 32, 32);
    assert_int_equal(download_word(intact), size / WORD);

    ur_kernel_handle_t kernel = KERNEL("use_local_memory", POINTER(intact), LOCAL(300000), U32(1));
    REFUSED(OUT_OF_RESOURCES, LAUNCH(fixture.queue, kernel, .global = {32}, .local = {32}));
    CONTAINS(last_error(), "300000");
    CONTAINS(last_error(), is_hip() ? "65536" : "232448");
}

static void check_short_kernel(ur_queue_handle_t queue, ur_kernel_handle_t kernel) {
    ur_event_handle_t *event = new_event();
    control->set_kernel_time(DAY / 24);
    OK(LAUNCH(queue, kernel, .global = {1}));
    control->set_kernel_time(10000);
    OK(LAUNCH(queue, kernel, .global = {1}, .event = event));
    ur_event_handle_t *later = new_event();
    control->set_kernel_time(3000000);
    OK(LAUNCH(queue, kernel, .global = {1}));
    OK(LAUNCH(queue, kernel, .global = {1}, .event = later));
    advance_clock(DAY / 24);
    OK(urEventWait(1, later));

    uint64_t times[4];
    for (ur_profiling_info_t i = 0; i <= UR_PROFILING_INFO_COMMAND_END; i++) {
        times[i] = QUERY(uint64_t, urEventGetProfilingInfo, *event, i);
        assert_true(i == 0 || times[i - 1] <= times[i]);
    }
    assert_in_range(times[UR_PROFILING_INFO_COMMAND_END] - times[UR_PROFILING_INFO_COMMAND_START],
                    8000, 12000);
    // Counted in a float from a day ago, these 3 ms would come out as 0 or 8.
    assert_in_range(
        QUERY(uint64_t, urEventGetProfilingInfo, *later, UR_PROFILING_INFO_COMMAND_START) -
            times[UR_PROFILING_INFO_COMMAND_END],
        2000000, 4000000);
}

// The durations are the simulated clock's, and do not depend on this machine's speed.
TEST(times_stay_exact_a_day_after_start) {
    start();
    ur_queue_handle_t queue = new_queue(PROFILING);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    check_short_kernel(queue, kernel);
    advance_clock(DAY);
    check_short_kernel(queue, kernel);
}

static void launch_many(ur_kernel_handle_t kernel, bool with_events) {
    for (unsigned i = 0; i < LAUNCHES; i++) {
        ur_event_handle_t event = NULL;
        OK(LAUNCH(fixture.queue, kernel, .global = {1}, .event = with_events ? &event : NULL));
        if (with_events) {
            OK(urEventRelease(event));
        }
    }
    OK(urQueueFinish(fixture.queue));
}

static size_t heap_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(an_unbatched_launch_without_an_event_is_one_driver_call) {
    assert_int_equal(setenv("YOKE_BATCH", "off", 1), 0);
    start();
    uint32_t *count = new_words(1);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(count), U32(1));
    run(kernel, 1, 0);
    OK(urQueueFinish(fixture.queue));
    size_t heap = heap_in_use();
    uint64_t other_calls = control->calls("cu") - control->calls("cuCtx");
    uint64_t event_calls = control->calls("cuEvent");

    launch_many(kernel, false);
    assert_int_equal(control->calls("cuEvent"), event_calls);
    assert_in_range(control->calls("cu") - control->calls("cuCtx") - other_calls, LAUNCHES,
                    LAUNCHES + 1);
    // Less than a byte a launch, which leaves room for the allocator's own caches.
    assert_in_range(heap_in_use(), 0, heap + LAUNCHES - 1);
    assert_int_equal(download_word(count), LAUNCHES + 1);
}

TEST(no_event_is_created_after_warm_up) {
    start();
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    launch_many(kernel, true);
    uint64_t created = control->calls("cuEventCreate");
    launch_many(kernel, true);
    assert_int_equal(control->calls("cuEventCreate"), created);
    assert_int_equal(control->calls("cuEventDestroy"), 0);
    assert_in_range(created, 1, LAUNCHES / 10);
}

TEST(a_launch_that_the_tracing_layer_passes_over_is_not_timed) {
    start();
    ur_queue_handle_t queue = new_queue(PROFILING);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    assert_true(
        QUERY(ur_bool_t, urDeviceGetInfo, fixture.device, DEVICE_INFO_TAKES_UNTIMED_LAUNCHES));
    ur_event_handle_t *event = new_event();
    uint64_t records = control->calls("cuEventRecord");
    OK(urEnqueueKernelLaunch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 1,
                             &(ur_kernel_launch_property_t){.id = LAUNCH_PROPERTY_ID_UNTIMED}, 0,
                             NULL, event));
    OK(urEventWait(1, event));
    assert_int_equal(control->calls("cuEventRecord") - records, 1);
}

TEST(a_wait_for_the_events_of_one_stream_is_one_driver_call) {
    assert_int_equal(setenv("YOKE_BATCH", "off", 1), 0);
    start();
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    ur_event_handle_t events[20];
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        ur_event_handle_t *event = new_event();
        OK(LAUNCH(fixture.queue, kernel, .global = {1}, .event = event));
        events[i] = *event;
    }
    uint64_t waits = control->calls("cuEventSynchronize");
    OK(urEventWait(COUNT_OF(events), events));
    assert_int_equal(control->calls("cuEventSynchronize") - waits, 1);
}
