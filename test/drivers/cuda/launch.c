// Occupancy, the limits of a launch, and running it.
#include "test/drivers/cuda/fill_kernel.h"
#include "test/drivers/cuda/record.h"
#include "test/drivers/cuda/stream.h"

#include <stdlib.h>
#include <string.h>

#define PORTABLE_CLUSTER_BLOCKS 8
#define MAX_CLUSTER_BLOCKS 16

struct launch {
    struct operation operation;
    CUresult planted_fault;
    bool cooperative;
    const void *fill_arguments; // Null unless this is the fill kernel.
    struct executor_launch work;
    void *values[]; // The bytes that they point to follow them.
};

static size_t volume(const unsigned sizes[3]) {
    return (size_t)sizes[0] * sizes[1] * sizes[2];
}

static size_t blocks_per_multiprocessor(CUfunction function, size_t threads, size_t shared_bytes) {
    const struct configuration *configured = &simulator.configuration;
    if (threads > function->max_threads || shared_bytes > function->max_dynamic_shared_bytes) {
        return 0;
    }
    size_t by_threads =
        (size_t)configured->threads_per_multiprocessor / align_up(threads, WARP_SIZE);
    size_t by_memory = ((size_t)configured->shared_optin_bytes + RESERVED_SHARED_BYTES) /
                       (function->static_shared_bytes + shared_bytes + RESERVED_SHARED_BYTES);
    return size_min(size_min(by_threads, by_memory), (size_t)configured->blocks_per_multiprocessor);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    ENTER(cuOccupancyMaxActiveBlocksPerMultiprocessor, NEEDS_CONTEXT);
    TRY(object_check(function, OBJECT_FUNCTION));
    REQUIRE(blocks != NULL && threads > 0, CUDA_ERROR_INVALID_VALUE);
    *blocks = (int)blocks_per_multiprocessor(function, (size_t)threads, shared_bytes);
    return CUDA_SUCCESS;
}

static CUresult check_cluster(CUfunction function, const struct launch_shape *shape) {
    if ((shape->cluster[0] | shape->cluster[1] | shape->cluster[2]) == 0) {
        return CUDA_SUCCESS;
    }
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(shape->cluster[axis] > 0 && shape->grid[axis] % shape->cluster[axis] == 0,
                CUDA_ERROR_INVALID_CLUSTER_SIZE);
    }
    size_t most = function->allows_large_clusters ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
    return volume(shape->cluster) <= most ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CLUSTER_SIZE;
}

static CUresult check_shape(CUfunction function, const struct launch_shape *shape) {
    static const unsigned max_grid[3] = {INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ};
    static const unsigned max_block[3] = {MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK,
                                          MAX_BLOCK_Z};
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE(shape->grid[axis] > 0 && shape->grid[axis] <= max_grid[axis] &&
                    shape->block[axis] > 0 && shape->block[axis] <= max_block[axis],
                CUDA_ERROR_INVALID_VALUE);
    }
    size_t threads = volume(shape->block);
    REQUIRE(threads > MAX_THREADS_PER_BLOCK || threads <= threads_by_registers(function),
            CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    REQUIRE(threads <= size_min(function->max_threads, MAX_THREADS_PER_BLOCK) &&
                shape->shared_bytes <= function->max_dynamic_shared_bytes,
            CUDA_ERROR_INVALID_VALUE);
    if (shape->cooperative) {
        REQUIRE(simulator.configuration.cooperative, CUDA_ERROR_NOT_SUPPORTED);
        REQUIRE(volume(shape->grid) <=
                    blocks_per_multiprocessor(function, threads, shape->shared_bytes) *
                        (size_t)simulator.configuration.multiprocessors,
                CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
    }
    return check_cluster(function, shape);
}

static CUresult copy_packed_arguments(CUfunction function, void **extra, char *arguments) {
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) {
            buffer = extra[1];
        } else {
            REQUIRE((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT,
                    CUDA_ERROR_INVALID_VALUE);
            size = extra[1];
        }
    }
    REQUIRE(buffer != NULL && size != NULL && *size >= function->parameter_bytes,
            CUDA_ERROR_INVALID_VALUE);
    memcpy(arguments, buffer, function->parameter_bytes);
    return CUDA_SUCCESS;
}

