// OpenCL's objects, going out and coming in. The adapter keeps one reference to each that comes in:
// the client's when that is given away, and else one of its own.
#include "adapters/backend/native.h"
#include "adapters/opencl/client_buffer.h"
#include "adapters/opencl/function.h"
#include "adapters/opencl/queue.h"
#include "adapters/opencl/queue_handle.h"

#include <stdlib.h>

const bool backend_has_native_handles = true;

#define READ(call, object, query, value) CL(call, object, query, sizeof(value), &(value), NULL)

static ur_result_t check_owner(const struct backend_context *context, cl_context owner) {
    return owner == context->handle
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the object is not of this cl_context");
}

static ur_result_t hand_out(struct backend_context *context, void *handle,
                            ur_native_handle_t *native) {
    context->is_exposed = true;
    *native = (ur_native_handle_t)handle;
    return UR_RESULT_SUCCESS;
}

ur_native_handle_t backend_device_parent(ur_native_handle_t native) {
    ur_native_handle_t parent = 0;
    clGetDeviceInfo((cl_device_id)native, CL_DEVICE_PARENT_DEVICE, sizeof(parent), &parent, NULL);
    return parent;
}

ur_result_t backend_context_export(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t *native) {
    (void)device;
    TRY(opencl_context_open(context));
    return hand_out(context, context->handle, native);
}

