// For a backend that takes in no module, and shares no kernels.
#include "adapters/backend/native.h"

#include "util/error.h"

// The interface's signatures, whose outputs nothing here writes.
// NOLINTBEGIN(readability-non-const-parameter)

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "the %s adapter takes in no programs, and shares no kernels",
                backend_identity.name);
}

ur_result_t backend_module_import(struct backend_context *context, struct backend_device *device,
                                  ur_native_handle_t native, struct backend_module **module) {
    (void)context, (void)device, (void)native, (void)module;
    return refuse();
}

void backend_module_adopt(struct backend_module *module) {
    (void)module;
}

ur_result_t backend_function_export(struct backend_function *function, ur_native_handle_t *native) {
    (void)function, (void)native;
    return refuse();
}

ur_result_t backend_function_import(struct backend_function *function, ur_native_handle_t native,
                                    bool is_owned) {
    (void)function, (void)native, (void)is_owned;
    return refuse();
}

ur_result_t backend_function_inspect(ur_native_handle_t native, struct text *symbol,
                                     ur_native_handle_t *module) {
    (void)native, (void)symbol, (void)module;
    return refuse();
}

// NOLINTEND(readability-non-const-parameter)
