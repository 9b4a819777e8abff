// Which copies are staged and which fills take the kernel, and what happens when they cannot.
#include "test/conformance/fixture/gate.h"
#include "test/cuda/harness.h"

#include <pthread.h>
#include <sched.h>

#define LARGE (4 * MIB)

static uint8_t *memory;
static uint64_t copies_so_far;

static void start_with_threads(const char *threads) {
    assert_int_equal(setenv("YOKE_STAGING_THREADS", threads, 1), 0);
    start();
    memory = new_usm(UR_USM_TYPE_DEVICE, NULL, LARGE);
}

static ur_result_t copy(void *to, const void *from, size_t size) {
    return urEnqueueUSMMemcpy(fixture.queue, true, to, from, size, NO_EVENTS);
}

// Copies to the device and back, and gives whether that took more than a driver's copy each way.
static bool is_staged(size_t size) {
    uint8_t *source = random_bytes(size);
    uint64_t before = control->calls("cuMemcpy");
    OK(copy(memory, source, size));
    SAME_BYTES(download(memory, size), source, size);
    return control->calls("cuMemcpy") - before > 2;
}

TEST(chosen_threads_stage_the_first_large_copy_and_are_bounded) {
    start_with_threads("2");
    assert_false(is_staged(LARGE - 1));
    assert_int_equal(control->calls("cuMemHostAlloc"), 0);
    assert_int_equal(count_sleeping_threads("yoke-copy"), 0);
    for (int round = 0; round < 3; round++) {
        assert_true(is_staged(LARGE));
        assert_int_equal(control->calls("cuMemHostAlloc"), 1);
        assert_true(EVENTUALLY(count_sleeping_threads("yoke-copy") == 1));
    }
}

TEST(staging_uses_no_stream_but_the_queues) {
    start_with_threads("4");
    uint64_t streams = control->calls("cuStreamCreate");
    assert_true(is_staged(LARGE));
    assert_int_equal(control->calls("cuStreamCreate"), streams);
}

TEST(left_to_itself_staging_starts_once_it_would_have_paid) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2) {
        unsupported("staging needs two cores");
    }
    start_with_threads("0");
    uint8_t *source = random_bytes(LARGE);
    size_t copies = 0;
    for (; control->calls("cuMemHostAlloc") == 0; copies++) {
        assert_in_range(copies, 0, 24);
        OK(copy(memory, source, LARGE));
    }
    assert_in_range(copies, 9, 24);
    SAME_BYTES(download(memory, LARGE), source, LARGE);
}

static void *submit_a_marker(void *unused) {
    urEnqueueEventsWait(fixture.queue, NO_EVENTS);
    return unused;
}

TEST(a_read_back_from_an_idle_queue_waits_once) {
    start_with_threads("0");
    OK(copy(memory, &(uint32_t){7}, WORD));
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, submit_a_marker, NULL), 0);
    pthread_join(other, NULL);
    OK(urQueueFinish(fixture.queue));
    uint64_t waits = control->calls("cuStreamSynchronize");
    uint32_t word = 0;
    OK(copy(&word, memory, WORD));
    assert_int_equal(word, 7);
    assert_int_equal(control->calls("cuStreamSynchronize") - waits, 1);
}

TEST(rows_with_gaps_are_staged) {
    start_with_threads("4");
    uint8_t *source = random_bytes(2 * LARGE);
    OK(urEnqueueUSMMemcpy2D(fixture.queue, true, memory, KIB, source, 2 * KIB, KIB, LARGE / KIB,
                            NO_EVENTS));
    assert_int_equal(control->calls("cuMemHostAlloc"), 1);
    SAME_BYTES(download(memory + LARGE - KIB, KIB), source + 2 * LARGE - 2 * KIB, KIB);
}

TEST(staging_can_be_turned_off) {
    assert_int_equal(setenv("YOKE_STAGED_COPIES", "off", 1), 0);
    start_with_threads("4");
    assert_false(is_staged(LARGE));
    assert_int_equal(count_sleeping_threads("yoke-copy"), 0);
}

