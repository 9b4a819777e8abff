// What `yoke bench overhead` times, each written once for all implementations.
#ifndef YOKE_BENCH_OPERATIONS_H
#define YOKE_BENCH_OPERATIONS_H

#include "tools/bench/implementation.h"

struct operation;

// One implementation's part in one operation, with the memory that it keeps between turns.
struct trial {
    const struct operation *operation;
    struct implementation *implementation;
    size_t bulk_size; // Of the large copies, fills and arrays.

    size_t size;
    void *device_memory[2];
    unsigned char *host_memory;
    uint32_t turns;
    uint32_t expected[STREAM_COUNT]; // What each counter should hold.
};

struct operation {
    const char *name;
    // Gives the time of one repetition.
    ur_result_t (*take_turn)(struct trial *trial, double *seconds);
    size_t repetitions;
    size_t size;        // Of what it allocates or copies; 0 for the bulk size.
    size_t variant;     // A launch mode, a USM type or a pattern size.
    size_t bytes_moved; // For each byte of that size, when a bandwidth means something.
};

extern const struct operation operations[];
extern const size_t operation_count;

bool trial_is_possible(const struct operation *operation,
                       const struct implementation *implementation);
// The trial starts with its first three members set, and needs its deinit even after a failure.
ur_result_t trial_prepare(struct trial *trial);
ur_result_t trial_take_turn(void *trial, double *seconds);
void trial_deinit(struct trial *trial);

// Turns that the sweep takes too. The first copies pageable memory there and back, and times the
// way that leads to the variant's type of memory. The second has the variant as its pattern's size.
ur_result_t trial_time_copy(struct trial *trial, double *seconds);
ur_result_t trial_time_fill(struct trial *trial, double *seconds);

// Records that a result is wrong.
ur_result_t trial_fail_check(const char *what);

#endif