static CUresult copy_arguments(CUfunction function, void **values, void **extra, char *arguments) {
    if (extra != NULL) {
        REQUIRE(values == NULL, CUDA_ERROR_INVALID_VALUE);
        return copy_packed_arguments(function, extra, arguments);
    }
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        REQUIRE(values != NULL && values[i] != NULL, CUDA_ERROR_INVALID_VALUE);
        memcpy(arguments + function->parameters[i].offset, values[i], function->parameters[i].size);
    }
    return CUDA_SUCCESS;
}

static ur_result_t run_kernel(const struct launch *launch, struct executor_workspace **workspace) {
    const struct executor_launch *work = &launch->work;
    size_t groups = work->group_count[0] * work->group_count[1] * work->group_count[2];
    ur_result_t result = UR_RESULT_SUCCESS;
    if (*workspace == NULL) {
        result = executor_workspace_create(workspace);
    }
    if (result != UR_RESULT_SUCCESS) {
        return result;
    }
    if (!launch->cooperative || work->kernel->kind != EXECUTOR_GRID_KERNEL) {
        return executor_run(*workspace, work, 0, groups);
    }
    result = executor_make_resident(*workspace, work, 0, groups);
    while (result == UR_RESULT_SUCCESS && executor_step(*workspace)) {
    }
    return result == UR_RESULT_SUCCESS ? executor_step_result(*workspace) : result;
}

static CUresult run_launch(struct operation *operation) {
    const struct launch *launch = (const struct launch *)operation;
    TRY(launch->planted_fault);
    if (launch->fill_arguments != NULL) {
        return fill_kernel_run(launch->fill_arguments);
    }
    const struct executor_launch *work = &launch->work;
    if (work->kernel == NULL) {
        return CUDA_SUCCESS;
    }
    // On a GPU, groups meet in this memory. The executor does not use it, so it is checked here.
    if (work->kernel->kind == EXECUTOR_GRID_KERNEL &&
        work->group_count[0] * work->group_count[1] * work->group_count[2] > 1) {
        REQUIRE(work->frame.grid_barrier != 0, CUDA_ERROR_ILLEGAL_ADDRESS);
        static const char zeros[YOKE_GRID_BARRIER_BYTES];
        REQUIRE(memcmp((const void *)work->frame.grid_barrier, zeros, sizeof zeros) == 0,
                CUDA_ERROR_LAUNCH_TIMEOUT);
    }
    return run_kernel(launch, &operation->stream->workspace) == UR_RESULT_SUCCESS
               ? CUDA_SUCCESS
               : CUDA_ERROR_LAUNCH_FAILED;
}

static void describe_work(struct launch *launch, CUfunction function,
                          const struct launch_shape *shape, char *arguments) {
    struct executor_launch *work = &launch->work;
    *work = (struct executor_launch){.kernel = function->kernel,
                                     .values = launch->values,
                                     .dynamic_local_bytes = shape->shared_bytes};
    for (int axis = 0; axis < 3; axis++) {
        work->group_size[axis] = shape->block[axis];
        work->group_count[axis] = shape->grid[axis];
    }
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        launch->values[i] = arguments + function->parameters[i].offset;
    }
    // The frame is the last parameter.
    memcpy(&work->frame, arguments + function->parameter_bytes - sizeof work->frame,
           sizeof work->frame);
    launch->cooperative = shape->cooperative;
    launch->operation.exposed_devices = 1U << current_context->device | current_context->peers;
}

