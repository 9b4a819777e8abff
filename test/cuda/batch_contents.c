// What besides a chain of launches goes into a batch's graph, on CUDA and on HIP.
#include "test/cuda/harness.h"

#define BATCHED UR_QUEUE_FLAG_SUBMISSION_BATCHED
#define LEARNING_TURNS 12U
#define COUNTED_TURNS 10U

struct turn {
    ur_queue_handle_t queue;
    ur_kernel_handle_t add;
    uint32_t *words;
    uint32_t value;
};

struct driver_work {
    uint64_t graphs;
    uint64_t commands; // Outside graphs.
};

static struct turn start_with_queue(ur_queue_flags_t flags) {
    stop_clock();
    start();
    return (struct turn){new_queue(BATCHED | flags), new_kernel(suite_program(), "add"),
                         new_words(8), 100};
}

static struct driver_work count_work(void) {
    return (struct driver_work){control->calls("cuGraphLaunch"), control->calls("cuLaunch") +
                                                                     control->calls("cuMemset") +
                                                                     control->calls("cuMemcpy")};
}

// Gives what the driver got in the counted turns.
static struct driver_work repeat(void (*enqueue)(const struct turn *), struct turn *turn,
                                 bool varies) {
    struct driver_work before = {0};
    for (uint32_t i = 0; i < LEARNING_TURNS + COUNTED_TURNS; i++) {
        before = i == LEARNING_TURNS ? count_work() : before;
        turn->value += varies;
        enqueue(turn);
        OK(urQueueFinish(turn->queue));
    }
    struct driver_work after = count_work();
    return (struct driver_work){after.graphs - before.graphs, after.commands - before.commands};
}

static void add_to(const struct turn *turn, size_t word, ur_event_handle_t *event) {
    OK(LAUNCH(turn->queue, SET_ARGUMENTS(turn->add, POINTER(turn->words + word), U32(turn->value)),
              .global = {1}, .event = event));
}

static void fill_upload_launch_and_copy(const struct turn *turn) {
    OK(urEnqueueUSMFill(turn->queue, turn->words, WORD, &turn->value, 2 * WORD, NO_EVENTS));
    OK(urEnqueueUSMMemcpy(turn->queue, false, turn->words + 2, &turn->value, WORD, NO_EVENTS));
    add_to(turn, 1, NULL);
    OK(urEnqueueUSMMemcpy(turn->queue, false, turn->words + 3 + turn->value % 2, turn->words + 1,
                          WORD, NO_EVENTS));
}

TEST(fills_and_small_copies_join_the_launches) {
    struct turn turn = start_with_queue(IN_ORDER);
    struct driver_work work = repeat(fill_upload_launch_and_copy, &turn, !is_hip());
    assert_int_equal(work.graphs, COUNTED_TURNS);
    assert_int_equal(work.commands, 0);
    uint32_t value = turn.value;
    const uint32_t expected[] = {value, 2 * value, value, 2 * value, is_hip() ? 0 : 2 * value - 2};
    assert_memory_equal(download(turn.words, sizeof expected), expected, sizeof expected);
}

static void upload_words(const struct turn *turn) {
    for (size_t i = 0; i < 4; i++) {
        OK(urEnqueueUSMMemcpy(turn->queue, false, turn->words + i, &turn->value, WORD, NO_EVENTS));
    }
}

TEST(copies_with_no_launch_between_them_get_no_graph) {
    struct turn turn = start_with_queue(IN_ORDER);
    assert_int_equal(repeat(upload_words, &turn, false).graphs, 0);
}

TEST(no_node_is_used_after_the_driver_has_freed_memory) {
    assert_int_equal(setenv("YOKE_MEMORY_CACHE", "0", 1), 0);
    struct turn turn = start_with_queue(IN_ORDER);
    repeat(fill_upload_launch_and_copy, &turn, false);
    uint64_t made = control->calls("cuGraphInstantiate");
    OK(urUSMFree(fixture.context, disown(new_words(1))));
    assert_int_equal(repeat(fill_upload_launch_and_copy, &turn, false).graphs, COUNTED_TURNS);
    assert_int_equal(control->calls("cuGraphInstantiate"), made + 1);
}

static void add_to_six_words(const struct turn *turn) {
    for (size_t i = 0; i < 6; i++) {
        ur_event_handle_t event;
        add_to(turn, i, &event);
        OK(urEventRelease(event));
    }
}

TEST(independent_launches_share_a_graph_where_its_branches_run_apart) {
    struct turn turn = start_with_queue(OUT_OF_ORDER);
    struct driver_work work = repeat(add_to_six_words, &turn, false);
    assert_int_equal(work.graphs, is_hip() ? 0 : COUNTED_TURNS);
    assert_int_equal(work.commands, is_hip() ? 6 * COUNTED_TURNS : 0);
    WORDS_ARE(download(turn.words, 6 * WORD), 6, (LEARNING_TURNS + COUNTED_TURNS) * turn.value, 0);
}

TEST(new_arguments_get_a_graph_only_where_it_can_be_changed) {
    struct turn turn = start_with_queue(IN_ORDER);
    assert_int_equal(repeat(add_to_six_words, &turn, true).graphs, is_hip() ? 0 : COUNTED_TURNS);
    uint32_t turns = LEARNING_TURNS + COUNTED_TURNS;
    WORDS_ARE(download(turn.words, 6 * WORD), 6, turns * turn.value - turns * (turns - 1) / 2, 0);
}

static void add_once(const struct turn *turn) {
    uint64_t before = count_work().graphs + count_work().commands;
    add_to(turn, 0, NULL);
    assert_int_equal(count_work().graphs + count_work().commands, before + 1);
}

TEST(a_lone_launch_is_never_held_though_it_may_become_a_graph) {
    struct turn turn = start_with_queue(IN_ORDER);
    assert_int_equal(repeat(add_once, &turn, false).graphs, is_hip() ? 0 : COUNTED_TURNS);
    assert_int_equal(count_sleeping_threads("yoke-batch"), 0);
}

TEST(no_graph_is_made_while_the_device_has_other_work) {
    struct turn turn = start_with_queue(IN_ORDER);
    add_once(&turn);
    OK(urQueueFinish(turn.queue));
    control->set_kernel_time(1000);
    OK(LAUNCH(fixture.queue, turn.add, .global = {1}));
    control->set_kernel_time(0);
    uint64_t graphs = repeat(add_to_six_words, &turn, false).graphs;
    advance_clock(1000);
    assert_int_equal(graphs, 0);
    OK(urQueueFinish(fixture.queue));
    repeat(add_to_six_words, &turn, false);
    assert_int_equal(repeat(add_to_six_words, &turn, false).graphs, COUNTED_TURNS);
}

TEST(a_driver_that_is_to_wait_for_each_launch_gets_no_graph) {
    assert_int_equal(setenv(is_hip() ? "HIP_LAUNCH_BLOCKING" : "CUDA_LAUNCH_BLOCKING", "1", 1), 0);
    struct turn turn = start_with_queue(IN_ORDER);
    assert_int_equal(repeat(add_to_six_words, &turn, false).graphs, 0);
}
