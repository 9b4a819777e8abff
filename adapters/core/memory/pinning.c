#include "adapters/core/memory/pinning.h"

#include "adapters/backend/pinning.h"
#include "adapters/core/memory/allocation.h"
#include "util/numbers.h"

#include <stdlib.h>

struct import {
    struct range range;
    struct memory_block block;
    bool is_pinned;
    bool is_registered; // It counts as host USM.
};

static struct import *import_of(struct range *range) {
    return range ? CONTAINER_OF(range, struct import, range) : NULL;
}

static void destroy(ur_context_handle_t context, struct import *import) {
    if (import->is_pinned) {
        backend_unpin(context->backend, &import->block);
    }
    free(import);
}

void pinning_resolve(ur_context_handle_t context, size_t extent, struct operand *operand) {
    ASSERT_LOCKED(&context->lock);
    struct import *import = import_of(range_map_find(&context->memory->imports, operand->pointer));
    if (import && import->is_pinned &&
        range_fits((uintptr_t)operand->pointer - import->range.start, extent, import->range.size)) {
        operand->type = UR_USM_TYPE_HOST;
    }
}

void pinning_describe(ur_context_handle_t context, const void *address,
                      struct memory_description *description) {
    ASSERT_LOCKED(&context->lock);
    const struct import *import = import_of(range_map_find(&context->memory->imports, address));
    if (import && import->is_registered) {
        *description = (struct memory_description){
            .type = UR_USM_TYPE_HOST, .start = import->block.pointer, .size = import->block.size};
    }
}

void pinning_deinit(ur_context_handle_t context) {
    for (struct range *range; (range = range_map_any(&context->memory->imports));) {
        range_map_remove(&context->memory->imports, range);
        destroy(context, import_of(range));
    }
}

static ur_result_t check_importable(ur_context_handle_t context, void *pointer, size_t size) {
    if (size == 0 || !range_is_addressable((uintptr_t)pointer, size)) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "%zu bytes at %p cannot be imported", size,
                    pointer);
    }
    struct range range = {(uintptr_t)pointer, size};
    SCOPED_QUICK_LOCK(&context->lock);
    if (range_map_find_overlap(&context->memory->blocks, &range) ||
        range_map_find_overlap(&context->memory->imports, &range)) {
        return fail(
            UR_RESULT_ERROR_INVALID_VALUE,
            "the %zu bytes at %p overlap USM or memory that is imported or registered already",
            size, pointer);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_import(ur_context_handle_t context, void *pointer, size_t size,
                              bool is_registered, struct pin_needs needs) {
    TRY(check_importable(context, pointer, size));
    struct import *import = malloc(sizeof *import);
    if (!import) {
        return fail_out_of_memory();
    }
    struct member *member = &context->members[context_cheapest_member(context)];
    member->in_use = true;
    import->range = (struct range){(uintptr_t)pointer, size};
    import->block = (struct memory_block){.type = UR_USM_TYPE_HOST,
                                          .device = member->device->facts.device,
                                          .size = size,
                                          .pointer = pointer};
    ur_result_t result = backend_pin(context->backend, &import->block, needs);
    import->is_registered = is_registered;
    import->is_pinned = result == UR_RESULT_SUCCESS;
    // An import promises only that copies can use the memory, which pageable memory allows too.
    // Drivers refuse to pin pages that are read-only, pinned already, or too many.
    if (import->is_pinned || (!needs.for_kernels && result != UR_RESULT_ERROR_DEVICE_LOST)) {
        quick_lock(&context->lock);
        bool is_recorded = range_map_insert(&context->memory->imports, &import->range);
        quick_unlock(&context->lock);
        result = is_recorded ? UR_RESULT_SUCCESS : fail_out_of_memory();
    }
    if (result != UR_RESULT_SUCCESS) {
        destroy(context, import);
    }
    return result;
}

ur_result_t core_usm_import_exp(ur_context_handle_t context, void *pointer, size_t size) {
    return add_import(context, pointer, size, false, (struct pin_needs){0});
}

static bool reaches_all_memory(const struct device_facts *device) {
    return device->system_usm & UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS;
}

bool pinning_can_register(const struct device_facts *device) {
    return backend_has_pinning || reaches_all_memory(device);
}

ur_result_t
core_usm_host_alloc_register_exp(ur_context_handle_t context, void *pointer, size_t size,
                                 const ur_exp_usm_host_alloc_register_properties_t *properties) {
    struct pin_needs needs = {
        .is_read_only =
            properties && (properties->flags & UR_EXP_USM_HOST_ALLOC_REGISTER_FLAG_READ_ONLY)};
    for (uint32_t i = 0; i < context->member_count; i++) {
        needs.for_kernels |= !reaches_all_memory(&context->members[i].device->facts);
    }
    return add_import(context, pointer, size, true, needs);
}

static struct import *find_by_start(ur_context_handle_t context, const void *pointer,
                                    bool is_registered) {
    ASSERT_LOCKED(&context->lock);
    struct import *import = import_of(range_map_find(&context->memory->imports, pointer));
    return import && import->block.pointer == pointer && import->is_registered == is_registered
               ? import
               : NULL;
}

static ur_result_t end_import(ur_context_handle_t context, void *pointer, bool is_registered) {
    quick_lock(&context->lock);
    struct import *import = find_by_start(context, pointer, is_registered);
    bool must_wait = import && (import->is_pinned || is_registered);
    quick_unlock(&context->lock);
    if (must_wait) {
        TRY(retire_wait(context));
    }
    quick_lock(&context->lock);
    import = find_by_start(context, pointer, is_registered);
    if (import) {
        range_map_remove(&context->memory->imports, &import->range);
    }
    quick_unlock(&context->lock);
    if (!import) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%p is not the start of %s memory", pointer,
                    is_registered ? "registered" : "imported");
    }
    destroy(context, import);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_usm_release_exp(ur_context_handle_t context, void *pointer) {
    return end_import(context, pointer, false);
}

ur_result_t core_usm_host_alloc_unregister_exp(ur_context_handle_t context, void *pointer) {
    return end_import(context, pointer, true);
}
