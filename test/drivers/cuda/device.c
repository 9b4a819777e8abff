// What the devices say about themselves. None of it needs a context.
#include "test/drivers/cuda/array.h"
#include "test/drivers/cuda/simulator.h"
#include "test/drivers/images/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_BUS 0x1A

#define ENTER_DEVICE_QUERY(function, answer, device)                                               \
    ENTER(function, NEEDS_INIT);                                                                   \
    REQUIRE((answer) != NULL, CUDA_ERROR_INVALID_VALUE);                                           \
    REQUIRE(is_device(device), CUDA_ERROR_INVALID_DEVICE)

CUresult cuDeviceGetCount(int *count) {
    ENTER_DEVICE_QUERY(cuDeviceGetCount, count, 0);
    *count = (int)simulator.configuration.devices;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER_DEVICE_QUERY(cuDeviceGet, device, ordinal);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
    ENTER_DEVICE_QUERY(cuDeviceGetName, name, device);
    REQUIRE(capacity > 0, CUDA_ERROR_INVALID_VALUE);
    snprintf(name, (size_t)capacity, "Simulated GPU %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    ENTER_DEVICE_QUERY(cuDeviceGetUuid_v2, uuid, device);
    snprintf(uuid->bytes, sizeof uuid->bytes, "simulated GPU %c", '0' + device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int capacity, CUdevice device) {
    ENTER_DEVICE_QUERY(cuDeviceGetPCIBusId, address, device);
    REQUIRE(capacity > 0, CUDA_ERROR_INVALID_VALUE);
    snprintf(address, (size_t)capacity, "0000:%02X:00.0", FIRST_BUS + device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *address) {
    ENTER(cuDeviceGetByPCIBusId, NEEDS_INIT);
    REQUIRE(device != NULL && address != NULL && strncmp(address, "0000:", strlen("0000:")) == 0,
            CUDA_ERROR_INVALID_VALUE);
    *device = (int)strtol(address + strlen("0000:"), NULL, 16) - FIRST_BUS;
    return is_device(*device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    ENTER_DEVICE_QUERY(cuDeviceTotalMem_v2, bytes, device);
    *bytes = device_memory_size();
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *answer, CUdevice device, CUdevice peer) {
    ENTER_DEVICE_QUERY(cuDeviceCanAccessPeer, answer, device);
    REQUIRE(is_device(peer), CUDA_ERROR_INVALID_DEVICE);
    *answer = device != peer && simulator.configuration.peer_access;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int *value, int attribute, CUdevice device, CUdevice peer) {
    ENTER_DEVICE_QUERY(cuDeviceGetP2PAttribute, value, device);
    REQUIRE(is_device(peer) && peer != device, CUDA_ERROR_INVALID_DEVICE);
    REQUIRE(attribute == CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, CUDA_ERROR_INVALID_VALUE);
    *value = simulator.configuration.peer_access != 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, int attribute, CUdevice device) {
    ENTER_DEVICE_QUERY(cuDeviceGetAttribute, value, device);
    const struct configuration *configured = &simulator.configuration;
    const bool is_coherent = configured->pageable_access == 2;
    const long answers[][2] = {
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, MAX_THREADS_PER_BLOCK},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, MAX_THREADS_PER_BLOCK},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, MAX_BLOCK_Z},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, MAX_GRID_YZ},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, MAX_GRID_YZ},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, configured->shared_bytes},
        {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 64 << 10},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, WARP_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAX_PITCH, MAX_PITCH},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 64 << 10},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1500000},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, configured->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
        {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 0},
        {CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 1},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2000000},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 256},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 4 << 20},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
         configured->threads_per_multiprocessor},
        {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS, MAX_SURFACE_LAYERS},
        {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, TEXTURE_ALIGNMENT},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, TEXTURE_PITCH_ALIGNMENT},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS, MAX_SURFACE_LAYERS},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH, 1 << 28},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH, (2 << 20) - TEXTURE_PITCH_ALIGNMENT},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH, MAX_SURFACE_SIZE},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, configured->architecture / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, configured->architecture % 10},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
         configured->shared_optin_bytes + RESERVED_SHARED_BYTES},
        {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
        {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1},
        {CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 1},
        {CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, is_coherent},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, configured->pageable_access > 0},
        {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 1},
        {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, configured->cooperative},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, configured->shared_optin_bytes},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, is_coherent},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, configured->blocks_per_multiprocessor},
        {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 1},
        {CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID, 0x233010DE},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (answers[i][0] == attribute) {
            *value = (int)answers[i][1];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}
