// A kernel, and its entry points in the driver. Thread-safe.
#ifndef YOKE_STREAM_FUNCTION_H
#define YOKE_STREAM_FUNCTION_H

#include "adapters/stream/device.h"
#include "adapters/stream/parameter_sizes.h"
#include "util/mutex.h"

struct entry_point {
    struct driver_function *handle;
    size_t max_group_size;
    size_t registers; // Of each item.
    size_t fixed_local_bytes;
    atomic_size_t allowed_local_bytes; // The dynamic local memory that the driver lets it have.
};

struct residency {
    size_t group_size; // 0 before the first query.
    size_t local_bytes;
    uint32_t count;
};

struct backend_function {
    struct backend_device *device;
    uint64_t identity;
    struct entry_point plain;
    struct entry_point offset_entry; // Its handle is null when the kernel has none.
    bool offset_entry_takes_more; // It has fewer registers, and serves the groups that need that.
    bool is_translated;
    struct parameter_sizes parameter_sizes;
    struct mutex lock;
    struct residency last_asked; // Guarded by the lock.
};

ur_result_t function_raise_local_memory(struct backend_device *device, struct entry_point *entry);

// Makes sure that the driver lets a launch have that much dynamic local memory. The device is
// current.
static inline ur_result_t function_allow_local_memory(struct backend_device *device,
                                                      struct entry_point *entry, size_t bytes) {
    return bytes <= atomic_load_explicit(&entry->allowed_local_bytes, memory_order_acquire)
               ? UR_RESULT_SUCCESS
               : function_raise_local_memory(device, entry);
}

#endif
