#include "adapters/core/schedule/recorded_event.h"

#include <stdlib.h>

struct signal {
    struct ur_event_handle_t_ event;
    struct ur_queue_handle_t_ nowhere;
    struct mutex lock;
    ur_event_handle_t run; // Held; null before the first.
};

static struct object_allocator signal_allocator = OBJECT_ALLOCATOR_OF(struct signal);

static struct signal *signal_of(ur_event_handle_t event) {
    return CONTAINER_OF(event, struct signal, event);
}

ur_event_handle_t signal_create(ur_context_handle_t context, ur_command_t type) {
    struct signal *signal = object_create(&signal_allocator, HANDLE_EVENT);
    if (!signal) {
        return NULL;
    }
    object_hold(&context->object);
    signal->nowhere.context = context;
    signal->event.queue = &signal->nowhere;
    signal->event.type = type;
    signal->event.is_recorded = true;
    return &signal->event;
}

void signal_destroy(ur_event_handle_t signal) {
    ur_context_handle_t context = signal->queue->context;
    if (signal_of(signal)->run) {
        event_drop(signal_of(signal)->run);
    }
    object_destroy(&signal_allocator, &signal->object);
    context_drop(context);
}

void signal_follow(ur_event_handle_t signal, ur_event_handle_t run) {
    struct signal *state = signal_of(signal);
    object_hold(&run->object);
    mutex_lock(&state->lock);
    ur_event_handle_t earlier = state->run;
    state->run = run;
    mutex_unlock(&state->lock);
    if (earlier) {
        event_drop(earlier);
    }
}

// The submitted event that `event` is or stands for, held; or null.
static ur_event_handle_t hold_submitted(ur_event_handle_t event) {
    if (!event->is_recorded) {
        object_hold(&event->object);
        return event;
    }
    struct signal *state = signal_of(event);
    mutex_lock(&state->lock);
    ur_event_handle_t run = state->run;
    if (run) {
        object_hold(&run->object);
    }
    mutex_unlock(&state->lock);
    return run;
}

ur_result_t signal_wait(ur_event_handle_t signal) {
    ur_event_handle_t run = hold_submitted(signal);
    if (!run) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = event_wait(run);
    event_drop(run);
    return result;
}

ur_event_status_t signal_status(ur_event_handle_t signal) {
    ur_event_handle_t run = hold_submitted(signal);
    if (!run) {
        return UR_EVENT_STATUS_COMPLETE;
    }
    ur_event_status_t status = event_status(run);
    event_drop(run);
    return status;
}

ur_result_t signal_submit_after(ur_queue_handle_t queue, const struct order *order,
                                const struct command *commands, size_t command_count) {
    ur_event_handle_t *waits = (ur_event_handle_t *)calloc(order->wait_count, sizeof *waits);
    if (!waits) {
        return fail_out_of_memory();
    }
    struct order resolved = *order;
    resolved.waits = waits;
    resolved.wait_count = 0;
    for (uint32_t i = 0; i < order->wait_count; i++) {
        waits[resolved.wait_count] = hold_submitted(order->waits[i]);
        resolved.wait_count += waits[resolved.wait_count] != NULL;
    }
    ur_result_t result = queue_submit(queue, &resolved, commands, command_count);
    for (uint32_t i = 0; i < resolved.wait_count; i++) {
        event_drop(waits[i]);
    }
    free((void *)waits);
    return result;
}
