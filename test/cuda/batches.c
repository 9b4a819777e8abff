// Batched queues: which launches are held back, when they become a graph, and what starts them.
#include "test/cuda/harness.h"

#include <unistd.h>

#define BATCHED UR_QUEUE_FLAG_SUBMISSION_BATCHED
#define WORDS 8
#define TURN 7
// After which a loop is known, and has its graph.
#define LEARNING_TURNS 7

// Two kernels that do not commute, beside what they should have left.
struct loop {
    ur_queue_handle_t queue;
    ur_kernel_handle_t add;
    ur_kernel_handle_t stir;
    uint32_t *words;
    uint32_t model[WORDS];
    ur_event_handle_t *last; // Each launch waits for it, and then releases it.
};

// Of single launches and of graphs.
static uint64_t count_starts(void) {
    return control->calls("cuLaunch") + control->calls("cuGraphLaunch");
}

static struct loop new_loop(ur_queue_flags_t flags) {
    return (struct loop){.queue = new_queue(flags),
                         .add = new_kernel(suite_program(), "add"),
                         .stir = new_kernel(suite_program(), "stir"),
                         .words = new_words(2 * WORDS),
                         .last = new_event()};
}

static void step(struct loop *loop, bool stirs, uint32_t amount, size_t width) {
    ur_kernel_handle_t kernel =
        stirs ? SET_ARGUMENTS(loop->stir, POINTER(loop->words), POINTER(loop->words + WORDS),
                              U32(amount), U32(0))
              : SET_ARGUMENTS(loop->add, POINTER(loop->words), U32(amount));
    ur_event_handle_t earlier = *loop->last;
    OK(LAUNCH(loop->queue, kernel, .global = {width}, .local = {1}, .wait_count = earlier != NULL,
              .waits = earlier ? &earlier : NULL, .event = loop->last));
    if (earlier != NULL) {
        OK(urEventRelease(earlier));
    }
    for (size_t i = 0; i < width; i++) {
        loop->model[i] = loop->model[i] * (stirs ? 3 : 1) + amount;
    }
}

static void check_loop(const struct loop *loop) {
    OK(urEventWait(1, loop->last));
    assert_memory_equal(download(loop->words, sizeof loop->model), loop->model, sizeof loop->model);
}

static void run_turns(struct loop *loop, uint32_t count) {
    static uint32_t amount;
    for (uint32_t turn = 0; turn < count; turn++) {
        for (uint32_t i = 0; i < TURN; i++) {
            amount++;
            step(loop, i == 1, amount, 1 + amount % WORDS);
        }
        check_loop(loop);
    }
}

// Gives how many launches and graphs the driver got.
static uint64_t launches_of_step(struct loop *loop, bool stirs) {
    uint64_t before = count_starts();
    step(loop, stirs, 5, WORDS);
    return count_starts() - before;
}

static struct loop loop_that_holds_a_launch(void) {
    struct loop loop = new_loop(BATCHED);
    run_turns(&loop, LEARNING_TURNS);
    assert_int_equal(launches_of_step(&loop, false), 0);
    return loop;
}

// So that a slow machine cuts no batch short.
static void start_with_stopped_clock(void) {
    stop_clock();
    start();
}

TEST(a_loop_becomes_a_graph_with_new_arguments_and_sizes) {
    start_with_stopped_clock();
    for (ur_queue_flags_t order = IN_ORDER; order <= OUT_OF_ORDER; order++) {
        struct loop loop = new_loop(BATCHED | order);
        run_turns(&loop, LEARNING_TURNS);
        uint64_t graphs = control->calls("cuGraphLaunch");
        uint64_t launches = control->calls("cuLaunch");
        run_turns(&loop, 10);
        // A turn's last launch comes while the program still has the event before it.
        assert_int_equal(control->calls("cuGraphLaunch") - graphs, 2 * 10);
        assert_int_equal(control->calls("cuLaunch"), launches);
    }
}

// The device keeps up, unknown to Yoke. Gives how many of the launches reached the driver one by
// one.
static uint64_t run_without_waiting(struct loop *loop, uint32_t count) {
    uint64_t before = control->calls("cuLaunch");
    for (uint32_t i = 0; i < count; i++) {
        step(loop, i % TURN == 1, i, WORDS);
        control->wait_for_devices();
    }
    return control->calls("cuLaunch") - before;
}

TEST(a_loop_with_no_wait_becomes_a_graph) {
    start_with_stopped_clock();
    struct loop loop = new_loop(IN_ORDER);
    assert_int_equal(control->calls("cuGraphInstantiate"), 1); // To warm the driver.
    assert_in_range(run_without_waiting(&loop, 2000), 1, 150);
    assert_in_range(control->calls("cuGraphInstantiate"), 2, 3);
    check_loop(&loop);
}

