// A stand-in for AMD SMI, over the HIP front's first two devices.
#include "adapters/hip/smi_api.h"
#include "test/drivers/health/readings.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define OWN_CALL(need, symbol, result, ...) EXPORTED result symbol(__VA_ARGS__);
#include "adapters/hip/smi_symbols.def"

enum {
    NOT_SUPPORTED = 2,
    NOT_FOUND = 31,
    NOT_INIT = 32,
    DRIVER_NOT_LOADED = 34,
    FULL_FAN_SPEED = 255,
};

static uint64_t devices[] = {0x1A00, 0x1B00};
static bool has_started;

int amdsmi_init(uint64_t flags) {
    has_started = !getenv(HEALTH_FAILS) && flags & AMDSMI_INIT_AMD_GPUS;
    return has_started ? 0 : DRIVER_NOT_LOADED;
}

int amdsmi_get_processor_handle_from_bdf(amdsmi_bdf_t address, amdsmi_processor_handle *device) {
    for (size_t i = 0; has_started && i < sizeof devices / sizeof *devices; i++) {
        if (address.as_uint == devices[i]) {
            *device = &devices[i];
            return 0;
        }
    }
    return has_started ? NOT_FOUND : NOT_INIT;
}

int amdsmi_get_violation_status(amdsmi_processor_handle device, amdsmi_violation_status_t *status) {
    memset(status, UINT8_MAX, sizeof *status);
    status->active_ppt_pwr = status->active_hbm_thrm = device == devices;
    return 0;
}

int amdsmi_get_gpu_fan_speed(amdsmi_processor_handle device, uint32_t fan, int64_t *speed) {
    *speed = FULL_FAN_SPEED * FAN_PERCENT / 100;
    return device == devices || fan > 0 ? NOT_SUPPORTED : 0;
}

int amdsmi_get_gpu_fan_speed_max(amdsmi_processor_handle device, uint32_t fan, uint64_t *speed) {
    *speed = FULL_FAN_SPEED;
    return device == devices || fan > 0 ? NOT_SUPPORTED : 0;
}

int amdsmi_get_power_cap_info(amdsmi_processor_handle device, uint32_t sensor,
                              amdsmi_power_cap_info_t *caps) {
    uint64_t scale = device == devices ? 1000 : 0;
    *caps = (amdsmi_power_cap_info_t){.min_power_cap = LEAST_MILLIWATTS * scale,
                                      .max_power_cap = MOST_MILLIWATTS * scale};
    return sensor > 0 ? NOT_SUPPORTED : 0;
}
