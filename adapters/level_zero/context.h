// A context. Its Level Zero context is made when something first needs it.
#ifndef YOKE_LEVEL_ZERO_CONTEXT_H
#define YOKE_LEVEL_ZERO_CONTEXT_H

#include "adapters/level_zero/device.h"
#include "adapters/level_zero/residency.h"
#include "util/mutex.h"
#include "util/range_map.h"

// Five ways of addressing, two filters, and two kinds of coordinate.
#define SAMPLER_KINDS 20

struct context_member {
    struct backend_device *device;
    ze_sampler_handle_t samplers[SAMPLER_KINDS]; // Each is made at its first use.
};

struct backend_context {
    const struct driver *driver;
    struct mutex lock;          // Guards the making of the handle, the stores and the samplers.
    ze_context_handle_t handle; // Constant once context_open() has succeeded.
    bool is_borrowed;           // The handle is the client's.
    struct event_store *stores;
    struct range_map mappings; // Of virtual memory. Core serialises the calls that use it.
    struct residency residency;
    // How many blocks and images have gone back to the driver. A driver ties a kernel's argument to
    // its allocation, so after a free the same address may have to be set again.
    _Atomic uint64_t frees;
    uint32_t device_count;
    struct context_member *members; // In the order of their handles.
    ze_device_handle_t devices[];
};

// Makes sure of the handle. Thread-safe.
ur_result_t context_open(struct backend_context *context);

// The member that is the driver's device, or else that has it as a tile; or null.
struct context_member *context_member_for(const struct backend_context *context,
                                          ze_device_handle_t device);

#endif
