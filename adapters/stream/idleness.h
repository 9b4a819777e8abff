// Whether a device has any of Yoke's work, for the driver's calls that would wait for all of it.
// Thread-safe.
#ifndef YOKE_STREAM_IDLENESS_H
#define YOKE_STREAM_IDLENESS_H

#include "adapters/stream/queue.h"

// A queue is watched from before its first work until its end.
void idleness_watch(struct backend_queue *queue);
void idleness_forget(struct backend_queue *queue);

// Whether all work of the device's queues is known to have ended. Calls no driver.
bool idleness_is_known(const struct backend_device *device);

// Succeeds only if the device has no work, and then keeps other queues from giving it any until the
// release. `own` is the queue whose batch the caller is starting, or null. The device is current.
bool idleness_reserve(struct backend_device *device, const struct backend_queue *own);
void idleness_release(struct backend_device *device);

void idleness_await_release(atomic_bool *is_giving);

// Work goes to the device only between these two. `is_giving` is the queue's flag for the caller's
// role.
static inline void idleness_begin_giving(const struct backend_device *device,
                                         atomic_bool *is_giving) {
    *is_giving = true;
    if (device->is_reserved) {
        idleness_await_release(is_giving);
    }
}

static inline void idleness_end_giving(atomic_bool *is_giving) {
    atomic_store_explicit(is_giving, false, memory_order_release);
}

#endif
