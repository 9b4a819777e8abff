// The HIP front's graphs. It keeps a graph's nodes, and makes CUDA's graph by capturing them on one
// stream, in the least expected order that HIP could run them in. It has no capture of its own.
#include "test/drivers/hip/front.h"

#include <stdlib.h>

// HIP spreads a graph over this many streams.
#define GRAPH_STREAMS 4
// About what HIP's recursion takes of a small thread's stack.
#define MAX_DEPTH 1024

struct hip_node {
    CUresult (*enqueue)(const struct hip_node *node, CUstream stream);
    union {
        hipKernelNodeParams launch;
        hipMemsetParams fill;
        CUDA_MEMCPY3D copy;
    };
    struct text arguments;
    struct hip_node *previous; // In the order of adding.
    size_t successor_count;
    size_t depth;
    // Instantiating records the kernels of a fill or of a copy between devices. Where HIP does
    // that work without a kernel, it is done then, and in no launch.
    bool runs_once;
    bool is_enqueued;
    size_t predecessor_count;
    struct hip_node *predecessors[];
};

struct hip_graph {
    struct hip_node *last;
};

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
    TRY(front_start());
    REQUIRE(graph != NULL && flags == 0, hipErrorInvalidValue);
    *graph = calloc(1, sizeof **graph);
    REQUIRE(*graph != NULL, hipErrorOutOfMemory);
    return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    TRY(front_start());
    REQUIRE(graph != NULL, hipErrorInvalidValue);
    while (graph->last != NULL) {
        struct hip_node *node = graph->last;
        graph->last = node->previous;
        text_deinit(&node->arguments);
        free(node);
    }
    free(graph);
    return hipSuccess;
}

static hipError_t add_node(hipGraphNode_t *added, hipGraph_t graph,
                           const hipGraphNode_t *predecessors, size_t count,
                           const struct hip_node *contents) {
    TRY(front_start());
    REQUIRE(added != NULL && graph != NULL && (count == 0 || predecessors != NULL),
            hipErrorInvalidValue);
    struct hip_node *node = malloc(sizeof *node + count * sizeof *predecessors);
    REQUIRE(node != NULL, hipErrorOutOfMemory);
    *node = *contents;
    node->previous = graph->last;
    for (size_t i = 0; i < count; i++) {
        struct hip_node *earlier = predecessors[i];
        node->depth = earlier->depth < node->depth ? node->depth : earlier->depth + 1;
        // HIP takes it that one of the first successors has made this one's stream wait.
        if (++earlier->successor_count <= GRAPH_STREAMS || count > 1) {
            node->predecessors[node->predecessor_count++] = earlier;
        }
    }
    *added = graph->last = node;
    return hipSuccess;
}

static CUresult enqueue_launch(const struct hip_node *node, CUstream stream) {
    const hipKernelNodeParams *launch = &node->launch;
    size_t size = node->arguments.size;
    void *extra[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, node->arguments.data,
                     (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &size, NULL};
    return cuda.cuLaunchKernel(launch->function, launch->grid[0], launch->grid[1], launch->grid[2],
                               launch->block[0], launch->block[1], launch->block[2],
                               launch->shared_bytes, stream, NULL, size > 0 ? extra : NULL);
}

static hipError_t pack_arguments(const hipKernelNodeParams *launch, struct text *arguments) {
    REQUIRE(cuda.cuFuncGetParamInfo != NULL, hipErrorNotSupported);
    size_t offset = 0;
    size_t size = 0;
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0;
         (result = cuda.cuFuncGetParamInfo(launch->function, i, &offset, &size)) == CUDA_SUCCESS;
         i++) {
        while (arguments->size < offset && !arguments->failed) {
            text_append(arguments, "", 1);
        }
        text_append(arguments, launch->values[i], size);
    }
    REQUIRE(!arguments->failed, hipErrorOutOfMemory);
    return front_translate(result == CUDA_ERROR_INVALID_VALUE ? CUDA_SUCCESS : result);
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipKernelNodeParams *launch) {
    REQUIRE(launch != NULL && launch->extra == NULL, hipErrorInvalidValue);
    TRY(add_node(node, graph, predecessors, count,
                 &(struct hip_node){.enqueue = enqueue_launch, .launch = *launch}));
    return pack_arguments(launch, &(*node)->arguments);
}

static CUresult enqueue_fill(const struct hip_node *node, CUstream stream) {
    const hipMemsetParams *fill = &node->fill;
    CUdeviceptr to = (CUdeviceptr)fill->to;
    switch (fill->height > 1 ? 0 : fill->element_size) {
    case sizeof(uint8_t):
        return cuda.cuMemsetD8Async(to, (uint8_t)fill->value, fill->width, stream);
    case sizeof(uint16_t):
        return cuda.cuMemsetD16Async(to, (uint16_t)fill->value, fill->width, stream);
    case sizeof(uint32_t):
        return cuda.cuMemsetD32Async(to, fill->value, fill->width, stream);
    default:
        return cuda.cuMemsetD2D8Async(to, fill->pitch, (uint8_t)fill->value, fill->width,
                                      fill->height, stream);
    }
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipMemsetParams *fill) {
    REQUIRE(fill != NULL && fill->height > 0, hipErrorInvalidValue);
    REQUIRE(fill->height == 1 || fill->element_size == 1, hipErrorNotSupported);
    struct allocation found;
    TRY(front_find_allocation(fill->to, &found));
    bool runs_once = HIP_MAJOR < 7 && found.type == hipMemoryTypeHost;
    return add_node(
        node, graph, predecessors, count,
        &(struct hip_node){.enqueue = enqueue_fill, .fill = *fill, .runs_once = runs_once});
}

