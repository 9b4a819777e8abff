// Graphs, from the descriptions that the binding makes of a plan.
#ifndef YOKE_STREAM_GRAPH_H
#define YOKE_STREAM_GRAPH_H

#include "adapters/stream/track.h"

// For binding_describe_plan. Gives the new part's place, which holds null and lasts until the next
// call, or null when memory ran out.
struct driver_graph **graph_add_part(struct text *parts);

// The track's device is current, and the caller is the track's submitting thread.
ur_result_t graph_launch(struct backend_graph *graph, struct track *track);

#endif
