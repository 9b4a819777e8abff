// From a command buffer's nodes to what a run submits.
#include "adapters/core/graph/command_buffer.h"
#include "util/log.h"

#include <stdlib.h>

static void destroy_graph(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    struct graph *graph = CONTAINER_OF(retired, struct graph, retired);
    backend_graph_destroy(graph->backend);
    free(graph);
}

void graph_retire(ur_context_handle_t context, struct graph *graph) {
    if (graph) {
        retire(context, &graph->retired);
    }
}

ur_result_t graph_adopt(struct backend_graph *backend, struct graph **graph) {
    *graph = malloc(sizeof **graph);
    if (!*graph) {
        backend_graph_destroy(backend);
        return fail_out_of_memory();
    }
    **graph = (struct graph){backend, {.end = destroy_graph}};
    return UR_RESULT_SUCCESS;
}

static ur_result_t realize(ur_exp_command_buffer_handle_t buffer, const struct graph_plan *plan) {
    if (buffer->graph && backend_graph_update(buffer->graph->backend, plan) == UR_RESULT_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    graph_retire(buffer->context, buffer->graph);
    buffer->graph = NULL;
    struct backend_graph *backend;
    if (backend_graph_create(buffer->device->facts.device, plan, &backend) != UR_RESULT_SUCCESS) {
        log_info("a command buffer will be replayed: %s", error_last()->message);
        return UR_RESULT_SUCCESS;
    }
    return graph_adopt(backend, &buffer->graph);
}

static ur_result_t make_graph(ur_exp_command_buffer_handle_t buffer) {
    SCOPED_ARRAY struct ARRAY_OF(struct graph_node) nodes = {0};
    ARRAY_FOR_EACH(node, &buffer->nodes) {
        const struct commands *commands = &(*node)->recording.commands;
        ARRAY_PUSH(&nodes, (struct graph_node){commands->items, commands->count,
                                               (*node)->predecessors.items,
                                               (uint32_t)(*node)->predecessors.count});
    }
    struct graph_plan plan = {nodes.items, (uint32_t)nodes.count};
    return nodes.failed ? fail_out_of_memory() : realize(buffer, &plan);
}

ur_result_t command_buffer_prepare(ur_exp_command_buffer_handle_t buffer) {
    ASSERT_LOCKED(&buffer->lock);
    if (buffer->is_prepared) {
        return UR_RESULT_SUCCESS;
    }
    ARRAY_DEINIT(&buffer->commands);
    ARRAY_DEINIT(&buffer->uses);
    ARRAY_FOR_EACH(node, &buffer->nodes) {
        ARRAY_FOR_EACH(command, &(*node)->recording.commands) {
            ARRAY_PUSH(&buffer->commands, *command);
        }
        ARRAY_FOR_EACH(use, &(*node)->recording.uses) {
            TRY(replica_uses_add(&buffer->uses, *use));
        }
    }
    if (buffer->commands.failed) {
        return fail_out_of_memory();
    }
    // A graph of one command is no faster than the command, and none has an event inside it.
    if (backend_has_graphs() && !buffer->has_events &&
        (buffer->graph || buffer->commands.count > 1)) {
        TRY(make_graph(buffer));
    }
    buffer->is_prepared = true;
    return UR_RESULT_SUCCESS;
}
