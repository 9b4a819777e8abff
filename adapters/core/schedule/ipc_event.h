// Reusable events that processes share. No driver knows of them: a host task ends a signal in
// shared memory, where other processes wait for it on the host. So every adapter has them, and a
// process that dies leaves no device waiting. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_IPC_EVENT_H
#define YOKE_CORE_SCHEDULE_IPC_EVENT_H

#include "adapters/core/schedule/event.h"

// Makes a new reusable event one that other processes can open.
ur_result_t ipc_event_share(ur_event_handle_t event);
// For its last drop.
void ipc_event_forget(ur_event_handle_t event);

// From now on the event stands for the barrier, in every process.
ur_result_t ipc_event_signal(ur_event_handle_t event, ur_event_handle_t barrier);

// Each takes any event. False unless it is shared, and its latest signal came through another
// handle; else that signal's outcome is set. The first waits for it.
bool ipc_event_wait_for_other(ur_event_handle_t event, ur_result_t *result);
bool ipc_event_status_of_other(ur_event_handle_t event, ur_event_status_t *status);

// A lost device runs no host task. This tells those who wait for one.
void ipc_events_publish_failures(void);

#endif
