#include "layers/tracing/call.h"

#include "layers/tracing/allocations.h"
#include "layers/tracing/call_list.h"
#include "layers/tracing/hide_timing.h"
#include "layers/tracing/kernels.h"
#include "layers/tracing/log_lines.h"
#include "layers/tracing/queue_calls.h"
#include "layers/tracing/summary.h"
#include "layers/tracing/timeline.h"
#include "layers/tracing/xpti.h"
#include "util/clock.h"

static bool times_devices(const struct call *call) {
    return call->mode == TRACE_SUMMARY || call->mode == TRACE_TIMELINE;
}

static void announce(struct call *call, ur_function_t function, void *params) {
    call->function = function;
    call->mode = atomic_load_explicit(&tracing.mode, memory_order_relaxed);
    call->params = params;
    call->is_answered = false;
    call->queue = NULL;
    if (tracing.notifies_xpti) {
        xpti_begin(call);
    }
    if (tracing.logs_lines) {
        log_lines_begin(call);
    }
}

void call_begin(struct call *call, ur_function_t function, void *params) {
    announce(call, function, params);
    if (times_devices(call)) {
        queue_calls_before(call);
        hide_timing_before(call);
        allocations_before(call);
    }
    call->begin = clock_now();
}

void call_begin_command(struct call *call, ur_function_t function, void *params,
                        ur_queue_handle_t queue, uint32_t wait_count,
                        const ur_event_handle_t *wait_list, ur_event_handle_t **event_argument) {
    announce(call, function, params);
    if (times_devices(call)) {
        allocations_before(call);
        hide_timing_in_wait_list(wait_count, wait_list);
        queue_calls_before_command(call, queue, event_argument);
    }
    call->begin = clock_now();
}

ur_result_t call_end(struct call *call, ur_result_t result) {
    call->end = clock_now();
    call->result = result;
    if (call->mode != TRACE_OFF) {
        kernels_after(call);
    }
    if (times_devices(call)) {
        allocations_after(call);
        queue_calls_after(call);
    }
    if (call->mode == TRACE_SUMMARY) {
        summary_add_call(call);
    } else if (call->mode == TRACE_TIMELINE) {
        timeline_add_call(call);
    } else if (call->mode == TRACE_CALLS) {
        call_list_add(call);
    }
    if (tracing.notifies_xpti) {
        xpti_end(call);
    }
    if (tracing.logs_lines) {
        log_lines_end(call);
    }
    return call->result;
}
