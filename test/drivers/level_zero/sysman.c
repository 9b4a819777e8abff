// The driver's Sysman, with the readings of test/drivers/health. Each card also has a memory clock
// and a tile's power domain, whose readings are not the card's.
#include "adapters/level_zero/api.h"
#include "adapters/level_zero/sysman_api.h"
#include "test/drivers/health/readings.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    UNINITIALIZED = 0x78000001,
    INVALID_ARGUMENT = 0x78000004,
    MEMORY_DOMAIN = 1,
};

// Any part of either card. The second of each pair is the one that counts.
static struct sysman_object {
    bool is_of_first_card;
    bool counts;
} parts[2][2] = {{{true, false}, {true, true}}, {{false, false}, {false, true}}}, driver;

EXPORTED unsigned sysman_starts;

static uint32_t start(uint32_t flags) {
    (void)flags;
    sysman_starts++;
    return getenv(HEALTH_FAILS) ? UNINITIALIZED : 0;
}

static uint32_t list(zes_handle_t first, uint32_t total, uint32_t *count, zes_handle_t *handles) {
    *count = *count == 0 || *count > total ? total : *count;
    for (uint32_t i = 0; handles && i < *count; i++) {
        handles[i] = first + i;
    }
    return 0;
}

static uint32_t list_drivers(uint32_t *count, zes_handle_t *handles) {
    return list(&driver, 1, count, handles);
}

static uint32_t find_card(zes_handle_t handle, zes_uuid_t uuid, zes_handle_t *card,
                          uint8_t *is_tile, uint32_t *tile) {
    if (handle != &driver || uuid.id[0] != 0x86 || uuid.id[2] > 1) {
        return INVALID_ARGUMENT;
    }
    *card = parts[uuid.id[2]];
    *is_tile = false;
    *tile = 0;
    return 0;
}

static uint32_t list_domains(zes_handle_t card, uint32_t *count, zes_handle_t *handles) {
    return list(card, 2, count, handles);
}

static uint32_t list_fans(zes_handle_t card, uint32_t *count, zes_handle_t *handles) {
    return list(card, card->is_of_first_card ? 0 : 2, count, handles);
}

static uint32_t describe_clock(zes_handle_t clock, zes_freq_properties_t *properties) {
    properties->type = clock->counts ? ZES_FREQ_DOMAIN_GPU : MEMORY_DOMAIN;
    return properties->stype == ZES_STRUCTURE_TYPE_FREQ_PROPERTIES ? 0 : INVALID_ARGUMENT;
}

static uint32_t read_clock(zes_handle_t clock, zes_freq_state_t *state) {
    state->throttleReasons = !clock->counts ? ZES_FREQ_THROTTLE_REASON_FLAG_HW_RANGE
                             : clock->is_of_first_card
                                 ? ZES_FREQ_THROTTLE_REASON_FLAG_BURST_PWR_CAP |
                                       ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT
                                 : 0;
    return state->stype == ZES_STRUCTURE_TYPE_FREQ_STATE ? 0 : INVALID_ARGUMENT;
}

static uint32_t read_fan(zes_handle_t fan, uint32_t units, int32_t *speed) {
    *speed = fan->counts ? FAN_PERCENT : FAN_PERCENT / 2;
    return units == ZES_FAN_SPEED_UNITS_PERCENT ? 0 : INVALID_ARGUMENT;
}

static uint32_t describe_power(zes_handle_t domain, zes_power_properties_t *properties) {
    properties->onSubdevice = !domain->counts;
    properties->minLimit = !domain->counts ? 1 : domain->is_of_first_card ? LEAST_MILLIWATTS : -1;
    properties->maxLimit = !domain->counts ? 2 : domain->is_of_first_card ? MOST_MILLIWATTS : -1;
    return properties->stype == ZES_STRUCTURE_TYPE_POWER_PROPERTIES ? 0 : INVALID_ARGUMENT;
}

typedef void (*any_call)(void);

// The calls have their places in the tables of zes_ddi.h.
#define SLOT(index, call) table[index] = (any_call)(call)
#define TABLE(name, ...)                                                                           \
    EXPORTED ze_result_t zesGet##name##ProcAddrTable(ze_api_version_t, any_call *);                \
    ze_result_t zesGet##name##ProcAddrTable(ze_api_version_t version, any_call *table) {           \
        (void)version, __VA_ARGS__;                                                                \
        return ZE_RESULT_SUCCESS;                                                                  \
    }

TABLE(Global, SLOT(0, start))
TABLE(Driver, SLOT(2, list_drivers))
TABLE(DriverExp, SLOT(0, find_card))
TABLE(Device, SLOT(12, list_fans), SLOT(14, list_domains), SLOT(18, list_domains))
TABLE(Frequency, SLOT(0, describe_clock), SLOT(4, read_clock))
TABLE(Fan, SLOT(5, read_fan))
TABLE(Power, SLOT(0, describe_power))
