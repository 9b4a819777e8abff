// Batching, tested below core on the test driver. Run it under checked.py. The adapter's clock
// stands still unless a test moves it, so the alarm covers up for no missing flush.
#include "test/level_zero/fixture.h"

#include "adapters/backend/native.h"
#include "adapters/backend/virtual_memory.h"
#include "adapters/level_zero/list_cache.h"
#include "util/neighbours.h"

#include <stdlib.h>
#include <time.h>

#define BATCHED UR_QUEUE_FLAG_SUBMISSION_BATCHED
#define STEPS 6U
#define TURNS_TO_LEARN 8U
#define GROUP_BYTES (16 * sizeof(uint32_t))

static _Atomic long microseconds;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses the name.
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){1, microseconds * 1000};
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

// Launches that add 1, 2, 3 and so on. Out of order, each waits for the event of the one before.
struct chain {
    struct backend_queue *queue;
    struct backend_function *function;
    uint32_t *to;
    bool has_events;
    struct backend_event *last;
    uint32_t sum;
};

static struct chain new_chain(ur_queue_flags_t flags) {
    return (struct chain){new_queue(flags), add, words, flags & OUT_OF_ORDER, NULL, 0};
}

static ur_result_t launch(struct chain *chain, uint32_t amount, struct backend_event *wait,
                          struct backend_event **event) {
    const struct command command = {
        .kind = COMMAND_LAUNCH,
        .launch = {.function = chain->function,
                   .group_size = {16, 1, 1},
                   .group_count = {1, 1, 1},
                   .argument_count = 2,
                   .arguments = (struct argument[]){{ARGUMENT_POINTER, sizeof chain->to},
                                                    {ARGUMENT_VALUE, sizeof amount}},
                   .values = (void *[]){&chain->to, &amount}}};
    return submit(chain->queue, &command, wait, event);
}

static void take_steps(struct chain *chain, uint32_t first, uint32_t last) {
    for (uint32_t amount = first; amount <= last; amount++) {
        struct backend_event *event = NULL;
        OK(launch(chain, amount, chain->last, chain->has_events ? &event : NULL));
        event_replace(&chain->last, NULL);
        chain->last = event;
        chain->sum += amount;
    }
}

static void take_turns(struct chain *chain, uint32_t count) {
    for (uint32_t turn = 0; turn < count; turn++) {
        take_steps(chain, 1, STEPS);
        OK(backend_queue_finish(chain->queue));
    }
}

static struct chain known_chain(ur_queue_flags_t flags) {
    struct chain chain = new_chain(BATCHED | flags);
    take_turns(&chain, TURNS_TO_LEARN);
    return chain;
}

// Gives how many launches the driver has had, all before these three.
static unsigned hold_three(struct chain *chain) {
    unsigned launches = counters->launches;
    take_steps(chain, 1, 3);
    assert_int_equal(counters->launches, launches);
    return launches;
}

static void end_chain(struct chain *chain) {
    event_replace(&chain->last, NULL);
    end_queue(chain->queue);
    assert_int_equal(words[15], chain->sum);
    memset(words, 0, GROUP_BYTES);
}

static void expect_no_holding(struct chain *chain) {
    for (uint32_t turn = 0; turn < 10 * TURNS_TO_LEARN; turn++) {
        unsigned launches = counters->launches;
        take_steps(chain, 1, 1);
        assert_int_equal(counters->launches, launches + 1);
        take_steps(chain, 2, STEPS);
        OK(backend_queue_finish(chain->queue));
    }
}

static struct memory_block new_block(ur_usm_type_t type) {
    struct memory_block block = {.type = type, .device = devices[0], .size = 2 * GROUP_BYTES};
    OK(backend_allocate(context, &block));
    return block;
}

// With events, the caller still has the last two when the piece ends.
UNIT_TEST(a_known_chain_is_recorded_once_and_replayed) {
    for (ur_queue_flags_t order = 0; order <= OUT_OF_ORDER; order++) {
        unsigned recorded = counters->lists_recorded;
        struct chain chain = known_chain(order);
        struct level_zero_counters before = *counters;
        take_turns(&chain, 20);
        assert_int_equal(counters->lists_recorded, recorded + 1);
        assert_int_equal(counters->lists_replayed - before.lists_replayed, 20);
        assert_int_equal(counters->launches - before.launches, chain.has_events ? 2 * 20 : 0);
        assert_int_equal(counters->events_created, before.events_created);
        end_chain(&chain);
    }
}

