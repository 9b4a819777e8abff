// Starts Level Zero. Each driver that has a GPU is a platform.
#include "adapters/level_zero/device.h"
#include "adapters/level_zero/intel_api.h"
#include "util/log.h"
#include "util/neighbours.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DRIVERS 16
#define DRIVER_REMEDY                                                                              \
    "for an Intel GPU, install Intel's driver (package libze-intel-gpu1) and give the user "       \
    "access "                                                                                      \
    "to /dev/dri/renderD* (group render)"

const struct backend_identity backend_identity = {
    .kind = UR_BACKEND_LEVEL_ZERO,
    .name = "level_zero",
    .log_setting = SETTING_UR_LOG_LEVEL_ZERO,
};

bool driver_has_extension(const struct driver *driver, const char *name) {
    const char *all = text_string(&driver->extensions);
    size_t length = strlen(name);
    for (const char *at = strstr(all, name); at != NULL; at = strstr(at + length, name)) {
        if (at[length] == ' ' || at[length] == '\0') {
            return true;
        }
    }
    return false;
}

static ur_result_t read_extensions(struct driver *driver) {
    uint32_t count = 0;
    TRY(ZE(DriverGetExtensionProperties, driver->handle, &count, NULL));
    ze_driver_extension_properties_t *extensions = calloc(count + 1, sizeof *extensions);
    if (extensions == NULL) {
        return fail_out_of_memory();
    }
    ur_result_t result = ZE(DriverGetExtensionProperties, driver->handle, &count, extensions);
    for (uint32_t i = 0; result == UR_RESULT_SUCCESS && i < count; i++) {
        text_format(&driver->extensions, "%s%s", i > 0 ? " " : "", extensions[i].name);
    }
    free(extensions);
    return driver->extensions.failed ? fail_out_of_memory() : result;
}

// Intel's driver has 1.3 in its properties for ever. Libraries choose their workarounds by this
// text.
static bool read_intel_version(struct driver *driver) {
    void *call = NULL;
    void *own_handle = NULL;
    size_t size = sizeof driver->version_text - 1;
    return ze.translate_handle != NULL &&
           ze.DriverGetExtensionFunctionAddress(driver->handle, "zeIntelGetDriverVersionString",
                                                &call) == ZE_RESULT_SUCCESS &&
           ze.translate_handle(ZEL_HANDLE_DRIVER, driver->handle, &own_handle) ==
               ZE_RESULT_SUCCESS &&
           ((intel_version_call *)call)(own_handle, driver->version_text, &size) ==
               ZE_RESULT_SUCCESS;
}

static ur_result_t describe_driver(struct driver *driver) {
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    TRY(ZE(DriverGetProperties, driver->handle, &properties));
    TRY(ZE(DriverGetApiVersion, driver->handle, &driver->api_version));
    TRY(read_extensions(driver));
    uint32_t version = properties.driverVersion;
    if (!read_intel_version(driver)) {
        snprintf(driver->version_text, sizeof driver->version_text, "%u.%u.%u", version >> 24,
                 version >> 16 & 0xff, version & 0xffff);
    }
    snprintf(driver->api_version_text, sizeof driver->api_version_text, "%u.%u",
             driver->api_version >> 16, driver->api_version & 0xffff);

    // An older loader lacks the call, and its validation layer would refuse the flags.
    driver->has_api_1_7 =
        driver->api_version >= ZE_API_VERSION_1_7 && ze.CommandListHostSynchronize != NULL;
    driver->has_global_offset = driver_has_extension(driver, ZE_GLOBAL_OFFSET_EXP_NAME) &&
                                ze.KernelSetGlobalOffsetExp != NULL;
    driver->has_static_linking = driver_has_extension(driver, ZE_MODULE_PROGRAM_EXP_NAME);
    driver->has_kernel_group_limit =
        driver_has_extension(driver, ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME);
    driver->has_image_copies = driver_has_extension(driver, ZE_IMAGE_COPY_EXT_NAME) &&
                               ze.CommandListAppendImageCopyToMemoryExt != NULL;
    // Intel's driver named the extension long before it worked, but gave API 1.6 all that time.
    driver->replays_lists =
        driver->has_api_1_7 && driver->api_version >= ZE_API_VERSION_1_9 &&
        driver_has_extension(driver, ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME) &&
        ze.CommandListImmediateAppendCommandListsExp != NULL;
    driver->relaxes_limits = setting_boolean(SETTING_UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS) &&
                             driver_has_extension(driver, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME);
    return UR_RESULT_SUCCESS;
}

// With ZE_FLAT_DEVICE_HIERARCHY=COMBINED the driver lists tiles, and names the card of each. Those
// follow the `count` devices, in the room for as many again. Gives the new count.
static uint32_t add_composites(struct backend_device *devices, struct device_facts *facts,
                               uint32_t count) {
    uint32_t total = count;
    for (uint32_t i = 0;
         i < count && devices->driver->has_api_1_7 && ze.DeviceGetRootDevice != NULL; i++) {
        ze_device_handle_t card = NULL;
        if (ze.DeviceGetRootDevice(devices[i].handle, &card) != ZE_RESULT_SUCCESS || card == NULL) {
            continue;
        }
        uint32_t known = count;
        while (known < total && devices[known].handle != card) {
            known++;
        }
        if (known == total) {
            total += device_init(&devices[total], devices->driver, card, &facts[total]) ==
                     UR_RESULT_SUCCESS;
        }
        if (known < total) {
            facts[i].composite = &devices[known];
            devices[i].root = &devices[known];
            devices[known].is_composite = true;
        }
    }
    return total;
}

