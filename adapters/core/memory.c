#include "adapters/core/memory.h"

#include "adapters/core/context.h"
#include "util/numbers.h"

#include <stdlib.h>

// One block of the backend's. It is in the map from the time it is made until it is given back, so
// reuse costs no change to the map, and freed memory that Yoke still holds is known as freed.
struct allocation {
    struct range range;
    struct memory_block block;
    ur_device_handle_t device; // Null for host memory.
    struct cache_entry entry;
    struct retiree retiree;
    bool advised;

    bool live;
    enum memory_owner owner;
    char *start; // What was handed out: aligned, and within the block.
    size_t size;
};

void memory_init(struct memory *memory) {
    memory_cache_init(&memory->cache);
    memory->limit = setting_number(SETTING_YOKE_MEMORY_CACHE);
}

static struct allocation *find(ur_context_handle_t context, const void *address) {
    struct range *range = range_map_find(&context->memory.blocks, address);
    return range ? CONTAINER_OF(range, struct allocation, range) : NULL;
}

static void count_as_free(struct allocation *allocation, bool is_free) {
    if (allocation->block.type == UR_USM_TYPE_DEVICE) {
        size_t size = allocation->block.size;
        atomic_fetch_add_explicit(&allocation->device->cached_bytes, is_free ? size : -size,
                                  memory_order_relaxed);
    }
}

// Called with the lock taken, and lets go of it meanwhile: a driver's free may wait for the device.
static void give_back(ur_context_handle_t context, struct allocation *allocation) {
    range_map_remove(&context->memory.blocks, &allocation->range);
    pthread_mutex_unlock(&context->lock);
    if (!allocation->live) {
        count_as_free(allocation, false);
    }
    backend_free(context->backend, &allocation->block);
    free(allocation);
    pthread_mutex_lock(&context->lock);
}

static void trim_cache(ur_context_handle_t context, size_t limit) {
    struct memory *memory = &context->memory;
    while (memory->cache.bytes > 0 && memory->cache.bytes + memory->retired_bytes > limit) {
        struct cache_entry *oldest = memory_cache_take_oldest(&memory->cache);
        give_back(context, CONTAINER_OF(oldest, struct allocation, entry));
    }
}

void memory_finish(ur_context_handle_t context) {
    pthread_mutex_lock(&context->lock);
    for (struct range *range; (range = range_map_any(&context->memory.blocks));) {
        give_back(context, CONTAINER_OF(range, struct allocation, range));
    }
    pthread_mutex_unlock(&context->lock);
    memory_cache_finish(&context->memory.cache);
}

// With the lock taken, for a freed block that no work uses.
static void shelve(ur_context_handle_t context, struct allocation *allocation) {
    struct memory *memory = &context->memory;
    if (allocation->advised || allocation->block.size > memory->limit ||
        !memory_cache_put(&memory->cache, &allocation->entry)) {
        give_back(context, allocation);
    }
    trim_cache(context, memory->limit);
}

static void end_retirement(ur_context_handle_t context, struct retiree *retiree) {
    struct allocation *allocation = CONTAINER_OF(retiree, struct allocation, retiree);
    pthread_mutex_lock(&context->lock);
    context->memory.retired_bytes -= allocation->block.size;
    shelve(context, allocation);
    pthread_mutex_unlock(&context->lock);
}

static void give_back_all_free(ur_context_handle_t context) {
    pthread_mutex_lock(&context->lock);
    bool has_retired = context->memory.retired_bytes > 0;
    pthread_mutex_unlock(&context->lock);
    if (has_retired) {
        retire_collect(context, RETIRE_WAIT);
    }
    pthread_mutex_lock(&context->lock);
    trim_cache(context, 0);
    pthread_mutex_unlock(&context->lock);
}

static void *hand_out(struct allocation *allocation, const struct memory_request *request) {
    size_t address = allocation->range.start;
    size_t padding = align_up(address, size_max(request->alignment, 1)) - address;
    allocation->live = true;
    allocation->owner = request->owner;
    allocation->start = (char *)allocation->block.pointer + padding;
    allocation->size = request->size;
    return allocation->start;
}

static uint32_t shelf_for(const struct memory_request *request) {
    if (request->type == UR_USM_TYPE_HOST) {
        return 0;
    }
    return 1 + 2 * request->member + (request->type == UR_USM_TYPE_SHARED);
}

static void *reuse(ur_context_handle_t context, const struct memory_request *request, size_t size) {
    void *pointer = NULL;
    pthread_mutex_lock(&context->lock);
    struct cache_entry *entry = memory_cache_take(&context->memory.cache, shelf_for(request), size);
    if (entry) {
        struct allocation *allocation = CONTAINER_OF(entry, struct allocation, entry);
        count_as_free(allocation, false);
        pointer = hand_out(allocation, request);
    }
    pthread_mutex_unlock(&context->lock);
    return pointer;
}

static ur_result_t allocate_block(ur_context_handle_t context, struct memory_block *block) {
    ur_result_t result = backend_allocate(context->backend, block);
    if (result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
        result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY) {
        context_visit_all(give_back_all_free);
        result = backend_allocate(context->backend, block);
    }
    return result;
}

