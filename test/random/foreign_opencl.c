// OpenCL's command queues and buffers.
#include "test/random/foreign.h"
#include "test/random/report.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define CL(name) ((__typeof__(&(name)))foreign_find("libOpenCL.so.1", #name))

// Null where the platform has no USM.
static clGetMemAllocInfoINTEL_fn describe_usm;
static clEnqueueMemFillINTEL_fn fill_usm;

static void *create_stream(const struct setup *setup, uint32_t device) {
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = CL(clCreateCommandQueueWithProperties)(
        (cl_context)foreign_context(setup), (cl_device_id)foreign_device(setup, device), NULL,
        &status);
    CHECK_DRIVER(status);
    return queue;
}

static void destroy_stream(void *stream) {
    CHECK_DRIVER(CL(clReleaseCommandQueue)(stream));
}

// USM has a free that waits, and SVM has none.
static bool is_usm(const struct setup *setup, const void *pointer) {
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    if (describe_usm) {
        CHECK_DRIVER(describe_usm((cl_context)foreign_context(setup), pointer,
                                  CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, NULL));
    }
    return type != CL_MEM_TYPE_UNKNOWN_INTEL;
}

static void fill_words(const struct setup *setup, uint32_t device, void *stream,
                       const struct foreign_fill *fill) {
    (void)device;
    size_t size = fill->count * WORD;
    if (fill->usm) {
        CHECK_DRIVER((is_usm(setup, fill->usm) ? fill_usm : CL(clEnqueueSVMMemFill))(
            stream, fill->usm, &fill->value, WORD, size, 0, NULL, NULL));
    } else {
        CHECK_DRIVER(CL(clEnqueueFillBuffer)(stream, (cl_mem)fill->buffer, &fill->value, WORD, 0,
                                             size, 0, NULL, NULL));
    }
    CHECK_DRIVER(CL(clFlush)(stream));
}

static void finish(void *stream) {
    CHECK_DRIVER(CL(clFinish)(stream));
}

static ur_native_handle_t create_buffer(const struct setup *setup, uint32_t device, size_t size) {
    (void)device;
    cl_int status = CL_SUCCESS;
    cl_mem buffer = CL(clCreateBuffer)((cl_context)foreign_context(setup), CL_MEM_READ_WRITE, size,
                                       NULL, &status);
    CHECK_DRIVER(status);
    return (ur_native_handle_t)buffer;
}

const struct foreign_driver *foreign_open_opencl(const struct setup *setup) {
    static const struct foreign_driver calls = {is_usm,     create_stream, destroy_stream,
                                                fill_words, finish,        create_buffer};
    cl_platform_id platform = NULL;
    CHECK_DRIVER(CL(clGetDeviceInfo)((cl_device_id)foreign_device(setup, 0), CL_DEVICE_PLATFORM,
                                     sizeof platform, &platform, NULL));
    describe_usm = CL(clGetExtensionFunctionAddressForPlatform)(platform, "clGetMemAllocInfoINTEL");
    fill_usm = CL(clGetExtensionFunctionAddressForPlatform)(platform, "clEnqueueMemFillINTEL");
    return &calls;
}
