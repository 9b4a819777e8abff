// What the files that exchange native handles share. Thread-safe.
#ifndef YOKE_CORE_INTEROP_NATIVE_H
#define YOKE_CORE_INTEROP_NATIVE_H

#include "adapters/backend/native.h"
#include "adapters/core/base/context.h"

#define IS_OWNED(properties) ((properties) && (properties)->isNativeHandleOwned)

// UNSUPPORTED_FEATURE for a backend that shares nothing.
ur_result_t native_check_support(void);

// Passes on the `result` of the inspection that gave `natives`, and frees those. Appends the
// devices among them that the adapter has: those that are in `context`, unless that is null.
ur_result_t native_find_devices(ur_result_t result, struct native_devices *natives,
                                ur_context_handle_t context, struct device_handles *devices);

// The queue of an event that came in, which lives as long as the event. Null where the driver does
// not tell.
ur_result_t native_reply_event_queue(ur_event_handle_t event, const struct reply *reply);

// True within a native command's callback for that queue, where the backend lends queues.
bool native_command_has_lent(ur_queue_handle_t queue, ur_native_handle_t *native);

#endif
