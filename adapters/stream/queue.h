// A queue: one stream when it is in order, and up to MAX_STREAMS when it is not.
#ifndef YOKE_STREAM_QUEUE_H
#define YOKE_STREAM_QUEUE_H

#include "adapters/stream/event.h"

// Other threads use only the streams' counters and handles, and give back spare events.
struct backend_queue {
    struct backend_device *device;
    unsigned stream_flags;
    int priority;
    atomic_bool is_exposed; // A client has the first stream's handle, which takes all the work.
    struct batch *batch;    // Null unless the queue is batched.

    uint32_t stream_limit;
    uint32_t stream_count;
    uint32_t turn; // Which stream takes independent work when all are busy.
    struct queue_stream *last_stream;

    // The latest submission that all later ones wait for. Its stream is null while there is none.
    struct queue_stream *barrier_stream;
    uint64_t barrier_position;
    struct driver_event *barrier;

    struct spares untimed_events;
    struct spares timed_events;
    struct anchor_cache anchor;

    struct queue_stream streams[MAX_STREAMS];
};

// Opens the next stream. The device is current.
ur_result_t queue_add_stream(struct backend_queue *queue);

// The stream's device is current, and the caller is the stream's submitting thread.
ur_result_t queue_run_command(struct queue_stream *stream, const struct command *command);

#endif
