// What the two GPUs say of themselves. Each has one subslice.
#include "test/drivers/level_zero/driver.h"

#include "util/clock.h"

#include <stdio.h>
#include <string.h>

#define EXECUTION_UNITS 16
#define GLOBAL_CLOCK_EXTRA_BITS 4

static uint32_t index_of(ze_device_handle_t device) {
    return (uint32_t)(device - driver.devices);
}

ze_result_t driver_DeviceGet(ze_driver_handle_t handle, uint32_t *count,
                             ze_device_handle_t *devices) {
    (void)handle;
    for (uint32_t i = settle_count(count, devices, DEVICE_COUNT); i-- > 0;) {
        devices[i] = &driver.devices[i];
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetSubDevices(ze_device_handle_t device, uint32_t *count,
                                       ze_device_handle_t *parts) {
    bool has_tiles = index_of(device) == 0 && !driver.is_old;
    for (uint32_t i = settle_count(count, parts, has_tiles ? TILE_COUNT : 0); i-- > 0;) {
        parts[i] = &driver.devices[DEVICE_COUNT + i];
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetRootDevice(ze_device_handle_t device, ze_device_handle_t *root) {
    *root = root_of(device) != device ? root_of(device) : NULL;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetProperties(ze_device_handle_t device,
                                       ze_device_properties_t *properties) {
    bool gives_frequency =
        !driver.is_old && properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if (!gives_frequency) {
        TYPED(properties, DEVICE_PROPERTIES);
    }
    *properties = (ze_device_properties_t){
        .stype = properties->stype,
        .pNext = properties->pNext,
        .type = ZE_DEVICE_TYPE_GPU,
        .vendorId = 0x8086,
        .deviceId = 0xffff,
        .coreClockRate = 1000,
        .maxMemAllocSize = driver.allocation_limit,
        .numThreadsPerEU = SUBSLICE_THREADS / EXECUTION_UNITS,
        .physicalEUSimdWidth = 8,
        .numEUsPerSubslice = EXECUTION_UNITS,
        .numSubslicesPerSlice = 1,
        .numSlices = 1,
        .timerResolution = gives_frequency ? 1000000000 / TICK_NANOSECONDS : TICK_NANOSECONDS,
        .timestampValidBits = driver.clock_bits + GLOBAL_CLOCK_EXTRA_BITS,
        .kernelTimestampValidBits = driver.clock_bits,
        .uuid = {0x86, 0x80, (uint8_t)index_of(device)},
    };
    snprintf(properties->name, sizeof properties->name, "Level Zero test GPU %u", index_of(device));

    ze_eu_count_ext_t *units = properties->pNext;
    RULE(units == NULL || !driver.is_old, UNSUPPORTED_FEATURE);
    if (units != NULL && units->stype == ZE_STRUCTURE_TYPE_EU_COUNT_EXT) {
        units->numTotalEUs = EXECUTION_UNITS;
    } else if (units != NULL && units->stype == ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT) {
        ((ze_device_ip_version_ext_t *)properties->pNext)->ipVersion = 12 << 22;
    } else if (units != NULL &&
               units->stype == ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES) {
        ((ze_device_usablemem_size_ext_properties_t *)properties->pNext)->currUsableMemSize =
            driver.memory_bytes - device->used_bytes;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetComputeProperties(ze_device_handle_t device,
                                              ze_device_compute_properties_t *properties) {
    (void)device;
    TYPED(properties, DEVICE_COMPUTE_PROPERTIES);
    *properties = (ze_device_compute_properties_t){
        .stype = properties->stype,
        .maxTotalGroupSize = LARGEST_GROUP,
        .maxGroupSizeX = LARGEST_GROUP,
        .maxGroupSizeY = LARGEST_GROUP,
        .maxGroupSizeZ = LARGEST_GROUP,
        .maxGroupCountX = UINT32_MAX,
        .maxGroupCountY = UINT32_MAX,
        .maxGroupCountZ = UINT32_MAX,
        .maxSharedLocalMemory = LOCAL_MEMORY_BYTES,
        .numSubGroupSizes = 3,
        .subGroupSizes = {8, 16, 32},
    };
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetModuleProperties(ze_device_handle_t device,
                                             ze_device_module_properties_t *properties) {
    (void)device;
    TYPED(properties, DEVICE_MODULE_PROPERTIES);
    const uint32_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                          ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO |
                          ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA;
    *properties = (ze_device_module_properties_t){
        .stype = properties->stype,
        .spirvVersionSupported = 0x10004,
        .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
                 ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
        .fp16flags = ieee,
        .fp32flags = ieee,
        .fp64flags = ieee,
        .maxArgumentsSize = 2048,
        .printfBufferSize = 1 << 20,
    };
    return ZE_RESULT_SUCCESS;
}

ze_result_t
driver_DeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                            ze_command_queue_group_properties_t *groups) {
    for (uint32_t i = settle_count(count, groups, device->queue_group_count); i-- > 0;) {
        TYPED(&groups[i], COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags =
            ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
            (i >= GROUP_COMPUTE ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0) |
            (i == GROUP_COOPERATIVE ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS : 0);
        groups[i].maxMemoryFillPatternSize = LARGEST_PATTERN;
        groups[i].numQueues = ENGINES_PER_GROUP;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                             ze_device_memory_properties_t *memories) {
    (void)device;
    if (settle_count(count, memories, 1) > 0) {
        TYPED(memories, DEVICE_MEMORY_PROPERTIES);
        *memories = (ze_device_memory_properties_t){.stype = memories->stype,
                                                    .maxClockRate = 1000,
                                                    .maxBusWidth = 64,
                                                    .totalSize = driver.memory_bytes,
                                                    .name = "DDR"};
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t
driver_DeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                       ze_device_memory_access_properties_t *properties) {
    (void)device;
    TYPED(properties, DEVICE_MEMORY_ACCESS_PROPERTIES);
    const uint32_t usable = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    const uint32_t all =
        usable | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;
    *properties = (ze_device_memory_access_properties_t){
        .stype = properties->stype,
        .hostAllocCapabilities = all,
        .deviceAllocCapabilities = usable,
        .sharedSingleDeviceAllocCapabilities = usable,
    };
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetCacheProperties(ze_device_handle_t device, uint32_t *count,
                                            ze_device_cache_properties_t *caches) {
    (void)device;
    if (settle_count(count, caches, 1) > 0) {
        TYPED(caches, DEVICE_CACHE_PROPERTIES);
        caches->flags = 0;
        caches->cacheSize = 1 << 20;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer,
                                       ze_bool_t *value) {
    *value = device == peer || !driver.is_old;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                                          ze_device_p2p_properties_t *properties) {
    properties->flags = device == peer || !driver.is_old ? ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS : 0;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetStatus(ze_device_handle_t device) {
    (void)device;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t *host_time,
                                             uint64_t *ticks) {
    (void)device;
    // The host's time is on a clock of the driver's choice, so nobody may take it for
    // CLOCK_MONOTONIC.
    *host_time = clock_now() + UINT64_C(3600000000000);
    *ticks = device_ticks(driver.clock_bits + GLOBAL_CLOCK_EXTRA_BITS);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DevicePciGetPropertiesExt(ze_device_handle_t device,
                                             ze_pci_ext_properties_t *properties) {
    TYPED(properties, PCI_EXT_PROPERTIES);
    properties->address = (ze_pci_address_ext_t){.bus = 3 + index_of(device)};
    properties->maxSpeed = (ze_pci_speed_ext_t){-1, -1, -1};
    return ZE_RESULT_SUCCESS;
}
