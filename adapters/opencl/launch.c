// Enqueues a kernel.
#include "adapters/opencl/argument.h"
#include "adapters/opencl/call_chain.h"

static cl_int enqueue(struct call_chain *chain, const struct launch *launch) {
    size_t whole_groups[3];
    for (int i = 0; i < 3; i++) {
        whole_groups[i] = launch->group_count[i] * launch->group_size[i];
    }
    const size_t *global_size = launch->frame ? whole_groups : launch->global_size;
    bool driver_chooses = launch->group_size_is_free && !launch->frame && !launch->cooperative;
    bool has_offset = launch->offset[0] | launch->offset[1] | launch->offset[2];
    return clEnqueueNDRangeKernel(chain->handle, launch->function->kernel, launch->dimensions,
                                  has_offset ? launch->offset : NULL, global_size,
                                  driver_chooses ? NULL : launch->group_size, CHAIN_LINK(chain));
}

ur_result_t opencl_launch(struct call_chain *chain, const struct launch *launch) {
    struct backend_function *function = launch->function;
    mutex_lock(&function->lock);
    ur_result_t result = opencl_arguments_set(launch);
    if (result == UR_RESULT_SUCCESS) {
        cl_int status = enqueue(chain, launch);
        if (status != CL_SUCCESS && opencl_arguments_blank_strays(launch, status)) {
            status = enqueue(chain, launch);
        }
        result = opencl_chain_advance(chain, status, "clEnqueueNDRangeKernel");
    }
    mutex_unlock(&function->lock);
    return result;
}
