// Queries about events.
#include "adapters/core/interop/native.h"
#include "adapters/core/schedule/event.h"

ur_result_t core_event_get_info(ur_event_handle_t event, ur_event_info_t query,
                                const struct reply *reply) {
    switch (query) {
    case UR_EVENT_INFO_COMMAND_QUEUE:
        return event->kind == EVENT_IMPORTED ? native_reply_event_queue(event, reply)
                                             : reply_pointer(reply, event->queue);
    case UR_EVENT_INFO_CONTEXT:
        return reply_pointer(reply, event->context);
    case UR_EVENT_INFO_COMMAND_TYPE:
        return reply_number(reply, event->type);
    case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
        TRY(event_check_not_in_graph(event));
        return reply_number(reply, event_status(event));
    case UR_EVENT_INFO_REFERENCE_COUNT:
        return reply_number(reply, object_references(&event->object));
    default:
        return reply_unsupported(query);
    }
}
