// Seeded random calls from many threads on shared objects, and the loader's start racing its end.
#include "test/cuda/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    THREADS = 6,
    STEPS = 400,
    SESSIONS = 30,
    QUEUES = 5,
    EVENT_SLOTS = 8,
    WORDS = 32,
};

// Checks belong to the test's own thread.
#define MUST(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))
#define DO(call) MUST((call) == UR_RESULT_SUCCESS)

static struct {
    ur_queue_handle_t queues[QUEUES];
    ur_kernel_handle_t counter; // Adds 1 to each of `visits`.
    uint32_t *visits;
    ur_usm_pool_handle_t pool;
    _Atomic(ur_event_handle_t) events[EVENT_SLOTS]; // Each holds a reference, or null.
    atomic_uint launches;
    atomic_uint callbacks_due;
} shared;

static void give_up(int line, const char *condition) {
    fprintf(stderr, "%s:%d: false: %s\n", __FILE__, line, condition);
    abort();
}

static unsigned choose(unsigned *seed, unsigned count) {
    return (unsigned)rand_r(seed) % count;
}

static void run_threads(void *(*body)(void *seed)) {
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i + 1;
        assert_int_equal(pthread_create(&threads[i], NULL, body, &seeds[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

// Gives the reference away. Whichever thread comes next uses or releases the event.
static void pass_on(ur_event_handle_t event, unsigned slot) {
    ur_event_handle_t displaced = atomic_exchange(&shared.events[slot], event);
    if (displaced) {
        DO(urEventRelease(displaced));
    }
}

static void count(ur_queue_handle_t queue, ur_event_handle_t after, ur_event_handle_t *event) {
    shared.launches++;
    DO(LAUNCH(queue, shared.counter, .global = {WORDS}, .wait_count = after != NULL,
              .waits = after ? &after : NULL, .event = event));
}

static void call_back_in(ur_event_handle_t event, ur_execution_info_t stage, void *queue) {
    (void)stage;
    ur_event_status_t status = UR_EVENT_STATUS_QUEUED;
    DO(urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    MUST(status == UR_EVENT_STATUS_COMPLETE);
    ur_event_handle_t next = NULL;
    count(queue, event, &next);
    DO(urEventRelease(event));
    pass_on(next, 0);
    shared.callbacks_due--;
}

// A block that the pool gave out twice, or too early, shows another thread's value.
static void use_the_pool(ur_queue_handle_t queue, unsigned *seed) {
    uint32_t value = (uint32_t)rand_r(seed);
    uint32_t found = 0;
    size_t words = 1 + choose(seed, 300);
    uint32_t *block = NULL;
    ur_event_handle_t filled = NULL;
    ur_event_handle_t read = NULL;
    DO(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, shared.pool, words * WORD,
                        (void **)&block));
    DO(urEnqueueUSMFill(queue, block, WORD, &value, words * WORD, 0, NULL, &filled));
    DO(urEnqueueUSMMemcpy(queue, false, &found, block + words - 1, WORD, 1, &filled, &read));
    DO(urUSMFree(fixture.context, block));
    pass_on(filled, choose(seed, EVENT_SLOTS));
    DO(urEventWait(1, &read));
    DO(urEventRelease(read));
    MUST(found == value);
}

static void use_a_new_queue(unsigned *seed, ur_event_handle_t after, ur_event_handle_t *event) {
    ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL,
                                        choose(seed, 2) ? OUT_OF_ORDER : IN_ORDER};
    ur_queue_handle_t queue = NULL;
    DO(urQueueCreate(fixture.context, fixture.device, &properties, &queue));
    for (unsigned left = choose(seed, 8); left > 0; left--) {
        count(queue, NULL, NULL);
        count(queue, NULL, NULL);
        DO(urQueueFinish(queue));
    }
    count(queue, after, event);
    DO(urEventWait(1, event));
    DO(urQueueRelease(queue));
}

static void take_step(unsigned *seed) {
    ur_queue_handle_t queue = shared.queues[choose(seed, QUEUES)];
    ur_event_handle_t taken = atomic_exchange(&shared.events[choose(seed, EVENT_SLOTS)], NULL);
    ur_event_handle_t made = NULL;
    switch (choose(seed, 10)) {
    case 0:
        use_the_pool(queue, seed);
        break;
    case 1:
        use_a_new_queue(seed, taken, &made);
        break;
    case 2:
        DO(urEnqueueEventsWaitWithBarrier(queue, taken != NULL, taken ? &taken : NULL, &made));
        break;
    case 3:
        DO(taken ? urEventWait(1, &taken) : urQueueFinish(queue));
        break;
    case 4:
        count(queue, taken, &made);
        shared.callbacks_due++;
        DO(urEventRetain(made));
        DO(urEventSetCallback(made, UR_EXECUTION_INFO_COMPLETE, call_back_in,
                              shared.queues[choose(seed, QUEUES)]));
        break;
    case 5:
        DO(urKernelSetArgPointer(shared.counter, 0, NULL, shared.visits));
        DO(urQueueFlush(queue));
        break;
    case 6:
        for (unsigned left = choose(seed, 40); left > 0; left--) {
            count(queue, NULL, NULL);
        }
        break;
    default:
        count(queue, taken, &made);
    }
    pass_on(made, choose(seed, EVENT_SLOTS));
    if (taken) {
        DO(urEventRelease(taken));
    }
}

static void *take_steps(void *seed) {
    for (int step = 0; step < STEPS; step++) {
        take_step(seed);
    }
    return NULL;
}

TEST(no_launch_is_lost_or_repeated) {
    CONFIGURE(DELAY_MICROSECONDS, 0);
    start();
    shared.queues[0] = fixture.queue;
    shared.queues[1] = new_queue(OUT_OF_ORDER);
    shared.queues[2] = new_queue(PROFILING);
    shared.queues[3] = new_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED);
    shared.queues[4] = new_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED | OUT_OF_ORDER);
    shared.visits = new_words(WORDS);
    shared.counter = KERNEL("count_visits", POINTER(shared.visits));
    ur_usm_pool_desc_t description = {.stype = UR_STRUCTURE_TYPE_USM_POOL_DESC};
    OK(urUSMPoolCreate(fixture.context, &description, &shared.pool));

    run_threads(take_steps);
    assert_true(EVENTUALLY(shared.callbacks_due == 0));
    for (unsigned i = 0; i < QUEUES; i++) {
        OK(urQueueFinish(shared.queues[i]));
    }
    for (unsigned i = 0; i < EVENT_SLOTS; i++) {
        pass_on(NULL, i);
    }
    OK(urUSMPoolRelease(shared.pool));
    WORDS_ARE(download(shared.visits, WORDS * WORD), WORDS, shared.launches, 0);
}

static void fill_a_word(ur_device_handle_t device, uint32_t value) {
    ur_context_handle_t context = NULL;
    ur_queue_handle_t queue = NULL;
    uint32_t *word = NULL;
    DO(urContextCreate(1, &device, NULL, &context));
    DO(urQueueCreate(context, device, NULL, &queue));
    DO(urUSMHostAlloc(context, NULL, NULL, WORD, (void **)&word));
    DO(urEnqueueUSMFill(queue, word, WORD, &value, WORD, NO_EVENTS));
    DO(urQueueFinish(queue));
    MUST(*word == value);
    DO(urUSMFree(context, word));
    DO(urQueueRelease(queue));
    DO(urContextRelease(context));
}

static void *start_and_stop(void *seed) {
    for (int session = 0; session < SESSIONS; session++) {
        // With no init of its own, this call meets the loader in any state.
        ur_result_t result = urAdapterGet(0, NULL, &(uint32_t){0});
        MUST(result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_UNINITIALIZED);

        ur_adapter_handle_t adapter = NULL;
        ur_platform_handle_t platform = NULL;
        ur_device_handle_t device = NULL;
        DO(urLoaderInit(0, NULL));
        DO(urAdapterGet(1, &adapter, NULL));
        DO(urPlatformGet(adapter, 1, &platform, NULL));
        DO(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
        if (choose(seed, 4) == 0) {
            fill_a_word(device, (uint32_t)rand_r(seed));
        }
        DO(urAdapterRelease(adapter));
        DO(urLoaderTearDown());
        // Long enough that the count of inits often reaches 0.
        usleep(choose(seed, 4000));
    }
    return NULL;
}

TEST(init_races_teardown) {
    run_threads(start_and_stop);
    assert_int_equal(urLoaderTearDown(), UR_RESULT_ERROR_UNINITIALIZED);
    start();
    check_runtime_works();
}
