#include "adapters/stream/blocking_copy.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"

static bool is_asynchronous(const struct copy *copy) {
    return copy->to.type != UR_USM_TYPE_UNKNOWN && copy->from.type != UR_USM_TYPE_UNKNOWN &&
           (copy->to.type == UR_USM_TYPE_DEVICE || copy->from.type == UR_USM_TYPE_DEVICE);
}

bool blocking_copy_is_all_of(const struct submission *submission) {
    const struct command *command = submission->commands;
    return submission->command_count == 1 && submission->lock != NULL && !submission->after_all &&
           !submission->before_all &&
           (command->kind == COMMAND_IMAGE_COPY ||
            (command->kind == COMMAND_COPY && !is_asynchronous(&command->copy)));
}

static void let_others_in(struct queue_stream *stream, struct quick_lock *lock) {
    stream_advance(stream, 1);
    stream->blocked_calls++;
    quick_unlock(lock);
}

// A batch has reserved the positions after its stream's tail.
static void take_turn_again(struct backend_queue *queue, struct queue_stream *stream,
                            struct quick_lock *lock) {
    quick_lock(lock);
    stream->blocked_calls--;
    backend_queue_flush(queue);
}

static bool is_one_call(const struct queue_stream *stream, const struct command *command) {
    return command->kind == COMMAND_COPY && command->copy.height == 1 && command->copy.depth == 1 &&
           !stream->may_follow_default;
}

static bool is_staged(const struct queue_stream *stream, const struct command *command) {
    if (command->kind != COMMAND_COPY) {
        return false;
    }
    struct copy flat = transfer_flatten(command->copy);
    return staging_takes(stream->device, &flat, stream->handle);
}

// The stream has been given the submission's waits, which its position does not show yet.
static bool may_have_to_wait(const struct backend_queue *queue, const struct queue_stream *stream,
                             const struct submission *submission) {
    return submission->wait_count > 0 || stream->is_seen || stream->may_follow_default ||
           !stream_has_finished(stream, stream_tail(stream)) ||
           (queue->barrier_stream != NULL &&
            !stream_has_finished(queue->barrier_stream, queue->barrier_position));
}

// While the driver keeps such a copy's caller, no other thread gets work into that stream, or a new
// stream. A wait keeps nobody, but adds its latency, so it is only for a device with several users.
static bool would_keep_others(const struct backend_queue *queue, const struct queue_stream *stream,
                              const struct submission *submission) {
    // With nothing to wait for, the driver keeps the caller only for the copy's own time.
    if (!stream->device->has_several_submitters || !may_have_to_wait(queue, stream, submission)) {
        return false;
    }
    const struct command *command = submission->commands;
    const struct operand *to = command->kind == COMMAND_COPY ? &command->copy.to
                               : command->image_copy->to.image == NULL
                                   ? &command->image_copy->to.memory
                                   : NULL;
    return to != NULL && operand_is_pageable(to) && stream_runs_work(stream->handle);
}

// Where work is in order, none may come between the parts of a copy. Only the wait before them can
// then do without the lock, and only for a copy that would wait in any case.
ur_result_t blocking_copy_run(struct backend_queue *queue, struct queue_stream *stream,
                              const struct submission *submission) {
    const struct command *command = submission->commands;
    bool is_in_order = queue->stream_limit == 1 || queue->exposed != NULL;
    bool is_staged_in_order = is_in_order && is_staged(stream, command);
    if (is_staged_in_order || would_keep_others(queue, stream, submission)) {
        let_others_in(stream, submission->lock);
        int status = driver.stream_synchronize(stream->handle);
        take_turn_again(queue, stream, submission->lock);
        TRY(driver_result(stream->device, status, "waiting to copy memory"));
    }
    if (is_staged_in_order || (is_in_order && !is_one_call(stream, command))) {
        return queue_run_command(stream, command);
    }
    let_others_in(stream, submission->lock);
    ur_result_t result = queue_run_command(stream, command);
    take_turn_again(queue, stream, submission->lock);
    return result;
}
