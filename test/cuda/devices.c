// Several devices, and their memory.
#include "test/cuda/harness.h"

#include <pthread.h>

#define WORDS 4096
#define ROUNDS 20

TEST(only_a_used_device_gets_a_vendor_context) {
    CONFIGURE(DEVICES, 4);
    open_device(2);
    ur_device_handle_t devices[4];
    OK(urDeviceGet(fixture.platform, UR_DEVICE_TYPE_ALL, 4, devices, NULL));
    for (size_t i = 0; i < 4; i++) {
        CONTAINS(QUERY_TEXT(urDeviceGetInfo, devices[i], UR_DEVICE_INFO_NAME), "Simulated GPU");
        assert_int_equal(
            QUERY(uint32_t, urDeviceGetInfo, devices[i], UR_DEVICE_INFO_MAX_COMPUTE_UNITS), 4);
    }
    fixture.context = new_context(4, devices);
    assert_int_equal(census().contexts, 0);

    fixture.queue = new_queue(IN_ORDER);
    uint32_t *words = new_usm(UR_USM_TYPE_HOST, NULL, 8 * WORD);
    new_usm(UR_USM_TYPE_SHARED, NULL, WORD);
    new_words(1);
    new_buffer("four", 4);
    ur_kernel_handle_t kernel = new_kernel(new_suite_program(fixture.context), "count_from");
    run(SET_ARGUMENTS(kernel, POINTER(words), U32(3)), 8, 0);
    OK(urQueueFinish(fixture.queue));
    WORDS_ARE(words, 8, 3, 1);
    release_kept();
    assert_int_equal(census().contexts, 1);
    assert_true(census().has_context[2]);
}

struct side {
    ur_context_handle_t context;
    ur_device_handle_t device;
    ur_device_handle_t other_device;
    ur_queue_handle_t queue;
    uint32_t value;
    unsigned right_rounds;
};

static bool belongs_to(const struct side *side, const void *memory, ur_device_handle_t device) {
    ur_device_handle_t owner = NULL;
    urUSMGetMemAllocInfo(side->context, memory, UR_USM_ALLOC_INFO_DEVICE, sizeof owner, &owner,
                         NULL);
    return owner == device;
}

static void *fill_and_cross_copy(void *argument) {
    struct side *side = argument;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t value = side->value + round;
        uint32_t result[WORDS] = {0};
        void *near = NULL;
        void *far = NULL;
        size_t size = sizeof result;
        bool failed = urUSMDeviceAlloc(side->context, side->device, NULL, NULL, size, &near) ||
                      urUSMDeviceAlloc(side->context, side->other_device, NULL, NULL, size, &far) ||
                      urEnqueueUSMFill(side->queue, near, WORD, &value, size, NO_EVENTS) ||
                      urEnqueueUSMMemcpy(side->queue, false, far, near, size, NO_EVENTS) ||
                      urEnqueueUSMMemcpy(side->queue, true, result, far, size, NO_EVENTS) ||
                      !belongs_to(side, near, side->device) ||
                      !belongs_to(side, far, side->other_device) ||
                      urUSMFree(side->context, near) || urUSMFree(side->context, far);
        side->right_rounds += !failed && result[0] == value && result[WORDS - 1] == value;
    }
    return NULL;
}

TEST(two_threads_work_across_two_devices) {
    start();
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    struct side sides[2];
    pthread_t threads[2];
    for (uint32_t i = 0; i < 2; i++) {
        sides[i] = (struct side){context,        devices[i],
                                 devices[1 - i], new_queue_on(context, devices[i], IN_ORDER),
                                 1000 * (i + 1), 0};
        assert_int_equal(pthread_create(&threads[i], NULL, fill_and_cross_copy, &sides[i]), 0);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(sides[0].right_rounds, ROUNDS);
    assert_int_equal(sides[1].right_rounds, ROUNDS);
    assert_int_equal(census().contexts, 2);
}

TEST(running_out_of_memory_is_not_fatal) {
    CONFIGURE(MEMORY_MIB, 64);
    start();
    void *blocks[64];
    uint32_t count = 0;
    ur_result_t result;
    while ((result = try_allocate(UR_USM_TYPE_DEVICE, NULL, 3 * MIB, &blocks[count])) == 0) {
        OK(urEnqueueUSMFill(fixture.queue, blocks[count], WORD, &count, 3 * MIB, NO_EVENTS));
        count++;
    }
    assert_int_equal(result, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    CONTAINS(last_error(), is_hip() ? "hipErrorOutOfMemory" : "CUDA_ERROR_OUT_OF_MEMORY");
    // Each takes two pages of 2 MiB.
    assert_in_range(count, 15, 16);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(download_word(blocks[i]), i);
        assert_int_equal(download_word((uint32_t *)blocks[i] + 3 * MIB / WORD - 1), i);
        OK(urUSMFree(fixture.context, blocks[i]));
    }
    assert_true(DEVICE_INFO(size_t, GLOBAL_MEM_FREE) >= 60 * MIB);
    new_usm(UR_USM_TYPE_DEVICE, NULL, 60 * MIB);
}

TEST(system_memory_is_not_claimed_without_pageable_access) {
    start();
    assert_int_equal(
        DEVICE_INFO(ur_device_usm_access_capability_flags_t, USM_SYSTEM_SHARED_SUPPORT), 0);
}

TEST(system_memory_is_claimed_with_pageable_access) {
    CONFIGURE(PAGEABLE_ACCESS, 1);
    start();
    assert_true(DEVICE_INFO(ur_device_usm_access_capability_flags_t, USM_SYSTEM_SHARED_SUPPORT) &
                UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS);
    uint32_t *words = scratch(8 * WORD);
    run(KERNEL("count_from", POINTER(words), U32(1)), 8, 0);
    OK(urQueueFinish(fixture.queue));
    WORDS_ARE(words, 8, 1, 1);
}

TEST(a_prefetch_goes_the_way_that_was_asked) {
    start();
    void *shared = new_usm(UR_USM_TYPE_SHARED, NULL, KIB);
    OK(urEnqueueUSMPrefetch(fixture.queue, shared, KIB, UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST,
                            NO_EVENTS));
    assert_true(control->has_prefetched_to_host());
    OK(urEnqueueUSMPrefetch(fixture.queue, shared, KIB, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE,
                            NO_EVENTS));
    assert_false(control->has_prefetched_to_host());
}

TEST(hints_that_the_driver_refuses_are_dropped) {
    start();
    void *shared = new_usm(UR_USM_TYPE_SHARED, NULL, KIB);
    ur_event_handle_t *events[] = {new_event(), new_event()};
    struct simulator_failure failure = {"cuMemPrefetch", 0, CUDA_ERROR_INVALID_DEVICE, true};
    control->plan_failure(&failure);
    OK(urEnqueueUSMPrefetch(fixture.queue, shared, KIB, 0, 0, NULL, events[0]));
    assert_int_equal(control->failures(), 1);
    failure.prefix = "cuMemAdvise";
    control->plan_failure(&failure);
    OK(urEnqueueUSMAdvise(fixture.queue, shared, KIB, UR_USM_ADVICE_FLAG_SET_READ_MOSTLY,
                          events[1]));
    assert_int_equal(control->failures(), 1);
    OK(urEventWait(1, events[0]));
    OK(urEventWait(1, events[1]));
}
