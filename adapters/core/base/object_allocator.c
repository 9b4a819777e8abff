#include "adapters/core/base/object_allocator.h"

#include "adapters/core/base/object.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POISONS_SLOTS
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(POISONS_SLOTS)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

// Slots are whole cache lines, so that threads with an object each do not slow one another.
enum {
    CACHE_LINE = 64,
    CHUNK_SLOTS = 2 * SLOT_QUARANTINE,
};

static struct mutex registry_lock;
static struct list private_allocators = LIST_INITIALIZER(private_allocators);
static _Atomic(void *) chunks; // Linked through their first word, to show that they are no leak.
static atomic_uint_fast64_t shared_live_count;

static size_t slot_size(const struct object_allocator *allocator) {
    return align_up(allocator->object_size, CACHE_LINE);
}

static size_t body_size(const struct object_allocator *allocator) {
    return allocator->object_size - sizeof(struct object);
}

// Each count has one writer at a time, so this needs no locked instruction.
static void increment(atomic_size_t *count) {
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                          memory_order_release);
}

static size_t count_waiting(const struct object_allocator *allocator) {
    return atomic_load_explicit(&allocator->returned_count, memory_order_acquire) -
           allocator->reused_count;
}

static struct object *take_oldest(struct object_allocator *allocator) {
    struct object *slot = allocator->oldest;
    allocator->oldest = slot->next_waiting;
    allocator->reused_count++;
    return slot;
}

static void add_newest(struct object_allocator *allocator, struct object *slot) {
    ASSERT_LOCKED(&allocator->lock);
    *(allocator->newest ? &allocator->newest->next_waiting : &allocator->oldest) = slot;
    allocator->newest = slot;
    increment(&allocator->returned_count);
}

static struct object *take_fresh(struct object_allocator *allocator) {
    if (allocator->fresh_count == 0) {
        char *chunk = aligned_alloc(CACHE_LINE, CACHE_LINE + CHUNK_SLOTS * slot_size(allocator));
        if (!chunk) {
            return NULL;
        }
        *(void **)chunk = atomic_exchange(&chunks, chunk);
        allocator->fresh = chunk + CACHE_LINE;
        allocator->fresh_count = CHUNK_SLOTS;
    }
    return (struct object *)(allocator->fresh + --allocator->fresh_count * slot_size(allocator));
}

static struct object *take_shared(struct object_allocator *allocator) {
    quick_lock(&allocator->lock);
    struct object *slot =
        count_waiting(allocator) > SLOT_QUARANTINE ? take_oldest(allocator) : take_fresh(allocator);
    quick_unlock(&allocator->lock);
    return slot;
}

struct object *allocator_take(struct object_allocator *allocator) {
    struct object *slot = take_shared(allocator);
    if (slot) {
        shared_live_count++;
        ASAN_UNPOISON_MEMORY_REGION(slot + 1, body_size(allocator));
        memset(slot + 1, 0, body_size(allocator));
    }
    return slot;
}

void allocator_give_back(struct object_allocator *allocator, struct object *slot) {
    ASAN_POISON_MEMORY_REGION(slot + 1, body_size(allocator));
    shared_live_count--;
    quick_lock(&allocator->lock);
    add_newest(allocator, slot);
    quick_unlock(&allocator->lock);
}

void allocator_init_private(struct object_allocator *allocator, struct object_allocator *parent) {
    *allocator = (struct object_allocator){.object_size = parent->object_size, .parent = parent};
    SCOPED_LOCK(&registry_lock);
    list_append(&private_allocators, &allocator->registration);
}

struct object *allocator_take_private(struct object_allocator *allocator) {
    struct object *slot;
    if (count_waiting(allocator) > SLOT_QUARANTINE) {
        slot = take_oldest(allocator);
        // The quarantine is longer than a launch leaves in the first-level cache.
        __builtin_prefetch(allocator->oldest, 1);
        __builtin_prefetch((char *)allocator->oldest + CACHE_LINE, 1);
    } else {
        slot = take_shared(allocator->parent);
    }
    if (slot) {
        increment(&allocator->taken_count);
        ASAN_UNPOISON_MEMORY_REGION(slot + 1, body_size(allocator));
    }
    return slot;
}

static bool unlock_and_check_spent(struct object_allocator *allocator) {
    bool is_spent = allocator->is_closed && allocator->taken_count == allocator->returned_count;
    quick_unlock(&allocator->lock);
    return is_spent;
}

bool allocator_close_private(struct object_allocator *allocator) {
    quick_lock(&allocator->lock);
    allocator->is_closed = true;
    return unlock_and_check_spent(allocator);
}

bool allocator_give_back_private(struct object_allocator *allocator, struct object *slot) {
    ASAN_POISON_MEMORY_REGION(slot + 1, body_size(allocator));
    quick_lock(&allocator->lock);
    add_newest(allocator, slot);
    return unlock_and_check_spent(allocator);
}

void allocator_deinit_private(struct object_allocator *allocator) {
    mutex_lock(&registry_lock);
    list_remove(&allocator->registration);
    mutex_unlock(&registry_lock);

    quick_lock(&allocator->parent->lock);
    while (count_waiting(allocator) > 0) {
        add_newest(allocator->parent, take_oldest(allocator));
    }
    quick_unlock(&allocator->parent->lock);
}

uint64_t allocator_count_live(void) {
    uint64_t count = shared_live_count;
    SCOPED_LOCK(&registry_lock);
    LIST_FOR_EACH(link, &private_allocators) {
        struct object_allocator *allocator =
            CONTAINER_OF(link, struct object_allocator, registration);
        count -= allocator->returned_count;
        count += allocator->taken_count;
    }
    return count;
}
