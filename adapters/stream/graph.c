#include "adapters/stream/graph.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"

#include <stdlib.h>

struct backend_graph {
    struct backend_device *device;
    // For changing single launches, or null: a node for each of the plan's, and their graph.
    struct driver_node **launches;
    struct driver_graph *description;
    size_t part_count;
    struct driver_executable *parts[]; // They run one after another.
};

bool backend_has_graphs(void) {
    return driver.graph_instantiate != NULL;
}

// Drivers may do a copy that involves no device memory during the call, and so only once.
static bool fits_a_graph(const struct command *command) {
    if (command->kind == COMMAND_COPY) {
        return command->copy.to.type == UR_USM_TYPE_DEVICE ||
               command->copy.from.type == UR_USM_TYPE_DEVICE ||
               (command->copy.to.type == UR_USM_TYPE_SHARED &&
                command->copy.from.type == UR_USM_TYPE_SHARED);
    }
    return command->kind == COMMAND_LAUNCH || command->kind == COMMAND_FILL;
}

// A graph's node would move the bytes at the driver's pace.
static bool is_staged(struct backend_device *device, const struct command *command) {
    if (command->kind != COMMAND_COPY) {
        return false;
    }
    struct copy flat = transfer_flatten(command->copy);
    return staging_suits(device, &flat);
}

bool backend_graph_takes(struct backend_device *device, const struct command *command) {
    return fits_a_graph(command) && !is_staged(device, command) &&
           binding_graph_takes(device, command);
}

static void destroy_descriptions(struct graph_parts *parts) {
    ARRAY_FOR_EACH(part, parts) {
        if (*part != NULL) {
            driver.graph_destroy(*part);
        }
    }
    ARRAY_DEINIT(parts);
}

static ur_result_t instantiate(struct backend_device *device, struct driver_graph *const *parts,
                               size_t count, struct backend_graph **created) {
    struct backend_graph *graph = malloc(sizeof *graph + count * sizeof *graph->parts);
    if (graph == NULL) {
        return fail_out_of_memory();
    }
    *graph = (struct backend_graph){.device = device};
    for (; graph->part_count < count; graph->part_count++) {
        size_t i = graph->part_count;
        int status = driver.graph_instantiate(&graph->parts[i], parts[i], 0);
        if (status != DRIVER_SUCCESS) {
            backend_graph_destroy(graph);
            return driver_result(device, status, "instantiating a graph");
        }
    }
    *created = graph;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_graph_create(struct backend_device *device, const struct graph_plan *plan,
                                 struct backend_graph **graph) {
    TRY(device_enter(device));
    struct graph_parts parts = {0};
    struct driver_node **launches = plan->is_updatable && driver.executable_set_kernel != NULL
                                        ? calloc(plan->node_count, sizeof(struct driver_node *))
                                        : NULL;
    ur_result_t result = binding_describe_plan(device, plan, &parts, launches);
    if (result == UR_RESULT_SUCCESS) {
        result = instantiate(device, parts.items, parts.count, graph);
    }
    if (result == UR_RESULT_SUCCESS && launches != NULL) {
        (*graph)->launches = launches;
        (*graph)->description = parts.items[0];
        parts.items[0] = NULL;
    } else {
        free((void *)launches);
    }
    destroy_descriptions(&parts);
    return result;
}

static void forget_launches(struct backend_graph *graph) {
    if (graph->description != NULL) {
        driver.graph_destroy(graph->description);
    }
    free((void *)graph->launches);
    graph->description = NULL;
    graph->launches = NULL;
}

bool graph_node_describe(const struct graph_node *node, struct driver_kernel *kernel) {
    uint64_t identity;
    if (node->command_count != 1 || node->commands->kind != COMMAND_LAUNCH ||
        !launch_describe(&node->commands->launch, kernel, &identity)) {
        return false;
    }
    kernel->values = node->commands->launch.values;
    return true;
}

static bool update_launches(struct backend_graph *graph, const struct graph_plan *plan) {
    bool is_updated = graph->launches != NULL;
    for (uint32_t i = 0; is_updated && i < plan->node_count; i++) {
        struct driver_kernel kernel;
        is_updated = !plan->nodes[i].is_changed ||
                     (graph->launches[i] != NULL && graph_node_describe(&plan->nodes[i], &kernel) &&
                      driver.executable_set_kernel(graph->parts[0], graph->launches[i], &kernel) ==
                          DRIVER_SUCCESS);
    }
    return is_updated;
}

// The binding whose driver updates graphs makes one part of every plan.
ur_result_t backend_graph_update(struct backend_graph *graph, const struct graph_plan *plan) {
    if (driver.executable_update == NULL) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s's graphs are not updated in place",
                    binding.driver_name);
    }
    TRY(device_enter(graph->device));
    if (update_launches(graph, plan)) {
        return UR_RESULT_SUCCESS;
    }
    forget_launches(graph);
    struct graph_parts parts = {0};
    ur_result_t result = binding_describe_plan(graph->device, plan, &parts, NULL);
    if (result == UR_RESULT_SUCCESS) {
        void *culprit = NULL;
        int reason = 0;
        int status = driver.executable_update(graph->parts[0], parts.items[0], &culprit, &reason);
        result = driver_result(graph->device, status, "updating a graph");
    }
    destroy_descriptions(&parts);
    return result;
}

void backend_graph_destroy(struct backend_graph *graph) {
    device_activate(graph->device);
    for (size_t i = 0; i < graph->part_count; i++) {
        driver.executable_destroy(graph->parts[i]);
    }
    forget_launches(graph);
    free(graph);
}

ur_result_t graph_launch(struct backend_graph *graph, struct queue_stream *stream) {
    for (size_t i = 0; i < graph->part_count; i++) {
        TRY(driver_result(graph->device, driver.executable_launch(graph->parts[i], stream->handle),
                          "launching a graph"));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_draft_create(struct backend_device *device, ur_native_handle_t *draft) {
    if (!backend_has_graphs()) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "this %s driver is too old for graphs",
                    binding.driver_name);
    }
    struct driver_graph *description = NULL;
    TRY(device_enter(device));
    TRY(driver_result(device, driver.graph_create(&description, 0), "creating a graph"));
    *draft = (ur_native_handle_t)description;
    return UR_RESULT_SUCCESS;
}

void backend_draft_destroy(struct backend_device *device, ur_native_handle_t draft) {
    device_activate(device);
    driver.graph_destroy((struct driver_graph *)draft);
}

ur_result_t backend_draft_instantiate(struct backend_device *device, ur_native_handle_t draft,
                                      struct backend_graph **graph) {
    TRY(device_enter(device));
    return instantiate(device, &(struct driver_graph *){(struct driver_graph *)draft}, 1, graph);
}
