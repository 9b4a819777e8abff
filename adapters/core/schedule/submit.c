// From a client's wait list and commands to one backend submission, and the commands that only
// order others.
#include "adapters/core/commands/recording.h"
#include "adapters/core/schedule/event.h"
#include "adapters/core/schedule/queue.h"
#include "adapters/core/schedule/recorded_event.h"
#include "util/clock.h"
#include "util/folding.h"

#include <stdlib.h>

// Drivers cannot wait for an event of another context, so the host does.
static ur_result_t settle_foreign_waits(ur_queue_handle_t queue, const struct order *order) {
    for (uint32_t i = 0; i < order->wait_count; i++) {
        ur_event_handle_t event = order->waits[i];
        if (event->queue->context != queue->context) {
            (void)event_wait(event);
        }
        if (event_known_state(event) == EVENT_FAILED) {
            return fail(UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS,
                        "the command of event %u in the wait list failed", i);
        }
    }
    return UR_RESULT_SUCCESS;
}

// With the lane's lock taken. Leaves out what has ended, and what the queue's order implies.
static ur_result_t gather_waits(struct lane *lane, const struct order *order,
                                struct submission *submission) {
    if (order->wait_count > lane->wait_capacity) {
        struct backend_event **waits = reallocarray(lane->waits, order->wait_count, sizeof *waits);
        if (!waits) {
            return fail_out_of_memory();
        }
        lane->waits = waits;
        lane->wait_capacity = order->wait_count;
    }
    for (uint32_t i = 0; i < order->wait_count; i++) {
        ur_event_handle_t event = order->waits[i];
        bool is_implied = event->queue->lane == lane && (lane->in_order || order->after_all);
        if (!is_implied && event_known_state(event) == EVENT_PENDING) {
            lane->waits[submission->wait_count++] = event->backend;
        }
    }
    submission->waits = lane->waits;
    return UR_RESULT_SUCCESS;
}

// With the lane's lock taken. `event` is null when none is wanted, and is set also on failure.
static FOLDED ur_result_t submit(ur_queue_handle_t queue, const struct order *order,
                                 struct submission *submission, ur_event_handle_t *event) {
    struct lane *lane = queue->lane;
    if (order->wait_count > 0) {
        TRY(gather_waits(lane, order, submission));
    }
    if (event) {
        *event = event_take(queue, order->type);
        if (!*event) {
            return fail_out_of_memory();
        }
        (*event)->follows_all = lane->in_order || order->after_all;
    }
    if (event && order->event &&
        (order->timed || (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE))) {
        submission->timed = true;
        (*event)->submit_time = clock_now();
    }
    uint64_t number;
    struct backend_event *backend;
    TRY(lane_submit(lane, submission, event ? &backend : NULL,
                    event ? &(*event)->number : &number));
    if (event) {
        (*event)->backend = backend;
    }
    return UR_RESULT_SUCCESS;
}

// `may_have_run` is true at first.
static FOLDED ur_result_t submit_in_full(ur_queue_handle_t queue, const struct order *order,
                                         const struct command *commands, size_t command_count,
                                         bool *may_have_run) {
    bool in_order = queue->lane->in_order;
    struct submission submission = {
        .commands = commands,
        .command_count = command_count,
        .after_all = order->after_all && !in_order,
        .before_all = order->before_all && !in_order,
        .may_have_run = may_have_run,
    };
    // On an in-order queue, waiting for the queue is cheaper than making an event to wait for.
    bool needs_event = order->event || (order->blocking && !in_order);
    ur_event_handle_t event = NULL;
    mutex_lock(&queue->lane->lock);
    ur_result_t result = submit(queue, order, &submission, needs_event ? &event : NULL);
    mutex_unlock(&queue->lane->lock);

    if (result == UR_RESULT_SUCCESS && order->blocking) {
        result = event ? event_wait(event) : queue_finish(queue);
    }
    if (result == UR_RESULT_SUCCESS && order->event) {
        *order->event = event;
    } else if (event) {
        event_drop(event);
    }
    return result;
}

// What a failed call has started has ended when it returns. A launch may need device memory of the
// driver's own, for its code or its stacks, and gets what the cache holds.
__attribute__((cold, noinline)) static ur_result_t recover(ur_queue_handle_t queue,
                                                           const struct order *order,
                                                           const struct submission *failed,
                                                           ur_result_t result) {
    bool *may_have_run = failed->may_have_run;
    if (!*may_have_run && result == UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY &&
        memory_make_room(result)) {
        *may_have_run = true;
        result =
            submit_in_full(queue, order, failed->commands, failed->command_count, may_have_run);
    }
    if (result != UR_RESULT_SUCCESS && *may_have_run && failed->command_count > 0) {
        lane_drain_after_failure(queue->lane);
    }
    return result;
}

// A bare command, the commonest and the one whose cost shows most, needs none of the above.
FOLDED ur_result_t queue_submit_folded(ur_queue_handle_t queue, const struct order *order,
                                       const struct command *commands, size_t command_count) {
    if (queue->recording) {
        return recording_add_commands(queue->recording, commands, command_count);
    }
    for (uint32_t i = 0; i < order->wait_count; i++) {
        if (order->waits[i]->is_recorded) {
            return signal_submit_after(queue, order, commands, command_count);
        }
    }
    TRY(settle_foreign_waits(queue, order));
    bool may_have_run = true;
    struct submission submission = {
        .commands = commands, .command_count = command_count, .may_have_run = &may_have_run};
    ur_result_t result;
    if (order->wait_count > 0 || order->event || order->blocking || order->after_all ||
        order->before_all) {
        result = submit_in_full(queue, order, commands, command_count, &may_have_run);
    } else {
        struct lane *lane = queue->lane;
        uint64_t number;
        mutex_lock(&lane->lock);
        result = lane_submit(lane, &submission, NULL, &number);
        mutex_unlock(&lane->lock);
    }
    return result == UR_RESULT_SUCCESS ? result : recover(queue, order, &submission, result);
}

ur_result_t queue_submit(ur_queue_handle_t queue, const struct order *order,
                         const struct command *commands, size_t command_count) {
    return queue_submit_folded(queue, order, commands, command_count);
}

ur_result_t core_enqueue_events_wait(ur_queue_handle_t queue, uint32_t wait_count,
                                     const ur_event_handle_t *waits, ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_EVENTS_WAIT, .after_all = wait_count == 0);
    return queue_submit(queue, &order, NULL, 0);
}

ur_result_t core_enqueue_events_wait_with_barrier(ur_queue_handle_t queue, uint32_t wait_count,
                                                  const ur_event_handle_t *waits,
                                                  ur_event_handle_t *event) {
    struct order order = ORDER(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, .after_all = wait_count == 0,
                               .before_all = true);
    return queue_submit(queue, &order, NULL, 0);
}

ur_result_t core_enqueue_events_wait_with_barrier_ext(
    ur_queue_handle_t queue, const ur_exp_enqueue_ext_properties_t *properties, uint32_t wait_count,
    const ur_event_handle_t *waits, ur_event_handle_t *event) {
    (void)properties;
    return core_enqueue_events_wait_with_barrier(queue, wait_count, waits, event);
}

ur_result_t core_enqueue_timestamp_recording_exp(ur_queue_handle_t queue, bool blocking,
                                                 uint32_t wait_count,
                                                 const ur_event_handle_t *waits,
                                                 ur_event_handle_t *event) {
    struct order order =
        ORDER(UR_COMMAND_TIMESTAMP_RECORDING_EXP, .blocking = blocking, .timed = true);
    return queue_submit(queue, &order, NULL, 0);
}
