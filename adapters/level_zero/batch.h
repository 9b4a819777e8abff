// Holds the commands of a known chain back for a moment, so that they can run as one regular list.
// The queue's lock guards it.
#ifndef YOKE_LEVEL_ZERO_BATCH_H
#define YOKE_LEVEL_ZERO_BATCH_H

#include "adapters/level_zero/queue.h"

// The caller of these three does not have the lock.

// Leaves the queue's batch null if it is not to be batched, or cannot be.
ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags);
// The queue's work has ended.
void batch_destroy(struct batch *batch);
// Fails, once, if the driver has refused a batch. Until then the queue takes no more commands.
ur_result_t batch_report(struct batch *batch);

// The caller of the rest has it.

// Takes the submission as backend_submit would, or else starts what it holds and leaves the
// submission to the caller.
ur_result_t batch_offer(struct batch *batch, const struct submission *submission,
                        struct backend_event **event, bool *is_taken);
// The caller has appended such a submission of the program's. `event` may be null.
void batch_note_passed(struct batch *batch, const struct backend_event *event);
// Starts what it holds. `batch` may be null.
void batch_flush(struct batch *batch);

#endif
