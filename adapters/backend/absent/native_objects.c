// For a driver whose handles tell nothing about themselves, whose buffers are only addresses, and
// whose samplers are not shared.
#include "adapters/backend/native.h"

#include "util/error.h"

// The interface's signatures, whose outputs nothing here writes.
// NOLINTBEGIN(readability-non-const-parameter)

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter does not share samplers",
                backend_identity.name);
}

ur_native_handle_t backend_device_parent(ur_native_handle_t native) {
    (void)native;
    return 0;
}

ur_result_t backend_queue_inspect(ur_native_handle_t native, struct native_devices *devices,
                                  ur_queue_flags_t *flags) {
    (void)native, (void)devices, (void)flags;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_inspect(ur_native_handle_t native, ur_native_handle_t *queue) {
    (void)native, (void)queue;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_module_inspect(ur_native_handle_t native, struct native_devices *devices) {
    (void)native, (void)devices;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_buffer_export(struct backend_context *context, struct backend_device *device,
                                  const struct memory_block *block, ur_native_handle_t *native) {
    (void)context, (void)device;
    *native = (ur_native_handle_t)block->pointer;
    return UR_RESULT_SUCCESS;
}

void backend_buffer_release(ur_native_handle_t native) {
    (void)native;
}

ur_result_t backend_sampler_export(struct backend_context *context, uint64_t value,
                                   ur_native_handle_t *native) {
    (void)context, (void)value, (void)native;
    return refuse();
}

ur_result_t backend_sampler_inspect(ur_native_handle_t native, struct sampler_state *state) {
    (void)native, (void)state;
    return refuse();
}

void backend_sampler_release(ur_native_handle_t native) {
    (void)native;
}

// NOLINTEND(readability-non-const-parameter)
