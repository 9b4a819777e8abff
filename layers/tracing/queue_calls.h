// Times every command on the device: queues are made with profiling, and every command with an
// event. hide_timing.h keeps both from the client. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_QUEUE_CALLS_H
#define YOKE_LAYERS_TRACING_QUEUE_CALLS_H

#include "layers/tracing/timed_queue.h"

void queue_calls_before(struct call *call);
void queue_calls_before_command(struct call *call, ur_queue_handle_t handle,
                                ur_event_handle_t **event_argument);
// Puts the client's arguments back, too.
void queue_calls_after(struct call *call);

#endif
