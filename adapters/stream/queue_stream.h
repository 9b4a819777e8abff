// One stream of a queue, and how far it has got.
#ifndef YOKE_STREAM_QUEUE_STREAM_H
#define YOKE_STREAM_QUEUE_STREAM_H

#include "adapters/stream/device.h"

// As many as a device can have hardware queues for. Each one in use costs every finish a driver
// call, so a queue opens one only when it has found the others busy.
#define MAX_STREAMS 32

// A submission's position is how many the stream had been given, once it was given that one.
struct queue_stream {
    struct backend_device *device;
    struct driver_stream *handle;
    bool is_borrowed;        // The stream is a client's.
    bool may_follow_default; // It may be the default stream, or be ordered with that.
    atomic_bool is_seen;     // A client has had the handle, and may add work that is not counted.
    // Any thread reads these three, and raises the second.
    atomic_uint_fast64_t submitted;
    atomic_uint_fast64_t finished;
    atomic_uint
        blocked_calls; // Of submitters that have let others in, and are in the driver with it.

    // The rest is the submitting thread's.
    uint64_t follows[MAX_STREAMS]; // The position on each sibling that this stream has waited for.
    uint64_t busy_since;           // Which of the queue's choices last found it idle.
    bool was_busy;                 // When the driver was last asked.
    struct driver_event *fence;    // Marks the stream's tail for a sibling; made on first use.
    void *grid_barrier;            // Device memory for portable kernels; made on first use.
};

static inline uint64_t stream_tail(const struct queue_stream *stream) {
    return atomic_load_explicit(&stream->submitted, memory_order_acquire);
}

// Counts submissions that the driver has. For the submitting thread.
static inline uint64_t stream_advance(struct queue_stream *stream, uint64_t count) {
    uint64_t position = stream_tail(stream) + count;
    atomic_store_explicit(&stream->submitted, position, memory_order_release);
    return position;
}

// Whether the host has seen that position complete. It asks the driver nothing.
static inline bool stream_has_finished(const struct queue_stream *stream, uint64_t position) {
    return atomic_load_explicit(&stream->finished, memory_order_acquire) >= position;
}

static inline bool stream_is_known_idle(const struct queue_stream *stream) {
    return stream_has_finished(stream, stream_tail(stream)) && stream->blocked_calls == 0;
}

// Asks the driver, if need be. The answer does not count as the work's end, since only a wait
// brings out what kernels printed. The device is current.
bool stream_is_idle(const struct queue_stream *stream);

// Takes the driver's answer to a wait for `position`, or to a query that found it no longer
// pending.
ur_result_t stream_settle(struct queue_stream *stream, uint64_t position, int status);

// Waits for all that the stream has been given so far. Thread-safe.
ur_result_t stream_drain(struct queue_stream *stream);

// False also while it is being captured, when a wait or a query would spoil that. The device is
// current.
bool stream_runs_work(struct driver_stream *stream);

// Sets stream->grid_barrier, which it zeroes in the stream's order. The device is current.
ur_result_t stream_make_grid_barrier(struct queue_stream *stream);

// Frees what the stream owns. The device is current.
void stream_deinit(struct queue_stream *stream);

#endif
