// Answers the queries that would show the client what timing its commands has changed: a queue's
// flags, an event's profiling, and reference counts. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_HIDE_TIMING_H
#define YOKE_LAYERS_TRACING_HIDE_TIMING_H

#include "layers/tracing/call.h"

void hide_timing_before(struct call *call);
// Before a call that is given these events.
void hide_timing_in_wait_list(uint32_t count, const ur_event_handle_t *events);

#endif
