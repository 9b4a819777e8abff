#include "layers/tracing/handle_map.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

// Records of different threads must not share a pair of cache lines.
#define RECORD_ALIGNMENT 128

static struct handle_entry *_Atomic *bucket_of(struct handle_map *map, const void *handle) {
    uint64_t mixed = (uintptr_t)handle * UINT64_C(0x9E3779B97F4A7C15);
    return &map->buckets[mixed >> (64 - HANDLE_MAP_BITS)];
}

void *handle_map_find(struct handle_map *map, const void *handle) {
    struct handle_entry *entry = atomic_load_explicit(bucket_of(map, handle), memory_order_acquire);
    while (entry && entry->handle != handle) {
        entry = entry->next_in_bucket;
    }
    return entry;
}

void *handle_map_obtain(struct handle_map *map, const void *handle, const void *initial,
                        size_t size) {
    struct handle_entry *entry = handle_map_find(map, handle);
    if (entry) {
        return entry;
    }
    spin_lock(&map->insertion);
    entry = handle_map_find(map, handle);
    if (!entry) {
        entry = aligned_alloc(RECORD_ALIGNMENT, align_up(size, RECORD_ALIGNMENT));
        if (entry) {
            memcpy(entry, initial, size);
            *entry = (struct handle_entry){handle, *bucket_of(map, handle), map->first};
            *bucket_of(map, handle) = entry;
            map->first = entry;
        }
    }
    spin_unlock(&map->insertion);
    return entry;
}
