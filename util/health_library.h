// A vendor's library for the health of devices. It is slow to start, so it is opened at the first
// query that needs it. Whatever keeps it from answering is UNSUPPORTED_ENUMERATION. Thread-safe.
#ifndef YOKE_UTIL_HEALTH_LIBRARY_H
#define YOKE_UTIL_HEALTH_LIBRARY_H

#include "util/error.h"
#include "util/mutex.h"
#include "util/vendor_library.h"

// The caller sets the first member, and zeroes the rest.
struct health_library {
    ur_result_t (*start)(void); // Opens and starts it. Called once.
    struct mutex lock;
    atomic_bool was_tried;
    struct error failure;
};

// Gives the same outcome each time.
ur_result_t health_library_open(struct health_library *health);

// For the status of one of its calls, where 0 is success.
static inline ur_result_t health_check(const char *call, int32_t status) {
    return status == 0 ? UR_RESULT_SUCCESS
                       : fail_vendor(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, status,
                                     "%s gave status %#x", call, (uint32_t)status);
}

// Makes a call of the table.
#define HEALTH_CALL(table, name, ...) health_check(#name, (int32_t)(table).name(__VA_ARGS__))

// Some of a vendor's bits, and the reason that each of them stands for.
struct throttle_meaning {
    uint64_t bits;
    ur_device_throttle_reasons_flags_t reason;
};

// A bit with no meaning is OTHER.
ur_device_throttle_reasons_flags_t
health_throttle_reasons(uint64_t bits, const struct throttle_meaning *meanings, size_t count);

#endif
