// Which loops a queue batches when nobody has asked it to. The clock moves only as the tests say.
#include "test/cuda/harness.h"

#define MICROSECONDS UINT64_C(1000)
#define LAUNCHES 5U

struct loop {
    ur_queue_handle_t queue;
    ur_kernel_handle_t add;
};

static struct loop start_loop(const char *setting) {
    assert_int_equal(setenv("YOKE_BATCH", setting, 1), 0);
    stop_clock();
    start();
    return (struct loop){new_queue(IN_ORDER), KERNEL("add", POINTER(new_words(1)), U32(1))};
}

// Gives how many of the turns have run a graph.
static uint32_t run_turns(struct loop loop, uint32_t turns, uint64_t plain_microseconds,
                          uint64_t graph_microseconds) {
    uint32_t replayed = 0;
    for (uint32_t turn = 0; turn < turns; turn++) {
        uint64_t before = control->calls("cuGraphLaunch");
        for (uint32_t i = 0; i < LAUNCHES; i++) {
            OK(LAUNCH(loop.queue, loop.add, .global = {1}));
        }
        OK(urQueueFinish(loop.queue));
        bool has_replayed = control->calls("cuGraphLaunch") > before;
        advance_clock((has_replayed ? graph_microseconds : plain_microseconds) * MICROSECONDS);
        replayed += has_replayed;
    }
    return replayed;
}

TEST(a_loop_that_gains_stays_batched) {
    struct loop loop = start_loop("");
    assert_in_range(run_turns(loop, 20, 30, 29), 8, 13);
    assert_int_equal(run_turns(loop, 100, 30, 29), 100);
}

TEST(a_loop_that_loses_is_left_alone_until_it_is_tried_again) {
    struct loop loop = start_loop(" Auto ");
    assert_in_range(run_turns(loop, 20, 100, 101), 2, 5);
    assert_int_equal(run_turns(loop, 400, 100, 101), 0);
    run_turns(loop, 200, 30, 15);
    assert_int_equal(run_turns(loop, 100, 30, 15), 100);
}

TEST(a_loop_of_long_steps_is_not_tried) {
    assert_int_equal(run_turns(start_loop(""), 50, 1000, 990), 0);
}

TEST(a_few_turns_pay_for_no_graph) {
    assert_int_equal(run_turns(start_loop(""), 6, 30, 15), 0);
}

TEST(the_setting_batches_a_loop_that_loses) {
    struct loop loop = start_loop("on");
    run_turns(loop, 10, 100, 200);
    assert_int_equal(run_turns(loop, 50, 100, 200), 50);
}

TEST(the_setting_leaves_a_loop_that_gains) {
    assert_int_equal(run_turns(start_loop("off"), 50, 30, 15), 0);
}

TEST(a_long_turn_is_batched_after_a_slow_short_one) {
    struct loop loop = start_loop("");
    run_turns(loop, 1, 100000, 100000);
    uint64_t before = control->calls("cuLaunch");
    for (int i = 0; i < 200; i++) {
        OK(LAUNCH(loop.queue, loop.add, .global = {1}));
        control->wait_for_devices();
    }
    assert_in_range(control->calls("cuLaunch") - before, 8, 48);
}
