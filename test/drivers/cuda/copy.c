// Copies and memsets.
#include "test/drivers/cuda/array.h"
#include "test/drivers/cuda/stream.h"

#include <stdlib.h>
#include <string.h>

// A pageable source up to this size is read during the call, whatever the stream still has to do.
#define STAGED_BYTES (64 << 10)

struct box {
    size_t width; // In bytes.
    size_t height;
    size_t depth;
};

struct side {
    struct span span;
    size_t row_pitch;
    size_t slice_pitch;
};

struct copy {
    struct operation operation;
    struct side to;
    struct side from;
    struct box box;
    char staged[];
};

struct fill {
    struct operation operation;
    struct side to;
    struct box box;
    uint32_t value;
    size_t element_size;
};

static void move_box(const struct side *to, const struct side *from, struct box box) {
    for (size_t z = 0; z < box.depth; z++) {
        for (size_t y = 0; y < box.height; y++) {
            memmove(to->span.bytes + z * to->slice_pitch + y * to->row_pitch,
                    from->span.bytes + z * from->slice_pitch + y * from->row_pitch, box.width);
        }
    }
}

static CUresult run_copy(struct operation *operation) {
    const struct copy *copy = (const struct copy *)operation;
    move_box(&copy->to, &copy->from, copy->box);
    return CUDA_SUCCESS;
}

static CUresult run_fill(struct operation *operation) {
    const struct fill *fill = (const struct fill *)operation;
    for (size_t y = 0; y < fill->box.height; y++) {
        char *row = fill->to.span.bytes + y * fill->to.row_pitch;
        memcpy(row, &fill->value, fill->element_size);
        for (size_t done = fill->element_size; done < fill->box.width; done *= 2) {
            memcpy(row + done, row, size_min(done, fill->box.width - done));
        }
    }
    return CUDA_SUCCESS;
}

static bool is_empty(struct box box) {
    return box.width == 0 || box.height == 0 || box.depth == 0;
}

static bool is_on_host(enum memory_kind kind) {
    return kind == MEMORY_PAGEABLE || kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}

// The side has its pitches.
static CUresult resolve_side(CUdeviceptr address, struct box box, struct side *side) {
    size_t slices = 0;
    size_t rows = 0;
    size_t size = 0;
    REQUIRE(!__builtin_mul_overflow(box.depth - 1, side->slice_pitch, &slices) &&
                !__builtin_mul_overflow(box.height - 1, side->row_pitch, &rows) &&
                !__builtin_add_overflow(slices, rows, &size) &&
                !__builtin_add_overflow(size, box.width, &size),
            CUDA_ERROR_INVALID_VALUE);
    return memory_resolve(address, size, &side->span);
}

static bool has_work(CUstream stream) {
    LIST_FOR_EACH(link, &stream->operations) {
        const struct operation *operation = CONTAINER_OF(link, struct operation, stream_link);
        if (operation->run != NULL || operation->prepare != NULL) {
            return true;
        }
    }
    return false;
}

