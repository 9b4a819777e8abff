#include "adapters/core/lane.h"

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
    free(lane->waits);
    free(lane);
}

void lane_note_ended(struct lane *lane, uint64_t number) {
    uint_fast64_t ended = atomic_load_explicit(&lane->ended, memory_order_relaxed);
    while (ended < number && !atomic_compare_exchange_weak(&lane->ended, &ended, number)) {
    }
}

void lane_count_unseen(struct lane *lane, bool is_last) {
    if (lane->is_exposed) {
        spin_lock(&lane->lock);
        lane->submitted += LANE_UNSEEN_STEP;
        if (is_last) {
            lane->is_exposed = false;
        }
        spin_unlock(&lane->lock);
    }
}

static ur_result_t wait_for_work(struct lane *lane) {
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

void lane_drain(struct lane *lane) {
    ur_result_t result = wait_for_work(lane);
    if (result != UR_RESULT_SUCCESS) {
        lane->unreported = result;
        // It may have been the wait that failed, and the work may still be running.
        (void)wait_for_work(lane);
    }
}

ur_result_t lane_run(struct lane *lane, const struct submission *submission) {
    uint64_t number;
    spin_lock(&lane->lock);
    ur_result_t result = lane_submit(lane, submission, NULL, &number);
    spin_unlock(&lane->lock);
    return result == UR_RESULT_SUCCESS ? lane_finish(lane) : result;
}

// Removes the fence once it has been passed, or has failed and so will prove nothing.
static ur_result_t check_fence(struct lane *lane) {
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
    if (lane->fence) {
        TRY(check_fence(lane));
    }
    if (lane->fence || lane_is_idle(lane)) {
        return UR_RESULT_SUCCESS;
    }
    struct submission marker = {.after_all = !lane->in_order};
    struct backend_event *fence;
    TRY(backend_submit(lane->backend, &marker, &fence));
    lane->fence = fence;
    lane->fenced = lane_horizon(lane);
    lane->submitted = lane->fenced;
    return check_fence(lane);
}

ur_result_t lane_poll(struct lane *lane) {
    // A submitter may be inside a long copy, and then the lane is busy anyway.
    if (!spin_try_lock(&lane->lock)) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = advance_fence(lane);
    // A lost device runs nothing more, and must not hold back what the others have retired.
    if (result == UR_RESULT_ERROR_DEVICE_LOST) {
        lane_note_ended(lane, lane->submitted);
    }
    spin_unlock(&lane->lock);
    return result;
}
