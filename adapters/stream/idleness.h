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
// release. The caller is starting the queue's batch, and the device is current.
bool idleness_reserve(const struct backend_queue *queue);
void idleness_release(struct backend_device *device);

void idleness_await_release(struct backend_queue *queue);

// A queue's submitting thread gives the device work only between these two.
static inline void idleness_begin_giving(struct backend_queue *queue) {
    queue->is_giving = true;
    if (queue->device->is_reserved) {
        idleness_await_release(queue);
    }
}

static inline void idleness_end_giving(struct backend_queue *queue) {
    atomic_store_explicit(&queue->is_giving, false, memory_order_release);
}

#endif
