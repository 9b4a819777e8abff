// From a wait list and commands to one submission on a lane.
#include "adapters/core/schedule/submit.h"

#include "adapters/core/schedule/event.h"
#include "adapters/core/schedule/ipc_event.h"
#include "adapters/core/schedule/pending_tasks.h"
#include "adapters/core/schedule/retire.h"
#include "util/clock.h"

static ur_result_t check_wait(ur_event_handle_t event, uint32_t index) {
    TRY(event_check_not_in_graph(event));
    return event_known_state(event) != EVENT_FAILED
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS,
                      "the command of event %u in the wait list failed", index);
}

// Leaves out what has ended, and what the lane's order implies.
static FOLDED ur_result_t gather_waits(struct lane *lane, const struct order *order,
                                       struct submission *submission) {
    ASSERT_LOCKED(&lane->lock);
    if (!ARRAY_RESERVE(&lane->waits, order->wait_count)) {
        return fail_out_of_memory();
    }
    for (uint32_t i = 0; i < order->wait_count; i++) {
        ur_event_handle_t event = order->waits[i];
        INVARIANT(event->kind != EVENT_RECORDED);
        bool is_implied = event->lane == lane && (lane->in_order || order->after_all);
        if (!is_implied && event_known_state(event) == EVENT_PENDING) {
            lane->waits.items[submission->wait_count++] = event->backend;
        }
    }
    submission->waits = lane->waits.items;
    return UR_RESULT_SUCCESS;
}

// `event` is null when none is wanted, and is set also on failure.
static FOLDED ur_result_t submit_to_lane(ur_queue_handle_t queue, const struct order *order,
                                         struct submission *submission, ur_event_handle_t *event) {
    struct lane *lane = queue->lane;
    if (order->wait_count > 0) {
        TRY(gather_waits(lane, order, submission));
    }
    if (event) {
        *event = event_create_submitted(queue, order->type);
        if (!*event) {
            return fail_out_of_memory();
        }
        (*event)->follows_all = lane->in_order || order->after_all;
        if (order->event && (order->timed || (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE)) &&
            !order->untimed) {
            submission->timed = true;
            (*event)->submit_time = clock_now();
        }
    }
    uint64_t number;
    struct backend_event *backend;
    TRY(lane_submit(lane, submission, event ? &backend : NULL, &number));
    if (event) {
        (*event)->backend = backend;
        (*event)->number = number;
    }
    return UR_RESULT_SUCCESS;
}

__attribute__((cold, noinline)) static void end_failed(struct lane *lane, bool *is_untouched,
                                                       const struct submission *failed) {
    if (*failed->may_have_run && failed->command_count > 0) {
        lane_drain_after_failure(lane);
    }
    if (is_untouched) {
        *is_untouched = !*failed->may_have_run;
    }
}

static ur_result_t submit_unfolded(ur_queue_handle_t queue, const struct order *order,
                                   const struct command *commands, size_t command_count);

// Puts in the place of each recorded event the one that it stands for now. Drivers cannot wait for
// an event of another context or process, so the host does.
__attribute__((noinline)) static ur_result_t submit_after_any(ur_queue_handle_t queue,
                                                              struct order order,
                                                              const struct command *commands,
                                                              size_t command_count) {
    struct events waits = {0};
    ur_result_t result =
        ARRAY_RESERVE(&waits, order.wait_count) ? UR_RESULT_SUCCESS : fail_out_of_memory();
    for (uint32_t i = 0; i < order.wait_count && result == UR_RESULT_SUCCESS; i++) {
        if (ipc_event_wait_for_other(order.waits[i], &result)) {
            continue;
        }
        ur_event_handle_t event = event_hold_submitted(order.waits[i]);
        if (!event) {
            continue;
        }
        bool is_foreign = event->context != queue->context;
        if (is_foreign) {
            (void)event_wait(event);
        }
        result = check_wait(event, i);
        if (is_foreign) {
            event_drop(event);
        } else {
            waits.items[waits.count++] = event;
        }
    }
    if (result == UR_RESULT_SUCCESS) {
        order.waits = waits.items;
        order.wait_count = (uint32_t)waits.count;
        result = submit_unfolded(queue, &order, commands, command_count);
    }
    events_drop(&waits, 0);
    return result;
}

FOLDED ur_result_t queue_submit_folded(ur_queue_handle_t queue, const struct order *order,
                                       const struct command *commands, size_t command_count) {
    for (uint32_t i = 0; i < order->wait_count; i++) {
        ur_event_handle_t event = order->waits[i];
        if (event->kind == EVENT_RECORDED || event->context != queue->context ||
            event_known_state(event) == EVENT_FAILED) {
            return submit_after_any(queue, *order, commands, command_count);
        }
    }
    struct lane *lane = queue->lane;
    bool may_have_run = true;
    struct submission submission = {
        .commands = commands,
        .command_count = command_count,
        .after_all = order->after_all && !lane->in_order,
        .before_all = order->before_all && !lane->in_order,
        .may_have_run = &may_have_run,
        .lock = &lane->lock,
    };
    // On an in-order queue, waiting for the queue is cheaper than making an event to wait for.
    bool needs_event = order->event || (order->blocking && !lane->in_order);
    ur_event_handle_t event = NULL;
    quick_lock(&lane->lock);
    ur_result_t result = submit_to_lane(queue, order, &submission, needs_event ? &event : NULL);
    quick_unlock(&lane->lock);

    if (result == UR_RESULT_SUCCESS && order->blocking) {
        result = event ? event_wait(event) : queue_finish(queue);
    }
    if (result == UR_RESULT_SUCCESS && order->event) {
        *order->event = event;
    } else if (event) {
        event_drop(event);
    }
    if (result != UR_RESULT_SUCCESS) {
        end_failed(lane, order->is_untouched, &submission);
    }
    return result;
}

