// Spreads an out-of-order queue's submissions over its streams, so that none waits behind work that
// it does not depend on.
#ifndef YOKE_STREAM_STREAM_CHOICE_H
#define YOKE_STREAM_STREAM_CHOICE_H

#include "adapters/stream/queue.h"

// Opens a stream when it needs to. For the submitting thread, with the device current.
ur_result_t stream_choose(struct backend_queue *queue, const struct submission *submission,
                          struct queue_stream **stream);

// The same for work that follows nothing but the queue's barrier, and may become a graph. Gives
// null rather than a stream that would delay it.
ur_result_t stream_choose_for_graph(struct backend_queue *queue, struct queue_stream **stream);

#endif
