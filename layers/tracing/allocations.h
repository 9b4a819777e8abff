// Knows which USM is allocated, for the direction of a copy and for the peak. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_ALLOCATIONS_H
#define YOKE_LAYERS_TRACING_ALLOCATIONS_H

#include "layers/tracing/call.h"

enum memory_kind {
    MEMORY_NONE,
    MEMORY_HOST, // Host USM, or any memory that the API did not allocate.
    MEMORY_DEVICE,
    MEMORY_SHARED,
    MEMORY_KIND_COUNT
};

struct usage {
    uint64_t allocations;
    uint64_t bytes;
    uint64_t peak;
};

void allocations_before(struct call *call);
void allocations_after(const struct call *call);

enum memory_kind allocations_kind_of(const void *address);
const char *memory_kind_name(enum memory_kind kind);

// Gives each kind's usage, and that of all together as MEMORY_NONE's, and starts counting afresh.
void allocations_take_usage(struct usage taken[MEMORY_KIND_COUNT]);

#endif
