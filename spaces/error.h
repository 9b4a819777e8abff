// Records the calling thread's failures, for <yoke/status.h>.
#ifndef YOKE_SPACES_ERROR_H
#define YOKE_SPACES_ERROR_H

#include <yoke/status.h>

// The arguments may point into the current message.
void error_record(yoke_status_t status, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

// `return fail(UR_RESULT_ERROR_..., "why", ...)`. `status` is evaluated twice.
#define fail(status, ...) (error_record((status), __VA_ARGS__), (status))
#define fail_invalid(...) fail(UR_RESULT_ERROR_INVALID_VALUE, __VA_ARGS__)
#define fail_null(what) fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "%s is null", what)
#define fail_out_of_memory() fail(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "out of host memory")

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

// Returns early on failure. Only for use while the function owns nothing.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        yoke_status_t tried = (call);                                                              \
        if (tried != YOKE_OK) {                                                                    \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
