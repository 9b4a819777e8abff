// Events, and the spares that queues keep.
#ifndef YOKE_STREAM_EVENT_H
#define YOKE_STREAM_EVENT_H

#include "adapters/backend/spares.h"
#include "adapters/stream/queue_stream.h"

struct backend_event {
    struct spare spare;
    struct queue_stream *stream;
    uint64_t position;
    struct driver_event *end;
    bool is_borrowed; // `end` is a client's. Its queue makes no other event.

    // For timed events only.
    struct driver_event *start;
    bool is_instant; // It has no commands, so `start` was not recorded.
    struct anchor *anchor;

    // For the event of a launch that was held back; `batch` is null otherwise.
    struct batch *batch;
    atomic_uint owners;      // Core, and the batch until it starts.
    atomic_bool is_deferred; // `end` has yet to be recorded.
    int failure;             // The driver's status for the batch, once it is not deferred.

    struct spares *spares;
};

// Spares are either timed events or untimed ones, which the driver records far faster. The device
// is current.
ur_result_t spare_events_take(struct spares *spares, struct backend_device *device, bool timed,
                              struct backend_event **event);
// All its events have been released.
void spare_events_deinit(struct spares *spares);

#endif
