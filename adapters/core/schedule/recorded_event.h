// The event of a recorded command. It stands for the latest submission that ended with that
// command, and is complete before the first. Its own state stays EVENT_PENDING, and its queue has
// only a context. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_RECORDED_EVENT_H
#define YOKE_CORE_SCHEDULE_RECORDED_EVENT_H

#include "adapters/core/schedule/event.h"

// Null when memory ran out.
ur_event_handle_t signal_create(ur_context_handle_t context, ur_command_t type);
void signal_destroy(ur_event_handle_t signal);

// From now on the signal stands for `run`, which it holds.
void signal_follow(ur_event_handle_t signal, ur_event_handle_t run);

ur_result_t signal_wait(ur_event_handle_t signal);
ur_event_status_t signal_status(ur_event_handle_t signal);

// queue_submit, for a wait list with signals in it.
ur_result_t signal_submit_after(ur_queue_handle_t queue, const struct order *order,
                                const struct command *commands, size_t command_count);

#endif
