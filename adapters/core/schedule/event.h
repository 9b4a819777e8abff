// Events. They come from their queue's own allocator, and keep the queue. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_EVENT_H
#define YOKE_CORE_SCHEDULE_EVENT_H

#include "adapters/core/schedule/queue.h"

enum event_state {
    EVENT_PENDING, // As far as is known.
    EVENT_COMPLETE,
    EVENT_FAILED,
};

struct ur_event_handle_t_ {
    struct object object;
    ur_queue_handle_t queue;
    struct backend_event *backend;
    uint64_t number; // Of its submission in the queue's lane.
    ur_command_t type;
    _Atomic(enum event_state) state;
    bool is_recorded; // Of a recorded command; see signal_event.h.
    bool follows_all; // Its end proves that all earlier work of the queue has ended.

    ur_event_handle_t start_marker; // Held. For a timed native command, the marker before it.
    uint64_t submit_time;           // 0 when it is not timed.
    struct mutex time_lock;
    uint64_t start_time; // 0 until they are first asked for; then they stay the same.
    uint64_t end_time;
};

// With the lock of the queue's lane taken. Null when memory ran out.
ur_event_handle_t event_take(ur_queue_handle_t queue, ur_command_t type);
void event_drop(ur_event_handle_t event);

// Calls no driver.
static inline enum event_state event_known_state(ur_event_handle_t event) {
    return atomic_load_explicit(&event->state, memory_order_acquire);
}

// Fails when the command did.
ur_result_t event_wait(ur_event_handle_t event);
ur_event_status_t event_status(ur_event_handle_t event);

#endif
