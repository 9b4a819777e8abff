// The start of the driver, and the tables that the loader asks for.
#include "test/drivers/level_zero/driver.h"

#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API_VERSION_OLD 0x10001
#define API_VERSION_NEW 0x1000f
#define OLDEST_LOADER 0x1000a
#define HIGH_BITS UINT64_C(0xffff000000000000)
#define DEFAULT_MEMORY_MIB 2048
#define DEFAULT_CLOCK_BITS 27 // A turn of 7 seconds.

struct driver_state driver = {.lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};

__attribute__((visibility("default"))) struct level_zero_counters level_zero_counters;

ze_result_t violation(ze_result_t code, const char *function, const char *rule) {
    fprintf(stderr, "Level Zero violation: ze%s needs %s\n",
            function + (strncmp(function, "driver_", 7) == 0 ? 7 : 0), rule);
    return code;
}

void *allocate(size_t size) {
    void *memory = calloc(1, size + 1);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

uint32_t settle_count(uint32_t *count, const void *array, uint32_t available) {
    bool only_counts = *count == 0 || array == NULL;
    *count = *count == 0 ? available : (uint32_t)size_min(*count, available);
    return only_counts ? 0 : *count;
}

uint64_t device_ticks(uint32_t bits) {
    return clock_now() / TICK_NANOSECONDS & ((UINT64_C(1) << bits) - 1);
}

uint64_t deadline_after(uint64_t timeout) {
    return clock_now() + size_min(timeout, INT64_MAX);
}

bool await_change(uint64_t deadline) {
    const struct timespec until = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
    return clock_now() < deadline &&
           pthread_cond_clockwait(&driver.changed, &driver.lock, CLOCK_MONOTONIC, &until) == 0;
}

static bool is_old(void) {
    const char *mode = getenv("YOKE_TEST_LEVEL_ZERO_DRIVER");
    return mode != NULL && strcmp(mode, "old") == 0;
}

static size_t number_from(const char *variable, size_t fallback) {
    const char *text = getenv(variable);
    return text != NULL ? strtoul(text, NULL, 10) : fallback;
}

static void start(void) {
    driver.is_old = is_old();
    driver.high_bits = number_from("YOKE_TEST_LEVEL_ZERO_HIGH_ADDRESSES", 0) ? HIGH_BITS : 0;
    driver.clock_bits =
        (uint32_t)number_from("YOKE_TEST_LEVEL_ZERO_CLOCK_BITS", DEFAULT_CLOCK_BITS);
    driver.memory_bytes = number_from("YOKE_TEST_LEVEL_ZERO_MEMORY_MIB", DEFAULT_MEMORY_MIB) << 20;
    driver.allocation_limit = driver.memory_bytes / 2;
    for (size_t i = 0; i < COUNT_OF(driver.devices); i++) {
        driver.devices[i].queue_group_count = GROUP_COOPERATIVE + 1;
    }
    driver.devices[1].queue_group_count = (driver.is_old ? GROUP_COMPUTE : GROUP_COOPERATIVE) + 1;

    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
    for (cl_uint i = 0; i < size_min(count, COUNT_OF(platforms)) && driver.context == NULL; i++) {
        driver.platform = platforms[i];
        if (OPENCL_EXTENSION(clHostMemAllocINTEL) != NULL &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &driver.device, NULL) ==
                CL_SUCCESS) {
            clGetDeviceInfo(driver.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof driver.cores,
                            &driver.cores, NULL);
            driver.context = clCreateContext(NULL, 1, &driver.device, NULL, NULL, NULL);
        }
    }
}

