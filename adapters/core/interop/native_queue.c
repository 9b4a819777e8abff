// Native handles of queues and events, and commands that the client enqueues through the driver.
#include "adapters/core/interop/native.h"
#include "adapters/core/schedule/event.h"

ur_result_t core_queue_get_native_handle(ur_queue_handle_t queue,
                                         ur_queue_native_desc_t *description,
                                         ur_native_handle_t *native) {
    struct lane *lane = queue->lane;
    mutex_lock(&lane->lock);
    ur_result_t result =
        backend_queue_export(lane->backend, description ? description->pNativeData : NULL, native);
    if (result == UR_RESULT_SUCCESS) {
        lane_expose(lane);
    }
    mutex_unlock(&lane->lock);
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
    ur_queue_properties_t wanted = {.stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES};
    struct native_devices natives = {0};
    struct device_handles devices = {0};
    ur_result_t result = native_find_devices(backend_queue_inspect(native, &natives, &wanted.flags),
                                             &natives, context, &devices);
    if (devices.count > 0) {
        device = devices.items[0];
    }
    ARRAY_DEINIT(&devices);
    TRY(result);
    if (!device && context->member_count > 1) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "the queue's device has to be named");
    }
    ur_queue_handle_t queue;
    TRY(core_queue_create(context, device ? device : context->members[0].device, &wanted, &queue));
    result = backend_queue_import(queue->lane->backend, native, find_native_data(properties),
                                  IS_OWNED(properties));
    if (result != UR_RESULT_SUCCESS) {
        core_queue_release(queue);
        return result;
    }
    queue->is_borrowed = !IS_OWNED(properties);
    mutex_lock(&queue->lane->lock);
    lane_expose(queue->lane);
    mutex_unlock(&queue->lane->lock);
    *handle = queue;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_event_get_native_handle(ur_event_handle_t event, ur_native_handle_t *native) {
    if (event->is_recorded) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "a recorded command has no driver's event");
    }
    return backend_event_export(event->backend, native);
}

// An event lives in a queue, so this one gets a queue that nobody else sees.
ur_result_t core_event_create_with_native_handle(ur_native_handle_t native,
                                                 ur_context_handle_t context,
                                                 const ur_event_native_properties_t *properties,
                                                 ur_event_handle_t *handle) {
    const ur_queue_properties_t cheapest = {.flags = UR_QUEUE_FLAG_USE_DEFAULT_STREAM};
    ur_device_handle_t device = context->members[context_cheapest_member(context)].device;
    ur_queue_handle_t queue;
    TRY(core_queue_create(context, device, &cheapest, &queue));
    mutex_lock(&queue->lane->lock);
    ur_event_handle_t event = event_take(queue, UR_COMMAND_EVENTS_WAIT);
    mutex_unlock(&queue->lane->lock);
    struct backend_event *imported;
    ur_result_t result =
        event ? backend_event_import(queue->lane->backend, native, IS_OWNED(properties), &imported)
              : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        queue->is_hidden = true;
        event->backend = imported;
        event->number = 1;
        *handle = event;
    } else if (event) {
        event_drop(event);
    }
    core_queue_release(queue);
    return result;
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
    TRY(core_queue_create_with_native_handle(native_queue, event->queue->context, NULL, NULL,
                                             &source));
    source->is_borrowed = false;
    if (!atomic_compare_exchange_strong(&event->queue->source, &none, source)) {
        core_queue_release(source);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t native_reply_event_queue(ur_event_handle_t event, const struct reply *reply) {
    if (!event->queue->source) {
        TRY(import_source(event));
    }
    return reply_pointer(reply, event->queue->source);
}

// The callback runs between a barrier and a marker, with no lock taken, so it may call the runtime.
ur_result_t core_enqueue_native_command_exp(
    ur_queue_handle_t queue, ur_exp_enqueue_native_command_function_t enqueue, void *data,
    uint32_t memory_count, const ur_mem_handle_t *memories,
    const ur_exp_enqueue_native_command_properties_t *properties, uint32_t wait_count,
    const ur_event_handle_t *waits, ur_event_handle_t *event) {
    (void)properties;
    ur_native_handle_t native;
    TRY(core_queue_get_native_handle(queue, NULL, &native));
    bool is_timed = event && (queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE);
    ur_event_handle_t start_marker = NULL;
    struct order before = {.type = UR_COMMAND_ENQUEUE_NATIVE_EXP,
                           .wait_count = wait_count,
                           .waits = waits,
                           .event = is_timed ? &start_marker : NULL,
                           .before_all = true};
    TRY(native_mark_memories(queue, &before, memory_count, memories));
    struct order after = {.type = before.type, .event = event, .after_all = true};
    ur_result_t result = backend_thread_call(queue->device->facts.device, enqueue, queue, data);
    if (result == UR_RESULT_SUCCESS) {
        result = native_mark_memories(queue, &after, memory_count, memories);
    }
    if (start_marker && result == UR_RESULT_SUCCESS) {
        (*event)->start_marker = start_marker;
        (*event)->submit_time = start_marker->submit_time;
    } else if (start_marker) {
        event_drop(start_marker);
    }
    return result;
}
