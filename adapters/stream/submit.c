// Puts a submission on one of its queue's streams.
#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/blocking_copy.h"
#include "adapters/stream/external.h"
#include "adapters/stream/graph.h"
#include "adapters/stream/idleness.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "adapters/stream/stream_choice.h"
#include "adapters/stream/transfer.h"
#include "util/folding.h"

__attribute__((noinline)) ur_result_t queue_run_command(struct queue_stream *stream,
                                                        const struct command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return launch_on_stream(&command->launch, stream);
    case COMMAND_COPY:
        if (stream->may_follow_default) {
            TRY(order_protect_source(stream, &command->copy));
        }
        return transfer_copy(stream->device, &command->copy, stream->handle);
    case COMMAND_FILL:
        return transfer_fill(stream->device, &command->fill, stream->handle);
    case COMMAND_IMAGE_COPY:
        return transfer_image(stream->device, command->image_copy, stream->handle);
    case COMMAND_PREFETCH:
        return transfer_prefetch(stream->device, &command->hint, stream->handle);
    case COMMAND_HOST_TASK:
        return driver_result(stream->device,
                             driver.launch_host(stream->handle, command->host_task.function,
                                                command->host_task.data),
                             "enqueueing a host task");
    case COMMAND_SEMAPHORE:
        return semaphore_run(&command->semaphore, stream);
    case COMMAND_GRAPH:
        return graph_launch(command->graph, stream);
    case COMMAND_ADVISE:
        return transfer_advise(stream->device, &command->hint);
    }
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no command of kind %d",
                binding.driver_name, (int)command->kind);
}

static FOLDED ur_result_t record(struct queue_stream *stream, struct driver_event *event) {
    return driver_result(stream->device, driver.event_record(event, stream->handle),
                         "recording an event");
}

static FOLDED ur_result_t fill_stream(struct backend_queue *queue, struct queue_stream *stream,
                                      const struct submission *submission,
                                      struct backend_event *event, bool *has_given) {
    bool has_siblings = queue->stream_limit > 1;
    if (has_siblings || submission->wait_count != 0) {
        TRY(order_wait(queue, stream, submission));
    }
    if (event != NULL && submission->timed) {
        TRY(anchor_acquire(queue->device, &queue->anchor, &event->anchor));
        event->is_instant = submission->command_count == 0;
        if (!event->is_instant) {
            TRY(record(stream, event->start));
        }
    }
    for (size_t i = 0; i < submission->command_count; i++) {
        const struct command *command = &submission->commands[i];
        // Only a launch is one call to the driver, which takes it whole or not at all.
        *has_given |= command->kind != COMMAND_LAUNCH;
        TRY(command->kind == COMMAND_LAUNCH       ? launch_on_stream(&command->launch, stream)
            : blocking_copy_is_all_of(submission) ? blocking_copy_run(queue, stream, submission)
                                                  : queue_run_command(stream, command));
        *has_given = true;
    }
    if (event != NULL) {
        TRY(record(stream, event->end));
    }
    return has_siblings && submission->before_all ? order_set_barrier(queue, stream)
                                                  : UR_RESULT_SUCCESS;
}

static FOLDED ur_result_t submit(struct backend_queue *queue, const struct submission *submission,
                                 struct backend_event **wanted, bool *has_given) {
    TRY(device_enter(queue->device));
    if (!submission->only_observes) {
        blocking_copy_note_submitter(queue->device);
    }
    if (queue->batch != NULL) {
        bool is_taken;
        TRY(batch_offer(queue->batch, submission, wanted, &is_taken));
        if (is_taken) {
            return UR_RESULT_SUCCESS;
        }
    }
    struct queue_stream *stream = queue->streams;
    if (queue->stream_limit > 1) {
        TRY(stream_choose(queue, submission, &stream));
    }
    struct backend_event *event = NULL;
    if (wanted != NULL) {
        TRY(spare_events_take(submission->timed ? &queue->timed_events : &queue->untimed_events,
                              queue->device, submission->timed, &event));
    }
    ur_result_t result = fill_stream(queue, stream, submission, event, has_given);

    // Counted once the driver has the work, so that a finish that sees the count waits for it; and
    // after a failure too, when the driver may have a part.
    uint64_t position = stream_advance(stream, 1);
    if (queue->batch != NULL) {
        batch_note_passed(queue->batch, submission, stream, position);
    }
    if (event != NULL && result == UR_RESULT_SUCCESS) {
        event->stream = stream;
        event->position = position;
        *wanted = event;
    } else if (event != NULL) {
        backend_event_release(event);
    }
    return result;
}

static FOLDED ur_result_t start_other_batches(const struct backend_queue *queue,
                                              const struct submission *submission) {
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        if (submission->waits[i]->batch != queue->batch) {
            TRY(event_start(submission->waits[i]));
        }
    }
    return UR_RESULT_SUCCESS;
}

FOLDED ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                                  struct backend_event **wanted) {
    bool has_given = false;
    ur_result_t result = start_other_batches(queue, submission);
    if (result == UR_RESULT_SUCCESS) {
        idleness_begin_giving(queue->device, &queue->is_submitting);
        result = submit(queue, submission, wanted, &has_given);
        idleness_end_giving(&queue->is_submitting);
    }
    if (result != UR_RESULT_SUCCESS && submission->may_have_run != NULL) {
        *submission->may_have_run = has_given;
    }
    return result;
}
