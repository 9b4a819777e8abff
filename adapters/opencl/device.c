// Reads the facts of one device.
#include "adapters/opencl/device.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

#define NVIDIA_VENDOR_ID 0x10de

#define INTEL_VENDOR_ID 0x8086
#define PREFERRED_GROUP_SIZE 256

uint64_t opencl_device_number(const struct backend_device *device, cl_device_info query) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (clGetDeviceInfo(device->id, query, sizeof(value), &value, &size) != CL_SUCCESS) {
        return 0;
    }
    return size == sizeof(value.narrow) ? value.narrow : value.wide;
}

ur_result_t opencl_device_string(const struct backend_device *device, cl_device_info query,
                                 char **string) {
    return CL_FETCH_STRING(string, clGetDeviceInfo, device->id, query);
}

bool opencl_device_has(const struct backend_device *device, const char *extension) {
    size_t length = strlen(extension);
    for (const char *at = device->extensions; (at = strstr(at, extension)); at += length) {
        if ((at == device->extensions || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
            return true;
        }
    }
    return false;
}

bool opencl_device_has_usm(const struct backend_device *device) {
    return opencl_device_has(device, "cl_intel_unified_shared_memory") &&
           opencl_device_number(device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
}

static ur_result_t read_version(struct backend_device *device) {
    char *text = NULL;
    TRY(opencl_device_string(device, CL_DEVICE_VERSION, &text));
    static const char prefix[] = "OpenCL ";
    if (strncmp(text, prefix, strlen(prefix)) == 0) {
        char *end = NULL;
        device->version = 100 * (unsigned)strtoul(text + strlen(prefix), &end, 10);
        device->version += *end == '.' ? 10 * (unsigned)strtoul(end + 1, NULL, 10) : 0;
    }
    ur_result_t result = UR_RESULT_SUCCESS;
    if (device->version < 200) {
        result = fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE,
                      "it has \"%s\", and kernels need the pointers of OpenCL 2.0", text);
    }
    free(text);
    return result;
}

ur_result_t opencl_device_init(struct backend_device *device,
                               const struct opencl_platform *platform, cl_device_id id) {
    *device = (struct backend_device){.id = id, .platform = platform};
    TRY(opencl_device_string(device, CL_DEVICE_NAME, &device->name));
    TRY(opencl_device_string(device, CL_DEVICE_EXTENSIONS, &device->extensions));
    TRY(read_version(device));
    if (!opencl_device_number(device, CL_DEVICE_AVAILABLE)) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "the driver says it is not available");
    }
    device->svm = opencl_device_number(device, CL_DEVICE_SVM_CAPABILITIES);
    if (!setting_boolean(SETTING_YOKE_OPENCL_FINE_GRAIN)) {
        device->svm &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    }
    device->is_nvidia = opencl_device_number(device, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID;
    device->has_out_of_order_queues =
        opencl_device_number(device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) &
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    device->shares_host_memory = opencl_device_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    return UR_RESULT_SUCCESS;
}

void opencl_device_deinit(struct backend_device *device) {
    free(device->name);
    free(device->extensions);
}

// The extension's four bits are UR's.
static ur_device_usm_access_capability_flags_t usm_access(const struct backend_device *device,
                                                          cl_device_info query) {
    return (ur_device_usm_access_capability_flags_t)(opencl_device_number(device, query) & 0xF);
}

