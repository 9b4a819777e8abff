// One queue, and other shared objects, under several threads.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>

enum {
    THREADS = 8,
    TURNS = 100,
    WORDS = 64
};

// Checks belong to the test's own thread, so the others only note their first failure.
struct thread {
    ur_queue_handle_t queue;
    ur_program_handle_t program;
    ur_kernel_handle_t kernel;
    ur_event_handle_t shared_event;
    uint32_t *words;
    const char *failure;
    uint32_t index;
    ur_result_t result;
};

#define TRY(call)                                                                                  \
    if ((thread->result = (call)) != UR_RESULT_SUCCESS) {                                          \
        thread->failure = #call;                                                                   \
        return NULL;                                                                               \
    }

#define EXPECT(condition)                                                                          \
    if (!(condition)) {                                                                            \
        thread->failure = #condition;                                                              \
        return NULL;                                                                               \
    }

static void run_threads(void *(*body)(void *), struct thread *threads) {
    pthread_t ids[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        threads[i].index = i;
        assert_int_equal(pthread_create(&ids[i], NULL, body, &threads[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(ids[i], NULL);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(!threads[i].failure, "thread %d: %s: %s", i, threads[i].failure,
              threads[i].result ? code_name(threads[i].result) : "false");
    }
}

static void *fill_add_and_read(void *argument) {
    struct thread *thread = argument;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        uint32_t value = thread->index * 1000 + turn;
        uint32_t found[WORDS] = {0};
        ur_event_handle_t events[3];
        TRY(urEnqueueUSMFill(thread->queue, thread->words, WORD, &value, sizeof found, 0, NULL,
                             &events[0]))
        TRY(LAUNCH(thread->queue, thread->kernel, .global = {WORDS}, .wait_count = 1,
                   .waits = &events[0], .event = &events[1]))
        TRY(urEnqueueUSMMemcpy(thread->queue, false, found, thread->words, sizeof found, 1,
                               &events[1], &events[2]))
        TRY(urEventRelease(events[0]))
        TRY(turn % 8 == thread->index ? urQueueFinish(thread->queue) : urEventWait(1, &events[2]))
        TRY(urEventRelease(events[1]))
        TRY(urEventRelease(events[2]))
        EXPECT((found[0] == value + 1 && found[WORDS - 1] == value + 1) || excuse_wrong_data())
    }
    return NULL;
}

static void check_shared_queue(ur_queue_handle_t queue) {
    struct thread threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = (struct thread){.queue = queue, .words = new_words(WORDS)};
        threads[i].kernel = KERNEL("add", POINTER(threads[i].words), U32(1));
    }
    run_threads(fill_add_and_read, threads);
}

TEST(share_an_in_order_queue) {
    check_shared_queue(fixture.queue);
}

TEST(share_an_out_of_order_queue) {
    check_shared_queue(new_queue(OUT_OF_ORDER));
}

static void *wait_and_launch(void *argument) {
    struct thread *thread = argument;
    TRY(urEventRetain(thread->shared_event))
    TRY(urEventWait(1, &thread->shared_event))
    for (int turn = 0; turn < TURNS; turn++) {
        TRY(LAUNCH(thread->queue, thread->kernel, .global = {WORDS}, .wait_count = 1,
                   .waits = &thread->shared_event))
    }
    TRY(urEventRelease(thread->shared_event))
    TRY(urQueueFinish(thread->queue))
    return NULL;
}

YOKE_TEST(share_a_kernel_and_an_event_between_their_own_queues) {
    uint32_t *visits = new_words(WORDS);
    struct thread threads[THREADS] = {{.kernel = KERNEL("count_visits", POINTER(visits))}};
    threads[0].shared_event = store_slowly(fixture.queue, POINTER(visits), 0);
    for (int i = 0; i < THREADS; i++) {
        threads[i] = threads[0];
        threads[i].queue = new_queue(i % 2 ? OUT_OF_ORDER : IN_ORDER);
    }
    run_threads(wait_and_launch, threads);
    WORDS_ARE(download(visits, WORDS * WORD), WORDS, THREADS * TURNS, 0);
}

static void *create_use_and_release(void *argument) {
    struct thread *thread = argument;
    for (uint32_t turn = 0; turn < TURNS / 4; turn++) {
        uint32_t value = thread->index * 1000 + turn;
        uint32_t found = 0;
        size_t count = (size_t)1 << (turn % 12);
        ur_queue_handle_t queue = NULL;
        uint32_t *words = NULL;
        TRY(urQueueCreate(fixture.context, fixture.device, NULL, &queue))
        TRY(try_allocate(UR_USM_TYPE_DEVICE, NULL, count * WORD, (void **)&words))
        TRY(urEnqueueUSMFill(queue, words, WORD, &value, count * WORD, NO_EVENTS))
        TRY(urEnqueueUSMMemcpy(queue, true, &found, words + count - 1, WORD, NO_EVENTS))
        TRY(urUSMFree(fixture.context, words))
        TRY(urQueueRelease(queue))
        EXPECT(found == value || excuse_wrong_data())
    }
    return NULL;
}

TEST(create_queues_and_memory_in_one_context) {
    new_words(1);
    run_threads(create_use_and_release, (struct thread[THREADS]){0});
}

static void *err_and_read_the_message(void *argument) {
    struct thread *thread = argument;
    for (int turn = 0; turn < TURNS; turn++) {
        ur_kernel_handle_t kernel = NULL;
        bool is_odd = thread->index % 2;
        EXPECT(is_odd ? urKernelCreate(thread->program, "absent", &kernel)
                      : urUSMFree(fixture.context, &kernel))
        EXPECT((strstr(last_error(), "absent") != NULL) == is_odd)
    }
    return NULL;
}

YOKE_TEST(have_their_own_last_error) {
    struct thread threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        threads[i] = (struct thread){.program = suite_program()};
    }
    run_threads(err_and_read_the_message, threads);
}

