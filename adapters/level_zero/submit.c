// Turns a submission into appends, and waits for them.
#include "adapters/level_zero/batch.h"
#include "adapters/level_zero/queue.h"
#include "adapters/level_zero/timestamps_watch.h"
#include "util/clock.h"

// Only a barrier with no wait list covers what the client appended.
static ur_result_t append_full_barrier(struct backend_queue *queue) {
    queue->follows_latest = false;
    return queue_append_marker(queue, true);
}

static bool keeps_order_by_events(const struct backend_queue *queue) {
    return queue->in_order && !queue->driver_keeps_order;
}

void queue_end_submission(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    wait_list_clear(&queue->waits);
    event_replace(&queue->first_timed, NULL);
    queue->timing = false;
    queue->follows_latest = keeps_order_by_events(queue);
}

static ur_result_t append_submission(struct backend_queue *queue,
                                     const struct submission *submission, bool wants_event,
                                     bool timed) {
    size_t count = submission->command_count;
    bool ends_in_marker = count == 0 || submission->before_all;
    if (queue->is_exposed && keeps_order_by_events(queue)) {
        TRY(append_full_barrier(queue));
    } else if (submission->after_all && (count > 0 || submission->wait_count > 0)) {
        TRY(queue_append_marker(queue, false));
    }
    queue->timing = timed;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        TRY(queue_wait_for(queue, submission->waits[i]));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(queue_append_command(queue, &submission->commands[i],
                                 wants_event && !ends_in_marker && i + 1 == count));
    }
    return ends_in_marker ? queue_append_marker(queue, wants_event) : UR_RESULT_SUCCESS;
}

// A held step's event must reach the driver before another queue waits for it. This queue's own are
// left to its batch.
static ur_result_t start_waits(const struct backend_queue *queue,
                               const struct submission *submission) {
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        if (submission->waits[i]->held_by != queue) {
            TRY(event_start(submission->waits[i]));
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                           struct backend_event **event) {
    if (submission->only_observes && queue->is_exposed && queue->device->driver->has_api_1_7) {
        return event_observe_list(queue->list, &queue->observations, event);
    }
    TRY(start_waits(queue, submission));
    bool timed = event != NULL && (submission->timed || queue->profiling);
    if (timed) {
        TRY(timestamps_watch_queue(queue));
    }
    uint64_t submit_time = timed ? clock_now() : 0;
    SCOPED_LOCK(&queue->lock);
    if (queue->batch != NULL) {
        bool is_taken = false;
        ur_result_t offered = batch_offer(queue->batch, submission, event, &is_taken);
        if (is_taken || offered != UR_RESULT_SUCCESS) {
            return offered;
        }
    }
    ur_result_t result = append_submission(queue, submission, event != NULL, timed);
    if (result == UR_RESULT_SUCCESS && event != NULL) {
        struct backend_event *last = event_hold(queue->latest);
        last->submit_time = submit_time;
        last->is_marker = submission->command_count == 0;
        if (queue->first_timed != last) {
            event_replace(&last->first, queue->first_timed);
        }
        *event = last;
    }
    if (queue->batch != NULL && !submission->only_observes) {
        batch_note_passed(queue->batch, queue->latest);
    }
    queue_end_submission(queue);
    return result;
}

// zeCommandListHostSynchronize would also wait for what other threads append meanwhile.
static ur_result_t wait_for_appends(struct backend_queue *queue) {
    ur_result_t result = UR_RESULT_SUCCESS;
    mutex_lock(&queue->lock);
    batch_flush(queue->batch);
    if (queue->is_exposed || (queue->ever_used && !queue->latest_covers_all)) {
        result = append_full_barrier(queue);
        queue_end_submission(queue);
    }
    struct backend_event *last = NULL;
    event_replace(&last, result == UR_RESULT_SUCCESS ? queue->latest : NULL);
    mutex_unlock(&queue->lock);
    if (last == NULL) {
        return result;
    }
    result = backend_event_wait(last);

    mutex_lock(&queue->lock);
    queue_retire_ended(queue, 0);
    if (result == UR_RESULT_SUCCESS && queue->device->driver->has_api_1_7 &&
        queue->latest == last) {
        // Only now does the driver print what kernels without an event wrote, and drop what it kept
        // for them. The list is idle, unless the client has appended to it.
        ze_result_t idle =
            ze.CommandListHostSynchronize(queue->list, queue->is_exposed ? 0 : UINT64_MAX);
        if (idle != ZE_RESULT_NOT_READY) {
            result = library_check("zeCommandListHostSynchronize", idle);
        }
    }
    mutex_unlock(&queue->lock);
    backend_event_release(last);
    return result;
}

ur_result_t backend_queue_finish(struct backend_queue *queue) {
    TRY(wait_for_appends(queue));
    return queue->batch != NULL ? batch_report(queue->batch) : UR_RESULT_SUCCESS;
}

ur_result_t queue_expose(struct backend_queue *queue) {
    SCOPED_LOCK(&queue->lock);
    batch_flush(queue->batch);
    ur_result_t result = queue->ever_used && keeps_order_by_events(queue)
                             ? append_full_barrier(queue)
                             : UR_RESULT_SUCCESS;
    queue_end_submission(queue);
    queue->is_exposed = true;
    return result;
}
