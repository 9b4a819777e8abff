// Regular command lists: recorded once, and replayed on an immediate list. The rules are those of
// Intel's driver, which checks none of them but the closing:
// - Each replay rewrites the list's last jump and clears its counter, from the host. So the one
//   before must have ended.
// - A list points to the driver's records of its memory and kernels. Once one has gone, the list is
//   fit only for a reset, even if the address comes back.
// - A replay ends by stalling its engine. So it waits for all earlier appends, and all later ones
//   wait for it.
// - What a kernel follows must be resident at the replay, not at the recording.
#include "test/drivers/level_zero/command_list.h"

#include "util/array.h"

// Guarded by the driver's lock, and constant while it is running.
struct recording {
    struct list link;
    struct ARRAY_OF(struct operation) operations;
    bool is_closed;
    bool is_running;
    bool names_what_has_gone;
};

static struct list recordings = LIST_INITIALIZER(recordings);

ze_result_t driver_CommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                     const ze_command_list_desc_t *description,
                                     ze_command_list_handle_t *made) {
    TYPED(description, COMMAND_LIST_DESC);
    RULE(description->commandQueueGroupOrdinal < device->queue_group_count, INVALID_ARGUMENT);
    bool in_order = description->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
    RULE(!(in_order && driver.is_old), INVALID_ENUMERATION);
    ze_command_list_handle_t list = allocate(sizeof *list);
    list->context = context;
    list->device = device;
    list->group = description->commandQueueGroupOrdinal;
    list->in_order = in_order;
    list->recording = allocate(sizeof *list->recording);
    context->children++;
    pthread_mutex_lock(&driver.lock);
    list_append(&recordings, &list->recording->link);
    pthread_mutex_unlock(&driver.lock);
    *made = list;
    return ZE_RESULT_SUCCESS;
}

ze_result_t regular_list_add(ze_command_list_handle_t list, const struct operation *operation) {
    struct recording *recording = list->recording;
    RULE(!recording->is_closed, INVALID_ARGUMENT);
    struct operation copy = *operation;
    if (copy.kind == OPERATION_LAUNCH) {
        dispatch_detach(&copy.dispatch);
    }
    if (!ARRAY_PUSH(&recording->operations, copy)) {
        abort();
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_CommandListClose(ze_command_list_handle_t list) {
    RULE(list->recording != NULL, INVALID_ARGUMENT);
    if (level_zero_counters.refuses_recording) {
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    list->recording->is_closed = true;
    level_zero_counters.lists_recorded++;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t clear(struct recording *recording) {
    RULE(!recording->is_running, HANDLE_OBJECT_IN_USE);
    ARRAY_FOR_EACH(operation, &recording->operations) {
        if (operation->kind == OPERATION_LAUNCH) {
            dispatch_deinit(&operation->dispatch);
        }
    }
    ARRAY_DEINIT(&recording->operations);
    recording->is_closed = false;
    recording->names_what_has_gone = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t regular_list_reset(ze_command_list_handle_t list) {
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = clear(list->recording);
    pthread_mutex_unlock(&driver.lock);
    return result;
}

ze_result_t regular_list_destroy(ze_command_list_handle_t list) {
    ze_result_t result = regular_list_reset(list);
    if (result == ZE_RESULT_SUCCESS) {
        pthread_mutex_lock(&driver.lock);
        list_remove(&list->recording->link);
        pthread_mutex_unlock(&driver.lock);
        list->context->children--;
        free(list->recording);
        free(list);
    }
    return result;
}

static ze_result_t begin_replay(struct recording *recording) {
    RULE(recording->is_closed, INVALID_ARGUMENT);
    RULE(!recording->is_running, HANDLE_OBJECT_IN_USE);
    RULE(!recording->names_what_has_gone, INVALID_ARGUMENT);
    recording->is_running = true;
    return ZE_RESULT_SUCCESS;
}

static void end_replay(struct recording *recording) {
    pthread_mutex_lock(&driver.lock);
    recording->is_running = false;
    pthread_mutex_unlock(&driver.lock);
}

ze_result_t driver_CommandListImmediateAppendCommandListsExp(
    ze_command_list_handle_t list, uint32_t count, ze_command_list_handle_t *lists,
    ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits) {
    RULE(count == 1, UNSUPPORTED_SIZE); // More are not modelled.
    ze_command_list_handle_t replayed = lists[0];
    RULE(list->recording == NULL && replayed->recording != NULL, INVALID_ARGUMENT);
    RULE(replayed->context == list->context && replayed->device == list->device &&
             replayed->group == list->group,
         INVALID_COMMAND_LIST_TYPE);
    if (level_zero_counters.refuses_replays) {
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = begin_replay(replayed->recording);
    pthread_mutex_unlock(&driver.lock);
    if (result != ZE_RESULT_SUCCESS) {
        return result;
    }
    const struct operation replay = {.kind = OPERATION_REPLAY, .replayed = replayed};
    result = command_list_append(list, &replay, signal, wait_count, waits);
    if (result == ZE_RESULT_SUCCESS) {
        level_zero_counters.lists_replayed++;
    } else {
        end_replay(replayed->recording);
    }
    return result;
}

// A list that is not in order runs backwards, so that a missing flag shows.
ze_result_t regular_list_run(ze_command_list_handle_t list, const struct worker *worker) {
    struct recording *recording = list->recording;
    size_t count = recording->operations.count;
    ze_result_t result = ZE_RESULT_SUCCESS;
    for (size_t i = 0; i < count && result == ZE_RESULT_SUCCESS; i++) {
        size_t index = list->in_order ? i : count - 1 - i;
        result = operation_run(&recording->operations.items[index], worker);
    }
    end_replay(recording);
    return result;
}

static bool names(const struct operation *operation, const void *start, size_t size) {
    const void *named[] = {operation->to.start, operation->from.start, operation->dispatch.kernel,
                           operation->dispatch.first_argument};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if ((uintptr_t)named[i] - (uintptr_t)start < size) {
            return true;
        }
    }
    return false;
}

bool regular_lists_lose(const void *start, size_t size) {
    LIST_FOR_EACH(link, &recordings) {
        struct recording *recording = CONTAINER_OF(link, struct recording, link);
        ARRAY_FOR_EACH(operation, &recording->operations) {
            if (names(operation, start, size)) {
                if (recording->is_running) {
                    return false;
                }
                recording->names_what_has_gone = true;
            }
        }
    }
    return true;
}
