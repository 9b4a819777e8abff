// A loop of any kind, checked and measured. For the thread that prepares it.
#ifndef YOKE_SPACES_LOOP_H
#define YOKE_SPACES_LOOP_H

#include "spaces/place.h"
#include "spaces/results.h"

// Points into itself, and to the call and the ranges.
struct loop {
    yoke_place_t *place; // The thread's, started.
    struct recipe recipe;
    struct bounds bounds;
    size_t turns;
    size_t members; // The most in a group on a GPU, or 0 for the place's setting.
    struct results results;
};

// A failure's message names the call's site.
yoke_status_t loop_prepare(struct loop *loop, const yoke_call_t_ *call, const yoke_range_t_ *ranges,
                           unsigned dimensions, enum sharing sharing);

struct kernel;
typedef yoke_status_t loop_submitter(const struct loop *loop, struct kernel *kernel);

// Runs a prepared loop. `submit_kernel` serves only one that has turns and no reduction.
yoke_status_t loop_run(struct loop *loop, loop_submitter *submit_kernel);

#endif
