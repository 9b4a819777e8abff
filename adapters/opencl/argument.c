#include "adapters/opencl/argument.h"

#include "adapters/backend/native.h"
#include "adapters/opencl/client_buffer.h"
#include "adapters/opencl/slab.h"
#include "util/log.h"
#include "util/numbers.h"

#include <string.h>

// What an argument is to the driver.
enum form {
    FORM_OTHER,
    FORM_NULL,
    FORM_POINTER,
    FORM_STRAY_VALUE,   // A pointer given as bytes, to no allocation that the driver knows.
    FORM_CLIENT_BUFFER, // An address from client_buffer.h.
    FORM_BUFFER_OBJECT, // A cl_mem given as bytes, as SYCL's set_arg does.
};

static const void *pointer_in(const void *value) {
    const void *pointer = NULL;
    memcpy(&pointer, value, sizeof(pointer));
    return pointer;
}

static bool is_allocation(struct backend_context *context, const void *pointer) {
    return context->platform->uses_usm
               ? backend_find_allocation(context, pointer, &(struct memory_block){0})
               : opencl_slabs_hold(pointer);
}

static ur_result_t classify(const struct launch *launch, cl_uint index, enum form *form) {
    struct backend_function *function = launch->function;
    const struct argument *argument = &launch->arguments[index];
    bool is_bytes = function->parameters[index].is_pointer && argument->kind == ARGUMENT_VALUE &&
                    argument->size == sizeof(void *);
    *form = FORM_OTHER;
    if (argument->kind != ARGUMENT_POINTER && !is_bytes) {
        return UR_RESULT_SUCCESS;
    }
    const void *pointer = pointer_in(launch->values[index]);
    if (!pointer) {
        *form = FORM_NULL;
    } else if (!is_bytes) {
        *form = opencl_client_buffer_find(pointer).buffer ? FORM_CLIENT_BUFFER : FORM_POINTER;
    } else if (is_allocation(function->context, pointer)) {
        *form = FORM_POINTER;
    } else {
        bool is_object = false;
        TRY(opencl_is_buffer_object(function->context, pointer, &is_object));
        *form = is_object ? FORM_BUFFER_OBJECT : FORM_STRAY_VALUE;
    }
    return UR_RESULT_SUCCESS;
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
// allocate, and then null serves as well.
static cl_int blank(struct backend_function *function, cl_uint index, const void *pointer) {
    log_info("argument %u is %p, which is no allocation and which the driver refuses, so the "
             "kernel gets null",
             index, pointer);
    function->parameters[index].known.kind = ARGUMENT_UNSET;
    return set_null(function, index);
}

static bool is_refusal(cl_int status) {
    return status != CL_SUCCESS && status != CL_OUT_OF_HOST_MEMORY &&
           status != CL_OUT_OF_RESOURCES && status != CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static cl_int set_pointer(struct backend_function *function, cl_uint index, const void *pointer) {
    struct parameter *parameter = &function->parameters[index];
    cl_int status = function->context->platform->call.set_pointer(function->kernel, index, pointer);
    parameter->had_pointer |= status == CL_SUCCESS;
    return is_refusal(status) && parameter->is_pointer && !is_allocation(function->context, pointer)
               ? blank(function, index, pointer)
               : status;
}

static cl_int set_other(struct backend_function *function, cl_uint index,
                        const struct argument *argument, const void *value) {
    if (argument->kind != ARGUMENT_LOCAL) {
        return clSetKernelArg(function->kernel, index, argument->size, value);
    }
    // OpenCL has no empty local memory.
    return function->parameters[index].is_pointer
               ? CL_INVALID_ARG_VALUE
               : clSetKernelArg(function->kernel, index, size_max(argument->size, 1), NULL);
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

static ur_result_t tell_driver(const struct launch *launch, cl_uint index, enum form form) {
    struct backend_function *function = launch->function;
    const void *value = launch->values[index];
    cl_mem buffer = NULL;
    cl_int status = CL_SUCCESS;
    if (form == FORM_NULL) {
        status = set_null(function, index);
    } else if (form == FORM_POINTER || form == FORM_STRAY_VALUE) {
        status = set_pointer(function, index, pointer_in(value));
    } else if (form == FORM_CLIENT_BUFFER) {
        // NVIDIA's driver crashes on the sub-buffers that this takes.
        if (opencl_device_is_svm_gpu(function->member->device) &&
            opencl_client_buffer_find(pointer_in(value)).offset > 0) {
            return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                        "argument %u: on %s a kernel takes an imported cl_mem only from its start",
                        index, function->member->device->name);
        }
        TRY(opencl_client_buffer_argument(pointer_in(value), &buffer));
        status = function->parameters[index].is_pointer
                     ? clSetKernelArg(function->kernel, index, sizeof(buffer), &buffer)
                     : CL_INVALID_ARG_VALUE;
    } else {
        status = set_other(function, index, &launch->arguments[index], value);
    }
    return status == CL_SUCCESS ? UR_RESULT_SUCCESS
                                : refuse(status, index, &launch->arguments[index]);
}

static ur_result_t set_argument(const struct launch *launch, cl_uint index, bool memory_changed) {
    struct parameter *parameter = &launch->function->parameters[index];
    const struct argument *argument = &launch->arguments[index];
    size_t size = argument->kind == ARGUMENT_LOCAL ? 0 : argument->size;
    bool is_stale = memory_changed && (parameter->is_pointer || argument->kind == ARGUMENT_POINTER);
    if (parameter->known.kind == argument->kind && parameter->known.size == argument->size &&
        !is_stale && memcmp(parameter->value, launch->values[index], size) == 0) {
        return UR_RESULT_SUCCESS;
    }
    enum form form;
    parameter->known.kind = ARGUMENT_UNSET;
    TRY(classify(launch, index, &form));
    // A new image or cl_mem may have the address of anything that the host has freed.
    if (size <= sizeof(parameter->value) && argument->kind != ARGUMENT_OBJECT &&
        form != FORM_BUFFER_OBJECT && form != FORM_STRAY_VALUE && !launch->function->is_exposed) {
        parameter->known = *argument;
        memcpy(parameter->value, launch->values[index], size);
    }
    ur_result_t result = tell_driver(launch, index, form);
    if (result != UR_RESULT_SUCCESS) {
        parameter->known.kind = ARGUMENT_UNSET;
    }
    return result;
}

static cl_uint count_arguments(const struct launch *launch) {
    return (cl_uint)size_min(launch->argument_count, launch->function->parameter_count);
}

static bool is_stray(const struct launch *launch, cl_uint index) {
    enum form form;
    return launch->function->parameters[index].is_pointer &&
           classify(launch, index, &form) == UR_RESULT_SUCCESS &&
           (form == FORM_POINTER || form == FORM_STRAY_VALUE) &&
           !opencl_slabs_hold(pointer_in(launch->values[index]));
}

// NVIDIA takes no buffer for a parameter that has had an SVM pointer, and given a null one it
// silently keeps the last.
static ur_result_t renew_if_needed(const struct launch *launch, bool blanks_strays) {
    struct backend_function *function = launch->function;
    if (!opencl_device_is_svm_gpu(function->member->device)) {
        return UR_RESULT_SUCCESS;
    }
    bool is_needed = blanks_strays;
    for (cl_uint i = 0; i < count_arguments(launch) && !is_needed; i++) {
        enum form form = FORM_OTHER;
        if (function->parameters[i].had_pointer) {
            TRY(classify(launch, i, &form));
        }
        is_needed = form == FORM_NULL || form == FORM_CLIENT_BUFFER || form == FORM_BUFFER_OBJECT;
    }
    return is_needed ? opencl_function_renew(function) : UR_RESULT_SUCCESS;
}

static ur_result_t set_arguments(const struct launch *launch, bool blanks_strays) {
    struct backend_function *function = launch->function;
    struct backend_context *context = function->context;
    TRY(renew_if_needed(launch, blanks_strays));
    uint64_t generation = context->generation;
    bool memory_changed = generation != function->generation;
    for (cl_uint i = 0; i < count_arguments(launch); i++) {
        TRY(blanks_strays && is_stray(launch, i)
                ? opencl_check(blank(function, i, pointer_in(launch->values[i])), "setting null")
                : set_argument(launch, i, memory_changed));
    }
    if (memory_changed && !context->platform->uses_usm) {
        TRY(opencl_slabs_announce(context, function->member, function->kernel));
    }
    function->generation = generation;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_arguments_set(const struct launch *launch) {
    ASSERT_LOCKED(&launch->function->lock);
    return set_arguments(launch, false);
}

bool opencl_arguments_blank_strays(const struct launch *launch, cl_int status) {
    ASSERT_LOCKED(&launch->function->lock);
    struct backend_function *function = launch->function;
    if (!is_refusal(status) || function->context->platform->uses_usm ||
        function->member->device->facts.system_usm) {
        return false;
    }
    cl_uint count = 0;
    for (cl_uint i = 0; i < count_arguments(launch); i++) {
        count += is_stray(launch, i);
    }
    // A client that has the context may have SVM of its own, and the driver does not say which of
    // several pointers it refuses.
    bool may_try = count == 1 || (count > 1 && !function->context->is_exposed);
    return may_try && set_arguments(launch, true) == UR_RESULT_SUCCESS;
}
