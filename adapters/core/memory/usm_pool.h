// A pool: a set of the backend's blocks with its own cache, limits and counters. Every allocation
// is in one. A context owns its default pools; a client's pool holds the context while it has
// references, and its record lasts until its last block has gone back.
#ifndef YOKE_CORE_MEMORY_USM_POOL_H
#define YOKE_CORE_MEMORY_USM_POOL_H

#include "adapters/core/base/object.h"
#include "adapters/core/memory/cache.h"

struct usage {
    size_t current;
    size_t high;
};

struct ur_usm_pool_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    ur_device_handle_t device; // Null when it serves all of the context.
    bool is_default;
    bool zeroes_blocks;
    size_t largest_kept; // Larger allocations are not cached.

    // The context's lock guards the rest.
    struct list link;
    bool is_closed;
    size_t threshold;    // Up to this many reserved bytes are exempt from the context's bound.
    size_t maximum_size; // On used bytes; 0 for none.
    struct usage used;   // As asked for, by live allocations.
    struct usage reserved;
    struct cache cache;
    struct cache in_flight; // Retired blocks that one lane may have again at once.
};

static inline void usage_add(struct usage *usage, size_t bytes) {
    usage->current += bytes;
    if (usage->current > usage->high) {
        usage->high = usage->current;
    }
}

// These three need the context's lock, or a context that nobody else can reach.
// Null when memory ran out.
ur_usm_pool_handle_t usm_pool_create_default(ur_context_handle_t context,
                                             ur_device_handle_t device);
// It has no blocks.
void usm_pool_destroy(ur_usm_pool_handle_t pool);
// The pool itself, or null where a client has no handle for it.
static inline ur_usm_pool_handle_t usm_pool_public_handle(ur_usm_pool_handle_t pool) {
    return pool->is_closed || (pool->is_default && !pool->device) ? NULL : pool;
}

// Whether the pool is of the context and serves the device, which may be null for the host.
ur_result_t usm_pool_check(ur_usm_pool_handle_t pool, ur_context_handle_t context,
                           ur_device_handle_t device);

#endif
