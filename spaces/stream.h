// A stream's state. Thread-safe. The struct lives as long as the process, so that a destroyed
// stream is known as such until a new one takes its room.
#ifndef YOKE_SPACES_STREAM_H
#define YOKE_SPACES_STREAM_H

#include "spaces/scratch.h"
#include "util/mutex.h"

#include <stdatomic.h>
#include <yoke/streams.h>

struct yoke_stream {
    yoke_stream_t *_Atomic next; // A place's streams are on a list that starts at its own.
    yoke_place_t *place;
    ur_queue_handle_t queue; // Fixed while the stream is held, and its place is started.

    // Guarded by the lock in stream.c. A place's own stream lives by the place's counts instead.
    bool is_taken; // From the start of its making to the end of its teardown.
    bool is_open;
    size_t holds; // Being open, entries, and calls that use it.

    struct mutex scratch_lock; // Guards these two, from a call's first launch to its last use.
    struct scratch for_host;   // Pinned memory where there is any, and else device memory.
    struct scratch for_device;
};

// Fails when the stream has been destroyed, or its place closed.
yoke_status_t stream_hold(yoke_stream_t *stream);
void stream_drop(yoke_stream_t *stream);

// These are for a stream or a place that the caller holds.
yoke_status_t stream_wait(yoke_stream_t *stream);
yoke_status_t stream_wait_for_all(yoke_place_t *place);
// Ends the work and frees what the stream has, in a started place.
void stream_deinit(yoke_stream_t *stream);

#endif
