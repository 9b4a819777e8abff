#include "adapters/core/schedule/lane.h"

#include "adapters/core/schedule/pending_tasks.h"
#include "util/error.h"

#include <stdlib.h>

ur_result_t lane_create(struct backend_context *context, struct backend_device *device,
                        ur_queue_flags_t flags, struct lane **created) {
    struct lane *lane = calloc(1, sizeof *lane);
    if (!lane) {
        return fail_out_of_memory();
    }
    ur_result_t result = backend_queue_create(context, device, flags, &lane->backend);
    if (result != UR_RESULT_SUCCESS) {
        free(lane);
        return result;
    }
    lane->in_order = !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    lane->may_be_captured = flags & UR_QUEUE_FLAG_USE_DEFAULT_STREAM;
    *created = lane;
    return UR_RESULT_SUCCESS;
}

void lane_destroy(struct lane *lane) {
    if (lane->fence) {
        // The lane's work has ended, but the marker behind it may not have.
        (void)backend_event_wait(lane->fence);
        backend_event_release(lane->fence);
    }
    backend_queue_destroy(lane->backend);
    pending_tasks_forget(lane);
    ARRAY_DEINIT(&lane->waits);
    free(lane);
}

void lane_wake(struct lane *lane) {
    ASSERT_LOCKED(&lane->lock);
    if (!lane->is_dormant) {
        return;
    }
    lane->is_dormant = false;
    lane->next_woken = atomic_load_explicit(lane->woken, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(lane->woken, &lane->next_woken, lane)) {
    }
}

void lane_expose(struct lane *lane) {
    lane_wake(lane);
    lane->may_be_captured = true;
    lane->is_exposed = true;
}

bool lane_is_captured(struct lane *lane) {
    return lane->may_be_captured && backend_queue_state(lane->backend) == QUEUE_IS_CAPTURED;
}

void lane_note_ended(struct lane *lane, uint64_t number) {
    INVARIANT(number <= lane->submitted);
    uint_fast64_t ended = atomic_load_explicit(&lane->ended, memory_order_relaxed);
    while (ended < number && !atomic_compare_exchange_weak(&lane->ended, &ended, number)) {
    }
}

void lane_count_unseen(struct lane *lane, bool is_last) {
    if (lane->is_exposed) {
        quick_lock(&lane->lock);
        lane->submitted += LANE_UNSEEN_STEP;
        if (is_last) {
            lane->is_exposed = false;
        }
        quick_unlock(&lane->lock);
    }
}

static ur_result_t wait_for_work(struct lane *lane) {
    ASSERT_NOT_LOCKED(&lane->lock);
    lane_count_unseen(lane, false);
    uint64_t submitted = atomic_load_explicit(&lane->submitted, memory_order_acquire);
    TRY(backend_queue_finish(lane->backend));
    lane_note_ended(lane, submitted);
    return UR_RESULT_SUCCESS;
}

ur_result_t lane_finish(struct lane *lane) {
    TRY(wait_for_work(lane));
    ur_result_t result = lane->unreported ? atomic_exchange(&lane->unreported, 0) : 0;
    return result ? fail(result, "earlier work on the queue failed, or a wait for it did") : result;
}

// Gives no event while the lane is being captured. Another thread may begin
// that at any time: a marker that gets into the capture does no harm as long as nobody asks for it.
static ur_result_t submit_marker(struct lane *lane, struct backend_event **marker) {
    ASSERT_LOCKED(&lane->lock);
    *marker = NULL;
    if (lane_is_captured(lane)) {
        return UR_RESULT_SUCCESS;
    }
    struct backend_event *event;
    struct submission submission = {.after_all = !lane->in_order, .only_observes = true};
    TRY(backend_submit(lane->backend, &submission, &event));
    if (lane_is_captured(lane)) {
        backend_event_release(event);
    } else {
        *marker = event;
        lane->submitted = lane_horizon(lane);
    }
    return UR_RESULT_SUCCESS;
}

// Leaves the work as not ended while the lane is being captured.
static ur_result_t wait_for_marker(struct lane *lane) {
    struct backend_event *marker;
    quick_lock(&lane->lock);
    ur_result_t result = submit_marker(lane, &marker);
    uint64_t number = lane->submitted;
    quick_unlock(&lane->lock);
    if (marker) {
        result = backend_event_wait(marker);
        backend_event_release(marker);
    }
    if (marker && result == UR_RESULT_SUCCESS) {
        lane_note_ended(lane, number);
    }
    return result;
}

// A dead device runs nothing more, and must not hold back what the others have retired.
static bool is_dead(struct lane *lane, ur_result_t result) {
    return result == UR_RESULT_ERROR_DEVICE_LOST ||
           (result != UR_RESULT_SUCCESS && backend_queue_state(lane->backend) == QUEUE_IS_DEAD);
}

ur_result_t lane_drain(struct lane *lane) {
    ur_result_t (*wait)(struct lane *) = lane->may_be_captured ? wait_for_marker : wait_for_work;
    lane_count_unseen(lane, false);
    uint64_t submitted = atomic_load_explicit(&lane->submitted, memory_order_acquire);
    ur_result_t result = wait(lane);
    if (result != UR_RESULT_SUCCESS) {
        lane->unreported = result;
        // Work that failed has ended, and then a second wait succeeds.
        result = wait(lane);
    }
    if (is_dead(lane, result)) {
        lane_note_ended(lane, submitted);
    }
    if (lane_has_ended(lane, submitted)) {
        return UR_RESULT_SUCCESS;
    }
    TRY(result);
    return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                "a queue is being captured into a graph, so its work cannot be waited for");
}

void lane_drain_after_failure(struct lane *lane) {
    struct error failure = *error_last();
    (void)lane_drain(lane);
    *error_last() = failure;
}

// Removes the fence once it has been passed, or has failed and so will prove nothing.
static ur_result_t check_fence(struct lane *lane) {
    ASSERT_LOCKED(&lane->lock);
    ur_event_status_t status;
    ur_result_t result = backend_event_status(lane->fence, &status);
    if (result == UR_RESULT_SUCCESS) {
        if (status != UR_EVENT_STATUS_COMPLETE) {
            return UR_RESULT_SUCCESS;
        }
        lane_note_ended(lane, lane->fenced);
    }
    backend_event_release(lane->fence);
    lane->fence = NULL;
    return result;
}

static ur_result_t advance_fence(struct lane *lane) {
    if (lane->fence && !lane_is_captured(lane)) {
        TRY(check_fence(lane));
    }
    if (lane->fence || lane_is_idle(lane)) {
        return UR_RESULT_SUCCESS;
    }
    TRY(submit_marker(lane, &lane->fence));
    lane->fenced = lane->submitted;
    return lane->fence ? check_fence(lane) : UR_RESULT_SUCCESS;
}

ur_result_t lane_poll(struct lane *lane) {
    // A submitter may be inside a long copy, and then the lane is busy anyway.
    if (!quick_try_lock(&lane->lock)) {
        return UR_RESULT_SUCCESS;
    }
    // A marker would also come between such a call's work and its event.
    ur_result_t result = lane->open_calls == 0 ? advance_fence(lane) : UR_RESULT_SUCCESS;
    if (is_dead(lane, result)) {
        lane_note_ended(lane, lane->submitted);
    }
    quick_unlock(&lane->lock);
    return result;
}
