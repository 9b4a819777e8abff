// A device's health, from Sysman. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_HEALTH_H
#define YOKE_LEVEL_ZERO_HEALTH_H

#include "adapters/level_zero/device.h"

// For the throttle reasons, the fan's speed or a power limit. A tile has its own clock, and its
// card's fans and limits.
ur_result_t health_query(const struct backend_device *device, ur_device_info_t query,
                         const struct reply *reply);

#endif
