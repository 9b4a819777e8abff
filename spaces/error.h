// Records the calling thread's failures, for <yoke/status.h>.
#ifndef YOKE_SPACES_ERROR_H
#define YOKE_SPACES_ERROR_H

#include "util/error.h"

#include <yoke/status.h>

#define fail_invalid(...) fail(UR_RESULT_ERROR_INVALID_VALUE, __VA_ARGS__)
#define fail_null(what) fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "%s is null", what)

void error_record_runtime(ur_adapter_handle_t adapter, ur_result_t result, const char *action)
    __attribute__((cold));

// Passes on the result of a call to the runtime, and records the adapter's reason for a failure.
static inline yoke_status_t runtime_status(ur_adapter_handle_t adapter, ur_result_t result,
                                           const char *action) {
    if (result != UR_RESULT_SUCCESS) {
        error_record_runtime(adapter, result, action);
    }
    return result;
}

#endif
