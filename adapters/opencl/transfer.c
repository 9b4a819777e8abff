// Copies, fills and prefetches.
#include "adapters/opencl/client_buffer.h"
#include "adapters/opencl/host_copy.h"
#include "adapters/opencl/rectangle.h"
#include "util/numbers.h"

// Up to this many rows, a call for each is quicker than a kernel.
#define FEW_ROWS 4

static bool suits_rectangle(const struct backend_device *device, const struct copy *copy) {
    size_t rows = copy->height * copy->depth;
    return rows > FEW_ROWS && rows <= device->facts.max_allocation_size / copy->width &&
           copy->to.row_pitch >= copy->width && copy->from.row_pitch >= copy->width &&
           opencl_rectangle_takes(device, &copy->to) && opencl_rectangle_takes(device, &copy->from);
}

static char *row_of(const struct operand *operand, size_t y, size_t z) {
    return (char *)operand->pointer + z * operand->slice_pitch + y * operand->row_pitch;
}

// At least one side is in a client's buffer, and neither is device memory with an address.
static cl_int copy_buffer_row(struct call_chain *chain, char *to, const char *from, size_t size) {
    struct buffer_place target = opencl_client_buffer_find(to);
    struct buffer_place source = opencl_client_buffer_find(from);
    if (target.buffer && source.buffer) {
        return clEnqueueCopyBuffer(chain->handle, source.buffer, target.buffer, source.offset,
                                   target.offset, size, CHAIN_LINK(chain));
    }
    return target.buffer ? clEnqueueWriteBuffer(chain->handle, target.buffer, CL_FALSE,
                                                target.offset, size, from, CHAIN_LINK(chain))
                         : clEnqueueReadBuffer(chain->handle, source.buffer, CL_FALSE,
                                               source.offset, size, to, CHAIN_LINK(chain));
}

// OpenCL has no call that copies between a buffer and device memory, but a kernel takes both.
static ur_result_t copy_by_kernel(struct call_chain *chain, const struct copy *copy) {
    const struct backend_device *device = chain->queue->device;
    if (!opencl_rectangle_takes(device, &copy->to) ||
        !opencl_rectangle_takes(device, &copy->from)) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "a copy between an imported cl_mem and device memory is a kernel, so it needs "
                    "a compiler, and a queue of the memory's device");
    }
    return opencl_rectangle_copy(chain, copy);
}

ur_result_t opencl_copy(struct call_chain *chain, const struct copy *copy) {
    if (suits_rectangle(chain->queue->device, copy)) {
        return opencl_rectangle_copy(chain, copy);
    }
    int buffers = opencl_is_client_buffer(&copy->to) + opencl_is_client_buffer(&copy->from);
    if (buffers == 1 && copy->to.type == copy->from.type) {
        return copy_by_kernel(chain, copy);
    }
    if (buffers == 0 && opencl_host_copy_suits(chain->queue->device, copy)) {
        return opencl_host_copy(chain, copy);
    }
    for (size_t z = 0; z < copy->depth; z++) {
        for (size_t y = 0; y < copy->height; y++) {
            char *to = row_of(&copy->to, y, z);
            const char *from = row_of(&copy->from, y, z);
            cl_int status = buffers > 0 ? copy_buffer_row(chain, to, from, copy->width)
                                        : chain->call->copy(chain->handle, CL_FALSE, to, from,
                                                            copy->width, CHAIN_LINK(chain));
            TRY(opencl_chain_advance(chain, status, "the copy"));
        }
    }
    return UR_RESULT_SUCCESS;
}

// OpenCL fills its own memory with one of its types, at an address aligned for that type.
bool backend_can_fill(struct backend_device *device, const struct fill *fill) {
    size_t placement = (uintptr_t)fill->to.pointer | (fill->height > 1 ? fill->to.row_pitch : 0);
    return fill->to.type != UR_USM_TYPE_UNKNOWN && is_power_of_two(fill->pattern_size) &&
           fill->pattern_size <= device->facts.allocation_alignment &&
           placement % fill->pattern_size == 0;
}

ur_result_t opencl_fill(struct call_chain *chain, const struct fill *fill) {
    if (fill->height > FEW_ROWS && opencl_rectangle_takes(chain->queue->device, &fill->to)) {
        return opencl_rectangle_fill(chain, fill);
    }
    for (size_t y = 0; y < fill->height; y++) {
        char *row = row_of(&fill->to, y, 0);
        struct buffer_place place = opencl_client_buffer_find(row);
        cl_int status = place.buffer
                            ? clEnqueueFillBuffer(chain->handle, place.buffer, fill->pattern,
                                                  fill->pattern_size, place.offset, fill->width,
                                                  CHAIN_LINK(chain))
                            : chain->call->fill(chain->handle, row, fill->pattern,
                                                fill->pattern_size, fill->width, CHAIN_LINK(chain));
        TRY(opencl_chain_advance(chain, status, "the fill"));
    }
    return UR_RESULT_SUCCESS;
}

void opencl_prefetch(struct call_chain *chain, const struct hint *hint) {
    const struct backend_device *device = chain->queue->device;
    if (hint->memory.type != UR_USM_TYPE_SHARED || device->shares_host_memory) {
        return;
    }
    const void *pointer = hint->memory.pointer;
    cl_mem_migration_flags flags = hint->is_to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    cl_int status = CL_INVALID_OPERATION;
    if (chain->call->migrate) {
        status = chain->call->migrate(chain->handle, pointer, hint->size, flags, CHAIN_LINK(chain));
    } else if (!device->platform->uses_usm && device->version >= 210) {
        status = clEnqueueSVMMigrateMem(chain->handle, 1, &pointer, &hint->size, flags,
                                        CHAIN_LINK(chain));
    }
    if (status == CL_SUCCESS) {
        opencl_chain_advance(chain, status, "the prefetch");
    }
}
