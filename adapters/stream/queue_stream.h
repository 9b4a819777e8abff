// One stream of a queue, and how far it has got.
#ifndef YOKE_STREAM_QUEUE_STREAM_H
#define YOKE_STREAM_QUEUE_STREAM_H

#include "adapters/stream/device.h"

// Enough for kernels to overlap each other and copies in both directions. More streams would share
// hardware queues, and each one in use costs every finish a driver call.
#define MAX_TRACKS 4

// A submission's position is how many the track had been given, once it was given that one.
struct track {
    struct backend_device *device;
    struct driver_stream *stream;
    bool is_borrowed;        // The stream is a client's.
    bool may_follow_default; // It may be the default stream, or be ordered with that.
    // Any thread reads these two, and raises the second.
    atomic_uint_fast64_t submitted;
    atomic_uint_fast64_t finished;

    // The rest is the submitting thread's.
    uint64_t follows[MAX_TRACKS]; // The position on each sibling that this track has waited for.
    struct driver_event *fence;   // Marks the track's tail for a sibling; made on first use.
    void *grid_barrier;           // Device memory for portable kernels; made on first use.
};

static inline uint64_t track_tail(const struct track *track) {
    return atomic_load_explicit(&track->submitted, memory_order_acquire);
}

// Whether the host has seen that position complete. It asks the driver nothing.
static inline bool track_has_finished(const struct track *track, uint64_t position) {
    return atomic_load_explicit(&track->finished, memory_order_acquire) >= position;
}

// Takes the driver's answer to a wait for `position`, or to a query that found it no longer
// pending.
ur_result_t track_settle(struct track *track, uint64_t position, int status);

// Waits for all that the track has been given so far. Thread-safe.
ur_result_t track_drain(struct track *track);

// Sets track->grid_barrier, which it zeroes in the stream's order. The device is current.
ur_result_t track_make_grid_barrier(struct track *track);

// Frees what the track owns. The device is current.
void track_finish(struct track *track);

#endif
