// The language of ONEAPI_DEVICE_SELECTOR, --device and yoke_open. Keeps no state, and parses
// without allocating.
#ifndef YOKE_UTIL_SELECTOR_H
#define YOKE_UTIL_SELECTOR_H

#include "util/text.h"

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
    bool has_short_forms;
    size_t written_count; // The terms that the text has.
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
// Also takes the short forms: "gpu" for "*:gpu", "host" for "native_cpu", and nothing for "*".
ur_result_t selector_parse_short(const char *text, struct selector *selector);
// Fills an empty text with the form that libsycl takes too: nothing short, and exclusions last.
void selector_write(const struct selector *selector, struct text *text);

// Null when selectors have no word for it.
const char *selector_backend_word(ur_backend_t backend);
const char *selector_type_word(ur_device_type_t type);

// False only when no device of the backend can be taken.
bool selector_may_take(const struct selector *selector, ur_backend_t backend);
// Whether a term takes devices by that backend's own word.
bool selector_names(const struct selector *selector, ur_backend_t backend);
bool selector_takes(const struct selector *selector, const struct device_position *position);
// Whether a term asks for some part of this device.
bool selector_looks_inside(const struct selector *selector, const struct device_position *position);

#endif
