#include "adapters/stream/status.h"

#include "adapters/stream/binding.h"

static ur_result_t result_of(int status) {
    switch (status) {
    case DRIVER_INVALID_VALUE:
        return UR_RESULT_ERROR_INVALID_VALUE;
    case DRIVER_OUT_OF_MEMORY:
        return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    case DRIVER_NOT_INITIALIZED:
    case DRIVER_SHUT_DOWN:
        return UR_RESULT_ERROR_UNINITIALIZED;
    case DRIVER_NO_DEVICE:
        return UR_RESULT_ERROR_DEVICE_NOT_FOUND;
    case DRIVER_INVALID_DEVICE:
        return UR_RESULT_ERROR_INVALID_DEVICE;
    case DRIVER_INVALID_CONTEXT:
        return UR_RESULT_ERROR_INVALID_CONTEXT;
    case DRIVER_INVALID_IMAGE:
    case DRIVER_NO_BINARY_FOR_DEVICE:
    case DRIVER_INVALID_SOURCE:
        return UR_RESULT_ERROR_INVALID_BINARY;
    case DRIVER_INVALID_ASSEMBLY:
        return UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
    case DRIVER_LAUNCH_OUT_OF_RESOURCES:
    case DRIVER_COOPERATIVE_LAUNCH_TOO_LARGE:
        return UR_RESULT_ERROR_OUT_OF_RESOURCES;
    case DRIVER_UNCORRECTABLE_MEMORY:
    case DRIVER_ILLEGAL_ADDRESS:
    case DRIVER_LAUNCH_TIMEOUT:
    case DRIVER_CONTEXT_DESTROYED:
    case DRIVER_LAUNCH_FAILED:
        return UR_RESULT_ERROR_DEVICE_LOST;
    case DRIVER_ASSERT:
        return UR_RESULT_ERROR_ADAPTER_SPECIFIC;
    case DRIVER_NOT_SUPPORTED:
        return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    default:
        for (const struct vendor_error *own = binding_errors; own->status != 0; own++) {
            if (own->status == status) {
                return own->result;
            }
        }
        return UR_RESULT_ERROR_ADAPTER_SPECIFIC;
    }
}

ur_result_t driver_failure(struct backend_device *device, int status, const char *action) {
    ur_result_t result = result_of(status);
    const char *explanation = "";
    if (result == UR_RESULT_ERROR_DEVICE_LOST || status == DRIVER_ASSERT) {
        explanation = status == DRIVER_ASSERT
                          ? "; an assertion failed in a kernel, which leaves the device unusable"
                      : status == DRIVER_CONTEXT_DESTROYED
                          ? "; another library has reset the device, which leaves it unusable"
                          : "; work on the device has faulted, which leaves it unusable";
        int none = DRIVER_SUCCESS;
        if (device != NULL) {
            atomic_compare_exchange_strong(&device->fault, &none, status);
        }
    }
    const char *name = binding_error_name(status);
    return fail_vendor(result, status, "%s: %s gave %s (%d)%s", action, binding.driver_name,
                       name != NULL ? name : "an error", status, explanation);
}
