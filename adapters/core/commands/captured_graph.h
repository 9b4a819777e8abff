// The graphs that queues are captured into. Thread-safe.
#ifndef YOKE_CORE_COMMANDS_CAPTURED_GRAPH_H
#define YOKE_CORE_COMMANDS_CAPTURED_GRAPH_H

#include "adapters/core/commands/recording.h"
#include "util/mutex.h"

struct node_indices ARRAY_OF(uint32_t);

// One enqueue. A marker has no commands.
struct captured_node {
    struct recording recording;
    ur_command_t type;
    struct node_indices predecessors; // Earlier nodes, each once.
    uint64_t capture;                 // The number of the capture that it is for.
    bool is_of_first_queue;           // The one on which that began.
    bool is_joined;                   // For the capture's end to work in.
};

struct captured_nodes ARRAY_OF(struct captured_node *);

struct destruction_callback {
    ur_exp_graph_destruction_callback_t function;
    void *data;
};

struct ur_exp_graph_handle_t_ {
    struct object object; // Each executable graph holds it.
    ur_context_handle_t context;
    uint64_t id;

    // Under graphs_lock. The first two stay as they are once a capture has ended with nodes.
    ur_device_handle_t device;
    struct captured_nodes nodes;
    struct capture *capture; // Null unless one is open.
    struct ARRAY_OF(struct destruction_callback) callbacks;
};

// Guards all graphs and captures. No other lock is taken under it.
extern struct mutex graphs_lock;

// The last drop calls the client's callbacks.
void captured_graph_drop(ur_exp_graph_handle_t graph);

void captured_node_destroy(struct captured_node *node, ur_context_handle_t context);
// Destroys each, and frees the array.
void captured_nodes_deinit(struct captured_nodes *nodes, ur_context_handle_t context);

#endif