UNIT_TEST(a_list_keeps_the_order_of_fills_launches_and_copies) {
    struct memory_block block = new_block(UR_USM_TYPE_DEVICE);
    struct operand first = {.pointer = block.pointer, .type = block.type, .device = block.device};
    struct operand second = first;
    second.pointer = (char *)block.pointer + GROUP_BYTES;
    struct chain chain = {new_queue(BATCHED), add, block.pointer, false, NULL, 0};
    unsigned replayed = counters->lists_replayed;
    for (uint32_t turn = 0; turn < 4 * TURNS_TO_LEARN; turn++) {
        uint32_t pattern = turn < 2 * TURNS_TO_LEARN ? 100 : 200;
        uint32_t expected = pattern + 3;
        struct command fill = fill_of(NULL, &pattern, GROUP_BYTES);
        fill.fill.to = first;
        struct command copy = copy_of(second, first, GROUP_BYTES);
        struct command read = copy_of((struct operand){.pointer = words}, first, block.size);
        OK(submit(chain.queue, &fill, NULL, NULL));
        pattern = 0;
        take_steps(&chain, 1, 2);
        OK(submit(chain.queue, &copy, NULL, NULL));
        take_steps(&chain, 7, 7);
        OK(submit(chain.queue, &read, NULL, NULL));
        OK(backend_queue_finish(chain.queue));
        assert_int_equal(words[15], expected + 7);
        assert_int_equal(words[31], expected);
    }
    assert_in_range(counters->lists_replayed - replayed, 2 * TURNS_TO_LEARN, 4 * TURNS_TO_LEARN);
    end_queue(chain.queue);
    backend_free(context, &block);
}

UNIT_TEST(only_a_queue_that_asks_is_batched_and_never_a_timed_or_shared_one) {
    const ur_queue_flags_t flags[] = {0, BATCHED | UR_QUEUE_FLAG_PROFILING_ENABLE};
    for (size_t i = 0; i < 2; i++) {
        struct chain chain = new_chain(flags[i]);
        expect_no_holding(&chain);
        end_chain(&chain);
    }
    struct chain chain = known_chain(0);
    unsigned launches = hold_three(&chain);
    OK(backend_queue_export(chain.queue, NULL, &(ur_native_handle_t){0}));
    assert_int_equal(counters->launches, launches + 3);
    expect_no_holding(&chain);
    end_chain(&chain);
}

enum cause {
    FLUSH,
    QUERY,
    WAIT,
    EXPORT,
    MARKER,
    OBSERVER,
    OTHER_LAUNCH,
    OTHER_QUEUE,
    CAUSE_COUNT
};

static ur_result_t bring_about(enum cause cause, struct chain *chain, struct backend_queue *other) {
    switch (cause) {
    case FLUSH:
        backend_queue_flush(chain->queue);
        return UR_RESULT_SUCCESS;
    case QUERY:
        return backend_event_status(chain->last, &(ur_event_status_t){0});
    case WAIT:
        return backend_event_wait(chain->last);
    case EXPORT:
        return backend_event_export(chain->last, &(ur_native_handle_t){0});
    case OTHER_LAUNCH:
        return launch(chain, 0, chain->last, NULL);
    case OTHER_QUEUE:
        return backend_submit(other, &(struct submission){.waits = &chain->last, .wait_count = 1},
                              NULL);
    default:
        return backend_submit(chain->queue,
                              &(struct submission){.only_observes = cause == OBSERVER}, NULL);
    }
}

UNIT_TEST(whatever_needs_held_commands_starts_them) {
    struct backend_queue *other = new_queue(0);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct chain chain = known_chain(OUT_OF_ORDER);
        unsigned launches = hold_three(&chain);
        OK(bring_about(cause, &chain, other));
        assert_int_equal(counters->launches, launches + 3 + (cause == OTHER_LAUNCH));
        OK(backend_queue_finish(other));
        end_chain(&chain);
    }
    end_queue(other);
}

UNIT_TEST(the_alarm_starts_them_within_half_a_millisecond) {
    struct chain chain = known_chain(0);
    unsigned launches = hold_three(&chain);
    microseconds += 500;
    for (int i = 0; i < 10000 && counters->launches < launches + 3; i++) {
        usleep(1000);
    }
    assert_int_equal(counters->launches, launches + 3);
    end_chain(&chain);
}

static atomic_bool is_gate_open;

static void wait_at_gate(void *unused) {
    (void)unused;
    while (!is_gate_open) {
        usleep(100);
    }
}

