#include "layers/tracing/queue_calls.h"

#include "layers/tracing/summary.h"
#include "layers/tracing/thread.h"
#include "layers/tracing/untimed_property.h"

#include <stdlib.h>

static const struct hash_table devices_with_handler = FIXED_HASH_TABLE(4);
static _Thread_local struct timed_queue *last_used;
static atomic_bool has_seen_capture;

static void collect_at_exit(void) {
    if (tracing.mode != TRACE_OFF) {
        timed_queues_release_events();
    }
}

// Handlers run last to first, and a driver has registered its own by the time it has made a queue.
static void register_exit_handler(ur_device_handle_t device) {
    if (!hash_table_find(&devices_with_handler, device) &&
        hash_table_obtain(&devices_with_handler, device, sizeof(struct hash_entry))) {
        atexit(collect_at_exit);
    }
}

static void add_queue(ur_queue_handle_t handle, ur_context_handle_t context,
                      ur_device_handle_t device, ur_queue_flags_t flags,
                      ur_queue_flags_t asked_flags) {
    static atomic_uint queue_count;
    struct timed_queue *queue = timed_queue_obtain(handle);
    if (!queue) {
        return;
    }
    timed_queue_release_events(queue);
    bool takes_untimed_launches =
        tracing.mode == TRACE_SUMMARY && untimed_property_is_taken(device);
    pthread_mutex_lock(&queue->lock);
    queue->number = ++queue_count;
    queue->context = context;
    queue->device = device;
    queue->is_timed = flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
    queue->takes_untimed_launches = takes_untimed_launches;
    queue->flipped_flags = flags ^ asked_flags;
    queue->references = 1;
    queue->last_event_is_own = false;
    queue->clock_matched = 0;
    queue->lacks_clock = false;
    ARRAY_DEINIT(&queue->tracks);
    pthread_mutex_unlock(&queue->lock);
    register_exit_handler(device);
}

