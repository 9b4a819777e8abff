// The driver's objects, going out and coming in.
#include "adapters/backend/native.h"
#include "adapters/stream/batch.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"

const bool backend_has_native_handles = true;

static ur_result_t refuse(void) {
    return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                "the %s adapter does not share this kind of object that way", binding.driver_name);
}

// The client sees one stream, so that stream takes all of the queue's work from now on.
static ur_result_t expose_queue(struct backend_queue *queue) {
    backend_queue_flush(queue);
    TRY(device_enter(queue->device));
    if (!queue->is_exposed) {
        TRY(order_wait(queue, queue->tracks, &(struct submission){.after_all = true}));
        queue->last_track = queue->tracks;
        queue->is_exposed = true;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_native_export(const struct native_subject *subject,
                                  ur_native_handle_t *native) {
    switch (subject->kind) {
    case NATIVE_DEVICE:
        *native = (ur_native_handle_t)subject->device->id;
        return UR_RESULT_SUCCESS;
    case NATIVE_CONTEXT:
        TRY(device_enter(subject->device));
        *native = (ur_native_handle_t)atomic_load(&subject->device->context);
        return *native != 0 ? UR_RESULT_SUCCESS : refuse();
    case NATIVE_QUEUE:
        *native = (ur_native_handle_t)((struct backend_queue *)subject->object)->tracks[0].stream;
        return expose_queue(subject->object);
    case NATIVE_EVENT:
        *native = (ur_native_handle_t)((struct backend_event *)subject->object)->end;
        return event_start(subject->object);
    case NATIVE_MODULE:
        *native = (ur_native_handle_t)((struct backend_module *)subject->object)->handle;
        return UR_RESULT_SUCCESS;
    case NATIVE_VIEW:
        *native = (ur_native_handle_t)((struct memory_block *)subject->object)->pointer;
        return UR_RESULT_SUCCESS;
    default:
        return refuse();
    }
}

// A stream is in order, and its events can be timed whatever its flags.
ur_result_t backend_native_inspect(enum native_kind kind, ur_native_handle_t native,
                                   struct native_facts *facts) {
    (void)native, (void)facts;
    return kind == NATIVE_QUEUE || kind == NATIVE_EVENT ? UR_RESULT_SUCCESS : refuse();
}

// Primary contexts serve all UR contexts, and are never released.
static ur_result_t import_context(const struct native_subject *subject, ur_native_handle_t native) {
    ur_native_handle_t primary = 0;
    TRY(backend_native_export(subject, &primary));
    return native == primary
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                      "the context is not the primary one of %s", subject->device->name);
}

ur_result_t backend_native_import(struct native_subject *subject, ur_native_handle_t native,
                                  bool is_owned) {
    struct backend_queue *queue = subject->object;
    struct backend_event *event = NULL;
    switch (subject->kind) {
    case NATIVE_CONTEXT:
        return import_context(subject, native);
    case NATIVE_QUEUE:
        TRY(expose_queue(queue));
        driver.stream_destroy(queue->tracks[0].stream);
        queue->tracks[0].stream = (struct driver_stream *)native;
        queue->tracks[0].is_borrowed = !is_owned;
        queue->tracks[0].may_follow_default = true;
        return UR_RESULT_SUCCESS;
    case NATIVE_EVENT:
        TRY(device_enter(queue->device));
        TRY(event_pool_take(&queue->untimed_events, queue->device, false, &event));
        driver.event_destroy(event->end);
        event->end = (struct driver_event *)native;
        event->is_borrowed = !is_owned;
        event->track = queue->tracks;
        event->position = 1;
        subject->object = event;
        return UR_RESULT_SUCCESS;
    default:
        return refuse();
    }
}

// A view is only an address.
void backend_native_release(enum native_kind kind, ur_native_handle_t native) {
    (void)kind, (void)native;
}

// No module comes in.
void backend_module_adopt(struct backend_module *module) {
    (void)module;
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
