#include "adapters/stream/graph.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/capture.h"
#include "adapters/stream/status.h"

#include <stdlib.h>

struct backend_graph {
    struct backend_device *device;
    struct driver_executable *executable;
};

bool backend_has_graphs(void) {
    return driver.graph_instantiate != NULL;
}

static ur_result_t instantiate(struct backend_device *device, struct driver_graph *description,
                               struct backend_graph **created) {
    struct driver_executable *executable = NULL;
    TRY(driver_result(device, driver.graph_instantiate(&executable, description, 0),
                      "instantiating a graph"));
    struct backend_graph *graph = malloc(sizeof *graph);
    if (graph == NULL) {
        driver.executable_destroy(executable);
        return fail_out_of_memory();
    }
    *graph = (struct backend_graph){device, executable};
    *created = graph;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_graph_create(struct backend_device *device, const struct graph_plan *plan,
                                 struct backend_graph **graph) {
    struct driver_graph *description = NULL;
    TRY(capture_plan(device, plan, &description));
    ur_result_t result = instantiate(device, description, graph);
    driver.graph_destroy(description);
    return result;
}

ur_result_t backend_graph_update(struct backend_graph *graph, const struct graph_plan *plan) {
    if (driver.executable_update == NULL) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s's graphs are not updated in place",
                    binding.driver_name);
    }
    struct driver_graph *description = NULL;
    TRY(capture_plan(graph->device, plan, &description));
    void *culprit = NULL;
    int reason = 0;
    int status = driver.executable_update(graph->executable, description, &culprit, &reason);
    driver.graph_destroy(description);
    return driver_result(graph->device, status, "updating a graph");
}

void backend_graph_destroy(struct backend_graph *graph) {
    binding_activate(graph->device);
    driver.executable_destroy(graph->executable);
    free(graph);
}

ur_result_t graph_launch(struct backend_graph *graph, struct track *track) {
    return driver_result(graph->device, driver.executable_launch(graph->executable, track->stream),
                         "launching a graph");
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
    binding_activate(device);
    driver.graph_destroy((struct driver_graph *)draft);
}

ur_result_t backend_draft_finish(struct backend_device *device, ur_native_handle_t draft,
                                 struct backend_graph **graph) {
    TRY(device_enter(device));
    return instantiate(device, (struct driver_graph *)draft, graph);
}
