// Waiting for events, and reading their times.
#include "adapters/level_zero/event.h"

#include "util/clock.h"
#include "util/numbers.h"

ur_result_t wait_list_add(struct wait_list *list, struct backend_event *event) {
    if (!ARRAY_RESERVE(&list->events, 1) || !ARRAY_PUSH(&list->handles, event->handle)) {
        return fail_out_of_memory();
    }
    ARRAY_PUSH(&list->events, event_hold(event));
    return UR_RESULT_SUCCESS;
}

void wait_list_clear(struct wait_list *list) {
    while (list->events.count > 0) {
        backend_event_release(list->events.items[--list->events.count]);
    }
    list->handles.count = 0;
}

void wait_list_deinit(struct wait_list *list) {
    wait_list_clear(list);
    ARRAY_DEINIT(&list->events);
    ARRAY_DEINIT(&list->handles);
}

ur_result_t event_observe_list(ze_command_list_handle_t list, struct observations *observations,
                               struct backend_event **event) {
    TRY(event_import(NULL, false, event));
    (*event)->observed_list = list;
    (*event)->observations = observations;
    (*event)->observation = ++observations->made;
    return UR_RESULT_SUCCESS;
}

// One answer serves all earlier observations, for the client may destroy a list that was idle.
static ze_result_t look_at_list(const struct backend_event *event, uint64_t timeout) {
    struct observations *observations = event->observations;
    uint64_t passed = observations->passed;
    if (passed >= event->observation) {
        return ZE_RESULT_SUCCESS;
    }
    uint64_t made = observations->made;
    ze_result_t result = ze.CommandListHostSynchronize(event->observed_list, timeout);
    while (result == ZE_RESULT_SUCCESS && passed < made &&
           !atomic_compare_exchange_weak(&observations->passed, &passed, made)) {
    }
    return result;
}

// Gives the driver's word on the event, after waiting up to `timeout` nanoseconds for it.
static ze_result_t look(struct backend_event *event, uint64_t timeout) {
    if (atomic_load_explicit(&event->ended, memory_order_acquire)) {
        return ZE_RESULT_SUCCESS;
    }
    if (event->observed_list != NULL) {
        return look_at_list(event, timeout);
    }
    uint64_t asked = event->timed ? clock_now() : 0;
    ze_result_t result = timeout == 0 ? ze.EventQueryStatus(event->handle)
                                      : ze.EventHostSynchronize(event->handle, timeout);
    if (result == ZE_RESULT_SUCCESS) {
        if (event->timed) {
            atomic_store_explicit(&event->ended_time, clock_now(), memory_order_relaxed);
        }
        atomic_store_explicit(&event->ended, true, memory_order_release);
    } else if (result == ZE_RESULT_NOT_READY) {
        atomic_store_explicit(&event->unfinished_time, asked, memory_order_relaxed);
    }
    return result;
}

bool event_has_ended(struct backend_event *event) {
    return look(event, 0) == ZE_RESULT_SUCCESS;
}

ur_result_t backend_event_wait(struct backend_event *event) {
    TRY(event_start(event));
    // A long wait for timed work is taken in parts, to keep count of the device counter's turns.
    uint64_t timeout = event->timed ? device_clock_horizon(&event->device->clock) : UINT64_MAX;
    ze_result_t result = ZE_RESULT_NOT_READY;
    while (result == ZE_RESULT_NOT_READY) {
        result = look(event, timeout);
    }
    return library_check("zeEventHostSynchronize", result);
}

ur_result_t backend_event_status(struct backend_event *event, ur_event_status_t *status) {
    TRY(event_start(event));
    ze_result_t result = look(event, 0);
    if (result != ZE_RESULT_NOT_READY) {
        TRY(library_check("zeEventQueryStatus", result));
    }
    *status = result == ZE_RESULT_SUCCESS ? UR_EVENT_STATUS_COMPLETE : UR_EVENT_STATUS_SUBMITTED;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_times(struct backend_event *event, uint64_t *start, uint64_t *end) {
    if (!event->timed) {
        return fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE, "the work was not timed");
    }
    const struct backend_event *opening = event->first != NULL ? event->first : event;
    ze_kernel_timestamp_result_t last = {0};
    TRY(ZE(EventQueryKernelTimestamp, event->handle, &last));
    ze_kernel_timestamp_result_t first = last;
    if (opening != event) {
        TRY(ZE(EventQueryKernelTimestamp, opening->handle, &first));
    }
    struct device_clock clock;
    TRY(device_read_clock(event->device, &clock));
    uint64_t span = device_clock_span(&clock, first.global.kernelStart, last.global.kernelEnd);
    uint64_t earliest_start = size_max(event->submit_time, atomic_load(&opening->unstarted_time));
    uint64_t earliest_end = size_max(earliest_start + span, atomic_load(&event->unfinished_time));
    uint64_t latest_end = size_min(atomic_load(&event->ended_time), clock_now());
    uint64_t ended = device_clock_time(&clock, last.global.kernelEnd, earliest_end);
    if (!device_clock_is_within_a_turn(&clock, ended, latest_end) ||
        (!event->is_marker &&
         !device_clock_is_within_a_turn(&clock, earliest_start, ended - span))) {
        return fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                    "the device's counter may have gone round while the work ran, which it does "
                    "in %.1f seconds",
                    4e-9 * (double)device_clock_horizon(&clock));
    }
    // Drift between the clocks must not put the work in the future, or before its submission.
    struct period estimate = {ended - span, ended};
    uint64_t last_tick = device_clock_count(&clock, ended);
    uint64_t ticks = device_clock_ticks(&clock, first.global.kernelStart, last.global.kernelEnd);
    SCOPED_LOCK(&event->device->clock_lock);
    struct period placed =
        time_order_place(&event->device->time_order, (struct period){last_tick - ticks, last_tick},
                         estimate, (struct period){event->submit_time, latest_end});
    *start = placed.start;
    *end = placed.end;
    return UR_RESULT_SUCCESS;
}
