// The record of the library's allocations, and what follows from it. Thread-safe.
#ifndef YOKE_SPACES_ALLOCATION_H
#define YOKE_SPACES_ALLOCATION_H

#include "spaces/place.h"

#include <yoke/memory.h>

// The call that made the memory, which decides the one that frees it.
enum origin {
    ORIGIN_HEAP,    // Also any pointer that is not known.
    ORIGIN_MAPPING, // Pages of its own, so that advice reaches nothing else, and ends with them.
    ORIGIN_HOST_USM,
    ORIGIN_DEVICE_USM,
    ORIGIN_SHARED_USM,
};

struct allocation {
    char *start; // Null for a pointer that is not known.
    size_t size;
    size_t alignment;
    yoke_space_t space;
    yoke_place_t *place; // Held.
    enum origin origin;
    size_t blocks; // How many share it; 0 when it is an allocator's.
    struct leak *leak;
};

yoke_status_t allocation_record(const struct allocation *allocation);

// A copy of the record that covers the pointer.
struct allocation allocation_around(const void *pointer);
// The same for the start of a live allocation that is a block's, or that is not.
yoke_status_t allocation_at(const void *start, bool is_block, struct allocation *found);

// Adds a block to those that share the allocation.
yoke_status_t allocation_share(const void *start);
// Takes an owner away. When that was the last, `ended` gets the record, and else a null start.
yoke_status_t allocation_disown(const void *start, bool is_block, struct allocation *ended);

static inline bool allocation_is_usm(const struct allocation *allocation) {
    return allocation->origin != ORIGIN_HEAP && allocation->origin != ORIGIN_MAPPING;
}

bool allocation_is_reachable(const struct allocation *allocation, const yoke_place_t *from);
// Fails, naming the variable, when the thread's place cannot follow the pointer. It may be one past
// the end of an allocation.
yoke_status_t allocation_check_reach(const void *pointer, const yoke_place_t *from,
                                     const char *name);
// A pointer that passed still does while this stays the same.
size_t allocation_count_frees(void);
// Waits for every place that can touch the memory, but for `except`, which may be null.
yoke_status_t allocation_settle(const struct allocation *allocation, const yoke_place_t *except);

#endif
