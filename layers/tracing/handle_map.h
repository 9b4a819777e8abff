// Finds the layer's record of a handle without a lock, and without reading the handle. A record is
// never removed: it serves whichever object has that address next. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_HANDLE_MAP_H
#define YOKE_LAYERS_TRACING_HANDLE_MAP_H

#include "util/spin_lock.h"

#include <stddef.h>

#define HANDLE_MAP_BITS 12

// The first member of a record.
struct handle_entry {
    const void *handle;
    struct handle_entry *next_in_bucket;
    struct handle_entry *next;
};

// Starts as {0}.
struct handle_map {
    struct spin_lock insertion;
    struct handle_entry *_Atomic first;
    struct handle_entry *_Atomic buckets[1 << HANDLE_MAP_BITS];
};

void *handle_map_find(struct handle_map *map, const void *handle);
// Finds the record, or adds a copy of the `size` bytes at `initial`. Null when memory ran out.
void *handle_map_obtain(struct handle_map *map, const void *handle, const void *initial,
                        size_t size);

#endif
