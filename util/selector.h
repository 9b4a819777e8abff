// The language of ONEAPI_DEVICE_SELECTOR. Allocates nothing and keeps no state.
#ifndef YOKE_UTIL_SELECTOR_H
#define YOKE_UTIL_SELECTOR_H

#include <ur_api.h>

#define SELECTOR_MAX_LENGTH 8192
#define SELECTOR_MAX_TERMS 256
#define SELECTOR_MAX_DEPTH 3 // A device, a sub-device, a sub-sub-device.
#define SELECTOR_ANY UINT32_MAX

// One backend with one of its comma-separated devices.
struct selector_term {
    bool discards;
    ur_backend_t backend;  // UNKNOWN for any.
    ur_device_type_t type; // ALL for any.
    uint32_t depth;
    uint32_t indices[SELECTOR_MAX_DEPTH];
};

struct selector {
    size_t term_count;
    struct selector_term terms[SELECTOR_MAX_TERMS + 1]; // With room for an implied *:*.
};

// Where a device or a sub-device is.
struct device_position {
    ur_backend_t backend;
    ur_device_type_t type;                // The root device's.
    uint32_t earlier_devices;             // How many the backend's earlier platforms have.
    uint32_t depth;                       // 1 for a root device.
    uint32_t indices[SELECTOR_MAX_DEPTH]; // In its platform, and then in each parent.
};

// Empty text takes every root device. Failure is INVALID_VALUE, naming the bad part.
ur_result_t selector_parse(const char *text, struct selector *selector);

// False only when no device of the backend can be taken.
bool selector_may_take(const struct selector *selector, ur_backend_t backend);
bool selector_takes(const struct selector *selector, const struct device_position *position);
// Whether a term asks for some part of this device.
bool selector_looks_inside(const struct selector *selector, const struct device_position *position);

#endif
