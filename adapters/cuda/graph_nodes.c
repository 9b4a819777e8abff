// Builds and changes a graph node by node.
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "util/settings.h"
#include "util/span.h"

bool binding_can_batch(void) {
    return cuda.cuGraphAddKernelNode_v2 != NULL && driver.executable_set_kernel != NULL &&
           driver.graph_instantiate != NULL &&
           !span_is(span_of(setting_text(SETTING_CUDA_LAUNCH_BLOCKING)), "1");
}

static CUDA_MEMCPY3D request_for(const struct driver_copy *copy) {
    return (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = (void *)copy->from,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = copy->to,
                           .WidthInBytes = copy->size,
                           .Height = 1,
                           .Depth = 1};
}

int binding_add_node(struct backend_device *device, struct driver_graph *graph,
                     struct driver_node *after, const struct node_work *work,
                     struct driver_node **node) {
    size_t count = after != NULL;
    if (work->kind == NODE_KERNEL) {
        return cuda.cuGraphAddKernelNode_v2(node, graph, &after, count, &work->kernel);
    }
    if (work->kind == NODE_SET) {
        return cuda.cuGraphAddMemsetNode(node, graph, &after, count, &work->set, device->context);
    }
    CUDA_MEMCPY3D request = request_for(&work->copy);
    return cuda.cuGraphAddMemcpyNode(node, graph, &after, count, &request, device->context);
}

int binding_change_node(struct backend_device *device, struct driver_executable *executable,
                        struct driver_node *node, const struct node_work *work) {
    if (work->kind == NODE_KERNEL) {
        return driver.executable_set_kernel(executable, node, &work->kernel);
    }
    if (work->kind == NODE_SET) {
        return cuda.cuGraphExecMemsetNodeSetParams(executable, node, &work->set, device->context);
    }
    CUDA_MEMCPY3D request = request_for(&work->copy);
    return cuda.cuGraphExecMemcpyNodeSetParams(executable, node, &request, device->context);
}