TEST(the_end_of_a_long_turn_is_foreseen) {
    start_with_stopped_clock();
    struct loop loop = new_loop(BATCHED);
    for (int turn = 0; turn < 4 * LEARNING_TURNS; turn++) {
        run_without_waiting(&loop, 117);
        check_loop(&loop);
    }
    assert_in_range(run_without_waiting(&loop, 117), 0, TURN);
    uint64_t starts = count_starts();
    OK(urQueueFlush(loop.queue));
    assert_int_equal(count_starts(), starts);
    check_loop(&loop);
}

TEST(a_loop_that_is_too_slow_for_the_timer_is_seldom_held) {
    start_with_stopped_clock();
    struct loop loop = new_loop(BATCHED);
    unsigned held = 0;
    for (int i = 0; i < 800; i++) {
        uint64_t starts = count_starts();
        step(&loop, false, 1, 1);
        held += count_starts() == starts;
        advance_clock(450000);
        assert_true(EVENTUALLY(count_starts() == starts + 1));
    }
    assert_in_range(held, 1, 20);
    check_loop(&loop);
}

TEST(a_launch_outside_a_known_loop_starts_at_once) {
    start_with_stopped_clock();
    struct loop loop = new_loop(BATCHED);
    for (int i = 0; i < 1000; i++) {
        assert_int_equal(launches_of_step(&loop, random_below(2)), 1);
    }
    for (int i = 0; i < 200; i++) {
        check_loop(&loop);
        assert_int_equal(launches_of_step(&loop, false), 1);
    }
    // No graph is made while the last of those is still running.
    check_loop(&loop);
    loop = loop_that_holds_a_launch();
    assert_int_equal(launches_of_step(&loop, false), 2);
    check_loop(&loop);
}

TEST(each_event_that_is_kept_cuts_the_graph) {
    start_with_stopped_clock();
    struct loop loop = new_loop(BATCHED);
    for (int turn = 0; turn < 20; turn++) {
        uint64_t starts = count_starts();
        for (int i = 0; i < TURN; i++) {
            step(&loop, false, 1, WORDS);
            OK(urEventRetain(keep(KIND_EVENT, *loop.last)));
        }
        assert_int_equal(count_starts() - starts, TURN);
        check_loop(&loop);
    }
}

TEST(some_queues_hold_nothing_back) {
    static const ur_queue_flags_t flags[] = {UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
                                             UR_QUEUE_FLAG_USE_DEFAULT_STREAM,
                                             UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM, PROFILING};
    assert_int_equal(setenv("YOKE_BATCH", "on", 1), 0);
    start_with_stopped_clock();
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct loop loop = new_loop(flags[i]);
        run_turns(&loop, LEARNING_TURNS);
        assert_int_equal(launches_of_step(&loop, false), 1);
    }
}

TEST(the_flag_outweighs_the_setting) {
    assert_int_equal(setenv("YOKE_BATCH", "off", 1), 0);
    start_with_stopped_clock();
    struct loop loop = loop_that_holds_a_launch();
    check_loop(&loop);
}

TEST(random_sequences_and_waits_give_the_same_results) {
    CONFIGURE(DELAY_MICROSECONDS, 0);
    start();
    struct loop loop = new_loop(BATCHED | OUT_OF_ORDER);
    for (int round = 0; round < 300 || control->calls("cuGraphLaunch") == 0; round++) {
        assert_true(round < 30000);
        for (size_t i = 6 + (random_below(8) == 0); i-- > 0;) {
            step(&loop, i < 3 && random_below(16) == 0, random_below(3), 1 + random_below(2));
        }
        check_loop(&loop);
    }
}

static void start_held_work(int way, const struct loop *loop) {
    switch (way) {
    case 0:
        OK(urQueueFlush(loop->queue));
        break;
    case 1:
        event_status(*loop->last);
        break;
    case 2:
        OK(urEnqueueEventsWait(fixture.queue, 1, loop->last, NULL));
        break;
    case 3:
        OK(urEnqueueUSMFill(loop->queue, new_words(1), 1, "a", WORD, NO_EVENTS));
        break;
    default:
        OK(urQueueFinish(loop->queue));
    }
}

TEST(nothing_is_held_past_a_flush_query_dependency_other_command_or_wait) {
    start_with_stopped_clock();
    for (int way = 0; way < 5; way++) {
        describe_case("way %d", way);
        struct loop loop = loop_that_holds_a_launch();
        uint64_t launches = count_starts();
        start_held_work(way, &loop);
        assert_int_equal(count_starts(), launches + 1);
        check_loop(&loop);
    }
}

