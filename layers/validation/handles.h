// The lifetimes of handles, and which of them go together. Thread-safe. A null handle passes, and a
// function that fails has reported why.
#ifndef YOKE_LAYERS_VALIDATION_HANDLES_H
#define YOKE_LAYERS_VALIDATION_HANDLES_H

#include "layers/validation/objects.h"

// A parameter that takes handles.
struct parameter {
    const char *name;
    enum handle_type type;
    ur_result_t code; // For a handle that is not a live one of that type.
};

// Before the adapter is called.
ur_result_t handle_use(struct call *call, const struct parameter *parameter, const void *handle);
// For the handle in one element of a list.
ur_result_t handle_use_at(struct call *call, const struct parameter *parameter, uint32_t index,
                          const void *handle);
ur_result_t handles_use(struct call *call, const struct parameter *parameter, const void *handles,
                        uint32_t count);
// Follows handle_use, and also comes first: the adapter may give the address to another thread's
// new object before it returns. If the adapter then fails, undo it.
ur_result_t handle_release(struct call *call, const struct parameter *parameter,
                           const void *handle);
void handle_undo_release(const struct call *call);

// Before a call that makes objects, so that none comes to be without a record.
ur_result_t handles_reserve(const struct call *call, uint32_t count);

// After the adapter. Those that fail have found no memory for a record.
void handle_retained(const void *handle);
// The client owns a reference.
ur_result_t handle_made(const struct call *call, enum handle_type type, const void *handle);
// It lasts as long as the call's first object.
ur_result_t handle_lent(const struct call *call, enum handle_type type, const void *handle);
// It lasts for ever, unless it is a sub-device that is already counted.
ur_result_t handle_listed(const struct call *call, enum handle_type type, const void *handle);
// The answer to a query, which holds `size` bytes of handles.
ur_result_t handles_answered(const struct call *call, enum handle_type type, const void *answer,
                             size_t size);

void context_imported(ur_context_handle_t context);
void event_made_reusable(ur_event_handle_t event);
// As handle_made, but a command that signals a reusable event gives no reference to it.
ur_result_t event_made_or_signalled(const struct call *call, enum handle_type type,
                                    const void *event);
void event_callback_set(ur_event_handle_t event);

#endif
