// A device's health, from AMD SMI.
#include "adapters/hip/calls.h"
#include "adapters/hip/smi_api.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/pci.h"
#include "adapters/stream/symbols.h"
#include "util/health_library.h"
#include "util/numbers.h"

static struct smi_calls {
#define OWN_CALL(need, ...) SYMBOL_MEMBER(__VA_ARGS__)
#include "adapters/hip/smi_symbols.def"
#undef OWN_CALL
} smi;

static const struct vendor_symbol symbols[] = {
#define OWN_CALL(need, symbol, ...) SYMBOL_ENTRY(struct smi_calls, need, symbol, symbol)
#include "adapters/hip/smi_symbols.def"
#undef OWN_CALL
};

static ur_result_t start(void) {
    // The layouts change from one major version to the next, so only the known ones are taken.
    const struct vendor_library files = {
        .files =
            (const char *const[]){"libamd_smi.so.27", "libamd_smi.so.26", "libamd_smi.so.25", NULL},
        .remedy = "a device's health comes from AMD SMI, of ROCm 6.4 or later",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(rocm_library_open(&files, &smi));
    return HEALTH_CALL(smi, amdsmi_init, AMDSMI_INIT_AMD_GPUS);
}

static struct health_library library = {.start = start};

static ur_result_t reply_throttle_reasons(amdsmi_processor_handle device,
                                          const struct reply *reply) {
    amdsmi_violation_status_t status = {0};
    TRY(HEALTH_CALL(smi, amdsmi_get_violation_status, device, &status));
    const uint8_t limits[][2] = {
        {status.active_ppt_pwr, UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP},
        {status.active_prochot_thrm, UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
        {status.active_socket_thrm, UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
        {status.active_vr_thrm, UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
        {status.active_hbm_thrm, UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
    };
    bool is_told = false;
    ur_device_throttle_reasons_flags_t reasons = 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        is_told |= limits[i][0] != UINT8_MAX;
        reasons |= limits[i][0] == 1 ? limits[i][1] : 0;
    }
    return is_told ? reply_number(reply, reasons)
                   : reply_unsupported(UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS);
}

static ur_result_t reply_fan_speed(amdsmi_processor_handle device, const struct reply *reply) {
    int64_t speed = 0;
    uint64_t most = 0;
    TRY(HEALTH_CALL(smi, amdsmi_get_gpu_fan_speed, device, 0, &speed));
    TRY(HEALTH_CALL(smi, amdsmi_get_gpu_fan_speed_max, device, 0, &most));
    return speed >= 0 && most > 0 ? reply_number(reply, ((uint64_t)speed * 100 + most / 2) / most)
                                  : reply_unsupported(UR_DEVICE_INFO_FAN_SPEED);
}

// The call succeeds, with no range, on a device that tells only its present limit.
static ur_result_t reply_power_limit(amdsmi_processor_handle device, ur_device_info_t query,
                                     const struct reply *reply) {
    amdsmi_power_cap_info_t caps = {0};
    TRY(HEALTH_CALL(smi, amdsmi_get_power_cap_info, device, 0, &caps));
    uint64_t milliwatts =
        (query == UR_DEVICE_INFO_MIN_POWER_LIMIT ? caps.min_power_cap : caps.max_power_cap) / 1000;
    return caps.max_power_cap > 0 && milliwatts <= INT32_MAX ? reply_number(reply, milliwatts)
                                                             : reply_unsupported(query);
}

ur_result_t binding_query_health(const char *address, ur_device_info_t query,
                                 const struct reply *reply) {
    struct pci_address place = pci_parse_address(address);
    amdsmi_bdf_t packed = {place.domain << 16 | place.bus << 8 | place.slot << 3 | place.function};
    amdsmi_processor_handle device = NULL;
    TRY(health_library_open(&library));
    TRY(HEALTH_CALL(smi, amdsmi_get_processor_handle_from_bdf, packed, &device));
    return query == UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS
               ? reply_throttle_reasons(device, reply)
           : query == UR_DEVICE_INFO_FAN_SPEED ? reply_fan_speed(device, reply)
                                               : reply_power_limit(device, query, reply);
}
