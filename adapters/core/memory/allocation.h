// A context's books, and the record of one of the backend's blocks, for this folder alone. The
// caller has the context's lock. Functions that give blocks back let go of it meanwhile, because a
// driver's free may wait for the device.
#ifndef YOKE_CORE_MEMORY_ALLOCATION_H
#define YOKE_CORE_MEMORY_ALLOCATION_H

#include "adapters/core/memory/cache_aging.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/memory/usm_pool.h"
#include "adapters/core/schedule/retire.h"
#include "util/hash_table.h"
#include "util/range_map.h"

struct memory {
    struct range_map blocks;  // Every block that the backend has given: live, retired or cached.
    struct hash_table starts; // The same, by the pointer that was last handed out.
    struct range_map imports;
    struct range_map reservations; // Of virtual memory.
    struct range_map mappings;
    struct range_map foreign;

    struct list pools;
    ur_usm_pool_handle_t host_pool; // For host memory that names no pool. No client sees it.
    uint64_t cached_count;          // Counts the blocks that have gone into a cache.
    size_t cached_cost;             // Over all pools; see struct cache_entry.
    size_t retired_cost;
    size_t limit; // On those two together, beyond the pools' thresholds.
    bool isolates_small_blocks;
    struct cache_aging aging;
    struct list put_off; // Freed beside a neighbour, whose work may still use them.
    uint32_t put_off_count;
};

// It is in the context's maps from the time it is made until it is given back, so reuse costs no
// change to them, and freed memory that Yoke still holds is known as freed.
struct allocation {
    struct hash_entry start; // What was handed out: aligned, and within the block.
    size_t size;
    bool live;
    bool is_single_use; // It goes back to the driver when it is freed.
    bool is_shared;     // Another process may have it open, so it is of single use.
    enum memory_owner owner;
    ur_usm_pool_handle_t pool;
    ur_device_handle_t device; // Null for host memory.
    struct member *member;
    struct memory_block block;
    size_t footprint;   // What the block takes of the driver's memory.
    struct range range; // All that the driver gave, which may be more than the pool counts.

    struct cache_entry entry; // With a lane it is in the pool's `in_flight`.
    uint64_t cached_at;

    // A block that its lane takes again stays among the retired items, since another thread may be
    // about to end it. If it is freed again by then, that end comes too soon, and it retires once
    // more.
    struct retired_item retired; // Its link also serves a block whose free is put off.
    bool is_retired;
    bool must_retire_again;
};

// The block that holds the address, or null.
static inline struct allocation *allocation_find(ur_context_handle_t context, const void *address) {
    ASSERT_LOCKED(&context->lock);
    struct hash_entry *start = hash_table_find(&context->memory->starts, address);
    if (start) {
        return CONTAINER_OF(start, struct allocation, start);
    }
    struct range *range = range_map_find(&context->memory->blocks, address);
    return range ? CONTAINER_OF(range, struct allocation, range) : NULL;
}

static inline void allocation_count_as_free(struct allocation *allocation, bool is_free) {
    if (allocation->block.type == UR_USM_TYPE_DEVICE) {
        size_t size = allocation->footprint;
        allocation->member->freed_bytes += is_free ? size : -size;
    }
}

// Needs no lock. Zeroes a part of the block on the member's device, and waits for that.
ur_result_t block_zero(ur_context_handle_t context, const struct member *member,
                       const struct memory_block *block, size_t offset, size_t size);

// As a retired item's `end`, so it takes the lock itself.
void allocation_end_retirement(ur_context_handle_t context, struct retired_item *retired);
// Caches a freed block that no work uses, or gives it back.
void allocation_cache_or_give_back(ur_context_handle_t context, struct allocation *allocation);

// Each gives cached blocks back, oldest first: until the context is within its bound; as long as
// the pool keeps `floor` reserved bytes; until it has at most `ceiling`; and all of them.
void cache_trim_to_bound(ur_context_handle_t context);
void cache_trim_to_floor(ur_usm_pool_handle_t pool, size_t floor);
void cache_trim_to_ceiling(ur_usm_pool_handle_t pool, size_t ceiling);
void cache_trim_all(ur_context_handle_t context);
// Gives back the oldest block that went into the cache before that count of cached blocks. False
// when there is none.
bool cache_trim_one(ur_context_handle_t context, uint64_t before, bool heeds_thresholds);
bool cache_has_older(ur_context_handle_t context, uint64_t before, bool heeds_thresholds);
// Gives back the blocks whose free was put off.
void cache_trim_put_off(ur_context_handle_t context);
// For a freed block that is in no cache. False when the driver's free is left until the open waits
// have ended; see retire.h.
bool allocation_give_back(ur_context_handle_t context, struct allocation *allocation);

#endif
