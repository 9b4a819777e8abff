// Memory for objects. Slots stay mapped for good and the oldest is reused first, so a stale handle
// still points at a header that says it was released. Thread-safe unless a function says otherwise.
#ifndef YOKE_CORE_BASE_OBJECT_ALLOCATOR_H
#define YOKE_CORE_BASE_OBJECT_ALLOCATOR_H

#include "util/list.h"
#include "util/quick_lock.h"

#include <stdint.h>

// A slot is not reused until its allocator has taken back this many others.
#define SLOT_QUARANTINE 128

struct object;

// The waiting slots are a queue. The quarantine keeps its two ends apart, so the end that slots
// leave by needs no lock against the end that they come back to.
struct object_allocator {
    size_t object_size;
    struct object_allocator
        *parent; // Where a private allocator gets its slots, and leaves them in the end.
    struct object *oldest;
    size_t reused_count;
    atomic_size_t taken_count;

    struct quick_lock lock; // Guards what follows, and in a shared allocator the three above.
    struct object *newest;
    atomic_size_t returned_count;
    bool is_closed;
    char *fresh; // Slots that were never used.
    size_t fresh_count;
    struct list registration;
};

#define OBJECT_ALLOCATOR_OF(type)                                                                  \
    { .object_size = sizeof(type) }

// A slot that is zero past its header, or null when memory ran out.
struct object *allocator_take(struct object_allocator *allocator);
void allocator_give_back(struct object_allocator *allocator, struct object *slot);

// An allocator for one queue, so that queues share no lock.
void allocator_init_private(struct object_allocator *allocator, struct object_allocator *parent);
// One call at a time for each allocator. The slot's contents are undefined.
struct object *allocator_take_private(struct object_allocator *allocator);
// After allocator_close_private nothing more is taken. Whichever of these two leaves the allocator
// both closed and with all its slots back returns true, and its caller finishes the allocator.
bool allocator_close_private(struct object_allocator *allocator);
bool allocator_give_back_private(struct object_allocator *allocator, struct object *slot);
void allocator_deinit_private(struct object_allocator *allocator);

// The slots in use, over all allocators.
uint64_t allocator_count_live(void);

#endif
