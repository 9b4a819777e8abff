// The device queries that core leaves to the backend.
#include "adapters/level_zero/device.h"
#include "adapters/level_zero/intel_api.h"
#include "util/numbers.h"

#include <math.h>
#include <stdio.h>

// These hold for Intel's GPUs, and no other is claimed. A newer driver gives the first itself.
#define INTEL_CACHE_LINE_BYTES 64
#define INTEL_VECTOR_BYTES 16

static uint32_t float_capabilities(uint32_t flags) {
#define SAME(name)                                                                                 \
    { ZE_DEVICE_FP_FLAG_##name, UR_DEVICE_FP_CAPABILITY_FLAG_##name }
    static const uint32_t meanings[][2] = {
        SAME(DENORM),
        SAME(INF_NAN),
        SAME(ROUND_TO_NEAREST),
        SAME(ROUND_TO_ZERO),
        SAME(ROUND_TO_INF),
        SAME(FMA),
        SAME(SOFT_FLOAT),
        {ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
         UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT},
    };
#undef SAME
    uint32_t capabilities = 0;
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        capabilities |= flags & meanings[i][0] ? meanings[i][1] : 0;
    }
    return capabilities;
}

static bool has(const struct backend_device *device, uint32_t module_flag) {
    return device->module.flags & module_flag;
}

static bool has_bfloat16(const struct backend_device *device) {
    return driver_has_extension(device->driver, ZE_BFLOAT16_CONVERSIONS_EXT_NAME);
}

// libsycl reads a device's abilities from OpenCL's names for them, on every backend.
static ur_result_t reply_extensions(const struct backend_device *device,
                                    const struct reply *reply) {
    char names[512];
    snprintf(names, sizeof names, "cl_khr_subgroups%s%s%s%s%s%s%s",
             device_is_intel(device)
                 ? " cl_intel_subgroups cl_intel_subgroups_short cl_intel_required_subgroup_size"
                 : "",
             device->module.spirvVersionSupported != 0 ? " cl_khr_il_program" : "",
             has(device, ZE_DEVICE_MODULE_FLAG_FP16) ? " cl_khr_fp16" : "",
             has(device, ZE_DEVICE_MODULE_FLAG_FP64) ? " cl_khr_fp64" : "",
             has(device, ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS)
                 ? " cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
                 : "",
             device->images.maxImageDims3D > 0 ? " cl_khr_3d_image_writes" : "",
             has_bfloat16(device) ? " cl_intel_bfloat16_conversions" : "");
    return reply_string(reply, names);
}

static ur_result_t reply_spirv_versions(const struct backend_device *device,
                                        const struct reply *reply) {
    uint32_t newest = device->module.spirvVersionSupported;
    struct text versions = {0};
    for (uint32_t minor = 0; newest != 0 && minor <= (newest & 0xffff); minor++) {
        text_format(&versions, "%sSPIR-V_%u.%u", minor > 0 ? " " : "", newest >> 16, minor);
    }
    ur_result_t result =
        versions.failed ? fail_out_of_memory() : reply_string(reply, text_string(&versions));
    text_deinit(&versions);
    return result;
}

static ur_result_t reply_if_known(ur_device_info_t query, const struct reply *reply,
                                  uint64_t value) {
    return value != 0 ? reply_number(reply, value) : reply_unsupported(query);
}

static ur_result_t reply_cache(const struct backend_device *device, ur_device_info_t query,
                               const struct reply *reply) {
    ze_device_cache_line_size_ext_t line = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_CACHELINE_SIZE_EXT,
        .cacheLineSize = device_is_intel(device) ? INTEL_CACHE_LINE_BYTES : 0};
    ze_device_cache_properties_t cache = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES,
        .pNext = driver_has_extension(device->driver, ZE_CACHELINE_SIZE_EXT_NAME) ? &line : NULL};
    uint32_t count = 1;
    TRY(ZE(DeviceGetCacheProperties, device->handle, &count, &cache));
    if (query == UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE) {
        return reply_if_known(query, reply, line.cacheLineSize);
    }
    if (query == UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE) {
        return reply_number(reply, cache.cacheSize);
    }
    return reply_number(reply, cache.cacheSize != 0 ? UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE
                                                    : UR_DEVICE_MEM_CACHE_TYPE_NONE);
}

static ur_result_t read_extension(const struct backend_device *device, void *extension) {
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                         .pNext = extension};
    return ZE(DeviceGetProperties, device->handle, &properties);
}

// The product of the nominal numbers counts units that are fused off too.
static ur_result_t reply_execution_units(const struct backend_device *device,
                                         const struct reply *reply) {
    ze_eu_count_ext_t units = {.stype = ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
    if (driver_has_extension(device->driver, ZE_EU_COUNT_EXT_NAME)) {
        TRY(read_extension(device, &units));
    }
    return reply_number(reply, units.numTotalEUs != 0 ? units.numTotalEUs
                                                      : device_subslices(device) *
                                                            device->properties.numEUsPerSubslice);
}

static ur_result_t reply_free_memory(const struct backend_device *device,
                                     const struct reply *reply) {
    if (!driver_has_extension(device->driver, ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME)) {
        return reply_unsupported(UR_DEVICE_INFO_GLOBAL_MEM_FREE);
    }
    ze_device_usablemem_size_ext_properties_t usable = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES};
    TRY(read_extension(device, &usable));
    return reply_number(reply, usable.currUsableMemSize);
}

