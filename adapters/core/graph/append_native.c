// Nodes that the client makes with the driver's own calls, in a draft of a graph.
#include "adapters/core/graph/command_buffer.h"

ur_result_t node_record_draft(node_t node, ur_native_handle_t draft) {
    struct backend_graph *backend;
    struct backend_device *device = node->owner->device->facts.device;
    TRY(MAKING_ROOM(backend_draft_instantiate(device, draft, &backend)));
    TRY(graph_adopt(backend, &node->native));
    return recording_add_commands(&node->recording,
                                  &(struct command){.kind = COMMAND_GRAPH, .graph = backend}, 1);
}

ur_result_t core_command_buffer_get_native_handle_exp(ur_exp_command_buffer_handle_t buffer,
                                                      ur_native_handle_t *draft) {
    SCOPED_LOCK(&buffer->lock);
    if (!buffer->draft) {
        if (buffer->nodes.count > 0 || buffer->is_finalized) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "only a new command buffer, such as the child of a native command, has a "
                        "native handle");
        }
        TRY(backend_draft_create(buffer->device->facts.device, &buffer->draft));
    }
    *draft = buffer->draft;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_command_buffer_append_native_command_exp(
    struct append *append, ur_exp_command_buffer_native_command_function_t function, void *data,
    ur_exp_command_buffer_handle_t child) {
    ur_exp_command_buffer_handle_t buffer = append->buffer;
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
    return node_record_draft(append->node, draft);
}
