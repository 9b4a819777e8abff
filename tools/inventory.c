#include "tools/inventory.h"

#include "ur_names.h"
#include "util/error.h"
#include "util/selector.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

const char *inventory_explain(ur_adapter_handle_t adapter, ur_result_t result) {
    const char *message = NULL;
    int32_t vendor_code = 0;
    if (adapter) {
        urAdapterGetLastError(adapter, &message, &vendor_code);
    }
    if (message && *message) {
        return message;
    }
    return result_name(result) ? result_name(result) : "an unknown error";
}

// A query that fails leaves its field empty.
static void describe_device(ur_platform_handle_t platform, size_t index,
                            struct inventory_device *device) {
    ur_backend_t backend = UR_BACKEND_UNKNOWN;
    urPlatformGetInfo(platform, UR_PLATFORM_INFO_BACKEND, sizeof backend, &backend, NULL);
    const char *word = backend == UR_BACKEND_UNKNOWN ? NULL : selector_backend_word(backend);
    snprintf(device->selector, sizeof device->selector, "%s:%zu", word ? word : "unknown", index);
    urPlatformGetInfo(platform, UR_PLATFORM_INFO_NAME, sizeof device->platform - 1,
                      device->platform, NULL);
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_NAME, sizeof device->name - 1, device->name,
                    NULL);
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_DRIVER_VERSION, sizeof device->driver - 1,
                    device->driver, NULL);
    ur_device_type_t type = UR_DEVICE_TYPE_ALL;
    urDeviceGetInfo(device->handle, UR_DEVICE_INFO_TYPE, sizeof type, &type, NULL);
    device->type = selector_type_word(type) ? selector_type_word(type) : "other";
}

static ur_device_handle_t root_of(ur_device_handle_t device) {
    ur_device_handle_t parent = NULL;
    urDeviceGetInfo(device, UR_DEVICE_INFO_PARENT_DEVICE, sizeof parent, &parent, NULL);
    return parent ? root_of(parent) : device;
}

// A malformed selector, of which the loader complains, selects nothing.
static ur_result_t mark_selected(ur_platform_handle_t platform, struct inventory_adapter *adapter) {
    uint32_t count = 0;
    if (urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, 0, NULL, &count) != UR_RESULT_SUCCESS ||
        count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_device_handle_t *handles = calloc(count, sizeof *handles);
    if (!handles) {
        return fail_out_of_memory();
    }
    ur_result_t result = urDeviceGetSelected(platform, UR_DEVICE_TYPE_ALL, count, handles, NULL);
    for (uint32_t i = 0; i < count && handles[i]; i++) {
        ur_device_handle_t root = root_of(handles[i]);
        ARRAY_FOR_EACH(device, &adapter->devices) {
            device->selected |= device->handle == root;
        }
        urDeviceRelease(handles[i]);
    }
    free(handles);
    return result;
}

static ur_result_t add_devices(ur_platform_handle_t platform, struct inventory_adapter *adapter) {
    uint32_t count = 0;
    TRY(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 0, NULL, &count));
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_device_handle_t *handles =
        ARRAY_RESERVE(&adapter->devices, count) ? calloc(count, sizeof *handles) : NULL;
    if (!handles) {
        return fail_out_of_memory();
    }
    ur_result_t result = urDeviceGet(platform, UR_DEVICE_TYPE_ALL, count, handles, NULL);
    for (uint32_t i = 0; i < count && result == UR_RESULT_SUCCESS; i++) {
        struct inventory_device device = {.handle = handles[i]};
        describe_device(platform, adapter->devices.count, &device);
        ARRAY_PUSH(&adapter->devices, device);
    }
    free(handles);
    return result == UR_RESULT_SUCCESS ? mark_selected(platform, adapter) : result;
}

// One bad platform does not hide the others. Returns the last failure.
static ur_result_t add_platforms(struct inventory_adapter *adapter) {
    uint32_t count = 0;
    TRY(urPlatformGet(adapter->handle, 0, NULL, &count));
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_platform_handle_t *platforms = calloc(count, sizeof *platforms);
    if (!platforms) {
        return fail_out_of_memory();
    }
    ur_result_t result = urPlatformGet(adapter->handle, count, platforms, NULL);
    for (uint32_t i = 0; i < count && platforms[i]; i++) {
        ur_result_t added = add_devices(platforms[i], adapter);
        result = added == UR_RESULT_SUCCESS ? result : added;
    }
    free(platforms);
    return result;
}

