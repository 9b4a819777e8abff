// The device queries that are the backend's to answer, itself or by its profile. Thread-safe.
#ifndef YOKE_CORE_BASE_DEVICE_PROFILE_H
#define YOKE_CORE_BASE_DEVICE_PROFILE_H

#include "adapters/backend/device.h"

ur_result_t device_ask(const struct device_facts *facts, ur_device_info_t query,
                       const struct reply *reply);

#endif