static void describe_usm(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    facts->host_usm = usm_access(device, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
    facts->device_usm = usm_access(device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
    facts->shared_usm = usm_access(device, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
    facts->cross_device_usm =
        usm_access(device, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
    facts->system_usm = usm_access(device, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL);
}

// The host may touch coarse-grain SVM only while it is mapped, so that serves as device memory and
// as nothing else.
static void describe_svm(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    facts->device_usm = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS |
                        UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
    ur_device_usm_access_capability_flags_t fine_grain =
        facts->device_usm | UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;
    if (device->svm & CL_DEVICE_SVM_ATOMICS) {
        fine_grain |= UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS;
    }
    if (device->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) {
        facts->host_usm = facts->shared_usm = facts->cross_device_usm = fine_grain;
    }
    if (device->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) {
        facts->system_usm = fine_grain;
    }
}

static ur_result_t describe_memory(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    bool uses_usm = device->platform->uses_usm;
    if (uses_usm && opencl_device_has_usm(device)) {
        describe_usm(device);
    } else if (!uses_usm && (device->svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) {
        describe_svm(device);
    } else {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "it has no %s",
                    opencl_device_has_usm(device)
                        ? "shared virtual memory, and its USM extension is not in use"
                        : "shared virtual memory and no cl_intel_unified_shared_memory");
    }
    facts->max_allocation_size = opencl_device_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    // Both allocators align to the largest type, which in the embedded profile may be an int16.
    facts->allocation_alignment =
        opencl_device_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) >= 8 * sizeof(cl_long16)
            ? sizeof(cl_long16)
            : sizeof(cl_int16);
    if (uses_usm && facts->type == UR_DEVICE_TYPE_GPU) {
        facts->allocation_granule = (size_t)64 << 10;
        facts->allocation_chunk = (size_t)2 << 20;
    }
    facts->writes_pageable_late = facts->type != UR_DEVICE_TYPE_CPU;
    facts->device_memory_is_host_memory = facts->type == UR_DEVICE_TYPE_CPU && facts->system_usm;
    return UR_RESULT_SUCCESS;
}

static ur_result_t describe_launches(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    size_t sizes[16] = {0};
    TRY(CL(clGetDeviceInfo, device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(sizes), sizes, NULL));
    facts->max_group_size = opencl_device_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    if (!facts->max_group_size || !sizes[0] || !sizes[1] || !sizes[2]) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE, "it runs no three-dimensional kernels");
    }
    for (int i = 0; i < 3; i++) {
        facts->max_group_sizes[i] = sizes[i];
        // OpenCL states no limit, but drivers count groups in 32 bits.
        facts->max_group_counts[i] = INT32_MAX;
        facts->max_global_sizes[i] =
            opencl_device_number(device, CL_DEVICE_ADDRESS_BITS) == 32 ? UINT32_MAX : SIZE_MAX;
    }
    facts->preferred_group_size = size_min(PREFERRED_GROUP_SIZE, facts->max_group_size);
    facts->has_ragged_groups =
        device->version < 300 ||
        opencl_device_number(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
    facts->local_memory_size = opencl_device_number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    facts->max_parameter_bytes = opencl_device_number(device, CL_DEVICE_MAX_PARAMETER_SIZE);
    if (opencl_device_has(device, "cl_khr_priority_hints")) {
        facts->queue_flags = UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH;
    }
    facts->launch_capabilities = UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE;
    return UR_RESULT_SUCCESS;
}

static ur_result_t describe_programs(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    // SPIR-V came with OpenCL 2.1, and its specialization constants with 2.2.
    if (device->version >= 220) {
        char *languages = NULL;
        TRY(opencl_device_string(device, CL_DEVICE_IL_VERSION, &languages));
        facts->takes_spirv = strstr(languages, "SPIR-V");
        free(languages);
    }
    facts->has_global_variables =
        device->platform->call.find_variable && (device->platform->uses_usm || facts->system_usm);

    const char **target = device->binary_targets;
    if (opencl_device_number(device, CL_DEVICE_VENDOR_ID) == INTEL_VENDOR_ID &&
        device->platform->binary_format == BINARY_ELF && facts->type != UR_DEVICE_TYPE_FPGA) {
        *target++ = facts->type == UR_DEVICE_TYPE_CPU ? UR_DEVICE_BINARY_TARGET_SPIRV64_X86_64
                                                      : UR_DEVICE_BINARY_TARGET_SPIRV64_GEN;
    }
    if (facts->takes_spirv) {
        *target = UR_DEVICE_BINARY_TARGET_SPIRV64;
    }
    facts->binary_targets = device->binary_targets;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_device_describe(struct backend_device *device) {
    struct device_facts *facts = &device->facts;
    facts->device = device;
    facts->native = (ur_native_handle_t)device->id;
    facts->name = device->name;
    cl_device_type type = opencl_device_number(device, CL_DEVICE_TYPE);
    if (type & CL_DEVICE_TYPE_GPU) {
        facts->type = UR_DEVICE_TYPE_GPU;
    } else {
        facts->type = type & CL_DEVICE_TYPE_CPU ? UR_DEVICE_TYPE_CPU : UR_DEVICE_TYPE_FPGA;
    }
    device->employs_waiters =
        facts->type == UR_DEVICE_TYPE_CPU && strstr(device->platform->vendor, "Intel");
    bool has_native_kernels =
        opencl_device_number(device, CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL;
    device->native_cores = device->employs_waiters && has_native_kernels
                               ? opencl_device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS)
                               : 0;
    device->markers_follow_all =
        device->platform->binary_format == BINARY_POCL && has_native_kernels;
    TRY(describe_memory(device));
    TRY(describe_launches(device));
    return describe_programs(device);
}
