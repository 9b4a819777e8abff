// Queues and their events.
#ifndef YOKE_OPENCL_QUEUE_H
#define YOKE_OPENCL_QUEUE_H

#include "adapters/backend/spares.h"
#include "adapters/opencl/context.h"
#include "util/mutex.h"
#include "util/work_thread.h"

struct backend_queue {
    struct list link;      // In the context.
    struct list exit_link; // See wait_at_exit.h.
    struct backend_context *context;
    struct backend_device *device;
    struct context_member *member;
    ur_queue_flags_t flags;
    cl_command_queue handle;
    bool is_in_order;       // Also where the device has no other kind.
    atomic_bool is_exposed; // A client has the handle, so it is never known to be idle.

    struct mutex lock; // Held through each submission. Guards what follows.
    // Runs the timed submissions of a queue that keeps no times, which would slow all its work.
    cl_command_queue timing_handle;
    atomic_uint_fast64_t submitted; // How many submissions have gone to the driver.
    // When not null, ends after all of them, and saves a marker when the queue is waited for.
    cl_event fence;
    // Out of order: the latest barrier, until it is seen to have ended, and an event that has
    // ended. Each is null until it is needed.
    cl_event barrier;
    cl_event ended;
    struct work_thread *host_tasks;  // Null until the first.
    struct ARRAY_OF(cl_event) waits; // Room for one submission's wait list.

    // Some number of submissions that have all been seen to end; not always the highest known.
    atomic_uint_fast64_t finished;

    struct spares spare_events;
};

struct backend_event {
    struct spare spare;
    struct backend_queue *queue;
    cl_event last;       // Null for work that the host did on the spot.
    uint64_t number;     // Of its submission, counted from 1.
    bool covers_earlier; // Whether it ends after all the submissions before it.

    // For a timed submission: its first command, and clock_now() before and after it was enqueued.
    cl_event first;
    uint64_t before;
    uint64_t after;
    // Worked out once, under the device's clock lock. 0 until then.
    uint64_t start;
    uint64_t end;
};

static inline bool opencl_queue_is_idle(const struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    return atomic_load_explicit(&queue->finished, memory_order_acquire) == queue->submitted &&
           !queue->is_exposed;
}

// Sets `fence` to an event, the caller's to release, that ends after all the queue's work so far;
// or to null when that is known to have ended. Thread-safe.
ur_result_t opencl_queue_fence(struct backend_queue *queue, cl_event *fence);

// The queue's lock is held.
ur_result_t opencl_queue_open_timing(struct backend_queue *queue);

// A user event that is complete, for the caller to release. Thread-safe.
ur_result_t opencl_event_create_ended(struct backend_context *context, cl_event *event);

// A blank event, or null when memory ran out. For the submitter.
struct backend_event *opencl_event_take(struct backend_queue *queue);

#endif