ur_result_t backend_context_import(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t native, bool is_owned) {
    (void)device;
    cl_context handle = (cl_context)native;
    TRY(CL(clRetainContext, handle));
    context->handle = handle;
    context->is_exposed = true;
    if (is_owned) {
        clReleaseContext(handle);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_context_inspect(ur_native_handle_t native, struct native_devices *devices) {
    size_t size = 0;
    TRY(CL_FETCH(&devices->items, &size, clGetContextInfo, (cl_context)native, CL_CONTEXT_DEVICES));
    devices->count = devices->capacity = size / sizeof(cl_device_id);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_export(struct backend_queue *queue, void *data,
                                 ur_native_handle_t *native) {
    (void)data;
    queue->is_exposed = true;
    return hand_out(queue->context, queue->handle, native);
}

ur_result_t backend_queue_import(struct backend_queue *queue, ur_native_handle_t native,
                                 const void *data, bool is_owned) {
    (void)data;
    cl_command_queue handle = (cl_command_queue)native;
    cl_context owner = NULL;
    (void)READ(clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT, owner);
    TRY(check_owner(queue->context, owner));
    // A GPU's own queues always keep times, but the client's may not.
    cl_command_queue_properties properties = 0;
    TRY(READ(clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, properties));
    opencl_queue_handle_give(queue, queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE, queue->handle);
    if (!(properties & CL_QUEUE_PROFILING_ENABLE)) {
        queue->flags &= ~UR_QUEUE_FLAG_PROFILING_ENABLE;
    }
    if (!is_owned) {
        clRetainCommandQueue(handle);
    }
    queue->handle = handle;
    queue->is_exposed = true;
    queue->context->is_exposed = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_inspect(ur_native_handle_t native, struct native_devices *devices,
                                  ur_queue_flags_t *flags) {
    cl_command_queue handle = (cl_command_queue)native;
    cl_command_queue_properties properties = 0;
    ur_native_handle_t device = 0;
    TRY(READ(clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, properties));
    TRY(READ(clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE, device));
    *flags = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
                  ? UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE
                  : 0) |
             (properties & CL_QUEUE_PROFILING_ENABLE ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0);
    return ARRAY_PUSH(devices, device) ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

// A complete event for work that the host did on the spot. Only a marker names its queue, but on a
// busy queue it would wait for later work.
static ur_result_t make_ended_event(struct backend_queue *queue, cl_event *event) {
    if (opencl_queue_is_idle(queue)) {
        TRY(CL(clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, event));
        return CL(clWaitForEvents, 1, event);
    }
    return opencl_event_create_ended(queue->context, event);
}

// An event that is made for the client is kept in `first`.
ur_result_t backend_event_export(struct backend_event *event, ur_native_handle_t *native) {
    ur_result_t result = UR_RESULT_SUCCESS;
    mutex_lock(&event->queue->lock);
    if (!event->last && !event->first) {
        result = make_ended_event(event->queue, &event->first);
    }
    cl_event handle = event->last ? event->last : event->first;
    mutex_unlock(&event->queue->lock);
    TRY(result);
    return hand_out(event->queue->context, handle, native);
}

ur_result_t backend_event_import(struct backend_queue *queue, ur_native_handle_t native,
                                 bool is_owned, struct backend_event **event) {
    cl_event handle = (cl_event)native;
    cl_context owner = NULL;
    cl_command_queue source = NULL;
    (void)READ(clGetEventInfo, handle, CL_EVENT_CONTEXT, owner);
    TRY(check_owner(queue->context, owner));
    TRY(READ(clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE, source));
    struct backend_event *made = opencl_event_take(queue);
    if (!made) {
        return fail_out_of_memory();
    }
    // Another queue may wait only for work that was flushed.
    if (source) {
        clFlush(source);
    }
    if (!is_owned) {
        clRetainEvent(handle);
    }
    made->last = handle;
    made->number = 1;
    queue->context->is_exposed = true;
    *event = made;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_inspect(ur_native_handle_t native, ur_native_handle_t *queue) {
    return READ(clGetEventInfo, (cl_event)native, CL_EVENT_COMMAND_QUEUE, *queue);
}

ur_native_handle_t backend_module_export(struct backend_module *module) {
    module->context->is_exposed = true;
    return (ur_native_handle_t)module->program;
}

ur_result_t backend_module_import(struct backend_context *context, struct backend_device *device,
                                  ur_native_handle_t native, struct backend_module **module) {
    cl_program program = (cl_program)native;
    cl_context owner = NULL;
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    (void)READ(clGetProgramInfo, program, CL_PROGRAM_CONTEXT, owner);
    TRY(check_owner(context, owner));
    TRY(CL(clGetProgramBuildInfo, program, device->id, CL_PROGRAM_BINARY_TYPE, sizeof(type), &type,
           NULL));
    if (type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        TRY(opencl_check(clBuildProgram(program, 1, &device->id, "", NULL, NULL),
                         "clBuildProgram"));
    }
    *module = malloc(sizeof(**module));
    if (!*module) {
        return fail_out_of_memory();
    }
    clRetainProgram(program);
    **module = (struct backend_module){context, device, program, false};
    context->is_exposed = true;
    return UR_RESULT_SUCCESS;
}

// The module has a reference of its own.
void backend_module_adopt(struct backend_module *module) {
    clReleaseProgram(module->program);
}

ur_result_t backend_module_inspect(ur_native_handle_t native, struct native_devices *devices) {
    size_t size = 0;
    TRY(CL_FETCH(&devices->items, &size, clGetProgramInfo, (cl_program)native, CL_PROGRAM_DEVICES));
    devices->count = devices->capacity = size / sizeof(cl_device_id);
    return UR_RESULT_SUCCESS;
}

// The client may set arguments too, so none is taken to be as the adapter left it.
static void expose_function(struct backend_function *function) {
    SCOPED_LOCK(&function->lock);
    function->is_exposed = true;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        function->parameters[i].known.kind = ARGUMENT_UNSET;
    }
}

ur_result_t backend_function_export(struct backend_function *function, ur_native_handle_t *native) {
    expose_function(function);
    return hand_out(function->context, function->kernel, native);
}

ur_result_t backend_function_import(struct backend_function *function, ur_native_handle_t native,
                                    bool is_owned) {
    cl_kernel kernel = (cl_kernel)native;
    cl_context owner = NULL;
    (void)READ(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT, owner);
    TRY(check_owner(function->context, owner));
    clRetainKernel(kernel);
    clReleaseKernel(function->kernel);
    function->kernel = kernel;
    expose_function(function);
    if (function->context->platform->uses_usm) {
        TRY(opencl_allow_indirect_access(function));
    }
    function->context->is_exposed = true;
    if (is_owned) {
        clReleaseKernel(kernel);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_function_inspect(ur_native_handle_t native, struct text *symbol,
                                     ur_native_handle_t *module) {
    cl_kernel kernel = (cl_kernel)native;
    TRY(READ(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, *module));
    char *name = NULL;
    TRY(CL_FETCH_STRING(&name, clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
    text_add(symbol, name);
    free(name);
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_sampler_export(struct backend_context *context, uint64_t value,
                                   ur_native_handle_t *native) {
    return hand_out(context, (void *)value, native);
}

ur_result_t backend_sampler_inspect(ur_native_handle_t native, struct sampler_state *state) {
    cl_sampler sampler = (cl_sampler)native;
    cl_bool is_normalized = CL_FALSE;
    cl_addressing_mode addressing = CL_ADDRESS_NONE;
    cl_filter_mode filter = CL_FILTER_NEAREST;
    TRY(READ(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, is_normalized));
    TRY(READ(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, addressing));
    TRY(READ(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, filter));
    *state = (struct sampler_state){is_normalized, addressing - CL_ADDRESS_NONE,
                                    filter - CL_FILTER_NEAREST};
    return UR_RESULT_SUCCESS;
}

void backend_sampler_release(ur_native_handle_t native) {
    clReleaseSampler((cl_sampler)native);
}

// Given SVM or USM as its host pointer, a buffer has that memory as its storage.
ur_result_t backend_buffer_export(struct backend_context *context, struct backend_device *device,
                                  const struct memory_block *block, ur_native_handle_t *native) {
    cl_mem view = NULL;
    struct buffer_place place = opencl_client_buffer_find(block->pointer);
    if (place.buffer) {
        TRY(opencl_client_buffer_cut(place, block->size, &view));
        return hand_out(context, view, native);
    }
    if (!context->platform->uses_usm && device->facts.type != UR_DEVICE_TYPE_CPU) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "on %s a cl_mem over SVM may be a copy of it, so a buffer has no native handle",
                    device->name);
    }
    TRY(opencl_context_open(context));
    cl_int status = CL_SUCCESS;
    view = clCreateBuffer(context->handle, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, block->size,
                          block->pointer, &status);
    TRY(opencl_check(status, "clCreateBuffer"));
    return hand_out(context, view, native);
}

void backend_buffer_release(ur_native_handle_t native) {
    clReleaseMemObject((cl_mem)native);
}

// A buffer over USM, as those that go out are, has an address.
static bool find_usm_behind(struct backend_context *context, cl_mem memory,
                            struct memory_block *block) {
    void *pointer = NULL;
    struct memory_block whole = {0};
    if (clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof(pointer), &pointer, NULL) !=
            CL_SUCCESS ||
        !pointer || !backend_find_allocation(context, pointer, &whole) ||
        (whole.type == UR_USM_TYPE_DEVICE && !whole.device)) {
        return false;
    }
    *block = (struct memory_block){whole.type, whole.device, block->size, pointer};
    return true;
}

ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block) {
    cl_mem memory = (cl_mem)native;
    *block = (struct memory_block){0};
    cl_context owner = NULL;
    (void)READ(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, owner);
    TRY(check_owner(context, owner));
    TRY(READ(clGetMemObjectInfo, memory, CL_MEM_SIZE, block->size));
    if (!find_usm_behind(context, memory, block)) {
        TRY(opencl_client_buffer_add(context, memory, block));
    }
    clRetainMemObject(memory);
    return UR_RESULT_SUCCESS;
}

void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned) {
    if (block->type == UR_USM_TYPE_UNKNOWN) {
        opencl_client_buffer_remove(context, block);
    }
    clReleaseMemObject((cl_mem)native);
    if (is_owned) {
        clReleaseMemObject((cl_mem)native);
    }
}

static bool ask_about(const struct backend_context *context, const void *address,
                      cl_mem_info_intel query, size_t size, void *value) {
    return context->platform->call.allocation_info(context->handle, address, query, size, value,
                                                   NULL) == CL_SUCCESS;
}

// SVM has no such query.
bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block) {
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    cl_device_id device = NULL;
    if (!context->platform->call.allocation_info || !context->handle ||
        !ask_about(context, address, CL_MEM_ALLOC_TYPE_INTEL, sizeof(type), &type) ||
        type == CL_MEM_TYPE_UNKNOWN_INTEL ||
        !ask_about(context, address, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof(block->pointer),
                   (void *)&block->pointer) ||
        !ask_about(context, address, CL_MEM_ALLOC_SIZE_INTEL, sizeof(block->size), &block->size) ||
        !ask_about(context, address, CL_MEM_ALLOC_DEVICE_INTEL, sizeof(device), (void *)&device)) {
        return false;
    }
    block->type = type == CL_MEM_TYPE_HOST_INTEL     ? UR_USM_TYPE_HOST
                  : type == CL_MEM_TYPE_DEVICE_INTEL ? UR_USM_TYPE_DEVICE
                                                     : UR_USM_TYPE_SHARED;
    for (uint32_t i = 0; i < context->member_count; i++) {
        if (context->members[i].device->id == device) {
            block->device = context->members[i].device;
        }
    }
    return true;
}

ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address) {
    const struct backend_device *device = module->device;
    if (!device->platform->call.find_function) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "the driver of %s gives no addresses of functions", device->name);
    }
    // Intel's CPU runtime aborts on a name that it does not know, and only kernels can be listed.
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(module->program, symbol, &status);
    if (!kernel) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_KERNEL_NAME, status,
                           "the program has no kernel %s", symbol);
    }
    clReleaseKernel(kernel);
    status = device->platform->call.find_function(device->id, module->program, symbol, address);
    return status == CL_INVALID_ARG_VALUE ? fail(UR_RESULT_ERROR_FUNCTION_ADDRESS_NOT_AVAILABLE,
                                                 "the kernel %s has no address", symbol)
                                          : opencl_check(status, "clGetDeviceFunctionPointerINTEL");
}
