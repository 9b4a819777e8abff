// Allocations of every kind, by address. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_MEMORY_H
#define YOKE_TEST_DRIVERS_CUDA_MEMORY_H

#include "test/drivers/cuda/arena.h"

enum memory_kind {
    MEMORY_PAGEABLE, // Whatever the driver does not know.
    MEMORY_PINNED,
    MEMORY_REGISTERED,
    MEMORY_MANAGED,
    MEMORY_DEVICE,
    MEMORY_GLOBAL, // A module's variable.
};

struct allocation {
    struct object object;
    enum memory_kind kind;
    struct range range;
    struct extent extent; // Of memory on a device.
    struct range pages;   // Or of such memory that lies in a file: all that is mapped for it.
    unsigned opens;       // Of another process's memory, by this handle.
    CUipcMemHandle handle;
};

// Memory that the driver may read and write at `bytes`.
struct span {
    char *bytes;
    enum memory_kind kind;
};

// In the current context. Its object's destructor frees it.
CUresult memory_allocate(enum memory_kind kind, size_t size, struct allocation **allocation);

// Device memory of the current context that is `part` of a file, which stays the caller's. The
// whole granules round it are mapped, and the host can touch them. cuMemFree frees it.
CUresult memory_map_file(int file, struct range part, size_t granule,
                         struct allocation **allocation);

// The allocation that holds the address, or null.
struct allocation *memory_find(CUdeviceptr address);

// INVALID_VALUE unless the range is pageable, or lies within one allocation.
CUresult memory_resolve(CUdeviceptr address, size_t size, struct span *span);

#endif
