// Writes the portable source of a loop or a launch. Keeps no state.
#ifndef YOKE_SPACES_SOURCE_H
#define YOKE_SPACES_SOURCE_H

#include "spaces/error.h"
#include "spaces/scalar.h"

#include <yoke/loops.h>

#define MAX_ARGUMENTS 25 // As many as the public macros take, and NDEBUG.
#define MAX_TEXTS (MAX_ARGUMENTS + 2)

// What runs one turn of a loop.
enum sharing {
    SHARING_BY_ITEM,
    SHARING_BY_TEAM,
    SHARING_BY_CHUNK, // An item, of a group that has a contiguous part. It marks the turn or not.
};

struct recipe {
    const yoke_call_t_ *call;
    const yoke_source_t *kernels; // A launch's, or null for a loop.
    const yoke_range_t_ *ranges;
    unsigned dimensions;
    enum sharing sharing;
    const struct results *results;
    bool starts_at_zero; // A GPU's short kernels feel every addition, so this has its own.
};

// A loop's kernel takes those of its dimensions: only their counts if it starts at zero.
struct bounds {
    struct {
        int64_t first;
        int64_t count;
    } of[3];
};

// How the program's own code is written.
struct spelling {
    bool with_positions; // A compiler's messages name the program's own files and lines.
    bool keeps_names;    // Even those that may clash with a device's.
    bool expands_macros; // The program's, in the sources that have such a form.
    bool infers_spaces;  // Of pointers, for OpenCL C.
};

struct written_source {
    char *text; // The caller's to free.
    char kernel[256];
};

// The texts that a call builds from, besides its site's, and then a null.
yoke_status_t source_list_texts(const struct recipe *recipe, const char *texts[MAX_TEXTS]);

// For a CPU, a loop gives each item a contiguous share of its range.
yoke_status_t source_write(const struct recipe *recipe, bool for_cpu, struct spelling spelling,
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
