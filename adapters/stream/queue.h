// A queue: one track when it is in order, and up to MAX_TRACKS when it is not.
#ifndef YOKE_STREAM_QUEUE_H
#define YOKE_STREAM_QUEUE_H

#include "adapters/stream/event.h"

// Other threads use only the tracks' counters and streams, and return events to the pools.
struct backend_queue {
    struct backend_device *device;
    unsigned stream_flags;
    int priority;
    atomic_bool is_exposed; // A client has the first track's stream, which takes all the work.
    struct batch *batch;    // Null unless the queue is batched.

    uint32_t track_limit;
    uint32_t track_count;
    uint32_t turn; // Which track takes independent work when all are busy.
    struct track *last_track;

    // The latest submission that all later ones wait for. Its track is null while there is none.
    struct track *barrier_track;
    uint64_t barrier_position;
    struct driver_event *barrier;

    struct event_pool untimed_events;
    struct event_pool timed_events;
    struct anchor_cache anchor;

    struct track tracks[MAX_TRACKS];
};

// Opens the next track. The device is current.
ur_result_t queue_add_track(struct backend_queue *queue);

// The track's device is current, and the caller is the track's submitting thread.
ur_result_t queue_run_command(struct track *track, const struct command *command);

#endif
