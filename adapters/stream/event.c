#include "adapters/stream/event.h"

#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

#include <stdlib.h>

static void event_destroy(struct backend_event *event) {
    if (event->start != NULL) {
        driver.event_destroy(event->start);
    }
    if (event->end != NULL && !event->is_borrowed) {
        driver.event_destroy(event->end);
    }
    free(event);
}

static ur_result_t event_create(struct spares *spares, struct backend_device *device, bool timed,
                                struct backend_event **created) {
    struct backend_event *event = calloc(1, sizeof *event);
    if (event == NULL) {
        return fail_out_of_memory();
    }
    event->spares = spares;
    int status =
        driver.event_create(&event->end, timed ? DRIVER_EVENT_TIMED : DRIVER_EVENT_UNTIMED);
    if (status == DRIVER_SUCCESS && timed) {
        status = driver.event_create(&event->start, DRIVER_EVENT_TIMED);
    }
    if (status != DRIVER_SUCCESS) {
        event_destroy(event);
        return driver_result(device, status, "creating an event");
    }
    *created = event;
    return UR_RESULT_SUCCESS;
}

ur_result_t spare_events_take(struct spares *spares, struct backend_device *device, bool timed,
                              struct backend_event **event) {
    *event = spares_take(spares);
    return *event != NULL ? UR_RESULT_SUCCESS : event_create(spares, device, timed, event);
}

void spare_events_deinit(struct spares *spares) {
    while (spares_peek(spares) != NULL) {
        event_destroy(spares_take(spares));
    }
}

// A pending event can be reused at once: a stream that waits for it waits for the recording that it
// had at the time.
void backend_event_release(struct backend_event *event) {
    if (event->batch != NULL) {
        if (atomic_fetch_sub_explicit(&event->owners, 1, memory_order_acq_rel) > 1) {
            return;
        }
        event->batch = NULL;
    }
    if (event->anchor != NULL) {
        anchor_release(event->anchor);
        event->anchor = NULL;
    }
    spares_give(event->spares, &event->spare);
}

static ur_result_t wait_for(struct backend_event *event) {
    TRY(event_start(event));
    if (stream_has_finished(event->stream, event->position)) {
        return UR_RESULT_SUCCESS;
    }
    int status = device_check(event->stream->device);
    return stream_settle(event->stream, event->position,
                         status == DRIVER_SUCCESS ? driver.event_synchronize(event->end) : status);
}

ur_result_t backend_event_wait(struct backend_event *event) {
    TRY(wait_for(event));
    fill_kernel_load_if_awaited(event->stream->device);
    return UR_RESULT_SUCCESS;
}

// Work that is known to have ended is never waited for again, so a wait that prints is made here.
ur_result_t backend_event_status(struct backend_event *event, ur_event_status_t *status) {
    TRY(event_start(event));
    if (!stream_has_finished(event->stream, event->position) &&
        device_check(event->stream->device) == DRIVER_SUCCESS) {
        int answer = driver.event_query(event->end);
        if (answer == DRIVER_NOT_READY) {
            *status = UR_EVENT_STATUS_SUBMITTED;
            return UR_RESULT_SUCCESS;
        }
        if (answer != DRIVER_SUCCESS || !binding.prints_at_waits) {
            TRY(stream_settle(event->stream, event->position, answer));
        }
    }
    TRY(wait_for(event));
    *status = UR_EVENT_STATUS_COMPLETE;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_times(struct backend_event *event, uint64_t *start, uint64_t *end) {
    return anchor_measure(event->stream->device, event->anchor,
                          event->is_instant ? event->end : event->start, event->end, start, end);
}
