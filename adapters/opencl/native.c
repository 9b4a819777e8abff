// OpenCL's objects, going out and coming in. The adapter keeps one reference to each that comes in:
// the client's when that is given away, and else one of its own.
#include "adapters/backend/native.h"
#include "adapters/opencl/client_buffer.h"
#include "adapters/opencl/function.h"
#include "adapters/opencl/queue.h"

#include <stdlib.h>
#include <string.h>

const bool backend_has_native_handles = true;

#define READ(call, object, query, value)                                                           \
    opencl_check(call(object, query, sizeof(value), &(value), NULL), #call)
// Appends a query's bytes to a text.
#define GATHER(call, object, query, text)                                                          \
    ({                                                                                             \
        size_t size_ = 0;                                                                          \
        TRY(opencl_check(call(object, query, 0, NULL, &size_), #call));                            \
        void *room_ = text_extend(text, size_);                                                    \
        room_ ? opencl_check(call(object, query, size_, room_, NULL), #call)                       \
              : fail_out_of_memory();                                                              \
    })
#define CHECK_CONTEXT(call, object, query, context)                                                \
    ({                                                                                             \
        cl_context owner_ = NULL;                                                                  \
        call(object, query, sizeof(owner_), &owner_, NULL);                                        \
        owner_ == (context)->handle                                                                \
            ? UR_RESULT_SUCCESS                                                                    \
            : fail(UR_RESULT_ERROR_INVALID_CONTEXT, "the object is not of this cl_context");       \
    })

// A complete event for work that the host did on the spot. Only a marker names its queue, but on a
// busy queue it would wait for later work. The queue's lock is held.
static ur_result_t make_ended_event(struct backend_queue *queue, cl_event *event) {
    if (opencl_queue_is_idle(queue)) {
        TRY(opencl_check(clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, event),
                         "clEnqueueMarkerWithWaitList"));
        return opencl_check(clWaitForEvents(1, event), "clWaitForEvents");
    }
    return opencl_event_create_ended(queue->context, event);
}

// An event that is made for the client is kept in `first`.
static ur_result_t export_event(struct backend_event *event, cl_event *native) {
    ur_result_t result = UR_RESULT_SUCCESS;
    mutex_lock(&event->queue->lock);
    if (!event->last && !event->first) {
        result = make_ended_event(event->queue, &event->first);
    }
    *native = event->last ? event->last : event->first;
    mutex_unlock(&event->queue->lock);
    return result;
}

// The client may set arguments too, so none is taken to be as the adapter left it.
static void expose_function(struct backend_function *function) {
    mutex_lock(&function->lock);
    function->is_exposed = true;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        function->parameters[i].held.kind = ARGUMENT_UNSET;
    }
    mutex_unlock(&function->lock);
}

// Given SVM or USM as its host pointer, a buffer has that memory as its storage.
static ur_result_t export_view(const struct native_subject *subject, cl_mem *view) {
    const struct memory_block *block = subject->object;
    struct buffer_place place = opencl_client_buffer_find(block->pointer);
    if (place.buffer) {
        return opencl_client_buffer_cut(place, block->size, view);
    }
    if (!subject->context->platform->uses_usm &&
        subject->device->facts.type != UR_DEVICE_TYPE_CPU) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "on %s a cl_mem over SVM may be a copy of it, so a buffer has no native handle",
                    subject->device->name);
    }
    TRY(opencl_context_open(subject->context));
    cl_int status = CL_SUCCESS;
    *view = clCreateBuffer(subject->context->handle, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                           block->size, block->pointer, &status);
    return opencl_check(status, "clCreateBuffer");
}

