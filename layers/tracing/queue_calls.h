// Times every command on the device: queues are made with profiling, and every command with an
// event. disguise.h keeps both from the client. Thread-safe.
#ifndef YOKE_LAYERS_TRACING_QUEUE_CALLS_H
#define YOKE_LAYERS_TRACING_QUEUE_CALLS_H

#include "layers/tracing/timed_queue.h"

void queues_before(struct call *call);
void queues_before_command(struct call *call, ur_queue_handle_t handle,
                           ur_event_handle_t **event_argument);
// Puts the client's arguments back, too.
void queues_after(struct call *call);

// A record lasts past its queue's release, since the queue's events do. Null for any other handle.
struct queue *queues_find(ur_queue_handle_t handle);
// Goes through all records, from null to null.
struct queue *queues_next(struct queue *queue);

// Releases every event that the layer holds.
void queues_let_go(void);
// How many commands have had no times since the last call. Calls no adapter.
uint64_t queues_take_untimed(void);

#endif
