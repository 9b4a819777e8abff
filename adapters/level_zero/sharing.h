// Memory for other processes and APIs, as dma-bufs. Level Zero's own handles hold a descriptor in a
// layout that differs between drivers. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_SHARING_H
#define YOKE_LEVEL_ZERO_SHARING_H

#include "adapters/level_zero/library.h"

#include <stdbool.h>
#include <sys/types.h>

bool sharing_finds_dma_bufs(ze_device_handle_t device);

// For the chain of a new allocation or of physical memory.
static inline ze_external_memory_export_desc_t sharing_export_request(const void *next) {
    return (ze_external_memory_export_desc_t){ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, next,
                                              ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
}

struct backend_context;
struct memory_block;

// A descriptor that the driver may or may not have closed, which the specification leaves open.
struct drivers_file {
    int number;
    ino_t inode; // 0 for none.
};

struct drivers_file drivers_file_note(int number);
// Closes it if it is still the same file.
void drivers_file_close(struct drivers_file file);

// Makes a request with a duplicate of the file, which a driver that imports it keeps. `type` is the
// driver's flag for that kind of external memory.
ur_result_t sharing_import_request(int file, uint32_t type, ze_external_memory_import_fd_t *request,
                                   struct drivers_file *duplicate);
// Each sets the block's pointer, and leaves `file` the caller's. The second makes it resident too.
ur_result_t sharing_import_allocation(struct backend_context *context, int file, uint32_t type,
                                      struct memory_block *block);
ur_result_t sharing_import_block(struct backend_context *context, int file, uint32_t type,
                                 struct memory_block *block);
// Gives a duplicate of the driver's own descriptor, which is the same each time.
ur_result_t sharing_take_export(const ze_external_memory_export_fd_t *exported, size_t size,
                                int *file);

#define SHARING_EXPORT_QUERY                                                                       \
    { ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, NULL, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF, -1 }

#endif
