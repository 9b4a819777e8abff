// A queue: one stream when it is in order, and up to MAX_STREAMS when it is not.
#ifndef YOKE_STREAM_QUEUE_H
#define YOKE_STREAM_QUEUE_H

#include "adapters/stream/event.h"
#include "util/list.h"

// Other threads use only the streams' counters and handles, and give back spare events.
struct backend_queue {
    struct backend_device *device;
    unsigned stream_flags;
    int priority;
    struct batch *batch; // Null unless the queue is batched.
    // These three are idleness.h's.
    struct list link;
    atomic_bool is_submitting;
    atomic_bool is_starting_batch;

    // The stream that a client is using, which meanwhile takes all the work; or null.
    _Atomic(struct queue_stream *) exposed;
    uint32_t loans;     // Of that stream, to native commands that have yet to return.
    bool stays_exposed; // After those too.
    bool is_joined;     // It stays so, and has followed all the others.

    uint32_t stream_limit;
    _Atomic(uint32_t) stream_count;
    struct queue_stream *last_stream;
    uint64_t choice_count;     // For work that continues no stream.
    uint64_t last_easy_choice; // The latest of those for which a stream was known to be idle.
    uint32_t turn;             // Where the search among busy streams goes on.

    // The latest submission that all later ones wait for. Its stream is null while there is none.
    struct queue_stream *barrier_stream;
    uint64_t barrier_position;
    struct driver_event *barrier;

    struct spares untimed_events;
    struct spares timed_events;
    struct anchor_cache anchor;

    struct queue_stream streams[]; // As many as stream_limit.
};

static inline bool queue_owns(const struct backend_queue *queue,
                              const struct queue_stream *stream) {
    return (uintptr_t)stream - (uintptr_t)queue->streams < queue->stream_limit * sizeof *stream;
}

// Opens the next stream. The device is current.
ur_result_t queue_add_stream(struct backend_queue *queue);

// The stream's device is current, and the caller is the stream's submitting thread.
ur_result_t queue_run_command(struct queue_stream *stream, const struct command *command);

#endif