static void explain_absence(struct inventory_adapter *adapter, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS) {
        snprintf(adapter->reason, sizeof adapter->reason, "listing its devices failed: %s",
                 inventory_explain(adapter->handle, result));
        return;
    }
    if (urAdapterGetInfo(adapter->handle, YOKE_ADAPTER_INFO_ABSENCE_REASON, sizeof adapter->reason,
                         adapter->reason, NULL) != UR_RESULT_SUCCESS ||
        !adapter->reason[0]) {
        snprintf(adapter->reason, sizeof adapter->reason,
                 "it lists no device, and gives no reason");
        adapter->remedy = "check that its driver is installed; its UR_LOG_* variable may say more";
    }
}

static void examine(struct inventory *inventory, struct inventory_adapter *adapter) {
    ur_result_t result = add_platforms(adapter);
    adapter->state = adapter->devices.count > 0 ? ADAPTER_READY : ADAPTER_NO_DEVICE;
    adapter->reason[0] = '\0';
    adapter->remedy = NULL;
    if (adapter->state == ADAPTER_NO_DEVICE) {
        explain_absence(adapter, result);
    }
    ARRAY_FOR_EACH(device, &adapter->devices) {
        inventory->selected_count += device->selected;
    }
}

static struct inventory_adapter *find_entry(struct inventory *inventory,
                                            ur_adapter_handle_t handle) {
    char path[PATH_MAX] = "";
    urAdapterGetInfo(handle, YOKE_ADAPTER_INFO_LIBRARY_PATH, sizeof path, path, NULL);
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        struct inventory_adapter *adapter = &inventory->adapters[i];
        if (adapter->state == ADAPTER_NO_DEVICE && !adapter->handle &&
            strcmp(adapter->path, path) == 0) {
            return adapter;
        }
    }
    return NULL;
}

static ur_result_t add_handles(struct inventory *inventory) {
    uint32_t count = 0;
    TRY(urAdapterGet(0, NULL, &count));
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_adapter_handle_t *handles = calloc(count, sizeof *handles);
    if (!handles) {
        return fail_out_of_memory();
    }
    ur_result_t result = urAdapterGet(count, handles, NULL);
    for (uint32_t i = 0; i < count && handles[i]; i++) {
        struct inventory_adapter *adapter = find_entry(inventory, handles[i]);
        if (adapter) {
            adapter->handle = handles[i];
            examine(inventory, adapter);
        } else {
            urAdapterRelease(handles[i]);
        }
    }
    free(handles);
    return result;
}

static struct inventory_adapter entry_for(const yoke_adapter_report_t *report) {
    struct inventory_adapter adapter = {
        .name = report->pName,
        .path = report->pPath,
        .remedy = report->pRemedy,
        .state = !report->pPath    ? ADAPTER_NOT_LOADED
                 : report->pReason ? ADAPTER_SKIPPED
                                   : ADAPTER_NO_DEVICE,
    };
    snprintf(adapter.reason, sizeof adapter.reason, "%s",
             report->pReason ? report->pReason : "it loaded, but offers no adapter");
    return adapter;
}

static ur_result_t add_reports(struct inventory *inventory, ur_loader_config_handle_t config) {
    size_t size = 0;
    TRY(urLoaderConfigGetInfo(config, YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS, 0, NULL, &size));
    size_t count = size / sizeof(yoke_adapter_report_t);
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    yoke_adapter_report_t *reports = malloc(size);
    inventory->adapters = calloc(count, sizeof *inventory->adapters);
    ur_result_t result =
        !reports || !inventory->adapters
            ? fail_out_of_memory()
            : urLoaderConfigGetInfo(config, YOKE_LOADER_CONFIG_INFO_ADAPTER_REPORTS, size, reports,
                                    NULL);
    for (size_t i = 0; i < count && result == UR_RESULT_SUCCESS; i++) {
        inventory->adapters[inventory->adapter_count++] = entry_for(&reports[i]);
    }
    free(reports);
    return result;
}

ur_result_t inventory_init(struct inventory *inventory) {
    *inventory = (struct inventory){0};
    TRY(urLoaderInit(0, NULL));
    inventory->loader_started = true;
    ur_loader_config_handle_t config = NULL;
    TRY(urLoaderConfigCreate(&config));
    ur_result_t result = add_reports(inventory, config);
    urLoaderConfigRelease(config);
    return result == UR_RESULT_SUCCESS ? add_handles(inventory) : result;
}

void inventory_deinit(struct inventory *inventory) {
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        struct inventory_adapter *adapter = &inventory->adapters[i];
        ARRAY_FOR_EACH(device, &adapter->devices) {
            urDeviceRelease(device->handle);
        }
        ARRAY_DEINIT(&adapter->devices);
        if (adapter->handle) {
            urAdapterRelease(adapter->handle);
        }
    }
    free(inventory->adapters);
    if (inventory->loader_started) {
        urLoaderTearDown();
    }
    *inventory = (struct inventory){0};
}
