// Which freed blocks stay in the caches, and the way back to the backend for the others.
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/foreign_memory.h"
#include "adapters/core/memory/pinning.h"
#include "adapters/core/memory/virtual_memory.h"
#include "adapters/core/schedule/ipc_handle.h"
#include "util/numbers.h"

#include <stdlib.h>

static ur_usm_pool_handle_t pool_of(struct list *link) {
    return CONTAINER_OF(link, struct ur_usm_pool_handle_t_, link);
}

static void free_block(ur_context_handle_t context, struct retired_item *retired) {
    struct allocation *allocation = CONTAINER_OF(retired, struct allocation, retired);
    backend_free(context->backend, &allocation->block);
    free(allocation);
}

bool allocation_give_back(ur_context_handle_t context, struct allocation *allocation) {
    ASSERT_LOCKED(&context->lock);
    ur_usm_pool_handle_t pool = allocation->pool;
    range_map_remove(&context->memory->blocks, &allocation->range);
    hash_table_remove(&context->memory->starts, &allocation->start);
    pool->reserved.current -= allocation->block.size;
    if (pool->is_closed && pool->reserved.current == 0) {
        usm_pool_destroy(pool);
    }
    if (!allocation->live) {
        allocation_count_as_free(allocation, false);
    }
    allocation->retired = (struct retired_item){.end = free_block};
    if (retire_set_aside(context, &allocation->retired)) {
        return false;
    }
    quick_unlock(&context->lock);
    free_block(context, &allocation->retired);
    quick_lock(&context->lock);
    return true;
}

static struct allocation *oldest_of(ur_usm_pool_handle_t pool) {
    struct cache_entry *entry = cache_oldest(&pool->cache);
    return entry ? CONTAINER_OF(entry, struct allocation, entry) : NULL;
}

static void evict(struct allocation *allocation) {
    ASSERT_LOCKED(&allocation->pool->context->lock);
    ur_context_handle_t context = allocation->pool->context;
    INVARIANT(!allocation->live && !allocation->is_retired);
    cache_remove(&allocation->pool->cache, &allocation->entry);
    context->memory->cached_cost -= allocation->entry.cost;
    allocation_give_back(context, allocation);
}

// Whether its pool has at least `floor` reserved bytes without it.
static bool is_spare(const struct allocation *allocation, size_t floor) {
    return allocation->pool->reserved.current - allocation->block.size >= floor;
}

static struct allocation *find_oldest(struct memory *memory, bool heeds_thresholds) {
    struct allocation *oldest = NULL;
    LIST_FOR_EACH(link, &memory->pools) {
        ur_usm_pool_handle_t pool = pool_of(link);
        struct allocation *candidate = oldest_of(pool);
        if (candidate && (!heeds_thresholds || is_spare(candidate, pool->threshold)) &&
            (!oldest || candidate->cached_at < oldest->cached_at)) {
            oldest = candidate;
        }
    }
    return oldest;
}

// The oldest cached block that no threshold protects, if such blocks put the context over its
// bound.
static struct allocation *find_excess(struct memory *memory) {
    size_t unprotected = memory->retired_cost;
    LIST_FOR_EACH(link, &memory->pools) {
        ur_usm_pool_handle_t pool = pool_of(link);
        struct allocation *candidate = oldest_of(pool);
        if (candidate && is_spare(candidate, pool->threshold)) {
            size_t uncached = pool->reserved.current - pool->cache.bytes;
            unprotected += pool->cache.cost - (size_max(pool->threshold, uncached) - uncached);
        }
    }
    return unprotected > memory->limit ? find_oldest(memory, true) : NULL;
}

static struct allocation *find_older(struct memory *memory, uint64_t before,
                                     bool heeds_thresholds) {
    struct allocation *oldest = find_oldest(memory, heeds_thresholds);
    return oldest && oldest->cached_at < before ? oldest : NULL;
}

bool cache_has_older(ur_context_handle_t context, uint64_t before, bool heeds_thresholds) {
    ASSERT_LOCKED(&context->lock);
    return find_older(context->memory, before, heeds_thresholds) != NULL;
}