static CUresult make_launch(CUfunction function, const struct launch_shape *shape, void **values,
                            void **extra, struct operation **made) {
    TRY(object_check(function, OBJECT_FUNCTION));
    REQUIRE(function->object.context == current_context, CUDA_ERROR_INVALID_HANDLE);
    TRY(check_shape(function, shape));

    struct launch *launch = calloc(1, sizeof *launch + function->parameter_count * sizeof(void *) +
                                          function->parameter_bytes);
    REQUIRE(launch != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    char *arguments = (char *)&launch->values[function->parameter_count];
    CUresult result = copy_arguments(function, values, extra, arguments);
    if (result == CUDA_SUCCESS) {
        result = record_launch(function, shape, arguments);
    }
    if (result != CUDA_SUCCESS) {
        free(launch);
        return result;
    }
    if (function->kernel != NULL) {
        describe_work(launch, function, shape, arguments);
    }
    launch->fill_arguments = is_fill_kernel(function) ? arguments : NULL;
    launch->operation.run = run_launch;
    launch->operation.duration = simulator.kernel_time;
    launch->planted_fault = simulator.planted_fault;
    simulator.planted_fault = CUDA_SUCCESS;
    *made = &launch->operation;
    return CUDA_SUCCESS;
}

static CUresult submit_launch(CUfunction function, const struct launch_shape *shape,
                              CUstream stream, void **values, void **extra) {
    TRY(stream_resolve(&stream));
    REQUIRE(stream->object.context == current_context, CUDA_ERROR_INVALID_HANDLE);
    struct operation *operation;
    TRY(make_launch(function, shape, values, extra, &operation));
    return stream_submit(stream, operation);
}

static CUresult make_node(const CUDA_KERNEL_NODE_PARAMS *node, struct operation **made) {
    REQUIRE(node != NULL && node->library_kernel == NULL, CUDA_ERROR_INVALID_VALUE);
    struct launch_shape shape = {.shared_bytes = node->shared_bytes};
    memcpy(shape.grid, node->grid, sizeof shape.grid);
    memcpy(shape.block, node->block, sizeof shape.block);
    return make_launch(node->function, &shape, node->values, node->extra, made);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *predecessors,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *parameters) {
    ENTER(cuGraphAddKernelNode_v2, NEEDS_CONTEXT);
    struct operation *operation;
    TRY(make_node(parameters, &operation));
    return graph_extend(graph, predecessors, count, operation, node);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *parameters) {
    ENTER(cuGraphExecKernelNodeSetParams_v2, NEEDS_CONTEXT);
    struct operation *operation;
    TRY(make_node(parameters, &operation));
    return graph_replace(executable, node, operation);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **values, void **extra) {
    ENTER(cuLaunchKernel, NEEDS_CONTEXT);
    struct launch_shape shape = {.grid = {grid_x, grid_y, grid_z},
                                 .block = {block_x, block_y, block_z},
                                 .shared_bytes = shared_bytes};
    return submit_launch(function, &shape, stream, values, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **values) {
    ENTER(cuLaunchCooperativeKernel, NEEDS_CONTEXT);
    struct launch_shape shape = {.grid = {grid_x, grid_y, grid_z},
                                 .block = {block_x, block_y, block_z},
                                 .shared_bytes = shared_bytes,
                                 .cooperative = true};
    return submit_launch(function, &shape, stream, values, NULL);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **values,
                          void **extra) {
    ENTER(cuLaunchKernelEx, NEEDS_CONTEXT);
    REQUIRE(config != NULL && (config->attribute_count == 0 || config->attributes != NULL),
            CUDA_ERROR_INVALID_VALUE);
    struct launch_shape shape = {.shared_bytes = config->shared_bytes};
    memcpy(shape.grid, config->grid, sizeof shape.grid);
    memcpy(shape.block, config->block, sizeof shape.block);
    for (unsigned i = 0; i < config->attribute_count; i++) {
        const CUlaunchAttribute *attribute = &config->attributes[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
            shape.cooperative = attribute->value.cooperative != 0;
        } else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            memcpy(shape.cluster, attribute->value.cluster, sizeof shape.cluster);
        } else {
            REQUIRE(attribute->id == CU_LAUNCH_ATTRIBUTE_IGNORE, CUDA_ERROR_INVALID_VALUE);
        }
    }
    return submit_launch(function, &shape, config->stream, values, extra);
}
