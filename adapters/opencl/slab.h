// USM on shared virtual memory. A kernel may follow a stored pointer only into an allocation that
// it was told of, so it is told of all, and blocks are carved from a few large slabs. That takes
// fine-grain SVM: a coarse-grain allocation is coherent only as a whole, so there each block is a
// slab of its own. Thread-safe. The context is open.
#ifndef YOKE_OPENCL_SLAB_H
#define YOKE_OPENCL_SLAB_H

#include "adapters/opencl/context.h"

// The error for having no room for a block.
static inline ur_result_t opencl_shortage(const struct memory_block *block) {
    return block->type == UR_USM_TYPE_HOST ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                           : UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

ur_result_t opencl_slab_allocate(struct backend_context *context, struct memory_block *block);
void opencl_slab_free(struct backend_context *context, const struct memory_block *block);

// Tells the kernel of every slab that the device may reach. The caller guards the kernel, and holds
// the lock of the queue that it is about to launch on.
ur_result_t opencl_slabs_announce(struct backend_context *context, struct context_member *member,
                                  cl_kernel kernel);
// Whether the address is in a slab of any context.
bool opencl_slabs_hold(const void *pointer);

// Gives the driver those empty slabs that no kernel can know of any more. Does not wait.
void opencl_slabs_collect(struct backend_context *context);
// No work is running. The context need not be open.
void opencl_slabs_destroy(struct backend_context *context);

#endif
