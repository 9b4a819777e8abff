#include "adapters/level_zero/device.h"

#include "adapters/level_zero/sharing.h"
#include "util/clock.h"
#include "util/host_memory.h"
#include "util/numbers.h"

#define MOST_QUEUE_GROUPS 16
#define MOST_MEMORIES 16
#define PREFERRED_GROUP_SIZE 256
// One sample serves for this long, so that the times of neighbouring events agree with each other.
#define SAMPLE_LIFE_NANOSECONDS 1000000000U
#define SAMPLE_ATTEMPTS 3

static ur_result_t choose_queue_group(struct backend_device *device) {
    ze_command_queue_group_properties_t groups[MOST_QUEUE_GROUPS];
    uint32_t count = COUNT_OF(groups);
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    }
    TRY(ZE(DeviceGetCommandQueueGroupProperties, device->handle, &count, groups));

    const uint32_t needed =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    const uint32_t choices[] = {needed | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS,
                                needed};
    for (size_t choice = 0; choice < COUNT_OF(choices); choice++) {
        for (uint32_t i = 0; i < count; i++) {
            if ((groups[i].flags & choices[choice]) == choices[choice] && groups[i].numQueues > 0) {
                device->queue_group_ordinal = i;
                device->queue_group = groups[i];
                return UR_RESULT_SUCCESS;
            }
        }
    }
    return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "%s has no engine that computes and copies",
                device->properties.name);
}

static ur_result_t read_properties(struct backend_device *device) {
    // The structure type decides the timer's unit: ticks a second, or whole nanoseconds a tick.
    bool gives_frequency = device->driver->api_version >= ZE_API_VERSION_1_2;
    ze_device_properties_t *properties = &device->properties;
    properties->stype = gives_frequency ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                        : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
    TRY(ZE(DeviceGetProperties, device->handle, properties));
    if (properties->type != ZE_DEVICE_TYPE_GPU) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "%s is not a GPU", properties->name);
    }
    double resolution = (double)size_max(1, properties->timerResolution);
    device->clock.tick_nanoseconds = gives_frequency ? 1e9 / resolution : resolution;
    // Kernels' times are compared with the global counter, in the bits that both have.
    device->clock.valid_bits =
        (uint32_t)size_min(properties->timestampValidBits, properties->kernelTimestampValidBits);

    device->compute.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES;
    TRY(ZE(DeviceGetComputeProperties, device->handle, &device->compute));
    device->module.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES;
    TRY(ZE(DeviceGetModuleProperties, device->handle, &device->module));
    device->images.stype = ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES;
    return device->driver->has_image_copies
               ? ZE(DeviceGetImageProperties, device->handle, &device->images)
               : UR_RESULT_SUCCESS;
}

