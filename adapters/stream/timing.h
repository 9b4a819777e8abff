// Puts the driver's event times on the host's clock.
//
// The driver gives only the time between two events, as a float of milliseconds, which is exact
// only over short spans. So each timed submission is measured from an anchor: a recent event whose
// time on the host's clock is known. All functions are thread-safe.
#ifndef YOKE_STREAM_TIMING_H
#define YOKE_STREAM_TIMING_H

#include "adapters/stream/driver.h"
#include "util/mutex.h"
#include "util/time_order.h"

#include <stdint.h>
#include <ur_api.h>

struct backend_device;
struct anchor;

struct device_clock {
    struct mutex lock;
    struct driver_stream *stream; // Carries only anchors, so they wait for no work.
    struct anchor *latest;
    struct anchor *spares;
    uint64_t next_renewal;

    struct mutex order_lock; // Apart, since a renewal waits for the device.
    struct time_order order;
};

void device_clock_init(struct device_clock *clock);
// Leaves the clock as new. No queue is left.
void device_clock_deinit(struct backend_device *device);

// A queue's reference to its device's anchor, so that it takes the device's lock only to renew it.
// Starts as {0}; one thread at a time.
struct anchor_cache {
    struct anchor *anchor;
    uint64_t expiry;
};

// Gives a new reference to a recent anchor of the current device. It waits for a millisecond at
// most, and gives null when the device has never answered within that.
ur_result_t anchor_acquire(struct backend_device *device, struct anchor_cache *cache,
                           struct anchor **anchor);
// Null is fine.
void anchor_release(struct anchor *anchor);

// The host times of two completed events, measured from an `anchor` that anchor_acquire gave.
ur_result_t anchor_measure(struct backend_device *device, const struct anchor *anchor,
                           struct driver_event *first, struct driver_event *last, uint64_t *start,
                           uint64_t *end);

#endif
