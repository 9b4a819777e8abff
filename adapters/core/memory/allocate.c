// Allocating: from a pool's cache where that is possible.
#include "adapters/backend/sharing.h"
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/copy.h"
#include "util/numbers.h"

#include <stdlib.h>

// What the records of a block take on the host: Yoke's, and the driver's as measured on CUDA.
#define RECORD_BYTES 1024

ur_result_t memory_create(ur_context_handle_t context) {
    struct memory *memory = context->memory = calloc(1, sizeof *memory);
    if (!memory) {
        return fail_out_of_memory();
    }
    memory->limit = setting_number(SETTING_YOKE_MEMORY_CACHE);
    memory->isolates_small_blocks = setting_boolean(SETTING_YOKE_MEMORY_ISOLATION);
    list_init(&memory->pools);
    list_init(&memory->put_off);
    memory->host_pool = usm_pool_create_default(context, NULL);
    bool is_whole = memory->host_pool && hash_table_init(&memory->starts);
    for (uint32_t i = 0; i < context->member_count && is_whole; i++) {
        struct member *member = &context->members[i];
        member->default_pool = usm_pool_create_default(context, member->device);
        member->current_pool = member->default_pool;
        is_whole = member->default_pool != NULL;
    }
    return is_whole ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

static void give_back_all_free(ur_context_handle_t context, void *unused) {
    (void)unused;
    quick_lock(&context->lock);
    bool has_retired = context->memory->retired_cost > 0;
    quick_unlock(&context->lock);
    if (has_retired) {
        (void)retire_wait(context);
    }
    quick_lock(&context->lock);
    cache_trim_all(context);
    quick_unlock(&context->lock);
}

#define OPEN_WAIT_NANOSECONDS 500000000

bool memory_make_room(ur_result_t result) {
    bool ran_out = result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                   result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
    if (!ran_out || !retire_let_waits_end(OPEN_WAIT_NANOSECONDS)) {
        return false;
    }
    context_visit_all(give_back_all_free, NULL);
    return true;
}

// A request with its pool chosen and its size rounded.
struct need {
    const struct memory_request *request;
    struct member *member;
    ur_device_handle_t device;
    ur_usm_pool_handle_t pool;
    uint32_t kind;
    size_t block_size;
};

static ur_result_t check_maximum(const struct need *need) {
    ur_usm_pool_handle_t pool = need->pool;
    size_t size = need->request->size;
    if (pool->maximum_size == 0 || range_fits(pool->used.current, size, pool->maximum_size)) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t code = need->request->type == UR_USM_TYPE_HOST
                           ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                           : UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return fail(code, "%zu bytes do not fit in a pool that has %zu of at most %zu in use", size,
                pool->used.current, pool->maximum_size);
}

static void *hand_out(ur_context_handle_t context, struct allocation *allocation,
                      const struct memory_request *request) {
    ASSERT_LOCKED(&context->lock);
    size_t address = allocation->range.start;
    size_t padding = align_up(address, size_max(request->alignment, 1)) - address;
    char *start = (char *)allocation->block.pointer + padding;
    if (start != allocation->start.key) {
        hash_table_remove(&context->memory->starts, &allocation->start);
        allocation->start.key = start;
        hash_table_insert(&context->memory->starts, &allocation->start);
    }
    INVARIANT(!allocation->live && padding + request->size <= allocation->block.size);
    allocation->live = true;
    allocation->owner = request->owner;
    allocation->size = request->size;
    usage_add(&allocation->pool->used, request->size);
    return start;
}

static struct cache_entry *take_freed(struct memory *memory, const struct need *need) {
    const struct lane *lane = need->request->lane;
    struct cache_entry *entry;
    if (lane && (entry = cache_take(&need->pool->in_flight, need->kind, need->block_size, lane))) {
        entry->lane = NULL;
        memory->retired_cost -= entry->cost;
    } else if ((entry = cache_take(&need->pool->cache, need->kind, need->block_size, NULL))) {
        memory->cached_cost -= entry->cost;
    }
    return entry;
}

// Leaves the pointer null when no freed block serves, and then makes room in the pool for a new
// one.
static ur_result_t reuse(ur_context_handle_t context, const struct need *need, void **pointer) {
    quick_lock(&context->lock);
    ur_result_t result = check_maximum(need);
    struct cache_entry *entry =
        result == UR_RESULT_SUCCESS ? take_freed(context->memory, need) : NULL;
    if (entry) {
        struct allocation *allocation = CONTAINER_OF(entry, struct allocation, entry);
        INVARIANT(!allocation->is_single_use);
        allocation_count_as_free(allocation, false);
        *pointer = hand_out(context, allocation, need->request);
    } else if (result == UR_RESULT_SUCCESS && need->pool->maximum_size > 0) {
        size_t maximum = need->pool->maximum_size;
        cache_trim_to_ceiling(need->pool, maximum - size_min(need->block_size, maximum));
    }
    quick_unlock(&context->lock);
    return result;
}

// Whether pending work holds so many freed blocks that a new one should wait for them.
static bool is_too_much_retired(ur_context_handle_t context, const struct need *need) {
    ur_usm_pool_handle_t pool = need->pool;
    quick_lock(&context->lock);
    size_t retired = context->memory->retired_cost;
    size_t held = pool->reserved.current - pool->cache.bytes;
    bool is_pool_full =
        pool->maximum_size > 0 && !range_fits(held, need->block_size, pool->maximum_size);
    bool is_over_bound = retired > context->memory->limit && held > pool->threshold;
    quick_unlock(&context->lock);
    return is_over_bound || (is_pool_full && retired > 0);
}

// As reuse, for the blocks that pending work holds.
static ur_result_t reuse_retired(ur_context_handle_t context, const struct need *need,
                                 void **pointer) {
    retire_collect(context, RETIRE_POLL);
    TRY(reuse(context, need, pointer));
    if (!*pointer && is_too_much_retired(context, need) && retire_may_wait()) {
        (void)retire_wait(context);
        TRY(reuse(context, need, pointer));
    }
    return UR_RESULT_SUCCESS;
}

static size_t footprint_of(const struct device_facts *facts, size_t size) {
    size_t chunk = facts->allocation_chunk;
    size = align_up(size, size_max(facts->allocation_granule, facts->allocation_alignment));
    if (chunk == 0) {
        return size;
    }
    return size < chunk ? chunk / (chunk / size) : align_up(size, chunk);
}

// Copies serve every kind of memory on every backend: a seed of zeros, doubled along the block.
ur_result_t block_zero(ur_context_handle_t context, const struct member *member,
                       const struct memory_block *block, size_t offset, size_t size) {
    static char zeros[65536];
    struct operand whole = {.pointer = (char *)block->pointer + offset,
                            .type = block->type,
                            .device = block->type == UR_USM_TYPE_HOST ? NULL : block->device};
    for (size_t done = 0; done < size;) {
        struct copy copy = {.to = whole, .height = 1, .depth = 1};
        copy.to.pointer = (char *)whole.pointer + done;
        copy.from = done > 0 ? whole : (struct operand){.pointer = zeros};
        copy.width = size_min(size_max(done, sizeof zeros), size - done);
        TRY(copy_now(context, (uint32_t)(member - context->members), &copy));
        done += copy.width;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t record_block(ur_context_handle_t context, const struct need *need,
                                const struct memory_block *block, void **pointer) {
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation) {
        return fail_out_of_memory();
    }
    size_t footprint = footprint_of(&need->device->facts, block->size);
    *allocation = (struct allocation){
        .start.key = block->pointer,
        .range = {.start = (uintptr_t)block->pointer, .size = block->size},
        .block = {block->type, block->device, need->block_size, block->pointer},
        .footprint = footprint,
        .pool = need->pool,
        .device = block->type == UR_USM_TYPE_HOST ? NULL : need->device,
        .entry = {.kind = need->kind, .size = need->block_size, .cost = footprint + RECORD_BYTES},
        .member = need->member,
        .retired = {.is_quick = true, .end = allocation_end_retirement},
    };
    quick_lock(&context->lock);
    // Another thread may have filled the pool meanwhile.
    ur_result_t result = check_maximum(need);
    if (result == UR_RESULT_SUCCESS &&
        !range_map_insert(&context->memory->blocks, &allocation->range)) {
        result = fail_out_of_memory();
    }
    if (result == UR_RESULT_SUCCESS) {
        hash_table_insert(&context->memory->starts, &allocation->start);
        usage_add(&need->pool->reserved, need->block_size);
        *pointer = hand_out(context, allocation, need->request);
    } else {
        free(allocation);
    }
    quick_unlock(&context->lock);
    return result;
}

// Any block of device memory may be shared later, when it can no longer move. One that is over half
// a granule takes whole ones, which costs little: the driver then puts no other beside it, and all
// that a handle exposes is Yoke's to clear.
static size_t size_to_ask_for(const struct memory *memory, const struct need *need) {
    size_t size = need->block_size;
    size_t granule = backend_sharing_granule(need->device->facts.device);
    bool fills = memory->isolates_small_blocks || (size > granule / 2 && memory->limit > 0);
    return need->request->type == UR_USM_TYPE_DEVICE && granule > 0 && fills
               ? align_up(size, granule)
               : size;
}

static ur_result_t allocate_new(ur_context_handle_t context, const struct need *need,
                                void **pointer) {
    ur_usm_pool_handle_t pool = need->pool;
    struct memory_block block = {.type = need->request->type,
                                 .device = need->device->facts.device,
                                 .size = size_to_ask_for(context->memory, need)};
    atomic_store_explicit(&need->member->in_use, true, memory_order_relaxed);
    TRY(MAKING_ROOM(backend_allocate(context->backend, &block)));
    ur_result_t result = pool->zeroes_blocks
                             ? block_zero(context, need->member, &block, 0, block.size)
                             : UR_RESULT_SUCCESS;
    if (result == UR_RESULT_SUCCESS) {
        result = record_block(context, need, &block, pointer);
    }
    if (result != UR_RESULT_SUCCESS) {
        backend_free(context->backend, &block);
    }
    return result;
}

// Any device can allocate host memory for the others.
static ur_result_t allocate_past_losses(ur_context_handle_t context, struct need *need,
                                        void **pointer) {
    ur_result_t result;
    while ((result = allocate_new(context, need, pointer)) == UR_RESULT_ERROR_DEVICE_LOST) {
        need->member->is_lost = true;
        need->member = &context->members[context_cheapest_member(context)];
        need->device = need->member->device;
        if (need->request->type != UR_USM_TYPE_HOST || need->member->is_lost) {
            break;
        }
    }
    return result;
}

ur_result_t memory_allocate(ur_context_handle_t context, const struct memory_request *request,
                            void **pointer) {
    bool is_host = request->type == UR_USM_TYPE_HOST;
    struct need need = {
        .request = request,
        .member = &context->members[is_host ? context_cheapest_member(context) : request->member],
        .pool = request->pool,
    };
    need.device = is_host || !request->device ? need.member->device : request->device;
    if (!is_host) {
        need.kind = 1 + 2 * context_device_number(context, need.device) +
                    (request->type == UR_USM_TYPE_SHARED);
    }
    if (!need.pool) {
        need.pool = is_host ? context->memory->host_pool : need.member->default_pool;
    }
    const struct device_facts *facts = &need.device->facts;
    size_t size = request->size;
    if (request->alignment > facts->allocation_alignment) {
        size += request->alignment - facts->allocation_alignment;
    }
    // With no cache the size stays exact, for memory checkers to see an overrun.
    if (context->memory->limit > 0) {
        size = size_max(size, size_min(cache_round_size(size), facts->max_allocation_size));
    }
    need.block_size = size;

    *pointer = NULL;
    TRY(reuse(context, &need, pointer));
    if (!*pointer && retire_has_backlog(context)) {
        TRY(reuse_retired(context, &need, pointer));
    }
    if (!*pointer) {
        return allocate_past_losses(context, &need, pointer);
    }
    // A block of a device that another library has reset is no longer Yoke's to hand out.
    if (backend_thread_use(need.device->facts.device) != UR_RESULT_SUCCESS) {
        memory_forbid_reuse(context, *pointer);
        (void)memory_free(context, *pointer, request->owner);
        *pointer = NULL;
        return allocate_past_losses(context, &need, pointer);
    }
    return UR_RESULT_SUCCESS;
}
