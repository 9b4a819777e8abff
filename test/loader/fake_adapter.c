// An adapter with devices and nothing else, built once for each FAKE_BACKEND and FAKE_FAULT.
//
// Its first platform has two GPUs, and its second a CPU. The second GPU divides in two, twice.
// Most getters are missing and most slots are null, as they may be in anybody's adapter.
#include "util/clock.h"
#include "util/numbers.h"

#include <stdatomic.h>
#include <string.h>
#include <ur_ddi.h>
#include <yoke/extensions.h>

enum fault_kind {
    FAULT_NONE,
    FAULT_NO_ERROR_TIME,  // Like any adapter that is not Yoke's.
    FAULT_WRONG_VERSION,  // The getters refuse.
    FAULT_DECLINES,       // Like the Level Zero adapter that leaves the machine to the other.
    FAULT_SHORT_TABLE,    // Has no reserved slot.
    FAULT_LONG_TABLE,     // A getter writes past its table.
    FAULT_PLAIN_HANDLES,  // Handles do not begin with a table.
    FAULT_MISSING_SYMBOL, // Needs a function that nothing defines.
};

// A constant expression, so that even an unoptimised build drops the call to the missing function.
enum {
    BUILT_FAULT = FAKE_FAULT
};
#define fault ((enum fault_kind)BUILT_FAULT)

void function_that_nothing_defines(void);

static ur_dditable_t table;
static void *short_table[sizeof table / sizeof(void *) - 1];

struct ur_adapter_handle_t_ {
    const void *table;
};

struct ur_platform_handle_t_ {
    const void *table;
    size_t first_device;
    uint32_t device_count;
};

struct ur_device_handle_t_ {
    const void *table;
    const char *name;
    ur_device_type_t type;
    size_t first_child; // 0 when it does not divide.
};

static struct ur_adapter_handle_t_ the_adapter = {&table};
static struct ur_platform_handle_t_ platforms[] = {{&table, 0, 2}, {&table, 2, 1}};
static struct ur_device_handle_t_ devices[] = {
    {&table, "0", UR_DEVICE_TYPE_GPU, 0},     {&table, "1", UR_DEVICE_TYPE_GPU, 3},
    {&table, "2", UR_DEVICE_TYPE_CPU, 0},     {&table, "1.0", UR_DEVICE_TYPE_GPU, 5},
    {&table, "1.1", UR_DEVICE_TYPE_GPU, 7},   {&table, "1.0.0", UR_DEVICE_TYPE_GPU, 0},
    {&table, "1.0.1", UR_DEVICE_TYPE_GPU, 0}, {&table, "1.1.0", UR_DEVICE_TYPE_GPU, 0},
    {&table, "1.1.1", UR_DEVICE_TYPE_GPU, 0},
};

static _Atomic uint32_t adapter_references;
static _Atomic uint32_t device_references; // Of all devices together.
static _Thread_local uint64_t error_time;

static ur_result_t answer(void *value, size_t capacity, const void *bytes, size_t size) {
    if (capacity < size) {
        return UR_RESULT_ERROR_INVALID_SIZE;
    }
    memcpy(value, bytes, size);
    return UR_RESULT_SUCCESS;
}

static ur_result_t answer_number(void *value, size_t capacity, uint32_t number) {
    return answer(value, capacity, &number, sizeof number);
}

