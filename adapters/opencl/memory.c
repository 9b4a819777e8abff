// Allocates USM, from Intel's extension or from slabs of SVM.
#include "adapters/opencl/slab.h"

static ur_result_t allocate_usm(struct backend_context *context, struct memory_block *block) {
    const struct opencl_extensions *call = &context->platform->call;
    cl_device_id device = block->device->id;
    cl_int status = CL_SUCCESS;
    void *pointer = NULL;
    if (block->type == UR_USM_TYPE_HOST) {
        pointer = call->allocate_host(context->handle, NULL, block->size, 0, &status);
    } else if (block->type == UR_USM_TYPE_DEVICE) {
        pointer = call->allocate_device(context->handle, device, NULL, block->size, 0, &status);
    } else {
        pointer = call->allocate_shared(context->handle, device, NULL, block->size, 0, &status);
    }
    if (status == CL_SUCCESS && !pointer) {
        status = CL_OUT_OF_RESOURCES;
    }
    ur_result_t result = opencl_check(status, "the driver's USM allocator");
    if (status == CL_INVALID_BUFFER_SIZE) {
        return opencl_explain(UR_RESULT_ERROR_INVALID_USM_SIZE, "%zu bytes are too many",
                              block->size);
    }
    if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
        return opencl_explain(opencl_shortage(block), "no room for %zu bytes", block->size);
    }
    TRY(result);
    context->generation++;
    block->pointer = pointer;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_allocate(struct backend_context *context, struct memory_block *block) {
    TRY(opencl_context_open(context));
    return context->platform->uses_usm ? allocate_usm(context, block)
                                       : opencl_slab_allocate(context, block);
}

void backend_free(struct backend_context *context, const struct memory_block *block) {
    if (context->platform->uses_usm) {
        // Yoke's own work has ended, but a client that has the context may have some of its own.
        const struct opencl_extensions *call = &context->platform->call;
        context->generation++;
        (context->is_exposed ? call->blocking_free : call->free)(context->handle, block->pointer);
    } else {
        opencl_slab_free(context, block);
    }
}
