// The validation layer when it has no memory for its records.
#include "test/cuda/harness.h"
#include "test/faults/heap.h"

static bool layer_lacked_memory;

// Makes the call with each of its allocations failing in turn, until it has succeeded with none.
static void fail_each_allocation(ur_result_t (*call)(void), void (*check)(void)) {
    layer_lacked_memory = false;
    for (uint64_t skipped = 0, failures = 1; failures > 0; skipped++) {
        heap_plan_failure(skipped, false);
        ur_result_t result = call();
        heap_end_failures();
        failures = heap_failures();
        if (result == UR_RESULT_SUCCESS) {
            check();
        } else if (strstr(last_error(), "validation has no host memory")) {
            assert_int_equal(result, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
            layer_lacked_memory = true;
        }
    }
}

static void start_validated(void) {
    setenv("YOKE_VALIDATE", "on", 1);
    start();
    heap_interpose();
}

static ur_mem_handle_t buffer;

static ur_result_t make_buffer(void) {
    return urMemBufferCreate(fixture.context, 0, WORD, NULL, &buffer);
}

static void check_buffer_is_known(void) {
    OK(urMemRelease(buffer));
    REFUSED(INVALID_MEM_OBJECT, urMemRelease(buffer));
    CONTAINS(last_error(), "hMem: the");
}

TEST(an_object_is_recorded_or_not_made) {
    start_validated();
    // The thread may have some records in reserve.
    for (int i = 0; i < 100 && !layer_lacked_memory; i++) {
        fail_each_allocation(make_buffer, check_buffer_is_known);
    }
    assert_true(layer_lacked_memory);
}

static void *memory;

static ur_result_t allocate(void) {
    return urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, WORD, &memory);
}

static ur_result_t allocate_in_order(void) {
    return urEnqueueUSMDeviceAllocExp(fixture.queue, NULL, WORD, NULL, 0, NULL, &memory, NULL);
}

static void check_memory_is_known(void) {
    REFUSED(INVALID_SIZE, urEnqueueUSMFill(fixture.queue, memory, 1, "", 2 * WORD, NO_EVENTS));
    CONTAINS(last_error(), "reach past the end");
    OK(urUSMFree(fixture.context, memory));
}

// The first of each leaves nothing but the layer's own allocations to fail.
TEST(an_allocation_is_recorded_or_not_made) {
    start_validated();
    fail_each_allocation(allocate, check_memory_is_known);
    fail_each_allocation(allocate, check_memory_is_known);
    assert_true(layer_lacked_memory);
    fail_each_allocation(allocate_in_order, check_memory_is_known);
    fail_each_allocation(allocate_in_order, check_memory_is_known);
    assert_true(layer_lacked_memory);
}

static ur_kernel_handle_t kernel;

static ur_result_t set_last_argument(void) {
    return try_set_argument(kernel, 2, U32(1));
}

static void check_arguments_are_known(void) {
    REFUSED(INVALID_KERNEL_ARGS, LAUNCH(fixture.queue, kernel, .global = {1}));
    CONTAINS(last_error(), "urEnqueueKernelLaunch: argument 0");
}

TEST(an_argument_is_recorded_or_refused) {
    start_validated();
    kernel = new_kernel(suite_program(), "echo_pair");
    fail_each_allocation(set_last_argument, check_arguments_are_known);
    assert_true(layer_lacked_memory);
}
