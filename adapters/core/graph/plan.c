// From a command buffer's nodes to what a run submits.
#include "adapters/core/graph/command_buffer.h"
#include "adapters/core/schedule/pending_tasks.h"
#include "util/log.h"

#include <stdlib.h>

static void destroy_graph(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    struct graph *graph = CONTAINER_OF(retired, struct graph, retired);
    backend_graph_destroy(graph->backend);
    if (graph->writes_pageable_memory) {
        pending_tasks_remove_graph();
    }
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
    **graph = (struct graph){.backend = backend, .retired = {.end = destroy_graph}};
    return UR_RESULT_SUCCESS;
}

static bool writes_pageable_memory(node_t node) {
    return writes_pageable(node->owner->context->backend, node->recording.commands.items,
                           node->recording.commands.count);
}

static ur_result_t realize(ur_exp_command_buffer_handle_t buffer, struct node_range *range,
                           const struct graph_plan *plan) {
    if (range->graph && backend_graph_update(range->graph->backend, plan) == UR_RESULT_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    graph_retire(buffer->context, range->graph);
    range->graph = NULL;
    struct backend_graph *backend;
    if (backend_graph_create(buffer->device->facts.device, plan, &backend) != UR_RESULT_SUCCESS) {
        log_info("%u nodes of a command buffer will be replayed: %s", plan->node_count,
                 error_last()->message);
        return UR_RESULT_SUCCESS;
    }
    TRY(graph_adopt(backend, &range->graph));
    for (uint32_t i = range->first; i < range->end; i++) {
        range->graph->writes_pageable_memory |= writes_pageable_memory(buffer->nodes.items[i]);
    }
    if (range->graph->writes_pageable_memory) {
        pending_tasks_add_graph();
    }
    return UR_RESULT_SUCCESS;
}

// Ranges run one after another, so a node names only the predecessors within its own.
static ur_result_t make_graph(ur_exp_command_buffer_handle_t buffer, struct node_range *range) {
    SCOPED_ARRAY struct ARRAY_OF(struct graph_node) nodes = {0};
    SCOPED_ARRAY struct ARRAY_OF(uint32_t) predecessors = {0};
    for (uint32_t i = range->first; i < range->end; i++) {
        node_t node = buffer->nodes.items[i];
        struct graph_node planned = {.commands = node->recording.commands.items,
                                     .command_count = node->recording.commands.count,
                                     .is_changed = !node->is_prepared};
        ARRAY_FOR_EACH(earlier, &node->predecessors) {
            if (*earlier >= range->first) {
                ARRAY_PUSH(&predecessors, *earlier - range->first);
                planned.predecessor_count++;
            }
        }
        ARRAY_PUSH(&nodes, planned);
    }
    if (nodes.failed || predecessors.failed) {
        return fail_out_of_memory();
    }
    size_t used = 0;
    ARRAY_FOR_EACH(node, &nodes) {
        node->predecessors = predecessors.items ? predecessors.items + used : NULL;
        used += node->predecessor_count;
    }
    return realize(
        buffer, range,
        &(struct graph_plan){nodes.items, (uint32_t)nodes.count, buffer->description.isUpdatable});
}

static bool fits_a_graph(node_t node) {
    ARRAY_FOR_EACH(command, &node->recording.commands) {
        if (!backend_graph_takes(node->owner->device->facts.device, command)) {
            return false;
        }
    }
    return true;
}

// Outside a graph, a GPU's driver keeps the caller of a copy of pageable memory until earlier work
// has ended. A backend takes a host task only by itself.
static bool runs_alone(node_t node) {
    const struct commands *commands = &node->recording.commands;
    if (commands->count > 0 && commands->items->kind == COMMAND_HOST_TASK) {
        return true;
    }
    return (backend_has_graphs() || node->owner->device->facts.writes_pageable_late) &&
           (writes_pageable_memory(node) ||
            reads_pageable(node->owner->context->backend, commands->items, commands->count));
}

// No graph has an event inside it.
static ur_result_t find_ranges(ur_exp_command_buffer_handle_t buffer,
                               bool may_write_pageable_memory) {
    command_buffer_forget_ranges(buffer);
    bool may_go_on = false;
    buffer->has_lone_nodes = false;
    for (uint32_t i = 0; i < buffer->nodes.count && !buffer->ranges.failed; i++) {
        node_t node = buffer->nodes.items[i];
        bool fits = backend_has_graphs() && fits_a_graph(node) &&
                    (may_write_pageable_memory || !writes_pageable_memory(node));
        node->is_prepared = false;
        node->runs_alone = !fits && runs_alone(node);
        buffer->has_lone_nodes |= node->runs_alone;
        if (may_go_on && fits && !(buffer->has_events && node->waits.count > 0)) {
            buffer->ranges.items[buffer->ranges.count - 1].end++;
        } else {
            ARRAY_PUSH(&buffer->ranges,
                       (struct node_range){.first = i, .end = i + 1, .fits_a_graph = fits});
        }
        may_go_on = fits && !node->event;
    }
    if (buffer->ranges.failed) {
        ARRAY_DEINIT(&buffer->ranges);
        return fail_out_of_memory();
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t prepare_range(ur_exp_command_buffer_handle_t buffer, struct node_range *range) {
    node_t *first = buffer->nodes.items + range->first;
    node_t *end = buffer->nodes.items + range->end;
    size_t command_count = 0;
    bool is_prepared = true;
    for (node_t *node = first; node != end; node++) {
        command_count += (*node)->recording.commands.count;
        is_prepared &= (*node)->is_prepared;
    }
    // A graph of one command is no faster than the command.
    if (!is_prepared && range->fits_a_graph && (range->graph || command_count > 1)) {
        TRY(make_graph(buffer, range));
    }
    for (node_t *node = first; node != end; node++) {
        (*node)->is_prepared = true;
        (*node)->run_command_count =
            range->graph ? node == first : (*node)->recording.commands.count;
        for (size_t i = 0; i < (*node)->run_command_count; i++) {
            ARRAY_PUSH(&buffer->run_commands,
                       range->graph
                           ? (struct command){.kind = COMMAND_GRAPH, .graph = range->graph->backend}
                           : (*node)->recording.commands.items[i]);
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t command_buffer_prepare(ur_exp_command_buffer_handle_t buffer) {
    ASSERT_LOCKED(&buffer->lock);
    if (buffer->is_prepared) {
        return UR_RESULT_SUCCESS;
    }
    ARRAY_DEINIT(&buffer->commands);
    ARRAY_DEINIT(&buffer->run_commands);
    ARRAY_DEINIT(&buffer->uses);
    ARRAY_FOR_EACH(node, &buffer->nodes) {
        ARRAY_FOR_EACH(command, &(*node)->recording.commands) {
            ARRAY_PUSH(&buffer->commands, *command);
        }
        ARRAY_FOR_EACH(use, &(*node)->recording.uses) {
            TRY(replica_uses_add(&buffer->uses, *use));
        }
    }
    // A failed attempt to finalize may have been followed by more nodes.
    if (!buffer->is_finalized) {
        TRY(find_ranges(buffer, true));
    }
    // A command between two graphs could read that memory before the first has written it.
    if (!buffer->is_finalized && buffer->ranges.count > 1) {
        TRY(find_ranges(buffer, false));
    }
    ARRAY_FOR_EACH(range, &buffer->ranges) {
        TRY(prepare_range(buffer, range));
    }
    if (buffer->commands.failed || buffer->run_commands.failed) {
        return fail_out_of_memory();
    }
    buffer->is_prepared = true;
    return UR_RESULT_SUCCESS;
}

void command_buffer_forget_ranges(ur_exp_command_buffer_handle_t buffer) {
    ARRAY_FOR_EACH(range, &buffer->ranges) {
        graph_retire(buffer->context, range->graph);
    }
    ARRAY_DEINIT(&buffer->ranges);
}
