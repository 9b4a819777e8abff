// The rules for USM pointers. Thread-safe. Each function follows the checks of its call's handles,
// and one that fails has reported why.
//
// A freed address can come back from malloc, and is then a correct operand of a copy. So the layer
// keeps freed memory from the adapter for a while, and is sure of every use within that quarantine.
#ifndef YOKE_LAYERS_VALIDATION_USM_H
#define YOKE_LAYERS_VALIDATION_USM_H

#include "layers/validation/validation.h"

struct allocation;

// Before any call.
void usm_start(void);

// Such as "device USM".
const char *usm_kind_of(const struct allocation *allocation);

// Both free an allocation that they cannot record, and clear the outputs. `is_plain` says that it
// came from no pool, and that urUSMFree may free it at any later time.
ur_result_t usm_made(const struct call *call, void **memory, size_t size, ur_usm_type_t type,
                     bool is_plain);
// Before the event has a record.
ur_result_t usm_enqueued(const struct call *call, void **memory, size_t size, ur_usm_type_t type,
                         ur_queue_handle_t queue, ur_event_handle_t *event);

// Ends a registration that it cannot record.
ur_result_t usm_registered(const struct call *call, ur_context_handle_t context, void *memory,
                           size_t size);

// Memory that a function of its own ends. Both end it if they cannot record it.
ur_result_t usm_opened(const struct call *call, ur_context_handle_t context, void **memory);
ur_result_t usm_made_exportable(const struct call *call, ur_context_handle_t context,
                                ur_device_handle_t device, void **memory, size_t size);
// These call the adapter, which judges the pointer.
ur_result_t usm_close(const struct call *call, ur_context_handle_t context, void *pointer);
ur_result_t usm_free_exportable(const struct call *call, ur_context_handle_t context,
                                ur_device_handle_t device, void *pointer);

// These check the pointer and call the adapter.
ur_result_t usm_unregister(const struct call *call, ur_context_handle_t context, void *memory);
ur_result_t usm_free(const struct call *call, ur_context_handle_t context, void *pointer);
ur_result_t usm_enqueue_free(const struct call *call, ur_queue_handle_t queue,
                             ur_usm_pool_handle_t pool, void *pointer, uint32_t wait_count,
                             const ur_event_handle_t *waits, ur_event_handle_t *event);

// Memory that the layer does not know passes.
ur_result_t usm_check_range(const struct call *call, const char *name, const void *pointer,
                            size_t offset, size_t size);
ur_result_t usm_check_rows(const struct call *call, const char *name, const void *pointer,
                           size_t pitch, size_t width, size_t height);
// Warns, once for each allocation, of one that is freed or belongs to another context.
void usm_check_argument(const struct call *call, uint32_t index, const void *pointer);

// Before a query, so that the adapter's answer is the one it would give with no layer.
void usm_settle(const void *pointer);
// For a context whose last reference is about to go, or for all with null. Tells whether the
// adapter got any memory back.
bool usm_end_quarantine(ur_context_handle_t context);
// Whether an allocation that gave `result` is worth trying again, now that memory has been freed.
bool usm_made_room(ur_result_t result);

#endif