static const struct option_spelling spellings[] = {
    {"-O0", "-ze-opt-disable"},
    {"-O1", "-ze-opt-level=1"},
    {"-O2", "-ze-opt-level=2"},
    {"-O3", "-ze-opt-level=2"},
    {"-ftarget-compile-fast", "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'"},
    {"-foffload-fp32-prec-div", "-ze-fp32-correctly-rounded-divide-sqrt"},
    {"-foffload-fp32-prec-sqrt", "-ze-fp32-correctly-rounded-divide-sqrt"},
    {0},
};

// On success `devices` holds the driver's usable GPUs, of which there is at least one.
static ur_result_t list_devices(const struct driver *driver, struct backend_device **devices,
                                struct platform_facts *platform) {
    uint32_t count = 0;
    TRY(ZE(DeviceGet, driver->handle, &count, NULL));
    if (count == 0) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "the driver has no device");
    }
    ze_device_handle_t *handles = calloc(count, sizeof *handles);
    struct backend_device *usable = calloc(count, 2 * sizeof *usable);
    struct device_facts *facts = calloc(count, 2 * sizeof *facts);
    ur_result_t result = handles == NULL || usable == NULL || facts == NULL
                             ? fail_out_of_memory()
                             : ZE(DeviceGet, driver->handle, &count, handles);
    uint32_t kept = 0;
    for (uint32_t i = 0; result == UR_RESULT_SUCCESS && i < count; i++) {
        if (device_init(&usable[kept], driver, handles[i], &facts[kept]) == UR_RESULT_SUCCESS) {
            kept++;
        } else {
            log_info("skipping a device: %s", error_last()->message);
        }
    }
    free(handles);
    if (kept == 0) {
        free(usable);
        free(facts);
        return UR_RESULT_ERROR_DEVICE_NOT_FOUND;
    }
    *devices = usable;
    *platform = (struct platform_facts){
        .native = (ur_native_handle_t)driver->handle,
        .option_spellings = spellings,
        // oneDNN refuses a platform whose name lacks "Intel" or "Level-Zero".
        .name = device_is_intel(usable) ? "Yoke over Intel(R) Level-Zero" : "Yoke over Level-Zero",
        .vendor = device_vendor(usable),
        .version = driver->api_version_text,
        .extensions = text_string(&driver->extensions),
        .devices = facts,
        .device_count = add_composites(usable, facts, kept),
    };
    return UR_RESULT_SUCCESS;
}

// zeInit is deprecated, but is all that an older loader or driver has.
static ur_result_t find_drivers(ze_driver_handle_t *handles, uint32_t *count) {
    ze_init_driver_type_desc_t gpus = {.stype = ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC,
                                       .flags = ZE_INIT_DRIVER_TYPE_FLAG_GPU};
    *count = MOST_DRIVERS;
    if (ze.InitDrivers != NULL && ze.InitDrivers(count, handles, &gpus) == ZE_RESULT_SUCCESS &&
        *count > 0) {
        return UR_RESULT_SUCCESS;
    }
    TRY(ZE(Init, ZE_INIT_FLAG_GPU_ONLY));
    *count = MOST_DRIVERS;
    TRY(ZE(DriverGet, count, handles));
    return *count > 0 ? UR_RESULT_SUCCESS
                      : fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "the loader lists no driver");
}

ur_result_t backend_start(const struct platform_facts **platforms, uint32_t *count) {
    static struct driver drivers[MOST_DRIVERS];
    static struct backend_device *devices[MOST_DRIVERS];
    static struct platform_facts found[MOST_DRIVERS];

    TRY(library_open());
    ze_driver_handle_t handles[MOST_DRIVERS];
    uint32_t driver_count = 0;
    static atomic_bool has_started;
    struct own_opening opening = neighbours_begin_own_opening(&has_started);
    ur_result_t started = find_drivers(handles, &driver_count);
    neighbours_end_own_opening(opening);
    if (started != UR_RESULT_SUCCESS) {
        return fail_vendor(UR_RESULT_ERROR_DEVICE_NOT_FOUND, error_last()->vendor_code,
                           "no Level Zero GPU driver started (%s); " DRIVER_REMEDY,
                           error_last()->message);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < driver_count; i++) {
        struct driver *driver = &drivers[kept];
        *driver = (struct driver){.handle = handles[i]};
        if (describe_driver(driver) == UR_RESULT_SUCCESS &&
            list_devices(driver, &devices[kept], &found[kept]) == UR_RESULT_SUCCESS) {
            kept++;
        } else {
            log_info("skipping a driver: %s", error_last()->message);
            text_deinit(&driver->extensions);
        }
    }
    if (kept == 0) {
        return fail_vendor(UR_RESULT_ERROR_DEVICE_NOT_FOUND, error_last()->vendor_code,
                           "Level Zero has no usable GPU (%s); " DRIVER_REMEDY,
                           error_last()->message);
    }
    *platforms = found;
    *count = kept;
    return UR_RESULT_SUCCESS;
}
