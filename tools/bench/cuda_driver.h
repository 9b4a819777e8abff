// The CUDA driver and NVRTC as a program written by hand uses them: the baseline on NVIDIA GPUs.
#ifndef YOKE_BENCH_CUDA_DRIVER_H
#define YOKE_BENCH_CUDA_DRIVER_H

#include "util/error.h"
#include "util/text.h"

// The name, the symbol's suffix and the parameters. Handles and device addresses are pointers here.
#define CUDA_CALLS(CALL)                                                                           \
    CALL(cuInit, , unsigned)                                                                       \
    CALL(cuDeviceGetByPCIBusId, , int *, const char *)                                             \
    CALL(cuDeviceGetAttribute, , int *, int, int)                                                  \
    CALL(cuDevicePrimaryCtxRetain, , void **, int)                                                 \
    CALL(cuCtxSetCurrent, , void *)                                                                \
    CALL(cuModuleLoadData, , void **, const void *)                                                \
    CALL(cuModuleUnload, , void *)                                                                 \
    CALL(cuModuleGetFunction, , void **, void *, const char *)                                     \
    CALL(cuStreamCreate, , void **, unsigned)                                                      \
    CALL(cuStreamDestroy, _v2, void *)                                                             \
    CALL(cuStreamSynchronize, , void *)                                                            \
    CALL(cuEventCreate, , void **, unsigned)                                                       \
    CALL(cuEventDestroy, _v2, void *)                                                              \
    CALL(cuEventRecord, , void *, void *)                                                          \
    CALL(cuStreamBeginCapture, _v2, void *, int)                                                   \
    CALL(cuStreamEndCapture, , void *, void **)                                                    \
    CALL(cuGraphInstantiateWithFlags, , void **, void *, unsigned long long)                       \
    CALL(cuGraphDestroy, , void *)                                                                 \
    CALL(cuGraphLaunch, , void *, void *)                                                          \
    CALL(cuGraphExecDestroy, , void *)                                                             \
    CALL(cuMemAlloc, _v2, void **, size_t)                                                         \
    CALL(cuMemFree, _v2, void *)                                                                   \
    CALL(cuMemAllocHost, _v2, void **, size_t)                                                     \
    CALL(cuMemFreeHost, , void *)                                                                  \
    CALL(cuMemcpyAsync, , void *, const void *, size_t, void *)                                    \
    CALL(cuMemsetD32Async, , void *, unsigned, size_t, void *)                                     \
    CALL(cuLaunchKernel, , void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
         unsigned, void *, void **, void **)

enum {
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_EVENT_DISABLE_TIMING = 2,
    CUDA_CAPTURE_RELAXED = 2,
};

struct cuda_driver {
#define CUDA_MEMBER(name, suffix, ...) int (*(name))(__VA_ARGS__);
    CUDA_CALLS(CUDA_MEMBER)
#undef CUDA_MEMBER
    int device;
    void *context;
};

// Makes the primary context of a device of Yoke's CUDA adapter current.
ur_result_t cuda_driver_open(struct cuda_driver *cuda, ur_device_handle_t device);

ur_result_t cuda_driver_compile(const struct cuda_driver *cuda, const char *source,
                                struct text *cubin);

static inline ur_result_t cuda_check(int status) {
    return status == 0 ? UR_RESULT_SUCCESS
                       : fail(UR_RESULT_ERROR_UNKNOWN, "the CUDA driver gave error %d", status);
}

#endif
