// Freeing: a block goes to a cache once no work can be using it, and else to the driver.
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/foreign_memory.h"
#include "adapters/core/schedule/ipc_handle.h"
#include "util/neighbours.h"

// Beside a neighbour, one free of the driver's waits for that one's work on behalf of a few small
// blocks, which would each cost as much to give back as a large one. They hold little memory.
#define MAX_PUT_OFF_BLOCKS 7
#define MAX_PUT_OFF_BLOCK_BYTES ((size_t)1 << 20)
#define MAX_CACHED_BESIDE_NEIGHBOURS ((size_t)16 << 20)

void allocation_end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    struct allocation *allocation = CONTAINER_OF(retired, struct allocation, retired);
    quick_lock(&context->lock);
    allocation->is_retired =
        !allocation->live && allocation->must_retire_again && retire_if_busy(context, retired);
    allocation->must_retire_again = false;
    if (!allocation->live && !allocation->is_retired) {
        if (allocation->entry.lane) {
            cache_remove(&allocation->pool->in_flight, &allocation->entry);
            allocation->entry.lane = NULL;
        }
        INVARIANT(context->memory->retired_cost >= allocation->entry.cost);
        context->memory->retired_cost -= allocation->entry.cost;
        allocation->is_single_use |= retire_relies_on_driver(context);
        allocation_cache_or_give_back(context, allocation);
    }
    quick_unlock(&context->lock);
}

static ur_result_t check_free(ur_context_handle_t context, const struct allocation *allocation,
                              const void *pointer, enum memory_owner owner) {
    const ur_result_t code = UR_RESULT_ERROR_INVALID_MEM_OBJECT;
    const struct foreign_memory *foreign = allocation ? NULL : foreign_memory_at(context, pointer);
    if (foreign) {
        return fail(code, "%p is %s, which ends with %s", pointer, foreign->kind->name,
                    foreign->kind->ended_with);
    }
    if (!allocation) {
        return fail(code, "%p is not an allocation of this context", pointer);
    }
    if (!allocation->live) {
        return fail(code, "%p has been freed already", pointer);
    }
    if (allocation->owner != owner) {
        return fail(code, "%p belongs to a buffer", pointer);
    }
    if (allocation->start.key != pointer) {
        return fail(code, "%p is not the start of the allocation at %p", pointer,
                    allocation->start.key);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t memory_check_free(ur_context_handle_t context, const void *pointer) {
    quick_lock(&context->lock);
    ur_result_t result =
        check_free(context, allocation_find(context, pointer), pointer, MEMORY_OWNER_CLIENT);
    quick_unlock(&context->lock);
    return result;
}

static void mark_freed(struct allocation *allocation) {
    if (allocation->is_shared) {
        ipc_handles_revoke(allocation);
    }
    allocation->live = false;
    allocation->pool->used.current -= allocation->size;
    allocation_count_as_free(allocation, true);
    allocation->must_retire_again = allocation->is_retired;
}

// False when no work can be using the block, which is then cached.
static bool retire_or_cache(ur_context_handle_t context, struct allocation *allocation,
                            const struct lane *lane) {
    ASSERT_LOCKED(&context->lock);
    if (!allocation->is_retired && !retire_if_busy(context, &allocation->retired)) {
        allocation->is_single_use |= retire_relies_on_driver(context);
        allocation_cache_or_give_back(context, allocation);
        return false;
    }
    allocation->is_retired = true;
    context->memory->retired_cost += allocation->entry.cost;
    if (lane && !allocation->is_single_use &&
        cache_put(&allocation->pool->in_flight, &allocation->entry)) {
        allocation->entry.lane = lane;
    }
    cache_aging_start();
    cache_trim_to_bound(context);
    return true;
}

// Whether the driver's free alone waits for all work that can be using the block.
static bool is_covered_by_free(ur_context_handle_t context, const struct allocation *allocation) {
    for (uint32_t i = 0; i < context->member_count; i++) {
        const struct device_facts *facts = &context->members[i].device->facts;
        if (context->members[i].in_use && facts->device != allocation->block.device) {
            return false;
        }
    }
    return !allocation->is_retired && !retire_has_own_work(context);
}

static bool may_put_off(const struct memory *memory, const struct allocation *allocation) {
    return memory->put_off_count < MAX_PUT_OFF_BLOCKS && allocation->pool->is_default &&
           allocation->block.size <= MAX_PUT_OFF_BLOCK_BYTES && memory->limit > 0 &&
           memory->cached_cost < MAX_CACHED_BESIDE_NEIGHBOURS;
}

static struct allocation *put_off_block(struct list *link) {
    return CONTAINER_OF(link, struct allocation, retired.link);
}

// For a block that the driver's free covers. So did it cover those that were
// put off, which are therefore of the same device.
static void free_beside_neighbours(ur_context_handle_t context, struct allocation *allocation) {
    ASSERT_LOCKED(&context->lock);
    struct memory *memory = context->memory;
    if (may_put_off(memory, allocation)) {
        list_append(&memory->put_off, &allocation->retired.link);
        memory->put_off_count++;
        return;
    }
    struct list earlier = LIST_INITIALIZER(earlier);
    list_move_all(&earlier, &memory->put_off);
    memory->put_off_count = 0;
    bool has_waited = allocation_give_back(context, allocation);
    LIST_FOR_EACH(link, &earlier) {
        put_off_block(link)->is_single_use |= !has_waited;
        allocation_cache_or_give_back(context, put_off_block(link));
    }
}

void cache_trim_put_off(ur_context_handle_t context) {
    ASSERT_LOCKED(&context->lock);
    struct memory *memory = context->memory;
    while (memory->put_off_count > 0) {
        struct list *link = memory->put_off.next;
        list_remove(link);
        memory->put_off_count--;
        allocation_give_back(context, put_off_block(link));
    }
}

ur_result_t memory_free(ur_context_handle_t context, void *pointer, enum memory_owner owner) {
    struct memory *memory = context->memory;
    bool has_neighbours = neighbours_are_present();
    // Giving the block back later would stall some other call, and keep it from the neighbour.
    bool is_prompt = has_neighbours && context->members[0].device->facts.releases_wait;
    bool must_wait = false;
    quick_lock(&context->lock);
    struct allocation *allocation = allocation_find(context, pointer);
    ur_result_t result = check_free(context, allocation, pointer, owner);
    if (result == UR_RESULT_SUCCESS) {
        mark_freed(allocation);
        if (is_prompt && is_covered_by_free(context, allocation)) {
            free_beside_neighbours(context, allocation);
        } else {
            allocation->is_single_use |= has_neighbours;
            must_wait = retire_or_cache(context, allocation, NULL) &&
                        (is_prompt || memory->retired_cost > memory->limit);
        }
    }
    quick_unlock(&context->lock);
    if (must_wait && retire_may_wait()) {
        (void)retire_wait(context);
    }
    if (is_prompt) {
        cache_aging_after_free(context);
    }
    return result;
}

// The driver's own free in a stream's order waits for no other library either.
ur_result_t memory_free_in_order(ur_context_handle_t context, void *pointer,
                                 const struct lane *lane) {
    if (context->memory->limit == 0) {
        return memory_free(context, pointer, MEMORY_OWNER_CLIENT);
    }
    quick_lock(&context->lock);
    struct allocation *allocation = allocation_find(context, pointer);
    ur_result_t result = check_free(context, allocation, pointer, MEMORY_OWNER_CLIENT);
    if (result == UR_RESULT_SUCCESS) {
        mark_freed(allocation);
        (void)retire_or_cache(context, allocation, lane);
    }
    quick_unlock(&context->lock);
    return result;
}
