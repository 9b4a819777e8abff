// Executable graphs. Each is a command buffer with its own copy of a captured graph's commands,
// since a backend may write to a launch as it submits it.
#include "adapters/core/commands/captured_graph.h"
#include "adapters/core/graph/command_buffer.h"

struct ur_exp_executable_graph_handle_t_ {
    struct object object;
    ur_exp_graph_handle_t graph; // Held. It keeps what the commands use.
    ur_exp_command_buffer_handle_t buffer;
};

static struct object_allocator executable_allocator =
    OBJECT_ALLOCATOR_OF(struct ur_exp_executable_graph_handle_t_);

static ur_result_t copy_commands(struct recording *to, const struct recording *from) {
    ARRAY_FOR_EACH(use, &from->uses) {
        TRY(replica_uses_add(&to->uses, *use));
    }
    return recording_add_commands(to, from->commands.items, from->commands.count);
}

static ur_result_t fill(ur_exp_command_buffer_handle_t buffer, ur_exp_graph_handle_t graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct captured_node *node = graph->nodes.items[i];
        struct append append = {.buffer = buffer,
                                .sync_count = (uint32_t)node->predecessors.count,
                                .syncs = node->predecessors.items};
        TRY(append_begin(&append));
        TRY(append_end(&append, copy_commands(append.target.recording, &node->recording)));
    }
    return core_command_buffer_finalize_exp(buffer);
}

static ur_result_t check_complete(ur_exp_graph_handle_t graph) {
    SCOPED_LOCK(&graphs_lock);
    if (graph->capture) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION, "the graph's capture has not ended");
    }
    return graph->nodes.count > 0
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_ARGUMENT, "the graph has no commands");
}

ur_result_t core_graph_instantiate_graph_exp(ur_exp_graph_handle_t graph,
                                             ur_exp_executable_graph_handle_t *handle) {
    TRY(check_complete(graph));
    ur_exp_command_buffer_handle_t buffer;
    TRY(core_command_buffer_create_exp(graph->context, graph->device,
                                       &(ur_exp_command_buffer_desc_t){0}, &buffer));
    ur_result_t result = fill(buffer, graph);
    ur_exp_executable_graph_handle_t executable =
        result == UR_RESULT_SUCCESS
            ? object_create(&executable_allocator, HANDLE_EXP_EXECUTABLE_GRAPH)
            : NULL;
    if (!executable) {
        core_command_buffer_release_exp(buffer);
        return result == UR_RESULT_SUCCESS ? fail_out_of_memory() : result;
    }
    object_hold(&graph->object);
    executable->graph = graph;
    executable->buffer = buffer;
    *handle = executable;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_enqueue_graph_exp(struct target *target,
                                   ur_exp_executable_graph_handle_t executable) {
    ur_exp_graph_handle_t graph = executable->graph;
    if (target->context != graph->context || target->device != graph->device) {
        return fail(UR_RESULT_ERROR_INVALID_QUEUE,
                    "the queue is not of the context and device that the graph was captured on");
    }
    return core_enqueue_command_buffer_exp(target, executable->buffer);
}

static void drop_graph(ur_event_handle_t run, ur_execution_info_t status, void *graph) {
    (void)run, (void)status;
    captured_graph_drop(graph);
}

// The graph's callbacks free what its host tasks and copies use, so they come after the last run.
static void drop_graph_after(ur_event_handle_t run, ur_exp_graph_handle_t graph) {
    if (core_event_set_callback(run, UR_EXECUTION_INFO_COMPLETE, drop_graph, graph) !=
        UR_RESULT_SUCCESS) {
        (void)event_wait(run);
        captured_graph_drop(graph);
    }
}

ur_result_t core_graph_executable_graph_destroy_exp(ur_exp_executable_graph_handle_t executable) {
    if (!object_release(&executable->object)) {
        return UR_RESULT_SUCCESS;
    }
    ur_exp_graph_handle_t graph = executable->graph;
    ur_event_handle_t run = executable->buffer->last_run;
    executable->buffer->last_run = NULL;
    core_command_buffer_release_exp(executable->buffer);
    object_destroy(&executable_allocator, &executable->object);
    if (run) {
        drop_graph_after(run, graph);
        event_drop(run);
    } else {
        captured_graph_drop(graph);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_graph_get_native_handle_exp(ur_exp_graph_handle_t graph,
                                             ur_native_handle_t *native) {
    (void)graph, (void)native;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "Yoke captures the commands itself, so no driver has this graph");
}

ur_result_t
core_graph_executable_graph_get_native_handle_exp(ur_exp_executable_graph_handle_t executable,
                                                  ur_native_handle_t *native) {
    (void)executable, (void)native;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "an executable graph is a command buffer, which no one object of a driver's "
                "stands for");
}
