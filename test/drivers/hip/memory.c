// The HIP front's allocations, copies and memsets.
#include "test/drivers/hip/front.h"

#include <stdbool.h>

// hipHostMallocNumaUser, hipHostMallocCoherent and hipHostMallocNonCoherent.
#define AMD_HOST_FLAGS 0xE0000000U

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
    FORWARD_ON_DEVICE(cuMemGetInfo_v2(available, total));
}

hipError_t hipMalloc(void **pointer, size_t size) {
    REQUIRE(pointer != NULL, hipErrorInvalidValue);
    *pointer = NULL;
    TRY(front_enter_device());
    return size == 0 ? hipSuccess
                     : front_translate(cuda.cuMemAlloc_v2((CUdeviceptr *)pointer, size));
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags) {
    FORWARD_ON_DEVICE(cuMemHostAlloc(pointer, size, flags & ~AMD_HOST_FLAGS));
}

hipError_t hipMallocManaged(void **pointer, size_t size, unsigned flags) {
    FORWARD_ON_DEVICE(cuMemAllocManaged((CUdeviceptr *)pointer, size, flags));
}

hipError_t hipFree(void *pointer) {
    FORWARD_RELEASE(cuMemFree_v2((CUdeviceptr)pointer));
}

hipError_t hipHostFree(void *pointer) {
    FORWARD_RELEASE(cuMemFreeHost(pointer));
}

hipError_t hipHostRegister(void *pointer, size_t size, unsigned flags) {
    FORWARD_ON_DEVICE(cuMemHostRegister_v2(pointer, size, flags));
}

hipError_t hipHostUnregister(void *pointer) {
    FORWARD_ON_DEVICE(cuMemHostUnregister(pointer));
}

hipError_t hipPointerGetAttribute(void *value, int attribute, void *pointer) {
    FORWARD(cuPointerGetAttribute(value, attribute, (CUdeviceptr)pointer));
}

static bool is_direction(int direction) {
    return direction >= hipMemcpyHostToHost && direction <= hipMemcpyDefault;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, int direction, CUstream stream) {
    REQUIRE(is_direction(direction), hipErrorInvalidMemcpyDirection);
    FORWARD_ON_DEVICE(cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, stream));
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, int direction, CUstream stream) {
    REQUIRE(is_direction(direction), hipErrorInvalidMemcpyDirection);
    REQUIRE(to_pitch >= width && from_pitch >= width, hipErrorInvalidPitchValue);
    CUDA_MEMCPY2D copy = {
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = (CUdeviceptr)from, .pitch = from_pitch},
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = (CUdeviceptr)to, .pitch = to_pitch},
        width,
        height,
    };
    FORWARD_ON_DEVICE(cuMemcpy2DAsync_v2(&copy, stream));
}

static hipError_t translate_volume(const struct hip_volume *from, struct cuda_volume *to) {
    int type = from->memory_type;
    REQUIRE(type == hipMemoryTypeHost || type == hipMemoryTypeDevice ||
                type == hipMemoryTypeUnified,
            hipErrorInvalidValue);
    *to = (struct cuda_volume){
        .x = from->x,
        .y = from->y,
        .z = from->z,
        .level = from->level,
        .memory_type = type == hipMemoryTypeUnified ? CU_MEMORYTYPE_UNIFIED : type,
        .host = from->host,
        .device = (CUdeviceptr)from->device,
        .pitch = from->pitch,
        .height = from->height,
    };
    return hipSuccess;
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, CUstream stream) {
    REQUIRE(copy != NULL, hipErrorInvalidValue);
    CUDA_MEMCPY3D translated = {.width = copy->width, .height = copy->height, .depth = copy->depth};
    TRY(translate_volume(&copy->from, &translated.from));
    TRY(translate_volume(&copy->to, &translated.to));
    FORWARD_ON_DEVICE(cuMemcpy3DAsync_v2(&translated, stream));
}

hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t count, CUstream stream) {
    FORWARD_ON_DEVICE(cuMemsetD8Async((CUdeviceptr)to, value, count, stream));
}

hipError_t hipMemsetD16Async(void *to, unsigned short value, size_t count, CUstream stream) {
    FORWARD_ON_DEVICE(cuMemsetD16Async((CUdeviceptr)to, value, count, stream));
}

hipError_t hipMemsetD32Async(void *to, int value, size_t count, CUstream stream) {
    FORWARD_ON_DEVICE(cuMemsetD32Async((CUdeviceptr)to, (unsigned)value, count, stream));
}

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                            CUstream stream) {
    FORWARD_ON_DEVICE(
        cuMemsetD2D8Async((CUdeviceptr)to, pitch, (unsigned char)value, width, height, stream));
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int device, CUstream stream) {
    FORWARD_ON_DEVICE(cuMemPrefetchAsync((CUdeviceptr)pointer, size, device, stream));
}

hipError_t hipMemAdvise(const void *pointer, size_t size, int advice, int device) {
    FORWARD_ON_DEVICE(cuMemAdvise((CUdeviceptr)pointer, size, advice, device));
}

hipError_t hipDeviceCanAccessPeer(int *answer, int device, int peer) {
    FORWARD(cuDeviceCanAccessPeer(answer, device, peer));
}

hipError_t hipMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                          int option) {
    FORWARD(cuMemGetAllocationGranularity(bytes, properties, option));
}

hipError_t hipMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                                CUdeviceptr wish, unsigned long long flags) {
    FORWARD(cuMemAddressReserve(address, size, alignment, wish, flags));
}

hipError_t hipMemAddressFree(CUdeviceptr address, size_t size) {
    FORWARD(cuMemAddressFree(address, size));
}

hipError_t hipMemCreate(uintptr_t *handle, size_t size, const CUmemAllocationProp *properties,
                        unsigned long long flags) {
    FORWARD(cuMemCreate(handle, size, properties, flags));
}

hipError_t hipMemRelease(uintptr_t handle) {
    FORWARD(cuMemRelease(handle));
}

hipError_t hipMemMap(CUdeviceptr address, size_t size, size_t offset, uintptr_t handle,
                     unsigned long long flags) {
    FORWARD(cuMemMap(address, size, offset, handle, flags));
}

hipError_t hipMemUnmap(CUdeviceptr address, size_t size) {
    FORWARD(cuMemUnmap(address, size));
}

hipError_t hipMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *requests,
                           size_t count) {
    FORWARD(cuMemSetAccess(address, size, requests, count));
}

hipError_t hipDeviceGetP2PAttribute(int *value, int attribute, int device, int peer) {
    REQUIRE(attribute == hipDevP2PAttrNativeAtomicSupported, hipErrorInvalidValue);
    FORWARD(cuDeviceGetP2PAttribute(value, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, device,
                                    peer));
}
