#include "adapters/stream/queue.h"

#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/idleness.h"
#include "adapters/stream/status.h"

#include <stdlib.h>

ur_result_t queue_add_stream(struct backend_queue *queue) {
    struct driver_stream *stream = NULL;
    TRY(driver_result(queue->device,
                      driver.stream_create(&stream, queue->stream_flags, queue->priority),
                      "creating a stream"));
    queue->streams[queue->stream_count] = (struct queue_stream){
        .device = queue->device,
        .handle = stream,
        .may_follow_default = queue->stream_flags != DRIVER_STREAM_NON_BLOCKING};
    queue->stream_count++;
    return UR_RESULT_SUCCESS;
}

static ur_result_t choose_priority(struct backend_device *device, ur_queue_flags_t flags,
                                   int *priority) {
    if (flags & (UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH)) {
        int lowest = 0;
        int highest = 0;
        TRY(driver_result(device, driver.priority_range(&lowest, &highest),
                          "reading the streams' priorities"));
        *priority = flags & UR_QUEUE_FLAG_PRIORITY_HIGH ? highest : lowest;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **created) {
    (void)context;
    int priority = 0;
    TRY(device_enter(device));
    TRY(choose_priority(device, flags, &priority));
    bool is_default = flags & UR_QUEUE_FLAG_USE_DEFAULT_STREAM;
    uint32_t limit =
        (flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE) && !is_default ? MAX_STREAMS : 1;
    struct backend_queue *queue = calloc(1, sizeof *queue + limit * sizeof *queue->streams);
    if (queue == NULL) {
        return fail_out_of_memory();
    }
    queue->device = device;
    queue->priority = priority;
    queue->stream_flags =
        flags & UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM ? 0 : DRIVER_STREAM_NON_BLOCKING;
    queue->stream_limit = limit;
    queue->last_stream = queue->streams;
    ur_result_t result = batch_create(queue, flags);
    idleness_watch(queue);
    if (is_default) {
        queue->streams[0] = (struct queue_stream){.device = device, .may_follow_default = true};
        queue->stream_count = 1;
    } else if (result == UR_RESULT_SUCCESS) {
        result = queue_add_stream(queue);
    }
    if (result != UR_RESULT_SUCCESS) {
        backend_queue_destroy(queue);
        return result;
    }
    *created = queue;
    return UR_RESULT_SUCCESS;
}

void backend_queue_destroy(struct backend_queue *queue) {
    idleness_forget(queue);
    device_activate(queue->device);
    if (queue->batch != NULL) {
        batch_destroy(queue->batch);
    }
    spare_events_deinit(&queue->untimed_events);
    spare_events_deinit(&queue->timed_events);
    anchor_release(queue->anchor.anchor);
    if (queue->barrier != NULL) {
        driver.event_destroy(queue->barrier);
    }
    for (uint32_t i = 0; i < queue->stream_count; i++) {
        stream_deinit(&queue->streams[i]);
    }
    free(queue);
}

// The default stream is part of any capture of a blocking stream.
enum queue_state backend_queue_state(struct backend_queue *queue) {
    struct queue_stream *exposed = queue->exposed;
    struct driver_stream *stream = (exposed != NULL ? exposed : queue->streams)->handle;
    int capture = DRIVER_NOT_CAPTURING;
    int status = queue->device->fault;
    // A stream that no client has seen joins a capture by waiting for one of its events.
    if (status == DRIVER_SUCCESS) {
        status = device_activate(queue->device);
        status = status == DRIVER_SUCCESS ? driver.capture_status(stream, &capture) : status;
    }
    if (queue->device->fault != DRIVER_SUCCESS || status == DRIVER_SHUT_DOWN) {
        return QUEUE_IS_DEAD;
    }
    return capture != DRIVER_NOT_CAPTURING || status == DRIVER_CAPTURE_IMPLICIT ? QUEUE_IS_CAPTURED
                                                                                : QUEUE_RUNS_WORK;
}

void backend_queue_flush(struct backend_queue *queue) {
    if (queue->batch != NULL) {
        batch_flush(queue->batch);
    }
}

ur_result_t backend_queue_finish(struct backend_queue *queue) {
    backend_queue_flush(queue);
    for (uint32_t i = 0; i < queue->stream_count; i++) {
        TRY(stream_drain(&queue->streams[i]));
    }
    if (queue->batch != NULL) {
        TRY(batch_report(queue->batch));
    }
    fill_kernel_load_if_awaited(queue->device);
    return driver_result(queue->device, queue->device->fault, "finishing a queue");
}
