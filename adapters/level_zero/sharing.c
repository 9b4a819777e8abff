#include "adapters/level_zero/sharing.h"

#include "adapters/backend/sharing.h"
#include "adapters/level_zero/context.h"
#include "util/descriptor.h"

#include <sys/stat.h>
#include <unistd.h>

bool sharing_finds_dma_bufs(ze_device_handle_t device) {
    ze_device_external_memory_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES};
    return ze.DeviceGetExternalMemoryProperties(device, &properties) == ZE_RESULT_SUCCESS &&
           (properties.memoryAllocationExportTypes & properties.memoryAllocationImportTypes &
            ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF) != 0;
}

unsigned backend_sharing_abilities(const struct backend_device *device) {
    if (!device->has_dma_bufs) {
        return 0;
    }
    bool exports_physical =
        device->driver->api_version >= ZE_API_VERSION_1_15 && ze.PhysicalMemGetProperties != NULL;
    return SHARES_BLOCKS | SHARES_BLOCKS_AS_FILES | (exports_physical ? SHARES_PHYSICAL_MEMORY : 0);
}

size_t backend_sharing_granule(const struct backend_device *device) {
    (void)device;
    return 0;
}

struct drivers_file drivers_file_note(int number) {
    struct stat status;
    return (struct drivers_file){number, fstat(number, &status) == 0 ? status.st_ino : 0};
}

void drivers_file_close(struct drivers_file file) {
    if (file.inode != 0 && drivers_file_note(file.number).inode == file.inode) {
        close(file.number);
    }
}

ur_result_t sharing_import_request(int file, uint32_t type, ze_external_memory_import_fd_t *request,
                                   struct drivers_file *duplicate) {
    *request = (ze_external_memory_import_fd_t){
        .stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD, .flags = type};
    TRY(descriptor_duplicate(file, 0, &request->fd));
    *duplicate = drivers_file_note(request->fd);
    return UR_RESULT_SUCCESS;
}

ur_result_t sharing_take_export(const ze_external_memory_export_fd_t *exported, size_t size,
                                int *file) {
    if (lseek(exported->fd, 0, SEEK_END) < (off_t)size) {
        return fail(
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "the driver gives no dma-buf with all %zu bytes, as for memory on several tiles", size);
    }
    return descriptor_duplicate(exported->fd, 0, file);
}

ur_result_t backend_block_share(struct backend_context *context, const struct memory_block *block,
                                struct memory_ticket *ticket) {
    ze_external_memory_export_fd_t exported = SHARING_EXPORT_QUERY;
    ze_memory_allocation_properties_t properties = {
        .stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES, .pNext = &exported};
    TRY(ZE(MemGetAllocProperties, context->handle, block->pointer, &properties, NULL));
    return sharing_take_export(&exported, block->size, &ticket->file);
}

ur_result_t sharing_import_allocation(struct backend_context *context, int file, uint32_t type,
                                      struct memory_block *block) {
    ze_external_memory_import_fd_t request;
    struct drivers_file duplicate;
    TRY(sharing_import_request(file, type, &request, &duplicate));
    const ze_device_mem_alloc_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, .pNext = &request};
    ur_result_t result = ZE(MemAllocDevice, context->handle, &description, block->size, 0,
                            block->device->handle, &block->pointer);
    if (result != UR_RESULT_SUCCESS) {
        drivers_file_close(duplicate);
    }
    return result;
}

ur_result_t sharing_import_block(struct backend_context *context, int file, uint32_t type,
                                 struct memory_block *block) {
    TRY(sharing_import_allocation(context, file, type, block));
    ur_result_t result = residency_add_block(context, block);
    if (result != UR_RESULT_SUCCESS) {
        backend_free(context, block);
    }
    return result;
}

ur_result_t backend_block_open(struct backend_context *context, const struct memory_ticket *ticket,
                               struct memory_block *block) {
    TRY(context_open(context));
    return sharing_import_block(context, ticket->file, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, block);
}

void backend_block_close(struct backend_context *context, const struct memory_block *block) {
    backend_free(context, block);
}
