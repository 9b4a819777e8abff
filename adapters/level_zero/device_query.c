// The device queries that core leaves to the backend.
#include "adapters/level_zero/device.h"
#include "adapters/level_zero/health.h"
#include "adapters/level_zero/intel_api.h"
#include "util/numbers.h"

#include <math.h>
#include <stdio.h>

// A newer driver gives this itself.
#define INTEL_CACHE_LINE_BYTES 64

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
             device->profile.has_bfloat16 ? " cl_intel_bfloat16_conversions" : "");
    return reply_string(reply, names);
}

static ur_result_t reply_spirv_versions(const struct backend_device *device,
                                        const struct reply *reply) {
    uint32_t newest = device->module.spirvVersionSupported;
    SCOPED_TEXT(versions);
    for (uint32_t minor = 0; newest != 0 && minor <= (newest & 0xffff); minor++) {
        text_format(&versions, "%sSPIR-V_%u.%u", minor > 0 ? " " : "", newest >> 16, minor);
    }
    return versions.failed ? fail_out_of_memory() : reply_string(reply, text_string(&versions));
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
        return reply_if_known(reply, query, line.cacheLineSize);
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
        return reply_if_known(reply, query, number);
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

void device_make_profile(struct backend_device *device) {
    const ze_device_properties_t *properties = &device->properties;
    const ze_device_module_properties_t *module = &device->module;
    device->profile = (struct device_profile){
        .vendor = device_vendor(device),
        .vendor_id = properties->vendorId,
        .driver_version = device->driver->version_text,
        .has_compiler = module->spirvVersionSupported != 0,
        .has_linker = device->driver->has_static_linking,
        .compute_units = device_subslices(device),
        .sub_group_sizes = device->compute.subGroupSizes,
        .sub_group_size_count = device->compute.numSubGroupSizes,
        .timer_nanoseconds = size_max(1, (size_t)llround(device->clock.tick_nanoseconds)),
        .half_arithmetic = float_capabilities(module->fp16flags),
        .float_arithmetic = float_capabilities(module->fp32flags),
        .double_arithmetic = float_capabilities(module->fp64flags),
        .memory_size = device->memory_size,
        // Constant memory is ordinary memory here, with no limits of its own.
        .constant_buffer_size = properties->maxMemAllocSize,
        .constant_arguments = module->maxArgumentsSize / sizeof(void *),
        .printf_buffer_size = module->printfBufferSize,
        .corrects_errors = properties->flags & ZE_DEVICE_PROPERTY_FLAG_ECC,
        .shares_host_memory = properties->flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED,
        // The specification's SPIR-V environment has these two on every device.
        .has_sequential_consistency = true,
        .has_system_scope = true,
        .has_64_bit_atomics = has(device, ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS),
        .has_bfloat16 = driver_has_extension(device->driver, ZE_BFLOAT16_CONVERSIONS_EXT_NAME),
    };
    if (device_is_intel(device)) {
        device->profile.vector_widths = (struct vector_widths){
            .chars = 16,
            .shorts = 8,
            .ints = 4,
            .longs = 1,
            .halves = has(device, ZE_DEVICE_MODULE_FLAG_FP16) ? 8 : 0,
            .floats = 1,
            .doubles = has(device, ZE_DEVICE_MODULE_FLAG_FP64),
        };
    }
}

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    const ze_device_properties_t *properties = &device->properties;
    switch (query) {
    case UR_DEVICE_INFO_DEVICE_ID:
        return reply_number(reply, properties->deviceId);
    case UR_DEVICE_INFO_UUID:
        return reply_bytes(reply, properties->uuid, sizeof properties->uuid);
    case UR_DEVICE_INFO_PCI_ADDRESS:
        return reply_pci_address(device, reply);
    case UR_DEVICE_INFO_VERSION:
    case UR_DEVICE_INFO_IP_VERSION:
        return reply_ip_version(device, query, reply);
    case UR_DEVICE_INFO_EXTENSIONS:
        return reply_extensions(device, reply);
    // Core answers for the devices that have these.
    case UR_DEVICE_INFO_COMPOSITE_DEVICE:
        return reply_pointer(reply, NULL);
    case UR_DEVICE_INFO_COMPONENT_DEVICES:
        return reply_bytes(reply, "", 0);
    case UR_DEVICE_INFO_AVAILABLE:
        return reply_number(reply, ze.DeviceGetStatus(device->handle) == ZE_RESULT_SUCCESS);
    case UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS:
    case UR_DEVICE_INFO_FAN_SPEED:
    case UR_DEVICE_INFO_MIN_POWER_LIMIT:
    case UR_DEVICE_INFO_MAX_POWER_LIMIT:
        return health_query(device, query, reply);

    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
    case UR_DEVICE_INFO_GPU_EU_COUNT:
        return reply_execution_units(device, reply);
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

    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
        return reply_if_known(reply, query, device->memory_clock_rate);
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
        return reply_if_known(reply, query, device->memory_bus_width);
    case UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH:
        return reply_if_known(reply, query, device->memory_bandwidth);
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
        return reply_free_memory(device, reply);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
        return reply_cache(device, query, reply);

    case UR_DEVICE_INFO_IL_VERSION:
        return reply_spirv_versions(device, reply);
    case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
        return reply_block_arrays(device, reply);
    case UR_DEVICE_INFO_ESIMD_SUPPORT:
        return reply_if_known(reply, query, device_is_intel(device));
    default:
        return NOT_ANSWERED;
    }
}
