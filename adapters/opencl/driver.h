// The OpenCL API, and the one place where its errors become UR's. Thread-safe.
#ifndef YOKE_OPENCL_DRIVER_H
#define YOKE_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "util/error.h"

#include <stdlib.h>

// What one platform adds to the API. Those that it lacks are null.
struct opencl_extensions {
    clHostMemAllocINTEL_fn allocate_host;
    clDeviceMemAllocINTEL_fn allocate_device;
    clSharedMemAllocINTEL_fn allocate_shared;
    clMemFreeINTEL_fn free;
    clMemFreeINTEL_fn blocking_free;
    clEnqueueMigrateMemINTEL_fn migrate;
    clGetMemAllocInfoINTEL_fn allocation_info;
    cl_int (*find_function)(cl_device_id device, cl_program program, const char *name,
                            void **address);
    cl_int (*find_variable)(cl_device_id device, cl_program program, const char *name, size_t *size,
                            void **address);

    // These have the same form for USM and SVM, and are the ones that the platform uses.
    clSetKernelArgMemPointerINTEL_fn set_pointer;
    clEnqueueMemcpyINTEL_fn copy;
    clEnqueueMemFillINTEL_fn fill;
};

// Records that `action` failed, with OpenCL's name for `status`. Never returns success.
ur_result_t opencl_fail(cl_int status, const char *action) __attribute__((cold));

static inline ur_result_t opencl_check(cl_int status, const char *action) {
    if (status == CL_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = opencl_fail(status, action);
    if (result == UR_RESULT_SUCCESS) {
        __builtin_unreachable();
    }
    return result;
}

#define CL(call, ...) opencl_check(call(__VA_ARGS__), #call)

// Sets *answer, for the caller to free, to all that a clGet...Info call gives and a zero byte, or
// to null on failure. The arguments are those up to the query.
#define CL_FETCH(answer, size, call, ...)                                                          \
    __extension__({                                                                                \
        cl_int status_ = call(__VA_ARGS__, 0, NULL, size);                                         \
        void *bytes_ = status_ == CL_SUCCESS ? calloc(*(size) + 1, 1) : NULL;                      \
        if (bytes_ && *(size) > 0 && (status_ = call(__VA_ARGS__, *(size), bytes_, NULL))) {       \
            free(bytes_);                                                                          \
            bytes_ = NULL;                                                                         \
        }                                                                                          \
        *(answer) = bytes_;                                                                        \
        opencl_check(bytes_ || status_ ? status_ : CL_OUT_OF_HOST_MEMORY, #call);                  \
    })
#define CL_FETCH_STRING(string, ...)                                                               \
    __extension__({                                                                                \
        size_t size_ = 0;                                                                          \
        CL_FETCH(string, &size_, __VA_ARGS__);                                                     \
    })

// Gives the error that was just recorded another code, and says what it means to the caller.
#define opencl_explain(code, format, ...)                                                          \
    fail_vendor((code), error_last()->vendor_code, format ": %s", __VA_ARGS__,                     \
                error_last()->message)

#endif
