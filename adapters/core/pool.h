// Memory for objects. Slots stay mapped for good and the oldest is reused first, so a stale handle
// still points at a header that says it was released. Thread-safe.
#ifndef YOKE_CORE_POOL_H
#define YOKE_CORE_POOL_H

#include "util/list.h"
#include "util/spin_lock.h"

#include <stdint.h>

// A slot is not reused until its pool has taken back this many others.
#define POOL_QUARANTINE 128

struct object;

struct pool {
    size_t object_size;
    struct pool *parent; // Where a private pool gets its slots, and leaves them in the end.
    struct spin_lock lock;
    struct object *oldest;
    struct object *newest;
    size_t waiting_count;
    size_t live_count;
    char *fresh; // Slots that were never used.
    size_t fresh_count;
    struct list registration;
};

#define POOL_OF(type)                                                                              \
    { .object_size = sizeof(type) }

// A pool for one queue, so that queues share no lock. It is finished with all its slots back.
void pool_init_private(struct pool *pool, struct pool *parent);
void pool_finish_private(struct pool *pool);

// A slot that is zero past its header, or null when memory ran out.
struct object *pool_take(struct pool *pool);
void pool_give_back(struct pool *pool, struct object *slot);

// The slots in use, over all pools.
uint64_t pool_count_live(void);

#endif
