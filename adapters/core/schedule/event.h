// Events. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_EVENT_H
#define YOKE_CORE_SCHEDULE_EVENT_H

#include "adapters/core/schedule/queue.h"

enum event_kind {
    EVENT_SUBMITTED, // It comes from its queue's own allocator, and keeps the queue.
    EVENT_IMPORTED,  // The client's, from the driver. It has a lane to itself, with no work.
    // Of a command in a command buffer. It stands for the latest submission that ended with that
    // command, and is complete before the first. Its own state stays EVENT_PENDING. A reusable
    // event is of this kind too, and stands for the latest barrier that was given it.
    EVENT_RECORDED,
    // Of a command that was captured in a graph; its number is the node's. It never ends, so its
    // state is EVENT_FAILED from the start, and it has no lane.
    EVENT_IN_GRAPH,
};

enum event_state {
    EVENT_PENDING, // As far as is known.
    EVENT_COMPLETE,
    EVENT_FAILED,
};

struct ur_event_handle_t_ {
    struct object object;
    ur_context_handle_t context;
    ur_queue_handle_t queue; // Null unless it was submitted.
    struct lane *lane;       // These two are null for a recorded one.
    struct backend_event *backend;
    union {
        uint64_t number;       // Of its submission in the lane.
        struct ipc_event *ipc; // Recorded: null unless processes share it.
    };
    ur_command_t type;
    enum event_kind kind;
    _Atomic(enum event_state) state;
    bool follows_all; // Its end proves that all earlier work of the lane has ended.
    bool is_reusable;

    // Each may be null.
    union {
        ur_event_handle_t start_marker; // Submitted: held. Its end is this one's start time.
        _Atomic(ur_queue_handle_t) native_queue; // Imported: the driver's, once it is asked for.
        ur_event_handle_t latest_run;            // Recorded: held.
        uint64_t capture;                        // In a graph: the capture's number.
    };
    uint64_t submit_time; // 0 when it is not timed.
    uint64_t start_time;  // 0 until they are first asked for; then they stay the same.
    uint64_t end_time;
};

// The parent of each queue's allocator.
extern struct object_allocator event_allocator;

// With the lock of the queue's lane taken. Null when memory ran out, as for the next.
ur_event_handle_t event_create_submitted(ur_queue_handle_t queue, ur_command_t type);
// One of the other kinds, which holds its context.
ur_event_handle_t event_create(ur_context_handle_t context, enum event_kind kind,
                               ur_command_t type);
void event_drop(ur_event_handle_t event);

struct events ARRAY_OF(ur_event_handle_t);

// Drops those from index `first` on, and frees the array.
void events_drop(struct events *events, size_t first);

// From now on a recorded event stands for `run`.
void event_follow(ur_event_handle_t recorded, ur_event_handle_t run);
// The event itself, or the one that a recorded event stands for, held; or null.
ur_event_handle_t event_hold_submitted(ur_event_handle_t event);

// Null when memory ran out.
ur_event_handle_t reusable_event_create(ur_context_handle_t context, bool is_timed);
// Whether `handle`, which may be any bits, is a live reusable event; and if so, whether it is
// timed.
bool reusable_event_find(const void *handle, bool *is_timed);
// For a reusable event's last drop.
void reusable_event_forget(ur_event_handle_t event);

// Makes a submitted event's times start at the end of `marker`, which it holds.
void event_start_at(ur_event_handle_t event, ur_event_handle_t marker);

// Calls no driver.
static inline enum event_state event_known_state(ur_event_handle_t event) {
    return atomic_load_explicit(&event->state, memory_order_acquire);
}

// Whether a query of it could spoil a client's capture of its queue.
bool event_is_captured(ur_event_handle_t event);

// GRAPH_INTERNAL_EVENT: always, and for an event that is or stands for one in a graph.
ur_result_t event_refuse_in_graph(void);
ur_result_t event_check_not_in_graph(ur_event_handle_t event);

// Fails when the command did.
ur_result_t event_wait(ur_event_handle_t event);
ur_event_status_t event_status(ur_event_handle_t event);

#endif
