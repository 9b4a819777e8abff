// The adapter, its platforms and their devices. They are made once, never change, and live as long
// as the process.
#ifndef YOKE_CORE_BASE_PLATFORM_H
#define YOKE_CORE_BASE_PLATFORM_H

#include "adapters/backend/backend.h"
#include "adapters/core/base/device_profile.h"
#include "adapters/core/base/object.h"
#include "util/array.h"

struct ur_device_handle_t_ {
    struct object object;
    ur_platform_handle_t platform;
    ur_device_handle_t parent;    // Null but for a sub-device; see sub_device.h.
    ur_device_handle_t composite; // As in the facts.
    bool is_composite;            // Then only its components are listed.
    struct device_facts facts;
};

struct ur_platform_handle_t_ {
    struct object object;
    ur_adapter_handle_t adapter;
    const struct platform_facts *facts;
    struct ur_device_handle_t_ *devices;
};

struct device_handles ARRAY_OF(ur_device_handle_t);

// The backend's own answer to a query of a number of bytes.
ur_result_t device_ask_bytes(ur_device_handle_t device, ur_device_info_t query, uint64_t *bytes);

// All platforms, as an array. The backend has been started.
ur_platform_handle_t platform_list(uint32_t *count);

// Starts the backend if need be. Says why there are no platforms, or is empty.
const char *platform_absence_reason(ur_adapter_handle_t adapter);

#endif
