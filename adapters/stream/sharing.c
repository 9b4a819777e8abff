// Memory for other processes: blocks by the driver's handles, and physical memory by files.
#include "adapters/backend/sharing.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/step.h"

#include <fcntl.h>
#include <string.h>

// Both drivers put small blocks together in pages of this size, and share whole pages.
#define GRANULE_BYTES ((size_t)2 << 20)

unsigned backend_sharing_abilities(const struct backend_device *device) {
    bool has_files =
        backend_has_virtual_memory(device) && device->attributes[ATTRIBUTE_PHYSICAL_FILES];
    return SHARES_BLOCKS | (has_files ? SHARES_PHYSICAL_MEMORY : 0);
}

size_t backend_sharing_granule(const struct backend_device *device) {
    (void)device;
    return GRANULE_BYTES;
}

ur_result_t backend_block_share(struct backend_context *context, const struct memory_block *block,
                                struct memory_ticket *ticket) {
    (void)context;
    TRY(device_enter(block->device));
    struct driver_block_handle handle = {{0}};
    TRY(driver_result(block->device, driver.block_share(&handle, block->pointer),
                      "sharing memory"));
    _Static_assert(sizeof handle == sizeof ticket->bytes, "a ticket holds the driver's handle");
    memcpy(ticket->bytes, &handle, sizeof handle);
    ticket->file = -1;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_block_open(struct backend_context *context, const struct memory_ticket *ticket,
                               struct memory_block *block) {
    (void)context;
    TRY(device_enter(block->device));
    struct driver_block_handle handle;
    memcpy(&handle, ticket->bytes, sizeof handle);
    return driver_result(block->device,
                         driver.block_open(&block->pointer, handle, DRIVER_OPEN_FOR_PEERS),
                         "opening another process's memory");
}

void backend_block_close(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    device_activate(block->device);
    steps_forget_memory();
    driver.block_close(block->pointer);
}

ur_result_t backend_physical_export(const struct physical_block *block, int *file) {
    TRY(device_enter(block->device));
    TRY(driver_result(block->device,
                      driver.physical_export(file, block->handle, DRIVER_SHARED_AS_FILE, 0),
                      "exporting memory"));
    fcntl(*file, F_SETFD, FD_CLOEXEC);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_physical_import(struct physical_block *block, int file) {
    TRY(device_enter(block->device));
    void *given = binding_imports_by_address ? &file : (void *)(intptr_t)file;
    return driver_result(block->device,
                         driver.physical_import(&block->handle, given, DRIVER_SHARED_AS_FILE),
                         "opening another process's physical memory");
}
