#include "layers/tracing/hide_timing.h"

#include "layers/tracing/print.h"
#include "layers/tracing/timed_queue.h"
#include "ur_checks.h"
#include "util/error.h"

#include <string.h>
#include <yoke/extensions.h>

#define QUERY_ARGUMENTS(params)                                                                    \
    *(params)->ppropName, *(params)->ppropSize, *(params)->ppPropValue, *(params)->ppPropSizeRet

// Returns whether there is a 32-bit answer to adjust.
static bool answer(struct call *call, ur_result_t result, const void *value, size_t size,
                   uint32_t *number) {
    call->is_answered = true;
    call->result = result;
    if (result != UR_RESULT_SUCCESS || !value || size < sizeof *number) {
        return false;
    }
    memcpy(number, value, sizeof *number);
    return true;
}

static struct timed_queue *queue_of(ur_event_handle_t event) {
    ur_queue_handle_t handle = NULL;
    if (event) {
        tracing.next->Event.pfnGetInfo(event, UR_EVENT_INFO_COMMAND_QUEUE, sizeof handle,
                                       (void *)&handle, NULL);
    }
    return timed_queue_find(handle);
}

// The layer's reference would keep an event alive that the client has released, and so hide a
// mistake from the validation layer and the adapter.
static void note_use(ur_event_handle_t event, int references_gained) {
    struct shared_event *shared = shared_event_find(event);
    struct timed_queue *holder = shared ? shared->holder : NULL;
    if (holder && shared->client_references <= 0) {
        timed_queue_release_events(holder);
    } else if (holder && references_gained != 0) {
        shared->client_references += references_gained;
    } else if (shared && shared->is_reusable &&
               atomic_fetch_add(&shared->client_references, references_gained) ==
                   -references_gained) {
        shared->is_reusable = false;
    }
}

void hide_timing_in_wait_list(uint32_t count, const ur_event_handle_t *events) {
    for (uint32_t i = 0; events && count <= LONGEST_LIST && i < count; i++) {
        note_use(events[i], 0);
    }
}

static void hide_profiling(struct call *call) {
    const ur_event_get_profiling_info_params_t *params = call->params;
    ur_event_handle_t event = *params->phEvent;
    note_use(event, 0);
    if (check_call_event_get_profiling_info(false, event, QUERY_ARGUMENTS(params)) !=
        UR_RESULT_SUCCESS) {
        return;
    }
    const struct shared_event *shared = shared_event_find(event);
    bool is_reusable = shared && shared->is_reusable;
    if (is_reusable && shared->has_own_profiling) {
        return;
    }
    const struct timed_queue *queue = is_reusable ? shared->signaller : queue_of(event);
    if (!queue || !(queue->flipped_flags & UR_QUEUE_FLAG_PROFILING_ENABLE)) {
        return;
    }
    ur_command_t type = UR_COMMAND_KERNEL_LAUNCH;
    tracing.next->Event.pfnGetInfo(event, UR_EVENT_INFO_COMMAND_TYPE, sizeof type, &type, NULL);
    if (type != UR_COMMAND_TIMESTAMP_RECORDING_EXP) {
        call->is_answered = true;
        call->result = fail(UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
                            "urEventGetProfilingInfo: the event's queue was made without "
                            "UR_QUEUE_FLAG_PROFILING_ENABLE");
    }
}

static void hide_event_reference(struct call *call) {
    const ur_event_get_info_params_t *params = call->params;
    note_use(*params->phEvent, 0);
    bool is_count = *params->ppropName == UR_EVENT_INFO_REFERENCE_COUNT;
    struct shared_event *shared = is_count ? shared_event_find(*params->phEvent) : NULL;
    struct timed_queue *holder = shared ? shared->holder : NULL;
    if (!holder) {
        return;
    }
    uint32_t count = 0;
    pthread_mutex_lock(&holder->lock);
    if (answer(call, tracing.next->Event.pfnGetInfo(*params->phEvent, QUERY_ARGUMENTS(params)),
               *params->ppPropValue, *params->ppropSize, &count)) {
        count -= shared->holder != NULL;
        memcpy(*params->ppPropValue, &count, sizeof count);
    }
    pthread_mutex_unlock(&holder->lock);
}

