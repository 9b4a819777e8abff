// Freed blocks, sorted for reuse by kind and size, and for eviction by age. The caller locks it.
#ifndef YOKE_CORE_MEMORY_CACHE_H
#define YOKE_CORE_MEMORY_CACHE_H

#include "util/list.h"

#include <stdint.h>

// Embedded in the record of a block. Blocks of one shelf serve the same requests.
struct cache_entry {
    uint32_t shelf;
    size_t size;
    size_t cost;          // What keeping it takes, on the device and on the host.
    const void *claimant; // The only one who may take it, or null.
    struct list by_size;
    struct list by_age;
};

struct memory_cache {
    struct list **shelves; // For each, null or a list for every size class.
    uint32_t shelf_count;
    struct list by_age;
    size_t bytes;
    size_t cost;
};

void memory_cache_init(struct memory_cache *cache);
// Forgets the entries that are left.
void memory_cache_deinit(struct memory_cache *cache);

// The block size to ask the driver for, so that the block serves later requests near this one.
size_t memory_cache_round_size(size_t size);

// False when memory ran out.
bool memory_cache_put(struct memory_cache *cache, struct cache_entry *entry);
// An entry of at least `size` bytes and at most an eighth more (rounding apart), or null.
struct cache_entry *memory_cache_take(struct memory_cache *cache, uint32_t shelf, size_t size,
                                      const void *claimant);
void memory_cache_remove(struct memory_cache *cache, struct cache_entry *entry);
// Null when the cache is empty.
struct cache_entry *memory_cache_oldest(const struct memory_cache *cache);

#endif
