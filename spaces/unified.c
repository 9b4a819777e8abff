// Decides what a device's YOKE_DEVICE memory is made of.
#include "spaces/error.h"

#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>
#include <yoke/places.h>

#define BLANKS " \t\r\n"

static bool is_word(const char *value, const char *word) {
    value += strspn(value, BLANKS);
    size_t length = strlen(word);
    return strncasecmp(value, word, length) == 0 &&
           value[length + strspn(value + length, BLANKS)] == '\0';
}

// A device that refuses a query lacks the feature.
yoke_status_t yoke_unified_memory(ur_device_handle_t device, yoke_unified_memory_t *mode) {
    if (!device || !mode) {
        return fail_null(device ? "the mode" : "the device");
    }
    const char *value = getenv("YOKE_UNIFIED_MEMORY");
    value = value && !is_word(value, "") ? value : "auto";
    // `yoke info` prints the mode so.
    value = is_word(value, "emulated") ? "emulate" : value;
    if (!is_word(value, "auto") && !is_word(value, "off") && !is_word(value, "emulate")) {
        return fail_invalid("YOKE_UNIFIED_MEMORY is \"%s\"; use auto, off or emulate", value);
    }
    ur_platform_handle_t platform = NULL;
    ur_backend_t backend = UR_BACKEND_UNKNOWN;
    ur_bool_t is_coherent = false;
    ur_device_usm_access_capability_flags_t managed = 0;
    urDeviceGetInfo(device, UR_DEVICE_INFO_PLATFORM, sizeof platform, &platform, NULL);
    urPlatformGetInfo(platform, UR_PLATFORM_INFO_BACKEND, sizeof backend, &backend, NULL);
    if (backend == UR_BACKEND_NATIVE_CPU) {
        is_coherent = true;
    } else if (is_word(value, "auto")) {
        urDeviceGetInfo(device, YOKE_DEVICE_INFO_SHARES_PAGE_TABLES, sizeof is_coherent,
                        &is_coherent, NULL);
    } else if (is_word(value, "emulate")) {
        urDeviceGetInfo(device, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT, sizeof managed, &managed,
                        NULL);
    }
    *mode = is_coherent ? YOKE_UNIFIED_COHERENT
            : managed   ? YOKE_UNIFIED_EMULATED
                        : YOKE_UNIFIED_OFF;
    return YOKE_OK;
}
