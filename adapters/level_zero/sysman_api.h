// The part of Level Zero's Sysman that the adapter uses, under the specification's names.
// test/health compares it with zes_api.h.
#ifndef YOKE_LEVEL_ZERO_SYSMAN_API_H
#define YOKE_LEVEL_ZERO_SYSMAN_API_H

#include <stdint.h>

// Sysman has handles of its own for drivers and devices, and those of their parts are all alike.
typedef struct sysman_object *zes_handle_t;

enum {
    ZES_STRUCTURE_TYPE_FREQ_PROPERTIES = 0x9,
    ZES_STRUCTURE_TYPE_POWER_PROPERTIES = 0xd,
    ZES_STRUCTURE_TYPE_FREQ_STATE = 0x1b,
    ZES_FREQ_DOMAIN_GPU = 0,
    ZES_FAN_SPEED_UNITS_PERCENT = 1,
};

enum {
    ZES_FREQ_THROTTLE_REASON_FLAG_AVE_PWR_CAP = 0x1,
    ZES_FREQ_THROTTLE_REASON_FLAG_BURST_PWR_CAP = 0x2,
    ZES_FREQ_THROTTLE_REASON_FLAG_CURRENT_LIMIT = 0x4,
    ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT = 0x8,
    ZES_FREQ_THROTTLE_REASON_FLAG_PSU_ALERT = 0x10,
    ZES_FREQ_THROTTLE_REASON_FLAG_SW_RANGE = 0x20,
    ZES_FREQ_THROTTLE_REASON_FLAG_HW_RANGE = 0x40,
    ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL = 0x100,
    ZES_FREQ_THROTTLE_REASON_FLAG_POWER = 0x200,
};

typedef struct {
    uint8_t id[16];
} zes_uuid_t;

typedef struct {
    uint32_t stype;
    void *pNext;
    uint32_t type;
    uint8_t onSubdevice;
    uint32_t subdeviceId;
    double unused_tail[2];
} zes_freq_properties_t;

typedef struct {
    uint32_t stype;
    const void *pNext;
    double unused_readings[4];
    double actual; // In MHz, or negative when it is not known.
    uint32_t throttleReasons;
} zes_freq_state_t;

// The limits are in milliwatts, or -1.
typedef struct {
    uint32_t stype;
    void *pNext;
    uint8_t onSubdevice;
    uint32_t unused_middle[3];
    int32_t minLimit;
    int32_t maxLimit;
} zes_power_properties_t;

#endif
