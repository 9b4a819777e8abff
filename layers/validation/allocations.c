#include "layers/validation/allocations.h"

#include "util/list.h"
#include "util/numbers.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STRIPE_COUNT = 16,
    MAX_QUARANTINED = 1024,
    MAX_RETURNED = 4096,
};

struct record {
    struct allocation allocation;
    struct list link;
};

// The records of one state, oldest first.
struct group {
    struct list records;
    size_t count;
    size_t bytes;
};

// A search takes its thread's stripe, and a change takes all that any thread has.
static struct { _Alignas(2 * CACHE_LINE) struct mutex lock; } stripes[STRIPE_COUNT];
static size_t thread_count; // Of those that have a stripe. The first stripe guards it.

static struct range_map map; // Of all but the lost.
static struct group groups[ALLOCATION_LOST + 1];

static struct mutex *own_stripe(void) {
    static _Thread_local struct mutex *own;
    if (!own) {
        mutex_lock(&stripes[0].lock);
        own = &stripes[thread_count++ % STRIPE_COUNT].lock;
        mutex_unlock(&stripes[0].lock);
    }
    return own;
}

static void lock_all(void) {
    mutex_lock(&stripes[0].lock);
    for (size_t i = 1; i < size_min(thread_count, STRIPE_COUNT); i++) {
        mutex_lock(&stripes[i].lock);
    }
}

static void unlock_all(void) {
    for (size_t i = 1; i < size_min(thread_count, STRIPE_COUNT); i++) {
        mutex_unlock(&stripes[i].lock);
    }
    mutex_unlock(&stripes[0].lock);
}