TEST(nothing_is_held_past_a_native_handle_or_after_it) {
    start_with_stopped_clock();
    struct loop loops[] = {loop_that_holds_a_launch(), loop_that_holds_a_launch()};
    uint64_t launches = count_starts();
    OK(urEventGetNativeHandle(*loops[0].last, &(ur_native_handle_t){0}));
    assert_int_equal(count_starts(), launches + 1);
    OK(urQueueGetNativeHandle(loops[1].queue, NULL, &(ur_native_handle_t){0}));
    assert_int_equal(count_starts(), launches + 2);
    assert_int_equal(launches_of_step(&loops[0], true), 1);
}

TEST(one_thread_starts_the_launches_of_all_queues_in_half_a_millisecond) {
    start_with_stopped_clock();
    struct loop loops[8] = {new_loop(BATCHED)};
    step(loops, false, 1, 1);
    assert_int_equal(count_sleeping_threads("yoke-batch"), 0);
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        loops[i] = loop_that_holds_a_launch();
    }
    assert_true(EVENTUALLY(count_sleeping_threads("yoke-batch") == 1));
    uint64_t launches = count_starts();
    advance_clock(450000);
    assert_true(EVENTUALLY(count_starts() == launches + COUNT_OF(loops)));
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        check_loop(&loops[i]);
    }
    advance_clock(1000000000);
    assert_true(EVENTUALLY(count_sleeping_threads("yoke-batch") == 0));
}

TEST(a_stream_that_takes_no_work_keeps_no_other_queue_from_the_timer) {
    start_with_stopped_clock();
    struct loop full = new_loop(BATCHED);
    struct loop other = new_loop(BATCHED);
    run_turns(&full, LEARNING_TURNS);
    run_turns(&other, LEARNING_TURNS);
    uint32_t *word = new_words(1);
    control->pause(true);
    for (int i = 0; i < SIMULATOR_QUEUE_DEPTH; i++) {
        OK(urEnqueueUSMFill2D(full.queue, word, 2, 1, "a", 1, 2, NO_EVENTS));
    }
    uint64_t launches = count_starts();
    step(&full, false, 1, 1);
    step(&other, false, 1, 1);
    bool were_held = count_starts() == launches;
    advance_clock(450000);
    bool have_started = EVENTUALLY(count_starts() == launches + 2);
    control->pause(false);
    assert_true(were_held && have_started);
    check_loop(&full);
    check_loop(&other);
}

TEST(a_graph_that_fails_costs_no_launch) {
    static const char *const calls[] = {"cuGraphCreate", "cuGraphAddKernelNode",
                                        "cuGraphInstantiate", "cuGraphLaunch", "cuGraphExecKernel"};
    start_with_stopped_clock();
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        describe_case("%s fails", calls[i]);
        struct loop loop = new_loop(BATCHED);
        control->plan_failure(
            &(struct simulator_failure){calls[i], 0, CUDA_ERROR_OUT_OF_MEMORY, false});
        run_turns(&loop, 5 * LEARNING_TURNS);
        assert_int_equal(control->failures(), 1);
        uint64_t launches = control->calls("cuLaunch");
        run_turns(&loop, 1);
        assert_int_equal(control->calls("cuLaunch"), launches);
    }
}

TEST(a_refused_batch_fails_its_events_and_the_next_finish) {
    start_with_stopped_clock();
    struct loop loop = loop_that_holds_a_launch();
    step(&loop, true, 1, WORDS);
    control->plan_failure(
        &(struct simulator_failure){"cuLaunch", 0, CUDA_ERROR_OUT_OF_MEMORY, false});
    REFUSED(OUT_OF_DEVICE_MEMORY, urEventWait(1, loop.last));
    REFUSED(OUT_OF_DEVICE_MEMORY, urEnqueueEventsWaitWithBarrier(loop.queue, NO_EVENTS));
    REFUSED(OUT_OF_DEVICE_MEMORY, LAUNCH(loop.queue, loop.add, .global = {1}));
    REFUSED(OUT_OF_DEVICE_MEMORY, urQueueFinish(loop.queue));
    loop.last = new_event();
    memcpy(loop.model, download(loop.words, sizeof loop.model), sizeof loop.model);
    step(&loop, false, 3, WORDS);
    check_loop(&loop);
}

static uint64_t starts_before_exit;

static void check_launch_has_started(void) {
    _exit(count_starts() == starts_before_exit + 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

TEST(a_held_launch_starts_before_the_earlier_exit_handlers) {
    start_with_stopped_clock();
    skip_cleanup();
    assert_int_equal(atexit(check_launch_has_started), 0);
    loop_that_holds_a_launch();
    starts_before_exit = count_starts();
}