static ur_result_t allocate_new(ur_context_handle_t context, const struct memory_request *request,
                                struct member *member, size_t size, void **pointer) {
    struct memory_block block = {
        .type = request->type, .device = member->device->facts.device, .size = size};
    member->in_use = true;
    TRY(allocate_block(context, &block));

    struct allocation *allocation = malloc(sizeof *allocation);
    bool recorded = false;
    if (allocation) {
        *allocation = (struct allocation){
            .range = {.start = (uintptr_t)block.pointer, .size = size},
            .block = block,
            .device = request->type == UR_USM_TYPE_HOST ? NULL : member->device,
            .entry = {.shelf = shelf_for(request), .size = size},
            .retiree.end = end_retirement,
        };
        void *start = hand_out(allocation, request);
        pthread_mutex_lock(&context->lock);
        recorded = range_map_insert(&context->memory.blocks, &allocation->range);
        pthread_mutex_unlock(&context->lock);
        *pointer = recorded ? start : NULL;
    }
    if (!recorded) {
        backend_free(context->backend, &block);
        free(allocation);
        return fail_out_of_memory();
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t memory_allocate(ur_context_handle_t context, const struct memory_request *request,
                            void **pointer) {
    struct member *member =
        &context->members[request->type == UR_USM_TYPE_HOST ? context_cheapest_member(context)
                                                            : request->member];
    const struct device_facts *facts = &member->device->facts;
    size_t size = request->size;
    if (request->alignment > facts->allocation_alignment) {
        size += request->alignment - facts->allocation_alignment;
    }
    // With no cache the size stays exact, for memory checkers to see an overrun.
    if (context->memory.limit > 0) {
        size = size_max(size, size_min(memory_cache_round_size(size), facts->max_allocation_size));
    }
    *pointer = reuse(context, request, size);
    if (!*pointer) {
        retire_collect(context, RETIRE_POLL);
        *pointer = reuse(context, request, size);
    }
    return *pointer ? UR_RESULT_SUCCESS : allocate_new(context, request, member, size, pointer);
}

static ur_result_t check_free(const struct allocation *allocation, const void *pointer,
                              enum memory_owner owner) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    if (!allocation) {
        return fail(code, "%p is not an allocation of this context", pointer);
    }
    if (!allocation->live) {
        return fail(code, "%p has been freed already", pointer);
    }
    if (allocation->owner != owner) {
        return fail(code, "%p belongs to a buffer", pointer);
    }
    if (allocation->start != pointer) {
        return fail(code, "%p is not the start of the allocation at %p", pointer,
                    (void *)allocation->start);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t memory_free(ur_context_handle_t context, void *pointer, enum memory_owner owner) {
    struct memory *memory = &context->memory;
    bool must_wait = false;
    pthread_mutex_lock(&context->lock);
    struct allocation *allocation = find(context, pointer);
    ur_result_t result = check_free(allocation, pointer, owner);
    if (result == UR_RESULT_SUCCESS) {
        allocation->live = false;
        count_as_free(allocation, true);
        if (retire_if_busy(context, &allocation->retiree)) {
            memory->retired_bytes += allocation->block.size;
            must_wait = memory->retired_bytes > memory->limit;
            trim_cache(context, memory->limit);
        } else {
            shelve(context, allocation);
        }
    }
    pthread_mutex_unlock(&context->lock);
    if (must_wait) {
        retire_collect(context, RETIRE_WAIT);
    }
    return result;
}

struct memory_description memory_describe(ur_context_handle_t context, const void *address) {
    struct memory_description description = {.type = UR_USM_TYPE_UNKNOWN};
    pthread_mutex_lock(&context->lock);
    const struct allocation *found = find(context, address);
    if (found && found->live && (uintptr_t)address - (uintptr_t)found->start < found->size) {
        description = (struct memory_description){found->block.type, found->start, found->size,
                                                  found->device};
    }
    pthread_mutex_unlock(&context->lock);
    return description;
}

static ur_result_t check_access(const struct allocation *allocation, const void *pointer,
                                size_t extent, const char *role) {
    if (!allocation->live) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "the %s, %p, has been freed", role,
                    pointer);
    }
    if (!range_fits((uintptr_t)pointer - (uintptr_t)allocation->start, extent, allocation->size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the %s, %zu bytes at %p, passes the end of the %zu bytes allocated at %p",
                    role, extent, pointer, allocation->size, (void *)allocation->start);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t memory_resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, struct operand *operand) {
    if (!range_fits((uintptr_t)pointer, extent, PTRDIFF_MAX)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the %s, %zu bytes at %p, passes the end of the address space", role, extent,
                    pointer);
    }
    ur_result_t result = UR_RESULT_SUCCESS;
    operand->pointer = (void *)pointer;
    operand->type = UR_USM_TYPE_UNKNOWN;
    operand->device = NULL;
    pthread_mutex_lock(&context->lock);
    const struct allocation *allocation = find(context, pointer);
    if (allocation) {
        result = check_access(allocation, pointer, extent, role);
        operand->type = allocation->block.type;
        operand->device = allocation->device ? allocation->block.device : NULL;
    }
    pthread_mutex_unlock(&context->lock);
    return result;
}

void memory_note_advice(ur_context_handle_t context, const void *address) {
    pthread_mutex_lock(&context->lock);
    struct allocation *allocation = find(context, address);
    if (allocation) {
        allocation->advised = true;
    }
    pthread_mutex_unlock(&context->lock);
}
