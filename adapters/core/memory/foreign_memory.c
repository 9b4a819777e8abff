#include "adapters/core/memory/foreign_memory.h"

#include "adapters/core/memory/allocation.h"

static struct foreign_memory *memory_of(struct range *range) {
    return range ? CONTAINER_OF(range, struct foreign_memory, range) : NULL;
}

struct foreign_memory *foreign_memory_at(ur_context_handle_t context, const void *address) {
    ASSERT_LOCKED(&context->lock);
    return memory_of(range_map_find(&context->memory->foreign, address));
}

static void end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    struct foreign_memory *memory = CONTAINER_OF(retired, struct foreign_memory, retired);
    memory->kind->end(context, memory);
}

static ur_result_t add(ur_context_handle_t context, struct foreign_memory *memory, bool *is_kept) {
    SCOPED_QUICK_LOCK(&context->lock);
    struct range_map *map = &context->memory->foreign;
    struct foreign_memory *earlier = memory_of(range_map_find_overlap(map, &memory->range));
    if (!earlier) {
        *is_kept = range_map_insert(map, &memory->range);
        return *is_kept ? UR_RESULT_SUCCESS : fail_out_of_memory();
    }
    if (earlier->kind != memory->kind || earlier->range.start != memory->range.start ||
        earlier->range.size != memory->range.size) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "the driver gave addresses that the %s at %p still has; end that with %s first",
                    earlier->kind->name, (void *)earlier->range.start, earlier->kind->ended_with);
    }
    earlier->entries++;
    return UR_RESULT_SUCCESS;
}

ur_result_t foreign_memory_enter(ur_context_handle_t context, struct foreign_memory *memory) {
    memory->entries = 1;
    memory->retired.end = end_retirement;
    bool is_kept = false;
    ur_result_t result = add(context, memory, &is_kept);
    if (!is_kept) {
        memory->kind->end(context, memory);
    }
    return result;
}

static ur_result_t check(const struct foreign_memory *memory, const void *pointer,
                         const struct foreign_kind *kind) {
    if (!memory || memory->kind != kind) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%p is not %s of this context, or no longer is",
                    pointer, kind->name);
    }
    if (memory->range.start != (uintptr_t)pointer) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%p is not the start of the %s at %p", pointer,
                    kind->name, (void *)memory->range.start);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t foreign_memory_find(ur_context_handle_t context, const void *pointer,
                                const struct foreign_kind *kind, struct foreign_memory **memory) {
    SCOPED_QUICK_LOCK(&context->lock);
    *memory = foreign_memory_at(context, pointer);
    return check(*memory, pointer, kind);
}

ur_result_t foreign_memory_leave(ur_context_handle_t context, const void *pointer,
                                 const struct foreign_kind *kind) {
    struct foreign_memory *memory;
    TRY(foreign_memory_find(context, pointer, kind, &memory));
    // Whoever else has the memory may reuse it as soon as this call succeeds.
    ur_result_t waited = kind->leaves_without_waiting ? UR_RESULT_SUCCESS : retire_wait(context);
    TRY(waited == UR_RESULT_ERROR_DEVICE_LOST ? UR_RESULT_SUCCESS : waited);
    quick_lock(&context->lock);
    memory = foreign_memory_at(context, pointer);
    ur_result_t result = check(memory, pointer, kind);
    bool is_last = result == UR_RESULT_SUCCESS && --memory->entries == 0;
    if (is_last) {
        range_map_remove(&context->memory->foreign, &memory->range);
    }
    quick_unlock(&context->lock);
    if (is_last) {
        retire(context, &memory->retired);
    }
    return result;
}

void foreign_memory_deinit(ur_context_handle_t context) {
    struct range_map *map = &context->memory->foreign;
    for (struct foreign_memory *memory; (memory = memory_of(range_map_any(map)));) {
        range_map_remove(map, &memory->range);
        memory->kind->end(context, memory);
    }
}
