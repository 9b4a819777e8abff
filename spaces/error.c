#include "spaces/error.h"

void error_record_runtime(ur_adapter_handle_t adapter, ur_result_t result, const char *action) {
    const char *reason = NULL;
    int32_t vendor_code = 0;
    if (adapter) {
        urAdapterGetLastError(adapter, &reason, &vendor_code);
    }
    if (reason && *reason) {
        error_record(result, vendor_code, "%s: %s", action, reason);
    } else {
        error_record(result, vendor_code, "%s: the Unified Runtime gave error %d", action,
                     (int)result);
    }
}

yoke_status_t yoke_error_status(void) {
    return error_last()->code;
}

const char *yoke_error(void) {
    return error_last()->message;
}