__attribute__((noinline)) static ur_result_t submit_unfolded(ur_queue_handle_t queue,
                                                             const struct order *order,
                                                             const struct command *commands,
                                                             size_t command_count) {
    return queue_submit_folded(queue, order, commands, command_count);
}

// Waits for a marker in the order's place. A capture reads nothing yet, and a wait would spoil it.
static ur_result_t wait_for_turn(ur_queue_handle_t queue, const struct order *order) {
    ur_event_handle_t marker;
    struct order earlier = {.type = UR_COMMAND_EVENTS_WAIT,
                            .wait_count = order->wait_count,
                            .waits = order->waits,
                            .event = &marker,
                            .after_all = order->after_all};
    if (order->is_untouched) {
        *order->is_untouched = true;
    }
    TRY(submit_unfolded(queue, &earlier, NULL, 0));
    bool is_captured = backend_queue_state(queue->lane->backend) == QUEUE_IS_CAPTURED;
    ur_result_t result = is_captured ? UR_RESULT_SUCCESS : event_wait(marker);
    core_event_release(marker);
    return result;
}

ur_result_t queue_submit(ur_queue_handle_t queue, const struct order *order,
                         const struct command *commands, size_t command_count) {
    if (queue->device->facts.reads_sources_in_turn) {
        return submit_unfolded(queue, order, commands, command_count);
    }
    if (command_count == 1 && commands->kind == COMMAND_HOST_TASK) {
        struct command counted = *commands;
        TRY(pending_tasks_add(queue->lane, &counted.host_task));
        return submit_unfolded(queue, order, &counted, 1);
    }
    ur_context_handle_t context = queue->context;
    bool writes_late = queue->device->facts.writes_pageable_late;
    if (writes_late) {
        retire_collect(context, RETIRE_KNOWN);
    }
    if (pending_tasks_may_write_source(context, commands, command_count)) {
        TRY(wait_for_turn(queue, order));
    }
    if (!writes_late || order->blocking ||
        !writes_pageable(context->backend, commands, command_count)) {
        return submit_unfolded(queue, order, commands, command_count);
    }
    struct retired_item *copy = pending_tasks_add_copy();
    if (!copy) {
        return fail_out_of_memory();
    }
    ur_result_t result = submit_unfolded(queue, order, commands, command_count);
    retire(context, copy);
    return result;
}

static ur_result_t run_on_lane(struct lane *lane, const struct order *order,
                               const struct command *commands, size_t command_count) {
    bool may_have_run = true;
    struct submission submission = {
        .commands = commands, .command_count = command_count, .may_have_run = &may_have_run};
    uint64_t number;
    quick_lock(&lane->lock);
    ur_result_t result = gather_waits(lane, order, &submission);
    if (result == UR_RESULT_SUCCESS) {
        result = lane_submit(lane, &submission, NULL, &number);
    }
    quick_unlock(&lane->lock);
    if (result == UR_RESULT_SUCCESS) {
        result = lane_finish(lane);
    }
    if (result != UR_RESULT_SUCCESS) {
        end_failed(lane, NULL, &submission);
        lane->unreported = UR_RESULT_SUCCESS;
    }
    return result;
}

// Work that waits for events gets a lane to itself, so that it holds up no other thread's.
ur_result_t context_run_now(ur_context_handle_t context, uint32_t member, const struct order *order,
                            const struct command *commands, size_t command_count) {
    static const struct order unordered;
    order = order ? order : &unordered;
    bool waits_first = pending_tasks_may_write_source(context, commands, command_count);
    for (uint32_t i = 0; i < order->wait_count; i++) {
        if (waits_first) {
            (void)event_wait(order->waits[i]);
        }
        TRY(check_wait(order->waits[i], i));
    }
    if (order->wait_count == 0 && command_count == 0) {
        return UR_RESULT_SUCCESS;
    }
    _Atomic(struct lane *) *shared = &context->members[member].own_lane;
    struct lane *lane = order->wait_count == 0 ? *shared : NULL;
    if (!lane) {
        TRY(lane_create(context->backend, context_backend_device(context, member), 0, &lane));
        context->members[member].in_use = true;
        struct lane *none = NULL;
        if (order->wait_count > 0 || !atomic_compare_exchange_strong(shared, &none, lane)) {
            retire_adopt_lane(context, lane);
            ur_result_t result = run_on_lane(lane, order, commands, command_count);
            retire_abandon_lane(context, lane);
            return result;
        }
    }
    return run_on_lane(lane, order, commands, command_count);
}
