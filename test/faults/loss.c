// A device that is lost while work, waiters and callbacks are pending, in a context that it shares
// with another.
#include "test/cuda/harness.h"

#include <pthread.h>
#include <stdatomic.h>

#define LOST UR_RESULT_ERROR_DEVICE_LOST

static struct {
    ur_device_handle_t spared;
    ur_queue_handle_t queues[2]; // The kernel's, and one that waits for it.
    ur_event_handle_t events[2];
    uint32_t *memory;
    ur_kernel_handle_t kernel;
    uint64_t objects;
} doomed;

// Leaves the driver paused, ahead of the fault.
static void prepare_loss(void) {
    open_device(0);
    doomed.objects = live_objects();
    doomed.spared = second_device();
    fixture.context = new_context(2, (ur_device_handle_t[]){fixture.device, doomed.spared});
    fixture.queue = doomed.queues[0] = disown(new_queue(IN_ORDER));
    doomed.queues[1] = disown(new_queue(OUT_OF_ORDER | PROFILING));
    doomed.memory = new_words(1);
    doomed.kernel = SET_ARGUMENTS(new_kernel(new_suite_program(fixture.context), "add"),
                                  POINTER(doomed.memory), U32(1));
    control->pause(true);
    control->plant_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
    for (uint32_t i = 0; i < 2; i++) {
        OK(LAUNCH(doomed.queues[i], doomed.kernel, .global = {1}, .wait_count = i,
                  .waits = i ? doomed.events : NULL, .event = &doomed.events[i]));
        keep(KIND_EVENT, doomed.events[i]);
    }
}

static void lose_device(void) {
    prepare_loss();
    control->pause(false);
    assert_int_equal(urEventWait(1, doomed.events), LOST);
}

static void release_everything(void) {
    OK(urQueueRelease(doomed.queues[0]));
    OK(urQueueRelease(doomed.queues[1]));
    release_kept();
    assert_true(EVENTUALLY(live_objects() == doomed.objects));
}

struct waiter {
    pthread_t thread;
    unsigned index;
    ur_result_t result;
};

static void *wait_for_work(void *argument) {
    struct waiter *waiter = argument;
    unsigned which = waiter->index % 2;
    waiter->result = waiter->index < 2 ? urEventWait(1, &doomed.events[which])
                                       : urQueueFinish(doomed.queues[which]);
    return NULL;
}

static void count_failure(ur_event_handle_t event, ur_execution_info_t stage, void *count) {
    (void)stage;
    ur_event_status_t status = UR_EVENT_STATUS_COMPLETE;
    urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    *(atomic_uint *)count += status == UR_EVENT_STATUS_ERROR;
}

static uint64_t count_driver_waits(void) {
    return control->calls("cuEventSynchronize") + control->calls("cuStreamSynchronize");
}

TEST(wakes_every_waiter_and_fires_callbacks) {
    static atomic_uint callbacks;
    struct waiter waiters[4];
    prepare_loss();
    // When glibc's cache of stacks overflows, ThreadSanitizer takes its frees for races.
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 2 * MIB);
    uint64_t earlier_waits = count_driver_waits();
    for (unsigned i = 0; i < COUNT_OF(waiters); i++) {
        waiters[i].index = i;
        assert_int_equal(
            pthread_create(&waiters[i].thread, &small_stack, wait_for_work, &waiters[i]), 0);
        OK(urEventSetCallback(doomed.events[i % 2], UR_EXECUTION_INFO_COMPLETE, count_failure,
                              &callbacks));
    }
    assert_true(EVENTUALLY(count_driver_waits() >= earlier_waits + COUNT_OF(waiters)));
    control->pause(false);
    for (unsigned i = 0; i < COUNT_OF(waiters); i++) {
        pthread_join(waiters[i].thread, NULL);
        assert_int_equal(waiters[i].result, LOST);
    }
    assert_true(EVENTUALLY(callbacks == COUNT_OF(waiters)));
    release_everything();
}

TEST(is_sticky) {
    lose_device();
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) {
        ur_queue_handle_t queue = doomed.queues[i % 2];
        REFUSED(DEVICE_LOST, urEventWait(1, &doomed.events[i % 2]));
        REFUSED(DEVICE_LOST, urQueueFinish(queue));
        REFUSED(DEVICE_LOST, LAUNCH(queue, doomed.kernel, .global = {1}));
        REFUSED(DEVICE_LOST, urEnqueueUSMMemcpy(queue, true, &word, doomed.memory, 4, NO_EVENTS));
        REFUSED(DEVICE_LOST, try_allocate(UR_USM_TYPE_DEVICE, NULL, MIB, kept_slot(KIND_USM)));
        REFUSED(DEVICE_LOST,
                urQueueCreate(fixture.context, fixture.device, NULL, kept_slot(KIND_QUEUE)));
    }
    release_everything();
}

TEST(ends_a_loop_that_polls_the_queue) {
    prepare_loss();
    ur_bool_t is_empty = QUERY(ur_bool_t, urQueueGetInfo, fixture.queue, UR_QUEUE_INFO_EMPTY);
    assert_false(is_empty);
    control->pause(false);
    assert_true(EVENTUALLY(urQueueGetInfo(fixture.queue, UR_QUEUE_INFO_EMPTY, sizeof is_empty,
                                          &is_empty, NULL) == LOST));
    release_everything();
}

TEST(spares_the_other_device_of_the_context) {
    lose_device();
    fixture.device = doomed.spared;
    fixture.queue = new_queue(IN_ORDER);
    REFUSED(IN_EVENT_LIST_EXEC_STATUS, urEnqueueEventsWait(fixture.queue, 1, doomed.events, NULL));
    size_t first_bytes = 0;
    for (int i = 0; i < 3; i++) {
        uint32_t *word = new_words(1);
        // What was freed does not wait for the lost queues.
        first_bytes = i == 0 ? census().device_bytes[1] : first_bytes;
        assert_int_equal(census().device_bytes[1], first_bytes);
        run(SET_ARGUMENTS(doomed.kernel, POINTER(word)), 1, 0);
        assert_int_equal(download_word(word), 1);
        OK(urUSMFree(fixture.context, disown(word)));
    }
    // Pinned memory is for all devices, whichever of them allocates it.
    assert_int_equal(download_word(new_usm(UR_USM_TYPE_HOST, &(uint32_t){7}, WORD)), 7);
    release_everything();
    // HIP's one allocation for telling a reset stays as long as any context.
    assert_int_equal(census().device_bytes[1], is_hip() ? 512 : 0);
}
