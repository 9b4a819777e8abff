// The commands that only order others, or take the time.
#include "adapters/core/commands/target.h"
#include "adapters/core/schedule/ipc_event.h"

ur_result_t core_enqueue_events_wait(struct target *target) {
    target->order.after_all = target->order.wait_count == 0;
    return target_submit(target, NULL, 0);
}

ur_result_t core_enqueue_events_wait_with_barrier(struct target *target) {
    target->order.before_all = true;
    return core_enqueue_events_wait(target);
}

static ur_result_t signal_again(struct target *target, ur_event_handle_t reusable) {
    if (reusable->context != target->context) {
        return fail(UR_RESULT_ERROR_INVALID_EVENT,
                    "the reusable event and the queue belong to different contexts");
    }
    if (reusable->ipc && target->recording) {
        return capture_refuse_shared_event();
    }
    ur_event_handle_t barrier;
    target->order.event = &barrier;
    ur_result_t result = core_enqueue_events_wait_with_barrier(target);
    target->order.event = NULL;
    TRY(result);
    if (reusable->ipc) {
        result = ipc_event_signal(reusable, barrier);
    } else {
        event_follow(reusable, barrier);
    }
    core_event_release(barrier);
    return result;
}

ur_result_t
core_enqueue_events_wait_with_barrier_ext(struct target *target,
                                          const ur_exp_enqueue_ext_properties_t *properties) {
    (void)properties;
    ur_event_handle_t *given = target->order.event;
    return given && reusable_event_find(*given, &target->order.timed)
               ? signal_again(target, *given)
               : core_enqueue_events_wait_with_barrier(target);
}

ur_result_t core_enqueue_timestamp_recording_exp(struct target *target) {
    target->order.timed = true;
    return target_submit(target, NULL, 0);
}
