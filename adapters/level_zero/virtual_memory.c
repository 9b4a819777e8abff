// Virtual memory. Access is set for the whole context, not for one device.
#include "adapters/core/backend/virtual_memory.h"

#include "adapters/level_zero/context.h"
#include "util/list.h"

#include <stdlib.h>

// Level Zero forbids destroying memory that is mapped, so each mapping holds it, as core does.
struct physical {
    ze_physical_mem_handle_t handle;
    atomic_uint holders;
};

struct mapping {
    struct range range;
    struct physical *physical;
};

bool backend_has_virtual_memory(const struct backend_device *device) {
    (void)device;
    return true;
}

// Larger ranges have larger pages, and the answer must serve for any range.
ur_result_t backend_virtual_granularity(struct backend_context *context,
                                        struct backend_device *device, bool recommended,
                                        size_t *bytes) {
    (void)recommended;
    TRY(context_open(context));
    return ZE(VirtualMemQueryPageSize, context->handle, device->handle,
              device->properties.maxMemAllocSize, bytes);
}

ur_result_t backend_virtual_reserve(struct backend_context *context, struct backend_device *device,
                                    struct range *range) {
    (void)device;
    void *start = NULL;
    TRY(context_open(context));
    TRY(ZE(VirtualMemReserve, context->handle, (void *)range->start, range->size, &start));
    range->start = (uintptr_t)start;
    return UR_RESULT_SUCCESS;
}

void backend_virtual_free(struct backend_context *context, struct backend_device *device,
                          struct range range) {
    (void)device;
    ze.VirtualMemFree(context->handle, (void *)range.start, range.size);
}

ur_result_t backend_physical_create(struct physical_block *block) {
    TRY(context_open(block->context));
    struct physical *physical = malloc(sizeof *physical);
    if (physical == NULL) {
        return fail_out_of_memory();
    }
    ze_physical_mem_desc_t description = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC,
                                          .size = block->size};
    ur_result_t result = ZE(PhysicalMemCreate, block->context->handle, block->device->handle,
                            &description, &physical->handle);
    if (result != UR_RESULT_SUCCESS) {
        free(physical);
        return result;
    }
    atomic_init(&physical->holders, 1);
    block->handle = (uintptr_t)physical;
    return UR_RESULT_SUCCESS;
}

static void drop(struct backend_context *context, struct physical *physical) {
    if (atomic_fetch_sub(&physical->holders, 1) == 1) {
        ze.PhysicalMemDestroy(context->handle, physical->handle);
        free(physical);
    }
}

void backend_physical_release(const struct physical_block *block) {
    drop(block->context, (struct physical *)block->handle);
}

ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset) {
    struct backend_context *context = block->context;
    struct physical *physical = (struct physical *)block->handle;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (mapping != NULL) {
        *mapping = (struct mapping){range, physical};
    }
    if (mapping == NULL || !range_map_insert(&context->mappings, &mapping->range)) {
        free(mapping);
        return fail_out_of_memory();
    }
    ur_result_t result = ZE(VirtualMemMap, context->handle, (void *)range.start, range.size,
                            physical->handle, offset, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE);
    if (result != UR_RESULT_SUCCESS) {
        range_map_remove(&context->mappings, &mapping->range);
        free(mapping);
        return result;
    }
    physical->holders++;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access) {
    (void)device;
    static const ze_memory_access_attribute_t attributes[] = {
        [VIRTUAL_NO_ACCESS] = ZE_MEMORY_ACCESS_ATTRIBUTE_NONE,
        [VIRTUAL_READ] = ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY,
        [VIRTUAL_READ_WRITE] = ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
    };
    return ZE(VirtualMemSetAccessAttribute, context->handle, (void *)range.start, range.size,
              attributes[access]);
}

// Like every release, this succeeds on a lost device.
ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range) {
    (void)device;
    atomic_fetch_add(&context->frees, 1);
    ze_result_t result = ze.VirtualMemUnmap(context->handle, (void *)range.start, range.size);
    if (result != ZE_RESULT_ERROR_DEVICE_LOST) {
        TRY(library_check("zeVirtualMemUnmap", result));
    }
    struct range *found = range_map_find(&context->mappings, (void *)range.start);
    struct mapping *mapping = CONTAINER_OF(found, struct mapping, range);
    range_map_remove(&context->mappings, found);
    drop(context, mapping->physical);
    free(mapping);
    return UR_RESULT_SUCCESS;
}
