// For a backend that shares none of its driver's objects.
#include "adapters/backend/native.h"

#include "util/error.h"

// The interface's signatures, whose outputs nothing here writes.
// NOLINTBEGIN(readability-non-const-parameter)

const bool backend_has_native_handles = false;

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the %s adapter has no native handles",
                backend_identity.name);
}

ur_result_t backend_native_export(const struct native_subject *subject,
                                  ur_native_handle_t *native) {
    (void)subject, (void)native;
    return refuse();
}

ur_result_t backend_native_inspect(enum native_kind kind, ur_native_handle_t native,
                                   struct native_facts *facts) {
    (void)kind, (void)native, (void)facts;
    return refuse();
}

ur_result_t backend_native_import(struct native_subject *subject, ur_native_handle_t native,
                                  bool is_owned) {
    (void)subject, (void)native, (void)is_owned;
    return refuse();
}

void backend_native_release(enum native_kind kind, ur_native_handle_t native) {
    (void)kind, (void)native;
}

void backend_module_adopt(struct backend_module *module) {
    (void)module;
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
