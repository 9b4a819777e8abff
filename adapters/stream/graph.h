// Graphs, from the descriptions that the binding makes of a plan.
#ifndef YOKE_STREAM_GRAPH_H
#define YOKE_STREAM_GRAPH_H

#include "adapters/stream/queue_stream.h"

// The stream's device is current, and the caller is the stream's submitting thread.
ur_result_t graph_launch(struct backend_graph *graph, struct queue_stream *stream);

// False unless the node is one launch that needs no more than a driver_kernel, which then points
// into it.
bool graph_node_describe(const struct graph_node *node, struct driver_kernel *kernel);

#endif
