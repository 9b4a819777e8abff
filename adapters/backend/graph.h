// The backend interface: commands that the driver takes once and runs many times. Where the
// driver has no such thing, core submits the commands anew for each run.
#ifndef YOKE_BACKEND_GRAPH_H
#define YOKE_BACKEND_GRAPH_H

#include "adapters/backend/command.h"

// Commands that run one after another, once some earlier nodes have ended. There may be none.
struct graph_node {
    const struct command *commands;
    size_t command_count;
    const uint32_t *predecessors;
    uint32_t predecessor_count;
    bool is_changed; // Since the graph was made or updated.
};

// Nothing that it points to outlives the call, apart from the memory that commands work on.
struct graph_plan {
    const struct graph_node *nodes;
    uint32_t node_count;
    bool is_updatable;
};

// Optional feature graph: "replays command buffers, and has no native form of them".

bool backend_has_graphs(void);
// Whether a plan may have the command. Core runs any other between two graphs.
bool backend_graph_takes(struct backend_device *device, const struct command *command);

// COMMAND_GRAPH runs the result on any queue of the device. Core never lets two runs overlap.
// UNSUPPORTED_FEATURE for a plan that the driver cannot take.
ur_result_t backend_graph_create(struct backend_device *device, const struct graph_plan *plan,
                                 struct backend_graph **graph);
// Changes later runs, and none that is submitted already. After a failure, which is no more than
// the driver's wish for a new graph, this one is not submitted again.
ur_result_t backend_graph_update(struct backend_graph *graph, const struct graph_plan *plan);
void backend_graph_destroy(struct backend_graph *graph);

// A draft is the driver's own description of a graph, empty at first, for the client to add to.
ur_result_t backend_draft_create(struct backend_device *device, ur_native_handle_t *draft);
void backend_draft_destroy(struct backend_device *device, ur_native_handle_t draft);
// A graph of what the draft holds now.
ur_result_t backend_draft_instantiate(struct backend_device *device, ur_native_handle_t draft,
                                      struct backend_graph **graph);

#endif
