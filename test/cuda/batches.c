// Batched queues: when launches become a graph, and what starts those that are held back.
#include "test/cuda/harness.h"

#include <unistd.h>

#define BATCHED UR_QUEUE_FLAG_SUBMISSION_BATCHED
#define WORDS 8

// Two kernels that do not commute, beside what they should have left.
struct loop {
    ur_queue_handle_t queue;
    ur_kernel_handle_t add;
    ur_kernel_handle_t stir;
    uint32_t *words;
    uint32_t model[WORDS];
    ur_event_handle_t last; // Each launch waits for it.
};

static struct loop new_loop(ur_queue_flags_t flags) {
    return (struct loop){.queue = new_queue(flags),
                         .add = new_kernel(suite_program(), "add"),
                         .stir = new_kernel(suite_program(), "stir"),
                         .words = new_words(WORDS)};
}

static void step(struct loop *loop, bool stirs, uint32_t amount, size_t width) {
    ur_kernel_handle_t kernel = stirs ? SET_ARGUMENTS(loop->stir, POINTER(loop->words),
                                                      POINTER(loop->words), U32(amount), U32(0))
                                      : SET_ARGUMENTS(loop->add, POINTER(loop->words), U32(amount));
    ur_event_handle_t *event = new_event();
    OK(LAUNCH(loop->queue, kernel, .global = {width}, .local = {1},
              .wait_count = loop->last != NULL, .waits = loop->last ? &loop->last : NULL,
              .event = event));
    loop->last = *event;
    for (size_t i = 0; i < width; i++) {
        loop->model[i] = loop->model[i] * (stirs ? 4 : 1) + amount;
    }
}

static void check_loop(const struct loop *loop) {
    OK(urEventWait(1, &loop->last));
    assert_memory_equal(download(loop->words, sizeof loop->model), loop->model, sizeof loop->model);
}

// On a busy machine the timer may cut any batch short, so a test goes on until it sees a graph.
static void repeat_until(struct loop *loop, const char *call, uint64_t count) {
    uint64_t goal = control->calls(call) + count;
    for (uint32_t round = 0; control->calls(call) < goal; round++) {
        assert_true(round < 500);
        for (uint32_t i = 0; i < 6; i++) {
            step(loop, i == 1, round * 6 + i, 1 + (round + i) % WORDS);
        }
        check_loop(loop);
    }
}

TEST(a_loop_becomes_a_graph_with_new_arguments_and_sizes) {
    start();
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        struct loop loop = new_loop(BATCHED | order);
        repeat_until(&loop, "cuGraphExecKernelNodeSetParams", 30);
    }
}

TEST(a_loop_with_no_wait_becomes_a_graph) {
    CONFIGURE(DELAY_MICROSECONDS, 0);
    assert_int_equal(setenv("YOKE_BATCH", "on", 1), 0);
    start();
    struct loop loop = new_loop(IN_ORDER);
    for (uint32_t i = 0; control->calls("cuGraphLaunch") < 5; i++) {
        assert_true(i < 20000);
        step(&loop, i % 7 == 0, i, WORDS);
    }
    check_loop(&loop);
}

TEST(other_queues_hold_nothing_back) {
    start();
    struct loop plain = new_loop(IN_ORDER);
    assert_int_equal(setenv("YOKE_BATCH", "on", 1), 0);
    struct loop immediate = new_loop(UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE);
    uint64_t launches = control->calls("cuLaunch");
    step(&plain, false, 1, 1);
    step(&immediate, false, 1, 1);
    assert_int_equal(control->calls("cuLaunch"), launches + 2);
}

TEST(random_sequences_and_waits_give_the_same_results) {
    CONFIGURE(DELAY_MICROSECONDS, 0);
    start();
    struct loop loop = new_loop(BATCHED | OUT_OF_ORDER);
    for (int round = 0; round < 300; round++) {
        for (size_t i = 4 + random_below(2); i-- > 0;) {
            step(&loop, i < 3 && random_below(2), random_below(3), 1 + random_below(2));
        }
        check_loop(&loop);
    }
    assert_true(control->calls("cuGraphLaunch") > 0);
}

static void start_held_work(int way, const struct loop *loop) {
    ur_native_handle_t native;
    switch (way) {
    case 0:
        OK(urQueueFlush(loop->queue));
        break;
    case 1:
        event_status(loop->last);
        break;
    case 2:
        (void)QUERY(ur_bool_t, urQueueGetInfo, loop->queue, UR_QUEUE_INFO_EMPTY);
        break;
    case 3:
        OK(urEnqueueEventsWait(fixture.queue, 1, &loop->last, NULL));
        break;
    case 4:
        OK(urEventGetNativeHandle(loop->last, &native));
        break;
    case 5:
        OK(urQueueGetNativeHandle(loop->queue, NULL, &native));
        break;
    default:
        OK(urQueueFinish(loop->queue));
    }
}

TEST(nothing_is_held_past_a_flush_query_dependency_native_handle_or_wait) {
    start();
    for (int way = 0; way < 7; way++) {
        describe_case("way %d", way);
        struct loop loop = new_loop(BATCHED);
        uint64_t launches = control->calls("cuLaunch");
        step(&loop, false, 5, WORDS);
        start_held_work(way, &loop);
        assert_int_equal(control->calls("cuLaunch"), launches + 1);
        check_loop(&loop);
    }
}

TEST(a_program_that_spins_on_a_flag_ends) {
    start();
    ur_queue_handle_t queue = new_queue(BATCHED);
    uint32_t *flag = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    ur_kernel_handle_t add = KERNEL("add", POINTER(flag), U32(1));
    for (uint64_t round = 1; round <= 3; round++) {
        uint64_t launches = control->calls("cuLaunch");
        OK(LAUNCH(queue, add, .global = {1}));
        assert_true(EVENTUALLY(control->calls("cuLaunch") > launches));
        usleep(5000); // For the timer to fall asleep.
    }
    OK(urQueueFinish(queue));
    assert_int_equal(*flag, 3);
}

TEST(a_graph_that_fails_costs_no_launch) {
    static const char *const calls[] = {"cuGraphCreate", "cuGraphAddKernelNode",
                                        "cuGraphInstantiate", "cuGraphLaunch", "cuGraphExecKernel"};
    start();
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        describe_case("%s fails", calls[i]);
        struct loop loop = new_loop(BATCHED);
        control->plan_failure(
            &(struct simulator_failure){calls[i], 0, CUDA_ERROR_OUT_OF_MEMORY, false});
        repeat_until(&loop, "cuGraphLaunch", 4);
        assert_int_equal(control->failures(), 1);
    }
}

TEST(a_refused_batch_fails_its_events_and_the_next_finish) {
    start();
    struct loop loop = new_loop(BATCHED);
    control->plan_failure(
        &(struct simulator_failure){"cuLaunch", 0, CUDA_ERROR_OUT_OF_MEMORY, false});
    step(&loop, false, 0, WORDS);
    REFUSED(OUT_OF_DEVICE_MEMORY, urEventWait(1, &loop.last));
    REFUSED(OUT_OF_DEVICE_MEMORY, LAUNCH(loop.queue, loop.add, .global = {1}));
    REFUSED(OUT_OF_DEVICE_MEMORY, urQueueFinish(loop.queue));
    loop.last = NULL;
    step(&loop, false, 3, WORDS);
    check_loop(&loop);
}
