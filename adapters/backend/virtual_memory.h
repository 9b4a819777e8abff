// The backend interface: address ranges, physical memory, and mappings between them. Addresses,
// sizes and offsets are multiples of the minimum granularity. Core keeps the books: it maps only
// unmapped parts of one reservation, and protects and unmaps one whole mapping at a time.
// Optional feature virtual_memory: "has no virtual memory".
#ifndef YOKE_BACKEND_VIRTUAL_MEMORY_H
#define YOKE_BACKEND_VIRTUAL_MEMORY_H

#include "adapters/backend/device.h"
#include "util/range_map.h"

enum virtual_access {
    VIRTUAL_NO_ACCESS,
    VIRTUAL_READ,
    VIRTUAL_READ_WRITE,
};

struct backend_context;

struct physical_block {
    struct backend_context *context;
    struct backend_device *device;
    size_t size;
    bool is_shareable; // See sharing.h.
    uintptr_t handle;  // The backend's.
};

// Core calls the others only for a device that has it.
bool backend_has_virtual_memory(const struct backend_device *device);
// A power of two.
ur_result_t backend_virtual_granularity(struct backend_context *context,
                                        struct backend_device *device, bool recommended,
                                        size_t *bytes);

// range->start is a wish, or 0, and is set to where the range is.
ur_result_t backend_virtual_reserve(struct backend_context *context, struct backend_device *device,
                                    struct range *range);
void backend_virtual_free(struct backend_context *context, struct backend_device *device,
                          struct range range);

// Sets block->handle. Runs out of memory as backend_allocate does.
ur_result_t backend_physical_create(struct physical_block *block);
// Its mappings stay valid, and keep the memory until they end.
void backend_physical_release(const struct physical_block *block);

// A new mapping gives no device access.
ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset);
// `device` has the memory, or is a peer of the one that does. No work uses the range meanwhile.
ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access);
ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range);

#endif
