// For a backend whose driver has no graphs.
#include "adapters/backend/graph.h"

#include "util/error.h"

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "the %s adapter replays command buffers, and has no native form of them",
                backend_identity.name);
}

bool backend_has_graphs(void) {
    return false;
}

ur_result_t backend_graph_create(struct backend_device *device, const struct graph_plan *plan,
                                 struct backend_graph **graph) {
    (void)device;
    (void)plan;
    *graph = NULL;
    return refuse();
}

ur_result_t backend_graph_update(struct backend_graph *graph, const struct graph_plan *plan) {
    (void)graph;
    (void)plan;
    return refuse();
}

void backend_graph_destroy(struct backend_graph *graph) {
    (void)graph;
}

ur_result_t backend_draft_create(struct backend_device *device, ur_native_handle_t *draft) {
    (void)device;
    *draft = 0;
    return refuse();
}

void backend_draft_destroy(struct backend_device *device, ur_native_handle_t draft) {
    (void)device;
    (void)draft;
}

ur_result_t backend_draft_instantiate(struct backend_device *device, ur_native_handle_t draft,
                                      struct backend_graph **graph) {
    (void)device;
    (void)draft;
    *graph = NULL;
    return refuse();
}
