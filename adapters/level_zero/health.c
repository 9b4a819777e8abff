#include "adapters/level_zero/health.h"

#include "adapters/level_zero/sysman_api.h"
#include "util/health_library.h"
#include "util/numbers.h"

#include <string.h>

static struct sysman_calls {
#define OWN_CALL(need, symbol, result, ...) result (*(symbol))(__VA_ARGS__);
#include "adapters/level_zero/sysman_symbols.def"
#undef OWN_CALL
} zes;

static const struct vendor_symbol symbols[] = {
#define OWN_CALL(need, symbol, ...) {#symbol, offsetof(struct sysman_calls, symbol), true},
#include "adapters/level_zero/sysman_symbols.def"
#undef OWN_CALL
};

// There is room for far more than a card has parts of one kind, or a machine has drivers.
enum {
    MOST_HANDLES = 64
};

struct handles {
    uint32_t count;
    zes_handle_t items[MOST_HANDLES];
};

static struct handles drivers;

static ur_result_t start(void) {
    const struct vendor_library files = {
        .files = (const char *const[]){"libze_loader.so.1", NULL},
        .remedy = "a device's health comes from the Sysman of Level Zero 1.9 or later",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(vendor_library_open(&files, &zes));
    TRY(HEALTH_CALL(zes, zesInit, 0));
    uint32_t count = 0;
    TRY(HEALTH_CALL(zes, zesDriverGet, &count, NULL));
    drivers.count = size_min(count, MOST_HANDLES);
    return HEALTH_CALL(zes, zesDriverGet, &drivers.count, drivers.items);
}

static struct health_library library = {.start = start};

struct card_part {
    zes_handle_t card;
    uint8_t is_tile;
    uint32_t tile;
};

static ur_result_t find(const struct backend_device *device, struct card_part *part) {
    TRY(health_library_open(&library));
    zes_uuid_t uuid;
    memcpy(uuid.id, device->properties.uuid, sizeof uuid.id);
    for (uint32_t i = 0; i < drivers.count; i++) {
        if (zes.zesDriverGetDeviceByUuidExp(drivers.items[i], uuid, &part->card, &part->is_tile,
                                            &part->tile) == ZE_RESULT_SUCCESS) {
            return UR_RESULT_SUCCESS;
        }
    }
    return fail(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "Sysman has no device with this UUID");
}

static ur_result_t reply_throttle_reasons(struct card_part part, const struct reply *reply) {
    static const struct throttle_meaning meanings[] = {
        {ZES_FREQ_THROTTLE_REASON_FLAG_AVE_PWR_CAP | ZES_FREQ_THROTTLE_REASON_FLAG_BURST_PWR_CAP |
             ZES_FREQ_THROTTLE_REASON_FLAG_POWER,
         UR_DEVICE_THROTTLE_REASONS_FLAG_POWER_CAP},
        {ZES_FREQ_THROTTLE_REASON_FLAG_CURRENT_LIMIT,
         UR_DEVICE_THROTTLE_REASONS_FLAG_CURRENT_LIMIT},
        {ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT | ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL,
         UR_DEVICE_THROTTLE_REASONS_FLAG_THERMAL_LIMIT},
        {ZES_FREQ_THROTTLE_REASON_FLAG_PSU_ALERT, UR_DEVICE_THROTTLE_REASONS_FLAG_PSU_ALERT},
        {ZES_FREQ_THROTTLE_REASON_FLAG_SW_RANGE, UR_DEVICE_THROTTLE_REASONS_FLAG_SW_RANGE},
        {ZES_FREQ_THROTTLE_REASON_FLAG_HW_RANGE, UR_DEVICE_THROTTLE_REASONS_FLAG_HW_RANGE},
    };
    struct handles clocks = {.count = MOST_HANDLES};
    TRY(HEALTH_CALL(zes, zesDeviceEnumFrequencyDomains, part.card, &clocks.count, clocks.items));
    bool is_told = false;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < clocks.count; i++) {
        zes_freq_properties_t clock = {.stype = ZES_STRUCTURE_TYPE_FREQ_PROPERTIES};
        zes_freq_state_t state = {.stype = ZES_STRUCTURE_TYPE_FREQ_STATE};
        TRY(HEALTH_CALL(zes, zesFrequencyGetProperties, clocks.items[i], &clock));
        if (clock.type == ZES_FREQ_DOMAIN_GPU &&
            (!part.is_tile || !clock.onSubdevice || clock.subdeviceId == part.tile)) {
            TRY(HEALTH_CALL(zes, zesFrequencyGetState, clocks.items[i], &state));
            bits |= state.throttleReasons;
            // Intel's driver also gives no reason for a clock that it cannot read.
            is_told |= state.throttleReasons != 0 || state.actual >= 0;
        }
    }
    return is_told
               ? reply_number(reply, health_throttle_reasons(bits, meanings, COUNT_OF(meanings)))
               : reply_unsupported(UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS);
}

static ur_result_t reply_fastest_fan(zes_handle_t card, const struct reply *reply) {
    struct handles fans = {.count = MOST_HANDLES};
    TRY(HEALTH_CALL(zes, zesDeviceEnumFans, card, &fans.count, fans.items));
    int32_t fastest = -1;
    for (uint32_t i = 0; i < fans.count; i++) {
        int32_t percent = -1;
        TRY(HEALTH_CALL(zes, zesFanGetState, fans.items[i], ZES_FAN_SPEED_UNITS_PERCENT, &percent));
        fastest = percent > fastest ? percent : fastest;
    }
    return fastest >= 0 ? reply_number(reply, (uint64_t)fastest)
                        : reply_unsupported(UR_DEVICE_INFO_FAN_SPEED);
}

static ur_result_t reply_power_limit(zes_handle_t card, ur_device_info_t query,
                                     const struct reply *reply) {
    struct handles domains = {.count = MOST_HANDLES};
    TRY(HEALTH_CALL(zes, zesDeviceEnumPowerDomains, card, &domains.count, domains.items));
    for (uint32_t i = 0; i < domains.count; i++) {
        zes_power_properties_t domain = {
            .stype = ZES_STRUCTURE_TYPE_POWER_PROPERTIES, .minLimit = -1, .maxLimit = -1};
        TRY(HEALTH_CALL(zes, zesPowerGetProperties, domains.items[i], &domain));
        int32_t limit = query == UR_DEVICE_INFO_MIN_POWER_LIMIT ? domain.minLimit : domain.maxLimit;
        if (!domain.onSubdevice && limit >= 0 && domain.maxLimit != 0) {
            return reply_number(reply, (uint64_t)limit);
        }
    }
    return reply_unsupported(query);
}

ur_result_t health_query(const struct backend_device *device, ur_device_info_t query,
                         const struct reply *reply) {
    struct card_part part = {0};
    TRY(find(device, &part));
    return query == UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS
               ? reply_throttle_reasons(part, reply)
           : query == UR_DEVICE_INFO_FAN_SPEED ? reply_fastest_fan(part.card, reply)
                                               : reply_power_limit(part.card, query, reply);
}
