// A client's own cl_mem. Core knows memory by its address, so one that comes in as a buffer is
// given a range of addresses with no memory behind them, and commands turn those back. Thread-safe.
#ifndef YOKE_OPENCL_CLIENT_BUFFER_H
#define YOKE_OPENCL_CLIENT_BUFFER_H

#include "adapters/opencl/context.h"

// Gives the block, which has the buffer's size, its pointer and the type UNKNOWN. The caller keeps
// the buffer alive until it has removed it, when no work uses it any more.
ur_result_t opencl_client_buffer_add(struct backend_context *context, cl_mem buffer,
                                     struct memory_block *block);
void opencl_client_buffer_remove(struct backend_context *context, const struct memory_block *block);

struct buffer_place {
    cl_mem buffer; // Null for an address that is in no client's buffer.
    size_t offset;
};

struct buffer_place opencl_client_buffer_find(const void *address);

static inline bool opencl_is_client_buffer(const struct operand *operand) {
    return operand->type == UR_USM_TYPE_DEVICE && !operand->device;
}

// A new sub-buffer, for the caller to release.
ur_result_t opencl_client_buffer_cut(struct buffer_place place, size_t size, cl_mem *part);

// What a kernel is given for an address in a client's buffer. It lives as long as that is added.
ur_result_t opencl_client_buffer_argument(const void *address, cl_mem *argument);

// Whether a value that may be any address is a cl_mem of the context's driver.
ur_result_t opencl_is_buffer_object(struct backend_context *context, const void *value,
                                    bool *is_object);

#endif