static ur_result_t read_memories(struct backend_device *device) {
    ze_device_memory_properties_t memories[MOST_MEMORIES];
    ze_device_memory_ext_properties_t speeds[MOST_MEMORIES];
    bool has_speeds = driver_has_extension(device->driver, ZE_DEVICE_MEMORY_PROPERTIES_EXT_NAME);
    uint32_t count = COUNT_OF(memories);
    for (uint32_t i = 0; i < count; i++) {
        speeds[i] = (ze_device_memory_ext_properties_t){
            .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES};
        memories[i] =
            (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES,
                                            .pNext = has_speeds ? &speeds[i] : NULL};
    }
    TRY(ZE(DeviceGetMemoryProperties, device->handle, &count, memories));
    device->memory_clock_rate = memories[0].maxClockRate;
    device->memory_bus_width = memories[0].maxBusWidth;
    for (uint32_t i = 0; i < count; i++) {
        device->memory_size += memories[i].totalSize;
        device->memory_clock_rate =
            (uint32_t)size_min(device->memory_clock_rate, memories[i].maxClockRate);
        device->memory_bus_width =
            (uint32_t)size_min(device->memory_bus_width, memories[i].maxBusWidth);
        if (speeds[i].bandwidthUnit == ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC) {
            size_t fastest = size_max(speeds[i].readBandwidth, speeds[i].writeBandwidth);
            device->memory_bandwidth = size_max(device->memory_bandwidth, fastest * 1000000000);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_device_usm_access_capability_flags_t usm_access(uint32_t capabilities) {
    _Static_assert((int)ZE_MEMORY_ACCESS_CAP_FLAG_RW ==
                           UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS &&
                       (int)ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC ==
                           UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS &&
                       (int)ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT ==
                           UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS &&
                       (int)ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC ==
                           UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS,
                   "both APIs use the same bits");
    return capabilities & ~UR_DEVICE_USM_ACCESS_CAPABILITY_FLAGS_MASK;
}

ur_result_t device_init(struct backend_device *device, const struct driver *driver,
                        ze_device_handle_t handle, struct device_facts *facts) {
    *device = (struct backend_device){
        .driver = driver,
        .handle = handle,
        .root = device,
    };
    TRY(read_properties(device));
    TRY(read_memories(device));
    TRY(choose_queue_group(device));
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    TRY(ZE(DeviceGetMemoryAccessProperties, handle, &access));
    device->has_dma_bufs = sharing_finds_dma_bufs(handle);
    device_make_profile(device);

    static const char *const all_targets[] = {UR_DEVICE_BINARY_TARGET_SPIRV64_GEN,
                                              UR_DEVICE_BINARY_TARGET_SPIRV64, NULL};
    static const char *const native_targets[] = {UR_DEVICE_BINARY_TARGET_SPIRV64_GEN, NULL};
    bool takes_spirv = device->module.spirvVersionSupported != 0;
    const ze_device_compute_properties_t *compute = &device->compute;
    *facts = (struct device_facts){
        .device = device,
        .native = (ur_native_handle_t)device->handle,
        .type = UR_DEVICE_TYPE_GPU,
        .name = device->properties.name,
        .profile = &device->profile,
        .binary_targets = takes_spirv ? all_targets : native_targets,
        .takes_spirv = takes_spirv,
        .links_only_spirv = true,
        .has_global_variables = true,
        .allocation_granule = (size_t)64 << 10,
        .allocation_chunk = (size_t)2 << 20,
        .serves_sub_devices = true,
        .max_group_size = compute->maxTotalGroupSize,
        .max_group_sizes = {compute->maxGroupSizeX, compute->maxGroupSizeY, compute->maxGroupSizeZ},
        .max_group_counts = {compute->maxGroupCountX, compute->maxGroupCountY,
                             compute->maxGroupCountZ},
        .preferred_group_size = size_min(PREFERRED_GROUP_SIZE, compute->maxTotalGroupSize),
        .local_memory_size = compute->maxSharedLocalMemory,
        .max_parameter_bytes = device->module.maxArgumentsSize,
        .queue_flags = UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH,
        // With no cooperative engines, a grid of one group still runs together.
        .launch_capabilities = UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE,
        .max_allocation_size = size_max(device->properties.maxMemAllocSize,
                                        driver->relaxes_limits ? device->memory_size : 0),
        .max_tried_sizes[UR_USM_TYPE_HOST] = driver->relaxes_limits ? host_memory_size() : 0,
        .allocation_alignment = ALLOCATION_ALIGNMENT,
        .host_usm = usm_access(access.hostAllocCapabilities),
        .device_usm = usm_access(access.deviceAllocCapabilities),
        .shared_usm = usm_access(access.sharedSingleDeviceAllocCapabilities),
        .cross_device_usm = usm_access(access.sharedCrossDeviceAllocCapabilities),
        .system_usm = usm_access(access.sharedSystemAllocCapabilities),
    };
    for (size_t i = 0; i < 3; i++) {
        facts->max_global_sizes[i] = facts->max_group_sizes[i] * facts->max_group_counts[i];
    }
    return UR_RESULT_SUCCESS;
}

bool device_reaches(const struct backend_device *device, const struct backend_device *owner) {
    ze_bool_t has_access = false;
    return device->root == owner->root ||
           (ze.DeviceCanAccessPeer(device->handle, owner->handle, &has_access) ==
                ZE_RESULT_SUCCESS &&
            has_access);
}

// The driver's own host time is on another clock, so the call is bracketed with ours. The quickest
// attempt is the one that the scheduler disturbed least.
static ur_result_t take_sample(struct backend_device *device) {
    uint64_t quickest = UINT64_MAX;
    for (int attempt = 0; attempt < SAMPLE_ATTEMPTS; attempt++) {
        uint64_t driver_time = 0;
        uint64_t ticks = 0;
        uint64_t before = clock_now();
        TRY(ZE(DeviceGetGlobalTimestamps, device->handle, &driver_time, &ticks));
        uint64_t taken = clock_now() - before;
        if (taken < quickest) {
            quickest = taken;
            device_clock_resample(&device->clock, before + taken / 2, ticks);
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t device_read_clock(struct backend_device *device, struct device_clock *clock) {
    SCOPED_LOCK(&device->clock_lock);
    if (clock_now() - device->clock.sample_time > SAMPLE_LIFE_NANOSECONDS) {
        TRY(take_sample(device));
    }
    *clock = device->clock;
    return UR_RESULT_SUCCESS;
}
