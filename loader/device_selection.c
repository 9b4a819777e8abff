// urDeviceGetSelected. It uses the exported functions, so that layers see the handles it takes.
#include "loader/dispatch.h"
#include "ur_checks.h"
#include "util/numbers.h"
#include "util/selector.h"
#include "util/settings.h"

#include <stdlib.h>

struct selection {
    struct selector selector;
    ur_device_type_t type;
    uint32_t capacity;
    ur_device_handle_t *devices;
    uint32_t count; // Of all that are selected, which may be more than fit.
};

static ur_result_t count_earlier_devices(ur_platform_handle_t platform, uint32_t *devices) {
    ur_adapter_handle_t adapter = NULL;
    uint32_t count = 0;
    TRY(urPlatformGetInfo(platform, UR_PLATFORM_INFO_ADAPTER, sizeof adapter, &adapter, NULL));
    TRY(urPlatformGet(adapter, 0, NULL, &count));
    if (count < 2) {
        return UR_RESULT_SUCCESS;
    }
    ur_platform_handle_t *platforms = calloc(count, sizeof *platforms);
    if (!platforms) {
        return fail_out_of_memory();
    }
    ur_result_t result = urPlatformGet(adapter, count, platforms, NULL);
    for (uint32_t i = 0; result == UR_RESULT_SUCCESS && i < count && platforms[i] != platform;
         i++) {
        // A platform that cannot list its devices has none, and must not hide the later ones.
        uint32_t own = 0;
        if (urDeviceGet(platforms[i], UR_DEVICE_TYPE_ALL, 0, NULL, &own) == UR_RESULT_SUCCESS) {
            *devices += own;
        }
    }
    free(platforms);
    return result;
}

static bool names_an_index(const struct selector *selector, ur_backend_t backend) {
    for (size_t i = 0; i < selector->term_count; i++) {
        if (selector->terms[i].backend == backend &&
            selector->terms[i].indices[0] != SELECTOR_ANY) {
            return true;
        }
    }
    return false;
}

static ur_result_t list_sub_devices(ur_device_handle_t parent, uint32_t capacity,
                                    ur_device_handle_t *devices, uint32_t *count) {
    static const ur_device_partition_property_t next_level = {
        .type = UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
        .value.affinity_domain = UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE,
    };
    static const ur_device_partition_properties_t properties = {
        .stype = UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
        .pProperties = &next_level,
        .PropCount = 1,
    };
    return urDevicePartition(parent, &properties, capacity, devices, count);
}

static ur_result_t visit_sub_devices(struct selection *selection, ur_device_handle_t parent,
                                     struct device_position position);

// Takes over the reference to `device`: it goes to the caller's array, or is released.
static ur_result_t visit(struct selection *selection, ur_device_handle_t device,
                         struct device_position position) {
    ur_result_t result = UR_RESULT_SUCCESS;
    if (position.depth == 1) {
        result = urDeviceGetInfo(device, UR_DEVICE_INFO_TYPE, sizeof position.type, &position.type,
                                 NULL);
    }
    bool is_wanted = result == UR_RESULT_SUCCESS && (selection->type == UR_DEVICE_TYPE_ALL ||
                                                     selection->type == UR_DEVICE_TYPE_DEFAULT ||
                                                     selection->type == position.type);
    bool is_kept = false;
    if (is_wanted && selector_takes(&selection->selector, &position) &&
        (selection->type != UR_DEVICE_TYPE_DEFAULT || selection->count == 0)) {
        is_kept = selection->count < selection->capacity;
        if (is_kept) {
            selection->devices[selection->count] = device;
        }
        selection->count++;
    }
    if (is_wanted && selector_looks_inside(&selection->selector, &position)) {
        result = visit_sub_devices(selection, device, position);
    }
    if (!is_kept) {
        urDeviceRelease(device);
    }
    return result;
}

static ur_result_t visit_all(struct selection *selection, const ur_device_handle_t *devices,
                             uint32_t count, struct device_position parent) {
    struct device_position position = parent;
    position.depth++;
    ur_result_t result = UR_RESULT_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        position.indices[parent.depth] = i;
        if (result == UR_RESULT_SUCCESS) {
            result = visit(selection, devices[i], position);
        } else {
            urDeviceRelease(devices[i]);
        }
    }
    return result;
}

static ur_result_t visit_sub_devices(struct selection *selection, ur_device_handle_t parent,
                                     struct device_position position) {
    // Adapters have many codes for a device that cannot be divided.
    uint32_t count = 0;
    if (list_sub_devices(parent, 0, NULL, &count) != UR_RESULT_SUCCESS || count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_device_handle_t *devices = calloc(count, sizeof *devices);
    if (!devices) {
        return fail_out_of_memory();
    }
    ur_result_t result = list_sub_devices(parent, count, devices, NULL);
    if (result == UR_RESULT_SUCCESS) {
        result = visit_all(selection, devices, count, position);
    }
    free(devices);
    return result;
}

static ur_result_t visit_platform(struct selection *selection, ur_platform_handle_t platform) {
    struct device_position position = {0};
    TRY(urPlatformGetInfo(platform, UR_PLATFORM_INFO_BACKEND, sizeof position.backend,
                          &position.backend, NULL));
    if (!selector_may_take(&selection->selector, position.backend)) {
        return UR_RESULT_SUCCESS;
    }
    if (names_an_index(&selection->selector, position.backend)) {
        TRY(count_earlier_devices(platform, &position.earlier_devices));
    }
    uint32_t count = 0;
    TRY(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 0, NULL, &count));
    if (count == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_device_handle_t *devices = calloc(count, sizeof *devices);
    if (!devices) {
        return fail_out_of_memory();
    }
    ur_result_t result = urDeviceGet(platform, UR_DEVICE_TYPE_ALL, count, devices, NULL);
    if (result == UR_RESULT_SUCCESS) {
        result = visit_all(selection, devices, count, position);
    }
    free(devices);
    return result;
}

ur_result_t urDeviceGetSelected(ur_platform_handle_t hPlatform, ur_device_type_t DeviceType,
                                uint32_t NumEntries, ur_device_handle_t *phDevices,
                                uint32_t *pNumDevices) {
    if (dispatch_detour == &dispatch_closed) {
        return dispatch_refuse_closed(__func__);
    }
    TRY(dispatch_report(__func__,
                        check_call_device_get_selected(false, hPlatform, DeviceType, NumEntries,
                                                       phDevices, pNumDevices)));
    struct selection selection = {
        .type = DeviceType, .capacity = phDevices ? NumEntries : 0, .devices = phDevices};
    TRY(dispatch_report(__func__, selector_parse(setting_text(SETTING_ONEAPI_DEVICE_SELECTOR),
                                                 &selection.selector)));
    ur_result_t result = visit_platform(&selection, hPlatform);
    if (result != UR_RESULT_SUCCESS) {
        for (size_t i = 0; phDevices && i < size_min(selection.count, NumEntries); i++) {
            urDeviceRelease(phDevices[i]);
        }
    } else if (pNumDevices) {
        *pNumDevices = selection.count;
    }
    return result;
}
