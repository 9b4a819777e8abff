// Writes the portable source of a loop or a launch. Keeps no state.
#ifndef YOKE_SPACES_SOURCE_H
#define YOKE_SPACES_SOURCE_H

#include "spaces/error.h"
#include "spaces/scalar.h"

#include <yoke/loops.h>

#define MAX_ARGUMENTS 24 // As many as the public macros take.
#define MAX_TEXTS (MAX_ARGUMENTS + 2)

struct recipe {
    const yoke_call_t_ *call;
    const yoke_source_t *kernels; // A launch's, or null for a loop.
    const yoke_range_t_ *ranges;
    unsigned dimensions;
    size_t reductions;
    size_t reductions_to_host;
    size_t cell_size;    // Of the widest reduction.
    bool starts_at_zero; // A GPU's short kernels feel every addition, so this has its own.
};

// A loop's kernel takes the call's arguments, and then the bounds of its dimensions: only their
// counts if it starts at zero. With reductions, there follow the partial results, a record of cells
// for each group, and on a GPU, local memory with CELL_SIZE bytes for each reduction of each item.
struct bounds {
    struct {
        int64_t first;
        int64_t count;
    } of[3];
};

#define CELL_SIZE sizeof(uint64_t)

struct written_source {
    char *text; // The caller's to free.
    char kernel[256];
};

// The texts that a call builds from, besides its site's, and then a null.
yoke_status_t source_list_texts(const struct recipe *recipe, const char *texts[MAX_TEXTS]);

// On a CPU, each item of one dimension runs a contiguous share of the range. On a GPU, a loop has
// an item for each index, and a reduction strides over the range. Each group leaves a partial
// result. With positions, a compiler's messages name the program's own files and lines.
yoke_status_t source_write(const struct recipe *recipe, bool for_cpu, bool with_positions,
                           struct written_source *source);

static inline bool is_reduction(const yoke_argument_t *argument) {
    return argument->role >= YOKE_ROLE_SUM_;
}

static inline bool is_left_in_place(const yoke_argument_t *argument) {
    return argument->role >= YOKE_ROLE_SUM_INTO_;
}

// YOKE_ROLE_SUM_, YOKE_ROLE_MIN_ or YOKE_ROLE_MAX_, wherever the result goes.
static inline yoke_role_t_ reduction_operation(const yoke_argument_t *reduction) {
    return is_left_in_place(reduction) ? reduction->role - (YOKE_ROLE_SUM_INTO_ - YOKE_ROLE_SUM_)
                                       : reduction->role;
}

static inline union number reduction_identity(const yoke_argument_t *reduction) {
    yoke_role_t_ operation = reduction_operation(reduction);
    return operation == YOKE_ROLE_MIN_   ? scalar_highest(reduction->scalar)
           : operation == YOKE_ROLE_MAX_ ? scalar_lowest(reduction->scalar)
                                         : (union number){.uint64 = 0};
}

// Returns `status`, and puts the call's file and line before the message of a failure.
static inline yoke_status_t source_blame(const yoke_call_t_ *call, yoke_status_t status) {
    const yoke_source_t *site = &call->site->source;
    return status == YOKE_OK ? YOKE_OK
                             : fail(status, "%s:%d: %s", site->file, site->line, yoke_error());
}

#endif
