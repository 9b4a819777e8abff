// A device's health, from NVML.
#include "adapters/cuda/nvml_api.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/symbols.h"
#include "util/health_library.h"
#include "util/numbers.h"

static struct nvml_calls {
#define OWN_CALL(need, ...) SYMBOL_MEMBER(__VA_ARGS__)
#include "adapters/cuda/nvml_symbols.def"
#undef OWN_CALL
} nvml;

static const struct vendor_symbol symbols[] = {
#define OWN_CALL(need, symbol, ...) SYMBOL_ENTRY(struct nvml_calls, need, symbol, symbol)
#include "adapters/cuda/nvml_symbols.def"
#undef OWN_CALL
};

static ur_result_t start(void) {
    const struct vendor_library files = {
        .files = (const char *const[]){"libnvidia-ml.so.1", NULL},
        .remedy = "a device's health comes from NVML, which is part of NVIDIA's driver",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(vendor_library_open(&files, &nvml));
    return health_check("nvmlInit_v2", nvml.nvmlInit_v2());
}

static struct health_library library = {.start = start};

static ur_result_t reply_throttle_reasons(nvmlDevice_t device, const struct reply *reply) {
    static const struct throttle_meaning meanings[] = {
        // Nothing holds back the clock of a device that has no work.
        {nvmlClocksThrottleReasonGpuIdle, 0},
        {nvmlClocksThrottleReasonApplicationsClocksSetting,
         UR_DEVICE_THROTTLE_REASONS_FLAG_SW_RANGE},
        {nvmlClocksThrottleReasonSwPowerCap, UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP},
        {nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown,
         UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
        {nvmlClocksThrottleReasonHwPowerBrakeSlowdown, UR_DEVICE_THROTTLE_REASONS_FLAG_PSU_ALERT},
    };
    unsigned long long bits = 0;
    TRY(HEALTH_CALL(nvml, nvmlDeviceGetCurrentClocksThrottleReasons, device, &bits));
    return reply_number(reply, health_throttle_reasons(bits, meanings, COUNT_OF(meanings)));
}

ur_result_t binding_query_health(const char *address, ur_device_info_t query,
                                 const struct reply *reply) {
    nvmlDevice_t device = NULL;
    TRY(health_library_open(&library));
    TRY(HEALTH_CALL(nvml, nvmlDeviceGetHandleByPciBusId_v2, address, &device));
    if (query == UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS) {
        return reply_throttle_reasons(device, reply);
    }
    if (query == UR_DEVICE_INFO_FAN_SPEED) {
        unsigned percent = 0;
        TRY(HEALTH_CALL(nvml, nvmlDeviceGetFanSpeed, device, &percent));
        return reply_number(reply, percent);
    }
    unsigned least = 0;
    unsigned most = 0;
    TRY(HEALTH_CALL(nvml, nvmlDeviceGetPowerManagementLimitConstraints, device, &least, &most));
    return reply_number(reply, query == UR_DEVICE_INFO_MIN_POWER_LIMIT ? least : most);
}
