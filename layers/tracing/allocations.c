#include "layers/tracing/allocations.h"

#include "util/hash.h"
#include "util/list.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/range_map.h"

#include <stdlib.h>

struct allocation {
    struct range range;
    enum memory_kind kind;
    bool is_usm; // Otherwise it is a reservation of virtual memory.
};

static struct {
    _Alignas(128) _Atomic uint64_t version; // Changes with the map.
    struct range_map map;
    struct usage usage[MEMORY_KIND_COUNT];
    struct mutex lock;
} allocations;

// Lets threads that copy between the same places look them up without the lock.
static _Thread_local struct known_address {
    const void *address;
    uint64_t version;
    enum memory_kind kind;
} known_addresses[8];

const char *memory_kind_name(enum memory_kind kind) {
    static const char names[][8] = {"all", "host", "device", "shared"};
    return names[kind];
}

static void count_bytes(const struct allocation *allocation, bool is_added) {
    ASSERT_LOCKED(&allocations.lock);
    uint64_t version = atomic_load_explicit(&allocations.version, memory_order_relaxed);
    atomic_store_explicit(&allocations.version, version + 1, memory_order_release);
    struct usage *usages[] = {&allocations.usage[allocation->kind],
                              &allocations.usage[MEMORY_NONE]};
    for (size_t i = 0; i < COUNT_OF(usages) && allocation->is_usm; i++) {
        usages[i]->bytes += is_added ? allocation->range.size : -allocation->range.size;
        usages[i]->peak = size_max(usages[i]->peak, usages[i]->bytes);
    }
}

static struct allocation *find(const void *address) {
    ASSERT_LOCKED(&allocations.lock);
    struct range *range = range_map_find(&allocations.map, address);
    return range ? CONTAINER_OF(range, struct allocation, range) : NULL;
}

static void remove_locked(struct allocation *allocation) {
    range_map_remove(&allocations.map, &allocation->range);
    count_bytes(allocation, false);
}

// Takes the allocation.
static void insert(struct allocation *allocation, bool is_new) {
    mutex_lock(&allocations.lock);
    // Memory that went with its context or its pool is still in the map when its address is reused.
    for (struct range *range;
         (range = range_map_find_overlap(&allocations.map, &allocation->range));) {
        struct allocation *stale = CONTAINER_OF(range, struct allocation, range);
        remove_locked(stale);
        free(stale);
    }
    bool is_inserted = range_map_insert(&allocations.map, &allocation->range);
    if (is_inserted) {
        count_bytes(allocation, true);
        allocations.usage[allocation->kind].allocations += is_new && allocation->is_usm;
        allocations.usage[MEMORY_NONE].allocations += is_new && allocation->is_usm;
    }
    mutex_unlock(&allocations.lock);
    if (!is_inserted) {
        free(allocation);
    }
}

static void add(const void *start, size_t size, enum memory_kind kind, bool is_usm) {
    struct allocation *allocation = start && size > 0 ? malloc(sizeof *allocation) : NULL;
    if (allocation) {
        *allocation = (struct allocation){{(uintptr_t)start, size}, kind, is_usm};
        insert(allocation, true);
    }
}

static const void *address_freed_by(const struct call *call) {
    switch (call->function) {
    case UR_FUNCTION_USM_FREE:
        return ARGUMENT(call, usm_free, pMem);
    case UR_FUNCTION_ENQUEUE_USM_FREE_EXP:
        return ARGUMENT(call, enqueue_usm_free_exp, pMem);
    case UR_FUNCTION_USM_HOST_ALLOC_UNREGISTER_EXP:
        return ARGUMENT(call, usm_host_alloc_unregister_exp, pHostMem);
    case UR_FUNCTION_VIRTUAL_MEM_FREE:
        return ARGUMENT(call, virtual_mem_free, pStart);
    default:
        return NULL;
    }
}

// Beforehand, because another thread may be given the address before the call returns.
void allocations_before(struct call *call) {
    const void *address = address_freed_by(call);
    if (address) {
        mutex_lock(&allocations.lock);
        call->freed = find(address);
        if (call->freed) {
            remove_locked(call->freed);
        }
        mutex_unlock(&allocations.lock);
    }
}

