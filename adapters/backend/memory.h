// The backend interface: allocation. Caching, alignment and pointer queries are core's.
#ifndef YOKE_BACKEND_MEMORY_H
#define YOKE_BACKEND_MEMORY_H

#include "adapters/backend/device.h"

struct memory_block {
    ur_usm_type_t type; // One that the device's facts offer.
    // For host memory, some device of the context: one in use, if there is any.
    struct backend_device *device;
    size_t size;
    void *pointer;
};

// Sets block->pointer. Running out is OUT_OF_DEVICE_MEMORY or OUT_OF_HOST_MEMORY, on which core
// empties its cache and tries again.
ur_result_t backend_allocate(struct backend_context *context, struct memory_block *block);
void backend_free(struct backend_context *context, const struct memory_block *block);

#endif
