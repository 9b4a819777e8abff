// Listing devices and choosing their code. The queries are in device_info.c.
#include "adapters/core/base/platform.h"
#include "util/clock.h"

#include <string.h>

ur_result_t core_device_get(ur_platform_handle_t platform, ur_device_type_t type, uint32_t capacity,
                            ur_device_handle_t *devices, uint32_t *count) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < platform->facts->device_count; i++) {
        ur_device_handle_t device = &platform->devices[i];
        bool is_wanted = type == UR_DEVICE_TYPE_ALL || type == device->facts.type ||
                         (type == UR_DEVICE_TYPE_DEFAULT && found == 0);
        if (is_wanted && !device->is_composite) {
            if (devices && found < capacity) {
                devices[found] = device;
            }
            found++;
        }
    }
    if (count) {
        *count = found;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t core_device_select_binary(ur_device_handle_t device, const ur_device_binary_t *binaries,
                                      uint32_t count, uint32_t *selected) {
    for (const char *const *target = device->facts.binary_targets; target && *target; target++) {
        for (uint32_t i = 0; i < count; i++) {
            const char *offered = binaries[i].pDeviceTargetSpec;
            if (offered && strcmp(offered, *target) == 0) {
                *selected = i;
                return UR_RESULT_SUCCESS;
            }
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_BINARY, "none of the %u binaries is for %s", count,
                device->facts.name);
}

// Backends give profiling times on the host's clock, so that is the device's clock too.
ur_result_t core_device_get_global_timestamps(ur_device_handle_t device, uint64_t *device_time,
                                              uint64_t *host_time) {
    (void)device;
    uint64_t now = clock_now();
    if (device_time) {
        *device_time = now;
    }
    if (host_time) {
        *host_time = now;
    }
    return UR_RESULT_SUCCESS;
}
