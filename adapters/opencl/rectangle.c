#include "adapters/opencl/rectangle.h"

#include "adapters/opencl/client_buffer.h"
#include "adapters/opencl/module.h"
#include "util/mutex.h"
#include "util/numbers.h"

// Starts, pitches and the width are in units. The loops keep the grid within what any driver takes.
static const char source[] =
    "#define MOVE(name, unit)\\\n"
    "__kernel void name(__global unit *to, ulong to_start, ulong to_row, ulong to_slice,\\\n"
    "                   __global const unit *from, ulong from_start, ulong from_row,\\\n"
    "                   ulong from_slice, ulong width, ulong height, ulong depth) {\\\n"
    "    to += to_start;\\\n"
    "    from += from_start;\\\n"
    "    size_t x = get_global_id(0);\\\n"
    "    for (size_t z = get_global_id(2); x < width && z < depth; z += get_global_size(2))\\\n"
    "        for (size_t y = get_global_id(1); y < height; y += get_global_size(1))\\\n"
    "            to[z * to_slice + y * to_row + x] = from[z * from_slice + y * from_row + x];\\\n"
    "}\n"
    "MOVE(move_1, uchar)\n"
    "MOVE(move_4, uint)\n"
    "MOVE(move_16, uint4)\n";

static const struct {
    const char *name;
    size_t unit;
} kernels[RECTANGLE_WIDTH_COUNT] = {{"move_16", 16}, {"move_4", 4}, {"move_1", 1}};

#define MOST_ITEMS_DOWN 32768

// One side of a kernel's work: a buffer, or else a pointer.
struct side {
    cl_mem buffer;
    size_t offset;
    void *pointer;
    size_t row_pitch;
    size_t slice_pitch;
};

static bool is_reachable(const struct backend_device *device, const struct operand *operand) {
    switch (operand->type) {
    case UR_USM_TYPE_HOST:
        return device->facts.host_usm;
    case UR_USM_TYPE_SHARED:
        return operand->device == device || device->facts.cross_device_usm;
    case UR_USM_TYPE_DEVICE:
        return operand->device == device || opencl_is_client_buffer(operand);
    default:
        return device->facts.system_usm;
    }
}

bool opencl_rectangle_takes(const struct backend_device *device, const struct operand *operand) {
    return opencl_device_number(device, CL_DEVICE_COMPILER_AVAILABLE) &&
           (operand->type == UR_USM_TYPE_UNKNOWN || is_reachable(device, operand));
}

static ur_result_t load_kernels(const struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->member->rectangle_lock);
    cl_kernel *loaded = queue->member->rectangle_kernels;
    if (loaded[RECTANGLE_KERNEL_COUNT - 1]) {
        return UR_RESULT_SUCCESS;
    }
    struct backend_module *module = NULL;
    TRY(opencl_build_own(queue->context, queue->device, source, &module));
    cl_int status = CL_SUCCESS;
    for (int i = 0; i < RECTANGLE_KERNEL_COUNT && status == CL_SUCCESS; i++) {
        loaded[i] = loaded[i] ? loaded[i]
                              : clCreateKernel(module->program,
                                               kernels[i % RECTANGLE_WIDTH_COUNT].name, &status);
    }
    backend_module_destroy(module);
    return opencl_check(status, "clCreateKernel");
}

static ur_result_t set_number(cl_kernel kernel, cl_uint index, cl_ulong number) {
    return CL(clSetKernelArg, kernel, index, sizeof(number), &number);
}

static ur_result_t set_side(const struct call_chain *chain, cl_kernel kernel, cl_uint index,
                            const struct side *side, size_t unit) {
    TRY(opencl_check(side->buffer ? clSetKernelArg(kernel, index, sizeof(cl_mem), &side->buffer)
                                  : chain->call->set_pointer(kernel, index, side->pointer),
                     "passing memory to the copy kernel"));
    TRY(set_number(kernel, index + 1, side->offset / unit));
    TRY(set_number(kernel, index + 2, side->row_pitch / unit));
    return set_number(kernel, index + 3, side->slice_pitch / unit);
}

static size_t alignment_bits(const struct side *side) {
    return (uintptr_t)side->pointer | side->offset | side->row_pitch | side->slice_pitch;
}

// OpenCL promises groups of one item and no more.
static bool fits(const struct backend_device *device, cl_kernel kernel, const size_t group[3]) {
    size_t most = 0;
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof(most), &most,
                             NULL);
    return group[0] * group[1] <= most && group[0] <= device->facts.max_group_sizes[0] &&
           group[1] <= device->facts.max_group_sizes[1];
}