static CUresult submit_copy(struct side to, struct side from, struct box box, CUstream stream) {
    size_t size = box.width * box.height * box.depth;
    // So is a pinned one on a stream with at most markers, whatever the default stream still has to
    // do.
    bool is_read_now =
        from.span.kind == MEMORY_PAGEABLE || (is_on_host(from.span.kind) && !has_work(stream));
    bool is_staged = !capture_is_active(&stream->capture) && is_read_now &&
                     !is_on_host(to.span.kind) && size <= STAGED_BYTES;
    struct copy *copy = malloc(sizeof *copy + (is_staged ? size : 0));
    REQUIRE(copy != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *copy = (struct copy){.operation.run = run_copy, .to = to, .from = from, .box = box};
    if (is_staged) {
        copy->from =
            (struct side){{copy->staged, MEMORY_PINNED}, box.width, box.width * box.height};
        move_box(&copy->from, &from, box);
    }
    copy->operation.blocks = to.span.kind == MEMORY_PAGEABLE ||
                             copy->from.span.kind == MEMORY_PAGEABLE ||
                             (is_on_host(to.span.kind) && is_on_host(from.span.kind));
    return stream_submit(stream, &copy->operation);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    ENTER(cuMemcpyAsync, NEEDS_CONTEXT);
    TRY(stream_resolve(&stream));
    if (size == 0) {
        return CUDA_SUCCESS;
    }
    struct side target = {0};
    struct side source = {0};
    TRY(memory_resolve(to, size, &target.span));
    TRY(memory_resolve(from, size, &source.span));
    return submit_copy(target, source, (struct box){size, 1, 1}, stream);
}

static CUresult resolve_volume(const struct cuda_volume *volume, struct box box,
                               struct side *side) {
    struct cuda_volume in_array = *volume;
    if (volume->memory_type == CU_MEMORYTYPE_ARRAY) {
        TRY(array_locate(&in_array, box.width, box.height, box.depth));
        volume = &in_array;
    }
    int type = volume->memory_type;
    REQUIRE(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
                type == CU_MEMORYTYPE_UNIFIED,
            CUDA_ERROR_INVALID_VALUE);
    bool has_rows = box.height > 1 || box.depth > 1;
    REQUIRE(volume->level == 0 && volume->reserved == NULL &&
                (!has_rows ||
                 (volume->pitch <= MAX_PITCH && range_fits(volume->x, box.width, volume->pitch))) &&
                (box.depth == 1 || range_fits(volume->y, box.height, volume->height)),
            CUDA_ERROR_INVALID_VALUE);
    *side =
        (struct side){.row_pitch = volume->pitch, .slice_pitch = volume->pitch * volume->height};
    CUdeviceptr base = type == CU_MEMORYTYPE_HOST ? (CUdeviceptr)volume->host : volume->device;
    TRY(resolve_side(base + volume->z * side->slice_pitch + volume->y * side->row_pitch + volume->x,
                     box, side));
    REQUIRE(type != CU_MEMORYTYPE_DEVICE || side->span.kind != MEMORY_PAGEABLE,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(type != CU_MEMORYTYPE_HOST || arena_backdoor(base) == NULL, CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

static CUresult copy_volume(const CUDA_MEMCPY3D *copy, CUstream stream) {
    TRY(stream_resolve(&stream));
    struct box box = {copy->width, copy->height, copy->depth};
    if (is_empty(box)) {
        return CUDA_SUCCESS;
    }
    struct side to;
    struct side from;
    TRY(resolve_volume(&copy->to, box, &to));
    TRY(resolve_volume(&copy->from, box, &from));
    return submit_copy(to, from, box, stream);
}

static struct cuda_volume volume_of(const struct cuda_plane *plane) {
    return (struct cuda_volume){.x = plane->x,
                                .y = plane->y,
                                .memory_type = plane->memory_type,
                                .host = plane->host,
                                .device = plane->device,
                                .pitch = plane->pitch};
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    ENTER(cuMemcpy2DAsync_v2, NEEDS_CONTEXT);
    REQUIRE(copy != NULL, CUDA_ERROR_INVALID_VALUE);
    return copy_volume(&(CUDA_MEMCPY3D){volume_of(&copy->from), volume_of(&copy->to), copy->width,
                                        copy->height, 1},
                       stream);
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream) {
    ENTER(cuMemcpy3DAsync_v2, NEEDS_CONTEXT);
    REQUIRE(copy != NULL, CUDA_ERROR_INVALID_VALUE);
    return copy_volume(copy, stream);
}

static CUresult make_fill(const CUDA_MEMSET_NODE_PARAMS *set, struct operation **made) {
    size_t size = set->element_size;
    REQUIRE((size == 1 || size == 2 || size == 4) && set->width <= SIZE_MAX / size,
            CUDA_ERROR_INVALID_VALUE);
    struct box box = {set->width * size, set->height, 1};
    REQUIRE(!is_empty(box) && set->to % size == 0 &&
                (box.height == 1 || (set->pitch % size == 0 && set->pitch >= box.width)),
            CUDA_ERROR_INVALID_VALUE);
    struct side to = {.row_pitch = set->pitch};
    TRY(resolve_side(set->to, box, &to));
    REQUIRE(to.span.kind != MEMORY_PAGEABLE || simulator.configuration.pageable_access,
            CUDA_ERROR_INVALID_VALUE);
    struct fill *fill = malloc(sizeof *fill);
    REQUIRE(fill != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *fill = (struct fill){{.run = run_fill}, to, box, set->value, size};
    *made = &fill->operation;
    return CUDA_SUCCESS;
}

static CUresult set(CUdeviceptr address, size_t pitch, uint32_t value, unsigned element_size,
                    size_t count, size_t height, CUstream stream) {
    TRY(stream_resolve(&stream));
    if (count == 0 || height == 0) {
        return CUDA_SUCCESS;
    }
    struct operation *fill;
    TRY(make_fill(&(CUDA_MEMSET_NODE_PARAMS){address, pitch, value, element_size, count, height},
                  &fill));
    return stream_submit(stream, fill);
}

#define DEFINE_MEMSETS(bits, type)                                                                 \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, type value, size_t count, CUstream stream) {   \
        ENTER(cuMemsetD##bits##Async, NEEDS_CONTEXT);                                              \
        return set(to, 0, value, sizeof value, count, 1, stream);                                  \
    }                                                                                              \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, type value, size_t count,      \
                                      size_t height, CUstream stream) {                            \
        ENTER(cuMemsetD2D##bits##Async, NEEDS_CONTEXT);                                            \
        return set(to, pitch, value, sizeof value, count, height, stream);                         \
    }

DEFINE_MEMSETS(8, unsigned char)
DEFINE_MEMSETS(16, unsigned short)
DEFINE_MEMSETS(32, unsigned)

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *predecessors,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *set, CUcontext context) {
    ENTER(cuGraphAddMemsetNode, NEEDS_CONTEXT);
    REQUIRE(set != NULL && context == current_context, CUDA_ERROR_INVALID_VALUE);
    struct operation *fill;
    TRY(make_fill(set, &fill));
    return graph_extend(graph, predecessors, count, fill, node);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *set, CUcontext context) {
    ENTER(cuGraphExecMemsetNodeSetParams, NEEDS_CONTEXT);
    REQUIRE(set != NULL && set->height == 1 && context == current_context,
            CUDA_ERROR_INVALID_VALUE);
    struct operation *fill;
    TRY(make_fill(set, &fill));
    return graph_replace(executable, node, fill);
}

// A node reads its source in each launch.
static CUresult make_copy_node(const CUDA_MEMCPY3D *request, CUcontext context,
                               struct operation **made) {
    REQUIRE(request != NULL && context == current_context, CUDA_ERROR_INVALID_VALUE);
    struct copy copy = {.operation.run = run_copy,
                        .box = {request->width, request->height, request->depth}};
    REQUIRE(!is_empty(copy.box), CUDA_ERROR_INVALID_VALUE);
    TRY(resolve_volume(&request->to, copy.box, &copy.to));
    TRY(resolve_volume(&request->from, copy.box, &copy.from));
    struct copy *node = malloc(sizeof *node);
    REQUIRE(node != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *node = copy;
    *made = &node->operation;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *predecessors,
                              size_t count, const CUDA_MEMCPY3D *request, CUcontext context) {
    ENTER(cuGraphAddMemcpyNode, NEEDS_CONTEXT);
    struct operation *copy;
    TRY(make_copy_node(request, context, &copy));
    return graph_extend(graph, predecessors, count, copy, node);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D *request, CUcontext context) {
    ENTER(cuGraphExecMemcpyNodeSetParams, NEEDS_CONTEXT);
    struct operation *copy;
    TRY(make_copy_node(request, context, &copy));
    return graph_replace(executable, node, copy);
}
