// Event pools and events.
#include "test/drivers/level_zero/command_list.h"

#include <stdlib.h>

struct _ze_event_pool_handle_t {
    ze_context_handle_t context;
    uint32_t flags;
    uint32_t count;
    atomic_int events;
    atomic_bool taken[];
};

ze_result_t driver_EventPoolCreate(ze_context_handle_t context,
                                   const ze_event_pool_desc_t *description, uint32_t device_count,
                                   ze_device_handle_t *devices, ze_event_pool_handle_t *pool) {
    TYPED(description, EVENT_POOL_DESC);
    RULE(description->count > 0 && (device_count == 0) == (devices == NULL), INVALID_SIZE);
    *pool = allocate(sizeof **pool + description->count * sizeof(atomic_bool));
    (*pool)->context = context;
    (*pool)->flags = description->flags;
    (*pool)->count = description->count;
    context->children++;
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_EventPoolDestroy(ze_event_pool_handle_t pool) {
    RULE(pool->events == 0, HANDLE_OBJECT_IN_USE);
    pool->context->children--;
    free(pool);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_EventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *description,
                               ze_event_handle_t *event) {
    TYPED(description, EVENT_DESC);
    RULE(description->index < pool->count, INVALID_ARGUMENT);
    RULE(!atomic_exchange(&pool->taken[description->index], true), INVALID_ARGUMENT);
    *event = allocate(sizeof **event);
    **event = (struct _ze_event_handle_t){
        .pool = pool, .context = pool->context, .index = description->index};
    pool->events++;
    level_zero_counters.events_created++;
    return ZE_RESULT_SUCCESS;
}

static bool reset_if_unused(ze_event_handle_t event) {
    pthread_mutex_lock(&driver.lock);
    bool unused = event->state != EVENT_PENDING && event->waiters == 0;
    if (unused) {
        event->state = EVENT_CLEAR;
    }
    pthread_mutex_unlock(&driver.lock);
    return unused;
}

ze_result_t driver_EventHostReset(ze_event_handle_t event) {
    bool no_append_signals_or_awaits_it = !command_lists_linger_on(event) && reset_if_unused(event);
    RULE(no_append_signals_or_awaits_it, HANDLE_OBJECT_IN_USE);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_EventDestroy(ze_event_handle_t event) {
    bool no_append_signals_or_awaits_it = reset_if_unused(event);
    RULE(no_append_signals_or_awaits_it, HANDLE_OBJECT_IN_USE);
    event->pool->taken[event->index] = false;
    event->pool->events--;
    free(event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_EventHostSignal(ze_event_handle_t event) {
    RULE(event->pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, INVALID_SYNCHRONIZATION_OBJECT);
    pthread_mutex_lock(&driver.lock);
    bool is_clear = event->state == EVENT_CLEAR;
    if (is_clear) {
        event->state = EVENT_SIGNALLED;
        event->outcome = ZE_RESULT_SUCCESS;
        pthread_cond_broadcast(&driver.changed);
    }
    pthread_mutex_unlock(&driver.lock);
    RULE(is_clear, INVALID_SYNCHRONIZATION_OBJECT);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_EventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
    RULE(event->pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE, INVALID_SYNCHRONIZATION_OBJECT);
    uint64_t deadline = deadline_after(timeout);
    pthread_mutex_lock(&driver.lock);
    while (event->state != EVENT_SIGNALLED && await_change(deadline)) {
    }
    ze_result_t result = event->state == EVENT_SIGNALLED ? event->outcome : ZE_RESULT_NOT_READY;
    pthread_mutex_unlock(&driver.lock);
    return result;
}

ze_result_t driver_EventQueryStatus(ze_event_handle_t event) {
    return driver_EventHostSynchronize(event, 0);
}

ze_result_t driver_EventQueryKernelTimestamp(ze_event_handle_t event,
                                             ze_kernel_timestamp_result_t *times) {
    RULE(event->pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, INVALID_SYNCHRONIZATION_OBJECT);
    ze_result_t result = driver_EventQueryStatus(event);
    if (result == ZE_RESULT_SUCCESS) {
        // The context's counter stops while others have the device, so it has no common origin.
        *times = (ze_kernel_timestamp_result_t){
            .global = event->times,
            .context = {0, event->times.kernelEnd - event->times.kernelStart}};
    }
    return result;
}
