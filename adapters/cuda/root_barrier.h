// Repairs the barrier that DPC++ emits for a SYCL root group. Thread-safe, and safe on any text.
//
// In DPC++'s, one item of each group adds 1 to a counter and spins until that is a multiple of the
// group count. It spins for ever if a quick group adds for the next round first. Nor does it wait
// for the rest of its own group. And a kernel of one dimension skips all this when the grid's x is
// 1.
#ifndef YOKE_CUDA_ROOT_BARRIER_H
#define YOKE_CUDA_ROOT_BARRIER_H

#include "util/text.h"

#include <ur_api.h>

// One of the texts that make a program. The caller finishes both.
struct ptx_unit {
    struct text original;
    struct text repaired; // Stays empty when there is nothing to repair.
};

// Appends to `faulty` the name, and a semicolon, of each kernel that reaches a root group's barrier
// in a form that stays as it is, or any other use of the driver's memory for grid barriers.
ur_result_t root_barrier_repair(struct ptx_unit *units, size_t count, struct text *faulty);

#endif
