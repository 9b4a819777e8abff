// When an event's command was submitted, began and ended.
#include "adapters/core/schedule/event.h"
#include "util/numbers.h"
#include "util/time_order.h"

// Guards the next, and the start and end times of all events.
static struct mutex times_lock;
static struct time_order order;

void event_start_at(ur_event_handle_t event, ur_event_handle_t marker) {
    INVARIANT(event->kind == EVENT_SUBMITTED && !event->start_marker);
    object_hold(&marker->object);
    event->start_marker = marker;
    event->submit_time = marker->submit_time;
}

static ur_result_t read_times(ur_event_handle_t event, uint64_t *start, uint64_t *end) {
    mutex_lock(&times_lock);
    *start = event->start_time;
    *end = event->end_time;
    mutex_unlock(&times_lock);
    if (*start != 0) {
        return UR_RESULT_SUCCESS;
    }
    TRY(event_wait(event));
    TRY(backend_event_times(event->backend, start, end));
    if (event->start_marker) {
        uint64_t unused;
        TRY(backend_event_times(event->start_marker->backend, &unused, start));
    }

    mutex_lock(&times_lock);
    if (event->start_time == 0) {
        struct period given = {*start, size_max(*start, *end)};
        struct period placed =
            time_order_place(&order, given, given, (struct period){event->submit_time, UINT64_MAX});
        event->start_time = placed.start;
        event->end_time = placed.end;
    }
    *start = event->start_time;
    *end = event->end_time;
    mutex_unlock(&times_lock);
    return UR_RESULT_SUCCESS;
}

static ur_result_t reply_latest_times(ur_event_handle_t reusable, ur_profiling_info_t query,
                                      const struct reply *reply) {
    ur_event_handle_t barrier = event_hold_submitted(reusable);
    if (!barrier) {
        return fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                    "no barrier has signalled the event");
    }
    ur_result_t result = core_event_get_profiling_info(barrier, query, reply);
    event_drop(barrier);
    return result;
}

ur_result_t core_event_get_profiling_info(ur_event_handle_t event, ur_profiling_info_t query,
                                          const struct reply *reply) {
    if (event->is_reusable) {
        return reply_latest_times(event, query, reply);
    }
    TRY(event_check_not_in_graph(event));
    if (event->submit_time == 0) {
        return fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                    "the event's queue was made without UR_QUEUE_FLAG_PROFILING_ENABLE");
    }
    uint64_t start;
    uint64_t end;
    switch (query) {
    case UR_PROFILING_INFO_COMMAND_QUEUED:
    case UR_PROFILING_INFO_COMMAND_SUBMIT:
        return reply_number(reply, event->submit_time);
    case UR_PROFILING_INFO_COMMAND_START:
    case UR_PROFILING_INFO_COMMAND_END:
    case UR_PROFILING_INFO_COMMAND_COMPLETE:
        TRY(read_times(event, &start, &end));
        // A timestamp is one moment.
        if (event->type == UR_COMMAND_TIMESTAMP_RECORDING_EXP) {
            start = end;
        }
        return reply_number(reply, query == UR_PROFILING_INFO_COMMAND_START ? start : end);
    default:
        return reply_unsupported(query);
    }
}
