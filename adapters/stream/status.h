// Turns the driver's statuses into UR's results. Thread-safe.
#ifndef YOKE_STREAM_STATUS_H
#define YOKE_STREAM_STATUS_H

#include "adapters/stream/driver.h"
#include "util/error.h"

struct backend_device;

// Records that `action` ("launching a kernel") failed, and marks the device as lost when the status
// is one that it never recovers from. `device` may be null.
ur_result_t driver_failure(struct backend_device *device, int status, const char *action)
    __attribute__((cold));

static inline ur_result_t driver_result(struct backend_device *device, int status,
                                        const char *action) {
    if (status == DRIVER_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    ur_result_t result = driver_failure(device, status, action);
    if (result == UR_RESULT_SUCCESS) {
        __builtin_unreachable();
    }
    return result;
}

#endif
