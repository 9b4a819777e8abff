// Spreads an out-of-order queue's submissions over its streams, so that none waits behind work that
// it does not depend on.
#ifndef YOKE_STREAM_STREAM_CHOICE_H
#define YOKE_STREAM_STREAM_CHOICE_H

#include "adapters/stream/queue.h"

// Opens a stream when it needs to. For the submitting thread, with the device current.
ur_result_t stream_choose(struct backend_queue *queue, const struct submission *submission,
                          struct queue_stream **stream);

#endif