// Some adapters count each event among the references to its queue and its context. Only releasing
// the layer's events gives their true answer, at the price of the times of unfinished commands.
static void drop_counted_events(struct timed_queue *queue) {
    ur_queue_handle_t handle = (ur_queue_handle_t)queue->entry.key;
    if (queue->references == 0) {
        timed_queue_release_events(queue);
        return;
    }
    uint32_t count = 0;
    tracing.next->Queue.pfnGetInfo(handle, UR_QUEUE_INFO_REFERENCE_COUNT, sizeof count, &count,
                                   NULL);
    if (count == queue->references) {
        return;
    }
    timed_queue_release_events(queue);
    // Intel's OpenCL driver holds a queue's last event itself, until another command follows.
    if (atomic_exchange(&queue->last_event_is_own, false)) {
        tracing.next->Enqueue.pfnEventsWait(handle, 0, NULL, NULL);
    }
}

static void hide_from_queue(struct call *call) {
    const ur_queue_get_info_params_t *params = call->params;
    struct timed_queue *queue = timed_queue_find(*params->phQueue);
    ur_queue_flags_t flags = 0;
    if (queue && *params->ppropName == UR_QUEUE_INFO_REFERENCE_COUNT) {
        drop_counted_events(queue);
    } else if (queue && *params->ppropName == UR_QUEUE_INFO_FLAGS &&
               answer(call,
                      tracing.next->Queue.pfnGetInfo(*params->phQueue, QUERY_ARGUMENTS(params)),
                      *params->ppPropValue, *params->ppropSize, &flags)) {
        flags &= ~(queue->flipped_flags & UR_QUEUE_FLAG_PROFILING_ENABLE);
        flags |= queue->flipped_flags & UR_QUEUE_FLAG_DISCARD_EVENTS;
        memcpy(*params->ppPropValue, &flags, sizeof flags);
    }
}

static void hide_from_context(const ur_context_get_info_params_t *params) {
    if (*params->ppropName != UR_CONTEXT_INFO_REFERENCE_COUNT) {
        return;
    }
    for (struct timed_queue *queue = timed_queue_next(NULL); queue;
         queue = timed_queue_next(queue)) {
        if (queue->context == *params->phContext) {
            drop_counted_events(queue);
        }
    }
}

void hide_timing_before(struct call *call) {
    switch (call->function) {
    case UR_FUNCTION_EVENT_GET_PROFILING_INFO:
        hide_profiling(call);
        break;
    case UR_FUNCTION_EVENT_GET_INFO:
        hide_event_reference(call);
        break;
    case UR_FUNCTION_EVENT_RETAIN:
        note_use(ARGUMENT(call, event_retain, hEvent), 1);
        break;
    case UR_FUNCTION_EVENT_RELEASE:
        note_use(ARGUMENT(call, event_release, hEvent), -1);
        break;
    case UR_FUNCTION_EVENT_WAIT:
        hide_timing_in_wait_list(ARGUMENT(call, event_wait, numEvents),
                                 ARGUMENT(call, event_wait, phEventWaitList));
        break;
    case UR_FUNCTION_ADAPTER_GET_INFO:
        if (ARGUMENT(call, adapter_get_info, propName) == YOKE_ADAPTER_INFO_LIVE_OBJECTS) {
            timed_queues_release_events();
        }
        break;
    case UR_FUNCTION_QUEUE_GET_INFO:
        hide_from_queue(call);
        break;
    case UR_FUNCTION_CONTEXT_GET_INFO:
        hide_from_context(call->params);
        break;
    default:
        break;
    }
}
