// For a backend that shares none of its driver's objects. It links the other two native_*.c too.
#include "adapters/backend/native.h"

#include "util/error.h"

// The interface's signatures, whose outputs nothing here writes.
// NOLINTBEGIN(readability-non-const-parameter)

const bool backend_has_native_handles = false;

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no native handles",
                backend_identity.name);
}

ur_result_t backend_context_export(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t *native) {
    (void)context, (void)device, (void)native;
    return refuse();
}

ur_result_t backend_context_import(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t native, bool is_owned) {
    (void)context, (void)device, (void)native, (void)is_owned;
    return refuse();
}

ur_result_t backend_context_inspect(ur_native_handle_t native, struct native_devices *devices) {
    (void)native, (void)devices;
    return refuse();
}

ur_result_t backend_queue_export(struct backend_queue *queue, void *data,
                                 ur_native_handle_t *native) {
    (void)queue, (void)data, (void)native;
    return refuse();
}

ur_result_t backend_queue_import(struct backend_queue *queue, ur_native_handle_t native,
                                 const void *data, bool is_owned) {
    (void)queue, (void)native, (void)data, (void)is_owned;
    return refuse();
}

ur_result_t backend_event_export(struct backend_event *event, ur_native_handle_t *native) {
    (void)event, (void)native;
    return refuse();
}

ur_result_t backend_event_import(struct backend_queue *queue, ur_native_handle_t native,
                                 bool is_owned, struct backend_event **event) {
    (void)queue, (void)native, (void)is_owned, (void)event;
    return refuse();
}

ur_native_handle_t backend_module_export(struct backend_module *module) {
    (void)module;
    return 0;
}

ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block) {
    (void)context, (void)native, (void)block;
    return refuse();
}

void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned) {
    (void)context, (void)native, (void)block, (void)is_owned;
}

bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block) {
    (void)context, (void)address, (void)block;
    return false;
}

ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address) {
    (void)module, (void)symbol, (void)address;
    return refuse();
}

// NOLINTEND(readability-non-const-parameter)
