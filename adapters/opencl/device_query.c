// The device queries that only the driver can answer.
#include "adapters/opencl/device.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>

enum answer {
    ANSWER_NUMBER, // 0 where the device's version of OpenCL does not have the feature.
    ANSWER_STRING,
    ANSWER_BYTES,
    ANSWER_FLOAT_FLAGS,
    ANSWER_ORDERS,
    ANSWER_SCOPES,
};

struct query {
    ur_device_info_t query;
    cl_device_info source;
    enum answer answer;
    const char *extension; // Without it the query is unsupported.
};

#define SAME(name, answer)                                                                         \
    { UR_DEVICE_INFO_##name, CL_DEVICE_##name, ANSWER_##answer, NULL }
#define FROM(name, source, answer)                                                                 \
    { UR_DEVICE_INFO_##name, source, ANSWER_##answer, NULL }
#define WITH(extension, name, source, answer)                                                      \
    { UR_DEVICE_INFO_##name, source, ANSWER_##answer, extension }

#define INTEL_ATTRIBUTES "cl_intel_device_attribute_query"
#define NVIDIA_ATTRIBUTES "cl_nv_device_attribute_query"

static const struct query queries[] = {
    SAME(VENDOR_ID, NUMBER),
    SAME(MAX_COMPUTE_UNITS, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_CHAR, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_SHORT, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_INT, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_LONG, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_FLOAT, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_DOUBLE, NUMBER),
    SAME(PREFERRED_VECTOR_WIDTH_HALF, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_CHAR, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_SHORT, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_INT, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_LONG, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_FLOAT, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_DOUBLE, NUMBER),
    SAME(NATIVE_VECTOR_WIDTH_HALF, NUMBER),
    SAME(MAX_CLOCK_FREQUENCY, NUMBER),
    SAME(ADDRESS_BITS, NUMBER),
    SAME(MEM_BASE_ADDR_ALIGN, NUMBER),
    SAME(GLOBAL_MEM_CACHE_TYPE, NUMBER),
    SAME(GLOBAL_MEM_CACHELINE_SIZE, NUMBER),
    SAME(GLOBAL_MEM_CACHE_SIZE, NUMBER),
    SAME(GLOBAL_MEM_SIZE, NUMBER),
    SAME(MAX_CONSTANT_BUFFER_SIZE, NUMBER),
    SAME(MAX_CONSTANT_ARGS, NUMBER),
    SAME(LOCAL_MEM_TYPE, NUMBER),
    SAME(ERROR_CORRECTION_SUPPORT, NUMBER),
    SAME(HOST_UNIFIED_MEMORY, NUMBER),
    SAME(PROFILING_TIMER_RESOLUTION, NUMBER),
    SAME(ENDIAN_LITTLE, NUMBER),
    SAME(AVAILABLE, NUMBER),
    SAME(COMPILER_AVAILABLE, NUMBER),
    SAME(LINKER_AVAILABLE, NUMBER),
    SAME(PRINTF_BUFFER_SIZE, NUMBER),
    SAME(PREFERRED_INTEROP_USER_SYNC, NUMBER),
    SAME(MAX_NUM_SUB_GROUPS, NUMBER),
    SAME(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, NUMBER),
    FROM(NUM_COMPUTE_UNITS, CL_DEVICE_MAX_COMPUTE_UNITS, NUMBER),
    SAME(VENDOR, STRING),
    SAME(VERSION, STRING),
    SAME(EXTENSIONS, STRING),
    FROM(DRIVER_VERSION, CL_DRIVER_VERSION, STRING),
    SAME(SINGLE_FP_CONFIG, FLOAT_FLAGS),
    SAME(DOUBLE_FP_CONFIG, FLOAT_FLAGS),
    SAME(HALF_FP_CONFIG, FLOAT_FLAGS),
    FROM(ATOMIC_MEMORY_ORDER_CAPABILITIES, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ORDERS),
    FROM(ATOMIC_MEMORY_SCOPE_CAPABILITIES, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, SCOPES),
    FROM(ATOMIC_FENCE_ORDER_CAPABILITIES, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ORDERS),
    FROM(ATOMIC_FENCE_SCOPE_CAPABILITIES, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, SCOPES),
    WITH("cl_khr_device_uuid", UUID, CL_DEVICE_UUID_KHR, BYTES),
    WITH(INTEL_ATTRIBUTES, DEVICE_ID, CL_DEVICE_ID_INTEL, NUMBER),
    WITH(INTEL_ATTRIBUTES, IP_VERSION, CL_DEVICE_IP_VERSION_INTEL, NUMBER),
    WITH(NVIDIA_ATTRIBUTES, MAX_REGISTERS_PER_WORK_GROUP, CL_DEVICE_REGISTERS_PER_BLOCK_NV, NUMBER),
};

// Intel's CPU runtime has the extension too, but no such parts.
static const struct query gpu_queries[] = {
    WITH(INTEL_ATTRIBUTES, GPU_EU_COUNT, CL_DEVICE_MAX_COMPUTE_UNITS, NUMBER),
    WITH(INTEL_ATTRIBUTES, GPU_EU_SLICES, CL_DEVICE_NUM_SLICES_INTEL, NUMBER),
    WITH(INTEL_ATTRIBUTES, GPU_SUBSLICES_PER_SLICE, CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL,
         NUMBER),
    WITH(INTEL_ATTRIBUTES, GPU_EU_COUNT_PER_SUBSLICE, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL,
         NUMBER),
    WITH(INTEL_ATTRIBUTES, GPU_HW_THREADS_PER_EU, CL_DEVICE_NUM_THREADS_PER_EU_INTEL, NUMBER),
};

struct flag {
    cl_bitfield source;
    uint32_t meaning;
};

static const struct flag float_flags[] = {
    {CL_FP_DENORM, UR_DEVICE_FP_CAPABILITY_FLAG_DENORM},
    {CL_FP_INF_NAN, UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN},
    {CL_FP_ROUND_TO_NEAREST, UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST},
    {CL_FP_ROUND_TO_ZERO, UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO},
    {CL_FP_ROUND_TO_INF, UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF},
    {CL_FP_FMA, UR_DEVICE_FP_CAPABILITY_FLAG_FMA},
    {CL_FP_SOFT_FLOAT, UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT},
    {CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
     UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT},
};

static const struct flag orders[] = {
    {CL_DEVICE_ATOMIC_ORDER_RELAXED, UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED},
    {CL_DEVICE_ATOMIC_ORDER_ACQ_REL, UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |
                                         UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE |
                                         UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL},
    {CL_DEVICE_ATOMIC_ORDER_SEQ_CST, UR_MEMORY_ORDER_CAPABILITY_FLAG_SEQ_CST},
};

// A scope serves for the narrower ones.
static const struct flag scopes[] = {
    {CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP, UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM |
                                            UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |
                                            UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP},
    {CL_DEVICE_ATOMIC_SCOPE_DEVICE, UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE},
    {CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, UR_MEMORY_SCOPE_CAPABILITY_FLAG_SYSTEM},
};

static ur_result_t reply_flags(const struct reply *reply, cl_bitfield bits,
                               const struct flag *flags, size_t count) {
    uint32_t meaning = 0;
    for (size_t i = 0; i < count; i++) {
        meaning |= bits & flags[i].source ? flags[i].meaning : 0;
    }
    return reply_number(reply, meaning);
}

// OpenCL 2 has no such query, because it demands every order and scope.
static cl_bitfield atomic_bits(const struct backend_device *device, cl_device_info source) {
    return device->version < 300 ? ~(cl_bitfield)0 : opencl_device_number(device, source);
}

static ur_result_t reply_driver_string(const struct backend_device *device, cl_device_info source,
                                       const struct reply *reply) {
    char *string = NULL;
    TRY(opencl_device_string(device, source, &string));
    ur_result_t result = reply_string(reply, string);
    free(string);
    return result;
}

static ur_result_t answer(const struct backend_device *device, const struct query *query,
                          const struct reply *reply) {
    if (query->extension && !opencl_device_has(device, query->extension)) {
        return reply_unsupported(query->query);
    }
    switch (query->answer) {
    case ANSWER_NUMBER:
        return reply_number(reply, opencl_device_number(device, query->source));
    case ANSWER_STRING:
        return reply_driver_string(device, query->source, reply);
    case ANSWER_FLOAT_FLAGS:
        return reply_flags(reply, opencl_device_number(device, query->source), float_flags,
                           COUNT_OF(float_flags));
    case ANSWER_ORDERS:
        return reply_flags(reply, atomic_bits(device, query->source), orders, COUNT_OF(orders));
    case ANSWER_SCOPES:
        return reply_flags(reply, atomic_bits(device, query->source), scopes, COUNT_OF(scopes));
    case ANSWER_BYTES:
        break;
    }
    unsigned char bytes[64];
    size_t size = 0;
    TRY(CL(clGetDeviceInfo, device->id, query->source, sizeof(bytes), bytes, &size));
    return reply_bytes(reply, bytes, size);
}

static ur_result_t reply_sub_group_sizes(const struct backend_device *device,
                                         const struct reply *reply) {
    if (!opencl_device_has(device, "cl_intel_required_subgroup_size")) {
        // Without sub-groups each item is alone in its own.
        uint32_t size = opencl_device_has(device, NVIDIA_ATTRIBUTES)
                            ? (uint32_t)opencl_device_number(device, CL_DEVICE_WARP_SIZE_NV)
                            : 1;
        return reply_bytes(reply, &size, sizeof(size));
    }
    size_t *sizes = NULL;
    size_t bytes = 0;
    TRY(CL_FETCH(&sizes, &bytes, clGetDeviceInfo, device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL));
    struct ARRAY_OF(uint32_t) list = {0};
    for (size_t i = 0; i < bytes / sizeof(*sizes); i++) {
        // PoCL 7 lists thousands of sizes, and 0 among them.
        if (sizes[i] > 0) {
            ARRAY_PUSH(&list, (uint32_t)sizes[i]);
        }
    }
    free(sizes);
    return REPLY_ARRAY(reply, &list);
}

static ur_result_t reply_pci_address(const struct backend_device *device,
                                     const struct reply *reply) {
    if (!opencl_device_has(device, "cl_khr_pci_bus_info")) {
        return reply_unsupported(UR_DEVICE_INFO_PCI_ADDRESS);
    }
    cl_device_pci_bus_info_khr bus;
    TRY(CL(clGetDeviceInfo, device->id, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof(bus), &bus, NULL));
    char address[40];
    snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
             bus.pci_device, bus.pci_function);
    return reply_string(reply, address);
}

static ur_result_t reply_runtime_version(const struct backend_device *device,
                                         const struct reply *reply) {
    char version[24];
    snprintf(version, sizeof(version), "%u.%u", device->version / 100, device->version % 100 / 10);
    return reply_string(reply, version);
}

// Older headers lack the names of cl_khr_kernel_clock.
enum {
    KERNEL_CLOCK_CAPABILITIES = 0x1076,
    KERNEL_CLOCK_OF_DEVICE = 1,
    KERNEL_CLOCK_OF_GROUP = 2,
    KERNEL_CLOCK_OF_SUB_GROUP = 4,
};

static ur_result_t reply_has_clock(const struct backend_device *device, cl_bitfield scope,
                                   const struct reply *reply) {
    return reply_number(reply,
                        opencl_device_has(device, "cl_khr_kernel_clock") &&
                            (opencl_device_number(device, KERNEL_CLOCK_CAPABILITIES) & scope));
}

ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply) {
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        if (queries[i].query == query) {
            return answer(device, &queries[i], reply);
        }
    }
    for (size_t i = 0; device->facts.type == UR_DEVICE_TYPE_GPU && i < COUNT_OF(gpu_queries); i++) {
        if (gpu_queries[i].query == query) {
            return answer(device, &gpu_queries[i], reply);
        }
    }
    switch (query) {
    case UR_DEVICE_INFO_IL_VERSION:
        return device->facts.takes_spirv ? reply_driver_string(device, CL_DEVICE_IL_VERSION, reply)
                                         : reply_string(reply, "");
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
        return reply_runtime_version(device, reply);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
        return reply_sub_group_sizes(device, reply);
    case UR_DEVICE_INFO_PCI_ADDRESS:
        return reply_pci_address(device, reply);
    case UR_DEVICE_INFO_ATOMIC_64:
        return reply_number(reply, opencl_device_has(device, "cl_khr_int64_base_atomics") &&
                                       opencl_device_has(device, "cl_khr_int64_extended_atomics"));
    case UR_DEVICE_INFO_USE_NATIVE_ASSERT:
        return reply_number(reply, opencl_device_has(device, "cl_intel_devicelib_assert"));
    case UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE:
        return reply_number(reply, opencl_device_has(device, "cl_intel_bfloat16_conversions"));
    case UR_DEVICE_INFO_CLOCK_SUB_GROUP_SUPPORT_EXP:
        return reply_has_clock(device, KERNEL_CLOCK_OF_SUB_GROUP, reply);
    case UR_DEVICE_INFO_CLOCK_WORK_GROUP_SUPPORT_EXP:
        return reply_has_clock(device, KERNEL_CLOCK_OF_GROUP, reply);
    case UR_DEVICE_INFO_CLOCK_DEVICE_SUPPORT_EXP:
        return reply_has_clock(device, KERNEL_CLOCK_OF_DEVICE, reply);
    case UR_DEVICE_INFO_ASYNC_BARRIER:
        return reply_number(reply, false);
    case UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP:
        return reply_number(reply, opencl_device_has(device, "cl_intel_subgroup_2d_block_io")
                                       ? UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_LOAD |
                                             UR_EXP_DEVICE_2D_BLOCK_ARRAY_CAPABILITY_FLAG_STORE
                                       : 0);
    case UR_DEVICE_INFO_ESIMD_SUPPORT:
        return reply_number(reply, device->facts.type == UR_DEVICE_TYPE_GPU &&
                                       opencl_device_has(device, INTEL_ATTRIBUTES));
    default:
        return NOT_ANSWERED;
    }
}
