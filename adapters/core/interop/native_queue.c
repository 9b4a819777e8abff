// Native handles of queues and events.
#include "adapters/core/interop/native.h"
#include "adapters/core/memory/memory.h"
#include "adapters/core/schedule/event.h"
#include "adapters/core/schedule/submit.h"

ur_result_t core_queue_get_native_handle(ur_queue_handle_t queue,
                                         ur_queue_native_desc_t *description,
                                         ur_native_handle_t *native) {
    if (native_command_has_lent(queue, native)) {
        return UR_RESULT_SUCCESS;
    }
    TRY(queue_check_not_captured(queue, "give its native handle, whose work would run at once"));
    struct lane *lane = queue->lane;
    quick_lock(&lane->lock);
    ur_result_t result =
        backend_queue_export(lane->backend, description ? description->pNativeData : NULL, native);
    if (result == UR_RESULT_SUCCESS) {
        lane_expose(lane);
    }
    quick_unlock(&lane->lock);
    return result;
}

static void *find_native_data(const ur_queue_native_properties_t *properties) {
    const ur_base_desc_t *link = properties ? properties->pNext : NULL;
    while (link && link->stype != UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC) {
        link = link->pNext;
    }
    return link ? ((const ur_queue_native_desc_t *)link)->pNativeData : NULL;
}

ur_result_t core_queue_create_with_native_handle(ur_native_handle_t native,
                                                 ur_context_handle_t context,
                                                 ur_device_handle_t device,
                                                 const ur_queue_native_properties_t *properties,
                                                 ur_queue_handle_t *handle) {
    ur_queue_flags_t flags = 0;
    struct native_devices natives = {0};
    SCOPED_ARRAY struct device_handles devices = {0};
    TRY(native_find_devices(backend_queue_inspect(native, &natives, &flags), &natives, context,
                            &devices));
    if (devices.count > 0) {
        device = devices.items[0];
    }
    if (!device && context->member_count > 1) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the queue's device has to be named");
    }
    ur_queue_handle_t queue;
    device = device ? device : context->members[0].device;
    TRY(MAKING_ROOM(queue_create(context, device, flags, &queue)));
    ur_result_t result = backend_queue_import(queue->lane->backend, native,
                                              find_native_data(properties), IS_OWNED(properties));
    if (result != UR_RESULT_SUCCESS) {
        core_queue_release(queue);
        return result;
    }
    queue->is_borrowed = !IS_OWNED(properties);
    quick_lock(&queue->lane->lock);
    lane_expose(queue->lane);
    quick_unlock(&queue->lane->lock);
    *handle = queue;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_event_get_native_handle(ur_event_handle_t event, ur_native_handle_t *native) {
    if (event->kind == EVENT_RECORDED) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "a recorded command or a reusable event has no driver's event of its own");
    }
    TRY(event_check_not_in_graph(event));
    return backend_event_export(event->backend, native);
}

// A marker on a queue that has no other work.
static ur_result_t create_complete_event(ur_context_handle_t context, ur_event_handle_t *handle) {
    ur_queue_handle_t queue;
    ur_device_handle_t device = context->members[context_cheapest_member(context)].device;
    TRY(MAKING_ROOM(queue_create(context, device, 0, &queue)));
    struct order order = {.type = UR_COMMAND_EVENTS_WAIT, .event = handle, .blocking = true};
    ur_result_t result = queue_submit(queue, &order, NULL, 0);
    core_queue_release(queue);
    return result;
}

ur_result_t core_event_create_with_native_handle(ur_native_handle_t native,
                                                 ur_context_handle_t context,
                                                 const ur_event_native_properties_t *properties,
                                                 ur_event_handle_t *handle) {
    if (native == 0) {
        return create_complete_event(context, handle);
    }
    ur_event_handle_t event = event_create(context, EVENT_IMPORTED, UR_COMMAND_EVENTS_WAIT);
    if (!event) {
        return fail_out_of_memory();
    }
    uint32_t member = context_cheapest_member(context);
    struct backend_event *imported;
    // A backend's event lives in a queue, and this kind costs least.
    ur_result_t result = lane_create(context->backend, context_backend_device(context, member),
                                     UR_QUEUE_FLAG_USE_DEFAULT_STREAM, &event->lane);
    if (result == UR_RESULT_SUCCESS) {
        context->members[member].in_use = true;
        result =
            backend_event_import(event->lane->backend, native, IS_OWNED(properties), &imported);
    }
    if (result != UR_RESULT_SUCCESS) {
        event_drop(event);
        return result;
    }
    event->backend = imported;
    event->number = 1;
    *handle = event;
    return UR_RESULT_SUCCESS;
}

// Made only on demand, because freed memory and the context's end then wait for the client's queue.
static ur_result_t import_source(ur_event_handle_t event) {
    ur_native_handle_t native = 0;
    ur_native_handle_t native_queue = 0;
    TRY(core_event_get_native_handle(event, &native));
    TRY(backend_event_inspect(native, &native_queue));
    if (native_queue == 0) {
        return UR_RESULT_SUCCESS;
    }
    ur_queue_handle_t source;
    ur_queue_handle_t none = NULL;
    TRY(core_queue_create_with_native_handle(native_queue, event->context, NULL, NULL, &source));
    source->is_borrowed = false;
    if (!atomic_compare_exchange_strong(&event->native_queue, &none, source)) {
        core_queue_release(source);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t native_reply_event_queue(ur_event_handle_t event, const struct reply *reply) {
    if (!event->native_queue) {
        TRY(import_source(event));
    }
    return reply_pointer(reply, event->native_queue);
}
