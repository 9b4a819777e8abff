// Queues, and the one path by which work reaches a backend. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_QUEUE_H
#define YOKE_CORE_SCHEDULE_QUEUE_H

#include "adapters/core/base/context.h"
#include "adapters/core/schedule/lane.h"

struct ur_queue_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    ur_device_handle_t device;
    uint32_t member;
    ur_queue_flags_t flags;
    bool is_borrowed; // The client may destroy the driver's queue once it has released this one.
    bool is_hidden;   // It only houses an event that came from the driver.
    _Atomic(ur_queue_handle_t) source; // That event's own queue, once it has been asked for.
    struct lane *lane;
    struct recording *recording; // Takes the commands in the lane's place; see recording.h.
    struct object_allocator events;
};

// For whoever ends the last of the queue's holds and events.
void queue_destroy(ur_queue_handle_t queue);

// How a client's call is ordered, and what it gets back.
struct order {
    ur_command_t type;
    uint32_t wait_count;
    const ur_event_handle_t *waits;
    ur_event_handle_t *event; // Null when none is wanted. Set on success alone.
    bool blocking;
    bool after_all;  // Wait for all earlier work, on an out-of-order queue too.
    bool before_all; // And make all later work wait.
    bool timed;      // Keep times, on a queue without profiling too.
};

// The order of an enqueue function whose parameters are named wait_count, waits and event. It takes
// the command's type, then any other members.
#define ORDER(...)                                                                                 \
    { .wait_count = wait_count, .waits = waits, .event = event, .type = __VA_ARGS__ }

// Runs the commands one after another. With none, it is a marker.
ur_result_t queue_submit(ur_queue_handle_t queue, const struct order *order,
                         const struct command *commands, size_t command_count);
// The same, in the caller's frame; see util/folding.h.
ur_result_t queue_submit_folded(ur_queue_handle_t queue, const struct order *order,
                                const struct command *commands, size_t command_count);

// Waits for the work submitted so far.
ur_result_t queue_finish(ur_queue_handle_t queue);

#endif