ur_result_t backend_native_export(const struct native_subject *subject,
                                  ur_native_handle_t *native) {
    void *handle = NULL;
    switch (subject->kind) {
    case NATIVE_PLATFORM:
        handle = subject->device->platform->id;
        break;
    case NATIVE_DEVICE:
        handle = subject->device->id;
        break;
    case NATIVE_CONTEXT:
        TRY(opencl_context_open(subject->context));
        handle = subject->context->handle;
        break;
    case NATIVE_QUEUE: {
        struct backend_queue *queue = subject->object;
        queue->is_exposed = true;
        handle = queue->handle;
        break;
    }
    case NATIVE_EVENT: {
        cl_event event;
        TRY(export_event(subject->object, &event));
        handle = event;
        break;
    }
    case NATIVE_MODULE:
        handle = ((struct backend_module *)subject->object)->program;
        break;
    case NATIVE_FUNCTION:
        expose_function(subject->object);
        handle = ((struct backend_function *)subject->object)->kernel;
        break;
    case NATIVE_SAMPLER:
        handle = (void *)*(uint64_t *)subject->object;
        break;
    case NATIVE_VIEW: {
        cl_mem view = NULL;
        TRY(export_view(subject, &view));
        handle = view;
        break;
    }
    }
    if (subject->context) {
        subject->context->is_exposed = true;
    }
    *native = (ur_native_handle_t)handle;
    return UR_RESULT_SUCCESS;
}

static ur_result_t inspect_queue(cl_command_queue queue, struct native_facts *facts) {
    cl_command_queue_properties properties = 0;
    TRY(READ(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, properties));
    facts->queue_flags =
        (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
             ? UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE
             : 0) |
        (properties & CL_QUEUE_PROFILING_ENABLE ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0);
    return GATHER(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, &facts->devices);
}

static ur_result_t inspect_kernel(cl_kernel kernel, struct native_facts *facts) {
    TRY(READ(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM, facts->module));
    ur_result_t result = GATHER(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, &facts->symbol);
    facts->symbol.size -= result == UR_RESULT_SUCCESS; // The terminator.
    return result;
}

