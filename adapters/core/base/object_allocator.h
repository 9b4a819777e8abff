// Memory for objects. Slots stay mapped for good and the oldest is reused first, so a stale handle
// still points at a header that says it was released. Thread-safe unless a function says otherwise.
#ifndef YOKE_CORE_BASE_OBJECT_ALLOCATOR_H
#define YOKE_CORE_BASE_OBJECT_ALLOCATOR_H

#include "util/list.h"
#include "util/spin_lock.h"

#include <stdint.h>

// A slot is not reused until its pool has taken back this many others.
#define POOL_QUARANTINE 128

struct object;

// The waiting slots are a queue. The quarantine keeps its two ends apart, so the end that slots
// leave by needs no lock against the end that they come back to.
struct pool {
    size_t object_size;
    struct pool *parent; // Where a private pool gets its slots, and leaves them in the end.
    struct object *oldest;
    size_t reused_count;
    atomic_size_t taken_count;

    struct spin_lock lock; // Guards what follows, and in a shared pool the three above.
    struct object *newest;
    atomic_size_t returned_count;
    bool is_closed;
    char *fresh; // Slots that were never used.
    size_t fresh_count;
    struct list registration;
};

#define POOL_OF(type)                                                                              \
    { .object_size = sizeof(type) }

// A slot that is zero past its header, or null when memory ran out.
struct object *pool_take(struct pool *pool);
void pool_give_back(struct pool *pool, struct object *slot);

// A pool for one queue, so that queues share no lock.
void pool_init_private(struct pool *pool, struct pool *parent);
// One call at a time for each pool. The slot's contents are undefined.
struct object *pool_take_private(struct pool *pool);
// After pool_close_private nothing more is taken. Whichever of these two leaves the pool both
// closed and with all its slots back returns true, and its caller finishes the pool.
bool pool_close_private(struct pool *pool);
bool pool_give_back_private(struct pool *pool, struct object *slot);
void pool_deinit_private(struct pool *pool);

// The slots in use, over all pools.
uint64_t pool_count_live(void);

#endif
