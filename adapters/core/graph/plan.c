// From a command buffer's nodes to what a run submits, and nodes in the driver's own form.
#include "adapters/core/graph/command_buffer.h"
#include "adapters/core/storage/claim.h"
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

// Takes the backend's graph over, also when it fails.
static ur_result_t adopt(struct backend_graph *backend, struct graph **graph) {
    *graph = malloc(sizeof **graph);
    if (!*graph) {
        backend_graph_destroy(backend);
        return fail_out_of_memory();
    }
    **graph = (struct graph){backend, {.end = destroy_graph}};
    return UR_RESULT_SUCCESS;
}

static size_t count_commands(const struct text *commands) {
    return commands->size / sizeof(struct command);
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
    return adopt(backend, &buffer->graph);
}

static ur_result_t make_graph(ur_exp_command_buffer_handle_t buffer) {
    struct text nodes = {0};
    TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
        const struct text *commands = &(*node)->recording.commands;
        const struct text *predecessors = &(*node)->predecessors;
        struct graph_node planned = {(void *)commands->data, count_commands(commands),
                                     (void *)predecessors->data,
                                     predecessors->size / sizeof(uint32_t)};
        text_append(&nodes, &planned, sizeof planned);
    }
    struct graph_plan plan = {(void *)nodes.data, nodes.size / sizeof(struct graph_node)};
    ur_result_t result = nodes.failed ? fail_out_of_memory() : realize(buffer, &plan);
    text_deinit(&nodes);
    return result;
}

ur_result_t command_buffer_prepare(ur_exp_command_buffer_handle_t buffer) {
    if (buffer->is_prepared) {
        return UR_RESULT_SUCCESS;
    }
    text_deinit(&buffer->commands);
    text_deinit(&buffer->uses);
    TEXT_FOR_EACH(node_t, node, &buffer->nodes) {
        const struct text *commands = &(*node)->recording.commands;
        if (commands->size > 0) {
            text_append(&buffer->commands, commands->data, commands->size);
        }
        TEXT_FOR_EACH(struct replica_use, use, &(*node)->recording.uses) {
            TRY(replica_uses_add(&buffer->uses, *use));
        }
    }
    if (buffer->commands.failed) {
        return fail_out_of_memory();
    }
    // A graph of one command is no faster than the command, and none has an event inside it.
    if (backend_has_graphs() && !buffer->has_signals &&
        (buffer->graph || count_commands(&buffer->commands) > 1)) {
        TRY(make_graph(buffer));
    }
    buffer->is_prepared = true;
    return UR_RESULT_SUCCESS;
}

static ur_result_t record_draft(node_t node, ur_native_handle_t draft) {
    struct backend_graph *backend;
    struct backend_device *device = node->owner->device->facts.device;
    ur_result_t result = backend_draft_instantiate(device, draft, &backend);
    if (memory_make_room(result)) {
        result = backend_draft_instantiate(device, draft, &backend);
    }
    TRY(result);
    TRY(adopt(backend, &node->native));
    return recording_add_commands(&node->recording,
                                  &(struct command){.kind = COMMAND_GRAPH, .graph = backend}, 1);
}

ur_result_t command_buffer_append_draft(ur_exp_command_buffer_handle_t buffer,
                                        ur_native_handle_t draft,
                                        const struct placement *placement) {
    node_t node;
    TRY(node_create(buffer, &node));
    return node_append(node, placement, record_draft(node, draft));
}

static ur_result_t find_draft(ur_exp_command_buffer_handle_t buffer, ur_native_handle_t *draft) {
    if (!buffer->draft) {
        if (buffer->nodes.size > 0 || buffer->is_finalized) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "only a new command buffer, such as the child of a native command, has a "
                        "native handle");
        }
        TRY(backend_draft_create(buffer->device->facts.device, &buffer->draft));
    }
    *draft = buffer->draft;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_get_native_handle_exp(ur_exp_command_buffer_handle_t buffer,
                                                      ur_native_handle_t *native) {
    mutex_lock(&buffer->lock);
    ur_result_t result = find_draft(buffer, native);
    mutex_unlock(&buffer->lock);
    return result;
}

ur_result_t core_command_buffer_append_native_command_exp(
    ur_exp_command_buffer_handle_t buffer, ur_exp_command_buffer_native_command_function_t function,
    void *data, ur_exp_command_buffer_handle_t child, uint32_t sync_count,
    const ur_exp_command_buffer_sync_point_t *syncs,
    ur_exp_command_buffer_sync_point_t *sync_point) {
    if (!backend_has_graphs()) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "%s has no native form of command buffers to add a native command to",
                    buffer->device->facts.name);
    }
    if (!child || child == buffer || child->device != buffer->device) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "a native command needs a child: another command buffer of the same device");
    }
    ur_native_handle_t draft;
    TRY(core_command_buffer_get_native_handle_exp(child, &draft));
    function(data);
    return command_buffer_append_draft(
        buffer, draft,
        &(struct placement){.sync_count = sync_count, .syncs = syncs, .sync_point = sync_point});
}
