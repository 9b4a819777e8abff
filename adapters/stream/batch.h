// Holds the commands of a known loop back for a moment, so that they can run as one graph: a chain,
// or branches that are independent.
#ifndef YOKE_STREAM_BATCH_H
#define YOKE_STREAM_BATCH_H

#include "adapters/stream/event.h"

struct backend_queue;

// Leaves the queue's batch null if it is not to be batched, or cannot be.
ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags);
// It holds nothing, and the device is current.
void batch_destroy(struct batch *batch);

// Takes the submission as backend_submit would, or else starts what it holds and leaves the
// submission to the caller. For the queue's submitting thread, with the device current.
ur_result_t batch_offer(struct batch *batch, const struct submission *submission,
                        struct backend_event **wanted, bool *is_taken);

// The caller has put such a submission on a stream.
void batch_note_passed(struct batch *batch, const struct submission *submission,
                       struct queue_stream *stream, uint64_t position);

// The rest are thread-safe, and may change the current device.

// Starts what it holds.
void batch_flush(struct batch *batch);
// Fails, once, if the driver has refused a batch. Until then the queue takes no more commands.
ur_result_t batch_report(struct batch *batch);
// For an event that has a batch. Starts that if it is still held, and fails if it was refused.
ur_result_t batch_start_event(struct backend_event *event);

// Whoever gives an event's `end` to the driver calls this first.
static inline ur_result_t event_start(struct backend_event *event) {
    return event->batch == NULL ? UR_RESULT_SUCCESS : batch_start_event(event);
}

#endif
