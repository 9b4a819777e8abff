#include "test/opencl/watch.h"

#include "util/numbers.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

struct watch watch;

struct allocation {
    const char *start;
    size_t size;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation allocations[1024];
static const void *list[COUNT_OF(allocations)];
static cl_kernel listed_kernel;
static cl_kernel foreign_kernel;
static cl_uint foreign_index;
static cl_context latest_context;
static cl_mem latest_sub_buffer;
static _Atomic(cl_event) next_gate;

static struct allocation *find(const void *pointer) {
    for (size_t i = 0; i < COUNT_OF(allocations); i++) {
        if ((uintptr_t)pointer - (uintptr_t)allocations[i].start < allocations[i].size) {
            return &allocations[i];
        }
    }
    return NULL;
}

bool watch_is_listed(const void *pointer) {
    const struct allocation *allocation = find(pointer);
    for (size_t i = 0; allocation && i < watch.list_length; i++) {
        if (find(list[i]) == allocation) {
            return true;
        }
    }
    return false;
}

bool watch_share_allocation(const void *a, const void *b) {
    return find(a) && find(a) == find(b);
}

void *watch_close_gate(void) {
    next_gate = clCreateUserEvent(latest_context, NULL);
    return next_gate;
}

void watch_open_gate(void *gate) {
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void *value,
                       size_t *size_out) {
    cl_int status = REAL(clGetDeviceInfo)(device, query, size, value, size_out);
    if (watch.in_order_only && query == CL_DEVICE_QUEUE_ON_HOST_PROPERTIES && value) {
        *(cl_command_queue_properties *)value = CL_QUEUE_PROFILING_ENABLE;
    }
    if (watch.is_nvidia && query == CL_DEVICE_VENDOR_ID && value) {
        *(cl_uint *)value = 0x10de;
    }
    if (watch.is_small_gpu && value) {
        if (query == CL_DEVICE_TYPE) {
            *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
        } else if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE) {
            *(cl_ulong *)value = SMALL_GPU_BYTES;
        } else if (query == CL_DEVICE_MAX_WORK_ITEM_SIZES) {
            ((size_t *)value)[1] = ((size_t *)value)[2] = 1;
        }
    }
    return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info query, size_t size, void *value,
                                size_t *size_out) {
    cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, query, size, value, size_out);
    if (watch.kernel_group_limit && query == CL_KERNEL_WORK_GROUP_SIZE && value) {
        *(size_t *)value = watch.kernel_group_limit;
    }
    return status;
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *status) {
    if (watch.in_order_only && (properties[1] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        *status = CL_INVALID_QUEUE_PROPERTIES;
        return NULL;
    }
    watch.queues++;
    return REAL(clCreateCommandQueueWithProperties)(context, device, properties, status);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
    watch.contexts++;
    latest_context = REAL(clCreateContext)(properties, count, devices, notify, data, status);
    return latest_context;
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties,
                          cl_uint capacity, cl_device_id *parts, cl_uint *count) {
    watch.partitions += parts != NULL;
    return REAL(clCreateSubDevices)(device, properties, capacity, parts, count);
}

static clMemFreeINTEL_fn real_plain_free;

static cl_int plain_free(cl_context context, void *pointer) {
    return watch.plain_free_is_instant ? CL_SUCCESS : real_plain_free(context, pointer);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    void *function = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
    if (!function || strcmp(name, "clMemFreeINTEL") != 0) {
        return function;
    }
    real_plain_free = function;
    return plain_free;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    if ((watch.svm_limit && watch.svm_bytes + size > watch.svm_limit) ||
        (watch.is_small_gpu && size > SMALL_GPU_BYTES)) {
        return NULL;
    }
    watch.svm_changes_in_launches += watch.launches_in_driver > 0;
    void *pointer = REAL(clSVMAlloc)(context, flags, size, alignment);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; pointer && i < COUNT_OF(allocations); i++) {
        if (!allocations[i].start) {
            allocations[i] = (struct allocation){pointer, size};
            watch.svm_bytes += size;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return pointer;
}

void clSVMFree(cl_context context, void *pointer) {
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(pointer);
    if (!allocation || allocation->start != pointer) {
        abort();
    }
    watch.svm_bytes -= allocation->size;
    *allocation = (struct allocation){0};
    pthread_mutex_unlock(&lock);
    watch.svm_changes_in_launches += watch.launches_in_driver > 0;
    REAL(clSVMFree)(context, pointer);
}

cl_mem clCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *status) {
    latest_sub_buffer = REAL(clCreateSubBuffer)(whole, flags, type, region, status);
    return latest_sub_buffer;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t size, void *value,
                               size_t *size_out) {
    if (watch.is_nvidia && query == CL_PROFILING_COMMAND_QUEUED) {
        query = CL_PROFILING_COMMAND_START;
    }
    return REAL(clGetEventProfilingInfo)(event, query, size, value, size_out);
}

// It may have been released since, and a whole buffer may have its address.
static bool is_latest_sub_buffer(const void *value) {
    cl_mem whole = NULL;
    if (latest_sub_buffer && memcmp(value, (const void *)&latest_sub_buffer, sizeof(cl_mem)) == 0) {
        clGetMemObjectInfo(latest_sub_buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(whole), &whole,
                           NULL);
    }
    return whole != NULL;
}

// A new kernel may have the address of a released one, and has none of its arguments.
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    cl_kernel kernel = REAL(clCreateKernel)(program, name, status);
    pthread_mutex_lock(&lock);
    foreign_kernel = kernel == foreign_kernel ? NULL : foreign_kernel;
    listed_kernel = kernel == listed_kernel ? NULL : listed_kernel;
    pthread_mutex_unlock(&lock);
    return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    watch.arguments_set++;
    if (watch.is_nvidia && !value &&
        REAL(clSetKernelArg)(kernel, index, sizeof(cl_mem), NULL) == CL_SUCCESS) {
        return CL_SUCCESS;
    }
    if (watch.is_nvidia && value && size == sizeof(cl_mem) && is_latest_sub_buffer(value)) {
        abort();
    }
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    watch.arguments_set++;
    if (watch.next_pointer_error) {
        return atomic_exchange(&watch.next_pointer_error, CL_SUCCESS);
    }
    if (watch.is_nvidia && !pointer) {
        return CL_SUCCESS;
    }
    pthread_mutex_lock(&lock);
    bool is_foreign = pointer && !find(pointer);
    if (is_foreign && watch.foreign_pointers == REFUSE_AT_LAUNCH) {
        foreign_kernel = kernel;
        foreign_index = index;
    } else if (foreign_kernel == kernel && foreign_index == index) {
        foreign_kernel = NULL;
    }
    pthread_mutex_unlock(&lock);
    return is_foreign && watch.foreign_pointers == REFUSE_WHEN_SET
               ? CL_INVALID_ARG_VALUE
               : REAL(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                           const void *value) {
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        if (size == 0 || size > sizeof(list)) {
            return CL_INVALID_VALUE;
        }
        pthread_mutex_lock(&lock);
        memcpy(list, value, size);
        listed_kernel = kernel;
        watch.list_length = size / sizeof(list[0]);
        watch.lists_set++;
        pthread_mutex_unlock(&lock);
    }
    return REAL(clSetKernelExecInfo)(kernel, name, size, value);
}

