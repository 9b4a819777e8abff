// YOKE_TRACE=timeline: Chrome trace events, one a line. Thread-safe once started.
#ifndef YOKE_LAYERS_TRACING_TIMELINE_H
#define YOKE_LAYERS_TRACING_TIMELINE_H

#include "layers/tracing/timed_queue.h"

// Begins a new output.
void timeline_start(void);
void timeline_add_call(const struct call *call);
// `start` is on the host's clock. The caller holds the queue's lock.
void timeline_add_command(struct timed_queue *queue, const struct command *command, uint64_t start,
                          uint64_t duration);
void timeline_end(uint64_t untimed);

#endif
