#include "adapters/core/schedule/event.h"

#include "adapters/core/interop/native.h"
#include "adapters/core/schedule/recorded_event.h"

#include <string.h>

ur_event_handle_t event_take(ur_queue_handle_t queue, ur_command_t type) {
    ur_event_handle_t event = (ur_event_handle_t)allocator_take_private(&queue->events);
    if (event) {
        memset(&event->object + 1, 0, sizeof *event - sizeof event->object);
        object_init(&event->object, HANDLE_EVENT);
        event->queue = queue;
        event->type = type;
    }
    return event;
}

void event_drop(ur_event_handle_t event) {
    if (object_drop(&event->object)) {
        if (event->is_recorded) {
            signal_destroy(event);
            return;
        }
        ur_queue_handle_t queue = event->queue;
        if (event->start_marker) {
            event_drop(event->start_marker);
        }
        if (event->backend) {
            backend_event_release(event->backend);
        }
        atomic_store_explicit(&event->object.references, 0, memory_order_relaxed);
        if (allocator_give_back_private(&queue->events, &event->object)) {
            queue_destroy(queue);
        }
    }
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

static void note_complete(ur_event_handle_t event) {
    struct lane *lane = event->queue->lane;
    atomic_store_explicit(&event->state, EVENT_COMPLETE, memory_order_release);
    if (event->follows_all || (lane_has_ended(lane, event->number - 1) && !lane->is_exposed)) {
        lane_note_ended(lane, event->number);
    }
}

ur_result_t event_wait(ur_event_handle_t event) {
    if (event_known_state(event) == EVENT_COMPLETE) {
        return UR_RESULT_SUCCESS;
    }
    if (event->is_recorded) {
        return signal_wait(event);
    }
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
    if (event->is_recorded) {
        return signal_status(event);
    }
    ur_event_status_t status;
    if (backend_event_status(event->backend, &status) != UR_RESULT_SUCCESS) {
        event->state = EVENT_FAILED;
        return UR_EVENT_STATUS_ERROR;
    }
    if (status == UR_EVENT_STATUS_COMPLETE) {
        note_complete(event);
    }
    return status;
}

ur_result_t core_event_wait(uint32_t count, const ur_event_handle_t *events) {
    for (uint32_t i = 0; i < count; i++) {
        TRY(event_wait(events[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_event_get_info(ur_event_handle_t event, ur_event_info_t query,
                                const struct reply *reply) {
    switch (query) {
    case UR_EVENT_INFO_COMMAND_QUEUE:
        if (event->is_recorded) {
            return reply_pointer(reply, NULL);
        }
        return event->queue->is_hidden ? native_reply_event_queue(event, reply)
                                       : reply_pointer(reply, event->queue);
    case UR_EVENT_INFO_CONTEXT:
        return reply_pointer(reply, event->queue->context);
    case UR_EVENT_INFO_COMMAND_TYPE:
        return reply_number(reply, event->type);
    case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
        return reply_number(reply, event_status(event));
    case UR_EVENT_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&event->object));
    default:
        return reply_unsupported(query);
    }
}

static ur_result_t read_times(ur_event_handle_t event, uint64_t *start, uint64_t *end) {
    mutex_lock(&event->time_lock);
    *start = event->start_time;
    *end = event->end_time;
    mutex_unlock(&event->time_lock);
    if (*start != 0) {
        return UR_RESULT_SUCCESS;
    }
    TRY(event_wait(event));
    TRY(backend_event_times(event->backend, start, end));
    if (event->start_marker) {
        uint64_t unused;
        TRY(backend_event_times(event->start_marker->backend, &unused, start));
    }
    // A device's clock is matched to the host's only to within microseconds.
    uint64_t lag = *start < event->submit_time ? event->submit_time - *start : 0;

    mutex_lock(&event->time_lock);
    if (event->start_time == 0) {
        event->start_time = *start + lag;
        event->end_time = *end + lag;
    }
    *start = event->start_time;
    *end = event->end_time;
    mutex_unlock(&event->time_lock);
    return UR_RESULT_SUCCESS;
}

ur_result_t core_event_get_profiling_info(ur_event_handle_t event, ur_profiling_info_t query,
                                          const struct reply *reply) {
    if (event->submit_time == 0) {
        return fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                    "the event's queue was made without UR_QUEUE_FLAG_PROFILING_ENABLE");
    }
    uint64_t start;
    uint64_t end;
    switch (query) {
    case UR_PROFILING_INFO_COMMAND_QUEUED:
    case UR_PROFILING_INFO_COMMAND_SUBMIT:
        return reply_number(reply, event->submit_time);
    case UR_PROFILING_INFO_COMMAND_START:
    case UR_PROFILING_INFO_COMMAND_END:
    case UR_PROFILING_INFO_COMMAND_COMPLETE:
        TRY(read_times(event, &start, &end));
        // A timestamp is one moment.
        if (event->type == UR_COMMAND_TIMESTAMP_RECORDING_EXP) {
            start = end;
        }
        return reply_number(reply, query == UR_PROFILING_INFO_COMMAND_START ? start : end);
    default:
        return reply_unsupported(query);
    }
}
