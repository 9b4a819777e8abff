#include "adapters/stream/queue.h"

#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/function.h"
#include "adapters/stream/graph.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"
#include "util/folding.h"

#include <stdlib.h>

ur_result_t queue_add_track(struct backend_queue *queue) {
    struct driver_stream *stream = NULL;
    TRY(driver_result(queue->device,
                      driver.stream_create(&stream, queue->stream_flags, queue->priority),
                      "creating a stream"));
    queue->tracks[queue->track_count++].stream = stream;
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
    struct backend_queue *queue = calloc(1, sizeof *queue);
    if (queue == NULL) {
        return fail_out_of_memory();
    }
    queue->device = device;
    queue->priority = priority;
    queue->stream_flags =
        flags & UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM ? 0 : DRIVER_STREAM_NON_BLOCKING;
    queue->track_limit = flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE ? MAX_TRACKS : 1;
    queue->last_track = queue->tracks;
    for (size_t i = 0; i < MAX_TRACKS; i++) {
        queue->tracks[i].device = device;
        queue->tracks[i].may_follow_default =
            flags & (UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM);
    }
    ur_result_t result = batch_create(queue, flags, &queue->batch);
    if (flags & UR_QUEUE_FLAG_USE_DEFAULT_STREAM) {
        queue->track_limit = 1;
        queue->track_count = 1;
    } else if (result == UR_RESULT_SUCCESS) {
        result = queue_add_track(queue);
    }
    if (result != UR_RESULT_SUCCESS) {
        backend_queue_destroy(queue);
        return result;
    }
    *created = queue;
    return UR_RESULT_SUCCESS;
}

void backend_queue_destroy(struct backend_queue *queue) {
    device_activate(queue->device);
    if (queue->batch != NULL) {
        batch_destroy(queue->batch);
    }
    event_pool_deinit(&queue->untimed_events);
    event_pool_deinit(&queue->timed_events);
    anchor_release(queue->anchor.anchor);
    if (queue->barrier != NULL) {
        driver.event_destroy(queue->barrier);
    }
    for (uint32_t i = 0; i < queue->track_count; i++) {
        track_finish(&queue->tracks[i]);
    }
    free(queue);
}

__attribute__((noinline)) ur_result_t queue_run_command(struct track *track,
                                                        const struct command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return function_launch(&command->launch, track);
    case COMMAND_COPY:
        if (track->may_follow_default) {
            TRY(order_protect_source(track, &command->copy));
        }
        return transfer_copy(track->device, &command->copy, track->stream);
    case COMMAND_FILL:
        return transfer_fill(track->device, &command->fill, track->stream);
    case COMMAND_IMAGE_COPY:
        return transfer_image(track->device, command->image_copy, track->stream);
    case COMMAND_PREFETCH:
        return transfer_prefetch(track->device, &command->hint, track->stream);
    case COMMAND_GRAPH:
        return graph_launch(command->graph, track);
    case COMMAND_ADVISE:
        return transfer_advise(track->device, &command->hint);
    }
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no command of kind %d",
                binding.driver_name, (int)command->kind);
}

static FOLDED ur_result_t record(struct track *track, struct driver_event *event) {
    return driver_result(track->device, driver.event_record(event, track->stream),
                         "recording an event");
}

static FOLDED ur_result_t fill_track(struct backend_queue *queue, struct track *track,
                                     const struct submission *submission,
                                     struct backend_event *event, bool *has_given) {
    bool has_siblings = queue->track_limit > 1;
    if (has_siblings || submission->wait_count != 0) {
        TRY(order_wait(queue, track, submission));
    }
    if (event != NULL && submission->timed) {
        TRY(anchor_acquire(queue->device, &queue->anchor, &event->anchor));
        event->is_instant = submission->command_count == 0;
        if (!event->is_instant) {
            TRY(record(track, event->start));
        }
    }
    for (size_t i = 0; i < submission->command_count; i++) {
        const struct command *command = &submission->commands[i];
        // Only a launch is one call to the driver, which takes it whole or not at all.
        *has_given |= command->kind != COMMAND_LAUNCH;
        TRY(command->kind == COMMAND_LAUNCH ? function_launch(&command->launch, track)
                                            : queue_run_command(track, command));
        *has_given = true;
    }
    if (event != NULL) {
        TRY(record(track, event->end));
    }
    return has_siblings && submission->before_all ? order_set_barrier(queue, track)
                                                  : UR_RESULT_SUCCESS;
}

static FOLDED ur_result_t submit(struct backend_queue *queue, const struct submission *submission,
                                 struct backend_event **wanted, bool *has_given) {
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        if (submission->waits[i]->batch != queue->batch) {
            TRY(event_start(submission->waits[i]));
        }
    }
    TRY(device_enter(queue->device));
    if (__builtin_expect(queue->batch != NULL, 0)) {
        bool is_taken;
        TRY(batch_offer(queue->batch, submission, wanted, &is_taken));
        if (is_taken) {
            return UR_RESULT_SUCCESS;
        }
    }
    struct track *track = queue->tracks;
    if (queue->track_limit > 1) {
        TRY(order_choose_track(queue, submission, &track));
    }
    struct backend_event *event = NULL;
    if (wanted != NULL) {
        TRY(event_pool_take(submission->timed ? &queue->timed_events : &queue->untimed_events,
                            queue->device, submission->timed, &event));
    }
    ur_result_t result = fill_track(queue, track, submission, event, has_given);

    // Counted once the driver has the work, so that a finish that sees the count waits for it; and
    // after a failure too, when the driver may have a part.
    uint64_t position = track_tail(track) + 1;
    atomic_store_explicit(&track->submitted, position, memory_order_release);
    if (event != NULL && result == UR_RESULT_SUCCESS) {
        event->track = track;
        event->position = position;
        *wanted = event;
    } else if (event != NULL) {
        backend_event_release(event);
    }
    return result;
}

FOLDED ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                                  struct backend_event **wanted) {
    bool has_given = false;
    ur_result_t result = submit(queue, submission, wanted, &has_given);
    if (result != UR_RESULT_SUCCESS && submission->may_have_run != NULL) {
        *submission->may_have_run = has_given;
    }
    return result;
}

// The default stream is part of any capture of a blocking stream.
enum queue_state backend_queue_state(struct backend_queue *queue) {
    struct driver_stream *stream = queue->tracks[0].stream;
    int capture = DRIVER_NOT_CAPTURING;
    int status = queue->device->fault;
    if (status == DRIVER_SUCCESS && (queue->is_exposed || stream == NULL)) {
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
    if (queue->is_exposed) {
        struct track *track = queue->tracks;
        uint64_t tail = track_tail(track);
        int status = device_activate(queue->device);
        TRY(track_settle(track, tail,
                         status != DRIVER_SUCCESS ? status
                                                  : driver.stream_synchronize(track->stream)));
    }
    for (uint32_t i = 0; i < queue->track_limit; i++) {
        TRY(track_drain(&queue->tracks[i]));
    }
    if (queue->batch != NULL) {
        TRY(batch_report(queue->batch));
    }
    return driver_result(queue->device, queue->device->fault, "finishing a queue");
}