static ur_result_t inspect_sampler(cl_sampler sampler, struct sampler_state *state) {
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

ur_result_t backend_native_inspect(enum native_kind kind, ur_native_handle_t native,
                                   struct native_facts *facts) {
    switch (kind) {
    case NATIVE_DEVICE:
        return GATHER(clGetDeviceInfo, (cl_device_id)native, CL_DEVICE_PARENT_DEVICE,
                      &facts->devices);
    case NATIVE_CONTEXT:
        return GATHER(clGetContextInfo, (cl_context)native, CL_CONTEXT_DEVICES, &facts->devices);
    case NATIVE_QUEUE:
        return inspect_queue((cl_command_queue)native, facts);
    case NATIVE_EVENT:
        return READ(clGetEventInfo, (cl_event)native, CL_EVENT_COMMAND_QUEUE, facts->queue);
    case NATIVE_MODULE:
        return GATHER(clGetProgramInfo, (cl_program)native, CL_PROGRAM_DEVICES, &facts->devices);
    case NATIVE_FUNCTION:
        return inspect_kernel((cl_kernel)native, facts);
    default:
        return inspect_sampler((cl_sampler)native, &facts->sampler);
    }
}

static ur_result_t import_queue(struct backend_queue *queue, cl_command_queue handle) {
    TRY(CHECK_CONTEXT(clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT, queue->context));
    // A GPU's own queues always keep times, but the client's may not.
    cl_command_queue_properties properties = 0;
    TRY(READ(clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, properties));
    if (!(properties & CL_QUEUE_PROFILING_ENABLE)) {
        queue->flags &= ~UR_QUEUE_FLAG_PROFILING_ENABLE;
    }
    clRetainCommandQueue(handle);
    clReleaseCommandQueue(queue->handle);
    queue->handle = handle;
    queue->is_exposed = true;
    return UR_RESULT_SUCCESS;
}

static ur_result_t import_event(struct native_subject *subject, cl_event handle) {
    cl_command_queue source = NULL;
    TRY(CHECK_CONTEXT(clGetEventInfo, handle, CL_EVENT_CONTEXT, subject->context));
    TRY(READ(clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE, source));
    struct backend_event *event = opencl_event_take(subject->object);
    if (!event) {
        return fail_out_of_memory();
    }
    // Another queue may wait only for work that was flushed.
    if (source) {
        clFlush(source);
    }
    clRetainEvent(handle);
    event->last = handle;
    event->number = 1;
    subject->object = event;
    return UR_RESULT_SUCCESS;
}

static ur_result_t import_program(struct native_subject *subject, cl_program program) {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    cl_device_id device = subject->device->id;
    TRY(CHECK_CONTEXT(clGetProgramInfo, program, CL_PROGRAM_CONTEXT, subject->context));
    TRY(opencl_check(
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof(type), &type, NULL),
        "clGetProgramBuildInfo"));
    if (type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
        TRY(opencl_check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram"));
    }
    struct backend_module *module = malloc(sizeof(*module));
    if (!module) {
        return fail_out_of_memory();
    }
    clRetainProgram(program);
    *module = (struct backend_module){subject->context, subject->device, program, false};
    subject->object = module;
    return UR_RESULT_SUCCESS;
}

static ur_result_t import_kernel(struct backend_function *function, cl_kernel kernel) {
    TRY(CHECK_CONTEXT(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT, function->context));
    clRetainKernel(kernel);
    clReleaseKernel(function->kernel);
    function->kernel = kernel;
    expose_function(function);
    return function->context->platform->uses_usm ? opencl_allow_indirect_access(function)
                                                 : UR_RESULT_SUCCESS;
}

static ur_result_t import(struct native_subject *subject, void *handle) {
    switch (subject->kind) {
    case NATIVE_CONTEXT:
        TRY(opencl_check(clRetainContext(handle), "clRetainContext"));
        subject->context->handle = handle;
        return UR_RESULT_SUCCESS;
    case NATIVE_QUEUE:
        return import_queue(subject->object, handle);
    case NATIVE_EVENT:
        return import_event(subject, handle);
    case NATIVE_MODULE:
        return import_program(subject, handle);
    default:
        return import_kernel(subject->object, handle);
    }
}

ur_result_t backend_native_import(struct native_subject *subject, ur_native_handle_t native,
                                  bool is_owned) {
    TRY(import(subject, (void *)native));
    subject->context->is_exposed = true;
    if (is_owned) {
        backend_native_release(subject->kind, native);
    }
    return UR_RESULT_SUCCESS;
}

// The module has a reference of its own.
void backend_module_adopt(struct backend_module *module) {
    clReleaseProgram(module->program);
}

void backend_native_release(enum native_kind kind, ur_native_handle_t native) {
    void *handle = (void *)native;
    switch (kind) {
    case NATIVE_PLATFORM:
        break;
    case NATIVE_DEVICE:
        clReleaseDevice(handle);
        break;
    case NATIVE_CONTEXT:
        clReleaseContext(handle);
        break;
    case NATIVE_QUEUE:
        clReleaseCommandQueue(handle);
        break;
    case NATIVE_EVENT:
        clReleaseEvent(handle);
        break;
    case NATIVE_MODULE:
        clReleaseProgram(handle);
        break;
    case NATIVE_FUNCTION:
        clReleaseKernel(handle);
        break;
    case NATIVE_SAMPLER:
        clReleaseSampler(handle);
        break;
    case NATIVE_VIEW:
        clReleaseMemObject(handle);
        break;
    }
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
    TRY(CHECK_CONTEXT(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, context));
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

// SVM has no such query.
bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block) {
    clGetMemAllocInfoINTEL_fn ask = context->platform->call.allocation_info;
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    cl_device_id device = NULL;
#define ASK(query, value)                                                                          \
    (ask(context->handle, address, CL_MEM_ALLOC_##query##_INTEL, sizeof(value), (void *)&(value),  \
         NULL) == CL_SUCCESS)
    if (!ask || !context->handle || !ASK(TYPE, type) || type == CL_MEM_TYPE_UNKNOWN_INTEL ||
        !ASK(BASE_PTR, block->pointer) || !ASK(SIZE, block->size) || !ASK(DEVICE, device)) {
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
