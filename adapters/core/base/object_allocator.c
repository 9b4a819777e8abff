#include "adapters/core/base/object_allocator.h"

#include "adapters/core/base/object.h"
#include "util/mutex.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOL_POISONS
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(POOL_POISONS)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

// Slots are whole cache lines, so that threads with an object each do not slow one another.
enum {
    CACHE_LINE = 64,
    CHUNK_SLOTS = 2 * POOL_QUARANTINE,
};

static struct mutex registry_lock;
static struct list private_pools = LIST_INITIALIZER(private_pools);
static _Atomic(void *) chunks; // Linked through their first word, to show that they are no leak.
static atomic_uint_fast64_t shared_live_count;

static size_t slot_size(const struct pool *pool) {
    return align_up(pool->object_size, CACHE_LINE);
}

static size_t body_size(const struct pool *pool) {
    return pool->object_size - sizeof(struct object);
}

// Each count has one writer at a time, so this needs no locked instruction.
static void increment(atomic_size_t *count) {
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                          memory_order_release);
}

static size_t count_waiting(const struct pool *pool) {
    return atomic_load_explicit(&pool->returned_count, memory_order_acquire) - pool->reused_count;
}

static struct object *take_oldest(struct pool *pool) {
    struct object *slot = pool->oldest;
    pool->oldest = slot->next_waiting;
    pool->reused_count++;
    return slot;
}

static void add_newest(struct pool *pool, struct object *slot) {
    *(pool->newest ? &pool->newest->next_waiting : &pool->oldest) = slot;
    pool->newest = slot;
    increment(&pool->returned_count);
}

static struct object *take_fresh(struct pool *pool) {
    if (pool->fresh_count == 0) {
        char *chunk = aligned_alloc(CACHE_LINE, CACHE_LINE + CHUNK_SLOTS * slot_size(pool));
        if (!chunk) {
            return NULL;
        }
        *(void **)chunk = atomic_exchange(&chunks, chunk);
        pool->fresh = chunk + CACHE_LINE;
        pool->fresh_count = CHUNK_SLOTS;
    }
    return (struct object *)(pool->fresh + --pool->fresh_count * slot_size(pool));
}

static struct object *take_shared(struct pool *pool) {
    spin_lock(&pool->lock);
    struct object *slot =
        count_waiting(pool) > POOL_QUARANTINE ? take_oldest(pool) : take_fresh(pool);
    spin_unlock(&pool->lock);
    return slot;
}

struct object *pool_take(struct pool *pool) {
    struct object *slot = take_shared(pool);
    if (slot) {
        shared_live_count++;
        ASAN_UNPOISON_MEMORY_REGION(slot + 1, body_size(pool));
        memset(slot + 1, 0, body_size(pool));
    }
    return slot;
}

void pool_give_back(struct pool *pool, struct object *slot) {
    ASAN_POISON_MEMORY_REGION(slot + 1, body_size(pool));
    shared_live_count--;
    spin_lock(&pool->lock);
    add_newest(pool, slot);
    spin_unlock(&pool->lock);
}

void pool_init_private(struct pool *pool, struct pool *parent) {
    *pool = (struct pool){.object_size = parent->object_size, .parent = parent};
    mutex_lock(&registry_lock);
    list_append(&private_pools, &pool->registration);
    mutex_unlock(&registry_lock);
}

struct object *pool_take_private(struct pool *pool) {
    struct object *slot;
    if (count_waiting(pool) > POOL_QUARANTINE) {
        slot = take_oldest(pool);
        // The quarantine is longer than a launch leaves in the first-level cache.
        __builtin_prefetch(pool->oldest, 1);
        __builtin_prefetch((char *)pool->oldest + CACHE_LINE, 1);
    } else {
        slot = take_shared(pool->parent);
    }
    if (slot) {
        increment(&pool->taken_count);
        ASAN_UNPOISON_MEMORY_REGION(slot + 1, body_size(pool));
    }
    return slot;
}

static bool unlock_and_check_spent(struct pool *pool) {
    bool is_spent = pool->is_closed && pool->taken_count == pool->returned_count;
    spin_unlock(&pool->lock);
    return is_spent;
}

bool pool_close_private(struct pool *pool) {
    spin_lock(&pool->lock);
    pool->is_closed = true;
    return unlock_and_check_spent(pool);
}

bool pool_give_back_private(struct pool *pool, struct object *slot) {
    ASAN_POISON_MEMORY_REGION(slot + 1, body_size(pool));
    spin_lock(&pool->lock);
    add_newest(pool, slot);
    return unlock_and_check_spent(pool);
}

void pool_deinit_private(struct pool *pool) {
    mutex_lock(&registry_lock);
    list_remove(&pool->registration);
    mutex_unlock(&registry_lock);

    spin_lock(&pool->parent->lock);
    while (count_waiting(pool) > 0) {
        add_newest(pool->parent, take_oldest(pool));
    }
    spin_unlock(&pool->parent->lock);
}

uint64_t pool_count_live(void) {
    uint64_t count = shared_live_count;
    mutex_lock(&registry_lock);
    LIST_FOR_EACH(link, &private_pools) {
        struct pool *pool = CONTAINER_OF(link, struct pool, registration);
        count -= pool->returned_count;
        count += pool->taken_count;
    }
    mutex_unlock(&registry_lock);
    return count;
}