static void before_create(struct call *call) {
    // Released queues stay alive for as long as the layer holds their events.
    for (struct timed_queue *queue = timed_queue_next(NULL); queue;
         queue = timed_queue_next(queue)) {
        if (queue->references == 0) {
            timed_queue_collect(queue);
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
    struct timed_queue *queue = timed_queue_find(handle);
    if (queue && queue->references > 0 && --queue->references == 0) {
        timed_queue_collect(queue);
        // The last release would have flushed it, but the layer's events may put that off.
        if (queue->count > 0) {
            tracing.next->Queue.pfnFlush(handle);
        }
    }
}

// An adapter's events need not outlive their context.
static void before_context_release(ur_context_handle_t context) {
    for (struct timed_queue *queue = timed_queue_next(NULL); queue;
         queue = timed_queue_next(queue)) {
        if (queue->count > 0 && queue->references == 0 && queue->context == context) {
            timed_queue_release_events(queue);
        }
    }
}

void queue_calls_before(struct call *call) {
    switch (call->function) {
    case UR_FUNCTION_QUEUE_CREATE:
        before_create(call);
        break;
    case UR_FUNCTION_QUEUE_RELEASE:
        before_release(ARGUMENT(call, queue_release, hQueue));
        break;
    case UR_FUNCTION_CONTEXT_RELEASE:
        before_context_release(ARGUMENT(call, context_release, hContext));
        break;
    case UR_FUNCTION_QUEUE_BEGIN_GRAPH_CAPTURE_EXP:
    case UR_FUNCTION_QUEUE_BEGIN_CAPTURE_INTO_GRAPH_EXP:
        has_seen_capture = true;
        break;
    case UR_FUNCTION_ADAPTER_RELEASE:
        timed_queues_release_events();
        break;
    default:
        break;
    }
}

// A program that has asked for profiling pays for it anyway, and gets the same times as the
// summary.
static enum sampling choose_sampling(const struct call *call, const struct timed_queue *queue) {
    if (call->mode != TRACE_SUMMARY || !(queue->flipped_flags & UR_QUEUE_FLAG_PROFILING_ENABLE)) {
        return SAMPLING_OFF;
    }
    struct work launch = work_of_launch(call);
    return launch.kernel ? sampling_choose(&launch) : SAMPLING_OFF;
}

// Its commands do not run, and have no times. The graph's runs do.
static bool is_captured(const struct timed_queue *queue) {
    bool is = false;
    if (atomic_load_explicit(&has_seen_capture, memory_order_relaxed)) {
        tracing.next->QueueExp.pfnIsGraphCaptureEnabledExp((ur_queue_handle_t)queue->entry.key,
                                                           &is);
    }
    return is;
}

void queue_calls_before_command(struct call *call, ur_queue_handle_t handle,
                                ur_event_handle_t **event_argument) {
    struct timed_queue *queue = timed_queue_find(handle);
    if (!queue || !event_argument || is_captured(queue)) {
        return;
    }
    if (!queue->is_timed) {
        timed_queues_count_untimed();
        return;
    }
    call->queue = queue;
    call->sampling = choose_sampling(call, queue);
    if (call->sampling == SAMPLING_PASSED_OVER) {
        call->launch.is_untimed =
            *event_argument && queue->takes_untimed_launches && untimed_property_add(call);
        return;
    }
    call->event_argument = event_argument;
    call->own_event = NULL;
    if (!*event_argument) {
        *event_argument = &call->own_event;
    }
}

// False unless the command has signalled a reusable event.
static bool note_signal(const struct call *call, ur_event_handle_t event) {
    struct shared_event *shared = call->function == UR_FUNCTION_ENQUEUE_EVENTS_WAIT_WITH_BARRIER_EXT
                                      ? shared_event_find(event)
                                      : NULL;
    if (!shared || !shared->is_reusable) {
        return false;
    }
    shared->signaller = call->queue;
    return true;
}

static void after_passing_over(struct call *call) {
    if (call->launch.is_untimed) {
        untimed_property_remove(call);
    }
    if (call->result == UR_RESULT_SUCCESS && !is_captured(call->queue)) {
        struct work launch = work_of(call);
        summary_add_work(&launch, SAMPLING_PASSED_OVER, 0);
    }
}

static void after_command(struct call *call) {
    bool is_own = *call->event_argument == &call->own_event;
    ur_event_handle_t event = call->result == UR_RESULT_SUCCESS ? **call->event_argument : NULL;
    if (is_own) {
        *call->event_argument = NULL;
    }
    // The command has made its queue join a capture.
    if (event && is_captured(call->queue)) {
        if (is_own) {
            tracing.next->Event.pfnRelease(event);
        }
        return;
    }
    if (event && note_signal(call, event)) {
        timed_queues_count_untimed();
        return;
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
        .sampling = call->sampling,
    };
    timed_queue_add(call->queue, &command);
}

static void after_device_wait(ur_device_handle_t device) {
    for (struct timed_queue *queue = timed_queue_next(NULL); queue;
         queue = timed_queue_next(queue)) {
        if (queue->count > 0 && queue->device == device) {
            timed_queue_collect(queue);
        }
    }
}

void queue_calls_after(struct call *call) {
    struct timed_queue *queue = NULL;
    if (call->queue && call->sampling == SAMPLING_PASSED_OVER) {
        after_passing_over(call);
    } else if (call->queue) {
        after_command(call);
    } else if (call->function == UR_FUNCTION_QUEUE_CREATE) {
        after_create(call);
    } else if (call->result != UR_RESULT_SUCCESS) {
        return;
    } else if (call->function == UR_FUNCTION_QUEUE_CREATE_WITH_NATIVE_HANDLE) {
        add_native_queue(call->params);
    } else if (call->function == UR_FUNCTION_QUEUE_RETAIN) {
        queue = timed_queue_find(ARGUMENT(call, queue_retain, hQueue));
        if (queue) {
            queue->references++;
        }
    } else if (call->function == UR_FUNCTION_QUEUE_FINISH) {
        queue = timed_queue_find(ARGUMENT(call, queue_finish, hQueue));
        if (queue) {
            timed_queue_collect(queue);
        }
    } else if (call->function == UR_FUNCTION_DEVICE_WAIT_EXP) {
        after_device_wait(ARGUMENT(call, device_wait_exp, hDevice));
    } else if (call->function == UR_FUNCTION_EVENT_CREATE_EXP) {
        shared_event_add_reusable(*ARGUMENT(call, event_create_exp, phEvent),
                                  ARGUMENT(call, event_create_exp, pEventDesc)->flags &
                                      UR_EXP_EVENT_FLAG_ENABLE_PROFILING);
    } else if (call->function == UR_FUNCTION_IPC_OPEN_EVENT_HANDLE_EXP) {
        shared_event_add_reusable(*ARGUMENT(call, ipc_open_event_handle_exp, phEvent), false);
    } else if (call->function == UR_FUNCTION_EVENT_WAIT && last_used) {
        timed_queue_collect(last_used);
    }
}
