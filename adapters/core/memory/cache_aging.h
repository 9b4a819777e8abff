// Gives cached blocks back once they have not been reused for a while, or the device runs low. One
// thread does that for the whole adapter, and lives only while some context keeps freed blocks.
// Thread-safe.
#ifndef YOKE_CORE_MEMORY_CACHE_AGING_H
#define YOKE_CORE_MEMORY_CACHE_AGING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <ur_api.h>

// A block is old once it has been in the cache for this many of the thread's rounds.
#define CACHE_AGING_ROUNDS 8

// A context's, under its lock. Starts as {0}. A block's age is told by the context's count of
// cached blocks, so that a free reads no clock.
struct cache_aging {
    uint64_t cached_counts[CACHE_AGING_ROUNDS + 1]; // At the latest rounds, the newest first.
    uint64_t cached_count_alone;                    // When neighbours were first seen.
    bool has_seen_neighbours;
    atomic_bool has_old_blocks; // That the thread could not give back.
};

// A freed block is being kept. The caller has its context's lock.
void cache_aging_start(void);

// A driver's free stops every thread's launches until the device is idle. So on a busy device the
// thread leaves old blocks to these two: for a call that has just waited for a queue, and for one
// that has just waited for the whole device.
void cache_aging_after_wait(ur_context_handle_t context);
void cache_aging_after_free(ur_context_handle_t context);

#endif
