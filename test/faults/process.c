// Exit, fork and signals, on any adapter.
#include "test/cuda/harness.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static struct {
    ur_queue_handle_t queue;
    ur_event_handle_t event;
    uint32_t *word;
    bool is_for_destructor;
} held;

static void query_event(ur_event_handle_t event, ur_execution_info_t stage, void *unused) {
    (void)stage;
    (void)unused;
    ur_event_status_t status;
    urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
}

static void leave_work_in_flight(void) {
    start();
    skip_cleanup();
    held.word = disown(new_words(1));
    held.queue = disown(new_queue(OUT_OF_ORDER));
    for (int i = 0; i < 4; i++) {
        held.event = store_slowly(held.queue, POINTER(held.word), 1);
        OK(urEventSetCallback(held.event, UR_EXECUTION_INFO_COMPLETE, query_event, NULL));
        OK(urEnqueueEventsWaitWithBarrier(held.queue, NO_EVENTS));
    }
    disown(held.event);
}

// These pass when the process ends with status 0.
TEST(exit_with_work_and_callbacks_pending) {
    leave_work_in_flight();
}

__attribute__((destructor)) static void release_in_destructor(void) {
    if (held.is_for_destructor &&
        (urEventWait(1, &held.event) || urEventRelease(held.event) || urQueueRelease(held.queue) ||
         urUSMFree(fixture.context, held.word) || !session_close())) {
        _exit(EXIT_FAILURE);
    }
}

TEST(release_from_a_static_destructor) {
    leave_work_in_flight();
    release_kept();
    held.is_for_destructor = true;
}

TEST(fork_before_the_driver_starts) {
    OK(urLoaderInit(0, NULL));
    pid_t child = fork();
    // Here, a failed check ends the child with the same status as any test's process.
    start();
    check_runtime_works();
    if (child != 0) {
        assert_int_equal(child_status(child), 0);
    }
}

static atomic_uint signals_caught;
static atomic_bool stop_signals;

static void catch_signal(int number) {
    (void)number;
    signals_caught++;
}

static void *send_signals(void *target) {
    while (!stop_signals) {
        pthread_kill(*(pthread_t *)target, SIGUSR1);
        usleep(100);
    }
    return NULL;
}

TEST(signals_cut_no_wait_short) {
    start();
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    // Without SA_RESTART.
    assert_int_equal(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = catch_signal}, NULL), 0);
    static pthread_t self;
    pthread_t sender;
    self = pthread_self();
    assert_int_equal(pthread_create(&sender, NULL, send_signals, &self), 0);
    for (uint32_t round = 1; round <= 4 || signals_caught < 20; round++) {
        ur_event_handle_t event = store_slowly(fixture.queue, POINTER(word), round);
        OK(round % 2 ? urEventWait(1, &event) : urQueueFinish(fixture.queue));
        assert_int_equal(*word, round);
    }
    stop_signals = true;
    pthread_join(sender, NULL);
}
