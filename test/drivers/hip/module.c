// The HIP front's modules and launches.
#include "test/drivers/hip/front.h"

#include <string.h>

#define MAX_SHARED_MEMORY_ATTRIBUTE 74
#define MAX_THREADS_PER_BLOCK 1024
#define NEWEST_CODE_OBJECT (HIP_MAJOR < 7 ? 5 : 6)

hipError_t hipModuleLoadData(CUmodule *module, const void *image) {
    REQUIRE(module != NULL && image != NULL, hipErrorInvalidValue);
    const void *code = NULL;
    TRY(front_translate(code_object_unwrap(image, &code)));
    REQUIRE(code_object_version(image) <= NEWEST_CODE_OBJECT, hipErrorNoBinaryForGpu);
    FORWARD_ON_DEVICE(cuModuleLoadData(module, code));
}

hipError_t hipModuleUnload(CUmodule module) {
    FORWARD_RELEASE(cuModuleUnload(module));
}

hipError_t hipModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    TRY(front_enter_device());
    TRY(front_translate(cuda.cuModuleGetFunction(function, module, name)));
    int device = 0;
    int limit = 0;
    int fixed = 0;
    TRY(hipGetDevice(&device));
    TRY(hipDeviceGetAttribute(&limit, MAX_SHARED_MEMORY_ATTRIBUTE, device));
    TRY(hipFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, *function));
    // With this, the CUDA driver enforces exactly HIP's limit.
    return front_translate(cuda.cuFuncSetAttribute(
        *function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, limit - fixed));
}

hipError_t hipModuleGetGlobal(void **address, size_t *size, CUmodule module, const char *name) {
    FORWARD_ON_DEVICE(cuModuleGetGlobal_v2((CUdeviceptr *)address, size, module, name));
}

hipError_t hipFuncGetAttribute(int *value, int attribute, CUfunction function) {
    FORWARD(cuFuncGetAttribute(value, attribute, function));
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                              int block_size, size_t shared_bytes) {
    FORWARD_ON_DEVICE(
        cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, block_size, shared_bytes));
}

// The releases differ in the code for a bad shape, so a client may rely on neither.
static hipError_t check_shape(unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                              unsigned block_y, unsigned block_z) {
    double threads = (double)block_x * block_y * block_z;
    REQUIRE(grid_x > 0 && grid_y > 0 && grid_z > 0 && threads > 0 &&
                threads <= MAX_THREADS_PER_BLOCK && (uint64_t)grid_x * block_x <= UINT32_MAX,
            HIP_MAJOR >= 7 ? hipErrorInvalidConfiguration : hipErrorInvalidValue);
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, CUstream stream,
                                 void **values, void **extra) {
    TRY(check_shape(grid_x, grid_y, grid_z, block_x, block_y, block_z));
    // HIP takes exactly a buffer, its size and the terminator, in that order.
    void *translated[5] = {0};
    if (extra != NULL) {
        REQUIRE((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT &&
                    (uintptr_t)extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT &&
                    (uintptr_t)extra[4] == HIP_LAUNCH_PARAM_END_AS_INT,
                hipErrorInvalidValue);
        memcpy(translated, extra, 4 * sizeof *extra);
    }
    FORWARD_ON_DEVICE(cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                                     shared_bytes, stream, values,
                                     extra != NULL ? translated : NULL));
}

hipError_t hipModuleLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                            unsigned grid_z, unsigned block_x, unsigned block_y,
                                            unsigned block_z, unsigned shared_bytes,
                                            CUstream stream, void **values) {
    TRY(check_shape(grid_x, grid_y, grid_z, block_x, block_y, block_z));
    FORWARD_ON_DEVICE(cuLaunchCooperativeKernel(function, grid_x, grid_y, grid_z, block_x, block_y,
                                                block_z, shared_bytes, stream, values));
}
