// The backend interface: the driver's own objects, going out to a client and coming in from one.
// Those of platforms and devices are in their facts. An export gives a handle that stays the
// object's. An import puts the client's object in the place of an unused one's own, or wraps it;
// with `is_owned`, success takes it over. What a driver cannot share is UNSUPPORTED_FEATURE.
#ifndef YOKE_BACKEND_NATIVE_H
#define YOKE_BACKEND_NATIVE_H

#include "adapters/backend/backend.h"
#include "adapters/backend/images.h"

// Optional feature native: "has no native handles".
// A backend that lacks it lacks the next three as well.

extern const bool backend_has_native_handles;

// `device` is the context's first.
ur_result_t backend_context_export(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t *native);
ur_result_t backend_context_import(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t native, bool is_owned);
// An inspection finds its outputs empty, and leaves alone what the driver does not tell.
ur_result_t backend_context_inspect(ur_native_handle_t native, struct native_devices *devices);

// `data` is what the client's description of a native queue points to, or null. Core makes these
// calls as the queue's submitter. The queue may from then on hold work that the backend has not
// seen, which every later marker and finish covers.
ur_result_t backend_queue_export(struct backend_queue *queue, void *data,
                                 ur_native_handle_t *native);
ur_result_t backend_queue_import(struct backend_queue *queue, ur_native_handle_t native,
                                 const void *data, bool is_owned);

ur_result_t backend_event_export(struct backend_event *event, ur_native_handle_t *native);
// The queue is unused, and serves this event alone.
ur_result_t backend_event_import(struct backend_queue *queue, ur_native_handle_t native,
                                 bool is_owned, struct backend_event **event);

ur_native_handle_t backend_module_export(struct backend_module *module);

// Makes the bytes of a client's buffer reachable at block->pointer until they are returned. A block
// of type UNKNOWN is a buffer with no address, which the driver moves between devices. Its pointers
// mean something to this backend alone, which gets them as device memory of no device.
ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block);
void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned);

// The whole allocation around `address`, if the driver knows one. Its device may be null.
bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block);

// INVALID_KERNEL_NAME when the module has no such symbol.
ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address);

// Optional feature lending: "lends no queues".

extern const bool backend_lends_queues;

// An export for the time of a native command, after which the queue is as it was. Meanwhile all its
// submissions are in order with the handle's work, which follows no more than the queue's barriers.
// `earlier` is null, or an event of the queue that the command will wait for. Loans may overlap.
ur_result_t backend_queue_lend(struct backend_queue *queue, struct backend_event *earlier,
                               ur_native_handle_t *native);
void backend_queue_take_back(struct backend_queue *queue);

// Optional feature native_code: "takes in no programs, and shares no kernels".

// The client's object stays its own until the module adopts it.
ur_result_t backend_module_import(struct backend_context *context, struct backend_device *device,
                                  ur_native_handle_t native, struct backend_module **module);
void backend_module_adopt(struct backend_module *module);

ur_result_t backend_function_export(struct backend_function *function, ur_native_handle_t *native);
ur_result_t backend_function_import(struct backend_function *function, ur_native_handle_t native,
                                    bool is_owned);
ur_result_t backend_function_inspect(ur_native_handle_t native, struct text *symbol,
                                     ur_native_handle_t *module);

// Optional feature native_objects: "does not share samplers".
// Without it, handles tell nothing about themselves, and a buffer's is its address.

// The device that the client cut this one from, or 0.
ur_native_handle_t backend_device_parent(ur_native_handle_t native);
ur_result_t backend_queue_inspect(ur_native_handle_t native, struct native_devices *devices,
                                  ur_queue_flags_t *flags);
// A queue that imports the event's keeps that alive.
ur_result_t backend_event_inspect(ur_native_handle_t native, ur_native_handle_t *queue);
ur_result_t backend_module_inspect(ur_native_handle_t native, struct native_devices *devices);

// A new handle, for backend_buffer_release, of a block that is a buffer or a part of one.
ur_result_t backend_buffer_export(struct backend_context *context, struct backend_device *device,
                                  const struct memory_block *block, ur_native_handle_t *native);
void backend_buffer_release(ur_native_handle_t native);

// `value` is backend_sampler_argument's.
ur_result_t backend_sampler_export(struct backend_context *context, uint64_t value,
                                   ur_native_handle_t *native);
ur_result_t backend_sampler_inspect(ur_native_handle_t native, struct sampler_state *state);
// For one that the client gave away.
void backend_sampler_release(ur_native_handle_t native);

#endif