static ur_result_t reply_ip_version(const struct backend_device *device, ur_device_info_t query,
                                    const struct reply *reply) {
    ze_device_ip_version_ext_t version = {.stype = ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT};
    if (driver_has_extension(device->driver, ZE_DEVICE_IP_VERSION_EXT_NAME)) {
        TRY(read_extension(device, &version));
    }
    uint32_t number = version.ipVersion;
    if (query == UR_DEVICE_INFO_IP_VERSION) {
        return reply_if_known(query, reply, number);
    }
    if (number == 0 || !device_is_intel(device)) {
        return reply_string(reply, device->driver->api_version_text);
    }
    // Intel packs an architecture, a release and a revision into it.
    char text[32];
    snprintf(text, sizeof text, "%u.%u.%u", number >> 22, number >> 14 & 0xff, number & 0x3f);
    return reply_string(reply, text);
}

static ur_result_t reply_block_arrays(const struct backend_device *device,
                                      const struct reply *reply) {
    struct intel_property blocks = {.stype = ZE_INTEL_DEVICE_BLOCK_ARRAY_EXP_PROPERTIES};
    if (device_is_intel(device) && device->driver->has_api_1_7) {
        TRY(read_extension(device, &blocks));
    }
    bool loads = blocks.value & ZE_INTEL_DEVICE_EXP_FLAG_2D_BLOCK_LOAD;
    bool stores = blocks.value & ZE_INTEL_DEVICE_EXP_FLAG_2D_BLOCK_STORE;
    return reply_number(reply,
                        (loads ? UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_LOAD : 0) |
                            (stores ? UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_STORE : 0));
}

static ur_result_t reply_pci_address(const struct backend_device *device,
                                     const struct reply *reply) {
    if (ze.DevicePciGetPropertiesExt == NULL ||
        !driver_has_extension(device->driver, ZE_PCI_PROPERTIES_EXT_NAME)) {
        return reply_unsupported(UR_DEVICE_INFO_PCI_ADDRESS);
    }
    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    TRY(ZE(DevicePciGetPropertiesExt, device->handle, &pci));
    char text[40];
    snprintf(text, sizeof text, "%04x:%02x:%02x.%x", pci.address.domain, pci.address.bus,
             pci.address.device, pci.address.function);
    return reply_string(reply, text);
}

static ur_result_t reply_most_sub_groups(const struct backend_device *device,
                                         const struct reply *reply) {
    size_t smallest = device->compute.maxTotalGroupSize;
    for (uint32_t i = 0; i < device->compute.numSubGroupSizes; i++) {
        smallest = size_min(smallest, device->compute.subGroupSizes[i]);
    }
    return reply_number(reply, device->compute.maxTotalGroupSize / size_max(1, smallest));
}

static ur_result_t query_intel_gpu(const struct backend_device *device, ur_device_info_t query,
                                   const struct reply *reply) {
    switch (query) {
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
        return reply_number(reply, INTEL_VECTOR_BYTES);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
        return reply_number(reply, INTEL_VECTOR_BYTES / 2);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
        return reply_number(reply,
                            has(device, ZE_DEVICE_MODULE_FLAG_FP16) ? INTEL_VECTOR_BYTES / 2 : 0);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
        return reply_number(reply, INTEL_VECTOR_BYTES / 4);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
        return reply_number(reply, 1);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
        return reply_number(reply, has(device, ZE_DEVICE_MODULE_FLAG_FP64));
    case UR_DEVICE_INFO_ESIMD_SUPPORT:
        return reply_number(reply, true);
    default:
        return reply_unsupported(query);
    }
}

