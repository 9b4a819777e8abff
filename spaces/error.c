#include "spaces/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local struct {
    yoke_status_t status;
    char message[4096]; // Room for the first few of a compiler's complaints.
} last;

void error_record(yoke_status_t status, const char *format, ...) {
    char message[sizeof last.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last.message, message, strlen(message) + 1);
    last.status = status;
}

void error_record_runtime(ur_adapter_handle_t adapter, ur_result_t result, const char *action) {
    const char *reason = NULL;
    int32_t vendor_code = 0;
    if (adapter) {
        urAdapterGetLastError(adapter, &reason, &vendor_code);
    }
    if (reason && *reason) {
        error_record(result, "%s: %s", action, reason);
    } else {
        error_record(result, "%s: the Unified Runtime gave error %d", action, (int)result);
    }
}

yoke_status_t yoke_error_status(void) {
    return last.status;
}

const char *yoke_error(void) {
    return last.message;
}