static void note_allocation(const struct call *call) {
    const ur_usm_pitched_alloc_exp_params_t *pitched = call->params;
    const ur_virtual_mem_reserve_params_t *reserved = call->params;
    switch (call->function) {
    case UR_FUNCTION_USM_HOST_ALLOC:
        add(*ARGUMENT(call, usm_host_alloc, ppMem), ARGUMENT(call, usm_host_alloc, size),
            MEMORY_HOST, true);
        break;
    case UR_FUNCTION_USM_HOST_ALLOC_REGISTER_EXP:
        add(ARGUMENT(call, usm_host_alloc_register_exp, pHostMem),
            ARGUMENT(call, usm_host_alloc_register_exp, size), MEMORY_HOST, true);
        break;
    case UR_FUNCTION_USM_DEVICE_ALLOC:
        add(*ARGUMENT(call, usm_device_alloc, ppMem), ARGUMENT(call, usm_device_alloc, size),
            MEMORY_DEVICE, true);
        break;
    case UR_FUNCTION_USM_SHARED_ALLOC:
        add(*ARGUMENT(call, usm_shared_alloc, ppMem), ARGUMENT(call, usm_shared_alloc, size),
            MEMORY_SHARED, true);
        break;
    case UR_FUNCTION_ENQUEUE_USM_HOST_ALLOC_EXP:
        add(*ARGUMENT(call, enqueue_usm_host_alloc_exp, ppMem),
            ARGUMENT(call, enqueue_usm_host_alloc_exp, size), MEMORY_HOST, true);
        break;
    case UR_FUNCTION_ENQUEUE_USM_DEVICE_ALLOC_EXP:
        add(*ARGUMENT(call, enqueue_usm_device_alloc_exp, ppMem),
            ARGUMENT(call, enqueue_usm_device_alloc_exp, size), MEMORY_DEVICE, true);
        break;
    case UR_FUNCTION_ENQUEUE_USM_SHARED_ALLOC_EXP:
        add(*ARGUMENT(call, enqueue_usm_shared_alloc_exp, ppMem),
            ARGUMENT(call, enqueue_usm_shared_alloc_exp, size), MEMORY_SHARED, true);
        break;
    case UR_FUNCTION_USM_PITCHED_ALLOC_EXP:
        add(**pitched->pppMem, **pitched->ppResultPitch * *pitched->pheight, MEMORY_DEVICE, true);
        break;
    case UR_FUNCTION_VIRTUAL_MEM_RESERVE:
        add(**reserved->pppStart, *reserved->psize, MEMORY_DEVICE, false);
        break;
    default:
        break;
    }
}

void allocations_after(const struct call *call) {
    bool has_freed = address_freed_by(call) && call->freed;
    if (has_freed && call->result == UR_RESULT_SUCCESS) {
        free(call->freed);
    } else if (has_freed) {
        insert(call->freed, false);
    } else if (call->result == UR_RESULT_SUCCESS) {
        note_allocation(call);
    }
}

enum memory_kind allocations_kind_of(const void *address) {
    uint64_t mixed = (uintptr_t)address * POINTER_HASH_FACTOR;
    struct known_address *known = &known_addresses[(mixed >> 32) % COUNT_OF(known_addresses)];
    if (known->kind == MEMORY_NONE || known->address != address ||
        known->version != allocations.version) {
        mutex_lock(&allocations.lock);
        const struct allocation *found = find(address);
        *known =
            (struct known_address){address, allocations.version, found ? found->kind : MEMORY_HOST};
        mutex_unlock(&allocations.lock);
    }
    return known->kind;
}

void allocations_take_usage(struct usage taken[MEMORY_KIND_COUNT]) {
    mutex_lock(&allocations.lock);
    for (size_t kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
        taken[kind] = allocations.usage[kind];
        allocations.usage[kind] = (struct usage){0, taken[kind].bytes, taken[kind].bytes};
    }
    mutex_unlock(&allocations.lock);
}