// A chain of launches that is seldom interrupted, in words[0]. words[1] stays 0.
static void *run_loop(void *argument) {
    struct thread *thread = argument;
    unsigned seed = fixture.seed + thread->index;
    ur_event_handle_t last = NULL;
    uint32_t model = 0;
    for (uint32_t left = 8 * TURNS; left-- > 0;) {
        ur_event_handle_t earlier = last;
        TRY(try_set_argument(thread->kernel, 2, U32(left)));
        TRY(LAUNCH(thread->queue, thread->kernel, .global = {1}, .wait_count = earlier != NULL,
                   .waits = earlier ? &earlier : NULL, .event = &last));
        TRY(earlier ? urEventRelease(earlier) : UR_RESULT_SUCCESS);
        model = model * 3 + left;
        unsigned interruption = left == 0 ? 0 : (unsigned)rand_r(&seed) % 1500;
        TRY(interruption == 1   ? urEventWait(1, &last)
            : interruption == 2 ? urQueueFlush(thread->queue)
                                : UR_RESULT_SUCCESS);
        if (interruption == 0) {
            uint32_t found = 0;
            TRY(urEnqueueUSMMemcpy(thread->queue, true, &found, thread->words, WORD, 1, &last,
                                   NULL));
            EXPECT(found == model || excuse_wrong_data());
        }
    }
    TRY(urEventRelease(last));
    return NULL;
}

YOKE_TEST(run_loops_on_batched_queues) {
    require_batches();
    ur_queue_handle_t queues[THREADS / 2];
    struct thread threads[THREADS];
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = new_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED | (i % 2 ? OUT_OF_ORDER : IN_ORDER));
    }
    for (size_t i = 0; i < THREADS; i++) {
        uint32_t *words = new_words(2);
        threads[i] = (struct thread){
            .queue = queues[i / 2],
            .kernel = KERNEL("stir", POINTER(words), POINTER(words + 1), U32(0), U32(0)),
            .words = words};
    }
    run_threads(run_loop, threads);
}
