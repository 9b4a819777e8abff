// Keeps the order of a queue's submissions with the fewest stream waits. All is for the submitting
// thread, with the device current.
#ifndef YOKE_STREAM_ORDER_H
#define YOKE_STREAM_ORDER_H

#include "adapters/stream/queue.h"

// Makes the stream wait for all that must precede the submission.
ur_result_t order_wait(struct backend_queue *queue, struct queue_stream *stream,
                       const struct submission *submission);

// Makes all later submissions wait for the one that is being put on the stream.
ur_result_t order_set_barrier(struct backend_queue *queue, struct queue_stream *stream);
// Comes before a copy on a stream with may_follow_default.
ur_result_t order_protect_source(struct queue_stream *stream, const struct copy *copy);

#endif
