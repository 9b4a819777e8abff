// Refusing the event of a command that was captured in a graph.
#include "adapters/core/schedule/event.h"

ur_result_t event_refuse_in_graph(void) {
    return fail(UR_RESULT_ERROR_GRAPH_INTERNAL_EVENT,
                "the event is of a captured command, and only orders other commands of that "
                "capture; urEnqueueGraphExp gives an event for each run");
}

ur_result_t event_check_not_in_graph(ur_event_handle_t event) {
    enum event_kind kind = event->kind;
    ur_event_handle_t latest = kind == EVENT_RECORDED ? event_hold_submitted(event) : NULL;
    if (latest) {
        kind = latest->kind;
        event_drop(latest);
    }
    return kind == EVENT_IN_GRAPH ? event_refuse_in_graph() : UR_RESULT_SUCCESS;
}