static ur_result_t move(struct call_chain *chain, const struct side *to, const struct side *from,
                        const struct copy *shape) {
    SCOPED_LOCK(&chain->queue->member->rectangle_lock);
    TRY(load_kernels(chain->queue));
    size_t bits = alignment_bits(to) | alignment_bits(from) | shape->width;
    int choice = 0;
    while (bits % kernels[choice].unit) {
        choice++;
    }
    size_t unit = kernels[choice].unit;
    int mix = (to->buffer ? 1 : 0) + (from->buffer ? 2 : 0);
    cl_kernel kernel =
        chain->queue->member->rectangle_kernels[mix * RECTANGLE_WIDTH_COUNT + choice];
    TRY(set_side(chain, kernel, 0, to, unit));
    TRY(set_side(chain, kernel, 4, from, unit));
    TRY(set_number(kernel, 8, shape->width / unit));
    TRY(set_number(kernel, 9, shape->height));
    TRY(set_number(kernel, 10, shape->depth));

    // Always one size, because PoCL compiles a kernel afresh for each.
    static const size_t tile[3] = {16, 4, 1};
    static const size_t single[3] = {1, 1, 1};
    const size_t *group = fits(chain->queue->device, kernel, tile) ? tile : single;
    const size_t global[3] = {
        align_up(shape->width / unit, group[0]),
        align_up(size_min(shape->height, MOST_ITEMS_DOWN), group[1]),
        size_min(shape->depth, MOST_ITEMS_DOWN),
    };
    return opencl_chain_advance(
        chain,
        clEnqueueNDRangeKernel(chain->handle, kernel, 3, NULL, global, group, CHAIN_LINK(chain)),
        "launching the copy kernel");
}

static struct side side_of(const struct operand *operand, const struct copy *shape) {
    struct buffer_place place = opencl_client_buffer_find(operand->pointer);
    return (struct side){
        .buffer = place.buffer,
        .offset = place.offset,
        .pointer = place.buffer ? NULL : operand->pointer,
        .row_pitch = operand->row_pitch,
        .slice_pitch = shape->depth > 1 ? operand->slice_pitch : 0,
    };
}

// Between the host's memory and the staging buffer. OpenCL wants a slice to be a whole number of
// rows, so other slices go one at a time.
static ur_result_t exchange(struct call_chain *chain, const struct side *staging,
                            const struct side *host, const struct copy *shape, bool to_host) {
    bool is_regular = host->slice_pitch % host->row_pitch == 0 &&
                      host->slice_pitch / host->row_pitch >= shape->height;
    const size_t region[3] = {shape->width, shape->height, is_regular ? shape->depth : 1};
    const size_t zero[3] = {0};
    size_t slice_pitch = is_regular ? host->slice_pitch : 0;
    for (size_t z = 0; z < shape->depth; z += region[2]) {
        const size_t origin[3] = {0, 0, z};
        char *pointer = (char *)host->pointer + z * host->slice_pitch;
        cl_int status = to_host
                            ? clEnqueueReadBufferRect(chain->handle, staging->buffer, CL_FALSE,
                                                      origin, zero, region, 0, 0, host->row_pitch,
                                                      slice_pitch, pointer, CHAIN_LINK(chain))
                            : clEnqueueWriteBufferRect(chain->handle, staging->buffer, CL_FALSE,
                                                       origin, zero, region, 0, 0, host->row_pitch,
                                                       slice_pitch, pointer, CHAIN_LINK(chain));
        TRY(opencl_chain_advance(chain, status, "copying rows of host memory"));
    }
    return UR_RESULT_SUCCESS;
}

// The driver keeps a buffer that is released until the work that uses it has ended.
static ur_result_t create_staging(const struct call_chain *chain, size_t size, cl_mem *buffer) {
    cl_int status = CL_SUCCESS;
    *buffer = clCreateBuffer(chain->queue->context->handle, CL_MEM_READ_WRITE, size, NULL, &status);
    return opencl_check(status, "clCreateBuffer");
}

ur_result_t opencl_rectangle_copy(struct call_chain *chain, const struct copy *copy) {
    struct side to = side_of(&copy->to, copy);
    struct side from = side_of(&copy->from, copy);
    bool reaches_to = is_reachable(chain->queue->device, &copy->to);
    bool reaches_from = is_reachable(chain->queue->device, &copy->from);
    if (reaches_to && reaches_from) {
        return move(chain, &to, &from, copy);
    }
    struct side staging = {.row_pitch = copy->width, .slice_pitch = copy->width * copy->height};
    TRY(create_staging(chain, staging.slice_pitch * copy->depth, &staging.buffer));
    ur_result_t result = reaches_from ? move(chain, &staging, &from, copy)
                                      : exchange(chain, &staging, &from, copy, false);
    if (result == UR_RESULT_SUCCESS) {
        result = reaches_to ? move(chain, &to, &staging, copy)
                            : exchange(chain, &staging, &to, copy, true);
    }
    clReleaseMemObject(staging.buffer);
    return result;
}

// Fills one row, and copies it to all.
ur_result_t opencl_rectangle_fill(struct call_chain *chain, const struct fill *fill) {
    const struct copy shape = {.width = fill->width, .height = fill->height, .depth = 1};
    struct side to = side_of(&fill->to, &shape);
    struct side row = {0};
    TRY(create_staging(chain, fill->width, &row.buffer));
    ur_result_t result = opencl_chain_advance(
        chain,
        clEnqueueFillBuffer(chain->handle, row.buffer, fill->pattern, fill->pattern_size, 0,
                            fill->width, CHAIN_LINK(chain)),
        "clEnqueueFillBuffer");
    if (result == UR_RESULT_SUCCESS) {
        result = move(chain, &to, &row, &shape);
    }
    clReleaseMemObject(row.buffer);
    return result;
}
