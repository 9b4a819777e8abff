// What an enqueued command does. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_WORK_H
#define YOKE_LAYERS_TRACING_WORK_H

#include "layers/tracing/allocations.h"
#include "util/text.h"

struct work {
    ur_function_t function;       // One for all forms of a function, and for all ways to launch.
    enum memory_kind source;      // MEMORY_NONE unless it is a copy.
    enum memory_kind destination; // MEMORY_NONE unless it is a copy or a fill.
    uint32_t dimensions;          // 0 unless it is a launch.
    const char *kernel;           // As kernels_name gives it.
    uint64_t bytes;
    size_t global_size[3];
    size_t group_size[3]; // Zeros when the adapter chooses.
};

// Also for a call that has yet to be checked. Has no function, and no kernel unless it is a launch.
struct work work_of_launch(const struct call *call);
// `call` has succeeded.
struct work work_of(const struct call *call);

// Adds the kernel's name, a direction, or the function, as the inside of a JSON string.
void work_add_name(struct text *text, const struct work *work);
// Adds one of the two sizes of `work` as "64x4", or as "auto" for a group that the adapter chose.
void work_add_size(struct text *text, const struct work *work, const size_t size[3]);

#endif