TEST(memory_of_other_libraries_is_not_staged) {
    start_with_threads("4");
    void *pinned = NULL;
    CUdeviceptr on_device = 0;
    CUdeviceptr managed = 0;
    assert_int_equal(cuda.cuMemHostAlloc(&pinned, LARGE, 0), CUDA_SUCCESS);
    assert_int_equal(cuda.cuMemAlloc_v2(&on_device, LARGE), CUDA_SUCCESS);
    assert_int_equal(cuda.cuMemAllocManaged(&managed, LARGE, 1), CUDA_SUCCESS);
    void *foreign[] = {pinned, (void *)on_device, (void *)managed};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        uint64_t before = control->calls("cuMemcpy");
        OK(copy(foreign[i], memory, LARGE));
        OK(copy(memory, foreign[i], LARGE));
        assert_int_equal(control->calls("cuMemcpy") - before, 2);
    }
    cuda.cuMemFreeHost(pinned);
    cuda.cuMemFree_v2(on_device);
    cuda.cuMemFree_v2(managed);
}

static ur_exp_command_buffer_handle_t new_ordered_command_buffer(void) {
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isInOrder = true};
    ur_exp_command_buffer_handle_t buffer = NULL;
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, &buffer));
    return buffer;
}

static void append_copy(ur_exp_command_buffer_handle_t buffer, void *to, const void *from,
                        size_t size) {
    OK(urCommandBufferAppendUSMMemcpyExp(buffer, to, from, size, 0, NULL, 0, NULL, NULL, NULL,
                                         NULL));
}

TEST(a_command_buffers_large_copies_are_staged_at_each_run) {
    start_with_threads("4");
    uint8_t *source = scratch(LARGE);
    uint8_t *result = scratch(LARGE);
    uint8_t *between = new_usm(UR_USM_TYPE_DEVICE, NULL, LARGE);
    ur_exp_command_buffer_handle_t buffer = new_ordered_command_buffer();
    append_copy(buffer, memory, source, LARGE);
    // These two stay a graph.
    append_copy(buffer, between, memory, LARGE / 2);
    append_copy(buffer, between + LARGE / 2, memory + LARGE / 2, LARGE / 2);
    append_copy(buffer, result, between, LARGE);
    OK(urCommandBufferFinalizeExp(buffer));
    for (int value = 1; value <= 2; value++) {
        memset(source, value, LARGE);
        uint64_t before = control->calls("cuMemcpy");
        OK(urEnqueueCommandBufferExp(fixture.queue, buffer, NO_EVENTS));
        OK(urQueueFinish(fixture.queue));
        SAME_BYTES(result, source, LARGE);
        assert_true(control->calls("cuMemcpy") - before > 4);
        assert_int_equal(control->calls("cuGraphLaunch"), value);
    }
    OK(urCommandBufferReleaseExp(buffer));
}

static uint64_t waits_so_far;

static void *submit_and_raise_flag(void *gate) {
    if (EVENTUALLY(control->calls("cuStreamSynchronize") > waits_so_far)) {
        urEnqueueEventsWait(fixture.queue, NO_EVENTS);
    }
    raise_flag(*(struct gate *)gate);
    return NULL;
}

TEST(a_command_buffers_staged_copy_keeps_no_other_submitter) {
    start_with_threads("4");
    uint8_t *source = random_bytes(LARGE);
    ur_exp_command_buffer_handle_t buffer = new_ordered_command_buffer();
    append_copy(buffer, new_words(1), memory, WORD);
    append_copy(buffer, memory, source, LARGE);
    OK(urCommandBufferFinalizeExp(buffer));
    struct gate gate = new_gate();
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}));
    waits_so_far = control->calls("cuStreamSynchronize");
    pthread_t submitter;
    assert_int_equal(pthread_create(&submitter, NULL, submit_and_raise_flag, &gate), 0);
    ur_result_t result = urEnqueueCommandBufferExp(fixture.queue, buffer, NO_EVENTS);
    pthread_join(submitter, NULL);
    OK(result);
    assert_true(control->calls("cuStreamSynchronize") > waits_so_far);
    open_gate(gate, fixture.queue);
    SAME_BYTES(download(memory, LARGE), source, LARGE);
    OK(urCommandBufferReleaseExp(buffer));
}

