// The backend interface: queues, ordering and time.
#ifndef YOKE_BACKEND_QUEUE_H
#define YOKE_BACKEND_QUEUE_H

#include "adapters/backend/command.h"
#include "util/quick_lock.h"

struct backend_queue;
// The completion of one submission. It waits for no later work.
struct backend_event;

// `flags` says whether the queue is out of order, its priority, and whether its work will be timed.
ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **queue);
// Its work has ended, and its events have been released.
void backend_queue_destroy(struct backend_queue *queue);

// Commands that run one after another, with one completion. With no commands it is a marker.
struct submission {
    const struct command *commands;
    size_t command_count;
    struct backend_event *const *waits; // Of any queues of the same context.
    uint32_t wait_count;
    // These two are set on out-of-order queues only.
    bool after_all;  // Also waits for all that the queue was given earlier.
    bool before_all; // All that the queue is given later waits for this.
    bool timed;      // backend_event_times will be asked, whatever the queue's flags.
    // A marker on the runtime's own account, whose event is only asked and waited for. A client may
    // be using the driver's queue meanwhile.
    bool only_observes;
    // A backend that fails may set this to false, if it knows that it gave the driver no command.
    bool *may_have_run;
    // Null, or the lock that keeps other submitters out. The backend may let go of it while its
    // driver blocks, and does not read `waits` after that.
    struct quick_lock *lock;
};

// Core counts a queue's submissions, and learns of their end from waits and markers, so a backend
// keeps no such count for it.
//
// The hot path: after warm-up it allocates nothing, and takes no lock that another queue takes.
// Core makes one call at a time for each queue, under that lock. Nothing that `submission` points
// to outlives the call, apart from the memory that commands work on. `event` is null when none is
// wanted. The work must start without a further call, if only after a delay on a batched queue.
// After a failure, some of the commands may still run.
ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                           struct backend_event **event);

// Waits for all that was submitted before the call, while other threads go on submitting.
ur_result_t backend_queue_finish(struct backend_queue *queue);

// Both fail when the work did.
ur_result_t backend_event_wait(struct backend_event *event);
ur_result_t backend_event_status(struct backend_event *event, ur_event_status_t *status);

// When a timed submission, which is complete, began and ended: in nanoseconds on clock_now()'s
// scale, with the difference as exact as the device measures it.
ur_result_t backend_event_times(struct backend_event *event, uint64_t *start, uint64_t *end);

// Comes at any time, even before the work ends or while other work waits for the event.
void backend_event_release(struct backend_event *event);

// Optional feature flush: starts at once what a batched queue is holding back.
void backend_queue_flush(struct backend_queue *queue);

// Optional feature queue_state, for a driver whose queues can be captured, or which does not report
// a lost device as DEVICE_LOST.
enum queue_state {
    QUEUE_RUNS_WORK,
    // A client is recording it into a graph, which a wait or a query of its events would spoil.
    QUEUE_IS_CAPTURED,
    QUEUE_IS_DEAD, // Its device runs nothing more.
};

// The driver's queue still exists, if it is a client's.
enum queue_state backend_queue_state(struct backend_queue *queue);

#endif
