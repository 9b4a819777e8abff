// The backend interface: device memory that other processes and APIs can open. Handles, and how a
// ticket gets to another process, are core's. Each file that a function gives or takes is the
// caller's to close, and those that it gives are closed by exec.
// Optional feature sharing: "shares no memory with other processes".
#ifndef YOKE_BACKEND_SHARING_H
#define YOKE_BACKEND_SHARING_H

#include "adapters/backend/memory.h"
#include "adapters/backend/virtual_memory.h"

enum sharing_ability {
    SHARES_BLOCKS = 1 << 0,
    SHARES_PHYSICAL_MEMORY = 1 << 1, // As a file that other APIs import too.
    // A block's ticket is a dma-buf that holds only that block, and that its own process can open.
    SHARES_BLOCKS_AS_FILES = 1 << 2,
};

// What another process needs to open a block: the driver's bytes, or a file.
struct memory_ticket {
    unsigned char bytes[64];
    int file; // Or -1.
};

// Bits of the above. Core calls the others only as these allow.
unsigned backend_sharing_abilities(const struct backend_device *device);
// A ticket exposes all granules that its block touches, where the driver may have put other
// blocks. A power of two, or 0 where each block is alone.
size_t backend_sharing_granule(const struct backend_device *device);

// For a block of device memory from backend_allocate.
ur_result_t backend_block_share(struct backend_context *context, const struct memory_block *block,
                                struct memory_ticket *ticket);
// Sets block->pointer, which may be one that is open already.
ur_result_t backend_block_open(struct backend_context *context, const struct memory_ticket *ticket,
                               struct memory_block *block);
void backend_block_close(struct backend_context *context, const struct memory_block *block);

// For a block that is shareable.
ur_result_t backend_physical_export(const struct physical_block *block, int *file);
// Sets block->handle, as backend_physical_create does.
ur_result_t backend_physical_import(struct physical_block *block, int file);

#endif
