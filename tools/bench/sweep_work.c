// The sweep's cases of launches: their shapes, and counts of queues, threads and events.
#include "tools/bench/sweep.h"
#include "tools/bench/together.h"
#include "util/numbers.h"

#include <math.h>

enum {
    CELL = sizeof(uint32_t),
    REPEATS = 4,
    LAUNCHES_OF_A_THREAD = 100,
    OUT_OF_ORDER = UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE,
};

enum shape {
    LINE,
    PRIME_LINE,
    PRIME_SQUARE,
    THREE_COLUMNS,
    THREE_ROWS,
    CUBE,
    PRIME_CUBE,
};

static size_t prime_up_to(size_t number) {
    for (size_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number--;
            divisor = 1;
        }
    }
    return number;
}

static struct marking shape_of(enum shape shape, size_t items) {
    size_t side = prime_up_to((size_t)sqrt((double)items));
    size_t edge = (size_t)cbrt((double)items);
    size_t prime_edge = prime_up_to(edge);
    const struct marking shapes[] = {
        [LINE] = {.dimensions = 1, .range = {items, 1, 1}},
        [PRIME_LINE] = {.dimensions = 1, .range = {prime_up_to(items), 1, 1}},
        [PRIME_SQUARE] = {.dimensions = 2, .range = {side, side, 1}},
        [THREE_COLUMNS] = {.dimensions = 2, .range = {3, items / 4, 1}},
        [THREE_ROWS] = {.dimensions = 2, .range = {items / 4, 3, 1}},
        [CUBE] = {.dimensions = 3, .range = {edge, edge, edge}},
        [PRIME_CUBE] = {.dimensions = 3, .range = {prime_edge, prime_edge, prime_edge}},
    };
    return shapes[shape];
}

static ur_result_t launch_shape(struct sweep_turn *turn) {
    struct marking marking = shape_of((enum shape)turn->variant, turn->count);
    marking.queue = turn->queue;
    marking.kernel = turn->kernel;
    marking.cells = turn->cells;
    sweep_start(turn);
    for (int i = 0; i < REPEATS; i++) {
        TRY(runtime_mark(turn->runtime, marking));
    }
    TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
    sweep_stop(turn);
    return sweep_check_cells(turn, marking.range[0] * marking.range[1] * marking.range[2], REPEATS);
}

static ur_result_t launch_new_kernels(struct sweep_turn *turn) {
    sweep_start(turn);
    TRY(sweep_add_kernels(turn, turn->count));
    for (size_t i = 0; i < turn->count; i++) {
        struct marking marking = sweep_marking(turn, turn->queue, i);
        marking.kernel = turn->kernels.items[i];
        TRY(runtime_mark(turn->runtime, marking));
    }
    TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1);
}

static ur_result_t use_short_lived_queues(struct sweep_turn *turn) {
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        TRY(sweep_add_queues(turn, 1, (ur_queue_flags_t)turn->variant));
        TRY(runtime_mark(turn->runtime, sweep_marking(turn, turn->queues.items[0], i)));
        TRY(sweep_finish_queues(turn));
        TRY(CALL(turn->runtime, urQueueRelease, turn->queues.items[--turn->queues.count]));
    }
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1);
}

static ur_result_t launch_on_queues_in_turn(struct sweep_turn *turn) {
    TRY(sweep_add_queues(turn, turn->count, (ur_queue_flags_t)turn->variant));
    TRY(sweep_mark_on_each_queue(turn));
    sweep_start(turn);
    for (int i = 0; i < REPEATS; i++) {
        TRY(sweep_mark_on_each_queue(turn));
    }
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, REPEATS + 1);
}

// All mark one cell, so a launch that does not wait for the last may lose a mark.
static ur_result_t chain(struct sweep_turn *turn, size_t length) {
    TRY(sweep_add_events(turn, length));
    ur_event_handle_t *events = turn->events.items;
    sweep_start(turn);
    for (size_t i = 0; i < length; i++) {
        struct marking marking = sweep_marking(turn, turn->queues.items[i % turn->queues.count], 0);
        marking.wait_count = i > 0;
        marking.waits = &events[i > 0 ? i - 1 : 0];
        marking.event = &events[i];
        TRY(runtime_mark(turn->runtime, marking));
    }
    TRY(CALL(turn->runtime, urEventWait, 1, &events[length - 1]));
    sweep_stop(turn);
    return sweep_check_cells(turn, 1, (uint32_t)length);
}

static ur_result_t chain_across_queues(struct sweep_turn *turn) {
    TRY(sweep_add_queues(turn, turn->count, 0));
    return chain(turn, REPEATS * turn->count);
}

static ur_result_t chain_on_one_queue(struct sweep_turn *turn) {
    TRY(sweep_add_queues(turn, 1, OUT_OF_ORDER));
    return chain(turn, turn->count);
}