static cl_int check_group(cl_uint dimensions, const size_t *local) {
    size_t items = 1;
    for (cl_uint i = 0; local && i < dimensions; i++) {
        if (watch.is_small_gpu && i > 0 && local[i] > 1) {
            return CL_INVALID_WORK_ITEM_SIZE;
        }
        items *= local[i];
    }
    return watch.kernel_group_limit && items > watch.kernel_group_limit ? CL_INVALID_WORK_GROUP_SIZE
                                                                        : CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
    watch.launches++;
    cl_int status = watch.next_launch_error ? atomic_exchange(&watch.next_launch_error, CL_SUCCESS)
                                            : check_group(dimensions, local);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (watch.launch_delay_microseconds > 0) {
        watch.launches_in_driver++;
        usleep(watch.launch_delay_microseconds);
        watch.launches_in_driver--;
    }
    pthread_mutex_lock(&lock);
    bool is_refused = kernel == foreign_kernel;
    for (size_t i = 0; kernel == listed_kernel && i < watch.list_length; i++) {
        watch.stale_lists += !find(list[i]);
    }
    pthread_mutex_unlock(&lock);
    if (is_refused) {
        return CL_INVALID_KERNEL_ARGS;
    }
    cl_event gate = wait_count == 0 ? atomic_exchange(&next_gate, NULL) : NULL;
    if (gate) {
        wait_count = 1;
        waits = &gate;
    }
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                        wait_count, waits, event);
}

// The adapter's other way to wait.
cl_int clSetEventCallback(cl_event event, cl_int state, void (*notify)(cl_event, cl_int, void *),
                          void *data) {
    watch.waits++;
    return REAL(clSetEventCallback)(event, state, notify, data);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    watch.waits++;
    return REAL(clWaitForEvents)(count, events);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event) {
    watch.markers++;
    return REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                          size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    watch.transfers++;
    static char early_bytes[4096];
    if (watch.reads_pageable_early && size <= sizeof(early_bytes) && !find(from)) {
        from = memcpy(early_bytes, from, size);
    }
    return REAL(clEnqueueSVMMemcpy)(queue, blocking, to, from, size, wait_count, waits, event);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    watch.transfers++;
    return REAL(clEnqueueSVMMemFill)(queue, to, pattern, pattern_size, size, wait_count, waits,
                                     event);
}
