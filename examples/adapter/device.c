// The adapter, its platform and its device. There is one of each, and they live for good.
#include "heap.h"

#include <string.h>
#include <unistd.h>

static struct object the_adapter = {.table = &table};
static struct object the_platform = {.table = &table};
static struct object the_device = {.table = &table};

ur_result_t give_answer(const void *answer, size_t length, size_t capacity, void *value,
                        size_t *size) {
    if (value && capacity < length) {
        return UR_RESULT_ERROR_INVALID_SIZE;
    }
    if (value) {
        memcpy(value, answer, length);
    }
    if (size) {
        *size = length;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    if (adapters && capacity > 0) {
        adapters[0] = (ur_adapter_handle_t)&the_adapter;
        the_adapter.references++;
    }
    if (count) {
        *count = 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_retain(ur_adapter_handle_t adapter) {
    the_adapter.references++;
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_release(ur_adapter_handle_t adapter) {
    the_adapter.references--;
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                    size_t capacity, void *value, size_t *size) {
    switch (query) {
    case UR_ADAPTER_INFO_BACKEND:
        return ANSWER(ur_backend_t, UR_BACKEND_OFFLOAD);
    case UR_ADAPTER_INFO_REFERENCE_COUNT:
        return ANSWER(uint32_t, the_adapter.references);
    case UR_ADAPTER_INFO_VERSION:
        return ANSWER(uint32_t, 1);
    default:
        return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    }
}

static ur_result_t platform_get(ur_adapter_handle_t adapter, uint32_t capacity,
                                ur_platform_handle_t *platforms, uint32_t *count) {
    if (platforms && capacity > 0) {
        platforms[0] = (ur_platform_handle_t)&the_platform;
    }
    if (count) {
        *count = 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t platform_get_info(ur_platform_handle_t platform, ur_platform_info_t query,
                                     size_t capacity, void *value, size_t *size) {
    switch (query) {
    case UR_PLATFORM_INFO_NAME:
    case UR_PLATFORM_INFO_VENDOR_NAME:
        return ANSWER_TEXT("Example");
    case UR_PLATFORM_INFO_VERSION:
        return ANSWER_TEXT("1.0");
    case UR_PLATFORM_INFO_PROFILE:
        return ANSWER_TEXT("EMBEDDED_PROFILE");
    case UR_PLATFORM_INFO_EXTENSIONS:
        return ANSWER_TEXT("");
    case UR_PLATFORM_INFO_BACKEND:
        return ANSWER(ur_backend_t, UR_BACKEND_OFFLOAD);
    case UR_PLATFORM_INFO_ADAPTER:
        return ANSWER(void *, &the_adapter);
    default:
        return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    }
}

static ur_result_t platform_get_api_version(ur_platform_handle_t platform,
                                            ur_api_version_t *version) {
    *version = UR_API_VERSION_CURRENT;
    return UR_RESULT_SUCCESS;
}

// With no compiler, an optimisation level stands for no option.
static ur_result_t platform_get_backend_option(ur_platform_handle_t platform, const char *option,
                                               const char **own_option) {
    *own_option = "";
    // libsycl throws if an option of its compiler's, such as -ftarget-compile-fast, is refused.
    bool is_known = !*option || strncmp(option, "-O", 2) == 0 || strncmp(option, "-f", 2) == 0;
    return is_known ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_INVALID_VALUE;
}

static ur_result_t device_get(ur_platform_handle_t platform, ur_device_type_t type,
                              uint32_t capacity, ur_device_handle_t *devices, uint32_t *count) {
    bool matches =
        type == UR_DEVICE_TYPE_ALL || type == UR_DEVICE_TYPE_DEFAULT || type == UR_DEVICE_TYPE_CPU;
    if (matches && devices && capacity > 0) {
        devices[0] = (ur_device_handle_t)&the_device;
    }
    if (count) {
        *count = matches;
    }
    return UR_RESULT_SUCCESS;
}

// A root device counts no references.
static ur_result_t device_retain_or_release(ur_device_handle_t device) {
    return UR_RESULT_SUCCESS;
}

static ur_result_t device_get_info(ur_device_handle_t device, ur_device_info_t query,
                                   size_t capacity, void *value, size_t *size) {
    switch (query) {
    case UR_DEVICE_INFO_NAME:
        return ANSWER_TEXT("Heap device");
    case UR_DEVICE_INFO_DRIVER_VERSION:
        return ANSWER_TEXT("1.0");
    case UR_DEVICE_INFO_TYPE:
        return ANSWER(ur_device_type_t, UR_DEVICE_TYPE_CPU);
    case UR_DEVICE_INFO_PLATFORM:
        return ANSWER(void *, &the_platform);
    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
        return ANSWER(uint32_t, 1);
    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
        return ANSWER(uint64_t, (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
        return ANSWER(uint32_t, UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS);
    case UR_DEVICE_INFO_USM_HOST_SUPPORT:
    case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
    case UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
    case UR_DEVICE_INFO_QUEUE_PROPERTIES:
        return ANSWER(uint32_t, 0);
    case UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP:
        return ANSWER(ur_bool_t, false);
    case UR_DEVICE_INFO_IL_VERSION:
        return ANSWER_TEXT("");
    default:
        return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    }
}

void add_device_functions(void) {
    table.Adapter.pfnGet = adapter_get;
    table.Adapter.pfnRetain = adapter_retain;
    table.Adapter.pfnRelease = adapter_release;
    table.Adapter.pfnGetInfo = adapter_get_info;
    table.Platform.pfnGet = platform_get;
    table.Platform.pfnGetInfo = platform_get_info;
    table.Platform.pfnGetApiVersion = platform_get_api_version;
    table.Platform.pfnGetBackendOption = platform_get_backend_option;
    table.Device.pfnGet = device_get;
    table.Device.pfnRetain = device_retain_or_release;
    table.Device.pfnRelease = device_retain_or_release;
    table.Device.pfnGetInfo = device_get_info;
}
