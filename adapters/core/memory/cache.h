// Freed blocks, sorted for reuse by kind and size, and for eviction by age. The caller locks it.
#ifndef YOKE_CORE_MEMORY_CACHE_H
#define YOKE_CORE_MEMORY_CACHE_H

#include "util/array.h"
#include "util/list.h"

#include <stdint.h>

struct lane;

// Embedded in the record of a block. Blocks of one kind serve the same requests.
struct cache_entry {
    uint32_t kind;
    size_t size;
    size_t cost;             // What keeping it takes, on the device and on the host.
    const struct lane *lane; // The only one whose work may take it, or null.
    struct list by_size;
    struct list by_age;
};

struct cache {
    struct ARRAY_OF(struct list *) kinds; // For each, null or a list for every size class.
    struct list by_age;
    size_t bytes;
    size_t cost;
};

void cache_init(struct cache *cache);
// Forgets the entries that are left.
void cache_deinit(struct cache *cache);

// The block size to ask the driver for, so that the block serves later requests near this one.
size_t cache_round_size(size_t size);

// False when memory ran out.
bool cache_put(struct cache *cache, struct cache_entry *entry);
// An entry of at least `size` bytes and at most an eighth more (rounding apart), or null.
struct cache_entry *cache_take(struct cache *cache, uint32_t kind, size_t size,
                               const struct lane *lane);
void cache_remove(struct cache *cache, struct cache_entry *entry);
// Null when the cache is empty.
struct cache_entry *cache_oldest(const struct cache *cache);

#endif