static ur_result_t adapter_get(uint32_t capacity, ur_adapter_handle_t *adapters, uint32_t *count) {
    if (fault == FAULT_DECLINES) {
        *count = 0;
        return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    if (fault == FAULT_MISSING_SYMBOL) {
        function_that_nothing_defines();
    }
    if (capacity > 0 && adapters) {
        adapters[0] = &the_adapter;
        adapter_references++;
    }
    if (count) {
        *count = 1;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_release(ur_adapter_handle_t adapter) {
    (void)adapter;
    adapter_references--;
    return UR_RESULT_SUCCESS;
}

static ur_result_t adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                    size_t capacity, void *value, size_t *size_out) {
    (void)adapter, (void)size_out;
    if (query == UR_ADAPTER_INFO_BACKEND) {
        return answer_number(value, capacity, FAKE_BACKEND);
    }
    if (query == UR_ADAPTER_INFO_REFERENCE_COUNT) {
        return answer_number(value, capacity, adapter_references);
    }
    if (query == YOKE_ADAPTER_INFO_LAST_ERROR_TIME && fault != FAULT_NO_ERROR_TIME) {
        return answer(value, capacity, &error_time, sizeof error_time);
    }
    return UR_RESULT_ERROR_INVALID_ENUMERATION;
}

static ur_result_t adapter_get_last_error(ur_adapter_handle_t adapter, const char **message,
                                          int32_t *vendor_code) {
    (void)adapter;
    *message = error_time ? "the fake driver failed" : "";
    *vendor_code = error_time ? 42 : 0;
    return UR_RESULT_SUCCESS;
}

static ur_result_t platform_get(ur_adapter_handle_t adapter, uint32_t capacity,
                                ur_platform_handle_t *list, uint32_t *count) {
    (void)adapter;
    for (size_t i = 0; i < size_min(capacity, COUNT_OF(platforms)); i++) {
        list[i] = &platforms[i];
    }
    if (count) {
        *count = COUNT_OF(platforms);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t platform_get_info(ur_platform_handle_t platform, ur_platform_info_t query,
                                     size_t capacity, void *value, size_t *size_out) {
    (void)platform, (void)size_out;
    ur_adapter_handle_t adapter = &the_adapter;
    return query == UR_PLATFORM_INFO_ADAPTER ? answer(value, capacity, &adapter, sizeof adapter)
                                             : answer_number(value, capacity, FAKE_BACKEND);
}

// The one call that always fails, for tests of the last error.
static ur_result_t platform_get_api_version(ur_platform_handle_t platform,
                                            ur_api_version_t *version) {
    (void)platform, (void)version;
    error_time = clock_now();
    return UR_RESULT_ERROR_ADAPTER_SPECIFIC;
}

static ur_result_t list_devices(size_t first, uint32_t total, uint32_t capacity,
                                ur_device_handle_t *list, uint32_t *count) {
    for (size_t i = 0; i < size_min(capacity, total); i++) {
        list[i] = &devices[first + i];
        device_references++;
    }
    if (count) {
        *count = total;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t device_get(ur_platform_handle_t platform, ur_device_type_t type,
                              uint32_t capacity, ur_device_handle_t *list, uint32_t *count) {
    (void)type;
    return list_devices(platform->first_device, platform->device_count, capacity, list, count);
}

static ur_result_t device_partition(ur_device_handle_t device,
                                    const ur_device_partition_properties_t *properties,
                                    uint32_t capacity, ur_device_handle_t *list, uint32_t *count) {
    (void)properties;
    return device->first_child ? list_devices(device->first_child, 2, capacity, list, count)
                               : UR_RESULT_ERROR_DEVICE_PARTITION_FAILED;
}

static ur_result_t device_get_info(ur_device_handle_t device, ur_device_info_t query,
                                   size_t capacity, void *value, size_t *size_out) {
    (void)size_out;
    if (query == UR_DEVICE_INFO_NAME) {
        return answer(value, capacity, device->name, strlen(device->name) + 1);
    }
    if (query != UR_DEVICE_INFO_TYPE && query != UR_DEVICE_INFO_REFERENCE_COUNT) {
        return UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    }
    return answer_number(value, capacity,
                         query == UR_DEVICE_INFO_TYPE ? device->type : device_references);
}

static ur_result_t device_release(ur_device_handle_t device) {
    (void)device;
    device_references--;
    return UR_RESULT_SUCCESS;
}

__attribute__((constructor)) static void fill_tables(void) {
    table = (ur_dditable_t){
        .Adapter.pfnGet = adapter_get,
        .Adapter.pfnRelease = adapter_release,
        .Adapter.pfnGetInfo = adapter_get_info,
        .Adapter.pfnGetLastError = adapter_get_last_error,
        .Platform.pfnGet = platform_get,
        .Platform.pfnGetInfo = platform_get_info,
        .Platform.pfnGetApiVersion = platform_get_api_version,
        .Device.pfnGet = device_get,
        .Device.pfnGetInfo = device_get_info,
        .Device.pfnPartition = device_partition,
        .Device.pfnRelease = device_release,
    };
    if (fault == FAULT_SHORT_TABLE) {
        size_t hole = offsetof(ur_dditable_t, EnqueueExp.reserved);
        memcpy(short_table, &table, hole);
        memcpy((char *)short_table + hole, (char *)&table + hole + sizeof(void *),
               sizeof short_table - hole);
        the_adapter.table = short_table;
    } else if (fault == FAULT_PLAIN_HANDLES) {
        the_adapter.table = (void *)8;
    }
}

static ur_result_t give(ur_api_version_t version, void *to, const void *from, size_t size) {
    if (version != UR_API_VERSION_CURRENT || fault == FAULT_WRONG_VERSION) {
        return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    memcpy(to, from, size);
    if (fault == FAULT_LONG_TABLE) {
        memcpy((char *)to + size, from, sizeof(void *));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t urGetAdapterProcAddrTable(ur_api_version_t version, ur_adapter_dditable_t *pDdiTable) {
    return give(version, pDdiTable, &table.Adapter, sizeof *pDdiTable);
}

ur_result_t urGetPlatformProcAddrTable(ur_api_version_t version,
                                       ur_platform_dditable_t *pDdiTable) {
    return give(version, pDdiTable, &table.Platform, sizeof *pDdiTable);
}

ur_result_t urGetDeviceProcAddrTable(ur_api_version_t version, ur_device_dditable_t *pDdiTable) {
    return give(version, pDdiTable, &table.Device, sizeof *pDdiTable);
}
