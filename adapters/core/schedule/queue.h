// Queues. Thread-safe.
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
    struct lane *lane;
    struct object_allocator events;
    _Atomic(struct capture *) capture;              // Null unless it is being captured in a graph.
    void (*leave_capture)(ur_queue_handle_t queue); // Set before that, for the last release.
};

ur_result_t queue_create(ur_context_handle_t context, ur_device_handle_t device,
                         ur_queue_flags_t flags, ur_queue_handle_t *queue);
// For whoever ends the last of the queue's holds and events.
void queue_destroy(ur_queue_handle_t queue);

// GRAPH_CAPTURE_UNSUPPORTED, with what it `cannot` do, for a queue that is being captured.
ur_result_t queue_check_not_captured(ur_queue_handle_t queue, const char *cannot);

// Waits for the work submitted so far.
ur_result_t queue_finish(ur_queue_handle_t queue);

#endif
