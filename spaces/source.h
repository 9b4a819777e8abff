// Writes the portable source of a loop or a launch. Keeps no state.
#ifndef YOKE_SPACES_SOURCE_H
#define YOKE_SPACES_SOURCE_H

#include "spaces/error.h"

#include <yoke/loops.h>

#define MAX_ARGUMENTS 24 // As many as the public macros take.

struct recipe {
    const yoke_call_t_ *call;
    const yoke_source_t *kernels; // A launch's, or null for a loop.
    const yoke_range_t_ *ranges;
    unsigned dimensions;
    size_t reductions;
};

// A loop's kernel takes the call's arguments and then its bounds. With reductions, there follow the
// partial results, and on a GPU, local memory for each item's. Both are in 8-byte cells, with one
// for each reduction.
struct bounds {
    int64_t first[3];
    int64_t count[3];
};

struct written_source {
    char *text; // The caller's to free.
    char kernel[256];
};

// A CPU's loop is launched over exactly its range, and its reduction has an item for each thread.
// A GPU's loop is launched in whole groups, and its reduction has a partial result for each group.
yoke_status_t source_write(const struct recipe *recipe, bool for_cpu,
                           struct written_source *source);

static inline bool is_reduction(const yoke_argument_t *argument) {
    return argument->role >= YOKE_ROLE_SUM_;
}

// Returns `status`, and puts the call's file and line before the message of a failure.
static inline yoke_status_t source_blame(const yoke_call_t_ *call, yoke_status_t status) {
    const yoke_source_t *site = &call->site->source;
    return status == YOKE_OK ? YOKE_OK
                             : fail(status, "%s:%d: %s", site->file, site->line, yoke_error());
}

#endif
