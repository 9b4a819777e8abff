#include "test/drivers/level_zero/dma_buf.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define FILE_TYPES (ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD | ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF)

ze_result_t
driver_DeviceGetExternalMemoryProperties(ze_device_handle_t device,
                                         ze_device_external_memory_properties_t *properties) {
    (void)device;
    TYPED(properties, DEVICE_EXTERNAL_MEMORY_PROPERTIES);
    properties->memoryAllocationImportTypes = driver.is_old ? 0 : FILE_TYPES;
    properties->memoryAllocationExportTypes = driver.is_old ? 0 : FILE_TYPES;
    properties->imageImportTypes = properties->imageExportTypes = 0;
    return ZE_RESULT_SUCCESS;
}

// A real driver needs no descriptor until the export.
__attribute__((constructor)) static void allow_many_files(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int dma_buf_create(size_t size) {
    int file = memfd_create("dma-buf", MFD_CLOEXEC);
    if (ftruncate(file, (off_t)align_up(size, (size_t)getpagesize())) != 0) {
        abort();
    }
    return file;
}

ze_result_t dma_buf_take_request(const void **chain, size_t size, int *file) {
    const ze_external_memory_export_desc_t *request = *chain;
    *file = -1;
    if (request == NULL || (request->stype != ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC &&
                            request->stype != ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD)) {
        return ZE_RESULT_SUCCESS;
    }
    RULE(!driver.is_old && (request->flags & FILE_TYPES) != 0, UNSUPPORTED_ENUMERATION);
    if (request->stype == ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC) {
        *file = dma_buf_create(size);
    } else {
        int given = ((const ze_external_memory_import_fd_t *)*chain)->fd;
        // Only the driver can tell what a file is, so a wrong one is an error but no violation.
        if (lseek(given, 0, SEEK_END) < (off_t)size) {
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
        }
        *file = given;
    }
    *chain = request->pNext;
    return ZE_RESULT_SUCCESS;
}

ze_result_t dma_buf_answer(void *chain, int file) {
    ze_external_memory_export_fd_t *query = chain;
    if (query != NULL) {
        TYPED(query, EXTERNAL_MEMORY_EXPORT_FD);
        RULE(file >= 0 && (query->flags & FILE_TYPES) != 0, INVALID_ARGUMENT);
        query->fd = file;
    }
    return ZE_RESULT_SUCCESS;
}
