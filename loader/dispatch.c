#include "loader/dispatch.h"

#include "ur_tables.h"
#include "util/error.h"

const ur_dditable_t *_Atomic dispatch_detour = &dispatch_closed;

ur_result_t dispatch_refuse_closed(const char *function) {
    return fail(UR_RESULT_ERROR_UNINITIALIZED,
                "%s: called before urLoaderInit or after the last urLoaderTearDown", function);
}

ur_result_t dispatch_refuse_null(const char *function, const char *parameter) {
    return fail(UR_RESULT_ERROR_INVALID_NULL_HANDLE, "%s: %s is null", function, parameter);
}

// Not UNINITIALIZED, as from oneAPI's loader: only this code makes libsycl take its fallbacks.
ur_result_t dispatch_refuse_empty_slot(const char *function) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s: the adapter has no such function",
                function);
}

ur_result_t dispatch_report(const char *function, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS) {
        error_record(result, 0, "%s: %s", function, error_last()->message);
    }
    return result;
}

ur_result_t dispatch_check_getter(const char *getter, ur_api_version_t version, const void *table) {
    if (!table) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "%s: pDdiTable is null", getter);
    }
    if ((uint32_t)version > UR_API_VERSION_CURRENT) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_VERSION,
                    "%s: version %u.%u is later than this loader's " API_VERSION_TEXT, getter,
                    UR_MAJOR_VERSION((uint32_t)version), UR_MINOR_VERSION((uint32_t)version));
    }
    return UR_RESULT_SUCCESS;
}