enum thread_use {
    OWN_QUEUES,
    ONE_QUEUE,
    OWN_QUEUES_AND_WAITS,
};

static ur_result_t launch_on_thread(void *data, size_t index) {
    const struct sweep_turn *turn = data;
    ur_queue_handle_t queue = turn->queues.items[index % turn->queues.count];
    struct marking marking = sweep_marking(turn, queue, index);
    marking.kernel = turn->kernels.items[index];
    for (int i = 0; i < LAUNCHES_OF_A_THREAD; i++) {
        TRY(runtime_mark(turn->runtime, marking));
        if (turn->variant == OWN_QUEUES_AND_WAITS) {
            TRY(CALL(turn->runtime, urQueueFinish, queue));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t launch_from_threads(struct sweep_turn *turn) {
    ur_device_type_t type;
    TRY(CALL(turn->runtime, urDeviceGetInfo, turn->runtime->device, UR_DEVICE_INFO_TYPE,
             sizeof type, &type, NULL));
    if (type == UR_DEVICE_TYPE_CPU && turn->variant == OWN_QUEUES_AND_WAITS) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "left out on a CPU, where Intel's driver can deadlock in a peer");
    }
    TRY(sweep_add_queues(turn, turn->variant == ONE_QUEUE ? 1 : turn->count, 0));
    TRY(sweep_add_kernels(turn, turn->count));
    double launching;
    TRY(together_run(turn->count, launch_on_thread, turn, &launching));
    sweep_start(turn);
    TRY(sweep_finish_queues(turn));
    sweep_stop(turn);
    turn->seconds += launching;
    return sweep_check_cells(turn, turn->count, LAUNCHES_OF_A_THREAD);
}

// Starts the clock, and marks each cell by a launch with an event, on a new queue.
static ur_result_t launch_with_events(struct sweep_turn *turn, ur_queue_flags_t flags) {
    TRY(sweep_add_queues(turn, 1, flags));
    TRY(sweep_add_events(turn, turn->count));
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        struct marking marking = sweep_marking(turn, turn->queues.items[0], i);
        marking.event = &turn->events.items[i];
        TRY(runtime_mark(turn->runtime, marking));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t wait_for_events(struct sweep_turn *turn) {
    TRY(launch_with_events(turn, (ur_queue_flags_t)turn->variant));
    TRY(CALL(turn->runtime, urEventWait, (uint32_t)turn->count, turn->events.items));
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1);
}

static ur_result_t poll_events(struct sweep_turn *turn) {
    TRY(launch_with_events(turn, 0));
    ARRAY_FOR_EACH(event, &turn->events) {
        ur_event_status_t status = UR_EVENT_STATUS_SUBMITTED;
        while (status != UR_EVENT_STATUS_COMPLETE && status != UR_EVENT_STATUS_ERROR) {
            TRY(CALL(turn->runtime, urEventGetInfo, *event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS,
                     sizeof status, &status, NULL));
        }
    }
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1);
}

static ur_result_t join_events(struct sweep_turn *turn) {
    TRY(launch_with_events(turn, OUT_OF_ORDER));
    struct marking all = sweep_marking(turn, turn->queue, 0);
    all.dimensions = 1;
    all.range[0] = turn->count;
    all.wait_count = (uint32_t)turn->count;
    all.waits = turn->events.items;
    TRY(runtime_mark(turn->runtime, all));
    TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 2);
}

static ur_result_t read_times(struct sweep_turn *turn) {
    TRY(launch_with_events(turn, UR_QUEUE_FLAG_PROFILING_ENABLE));
    TRY(sweep_finish_queues(turn));
    bool is_right = true;
    ARRAY_FOR_EACH(event, &turn->events) {
        uint64_t start = 0;
        uint64_t end = 0;
        TRY(CALL(turn->runtime, urEventGetProfilingInfo, *event, UR_PROFILING_INFO_COMMAND_START,
                 sizeof start, &start, NULL));
        TRY(CALL(turn->runtime, urEventGetProfilingInfo, *event, UR_PROFILING_INFO_COMMAND_END,
                 sizeof end, &end, NULL));
        is_right &= start > 0 && end >= start;
    }
    sweep_stop(turn);
    return is_right ? sweep_check_cells(turn, turn->count, 1)
                    : trial_fail_check("a launch ended before it began");
}

static ur_result_t launch_between_barriers(struct sweep_turn *turn) {
    TRY(sweep_add_queues(turn, 1, OUT_OF_ORDER));
    ur_queue_handle_t queue = turn->queues.items[0];
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        TRY(runtime_mark(turn->runtime, sweep_marking(turn, queue, 0)));
        TRY(CALL(turn->runtime, urEnqueueEventsWaitWithBarrier, queue, 0, NULL, NULL));
    }
    TRY(sweep_finish_queues(turn));
    sweep_stop(turn);
    return sweep_check_cells(turn, 1, (uint32_t)turn->count);
}

