// The cases of `yoke bench sweep`, and what their turns share. A function that fails has recorded
// why with fail(). A turn is one thread's, and others may read it.
#ifndef YOKE_BENCH_SWEEP_H
#define YOKE_BENCH_SWEEP_H

#include "tools/bench/operations.h"
#include "tools/bench/runtime.h"
#include "util/array.h"

struct sweep_turn {
    struct runtime *runtime;
    size_t count;
    size_t variant;
    // The case's bytes, on the device and in pageable memory. The turn finds all zero.
    uint32_t *cells;
    unsigned char *pageable;
    size_t size;
    ur_queue_handle_t queue; // In order, and idle.
    ur_kernel_handle_t kernel;

    // What the case leaves here, unless it is null, is released after the turn.
    struct ARRAY_OF(ur_queue_handle_t) queues;
    struct ARRAY_OF(ur_kernel_handle_t) kernels;
    struct ARRAY_OF(ur_event_handle_t) events;
    struct ARRAY_OF(void *) allocations;
    ur_exp_command_buffer_handle_t commands;

    uint64_t start;
    double seconds;
};

struct sweep_case {
    struct operation operation; // Its size is 0.
    size_t usual;               // The count that programs mostly have.
    const char *unit;
    size_t bytes_each;
    // Null when the operation has a turn of its own, which the raw driver can take too.
    ur_result_t (*run)(struct sweep_turn *turn);
};

#define SWEEP_CASE(name, run, variant, usual, unit, bytes_each)                                    \
    { {name, sweep_take_turn, 1, 0, variant, 0}, usual, unit, bytes_each, run }

// Each ends with {0}.
extern const struct sweep_case sweep_work_cases[];
extern const struct sweep_case sweep_memory_cases[];

ur_result_t sweep_take_turn(struct trial *trial, double *seconds);

// Around the part of a turn that counts.
void sweep_start(struct sweep_turn *turn);
void sweep_stop(struct sweep_turn *turn);

// Each gives the turn's array that many more places. Those of the first two are filled.
ur_result_t sweep_add_queues(struct sweep_turn *turn, size_t count, ur_queue_flags_t flags);
ur_result_t sweep_add_kernels(struct sweep_turn *turn, size_t count);
ur_result_t sweep_add_events(struct sweep_turn *turn, size_t count);
ur_result_t sweep_add_allocations(struct sweep_turn *turn, size_t count);
ur_result_t sweep_make_command_buffer(struct sweep_turn *turn);

// Of one item, for that cell.
struct marking sweep_marking(const struct sweep_turn *turn, ur_queue_handle_t queue, size_t cell);
// Marks cell i on queue i, and waits.
ur_result_t sweep_mark_on_each_queue(struct sweep_turn *turn);
ur_result_t sweep_finish_queues(struct sweep_turn *turn);

// Copies the cells to the pageable memory.
ur_result_t sweep_read_cells(struct sweep_turn *turn);
// That the first `count` cells have been marked so many times, and no others.
ur_result_t sweep_check_cells(struct sweep_turn *turn, size_t count, uint32_t times);

#endif
