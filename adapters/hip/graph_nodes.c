// Builds a graph node by node.
#include "adapters/hip/calls.h"
#include "adapters/stream/binding.h"
#include "util/settings.h"
#include "util/span.h"

bool binding_can_batch(void) {
    return !span_is(span_of(setting_text(SETTING_HIP_LAUNCH_BLOCKING)), "1");
}

static int add_kernel(struct driver_graph *graph, struct driver_node *after,
                      const struct driver_kernel *kernel, struct driver_node **node) {
    const hipKernelNodeParams request = {
        .func = kernel->function,
        .gridDim = {kernel->count[0], kernel->count[1], kernel->count[2]},
        .blockDim = {kernel->size[0], kernel->size[1], kernel->size[2]},
        .sharedMemBytes = kernel->shared_bytes,
        .kernelParams = kernel->values,
    };
    return hip.hipGraphAddKernelNode(node, graph, &after, after != NULL, &request);
}

static int add_set(struct driver_graph *graph, struct driver_node *after,
                   const struct driver_set *set, struct driver_node **node) {
    const hipMemsetParams request = {.dst = set->to,
                                     .elementSize = set->element_size,
                                     .value = set->value,
                                     .width = set->width,
                                     .height = set->height,
                                     .pitch = set->pitch};
    return hip.hipGraphAddMemsetNode(node, graph, &after, after != NULL, &request);
}

int binding_add_node(struct backend_device *device, struct driver_graph *graph,
                     struct driver_node *after, const struct node_work *work,
                     struct driver_node **node) {
    (void)device;
    switch (work->kind) {
    case NODE_KERNEL:
        return add_kernel(graph, after, &work->kernel, node);
    case NODE_SET:
        return add_set(graph, after, &work->set, node);
    default:
        return hip.hipGraphAddMemcpyNode1D(node, graph, &after, after != NULL, work->copy.to,
                                           work->copy.from, work->copy.size, hipMemcpyDefault);
    }
}

// HIP does not promise that a change leaves earlier launches alone.
int binding_change_node(struct backend_device *device, struct driver_executable *executable,
                        struct driver_node *node, const struct node_work *work) {
    (void)device, (void)executable, (void)node, (void)work;
    return DRIVER_NOT_SUPPORTED;
}
