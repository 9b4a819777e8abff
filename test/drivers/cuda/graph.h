// Stream capture, and graphs made node by node. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_GRAPH_H
#define YOKE_TEST_DRIVERS_CUDA_GRAPH_H

#include "test/drivers/cuda/api.h"

#include <stdbool.h>

struct operation;

// How far a stream has come in a capture, or had come when an event was recorded. Starts as {0}.
struct capture_point {
    struct recipe *recipe; // Counted.
    size_t step;           // From 1; 0 is the start.
};

bool capture_is_active(const struct capture_point *point);
// The stream on which an active point's capture began.
CUstream capture_origin(const struct capture_point *point);
// Sets `point` to `value`, or clears it when that is null.
void capture_point_set(struct capture_point *point, const struct capture_point *value);

// Takes the operation over, for a stream that is capturing.
CUresult capture_add(CUstream stream, struct operation *operation);
// Makes the stream follow an active point, and so join its capture.
CUresult capture_follow(CUstream stream, const struct capture_point *point);

// Each takes the operation over. Only a chain can be made this way, or nodes that follow none.
CUresult graph_extend(CUgraph graph, const CUgraphNode *predecessors, size_t count,
                      struct operation *operation, CUgraphNode *node);
CUresult graph_replace(CUgraphExec executable, CUgraphNode node, struct operation *operation);

#endif
