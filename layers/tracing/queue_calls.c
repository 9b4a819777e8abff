#include "layers/tracing/queue_calls.h"

#include "layers/tracing/thread.h"

#include <stdlib.h>

static struct handle_map queues;
static _Thread_local struct queue *last_used;

struct queue *queues_find(ur_queue_handle_t handle) {
    return handle_map_find(&queues, handle);
}

struct queue *queues_next(struct queue *queue) {
    return (struct queue *)(void *)(queue ? queue->entry.next : queues.first);
}

void queues_let_go(void) {
    for (struct queue *queue = queues_next(NULL); queue; queue = queues_next(queue)) {
        queue_let_go(queue);
    }
}

uint64_t queues_take_untimed(void) {
    uint64_t count = queue_take_untimed();
    for (struct queue *queue = queues_next(NULL); queue; queue = queues_next(queue)) {
        count += queue->count;
    }
    return count;
}

static void collect_at_exit(void) {
    if (tracing.mode != TRACE_OFF) {
        queues_let_go();
    }
}

// Handlers run last to first, and a driver has registered its own by the time it has made a queue.
static void register_exit_handler(ur_device_handle_t device) {
    static struct handle_map devices;
    if (!handle_map_find(&devices, device) &&
        handle_map_obtain(&devices, device, &(struct handle_entry){0},
                          sizeof(struct handle_entry))) {
        atexit(collect_at_exit);
    }
}

static void add_queue(ur_queue_handle_t handle, ur_context_handle_t context,
                      ur_device_handle_t device, ur_queue_flags_t flags,
                      ur_queue_flags_t asked_flags) {
    static atomic_uint queue_count;
    static const struct queue initial = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    struct queue *queue = handle_map_obtain(&queues, handle, &initial, sizeof initial);
    if (!queue) {
        return;
    }
    queue_let_go(queue);
    pthread_mutex_lock(&queue->lock);
    queue->number = ++queue_count;
    queue->context = context;
    queue->device = device;
    queue->is_timed = flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
    queue->flipped_flags = flags ^ asked_flags;
    queue->references = 1;
    queue->last_event_is_own = false;
    queue->clock_matched = 0;
    queue->lacks_clock = false;
    text_deinit(&queue->tracks);
    pthread_mutex_unlock(&queue->lock);
    register_exit_handler(device);
}

static void before_create(struct call *call) {
    // Released queues stay alive for as long as the layer holds their events.
    for (struct queue *queue = queues_next(NULL); queue; queue = queues_next(queue)) {
        if (queue->references == 0) {
            queue_collect(queue);
        }
    }
    const ur_queue_create_params_t *params = call->params;
    const ur_queue_properties_t *asked = *params->ppProperties;
    ur_queue_properties_t *given = &call->queue_properties.given;
    *given = asked ? *asked : (ur_queue_properties_t){.stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES};
    given->flags |= UR_QUEUE_FLAG_PROFILING_ENABLE;
    given->flags &= ~(ur_queue_flags_t)UR_QUEUE_FLAG_DISCARD_EVENTS;
    call->queue_properties.asked = asked;
    *params->ppProperties = given;
}

static void after_create(struct call *call) {
    const ur_queue_create_params_t *params = call->params;
    const ur_queue_properties_t *asked = call->queue_properties.asked;
    ur_queue_flags_t asked_flags = asked ? asked->flags : 0;
    ur_queue_flags_t flags = call->queue_properties.given.flags;
    *params->ppProperties = asked;
    if (flags != asked_flags && (call->result == UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES ||
                                 call->result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE)) {
        flags = asked_flags;
        call->result = tracing.next->Queue.pfnCreate(*params->phContext, *params->phDevice, asked,
                                                     *params->pphQueue);
    }
    if (call->result == UR_RESULT_SUCCESS) {
        add_queue(**params->pphQueue, *params->phContext, *params->phDevice, flags, asked_flags);
    }
}

