// Where device memory is resident. The driver sees to a kernel's arguments, but a pointer that the
// kernel finds in memory faults unless its block is resident on the kernel's device. So each block
// is made resident on every device that reaches it and has had a queue; the others are spared the
// cost. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_RESIDENCY_H
#define YOKE_LEVEL_ZERO_RESIDENCY_H

#include "adapters/level_zero/device.h"
#include "util/list.h"
#include "util/mutex.h"
#include "util/range_map.h"

struct residency {
    bool has_peers; // Nothing is recorded for a context of one card.
    struct mutex lock;
    struct list blocks;
    struct range_map blocks_by_address;
    struct ARRAY_OF(const struct backend_device *) devices; // They outlive the context.
};

void residency_init(struct residency *residency, bool has_peers);
void residency_deinit(struct residency *residency);

// For a new block of device memory. After a failure too it is removed before it is freed.
ur_result_t residency_add_block(struct backend_context *context, const struct memory_block *block);
// Takes any pointer.
void residency_remove_block(struct residency *residency, const void *pointer);

// Before the device's first kernel in the context, which is open.
ur_result_t residency_add_device(struct backend_context *context,
                                 const struct backend_device *device);

#endif
