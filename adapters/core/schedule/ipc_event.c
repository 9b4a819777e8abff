#include "adapters/core/schedule/ipc_event.h"

#include "adapters/core/schedule/ipc_handle.h"
#include "adapters/core/schedule/ipc_signals.h"
#include "adapters/core/schedule/ipc_socket.h"
#include "adapters/core/schedule/retire.h"
#include "adapters/core/schedule/submit.h"
#include "util/descriptor.h"

#include <stdlib.h>

struct ipc_event {
    struct list link;
    ur_event_handle_t event;
    struct ipc_signals *signals;
    int file; // -1 for an event that was opened.
    uint64_t process;
    _Atomic uint64_t own_signal; // The latest that came through this handle.
    atomic_bool has_failed;
    struct retired_item retired; // Its host tasks write to the signals.
};

static struct mutex lock;
static struct list events = LIST_INITIALIZER(events);

// The file stays the caller's.
static ur_result_t attach(ur_event_handle_t event, int file) {
    struct ipc_event *ipc = calloc(1, sizeof *ipc);
    ur_result_t result =
        ipc ? ipc_add_context(event->context, &ipc->process) : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        result = ipc_signals_map(file, &ipc->signals);
    }
    if (result != UR_RESULT_SUCCESS) {
        free(ipc);
        return result;
    }
    ipc->event = event;
    ipc->file = -1;
    event->ipc = ipc;
    SCOPED_LOCK(&lock);
    list_append(&events, &ipc->link);
    return UR_RESULT_SUCCESS;
}

ur_result_t ipc_event_share(ur_event_handle_t event) {
    int file;
    TRY(ipc_signals_create_file(&file));
    ur_result_t result = attach(event, file);
    if (result == UR_RESULT_SUCCESS) {
        event->ipc->file = file;
    } else {
        close(file);
    }
    return result;
}

static void publish_failure(struct ipc_event *ipc) {
    ur_event_handle_t task = event_hold_submitted(ipc->event);
    if (task && event_status(task) == UR_EVENT_STATUS_ERROR) {
        ipc->has_failed = true;
        ipc_signals_fail(ipc->signals, ipc->process);
    }
    if (task) {
        event_drop(task);
    }
}

void ipc_events_publish_failures(void) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &events) {
        publish_failure(CONTAINER_OF(link, struct ipc_event, link));
    }
}

static void end_retirement(ur_context_handle_t context, struct retired_item *retired) {
    struct ipc_event *ipc = CONTAINER_OF(retired, struct ipc_event, retired);
    quick_lock(&context->lock);
    // A driver may still call a task for which a wait has failed.
    bool may_be_written = ipc->has_failed || retire_relies_on_driver(context);
    quick_unlock(&context->lock);
    if (!may_be_written) {
        ipc_signals_unmap(ipc->signals);
    }
    free(ipc);
}

void ipc_event_forget(ur_event_handle_t event) {
    struct ipc_event *ipc = event->ipc;
    mutex_lock(&lock);
    list_remove(&ipc->link);
    mutex_unlock(&lock);
    publish_failure(ipc);
    ipc_close_file(ipc->file);
    ipc->retired.end = end_retirement;
    retire(event->context, &ipc->retired);
}

// No backend holds a host task back, and it starts what a batched queue is holding. It writes no
// memory of the client's, so it is submitted past the count of pending tasks.
ur_result_t ipc_event_signal(ur_event_handle_t event, ur_event_handle_t barrier) {
    if (lane_is_captured(barrier->lane)) {
        return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                    "a queue that is being captured cannot signal an event that processes share");
    }
    struct ipc_event *ipc = event->ipc;
    struct command command = {.kind = COMMAND_HOST_TASK, .host_task.function = ipc_signal_finish};
    uint64_t number = ipc_signals_begin(ipc->signals, ipc->process, &command.host_task.data);
    ur_event_handle_t task;
    struct order order = {.type = event->type, .wait_count = 1, .waits = &barrier, .event = &task};
    ur_result_t result = queue_submit_folded(barrier->queue, &order, &command, 1);
    if (result != UR_RESULT_SUCCESS) {
        ipc_signal_finish(command.host_task.data);
        return result;
    }
    // The lock keeps the run and the number together when threads signal at once. The earlier run
    // ends outside it.
    ur_event_handle_t earlier = event_hold_submitted(event);
    mutex_lock(&lock);
    event_follow(event, task);
    ipc->own_signal = number;
    ipc_signals_publish(ipc->signals, number);
    mutex_unlock(&lock);
    if (earlier) {
        event_drop(earlier);
    }
    return core_event_release(task);
}

// 0 where the event's own latest run has the answer.
static uint64_t signal_of_other(ur_event_handle_t event) {
    if (event->kind != EVENT_RECORDED || !event->ipc) {
        return 0;
    }
    uint64_t latest = ipc_signals_latest(event->ipc->signals);
    return latest == event->ipc->own_signal ? 0 : latest;
}

bool ipc_event_wait_for_other(ur_event_handle_t event, ur_result_t *result) {
    uint64_t number = signal_of_other(event);
    if (number == 0) {
        return false;
    }
    enum signal_state state = ipc_signals_wait(event->ipc->signals, number);
    *result = state == SIGNAL_DONE
                  ? UR_RESULT_SUCCESS
                  : fail(UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS,
                         "the process that signalled the shared event %s before its work ended",
                         state == SIGNAL_ORPHANED ? "died" : "lost its device");
    return true;
}

bool ipc_event_status_of_other(ur_event_handle_t event, ur_event_status_t *status) {
    uint64_t number = signal_of_other(event);
    if (number == 0) {
        return false;
    }
    enum signal_state state = ipc_signals_query(event->ipc->signals, number);
    *status = state == SIGNAL_DONE      ? UR_EVENT_STATUS_COMPLETE
              : state == SIGNAL_PENDING ? UR_EVENT_STATUS_SUBMITTED
                                        : UR_EVENT_STATUS_ERROR;
    return true;
}

ur_result_t core_ipc_get_event_handle_exp(ur_event_handle_t event, void **bytes, size_t *size) {
    if (event->kind != EVENT_RECORDED || !event->ipc) {
        return fail(UR_RESULT_ERROR_INVALID_EVENT,
                    "the event was not made with UR_EXP_EVENT_FLAG_IPC_EXP");
    }
    if (event->ipc->file < 0) {
        return fail(UR_RESULT_ERROR_INVALID_EVENT,
                    "the event was opened from a handle; only its maker gives handles for it");
    }
    struct ipc_contents contents = {0};
    TRY(descriptor_duplicate(event->ipc->file, 0, &contents.ticket.file));
    TRY(ipc_handle_create(event->context, IPC_EVENT, NULL, &contents, bytes));
    *size = IPC_HANDLE_BYTES;
    return UR_RESULT_SUCCESS;
}

ur_result_t core_ipc_put_event_handle_exp(ur_context_handle_t context, void *bytes) {
    return ipc_handle_put(context, IPC_EVENT, bytes);
}

ur_result_t core_ipc_open_event_handle_exp(ur_context_handle_t context, const void *bytes,
                                           size_t size, ur_event_handle_t *handle) {
    struct ipc_contents contents;
    TRY(ipc_handle_open(IPC_EVENT, bytes, size, &contents, NULL));
    ur_event_handle_t event = reusable_event_create(context, false);
    ur_result_t result = event ? attach(event, contents.ticket.file) : fail_out_of_memory();
    close(contents.ticket.file);
    if (result == UR_RESULT_SUCCESS) {
        *handle = event;
    } else if (event) {
        core_event_release(event);
    }
    return result;
}
