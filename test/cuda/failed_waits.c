// Work that is not known to have ended, after the driver has failed a call.
#include "test/cuda/harness.h"

#include <unistd.h>

static void fail_calls(const char *prefix, bool is_lasting) {
    control->plan_failure(&(struct simulator_failure){
        .prefix = prefix, .result = CUDA_ERROR_UNKNOWN, .lasting = is_lasting});
}

TEST(memory_is_not_reused_until_a_wait_succeeds) {
    assert_int_equal(setenv("YOKE_MEMORY_CACHE", "3MiB", 1), 0);
    start();
    void *first = disown(new_usm(UR_USM_TYPE_DEVICE, NULL, 2 * MIB));
    void *second = disown(new_usm(UR_USM_TYPE_DEVICE, NULL, 2 * MIB));
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    control->pause(true);
    OK(urEnqueueUSMFill(queue, first, 1, "", WORD, NO_EVENTS));
    OK(urEnqueueUSMFill(queue, second, 1, "", WORD, NO_EVENTS));
    fail_calls("cuStreamSynchronize", true);
    // The driver's free would wait for the paused work.
    alarm(5);
    OK(urUSMFree(fixture.context, first));
    OK(urUSMFree(fixture.context, second));
    void *third = new_usm(UR_USM_TYPE_DEVICE, NULL, 2 * MIB);
    alarm(0);
    control->plan_failure(&(struct simulator_failure){0});
    control->pause(false);
    assert_ptr_not_equal(third, first);
    assert_ptr_not_equal(third, second);
    REFUSED(ADAPTER_SPECIFIC, urQueueFinish(queue));
    OK(urQueueFinish(queue));
}

// The program would tell the other side that it may reuse the memory.
TEST(exportable_memory_is_not_freed_until_a_wait_succeeds) {
    start();
    void *memory = NULL;
    OK(urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, 0, WORD,
                                              UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, &memory));
    control->pause(true);
    OK(urEnqueueUSMFill(fixture.queue, memory, 1, "", WORD, NO_EVENTS));
    fail_calls("cuStreamSynchronize", true);
    REFUSED(ADAPTER_SPECIFIC,
            urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory));
    control->plan_failure(&(struct simulator_failure){0});
    control->pause(false);
    REFUSED(ADAPTER_SPECIFIC, urQueueFinish(fixture.queue));
    OK(urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory));
}

TEST(what_a_failed_enqueue_started_has_ended) {
    start();
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(word), U32(1));
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    control->set_kernel_time(50000000);
    OK(LAUNCH(queue, kernel, .global = {1}));
    OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
    fail_calls("cuEventRecord", false);
    REFUSED(ADAPTER_SPECIFIC, LAUNCH(queue, kernel, .global = {1}, .event = new_event()));
    CONTAINS(last_error(), "recording an event");
    assert_int_equal(*word, 2);
}

TEST(a_launch_that_the_driver_refused_waits_for_nothing) {
    start();
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    OK(LAUNCH(fixture.queue, kernel, .global = {1}));
    uint64_t waits = control->calls("cuStreamSynchronize");
    fail_calls("cuLaunch", false);
    REFUSED(ADAPTER_SPECIFIC, LAUNCH(fixture.queue, kernel, .global = {1}));
    assert_int_equal(control->calls("cuStreamSynchronize"), waits);
}
