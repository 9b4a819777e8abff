#include "adapters/core/schedule/event.h"

#include "adapters/core/schedule/ipc_event.h"

#include <string.h>

struct object_allocator event_allocator = OBJECT_ALLOCATOR_OF(struct ur_event_handle_t_);
// Guards `latest_run` of all recorded events.
static struct mutex runs_lock;

FOLDED ur_event_handle_t event_create_submitted(ur_queue_handle_t queue, ur_command_t type) {
    ASSERT_LOCKED(&queue->lane->lock);
    ur_event_handle_t event = (ur_event_handle_t)allocator_take_private(&queue->events);
    if (event) {
        object_init(&event->object, HANDLE_EVENT);
        event->context = queue->context;
        event->queue = queue;
        event->lane = queue->lane;
        memset(&event->backend, 0, sizeof *event - offsetof(struct ur_event_handle_t_, backend));
        event->type = type;
    }
    return event;
}

ur_event_handle_t event_create(ur_context_handle_t context, enum event_kind kind,
                               ur_command_t type) {
    INVARIANT(kind != EVENT_SUBMITTED);
    ur_event_handle_t event = object_create(&event_allocator, HANDLE_EVENT);
    if (event) {
        object_hold(&context->object);
        event->context = context;
        event->kind = kind;
        event->type = type;
    }
    return event;
}

static void destroy_without_queue(ur_event_handle_t event) {
    ur_context_handle_t context = event->context;
    if (event->is_reusable) {
        reusable_event_forget(event);
    }
    if (event->kind == EVENT_RECORDED && event->ipc) {
        ipc_event_forget(event);
    }
    if (event->kind == EVENT_RECORDED && event->latest_run) {
        event_drop(event->latest_run);
    }
    if (event->kind == EVENT_IMPORTED && event->native_queue) {
        core_queue_release(event->native_queue);
    }
    if (event->lane) {
        lane_destroy(event->lane);
    }
    object_destroy(&event_allocator, &event->object);
    context_drop(context);
}

void event_drop(ur_event_handle_t event) {
    if (!object_drop(&event->object)) {
        return;
    }
    if (event->backend) {
        backend_event_release(event->backend);
    }
    ur_queue_handle_t queue = event->queue;
    INVARIANT((queue != NULL) == (event->kind == EVENT_SUBMITTED));
    if (!queue) {
        destroy_without_queue(event);
        return;
    }
    if (event->start_marker) {
        event_drop(event->start_marker);
    }
    atomic_store_explicit(&event->object.references, 0, memory_order_relaxed);
    if (allocator_give_back_private(&queue->events, &event->object)) {
        queue_destroy(queue);
    }
}

void events_drop(struct events *events, size_t first) {
    for (size_t i = first; i < events->count; i++) {
        event_drop(events->items[i]);
    }
    ARRAY_DEINIT(events);
}

void event_follow(ur_event_handle_t recorded, ur_event_handle_t run) {
    INVARIANT(recorded->kind == EVENT_RECORDED && run->kind != EVENT_RECORDED);
    object_hold(&run->object);
    mutex_lock(&runs_lock);
    ur_event_handle_t earlier = recorded->latest_run;
    recorded->latest_run = run;
    mutex_unlock(&runs_lock);
    if (earlier) {
        event_drop(earlier);
    }
}

ur_event_handle_t event_hold_submitted(ur_event_handle_t event) {
    SCOPED_LOCK(&runs_lock);
    ur_event_handle_t submitted = event->kind == EVENT_RECORDED ? event->latest_run : event;
    if (submitted) {
        object_hold(&submitted->object);
    }
    return submitted;
}

ur_result_t core_event_retain(ur_event_handle_t event) {
    return object_retain(&event->object);
}

ur_result_t core_event_release(ur_event_handle_t event) {
    if (object_release(&event->object)) {
        event_drop(event);
    }
    return UR_RESULT_SUCCESS;
}

bool event_is_captured(ur_event_handle_t event) {
    ur_event_handle_t submitted = event_hold_submitted(event);
    if (!submitted) {
        return false;
    }
    bool is_captured = event_known_state(submitted) == EVENT_PENDING &&
                       !lane_has_ended(submitted->lane, submitted->number) &&
                       lane_is_captured(submitted->lane);
    event_drop(submitted);
    return is_captured;
}

static void note_complete(ur_event_handle_t event) {
    struct lane *lane = event->lane;
    atomic_store_explicit(&event->state, EVENT_COMPLETE, memory_order_release);
    if (event->queue &&
        (event->follows_all || (lane_has_ended(lane, event->number - 1) && !lane->is_exposed))) {
        lane_note_ended(lane, event->number);
    }
}

ur_result_t event_wait(ur_event_handle_t event) {
    if (event_known_state(event) == EVENT_COMPLETE) {
        return UR_RESULT_SUCCESS;
    }
    if (event->kind == EVENT_RECORDED) {
        ur_result_t result = UR_RESULT_SUCCESS;
        ur_event_handle_t run =
            ipc_event_wait_for_other(event, &result) ? NULL : event_hold_submitted(event);
        if (!run) {
            return result;
        }
        result = event_wait(run);
        event_drop(run);
        return result;
    }
    TRY(event_check_not_in_graph(event));
    ASSERT_NOT_LOCKED(&event->lane->lock);
    ASSERT_NOT_LOCKED(&event->context->lock);
    ur_result_t result = backend_event_wait(event->backend);
    if (result == UR_RESULT_SUCCESS) {
        note_complete(event);
    } else {
        event->state = EVENT_FAILED;
    }
    return result;
}

ur_event_status_t event_status(ur_event_handle_t event) {
    if (event_known_state(event) == EVENT_COMPLETE) {
        return UR_EVENT_STATUS_COMPLETE;
    }
    if (event->kind == EVENT_RECORDED) {
        ur_event_status_t status = UR_EVENT_STATUS_COMPLETE;
        ur_event_handle_t run =
            ipc_event_status_of_other(event, &status) ? NULL : event_hold_submitted(event);
        if (!run) {
            return status;
        }
        status = event_status(run);
        event_drop(run);
        return status;
    }
    ur_event_status_t status;
    if (event->kind == EVENT_IN_GRAPH ||
        backend_event_status(event->backend, &status) != UR_RESULT_SUCCESS) {
        event->state = EVENT_FAILED;
        return UR_EVENT_STATUS_ERROR;
    }
    if (status == UR_EVENT_STATUS_COMPLETE) {
        note_complete(event);
    }
    return status;
}

// The last is mostly the latest, and the end of that tells a backend of the others'. If it fails,
// it does so again in its turn.
ur_result_t core_event_wait(uint32_t count, const ur_event_handle_t *events) {
    if (count > 1) {
        (void)event_wait(events[count - 1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        TRY(event_wait(events[i]));
    }
    return UR_RESULT_SUCCESS;
}