TEST(the_driver_copies_when_staging_lacks_a_resource) {
    static const char *const calls[] = {"cuMemHostAlloc", "cuEventCreate"};
    start_with_threads("4");
    struct simulator_census before = census();
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        describe_case("%s fails", calls[i]);
        control->plan_failure(
            &(struct simulator_failure){calls[i], 2 * i, CUDA_ERROR_OUT_OF_MEMORY, true});
        assert_false(is_staged(LARGE));
        assert_int_equal(census().allocations, before.allocations);
        assert_int_equal(census().streams, before.streams);
        assert_int_equal(census().events, before.events);
    }
    control->plan_failure(&(struct simulator_failure){.prefix = "cu"});
    assert_true(is_staged(LARGE));
}

TEST(a_failure_midway_is_reported_and_passes) {
    static const char *const calls[] = {"cuMemcpy", "cuEventRecord", "cuEventQuery"};
    start_with_threads("4");
    uint8_t *pageable = scratch(LARGE);
    for (size_t i = 0; i < 2 * COUNT_OF(calls); i++) {
        describe_case("%s fails on the way %s", calls[i / 2], i % 2 ? "up" : "down");
        control->plan_failure(
            &(struct simulator_failure){calls[i / 2], 2, CUDA_ERROR_OUT_OF_MEMORY, false});
        REFUSED(OUT_OF_DEVICE_MEMORY,
                i % 2 ? copy(memory, pageable, LARGE) : copy(pageable, memory, LARGE));
        assert_true(is_staged(LARGE));
    }
}

static void check_wide_fill(void) {
    const size_t period = 24;
    const size_t size = period * 5000;
    uint8_t *pattern = random_bytes(period);
    OK(urEnqueueUSMFill(fixture.queue, memory + 1, period, pattern, size, NO_EVENTS));
    uint8_t *found = download(memory + 1, size);
    SAME_BYTES(found, pattern, period);
    SAME_BYTES(found + period, found, size - period);
}

TEST(a_wide_fill_is_one_launch_of_a_kernel_that_loads_once) {
    start_with_threads("0");
    OK(urEnqueueUSMFill(fixture.queue, memory, WORD, "abcd", LARGE, NO_EVENTS));
    OK(urQueueFinish(fixture.queue));
    assert_int_equal(census().modules, 0);
    check_wide_fill();
    check_wide_fill();
    assert_int_equal(control->calls("cuModuleLoad"), is_hip() ? 0 : 1);
    assert_int_equal(control->calls("cuLaunchKernel"), is_hip() ? 0 : 2);
}

TEST(the_first_wide_fill_waits_for_no_kernel) {
    start_with_threads("0");
    struct gate gate = new_gate();
    ur_queue_handle_t busy = new_queue(IN_ORDER);
    OK(LAUNCH(busy, gate.kernel, .global = {1}));
    uint64_t loads = control->calls("cuModuleLoad");
    check_wide_fill();
    open_gate(gate, busy);
    assert_int_equal(control->calls("cuModuleLoad") - loads, is_hip() ? 0 : 1);
    uint64_t launches = control->calls("cuLaunchKernel");
    check_wide_fill();
    assert_int_equal(control->calls("cuLaunchKernel") - launches, is_hip() ? 0 : 1);
}

static void *ask_and_raise_flag(void *gate) {
    if (EVENTUALLY(control->calls("cuMemcpy") > copies_so_far)) {
        urQueueGetInfo(fixture.queue, UR_QUEUE_INFO_EMPTY, sizeof(ur_bool_t), &(ur_bool_t){0},
                       NULL);
    }
    raise_flag(*(struct gate *)gate);
    return NULL;
}

TEST(no_query_waits_for_the_only_submitters_read_back) {
    start_with_threads("0");
    struct gate gate = new_gate();
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}));
    copies_so_far = control->calls("cuMemcpy");
    pthread_t asker;
    assert_int_equal(pthread_create(&asker, NULL, ask_and_raise_flag, &gate), 0);
    ur_result_t result = copy(&(uint32_t){0}, memory, WORD);
    pthread_join(asker, NULL);
    OK(result);
    open_gate(gate, fixture.queue);
}

TEST(copies_fill_when_the_kernel_does_not_load) {
    start_with_threads("0");
    control->plan_failure(
        &(struct simulator_failure){"cuModuleLoad", 0, CUDA_ERROR_INVALID_PTX, true});
    check_wide_fill();
    check_wide_fill();
    assert_int_equal(control->failures(), is_hip() ? 0 : 1);
    assert_int_equal(control->calls("cuLaunchKernel"), 0);
}
