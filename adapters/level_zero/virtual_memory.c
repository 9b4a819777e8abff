// Virtual memory. Access is set for the whole context, not for one device.
//
// The driver has a mapping only while it gives some access, and a change of access maps it anew.
// Intel's zeVirtualMemSetAccessAttribute does that too, but forgets the offset into the physical
// memory, and skips a mapping when another of its reservation has just been given the same access.
#include "adapters/backend/virtual_memory.h"

#include "adapters/backend/sharing.h"
#include "adapters/level_zero/context.h"
#include "adapters/level_zero/sharing.h"
#include "util/list.h"

#include <stdlib.h>

// Level Zero forbids destroying memory that is mapped, so each mapping holds it, as core does.
struct physical_memory {
    ze_physical_mem_handle_t handle;
    const struct backend_device *device;
    atomic_uint holders;
    // Under the context's lock. Intel's driver leaves it open, which would keep the memory.
    struct drivers_file exported;
};

struct mapping {
    struct range range;
    struct physical_memory *physical;
    size_t offset;
    enum virtual_access access;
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

static ur_result_t create(struct physical_block *block, const void *extension) {
    TRY(context_open(block->context));
    struct physical_memory *physical = calloc(1, sizeof *physical);
    if (physical == NULL) {
        return fail_out_of_memory();
    }
    ze_physical_mem_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .pNext = extension, .size = block->size};
    ur_result_t result = ZE(PhysicalMemCreate, block->context->handle, block->device->handle,
                            &description, &physical->handle);
    if (result != UR_RESULT_SUCCESS) {
        free(physical);
        return result;
    }
    physical->device = block->device;
    atomic_init(&physical->holders, 1);
    block->handle = (uintptr_t)physical;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_physical_create(struct physical_block *block) {
    const ze_external_memory_export_desc_t exportable = sharing_export_request(NULL);
    return create(block, block->is_shareable ? &exportable : NULL);
}

ur_result_t backend_physical_import(struct physical_block *block, int file) {
    ze_external_memory_import_fd_t request;
    struct drivers_file duplicate;
    TRY(sharing_import_request(file, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, &request, &duplicate));
    ur_result_t result = create(block, &request);
    if (result != UR_RESULT_SUCCESS) {
        drivers_file_close(duplicate);
    }
    return result;
}

ur_result_t backend_physical_export(const struct physical_block *block, int *file) {
    struct physical_memory *physical = (struct physical_memory *)block->handle;
    ze_external_memory_export_fd_t exported = SHARING_EXPORT_QUERY;
    ze_physical_mem_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES,
                                               .pNext = &exported};
    SCOPED_LOCK(&block->context->lock);
    TRY(ZE(PhysicalMemGetProperties, block->context->handle, physical->handle, &properties));
    physical->exported = drivers_file_note(exported.fd);
    return sharing_take_export(&exported, block->size, file);
}

static void drop(struct backend_context *context, struct physical_memory *physical) {
    if (atomic_fetch_sub(&physical->holders, 1) == 1) {
        ze.PhysicalMemDestroy(context->handle, physical->handle);
        drivers_file_close(physical->exported);
        free(physical);
    }
}

void backend_physical_release(const struct physical_block *block) {
    drop(block->context, (struct physical_memory *)block->handle);
}

ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset) {
    struct backend_context *context = block->context;
    struct physical_memory *physical = (struct physical_memory *)block->handle;
    struct mapping *mapping = malloc(sizeof *mapping);
    if (mapping != NULL) {
        *mapping = (struct mapping){range, physical, offset, VIRTUAL_NO_ACCESS};
    }
    if (mapping == NULL || !range_map_insert(&context->mappings, &mapping->range)) {
        free(mapping);
        return fail_out_of_memory();
    }
    physical->holders++;
    return UR_RESULT_SUCCESS;
}

static struct mapping *find_mapping(struct backend_context *context, struct range range) {
    return CONTAINER_OF(range_map_find(&context->mappings, (void *)range.start), struct mapping,
                        range);
}

// Like every release, this succeeds on a lost device.
static ur_result_t withdraw_access(struct backend_context *context, struct mapping *mapping) {
    if (mapping->access != VIRTUAL_NO_ACCESS) {
        atomic_fetch_add(&context->frees, 1);
        ze_result_t result =
            ze.VirtualMemUnmap(context->handle, (void *)mapping->range.start, mapping->range.size);
        if (result != ZE_RESULT_ERROR_DEVICE_LOST) {
            TRY(library_check("zeVirtualMemUnmap", result));
        }
        mapping->access = VIRTUAL_NO_ACCESS;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access) {
    struct mapping *mapping = find_mapping(context, range);
    if (mapping->access != access) {
        TRY(withdraw_access(context, mapping));
    }
    if (mapping->access != access) {
        TRY(ZE(VirtualMemMap, context->handle, (void *)range.start, range.size,
               mapping->physical->handle, mapping->offset,
               access == VIRTUAL_READ ? ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY
                                      : ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
        mapping->access = access;
    }
    return access == VIRTUAL_NO_ACCESS || device->root == mapping->physical->device->root
               ? UR_RESULT_SUCCESS
               : ZE(ContextMakeMemoryResident, context->handle, device->handle, (void *)range.start,
                    range.size);
}

ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range) {
    (void)device;
    struct mapping *mapping = find_mapping(context, range);
    TRY(withdraw_access(context, mapping));
    range_map_remove(&context->mappings, &mapping->range);
    drop(context, mapping->physical);
    free(mapping);
    return UR_RESULT_SUCCESS;
}
