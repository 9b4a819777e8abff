#include "layers/tracing/tracing.h"

#include "layers/tracing/call.h"
#include "layers/tracing/call_list.h"
#include "layers/tracing/crash_recovery.h"
#include "layers/tracing/log_lines.h"
#include "layers/tracing/output.h"
#include "layers/tracing/print.h"
#include "layers/tracing/summary.h"
#include "layers/tracing/timed_queue.h"
#include "layers/tracing/timeline.h"
#include "layers/tracing/xpti.h"
#include "util/clock.h"
#include "util/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A bit of SYCL_UR_TRACE.
#define SYCL_TRACES_CALLS 2

struct tracing tracing;
static atomic_bool has_gateway;

// The files and the locks belong to the parent.
static bool is_forked_child;

static void leave_trace_to_parent(void) {
    is_forked_child = true;
    tracing.mode = TRACE_OFF;
    output_disown();
    crash_recovery_disown();
}

static void start_trace(const char *loader_folder) {
    struct trace_request request;
    const char *text = setting_text(SETTING_YOKE_TRACE);
    if (!trace_request_parse(text, &request)) {
        setting_complain(SETTING_YOKE_TRACE, "ignoring \"%s\"; use " TRACE_REQUEST_FORMS, text);
    }
    if (request.mode == TRACE_OFF || is_forked_child) {
        return;
    }
    if (tracing.origin == 0) {
        tracing.origin = clock_now();
        pthread_atfork(NULL, NULL, leave_trace_to_parent);
    }
    enum output_opening opening = output_open(&request);
    if (opening == OUTPUT_FAILED) {
        return;
    }
    if (request.mode == TRACE_SUMMARY) {
        summary_start(request.file.length > 0);
    } else if (opening == OUTPUT_NEW && request.mode == TRACE_CALLS) {
        call_list_start();
    } else if (opening == OUTPUT_NEW) {
        timeline_start();
    }
    // With no folder, a program of that name in the current one would be run.
    if (request.mode == TRACE_TIMELINE && loader_folder && loader_folder[0]) {
        crash_recovery_start(loader_folder);
    }
    tracing.mode = request.mode;
}

// Also runs for a program that exits without teardown, when the drivers may be gone.
static void end_trace(void) {
    enum trace_mode mode = atomic_exchange(&tracing.mode, TRACE_OFF);
    if (mode == TRACE_SUMMARY) {
        summary_end(timed_queues_take_untimed());
    } else if (mode == TRACE_TIMELINE) {
        timeline_end(timed_queues_take_untimed());
    }
}

static void end_trace_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    end_trace();
}

// The gateway's client does not link to the loader, so its destructor may come later, with calls.
// A handler that is added now runs after that.
__attribute__((destructor)) static void unload(void) {
    if (!has_gateway || on_exit(end_trace_at_exit, NULL) != 0) {
        end_trace();
    }
}

// A libsycl's own loader has a layer of this name too, which sees each call first.
static bool is_behind_oneapis_layer(const struct layer_request *request) {
    const char *sycl_trace = getenv("SYCL_UR_TRACE");
    return request->oneapi_loader &&
           (strstr(setting_text(SETTING_UR_ENABLE_LAYERS), "UR_LAYER_TRACING") ||
            (sycl_trace && strtol(sycl_trace, NULL, 10) & SYCL_TRACES_CALLS));
}

static void add_client(const struct layer_request *request) {
    if (request->gateway) {
        has_gateway = true;
    }
}

static ur_result_t start(const struct layer_request *request, const struct api_table *next,
                         const struct api_table **table) {
    bool is_named = request->names != 0;
    tracing.next = next;
    print_set_releases(request->release_at);
    add_client(request);
    bool is_behind = is_behind_oneapis_layer(request);
    tracing.notifies_xpti = is_named && !is_behind && xpti_start(request);
    // A subscriber such as sycl-trace prints the calls itself.
    bool has_subscribers = tracing.notifies_xpti || (is_behind && xpti_is_asked_for());
    tracing.logs_lines =
        !(is_behind && log_lines_are_oneapis()) && log_lines_start(is_named && !has_subscribers);
    start_trace(request->loader_folder);
    if (tracing.logs_lines || tracing.notifies_xpti || tracing.mode != TRACE_OFF) {
        *table = &tracing_table;
    }
    return UR_RESULT_SUCCESS;
}

static void stop(void) {
    if (tracing.mode != TRACE_OFF) {
        timed_queues_release_events();
    }
    end_trace();
    if (tracing.notifies_xpti) {
        xpti_stop();
    }
}

const struct layer tracing_layer = {
    .names = (const char *const[]){"UR_LAYER_TRACING", NULL},
    .start = start,
    .stop = stop,
    .add_client = add_client,
};