enum recording {
    RECORD_CHAIN,
    RUN_CHAIN,
    RUN_INDEPENDENT,
};

static ur_result_t record_launches(struct sweep_turn *turn) {
    static const size_t one = 1;
    TRY(sweep_make_command_buffer(turn));
    ur_exp_command_buffer_sync_point_t last = 0;
    for (size_t i = 0; i < turn->count; i++) {
        struct marking marking = sweep_marking(turn, NULL, i);
        ur_exp_command_buffer_sync_point_t before = last;
        bool waits = i > 0 && turn->variant != RUN_INDEPENDENT;
        TRY(runtime_set_marking(turn->runtime, &marking));
        TRY(CALL(turn->runtime, urCommandBufferAppendKernelLaunchExp, turn->commands, turn->kernel,
                 1, &(size_t){0}, &one, &one, 0, NULL, waits, waits ? &before : NULL, 0, NULL,
                 &last, NULL, NULL));
    }
    return CALL(turn->runtime, urCommandBufferFinalizeExp, turn->commands);
}

static ur_result_t run_recorded(struct sweep_turn *turn, int times) {
    for (int i = 0; i < times; i++) {
        TRY(CALL(turn->runtime, urEnqueueCommandBufferExp, turn->queue, turn->commands, 0, NULL,
                 NULL));
    }
    return CALL(turn->runtime, urQueueFinish, turn->queue);
}

static ur_result_t use_command_buffer(struct sweep_turn *turn) {
    sweep_start(turn);
    TRY(record_launches(turn));
    TRY(run_recorded(turn, 1));
    int more = turn->variant == RECORD_CHAIN ? 0 : REPEATS;
    if (more > 0) {
        sweep_start(turn);
        TRY(run_recorded(turn, more));
    }
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1 + (uint32_t)more);
}

#define SHAPE(name, shape) SWEEP_CASE("range " name, launch_shape, shape, 1 << 19, "items", CELL)

const struct sweep_case sweep_work_cases[] = {
    SHAPE("in a line", LINE),
    SHAPE("in a line of prime length", PRIME_LINE),
    SHAPE("in a square of prime side", PRIME_SQUARE),
    SHAPE("of three columns", THREE_COLUMNS),
    SHAPE("of three rows", THREE_ROWS),
    SHAPE("in a cube", CUBE),
    SHAPE("in a cube of prime edge", PRIME_CUBE),
    SWEEP_CASE("kernels made and launched", launch_new_kernels, 0, 50, "kernels", CELL),
    SWEEP_CASE("queues, short-lived", use_short_lived_queues, 0, 10, "queues", CELL),
    SWEEP_CASE("queues, short-lived, out of order", use_short_lived_queues, OUT_OF_ORDER, 10,
               "queues", CELL),
    SWEEP_CASE("queues in turn", launch_on_queues_in_turn, 0, 8, "queues", CELL),
    SWEEP_CASE("queues in turn, out of order", launch_on_queues_in_turn, OUT_OF_ORDER, 8, "queues",
               CELL),
    SWEEP_CASE("queues chained by events", chain_across_queues, 0, 8, "queues", CELL),
    SWEEP_CASE("threads with a queue each", launch_from_threads, OWN_QUEUES, 4, "threads", CELL),
    SWEEP_CASE("threads with one queue", launch_from_threads, ONE_QUEUE, 4, "threads", CELL),
    SWEEP_CASE("threads that launch and wait", launch_from_threads, OWN_QUEUES_AND_WAITS, 4,
               "threads", CELL),
    SWEEP_CASE("events kept", wait_for_events, 0, 300, "events", CELL),
    SWEEP_CASE("events kept, out of order", wait_for_events, OUT_OF_ORDER, 300, "events", CELL),
    SWEEP_CASE("events in a chain", chain_on_one_queue, 0, 300, "events", CELL),
    SWEEP_CASE("events polled", poll_events, 0, 100, "events", CELL),
    SWEEP_CASE("events in one wait list", join_events, 0, 100, "events", CELL),
    SWEEP_CASE("events profiled", read_times, 0, 100, "events", CELL),
    SWEEP_CASE("barriers between launches", launch_between_barriers, 0, 100, "barriers", CELL),
    SWEEP_CASE("command buffer recorded", use_command_buffer, RECORD_CHAIN, 100, "launches", CELL),
    SWEEP_CASE("command buffer run", use_command_buffer, RUN_CHAIN, 100, "launches", CELL),
    SWEEP_CASE("command buffer run, with no order", use_command_buffer, RUN_INDEPENDENT, 100,
               "launches", CELL),
    {.usual = 0},
};