// The queue's later work waits until is_gate_open is set.
static void close_gate(struct backend_queue *queue, struct backend_event **event) {
    is_gate_open = false;
    const struct command task = {.kind = COMMAND_HOST_TASK, .host_task = {wait_at_gate, NULL}};
    OK(submit(queue, &task, NULL, event));
}

UNIT_TEST(a_list_that_is_still_running_is_not_replayed) {
    struct chain chain = known_chain(0);
    struct level_zero_counters before = *counters;
    close_gate(chain.queue, NULL);
    for (uint32_t turn = 0; turn < 2 * CACHED_LISTS; turn++) {
        take_steps(&chain, 1, STEPS);
        OK(backend_submit(chain.queue, &(struct submission){0}, NULL));
    }
    is_gate_open = true;
    assert_int_equal(counters->lists_recorded - before.lists_recorded, 3);
    assert_int_equal(counters->lists_replayed - before.lists_replayed, 4);
    end_chain(&chain);
}

// Before the first step it holds the replay up. Before a later one it cuts the chain.
UNIT_TEST(a_wait_for_another_queue_is_kept_and_holds_up_no_earlier_step) {
    struct backend_queue *other = new_queue(0);
    for (uint32_t free_steps = 0; free_steps <= 3; free_steps += 3) {
        struct chain chain = known_chain(0);
        struct backend_event *gate = NULL;
        close_gate(other, &gate);
        take_steps(&chain, 1, free_steps);
        uint32_t free_sum = chain.sum;
        OK(launch(&chain, free_steps + 1, gate, NULL));
        chain.sum += free_steps + 1;
        take_steps(&chain, free_steps + 2, STEPS);
        for (int i = 0; i < 10000 && __atomic_load_n(words, __ATOMIC_RELAXED) < free_sum; i++) {
            usleep(1000);
        }
        usleep(50000);
        uint32_t seen = __atomic_load_n(words, __ATOMIC_RELAXED);
        is_gate_open = true;
        backend_event_release(gate);
        OK(backend_queue_finish(other));
        assert_int_equal(seen, free_sum);
        end_chain(&chain);
    }
    end_queue(other);
}

// It runs until words[32] is set.
static ur_result_t launch_awaiting(struct backend_queue *queue, struct backend_function *await,
                                   struct backend_event *wait, struct backend_event **event) {
    uint32_t *flag = &words[32];
    const struct command command = {
        .kind = COMMAND_LAUNCH,
        .launch = {.function = await,
                   .group_size = {1, 1, 1},
                   .group_count = {1, 1, 1},
                   .argument_count = 1,
                   .arguments = &(struct argument){ARGUMENT_POINTER, sizeof flag},
                   .values = (void *[]){&flag}}};
    return submit(queue, &command, wait, event);
}

static void set_flag(uint32_t value) {
    __atomic_store_n(&words[32], value, __ATOMIC_RELAXED);
}

static bool ends_soon(struct backend_event *event) {
    ur_event_status_t status = UR_EVENT_STATUS_SUBMITTED;
    for (int i = 0; i < 10000 && status != UR_EVENT_STATUS_COMPLETE; i++) {
        OK(backend_event_status(event, &status));
        usleep(500);
    }
    return status == UR_EVENT_STATUS_COMPLETE;
}

UNIT_TEST(a_chain_does_not_wait_for_an_earlier_independent_kernel) {
    struct backend_function *await = function_of(module, "await");
    struct chain chain = new_chain(BATCHED | OUT_OF_ORDER);
    for (uint32_t turn = 0; turn < TURNS_TO_LEARN; turn++) {
        set_flag(0);
        event_replace(&chain.last, NULL);
        OK(launch_awaiting(chain.queue, await, NULL, NULL));
        take_steps(&chain, 1, STEPS);
        bool has_ended = ends_soon(chain.last);
        set_flag(1);
        OK(backend_queue_finish(chain.queue));
        assert_true(has_ended);
    }
    end_chain(&chain);
    backend_function_destroy(await);
}