// Early, so that a fork takes these locks after the loader's, as a teardown does.
__attribute__((constructor(101))) static void prepare(void) {
    for (size_t i = 0; i <= ALLOCATION_LOST; i++) {
        list_init(&groups[i].records);
    }
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

static struct record *record_at(struct list *link) {
    return CONTAINER_OF(link, struct record, link);
}

static struct record *record_of(struct range *range) {
    return range ? CONTAINER_OF(range, struct record, allocation.range) : NULL;
}

static void join_group(struct record *record, enum allocation_state state) {
    ASSERT_LOCKED(&stripes[0].lock);
    record->allocation.state = state;
    list_append(&groups[state].records, &record->link);
    groups[state].count++;
    groups[state].bytes += record->allocation.range.size;
}

static void leave_group(struct record *record) {
    ASSERT_LOCKED(&stripes[0].lock);
    struct group *group = &groups[record->allocation.state];
    list_remove(&record->link);
    group->count--;
    group->bytes -= record->allocation.range.size;
}

static void destroy(struct record *record) {
    if (record->allocation.state != ALLOCATION_LOST) {
        range_map_remove(&map, &record->allocation.range);
    }
    leave_group(record);
    free(record);
}

static void move(struct record *record, enum allocation_state state) {
    if (state == ALLOCATION_RETURNED && groups[state].count >= MAX_RETURNED) {
        destroy(record_at(groups[state].records.next));
    }
    leave_group(record);
    join_group(record, state);
}

static bool has_lost_context(const struct allocation *allocation) {
    return allocation->context->generation != allocation->context_generation ||
           !object_is_usable(allocation->context);
}

static void forget(const struct range *range) {
    for (struct record *old; (old = record_of(range_map_find_overlap(&map, range)));) {
        // If its context lives, it was freed through the driver, and is no leak.
        if (old->allocation.state == ALLOCATION_LIVE && has_lost_context(&old->allocation)) {
            range_map_remove(&map, &old->allocation.range);
            move(old, ALLOCATION_LOST);
        } else {
            destroy(old);
        }
    }
}

void allocations_forget(struct range range) {
    lock_all();
    forget(&range);
    unlock_all();
}

bool allocations_add(const struct allocation *allocation) {
    struct record *record = malloc(sizeof *record);
    if (record) {
        record->allocation = *allocation;
    }
    lock_all();
    forget(&allocation->range);
    bool is_added = record && range_map_insert(&map, &record->allocation.range);
    if (is_added) {
        join_group(record, ALLOCATION_LIVE);
    } else {
        free(record);
    }
    unlock_all();
    return is_added;
}

bool allocations_find(const void *pointer, struct allocation *found) {
    struct mutex *stripe = own_stripe();
    mutex_lock(stripe);
    const struct record *record = record_of(range_map_find(&map, pointer));
    if (record) {
        *found = record->allocation;
    }
    mutex_unlock(stripe);
    return record && !(found->state == ALLOCATION_LIVE && has_lost_context(found));
}

bool allocations_move(const void *start, enum allocation_state from, enum allocation_state to,
                      const struct site *freed) {
    lock_all();
    struct record *record = record_of(range_map_find(&map, start));
    bool is_found = record && record->allocation.range.start == (uintptr_t)start &&
                    record->allocation.state == from;
    if (is_found) {
        record->allocation.freed = freed;
        move(record, to);
    }
    unlock_all();
    return is_found;
}

bool allocations_mark_warned(const void *pointer) {
    lock_all();
    struct record *record = record_of(range_map_find(&map, pointer));
    bool is_first = record && !record->allocation.was_warned_of;
    if (is_first) {
        record->allocation.was_warned_of = true;
    }
    unlock_all();
    return is_first;
}

void allocations_keep(const void *pointer) {
    lock_all();
    struct record *record = record_of(range_map_find(&map, pointer));
    if (record) {
        record->allocation.is_kept = true;
    }
    unlock_all();
}

void allocations_share(const void *pointer) {
    lock_all();
    struct record *record = record_of(range_map_find(&map, pointer));
    if (record) {
        record->allocation.is_shared = true;
        record->allocation.can_be_quarantined = false;
    }
    unlock_all();
}

bool allocations_count_entry(const void *pointer, int change, const struct site *freed) {
    lock_all();
    struct record *record = record_of(range_map_find(&map, pointer));
    bool is_found =
        record && record->allocation.foreign_kind && (change > 0 || record->allocation.entries > 0);
    if (is_found) {
        record->allocation.entries += (uint32_t)change;
        record->allocation.freed = freed;
        move(record, record->allocation.entries > 0 ? ALLOCATION_LIVE : ALLOCATION_RETURNED);
    }
    unlock_all();
    return is_found;
}

static struct record *find_evicted(const struct eviction *eviction) {
    struct group *group = &groups[ALLOCATION_QUARANTINED];
    if (group->bytes > eviction->byte_limit || group->count > MAX_QUARANTINED) {
        return record_at(group->records.next);
    }
    if (eviction->context) {
        LIST_FOR_EACH(link, &group->records) {
            if (record_at(link)->allocation.context == eviction->context) {
                return record_at(link);
            }
        }
    }
    struct record *record =
        eviction->pointer ? record_of(range_map_find(&map, eviction->pointer)) : NULL;
    return record && record->allocation.state == ALLOCATION_QUARANTINED ? record : NULL;
}

static bool evict_one(const struct eviction *eviction) {
    lock_all();
    struct record *record = find_evicted(eviction);
    if (!record) {
        unlock_all();
        return false;
    }
    void *start = (void *)record->allocation.range.start;
    ur_context_handle_t context = (ur_context_handle_t)record->allocation.context->entry.key;
    // The client's last release of the context evicts first, and so waits for this lock. A free can
    // block, and must not hold it.
    bool is_retained = validation.next->Context.pfnRetain(context) == UR_RESULT_SUCCESS;
    move(record, ALLOCATION_RETURNED);
    unlock_all();
    validation.next->USM.pfnFree(context, start);
    if (is_retained) {
        validation.next->Context.pfnRelease(context);
    }
    return true;
}

bool allocations_evict(struct eviction eviction) {
    bool has_evicted = false;
    while (evict_one(&eviction)) {
        has_evicted = true;
    }
    return has_evicted;
}

void allocations_visit_leaks(void (*visit)(const struct allocation *allocation, void *data),
                             void *data) {
    lock_all();
    LIST_FOR_EACH(link, &groups[ALLOCATION_LIVE].records) {
        visit(&record_at(link)->allocation, data);
    }
    LIST_FOR_EACH(link, &groups[ALLOCATION_LOST].records) {
        visit(&record_at(link)->allocation, data);
    }
    unlock_all();
}

void allocations_clear(void) {
    lock_all();
    for (size_t i = 0; i <= ALLOCATION_LOST; i++) {
        LIST_FOR_EACH(link, &groups[i].records) {
            destroy(record_at(link));
        }
    }
    unlock_all();
}
