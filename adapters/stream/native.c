// The driver's objects, going out and coming in.
#include "adapters/backend/native.h"
#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "adapters/stream/stream_choice.h"

const bool backend_has_native_handles = true;
const bool backend_lends_queues = true;

// The client sees one stream, so that stream takes all of the queue's work from now on.
static ur_result_t expose_queue(struct backend_queue *queue) {
    backend_queue_flush(queue);
    TRY(device_enter(queue->device));
    if (!queue->is_joined) {
        struct queue_stream *stream = queue->exposed != NULL ? queue->exposed : queue->streams;
        TRY(order_wait(queue, stream, &(struct submission){.after_all = true}));
        stream->is_seen = true;
        queue->exposed = queue->last_stream = stream;
        queue->stays_exposed = queue->is_joined = true;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_lend(struct backend_queue *queue, struct backend_event *earlier,
                               ur_native_handle_t *native) {
    backend_queue_flush(queue);
    TRY(device_enter(queue->device));
    struct queue_stream *stream = queue->streams;
    if (queue->stream_limit > 1) {
        struct submission after = {.waits = &earlier, .wait_count = earlier != NULL};
        TRY(stream_choose(queue, &after, &stream));
        TRY(order_wait(queue, stream, &(struct submission){0}));
    }
    stream->is_seen = true;
    queue->exposed = stream;
    queue->loans++;
    *native = (ur_native_handle_t)stream->handle;
    return UR_RESULT_SUCCESS;
}

// A capture that the client has left open needs the same stream in its next command.
void backend_queue_take_back(struct backend_queue *queue) {
    backend_queue_flush(queue);
    queue->stays_exposed |= backend_queue_state(queue) == QUEUE_IS_CAPTURED;
    if (--queue->loans == 0 && !queue->stays_exposed) {
        queue->exposed = NULL;
    }
}

ur_result_t backend_context_export(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t *native) {
    (void)context;
    TRY(device_enter(device));
    *native = (ur_native_handle_t)atomic_load(&device->context);
    return *native != 0 ? UR_RESULT_SUCCESS
                        : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s has no contexts to share",
                               binding.driver_name);
}

// Primary contexts serve all UR contexts, and are never released.
ur_result_t backend_context_import(struct backend_context *context, struct backend_device *device,
                                   ur_native_handle_t native, bool is_owned) {
    (void)is_owned;
    ur_native_handle_t primary = 0;
    TRY(backend_context_export(context, device, &primary));
    return native == primary ? UR_RESULT_SUCCESS
                             : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                                    "the context is not the primary one of %s", device->name);
}

ur_result_t backend_context_inspect(ur_native_handle_t native, struct native_devices *devices) {
    (void)native, (void)devices;
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "the context's device has to be named");
}

ur_result_t backend_queue_export(struct backend_queue *queue, void *data,
                                 ur_native_handle_t *native) {
    (void)data;
    TRY(expose_queue(queue));
    *native = (ur_native_handle_t)queue->exposed->handle;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_queue_import(struct backend_queue *queue, ur_native_handle_t native,
                                 const void *data, bool is_owned) {
    (void)data;
    TRY(expose_queue(queue));
    driver.stream_destroy(queue->streams[0].handle);
    queue->streams[0].handle = (struct driver_stream *)native;
    queue->streams[0].is_borrowed = !is_owned;
    queue->streams[0].may_follow_default = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_export(struct backend_event *event, ur_native_handle_t *native) {
    *native = (ur_native_handle_t)event->end;
    return event_start(event);
}

ur_result_t backend_event_import(struct backend_queue *queue, ur_native_handle_t native,
                                 bool is_owned, struct backend_event **event) {
    struct backend_event *made = NULL;
    TRY(device_enter(queue->device));
    TRY(spare_events_take(&queue->untimed_events, queue->device, false, &made));
    driver.event_destroy(made->end);
    made->end = (struct driver_event *)native;
    made->is_borrowed = !is_owned;
    made->stream = queue->streams;
    made->position = 1;
    *event = made;
    return UR_RESULT_SUCCESS;
}

ur_native_handle_t backend_module_export(struct backend_module *module) {
    return (ur_native_handle_t)module->handle;
}

bool backend_find_allocation(struct backend_context *context, const void *address,
                             struct memory_block *block) {
    (void)context;
    return binding_classify(address, block) == DRIVER_SUCCESS &&
           block->type != UR_USM_TYPE_UNKNOWN &&
           driver.pointer_attribute((void *)&block->pointer, DRIVER_POINTER_START, address) ==
               DRIVER_SUCCESS &&
           binding_allocation_size(address, &block->size) == DRIVER_SUCCESS;
}

ur_result_t backend_buffer_borrow(struct backend_context *context, ur_native_handle_t native,
                                  struct memory_block *block) {
    if (!backend_find_allocation(context, (void *)native, block) || block->device == NULL) {
        return fail(UR_RESULT_ERROR_INVALID_MEM_OBJECT, "%p is no memory that %s allocated",
                    (void *)native, binding.driver_name);
    }
    block->size -= native - (uintptr_t)block->pointer;
    block->pointer = (void *)native;
    return UR_RESULT_SUCCESS;
}

void backend_buffer_return(struct backend_context *context, ur_native_handle_t native,
                           const struct memory_block *block, bool is_owned) {
    (void)native;
    if (is_owned) {
        backend_free(context, block);
    }
}

// The driver's handle of a kernel, which is all the address that it gives.
ur_result_t backend_function_address(struct backend_module *module, const char *symbol,
                                     void **address) {
    struct driver_function *function = NULL;
    TRY(device_enter(module->device));
    int status = binding_module_function(module, symbol, &function);
    if (status == DRIVER_NOT_FOUND) {
        return fail_vendor(UR_RESULT_ERROR_INVALID_KERNEL_NAME, status,
                           "the program has no function named '%s'", symbol);
    }
    *address = function;
    return driver_result(module->device, status, "finding a function");
}