// It has profiling only if its maker gave it that.
static void add_native_queue(const ur_queue_create_with_native_handle_params_t *params) {
    ur_queue_handle_t handle = **params->pphQueue;
    ur_device_handle_t device = NULL;
    ur_queue_flags_t flags = 0;
    tracing.next->Queue.pfnGetInfo(handle, UR_QUEUE_INFO_DEVICE, sizeof device, (void *)&device,
                                   NULL);
    tracing.next->Queue.pfnGetInfo(handle, UR_QUEUE_INFO_FLAGS, sizeof flags, &flags, NULL);
    add_queue(handle, *params->phContext, device, flags, flags);
}

static void before_release(ur_queue_handle_t handle) {
    struct queue *queue = queues_find(handle);
    if (queue && queue->references > 0 && --queue->references == 0) {
        queue_collect(queue);
        // The last release would have flushed it, but the layer's events may put that off.
        if (queue->count > 0) {
            tracing.next->Queue.pfnFlush(handle);
        }
    }
}

// An adapter's events need not outlive their context.
static void before_context_release(ur_context_handle_t context) {
    for (struct queue *queue = queues_next(NULL); queue; queue = queues_next(queue)) {
        if (queue->count > 0 && queue->references == 0 && queue->context == context) {
            queue_let_go(queue);
        }
    }
}

void queues_before(struct call *call) {
    switch (call->function) {
    case UR_FUNCTION_QUEUE_CREATE:
        before_create(call);
        break;
    case UR_FUNCTION_QUEUE_RELEASE:
        before_release(*((const ur_queue_release_params_t *)call->params)->phQueue);
        break;
    case UR_FUNCTION_CONTEXT_RELEASE:
        before_context_release(*((const ur_context_release_params_t *)call->params)->phContext);
        break;
    case UR_FUNCTION_ADAPTER_RELEASE:
        queues_let_go();
        break;
    default:
        break;
    }
}

void queues_before_command(struct call *call, ur_queue_handle_t handle,
                           ur_event_handle_t **event_argument) {
    struct queue *queue = queues_find(handle);
    if (!queue || !event_argument) {
        return;
    }
    if (!queue->is_timed) {
        queue_count_untimed();
        return;
    }
    call->queue = queue;
    call->event_argument = event_argument;
    call->own_event = NULL;
    if (!*event_argument) {
        *event_argument = &call->own_event;
    }
}

static void after_command(struct call *call) {
    bool is_own = *call->event_argument == &call->own_event;
    ur_event_handle_t event = call->result == UR_RESULT_SUCCESS ? **call->event_argument : NULL;
    if (is_own) {
        *call->event_argument = NULL;
    }
    if (!event || (!is_own && tracing.next->Event.pfnRetain(event) != UR_RESULT_SUCCESS)) {
        return;
    }
    const struct thread *thread = thread_current();
    last_used = call->queue;
    atomic_store_explicit(&call->queue->last_event_is_own, is_own, memory_order_relaxed);
    struct command command = {
        .event = event,
        .shared = is_own ? NULL : shared_event_add(event, call->queue),
        .thread = thread ? thread->id : 0,
        .submitted = call->begin,
        .work = work_of(call),
    };
    queue_add(call->queue, &command);
}

void queues_after(struct call *call) {
    struct queue *queue = NULL;
    if (call->queue) {
        after_command(call);
    } else if (call->function == UR_FUNCTION_QUEUE_CREATE) {
        after_create(call);
    } else if (call->result != UR_RESULT_SUCCESS) {
        return;
    } else if (call->function == UR_FUNCTION_QUEUE_CREATE_WITH_NATIVE_HANDLE) {
        add_native_queue(call->params);
    } else if (call->function == UR_FUNCTION_QUEUE_RETAIN) {
        queue = queues_find(*((const ur_queue_retain_params_t *)call->params)->phQueue);
        if (queue) {
            queue->references++;
        }
    } else if (call->function == UR_FUNCTION_QUEUE_FINISH) {
        queue = queues_find(*((const ur_queue_finish_params_t *)call->params)->phQueue);
        if (queue) {
            queue_collect(queue);
        }
    } else if (call->function == UR_FUNCTION_EVENT_WAIT && last_used) {
        queue_collect(last_used);
    }
}
