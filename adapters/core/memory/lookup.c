// What an address points to.
#include "adapters/backend/native.h"
#include "adapters/core/memory/allocation.h"
#include "adapters/core/memory/foreign_memory.h"
#include "adapters/core/memory/pinning.h"
#include "adapters/core/memory/virtual_memory.h"
#include "util/numbers.h"

struct memory_description memory_describe(ur_context_handle_t context, const void *address) {
    struct memory_description description = {.type = UR_USM_TYPE_UNKNOWN};
    quick_lock(&context->lock);
    const struct allocation *found = allocation_find(context, address);
    const struct foreign_memory *foreign;
    if (found && found->live && (uintptr_t)address - (uintptr_t)found->start.key < found->size) {
        description =
            (struct memory_description){found->block.type, (void *)found->start.key, found->size,
                                        found->device, usm_pool_public_handle(found->pool)};
    } else if ((foreign = foreign_memory_at(context, address))) {
        description = (struct memory_description){UR_USM_TYPE_DEVICE, (void *)foreign->range.start,
                                                  foreign->range.size, foreign->device, NULL};
    } else {
        pinning_describe(context, address, &description);
        virtual_describe(context, address, &description);
    }
    quick_unlock(&context->lock);
    return description;
}

static ur_result_t check_bounds(struct range range, const void *pointer, size_t extent,
                                const char *role) {
    if (!range_fits((uintptr_t)pointer - range.start, extent, range.size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the %s, %zu bytes at %p, passes the end of the %zu bytes allocated at %p",
                    role, extent, pointer, range.size, (void *)range.start);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_access(const struct allocation *allocation, const void *pointer,
                                size_t extent, const char *role) {
    if (!allocation->live) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "the %s, %p, has been freed", role,
                    pointer);
    }
    return check_bounds((struct range){(uintptr_t)allocation->start.key, allocation->size}, pointer,
                        extent, role);
}

static ur_result_t resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, enum virtual_access needed, struct operand *operand) {
    if (!range_is_addressable((uintptr_t)pointer, extent)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE,
                    "the %s, %zu bytes at %p, passes the end of the address space", role, extent,
                    pointer);
    }
    ur_result_t result = UR_RESULT_SUCCESS;
    operand->pointer = (void *)pointer;
    operand->type = UR_USM_TYPE_UNKNOWN;
    operand->device = NULL;
    quick_lock(&context->lock);
    const struct allocation *allocation = allocation_find(context, pointer);
    const struct foreign_memory *foreign;
    if (allocation) {
        result = check_access(allocation, pointer, extent, role);
        operand->type = allocation->block.type;
        operand->device = allocation->device ? allocation->block.device : NULL;
    } else if ((foreign = foreign_memory_at(context, pointer))) {
        result = check_bounds(foreign->range, pointer, extent, role);
        operand->type = UR_USM_TYPE_DEVICE;
        operand->device = foreign->device->facts.device;
    } else {
        pinning_resolve(context, extent, operand);
        result = virtual_resolve(context, extent, role, needed, operand);
    }
    quick_unlock(&context->lock);
    return result;
}

ur_result_t memory_resolve(ur_context_handle_t context, const void *pointer, size_t extent,
                           const char *role, struct operand *operand) {
    return resolve(context, pointer, extent, role, VIRTUAL_READ, operand);
}

ur_result_t memory_resolve_destination(ur_context_handle_t context, const void *pointer,
                                       size_t extent, struct operand *operand) {
    return resolve(context, pointer, extent, "destination", VIRTUAL_READ_WRITE, operand);
}

void memory_forbid_reuse(ur_context_handle_t context, const void *address) {
    quick_lock(&context->lock);
    struct allocation *allocation = allocation_find(context, address);
    if (allocation) {
        allocation->is_single_use = true;
    }
    quick_unlock(&context->lock);
}

// Sets the address to null if the context holds it.
static void look_for_block(ur_context_handle_t context, void *data) {
    const void **address = data;
    quick_lock(&context->lock);
    if (*address && (range_map_find(&context->memory->blocks, *address) ||
                     foreign_memory_at(context, *address))) {
        *address = NULL;
    }
    quick_unlock(&context->lock);
}

struct memory_description memory_describe_any(ur_context_handle_t context, const void *address) {
    struct memory_description own = memory_describe(context, address);
    struct memory_block block = {0};
    if (own.type != UR_USM_TYPE_UNKNOWN ||
        !backend_find_allocation(context->backend, address, &block)) {
        return own;
    }
    // The driver also knows what was freed into a cache, and what other contexts allocated.
    const void *unclaimed_block = address;
    context_visit_all(look_for_block, (void *)&unclaimed_block);
    uint32_t member = context_member_with(context, block.device);
    bool is_here = member < context->member_count;
    if (!unclaimed_block || (block.type == UR_USM_TYPE_DEVICE && !is_here)) {
        return own;
    }
    own.type = block.type;
    own.start = block.pointer;
    own.size = block.size;
    own.device =
        block.type == UR_USM_TYPE_HOST ? NULL : context->members[is_here ? member : 0].device;
    return own;
}
