// The HIP front's allocations, copies and memsets.
#include "test/drivers/hip/front.h"
#include "util/numbers.h"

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
    TRY(front_enter_device());
    CUresult result = cuda.cuMemHostRegister_v2(pointer, size, flags);
    // HIP takes a range again, and the first to unregister it ends both registrations.
    bool is_overlooked = result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    return front_translate(is_overlooked ? CUDA_SUCCESS : result);
}

hipError_t hipHostUnregister(void *pointer) {
    FORWARD_RELEASE(cuMemHostUnregister(pointer));
}

hipError_t front_find_allocation(const void *pointer, struct allocation *found) {
    TRY(front_start());
    *found = (struct allocation){.type = hipMemoryTypeUnregistered};
    int type = 0;
    int is_managed = 0;
    const struct {
        int attribute;
        void *value;
    } questions[] = {
        {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &type},
        {CU_POINTER_ATTRIBUTE_IS_MANAGED, &is_managed},
        {CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &found->device},
        {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, (void *)&found->start},
        {CU_POINTER_ATTRIBUTE_RANGE_SIZE, &found->size},
    };
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        CUresult result = cuda.cuPointerGetAttribute(questions[i].value, questions[i].attribute,
                                                     (CUdeviceptr)pointer);
        if (i == 0 && result == CUDA_ERROR_INVALID_VALUE) {
            return hipSuccess;
        }
        TRY(front_translate(result));
    }
    found->type = is_managed ? hipMemoryTypeManaged : type;
    return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    REQUIRE(attributes != NULL && pointer != NULL, hipErrorInvalidValue);
    struct allocation found;
    TRY(front_find_allocation(pointer, &found));
    *attributes = (hipPointerAttribute_t){.type = found.type,
                                          .device = found.device,
                                          .is_managed = found.type == hipMemoryTypeManaged};
    return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size) {
    FORWARD(cuPointerGetAttribute(size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, (CUdeviceptr)pointer));
}

hipError_t hipPointerGetAttribute(void *value, int attribute, void *pointer) {
    struct allocation found;
    TRY(front_find_allocation(pointer, &found));
    if (HIP_MAJOR < 7 && found.type == hipMemoryTypeUnregistered &&
        attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
        front_crash("a question about pageable memory, which it reads as an array");
    }
    if (found.type != hipMemoryTypeUnregistered && attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
        *(uint32_t *)value = (uint32_t)found.size;
        return hipSuccess;
    }
    FORWARD(cuPointerGetAttribute(value, attribute, (CUdeviceptr)pointer));
}

// Where ROCm 6 has to find out that rows are in pinned or managed memory, it counts their offset
// in the allocation twice.
static hipError_t misplace_rows(CUdeviceptr *address) {
    struct allocation found = {.type = hipMemoryTypeUnregistered};
    if (HIP_MAJOR < 7) {
        TRY(front_find_allocation((const void *)*address, &found));
    }
    if (found.type == hipMemoryTypeHost || found.type == hipMemoryTypeManaged) {
        *address += *address - (uintptr_t)found.start;
    }
    return hipSuccess;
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
    if (direction == hipMemcpyDefault) {
        TRY(misplace_rows(&copy.from.device));
        TRY(misplace_rows(&copy.to.device));
    }
    FORWARD_ON_DEVICE(cuMemcpy2DAsync_v2(&copy, stream));
}

static hipError_t translate_volume(const struct hip_volume *from, struct cuda_volume *to) {
    int type = from->memory_type;
    REQUIRE(type == hipMemoryTypeHost || type == hipMemoryTypeDevice ||
                type == hipMemoryTypeUnified || type == hipMemoryTypeArray,
            hipErrorInvalidValue);
    *to = (struct cuda_volume){
        .x = from->x,
        .y = from->y,
        .z = from->z,
        .level = from->level,
        .memory_type = type == hipMemoryTypeArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED,
        .array = type == hipMemoryTypeArray ? from->array : NULL,
        .device = (CUdeviceptr)(type == hipMemoryTypeHost ? from->host : from->device),
        .pitch = from->pitch,
        .height = from->height,
    };
    return type == hipMemoryTypeUnified ? misplace_rows(&to->device) : hipSuccess;
}

hipError_t front_translate_copy(const HIP_MEMCPY3D *copy, CUDA_MEMCPY3D *translated) {
    REQUIRE(copy != NULL, hipErrorInvalidValue);
    *translated =
        (CUDA_MEMCPY3D){.width = copy->width, .height = copy->height, .depth = copy->depth};
    TRY(translate_volume(&copy->from, &translated->from));
    TRY(translate_volume(&copy->to, &translated->to));
    bool has_array = translated->from.array != NULL || translated->to.array != NULL;
    return has_array ? front_translate_array_copy(translated) : hipSuccess;
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, CUstream stream) {
    CUDA_MEMCPY3D translated;
    TRY(front_translate_copy(copy, &translated));
    int is_capturing = 0;
    TRY(hipStreamIsCapturing(stream, &is_capturing));
    // No capture sees this call, so the copy is made at once.
    FORWARD_ON_DEVICE(cuMemcpy3DAsync_v2(&translated, is_capturing ? NULL : stream));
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
    struct allocation found;
    TRY(front_find_allocation(to, &found));
    // In memory that the host can reach, ROCm 6 fills the first row and reports success.
    height = HIP_MAJOR < 7 && found.type != hipMemoryTypeDevice ? size_min(height, 1) : height;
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

hipError_t hipMemExportToShareableHandle(void *file, uintptr_t handle, int kind,
                                         unsigned long long flags) {
    FORWARD(cuMemExportToShareableHandle(file, handle, kind, flags));
}

// ROCm 6 takes the descriptor's address, and later ones its number, as CUDA does.
hipError_t hipMemImportFromShareableHandle(uintptr_t *handle, void *file, int kind) {
    void *number = HIP_MAJOR == 6 ? (void *)(intptr_t)(*(int *)file) : file;
    FORWARD_ON_DEVICE(cuMemImportFromShareableHandle(handle, number, kind));
}

hipError_t hipIpcGetMemHandle(CUipcMemHandle *handle, void *pointer) {
    FORWARD_ON_DEVICE(cuIpcGetMemHandle(handle, (CUdeviceptr)pointer));
}

hipError_t hipIpcOpenMemHandle(void **pointer, CUipcMemHandle handle, unsigned flags) {
    FORWARD_ON_DEVICE(cuIpcOpenMemHandle_v2((CUdeviceptr *)pointer, handle, flags));
}

hipError_t hipIpcCloseMemHandle(void *pointer) {
    FORWARD_RELEASE(cuIpcCloseMemHandle((CUdeviceptr)pointer));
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