UNIT_TEST(a_later_independent_kernel_does_not_wait_for_the_end_of_a_chain) {
    struct backend_function *await = function_of(module, "await");
    struct chain chain = new_chain(BATCHED | OUT_OF_ORDER);
    struct chain apart = {chain.queue, add, words + 16, true, NULL, 0};
    unsigned replayed = counters->lists_replayed;
    // The last turn stops short of the known piece, and so nobody has its events when it starts.
    for (uint32_t turn = 0; turn <= TURNS_TO_LEARN; turn++) {
        set_flag(turn < TURNS_TO_LEARN);
        take_steps(&chain, 1, STEPS - 1);
        struct backend_event *awaiting = NULL;
        OK(launch_awaiting(chain.queue, await, chain.last, &awaiting));
        event_replace(&chain.last, NULL);
        chain.last = awaiting;
        if (turn < TURNS_TO_LEARN) {
            take_steps(&chain, STEPS, STEPS);
        }
        event_replace(&chain.last, NULL);
        take_steps(&apart, 1, 1);
        bool has_ended = ends_soon(apart.last);
        set_flag(1);
        event_replace(&apart.last, NULL);
        OK(backend_queue_finish(chain.queue));
        assert_true(has_ended);
    }
    assert_int_not_equal(counters->lists_replayed, replayed);
    end_chain(&chain);
    backend_function_destroy(await);
}

UNIT_TEST(a_list_is_recorded_anew_when_other_memory_has_its_address) {
    struct range range = {0};
    OK(backend_virtual_granularity(context, devices[0], false, &range.size));
    OK(backend_virtual_reserve(context, devices[0], &range));
    struct chain chain = {new_queue(BATCHED), add, (uint32_t *)range.start, false, NULL, 0};
    for (int round = 0; round < 2 * CACHED_LISTS; round++) {
        struct physical_block block = {context, devices[0], .size = range.size};
        OK(backend_physical_create(&block));
        OK(backend_virtual_map(range, &block, 0));
        OK(backend_virtual_protect(context, devices[0], range, VIRTUAL_READ_WRITE));
        chain.sum = chain.to[15];
        unsigned recorded = counters->lists_recorded;
        take_turns(&chain, TURNS_TO_LEARN);
        assert_int_equal(counters->lists_recorded, recorded + 1);
        assert_int_equal(chain.to[15], chain.sum);
        OK(backend_virtual_unmap(context, devices[0], range));
        backend_physical_release(&block);
    }
    end_queue(chain.queue);
    backend_virtual_free(context, devices[0], range);
}

// The allocator gives each new function the old one's address.
UNIT_TEST(a_list_is_recorded_anew_when_its_kernel_has_gone) {
    struct chain chain = {new_queue(BATCHED), function_of(module, "add"), words, false, NULL, 0};
    take_turns(&chain, TURNS_TO_LEARN);
    for (int round = 0; round < CACHED_LISTS / 2; round++) {
        backend_function_destroy(chain.function);
        chain.function = function_of(module, round % 2 ? "add" : "multiply");
        for (uint32_t turn = 0; turn < TURNS_TO_LEARN; turn++) {
            words[15] = 1;
            take_turns(&chain, 1);
            assert_int_equal(words[15], round % 2 ? 22 : 720);
        }
    }
    end_queue(chain.queue);
    backend_function_destroy(chain.function);
}

static atomic_bool is_loop_over;

// Gives null unless a wait has failed.
static void *keep_finishing(void *queue) {
    while (!is_loop_over) {
        if (backend_queue_finish(queue) != UR_RESULT_SUCCESS) {
            return queue;
        }
        usleep(100);
    }
    return NULL;
}

UNIT_TEST(another_thread_may_start_them_at_any_point) {
    for (ur_queue_flags_t order = 0; order <= OUT_OF_ORDER; order++) {
        struct chain chain = known_chain(order);
        pthread_t thread;
        is_loop_over = false;
        assert_false(pthread_create(&thread, NULL, keep_finishing, chain.queue));
        take_turns(&chain, 500);
        is_loop_over = true;
        void *failed = NULL;
        pthread_join(thread, &failed);
        assert_null(failed);
        end_chain(&chain);
    }
}

UNIT_TEST(a_loop_with_more_pieces_than_lists_settles) {
    struct chain chain = new_chain(BATCHED);
    struct level_zero_counters before = *counters;
    for (uint32_t turn = 0; turn < 2 * TURNS_TO_LEARN; turn++) {
        for (uint32_t piece = 0; piece < CACHED_LISTS + 8; piece++) {
            take_steps(&chain, 10 * piece, 10 * piece + 3);
            OK(backend_queue_finish(chain.queue));
        }
    }
    assert_int_equal(counters->lists_recorded - before.lists_recorded, CACHED_LISTS);
    // In time another loop takes a list over.
    take_turns(&chain, 2000);
    unsigned replayed = counters->lists_replayed;
    take_turns(&chain, 1);
    assert_int_equal(counters->lists_replayed, replayed + 1);
    end_chain(&chain);
}

