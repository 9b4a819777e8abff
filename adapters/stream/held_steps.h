// The steps that a queue is holding back, with their events, and how they reach the driver. Whoever
// starts them has the queue's streams to itself meanwhile, as its submitting thread otherwise has.
// Not thread-safe.
#ifndef YOKE_STREAM_HELD_STEPS_H
#define YOKE_STREAM_HELD_STEPS_H

#include "adapters/stream/graph_cache.h"
#include "adapters/stream/sequence.h"

// Starts as {0}.
struct held_steps {
    // It has waited for all that the steps follow, and keeps a position for each.
    struct queue_stream *stream;
    bool are_independent; // The stream is then idle, or ends in the queue's barrier.
    struct sequence sequence;
    struct backend_event *events[PIECE_MAX_STEPS]; // Deferred; null where none was wanted.
    struct graph_cache graphs;
};

// Starts them all, gives up its share of their events, and is then empty. Gives a DRIVER_* status.
// The event of an independent step may move to another stream.
int held_steps_start(struct held_steps *held, struct backend_queue *queue,
                     enum hold_outcome *outcome);

#endif
