// An OpenCL driver whose four platforms are each of no use in a different way.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <string.h>

#include "util/numbers.h"

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    const char *version;
};

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
    const char *name;
    cl_int listing; // What clGetDeviceIDs gives.
    struct _cl_device_id device;
};

static cl_int reply(const void *bytes, size_t size, size_t capacity, void *value,
                    size_t *size_out) {
    if (value && capacity < size) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, bytes, size);
    }
    if (size_out) {
        *size_out = size;
    }
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info query, size_t capacity,
                            void *value, size_t *size_out) {
    const char *text = platform->name;
    if (query == CL_PLATFORM_EXTENSIONS) {
        text = "cl_khr_icd";
    } else if (query == CL_PLATFORM_VERSION) {
        text = "OpenCL 3.0";
    }
    return reply(text, strlen(text) + 1, capacity, value, size_out);
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                         cl_device_id *devices, cl_uint *count) {
    (void)type;
    if (count) {
        *count = platform->listing == CL_SUCCESS;
    }
    if (capacity > 0) {
        devices[0] = &platform->device;
    }
    return platform->listing;
}

static cl_int device_info(cl_device_id device, cl_device_info query, size_t capacity, void *value,
                          size_t *size_out) {
    static const cl_bool yes = CL_TRUE;
    switch (query) {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VERSION:
    case CL_DEVICE_EXTENSIONS:
        return reply(device->version, strlen(device->version) + 1, capacity, value, size_out);
    case CL_DEVICE_AVAILABLE:
        return reply(&yes, sizeof(yes), capacity, value, size_out);
    default:
        return CL_INVALID_VALUE;
    }
}

static void *no_function(cl_platform_id platform, const char *name) {
    (void)platform;
    (void)name;
    return NULL;
}

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = device_ids,
    .clGetDeviceInfo = device_info,
    .clGetExtensionFunctionAddressForPlatform = no_function,
};

static struct _cl_platform_id platforms[] = {
    {&dispatch, "Old", CL_SUCCESS, {&dispatch, "OpenCL 1.2"}},
    {&dispatch, "Pointerless", CL_SUCCESS, {&dispatch, "OpenCL 3.0"}},
    {&dispatch, "Failing", CL_OUT_OF_RESOURCES, {0}},
    {&dispatch, "Empty", CL_DEVICE_NOT_FOUND, {0}},
};

static cl_int platform_ids(cl_uint capacity, cl_platform_id *ids, cl_uint *count) {
    for (size_t i = 0; i < size_min(capacity, COUNT_OF(platforms)); i++) {
        ids[i] = &platforms[i];
    }
    if (count) {
        *count = COUNT_OF(platforms);
    }
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clGetPlatformInfo") == 0) {
        return (void *)platform_info;
    }
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)platform_ids : NULL;
}