ze_result_t driver_Init(uint32_t flags) {
    (void)flags;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return driver.context != NULL ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t driver_DriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    if (settle_count(count, drivers, 1) > 0) {
        drivers[0] = (ze_driver_handle_t)&driver;
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_InitDrivers(uint32_t *count, ze_driver_handle_t *drivers,
                               ze_init_driver_type_desc_t *description) {
    TYPED(description, INIT_DRIVER_TYPE_DESC);
    ze_result_t result = driver_Init(0);
    return result == ZE_RESULT_SUCCESS ? driver_DriverGet(count, drivers) : result;
}

ze_result_t driver_DriverGetApiVersion(ze_driver_handle_t handle, ze_api_version_t *version) {
    (void)handle;
    *version = driver.is_old ? API_VERSION_OLD : API_VERSION_NEW;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DriverGetProperties(ze_driver_handle_t handle,
                                       ze_driver_properties_t *properties) {
    (void)handle;
    TYPED(properties, DRIVER_PROPERTIES);
    memset(properties->uuid, 1, sizeof properties->uuid);
    properties->driverVersion = 1 << 24 | 3 << 16 | 1000;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_DriverGetExtensionProperties(ze_driver_handle_t handle, uint32_t *count,
                                                ze_driver_extension_properties_t *extensions) {
    (void)handle;
    static const ze_driver_extension_properties_t all[] = {
        {ZE_MODULE_PROGRAM_EXP_NAME, 0x10000},
        {ZE_GLOBAL_OFFSET_EXP_NAME, 0x10000},
        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, 0x10000},
        {ZE_IMAGE_COPY_EXT_NAME, 0x10000},
        {ZE_BINDLESS_IMAGE_EXP_NAME, 0x10000},
        {ZE_EU_COUNT_EXT_NAME, 0x10000},
        {ZE_EXTERNAL_SEMAPHORES_EXTENSION_NAME, 0x10000},
        {ZE_PCI_PROPERTIES_EXT_NAME, 0x10000},
        {ZE_DEVICE_IP_VERSION_EXT_NAME, 0x10000},
        {ZE_DEVICE_USABLEMEM_SIZE_PROPERTIES_EXT_NAME, 0x10000},
        {ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME, 0x10000},
        {ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME, 0x10000},
    };
    for (uint32_t i = settle_count(count, extensions, driver.is_old ? 0 : COUNT_OF(all));
         i-- > 0;) {
        extensions[i] = all[i];
    }
    return ZE_RESULT_SUCCESS;
}

// Intel's own calls are not here.
ze_result_t driver_DriverGetExtensionFunctionAddress(ze_driver_handle_t handle, const char *name,
                                                     void **address) {
    (void)handle, (void)name, (void)address;
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

typedef void (*any_call)(void);

static ze_result_t fill_table(const char *name, ze_api_version_t loader_version, any_call *table) {
    static const struct {
        const char *table;
        size_t index;
        any_call call;
        bool is_newer;
    } slots[] = {
#define SLOT(table, index, name) {#table, index, (any_call)driver_##name, false},
#define NEWER_SLOT(table, index, name) {#table, index, (any_call)driver_##name, true},
#include "test/drivers/level_zero/slots.def"
#undef NEWER_SLOT
#undef SLOT
    };
    // An older loader's tables are too short.
    if (loader_version < OLDEST_LOADER) {
        return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
    }
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        bool fits = loader_version >= API_VERSION_NEW ||
                    slots[i].call != (any_call)driver_PhysicalMemGetProperties;
        if (strcmp(slots[i].table, name) == 0 && !(slots[i].is_newer && is_old()) && fits) {
            table[slots[i].index] = slots[i].call;
        }
    }
    return ZE_RESULT_SUCCESS;
}

#define TABLE(name)                                                                                \
    __attribute__((visibility("default")))                                                         \
    ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t, any_call *);                          \
    ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t version, any_call *table) {            \
        return fill_table(#name, version, table);                                                  \
    }

TABLE(Global)
TABLE(Driver)
TABLE(Device)
TABLE(Context)
TABLE(CommandList)
TABLE(CommandListExp)
TABLE(Event)
TABLE(EventPool)
TABLE(Image)
TABLE(ImageExp)
TABLE(Sampler)
TABLE(Kernel)
TABLE(KernelExp)
TABLE(Mem)
TABLE(Module)
TABLE(ModuleBuildLog)
TABLE(PhysicalMem)
TABLE(VirtualMem)