static CUresult enqueue_volume(const struct hip_node *node, CUstream stream) {
    return cuda.cuMemcpy3DAsync_v2(&node->copy, stream);
}

static struct hip_volume volume_of(const struct hip_pitched *end, int direction) {
    return (struct hip_volume){
        .memory_type = direction == hipMemcpyDefault ? hipMemoryTypeUnified : hipMemoryTypeDevice,
        .x = end->at[0],
        .y = end->at[1],
        .z = end->at[2],
        .device = end->pointer,
        .pitch = end->pitch,
        .height = end->height,
    };
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipMemcpy3DParms *copy) {
    REQUIRE(copy != NULL, hipErrorInvalidValue);
    REQUIRE(copy->from.array == NULL && copy->to.array == NULL, hipErrorNotSupported);
    const HIP_MEMCPY3D request = {volume_of(&copy->from, copy->direction),
                                  volume_of(&copy->to, copy->direction), copy->extent[0],
                                  copy->extent[1], copy->extent[2]};
    struct allocation from;
    struct allocation to;
    TRY(front_find_allocation(copy->from.pointer, &from));
    TRY(front_find_allocation(copy->to.pointer, &to));
    struct hip_node contents = {
        .enqueue = enqueue_volume,
        .runs_once = copy->direction == hipMemcpyDeviceToDevice &&
                     (from.type == hipMemoryTypeHost || to.type == hipMemoryTypeHost),
    };
    TRY(front_translate_copy(&request, &contents.copy));
    return add_node(node, graph, predecessors, count, &contents);
}

static CUresult enqueue_copy(const struct hip_node *node, CUstream stream) {
    return cuda.cuMemcpyAsync(node->copy.to.device, node->copy.from.device, node->copy.width,
                              stream);
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *predecessors, size_t count, void *to,
                                   const void *from, size_t size, int direction) {
    REQUIRE(size > 0 && direction <= hipMemcpyDefault, hipErrorInvalidValue);
    const CUDA_MEMCPY3D copy = {
        .from.device = (CUdeviceptr)from, .to.device = (CUdeviceptr)to, .width = size};
    return add_node(node, graph, predecessors, count,
                    &(struct hip_node){.enqueue = enqueue_copy, .copy = copy});
}

static CUresult enqueue_with_predecessors(struct hip_node *node, CUstream stream) {
    if (node->is_enqueued) {
        return CUDA_SUCCESS;
    }
    if (node->depth > MAX_DEPTH) {
        front_crash("a long chain of nodes, which overflows the stack");
    }
    node->is_enqueued = true;
    CUresult result = CUDA_SUCCESS;
    for (size_t i = node->predecessor_count; i-- > 0 && result == CUDA_SUCCESS;) {
        result = enqueue_with_predecessors(node->predecessors[i], stream);
    }
    if (result == CUDA_SUCCESS) {
        result = node->enqueue(node, node->runs_once ? NULL : stream);
    }
    return result == CUDA_SUCCESS && node->runs_once ? cuda.cuStreamSynchronize(NULL) : result;
}

// The latest node goes first, after just those that it waits for.
static CUresult capture(hipGraph_t graph, CUstream stream, CUgraph *captured) {
    CUresult result = cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    if (result != CUDA_SUCCESS) {
        return result;
    }
    for (struct hip_node *node = graph->last; node != NULL; node = node->previous) {
        node->is_enqueued = false;
    }
    for (struct hip_node *node = graph->last; node != NULL && result == CUDA_SUCCESS;
         node = node->previous) {
        result = enqueue_with_predecessors(node, stream);
    }
    CUresult ending = cuda.cuStreamEndCapture(stream, captured);
    return result != CUDA_SUCCESS ? result : ending;
}

hipError_t hipGraphInstantiateWithFlags(CUgraphExec *executable, hipGraph_t graph,
                                        unsigned long long flags) {
    CUstream stream = NULL;
    CUgraph captured = NULL;
    TRY(front_enter_device());
    REQUIRE(graph != NULL, hipErrorInvalidValue);
    TRY(front_translate(cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)));
    CUresult result = capture(graph, stream, &captured);
    if (result == CUDA_SUCCESS) {
        result = cuda.cuGraphInstantiateWithFlags(executable, captured, flags);
    }
    if (captured != NULL) {
        cuda.cuGraphDestroy(captured);
    }
    cuda.cuStreamDestroy_v2(stream);
    return front_translate(result);
}

hipError_t hipGraphExecDestroy(CUgraphExec executable) {
    FORWARD(cuGraphExecDestroy(executable));
}

hipError_t hipGraphLaunch(CUgraphExec executable, CUstream stream) {
    FORWARD_ON_DEVICE(cuGraphLaunch(executable, stream));
}