UNIT_TEST(a_chain_that_cannot_be_recorded_runs_all_the_same) {
    unsigned replayed = counters->lists_replayed;
    counters->refuses_recording = true;
    struct chain chain = known_chain(0);
    counters->refuses_recording = false;
    assert_int_equal(counters->lists_replayed, replayed);
    take_turns(&chain, 10 * TURNS_TO_LEARN);
    assert_int_not_equal(counters->lists_replayed, replayed);
    end_chain(&chain);
}

static void check_refusal(atomic_bool *refuses, uint32_t steps, const char *call) {
    const ur_result_t refusal = UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    struct chain chain = known_chain(OUT_OF_ORDER);
    uint32_t sum = chain.sum;
    *refuses = true;
    take_steps(&chain, 1, steps);
    ur_result_t waited = backend_event_wait(chain.last);
    *refuses = false;
    assert_int_equal(waited, refusal);
    assert_int_equal(launch(&chain, 1, NULL, NULL), refusal);
    assert_int_equal(backend_queue_finish(chain.queue), refusal);
    assert_contains(error_last()->message, call);
    assert_int_equal(backend_event_status(chain.last, &(ur_event_status_t){0}), refusal);
    event_replace(&chain.last, NULL);
    chain.sum = sum;
    take_turns(&chain, TURNS_TO_LEARN);
    end_chain(&chain);
}

UNIT_TEST(a_refusal_reaches_the_events_the_next_command_and_one_wait) {
    check_refusal(&counters->refuses_replays, STEPS, "zeCommandListImmediateAppendCommandListsExp");
    check_refusal(&counters->refuses_launches, 3, "zeCommandListAppendLaunchKernel");
}

UNIT_TEST(nothing_is_held_while_there_is_shared_memory) {
    struct chain chain = known_chain(0);
    unsigned launches = hold_three(&chain);
    struct memory_block shared = new_block(UR_USM_TYPE_SHARED);
    assert_int_equal(counters->launches, launches + 3);
    expect_no_holding(&chain);
    backend_free(context, &shared);
    take_turns(&chain, TURNS_TO_LEARN);
    hold_three(&chain);
    end_chain(&chain);
}

// Its queue holds launches when main returns.
static struct chain last_chain;
static unsigned launches_before_exit;

// Runs after the adapter's exit handler.
static void check_exit(void) {
    if (last_chain.queue != NULL && counters->launches != launches_before_exit + 3) {
        fputs("held launches were not started at exit\n", stderr);
        _exit(1);
    }
    end_queue(last_chain.queue);
    stop(NULL);
}

UNIT_TEST(nothing_is_held_beside_a_neighbour_or_after_exit) {
    struct chain chain = known_chain(0);
    last_chain = known_chain(0);
    chain.sum += last_chain.sum;
    last_chain.to = words + 16;
    take_turns(&last_chain, TURNS_TO_LEARN);
    launches_before_exit = hold_three(&last_chain);
    unsigned launches = counters->launches;
    neighbours_note_native_handle();
    expect_no_holding(&chain);
    launches_before_exit += counters->launches - launches;
    end_chain(&chain);
}

static int start_and_watch_exit(void **state) {
    return start(state) || atexit(check_exit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_known_chain_is_recorded_once_and_replayed),
        TEST(a_list_keeps_the_order_of_fills_launches_and_copies),
        TEST(only_a_queue_that_asks_is_batched_and_never_a_timed_or_shared_one),
        TEST(whatever_needs_held_commands_starts_them),
        TEST(the_alarm_starts_them_within_half_a_millisecond),
        TEST(a_list_that_is_still_running_is_not_replayed),
        TEST(a_wait_for_another_queue_is_kept_and_holds_up_no_earlier_step),
        TEST(a_chain_does_not_wait_for_an_earlier_independent_kernel),
        TEST(a_later_independent_kernel_does_not_wait_for_the_end_of_a_chain),
        TEST(a_list_is_recorded_anew_when_other_memory_has_its_address),
        TEST(a_list_is_recorded_anew_when_its_kernel_has_gone),
        TEST(another_thread_may_start_them_at_any_point),
        TEST(a_loop_with_more_pieces_than_lists_settles),
        TEST(a_chain_that_cannot_be_recorded_runs_all_the_same),
        TEST(a_refusal_reaches_the_events_the_next_command_and_one_wait),
        TEST(nothing_is_held_while_there_is_shared_memory),
        TEST(nothing_is_held_beside_a_neighbour_or_after_exit), // Neither can be undone.
    };
    unsetenv("YOKE_BATCH");
    return cmocka_run_group_tests(tests, start_and_watch_exit, NULL);
}
