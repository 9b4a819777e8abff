// Functions of the client's that run in a queue's order.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static void pause_for(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

// Slow, so that a command which fails to wait for it sees the old value.
static void triple(void *word) {
    pause_for(10);
    *(uint32_t *)word *= 3;
}

static ur_result_t enqueue(ur_queue_handle_t queue, void (*task)(void *), void *data) {
    return urEnqueueHostTaskExp(queue, task, data, NULL, NO_EVENTS);
}

TEST(runs_between_launches) {
    REQUIRE_NEWER(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    const ur_queue_flags_t kinds[] = {IN_ORDER, PROFILING, UR_QUEUE_FLAG_SUBMISSION_BATCHED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        describe_case("queue flags %#x", kinds[i]);
        ur_queue_handle_t queue = new_queue(kinds[i]);
        uint32_t *word = new_usm(UR_USM_TYPE_HOST, scratch(WORD), WORD);
        ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
        store_slowly(queue, POINTER(word), 4);
        OK(LAUNCH(queue, add, .global = {1}));
        OK(enqueue(queue, triple, word));
        OK(LAUNCH(queue, add, .global = {1}));
        OK(enqueue(queue, triple, word));
        OK(urQueueFinish(queue));
        DATA_IS(*word, 48);
    }
}

TEST(waits_for_events_and_gives_one) {
    REQUIRE_NEWER(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER | PROFILING);
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, scratch(WORD), WORD);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 4);
    ur_event_handle_t *task = new_event();
    OK(urEnqueueHostTaskExp(queue, triple, word, NULL, 1, &store, task));
    OK(LAUNCH(fixture.queue, add, .global = {1}, .wait_count = 1, .waits = task));
    DATA_IS(download_word(word), 13);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *task, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_HOST_TASK_EXP);
    assert_true(QUERY(uint64_t, urEventGetProfilingInfo, *task, UR_PROFILING_INFO_COMMAND_START) <=
                QUERY(uint64_t, urEventGetProfilingInfo, *task, UR_PROFILING_INFO_COMMAND_END));

    OK(enqueue(queue, triple, word));
    OK(urEnqueueEventsWaitWithBarrier(queue, NO_EVENTS));
    OK(LAUNCH(queue, add, .global = {1}));
    OK(urQueueFinish(queue));
    DATA_IS(*word, 40);
}

TEST(a_later_copy_sees_what_it_wrote_to_ordinary_memory) {
    REQUIRE_NEWER(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    uint32_t *ordinary = copy_of(&(uint32_t){5}, WORD);
    uint32_t *word = new_words(1);
    OK(enqueue(fixture.queue, triple, ordinary));
    OK(urEnqueueUSMMemcpy(fixture.queue, false, word, ordinary, WORD, NO_EVENTS));
    DATA_IS(download_word(word), 15);
}

TEST(so_does_a_copy_that_follows_by_an_event_or_a_barrier) {
    REQUIRE_NEWER(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    uint32_t *ordinary = copy_of(&(uint32_t){5}, WORD);
    uint32_t *word = new_words(1);
    ur_queue_handle_t other = new_queue(OUT_OF_ORDER);
    ur_event_handle_t *task = new_event();
    OK(urEnqueueHostTaskExp(other, triple, ordinary, NULL, 0, NULL, task));
    OK(urEnqueueUSMMemcpy(fixture.queue, false, word, ordinary, WORD, 1, task, NULL));
    DATA_IS(download_word(word), 15);

    OK(enqueue(other, triple, ordinary));
    OK(urEnqueueEventsWaitWithBarrier(other, NO_EVENTS));
    OK(urEnqueueUSMMemcpy(other, true, word, ordinary, WORD, NO_EVENTS));
    DATA_IS(download_word(word), 45);
}

YOKE_TEST(so_does_a_copy_in_a_command_buffer_that_is_replayed) {
    REQUIRE(COMMAND_BUFFER_SUPPORT_EXP);
    uint32_t *ordinary = copy_of(&(uint32_t){5}, WORD);
    uint32_t *word = new_words(1);
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    // A command that has an event keeps the driver from making a graph.
    OK(urCommandBufferAppendUSMMemcpyExp(*commands, word, ordinary, WORD, 0, NULL, 0, NULL, NULL,
                                         new_event(), NULL));
    OK(urCommandBufferFinalizeExp(*commands));
    OK(enqueue(fixture.queue, triple, ordinary));
    OK(urEnqueueCommandBufferExp(fixture.queue, *commands, NO_EVENTS));
    DATA_IS(download_word(word), 15);
}

static atomic_bool has_begun;
static atomic_bool may_end;
static atomic_bool was_let_go;

static void hold_on(void *unused) {
    (void)unused;
    has_begun = true;
    for (int waited = 0; !may_end && waited < 10000; waited++) {
        pause_for(1);
    }
    was_let_go = may_end;
}

YOKE_TEST(holds_up_neither_its_caller_nor_another_queue) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    run(add, 1, 0);
    OK(urQueueFinish(fixture.queue));
    ur_queue_handle_t held = new_queue(IN_ORDER);
    ur_event_handle_t *task = new_event();
    has_begun = may_end = was_let_go = false;
    OK(urEnqueueHostTaskExp(held, hold_on, NULL, NULL, 0, NULL, task));
    assert_true(EVENTUALLY(has_begun));
    run(add, 1, 0);
    OK(urQueueFinish(fixture.queue));
    assert_int_not_equal(event_status(*task), UR_EVENT_STATUS_COMPLETE);
    may_end = true;
    OK(urEventWait(1, task));
    assert_true(was_let_go);
    DATA_IS(download_word(word), 2);
}

struct upload {
    uint32_t *to;
    atomic_bool has_begun;
    ur_result_t result;
};

static void *upload_ordinary_memory(void *argument) {
    struct upload *upload = argument;
    const uint32_t ordinary = 5;
    upload->has_begun = true;
    upload->result =
        urEnqueueUSMMemcpy(fixture.queue, true, upload->to, &ordinary, WORD, NO_EVENTS);
    return NULL;
}

YOKE_TEST(a_copy_that_waits_for_it_leaves_the_queue_open) {
    struct upload upload = {.to = new_words(1)};
    OK(urQueueFinish(fixture.queue));
    may_end = was_let_go = false;
    OK(enqueue(fixture.queue, hold_on, NULL));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, upload_ordinary_memory, &upload), 0);
    (void)EVENTUALLY(upload.has_begun);
    pause_for(50); // For the copy to reach its wait. The test also passes if it has not.
    ur_result_t result = urEnqueueEventsWait(fixture.queue, NO_EVENTS);
    may_end = true;
    pthread_join(thread, NULL);
    OK(result);
    OK(upload.result);
    assert_true(was_let_go);
    DATA_IS(download_word(upload.to), 5);
}

static void count_call(void *calls) {
    ++*(atomic_uint *)calls;
}

YOKE_TEST(all_run_once_though_the_queue_is_released) {
    static atomic_uint calls;
    calls = 0;
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    REFUSED(INVALID_NULL_POINTER, enqueue(queue, NULL, NULL));
    for (int i = 0; i < 300; i++) {
        OK(enqueue(queue, count_call, &calls));
    }
    OK(urQueueRelease(disown(queue)));
    OK(urDeviceWaitExp(fixture.device));
    assert_int_equal(calls, 300);
}
