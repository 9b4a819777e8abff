// Spreads a queue's submissions over its tracks, and keeps their order with the fewest stream
// waits. All is for the submitting thread, with the device current.
#ifndef YOKE_STREAM_ORDER_H
#define YOKE_STREAM_ORDER_H

#include "adapters/stream/queue.h"

// For a queue that may have several tracks. Opens one when it needs to.
ur_result_t order_choose_track(struct backend_queue *queue, const struct submission *submission,
                               struct track **track);

// Makes the track wait for all that must precede the submission.
ur_result_t order_wait(struct backend_queue *queue, struct track *track,
                       const struct submission *submission);

// Makes all later submissions wait for the one that is being put on the track.
ur_result_t order_set_barrier(struct backend_queue *queue, struct track *track);
// Comes before a copy on a track with may_follow_default.
ur_result_t order_protect_source(struct track *track, const struct copy *copy);

#endif
