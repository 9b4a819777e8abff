// Graphs, from the descriptions that the binding makes of a plan.
#ifndef YOKE_STREAM_GRAPH_H
#define YOKE_STREAM_GRAPH_H

#include "adapters/stream/queue_stream.h"

// The stream's device is current, and the caller is the stream's submitting thread.
ur_result_t graph_launch(struct backend_graph *graph, struct queue_stream *stream);

#endif
