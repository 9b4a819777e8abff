// The state of a capture, between capture.c, which begins and ends it, and capture_node.c. All of
// it is under graphs_lock.
#ifndef YOKE_CORE_COMMANDS_OPEN_CAPTURE_H
#define YOKE_CORE_COMMANDS_OPEN_CAPTURE_H

#include "adapters/core/commands/capture.h"
#include "adapters/core/commands/captured_graph.h"

// What a queue's order makes its next node follow.
struct captured_queue {
    ur_queue_handle_t queue;
    bool has_barrier;
    uint32_t barrier;           // The latest node that all later ones follow.
    struct node_indices latest; // Each of the queue's nodes is one of these, or comes before one.
};

struct capture {
    struct list link;
    uint64_t number; // Events and unfinished nodes have this, since they may outlive the capture.
    ur_exp_graph_handle_t graph;
    bool owns_graph; // The client gets the graph's reference at the end.
    struct ARRAY_OF(struct captured_queue) queues; // The capture began on the first.
};

// Null when it has ended.
struct capture *capture_find(uint64_t number);
// Null when the queue is not one of the capture's.
struct captured_queue *capture_find_queue(struct capture *capture, ur_queue_handle_t queue);
// The caller has made room for the queue, which is in no capture.
void capture_add_queue(struct capture *capture, struct captured_queue queue);

#endif