bool cache_trim_one(ur_context_handle_t context, uint64_t before, bool heeds_thresholds) {
    ASSERT_LOCKED(&context->lock);
    struct allocation *older = find_older(context->memory, before, heeds_thresholds);
    if (older) {
        evict(older);
    }
    return older != NULL;
}

// The context's total is that of its pools, none of which caches more than it has.
static inline bool books_agree(const struct memory *memory) {
    size_t cost = 0;
    bool agree = true;
    LIST_FOR_EACH(link, &memory->pools) {
        ur_usm_pool_handle_t pool = pool_of(link);
        cost += pool->cache.cost;
        agree &= pool->cache.bytes + pool->in_flight.bytes + pool->used.current <=
                 pool->reserved.current;
    }
    return agree && cost == memory->cached_cost;
}

void cache_trim_to_bound(ur_context_handle_t context) {
    ASSERT_LOCKED(&context->lock);
    INVARIANT(books_agree(context->memory));
    struct memory *memory = context->memory;
    struct allocation *excess;
    // A block that is set aside is of use to nobody.
    while (memory->cached_cost + memory->retired_cost > memory->limit && !retire_has_open_waits() &&
           (excess = find_excess(memory))) {
        evict(excess);
    }
}

void cache_trim_to_floor(ur_usm_pool_handle_t pool, size_t floor) {
    for (struct allocation *oldest; (oldest = oldest_of(pool)) && is_spare(oldest, floor);) {
        evict(oldest);
    }
}

void cache_trim_to_ceiling(ur_usm_pool_handle_t pool, size_t ceiling) {
    for (struct allocation *oldest;
         pool->reserved.current > ceiling && (oldest = oldest_of(pool));) {
        evict(oldest);
    }
}

void cache_trim_all(ur_context_handle_t context) {
    cache_trim_put_off(context);
    while (cache_trim_one(context, UINT64_MAX, false)) {
    }
}

static bool is_worth_keeping(const struct memory *memory, const struct allocation *allocation) {
    ur_usm_pool_handle_t pool = allocation->pool;
    if (allocation->is_single_use || pool->is_closed || allocation->size > pool->largest_kept) {
        return false;
    }
    return allocation->entry.cost <= memory->limit ||
           (memory->limit > 0 && !is_spare(allocation, pool->threshold));
}

void allocation_cache_or_give_back(ur_context_handle_t context, struct allocation *allocation) {
    ASSERT_LOCKED(&context->lock);
    INVARIANT(!allocation->live && !allocation->is_retired);
    struct memory *memory = context->memory;
    if (is_worth_keeping(memory, allocation) &&
        cache_put(&allocation->pool->cache, &allocation->entry)) {
        allocation->cached_at = memory->cached_count++;
        memory->cached_cost += allocation->entry.cost;
        cache_aging_start();
    } else {
        allocation_give_back(context, allocation);
    }
    cache_trim_to_bound(context);
}

struct freed_total {
    ur_device_handle_t device;
    size_t bytes;
};

static void add_freed_bytes(ur_context_handle_t context, void *data) {
    struct freed_total *total = data;
    quick_lock(&context->lock);
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].device == total->device) {
            total->bytes += context->members[i].freed_bytes;
        }
    }
    quick_unlock(&context->lock);
}

size_t memory_freed_bytes(ur_device_handle_t device) {
    struct freed_total total = {device, 0};
    context_visit_all(add_freed_bytes, &total);
    return total.bytes;
}

void memory_destroy(ur_context_handle_t context) {
    struct memory *memory = context->memory;
    ipc_remove_context(context);
    foreign_memory_deinit(context);
    pinning_deinit(context);
    virtual_deinit(context);
    quick_lock(&context->lock);
    for (struct range *range; (range = range_map_any(&memory->blocks));) {
        allocation_give_back(context, CONTAINER_OF(range, struct allocation, range));
    }
    quick_unlock(&context->lock);
    LIST_FOR_EACH(link, &memory->pools) {
        usm_pool_destroy(pool_of(link));
    }
    hash_table_deinit(&memory->starts);
    free(memory);
}
