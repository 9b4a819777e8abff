// The commands that only order others, or take the time.
#include "adapters/core/commands/target.h"

ur_result_t core_enqueue_events_wait(struct target *target) {
    target->order.after_all = target->order.wait_count == 0;
    return target_submit(target, NULL, 0);
}

ur_result_t core_enqueue_events_wait_with_barrier(struct target *target) {
    target->order.before_all = true;
    return core_enqueue_events_wait(target);
}

ur_result_t
core_enqueue_events_wait_with_barrier_ext(struct target *target,
                                          const ur_exp_enqueue_ext_properties_t *properties) {
    (void)properties;
    return core_enqueue_events_wait_with_barrier(target);
}

ur_result_t core_enqueue_timestamp_recording_exp(struct target *target) {
    target->order.timed = true;
    return target_submit(target, NULL, 0);
}
