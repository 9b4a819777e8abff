#include "adapters/core/commands/captured_graph.h"

#include "util/clock.h"
#include "util/numbers.h"

struct mutex graphs_lock;
static struct object_allocator graph_allocator = OBJECT_ALLOCATOR_OF(struct ur_exp_graph_handle_t_);

// Ids rise and differ in the whole process, whose adapters share nothing but the clock.
static uint64_t next_id(void) {
    enum {
        BACKEND_BITS = 4
    };
    static uint64_t last_time;
    SCOPED_LOCK(&graphs_lock);
    last_time = size_max(last_time + 1, clock_now());
    return last_time << BACKEND_BITS | backend_identity.kind;
}

ur_result_t core_graph_create_exp(ur_context_handle_t context, ur_exp_graph_handle_t *handle) {
    ur_exp_graph_handle_t graph = object_create(&graph_allocator, HANDLE_EXP_GRAPH);
    if (!graph) {
        return fail_out_of_memory();
    }
    object_hold(&context->object);
    graph->context = context;
    graph->id = next_id();
    *handle = graph;
    return UR_RESULT_SUCCESS;
}

void captured_node_destroy(struct captured_node *node, ur_context_handle_t context) {
    recording_deinit(&node->recording, context);
    ARRAY_DEINIT(&node->predecessors);
    free(node);
}

void captured_nodes_deinit(struct captured_nodes *nodes, ur_context_handle_t context) {
    ARRAY_FOR_EACH(node, nodes) {
        captured_node_destroy(*node, context);
    }
    ARRAY_DEINIT(nodes);
}

void captured_graph_drop(ur_exp_graph_handle_t graph) {
    if (!object_drop(&graph->object)) {
        return;
    }
    INVARIANT(!graph->capture);
    ur_context_handle_t context = graph->context;
    captured_nodes_deinit(&graph->nodes, context);
    ARRAY_FOR_EACH(callback, &graph->callbacks) {
        callback->function(callback->data);
    }
    ARRAY_DEINIT(&graph->callbacks);
    object_destroy(&graph_allocator, &graph->object);
    context_drop(context);
}

ur_result_t core_graph_set_destruction_callback_exp(ur_exp_graph_handle_t graph,
                                                    ur_exp_graph_destruction_callback_t function,
                                                    void *data) {
    SCOPED_LOCK(&graphs_lock);
    return ARRAY_PUSH(&graph->callbacks, (struct destruction_callback){function, data})
               ? UR_RESULT_SUCCESS
               : fail_out_of_memory();
}

ur_result_t core_graph_is_empty_exp(ur_exp_graph_handle_t graph, bool *is_empty) {
    SCOPED_LOCK(&graphs_lock);
    *is_empty = graph->nodes.count == 0;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_graph_get_id_exp(ur_exp_graph_handle_t graph, uint64_t *id) {
    *id = graph->id;
    return UR_RESULT_SUCCESS;
}
