// Sets the arguments that have changed, and enqueues a kernel.
#include "adapters/opencl/chain.h"
#include "adapters/opencl/function.h"
#include "adapters/opencl/slab.h"
#include "util/numbers.h"

#include <string.h>

static const void *pointer_in(const void *value) {
    const void *pointer = NULL;
    memcpy(&pointer, value, sizeof(pointer));
    return pointer;
}

// NVIDIA takes null only as a buffer, and only for a parameter that has had no SVM pointer.
static cl_int set_null(struct backend_function *function, cl_uint index) {
    if (!function->parameters[index].had_pointer &&
        clSetKernelArg(function->kernel, index, sizeof(cl_mem), NULL) == CL_SUCCESS) {
        return CL_SUCCESS;
    }
    return function->context->platform->call.set_pointer(function->kernel, index, NULL);
}

// A kernel may be given a pointer that it never follows. Some drivers refuse one that they did not
// allocate, and null serves as well.
static cl_int set_pointer(struct backend_function *function, cl_uint index, const void *pointer) {
    if (!pointer) {
        return set_null(function, index);
    }
    struct parameter *parameter = &function->parameters[index];
    cl_int status = function->context->platform->call.set_pointer(function->kernel, index, pointer);
    parameter->had_pointer |= status == CL_SUCCESS;
    bool is_refused =
        status != CL_SUCCESS && status != CL_OUT_OF_HOST_MEMORY && status != CL_OUT_OF_RESOURCES;
    return is_refused && parameter->is_pointer ? set_null(function, index) : status;
}

static cl_int tell_driver(struct backend_function *function, cl_uint index,
                          const struct argument *argument, const void *value) {
    bool is_pointer = function->parameters[index].is_pointer;
    if (argument->kind == ARGUMENT_LOCAL) {
        // OpenCL has no empty local memory.
        return is_pointer
                   ? CL_INVALID_ARG_VALUE
                   : clSetKernelArg(function->kernel, index, size_max(argument->size, 1), NULL);
    }
    if (argument->kind == ARGUMENT_POINTER ||
        (is_pointer && argument->kind == ARGUMENT_VALUE && argument->size == sizeof(void *))) {
        return set_pointer(function, index, pointer_in(value));
    }
    return clSetKernelArg(function->kernel, index, argument->size, value);
}

static ur_result_t refuse(cl_int status, cl_uint index, const struct argument *argument) {
    ur_result_t result = opencl_check(status, "setting it");
    if (argument->kind == ARGUMENT_POINTER) {
        return opencl_explain(result, "argument %u cannot be a pointer", index);
    }
    return opencl_explain(result, "argument %u cannot be %s of %u bytes", index,
                          argument->kind == ARGUMENT_LOCAL ? "local memory" : "a value",
                          argument->size);
}

static ur_result_t set_argument(struct backend_function *function, cl_uint index,
                                const struct argument *argument, const void *value,
                                bool memory_changed) {
    struct parameter *parameter = &function->parameters[index];
    size_t size = argument->kind == ARGUMENT_LOCAL ? 0 : argument->size;
    bool is_stale = memory_changed && (parameter->is_pointer || argument->kind == ARGUMENT_POINTER);
    if (parameter->held.kind == argument->kind && parameter->held.size == argument->size &&
        !is_stale && memcmp(parameter->value, value, size) == 0) {
        return UR_RESULT_SUCCESS;
    }
    parameter->held.kind = ARGUMENT_UNSET;
    cl_int status = tell_driver(function, index, argument, value);
    if (status != CL_SUCCESS) {
        return refuse(status, index, argument);
    }
    // A new image may have the address of one that was released.
    if (size <= sizeof(parameter->value) && argument->kind != ARGUMENT_OBJECT) {
        parameter->held = function->is_exposed ? (struct argument){ARGUMENT_UNSET, 0} : *argument;
        memcpy(parameter->value, value, size);
    }
    return UR_RESULT_SUCCESS;
}

// Given a null SVM pointer, NVIDIA silently keeps the parameter's last one.
static bool needs_fresh_kernel(const struct backend_function *function, const struct launch *launch,
                               cl_uint count) {
    if (function->context->platform->uses_usm ||
        function->member->device->facts.type != UR_DEVICE_TYPE_GPU) {
        return false;
    }
    for (cl_uint i = 0; i < count; i++) {
        if (function->parameters[i].had_pointer && launch->arguments[i].size == sizeof(void *) &&
            launch->arguments[i].kind != ARGUMENT_LOCAL && !pointer_in(launch->values[i])) {
            return true;
        }
    }
    return false;
}

static ur_result_t set_state(struct backend_function *function, const struct launch *launch) {
    struct backend_context *context = function->context;
    cl_uint count = (cl_uint)size_min(launch->argument_count, function->parameter_count);
    if (needs_fresh_kernel(function, launch, count)) {
        TRY(opencl_function_renew(function));
    }
    uint64_t generation = context->generation;
    bool memory_changed = generation != function->generation;
    for (cl_uint i = 0; i < count; i++) {
        TRY(set_argument(function, i, &launch->arguments[i], launch->values[i], memory_changed));
    }
    if (memory_changed && !context->platform->uses_usm) {
        TRY(opencl_slabs_announce(context, function->member, function->kernel));
    }
    function->generation = generation;
    return UR_RESULT_SUCCESS;
}

// For a driver that looks at SVM arguments only at the launch. Returns whether there were any.
static bool blank_foreign_pointers(struct backend_function *function) {
    if (function->context->platform->uses_usm || function->member->device->facts.system_usm) {
        return false;
    }
    bool any = false;
    for (cl_uint i = 0; i < function->parameter_count; i++) {
        struct parameter *parameter = &function->parameters[i];
        const void *pointer = pointer_in(parameter->value);
        if (parameter->is_pointer && pointer && !opencl_slabs_hold(function->context, pointer)) {
            parameter->held.kind = ARGUMENT_UNSET;
            any |= set_null(function, i) == CL_SUCCESS;
        }
    }
    return any;
}

static cl_int enqueue(struct chain *chain, const struct launch *launch) {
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

ur_result_t opencl_launch(struct chain *chain, const struct launch *launch) {
    struct backend_function *function = launch->function;
    pthread_mutex_lock(&function->lock);
    ur_result_t result = set_state(function, launch);
    if (result == UR_RESULT_SUCCESS) {
        cl_int status = enqueue(chain, launch);
        if (status != CL_SUCCESS && blank_foreign_pointers(function)) {
            status = enqueue(chain, launch);
        }
        result = opencl_chain_advance(chain, status, "clEnqueueNDRangeKernel");
    }
    pthread_mutex_unlock(&function->lock);
    return result;
}
