// A context. Its Level Zero context is made when something first needs it.
#ifndef YOKE_LEVEL_ZERO_CONTEXT_H
#define YOKE_LEVEL_ZERO_CONTEXT_H

#include "adapters/level_zero/device.h"
#include "util/range_map.h"

struct backend_context {
    const struct driver *driver;
    pthread_mutex_t lock;       // Guards the making of the handle, and the stores.
    ze_context_handle_t handle; // Constant once context_open() has succeeded.
    bool is_borrowed;           // The handle is the client's.
    struct event_store *stores;
    struct range_map mappings; // Of virtual memory. Core serialises the calls that use it.
    // How many blocks have gone back to the driver. A driver ties a kernel's pointer argument to
    // its allocation, so after a free the same address may have to be set again.
    _Atomic uint64_t frees;
    uint32_t device_count;
    struct backend_device **members; // In the order of their handles.
    ze_device_handle_t devices[];
};

// Makes sure of the handle. Thread-safe.
ur_result_t context_open(struct backend_context *context);

#endif