// What the specification's SPIR-V environment sets for every device.
static ur_result_t query_environment(const struct backend_device *device, ur_device_info_t query,
                                     const struct reply *reply) {
    switch (query) {
    case UR_DEVICE_INFO_ADDRESS_BITS:
        return reply_number(reply, 64);
    case UR_DEVICE_INFO_ENDIAN_LITTLE:
    case UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC:
        return reply_number(reply, true);
    case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
        return reply_number(reply, UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
        return reply_number(reply, UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED |
                                       UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |
                                       UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE |
                                       UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL |
                                       UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
        return reply_number(reply, UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM |
                                       UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |
                                       UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP |
                                       UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE |
                                       UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM);
    // Level Zero promises none of these.
    case UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case UR_DEVICE_INFO_ASYNC_BARRIER:
    case UR_DEVICE_INFO_USE_NATIVE_ASSERT:
        return reply_number(reply, 0);
    default:
        return device_is_intel(device) ? query_intel_gpu(device, query, reply)
                                       : reply_unsupported(query);
    }
}

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    const ze_device_properties_t *properties = &device->properties;
    const ze_device_module_properties_t *module = &device->module;
    switch (query) {
    case UR_DEVICE_INFO_VENDOR:
        return reply_string(reply, device_vendor(device));
    case UR_DEVICE_INFO_VENDOR_ID:
        return reply_number(reply, properties->vendorId);
    case UR_DEVICE_INFO_DEVICE_ID:
        return reply_number(reply, properties->deviceId);
    case UR_DEVICE_INFO_UUID:
        return reply_bytes(reply, properties->uuid, sizeof properties->uuid);
    case UR_DEVICE_INFO_PCI_ADDRESS:
        return reply_pci_address(device, reply);
    case UR_DEVICE_INFO_VERSION:
    case UR_DEVICE_INFO_IP_VERSION:
        return reply_ip_version(device, query, reply);
    case UR_DEVICE_INFO_DRIVER_VERSION:
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
        return reply_string(reply, device->driver->version_text);
    case UR_DEVICE_INFO_EXTENSIONS:
        return reply_extensions(device, reply);
    // Core answers for the devices that have these.
    case UR_DEVICE_INFO_COMPOSITE_DEVICE:
        return reply_pointer(reply, NULL);
    case UR_DEVICE_INFO_COMPONENT_DEVICES:
        return reply_bytes(reply, "", 0);
    case UR_DEVICE_INFO_AVAILABLE:
        return reply_number(reply, ze.DeviceGetStatus(device->handle) == ZE_RESULT_SUCCESS);

    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
    case UR_DEVICE_INFO_GPU_EU_COUNT:
        return reply_execution_units(device, reply);
    case UR_DEVICE_INFO_NUM_COMPUTE_UNITS:
        return reply_number(reply, device_subslices(device));
    case UR_DEVICE_INFO_GPU_EU_SIMD_WIDTH:
        return reply_number(reply, properties->physicalEUSimdWidth);
    case UR_DEVICE_INFO_GPU_EU_SLICES:
        return reply_number(reply, properties->numSlices);
    case UR_DEVICE_INFO_GPU_EU_COUNT_PER_SUBSLICE:
        return reply_number(reply, properties->numEUsPerSubslice);
    case UR_DEVICE_INFO_GPU_SUBSLICES_PER_SLICE:
        return reply_number(reply, properties->numSubslicesPerSlice);
    case UR_DEVICE_INFO_GPU_HW_THREADS_PER_EU:
        return reply_number(reply, properties->numThreadsPerEU);
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
        return reply_number(reply, properties->coreClockRate);
    case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:
        return reply_number(reply, size_max(1, (size_t)llround(device->clock.tick_nanoseconds)));
    case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
        return reply_most_sub_groups(device, reply);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
        return reply_bytes(reply, device->compute.subGroupSizes,
                           device->compute.numSubGroupSizes * sizeof(uint32_t));

    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
        return reply_if_known(query, reply, device->memory_size);
    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
        return reply_if_known(query, reply, device->memory_clock_rate);
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
        return reply_if_known(query, reply, device->memory_bus_width);
    case UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH:
        return reply_if_known(query, reply, device->memory_bandwidth);
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
        return reply_free_memory(device, reply);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
        return reply_cache(device, query, reply);
    case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:
        return reply_number(reply, ALLOCATION_ALIGNMENT * 8);
    // Constant memory is ordinary memory here, with no limits of its own.
    case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
        return reply_number(reply, properties->maxMemAllocSize);
    case UR_DEVICE_INFO_MAX_CONSTANT_ARGS:
        return reply_number(reply, module->maxArgumentsSize / sizeof(void *));
    case UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
        return reply_number(reply, (properties->flags & ZE_DEVICE_PROPERTY_FLAG_ECC) != 0);
    case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
        return reply_number(reply, (properties->flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0);

    case UR_DEVICE_INFO_COMPILER_AVAILABLE:
        return reply_number(reply, module->spirvVersionSupported != 0);
    case UR_DEVICE_INFO_LINKER_AVAILABLE:
        return reply_number(reply, device->driver->has_static_linking);
    case UR_DEVICE_INFO_IL_VERSION:
        return reply_spirv_versions(device, reply);
    case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:
        return reply_number(reply, module->printfBufferSize);
    case UR_DEVICE_INFO_HALF_FP_CONFIG:
        return reply_number(reply, float_capabilities(module->fp16flags));
    case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
        return reply_number(reply, float_capabilities(module->fp32flags));
    case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
        return reply_number(reply, float_capabilities(module->fp64flags));
    case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
        return reply_block_arrays(device, reply);
    case UR_DEVICE_INFO_ATOMIC_64:
        return reply_number(reply, has(device, ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS));
    case UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE:
        return reply_number(reply, has_bfloat16(device));
    default:
        return query_environment(device, query, reply);
    }
}
