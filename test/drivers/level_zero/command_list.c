#include "test/drivers/level_zero/command_list.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct list all_lists = LIST_INITIALIZER(all_lists);

static bool waits_are_over(const struct operation *operation) {
    for (uint32_t i = 0; i < operation->wait_count; i++) {
        if (operation->waits[i]->state != EVENT_SIGNALLED) {
            return false;
        }
    }
    return true;
}

// How far ahead a list looks. Without a limit, a long chain would take quadratic time.
#define REORDER_WINDOW 32

static struct operation *choose(ze_command_list_handle_t list, bool newest) {
    struct operation *chosen = NULL;
    int position = 0;
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): complete() unlinks an operation before its free.
    LIST_FOR_EACH(link, &list->operations) {
        struct operation *operation = CONTAINER_OF(link, struct operation, link);
        bool is_replay = operation->kind == OPERATION_REPLAY;
        bool is_barrier = is_replay || operation->kind == OPERATION_BARRIER;
        bool awaits_earlier =
            (is_replay || (is_barrier && operation->wait_count == 0)) && position > 0;
        if (!operation->started && !awaits_earlier && waits_are_over(operation) &&
            (newest || chosen == NULL)) {
            chosen = operation;
        }
        if (list->in_order || is_barrier || ++position == REORDER_WINDOW) {
            break;
        }
    }
    return chosen;
}

ze_result_t operation_run(const struct operation *operation, const struct worker *worker) {
    if (operation->kind == OPERATION_LAUNCH) {
        const struct dispatch *dispatch = &operation->dispatch;
        bool is_one_group =
            memcmp(dispatch->global_size, dispatch->group_size, sizeof dispatch->group_size) == 0;
        return dispatch_run(dispatch, is_one_group ? worker->local_queue : worker->queue);
    }
    if (operation->kind == OPERATION_REPLAY) {
        return regular_list_run(operation->replayed, worker);
    }
    if (operation->kind == OPERATION_IMAGE_COPY) {
        return image_copy_run(operation, worker->queue);
    }
    if (operation->semaphore != NULL) {
        semaphore_operation_run(operation);
        return ZE_RESULT_SUCCESS;
    }
    char *to = host_address(operation->to.start);
    const char *from = host_address(operation->from.start);
    if (operation->kind == OPERATION_HINT) {
        // It changes no data, so only its duration can show that nothing waited for it.
        usleep(20000);
    } else if (operation->kind == OPERATION_FILL) {
        memcpy(to, operation->pattern, operation->pattern_size);
        for (size_t done = operation->pattern_size; done < operation->width; done *= 2) {
            memcpy(to + done, to, size_min(done, operation->width - done));
        }
    } else if (operation->kind == OPERATION_COPY) {
        for (size_t z = 0; z < operation->depth; z++) {
            for (size_t y = 0; y < operation->height; y++) {
                memmove(to + z * operation->to.slice_pitch + y * operation->to.row_pitch,
                        from + z * operation->from.slice_pitch + y * operation->from.row_pitch,
                        operation->width);
            }
        }
    }
    return ZE_RESULT_SUCCESS;
}

static void complete(ze_command_list_handle_t list, struct operation *operation,
                     ze_kernel_timestamp_data_t times) {
    for (uint32_t i = 0; i < operation->wait_count; i++) {
        operation->waits[i]->waiters--;
    }
    if (operation->signal != NULL) {
        operation->signal->state = EVENT_SIGNALLED;
        operation->signal->outcome = list->outcome;
        operation->signal->times = times;
    }
    list->last_signal = list->in_order ? operation->signal : NULL;
    list_remove(&operation->link);
    free(operation->waits);
    free(operation->early_bytes);
    free(operation);
    pthread_cond_broadcast(&driver.changed);
}

bool command_lists_linger_on(ze_event_handle_t event) {
    bool lingers = false;
    pthread_mutex_lock(&driver.lock);
    LIST_FOR_EACH(link, &all_lists) {
        lingers |= CONTAINER_OF(link, struct _ze_command_list_handle_t, link)->last_signal == event;
    }
    pthread_mutex_unlock(&driver.lock);
    return lingers;
}

static void *work(void *argument) {
    struct worker *worker = argument;
    ze_command_list_handle_t list = worker->list;
    pthread_mutex_lock(&driver.lock);
    while (!list->closing) {
        struct operation *operation = choose(list, worker != list->workers);
        if (operation == NULL) {
            pthread_cond_wait(&driver.changed, &driver.lock);
            continue;
        }
        operation->started = true;
        pthread_mutex_unlock(&driver.lock);
        ze_kernel_timestamp_data_t times = {.kernelStart = device_ticks(driver.clock_bits)};
        ze_result_t outcome = operation_run(operation, worker);
        if (operation->kind == OPERATION_LAUNCH) {
            dispatch_deinit(&operation->dispatch);
        }
        times.kernelEnd = device_ticks(driver.clock_bits);
        pthread_mutex_lock(&driver.lock);
        list->outcome = list->outcome != ZE_RESULT_SUCCESS ? list->outcome : outcome;
        complete(list, operation, times);
    }
    pthread_mutex_unlock(&driver.lock);
    return NULL;
}

static size_t worker_count(ze_command_list_handle_t list) {
    return list->in_order ? 1 : COUNT_OF(list->workers);
}

ze_result_t driver_CommandListCreateImmediate(ze_context_handle_t context,
                                              ze_device_handle_t device,
                                              const ze_command_queue_desc_t *description,
                                              ze_command_list_handle_t *made) {
    TYPED(description, COMMAND_QUEUE_DESC);
    RULE(description->ordinal < device->queue_group_count && description->index < ENGINES_PER_GROUP,
         INVALID_ARGUMENT);
    bool in_order = description->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
    RULE(!(in_order && driver.is_old), INVALID_ENUMERATION);
    ze_command_list_handle_t list = allocate(sizeof *list);
    list->context = context;
    list->device = device;
    list->group = description->ordinal;
    list->in_order = in_order;
    list_init(&list->operations);
    const cl_queue_properties locally[] = {CL_QUEUE_PROPERTIES,
                                           CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL, 0};
    for (size_t i = 0; i < worker_count(list); i++) {
        struct worker *worker = &list->workers[i];
        worker->list = list;
        worker->queue =
            clCreateCommandQueueWithProperties(driver.context, driver.device, NULL, NULL);
        worker->local_queue =
            clCreateCommandQueueWithProperties(driver.context, driver.device, locally, NULL);
        if (worker->queue == NULL || worker->local_queue == NULL ||
            pthread_create(&worker->thread, NULL, work, worker) != 0) {
            abort();
        }
    }
    context->children++;
    pthread_mutex_lock(&driver.lock);
    list_append(&all_lists, &list->link);
    pthread_mutex_unlock(&driver.lock);
    *made = list;
    return ZE_RESULT_SUCCESS;
}

static bool is_idle(ze_command_list_handle_t list) {
    return driver_CommandListHostSynchronize(list, 0) != ZE_RESULT_NOT_READY;
}

ze_result_t driver_CommandListReset(ze_command_list_handle_t list) {
    if (list->recording != NULL) {
        return regular_list_reset(list);
    }
    RULE(is_idle(list), HANDLE_OBJECT_IN_USE);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_CommandListDestroy(ze_command_list_handle_t list) {
    if (list->recording != NULL) {
        return regular_list_destroy(list);
    }
    RULE(is_idle(list), HANDLE_OBJECT_IN_USE);
    pthread_mutex_lock(&driver.lock);
    list->closing = true;
    list_remove(&list->link);
    pthread_cond_broadcast(&driver.changed);
    pthread_mutex_unlock(&driver.lock);
    for (size_t i = 0; i < worker_count(list); i++) {
        pthread_join(list->workers[i].thread, NULL);
        clReleaseCommandQueue(list->workers[i].queue);
        clReleaseCommandQueue(list->workers[i].local_queue);
    }
    list->context->children--;
    free(list);
    return ZE_RESULT_SUCCESS;
}

ze_result_t driver_CommandListHostSynchronize(ze_command_list_handle_t list, uint64_t timeout) {
    RULE(list->recording == NULL, INVALID_ARGUMENT);
    uint64_t deadline = deadline_after(timeout);
    pthread_mutex_lock(&driver.lock);
    while (!list_is_empty(&list->operations) && await_change(deadline)) {
    }
    ze_result_t result = list_is_empty(&list->operations) ? list->outcome : ZE_RESULT_NOT_READY;
    list->last_signal = result == ZE_RESULT_NOT_READY ? list->last_signal : NULL;
    pthread_mutex_unlock(&driver.lock);
    return result;
}

static bool is_reachable(ze_command_list_handle_t list, const struct operation *operation,
                         const struct region *side) {
    return side->start == NULL ||
           memory_is_reachable(list->device, side->start,
                               (operation->depth - 1) * side->slice_pitch +
                                   (operation->height - 1) * side->row_pitch + operation->width);
}

static bool is_pageable(const void *address) {
    return address != NULL && !memory_is_allocated(address) && !memory_is_mapped(address) &&
           !module_has_variable_at(address);
}

static bool lists_write_pageable_memory(void) {
    LIST_FOR_EACH(list_link, &all_lists) {
        ze_command_list_handle_t list =
            CONTAINER_OF(list_link, struct _ze_command_list_handle_t, link);
        LIST_FOR_EACH(link, &list->operations) {
            if (is_pageable(CONTAINER_OF(link, struct operation, link)->to.start)) {
                return true;
            }
        }
    }
    return false;
}

#define LARGEST_EARLY_READ 65536

// Intel's driver reads a pageable source during the call. It keeps the order of its own writes.
static void read_source_early(struct operation *copy) {
    if (copy->kind == OPERATION_COPY && copy->height * copy->depth == 1 &&
        copy->width <= LARGEST_EARLY_READ && is_pageable(copy->from.start) &&
        !lists_write_pageable_memory()) {
        copy->early_bytes = memcpy(allocate(copy->width), copy->from.start, copy->width);
        copy->from.start = copy->early_bytes;
    }
}

static ze_result_t queue_operation(ze_command_list_handle_t list, const struct operation *given,
                                   ze_event_handle_t signal, uint32_t wait_count,
                                   ze_event_handle_t *waits) {
    RULE(is_reachable(list, given, &given->to) && is_reachable(list, given, &given->from),
         INVALID_ARGUMENT);
    if (list->recording != NULL) {
        // Events in a regular list are not modelled.
        RULE(signal == NULL && wait_count == 0, UNSUPPORTED_FEATURE);
        return regular_list_add(list, given);
    }
    RULE(signal == NULL || signal->context == list->context, INVALID_SYNCHRONIZATION_OBJECT);
    RULE(signal == NULL || signal->state == EVENT_CLEAR, INVALID_SYNCHRONIZATION_OBJECT);
    for (uint32_t i = 0; i < wait_count; i++) {
        RULE(waits[i]->context == list->context, INVALID_SYNCHRONIZATION_OBJECT);
        // Only a barrier waits for the host's signal. Any other such wait would never end.
        RULE(waits[i]->state != EVENT_CLEAR ||
                 (given->kind == OPERATION_BARRIER && !waits[i]->is_counter),
             INVALID_SYNCHRONIZATION_OBJECT);
    }
    struct operation *operation = allocate(sizeof *operation);
    *operation = *given;
    read_source_early(operation);
    operation->signal = signal;
    operation->wait_count = wait_count;
    operation->waits = allocate(wait_count * sizeof *waits);
    for (uint32_t i = 0; i < wait_count; i++) {
        operation->waits[i] = waits[i];
        waits[i]->waiters++;
    }
    if (signal != NULL) {
        signal->state = EVENT_PENDING;
        signal->is_counter |= list->in_order;
        level_zero_counters.events_signalled++;
    }
    list_append(&list->operations, &operation->link);
    pthread_cond_broadcast(&driver.changed);
    return ZE_RESULT_SUCCESS;
}

ze_result_t command_list_append(ze_command_list_handle_t list, const struct operation *operation,
                                ze_event_handle_t signal, uint32_t wait_count,
                                ze_event_handle_t *waits) {
    bool one_thread_in_the_list = !atomic_exchange(&list->in_call, true);
    RULE(one_thread_in_the_list, HANDLE_OBJECT_IN_USE);
    pthread_mutex_lock(&driver.lock);
    ze_result_t result = queue_operation(list, operation, signal, wait_count, waits);
    pthread_mutex_unlock(&driver.lock);
    list->in_call = false;
    return result;
}

bool lists_use_memory(const void *start, size_t size) {
    LIST_FOR_EACH(list_link, &all_lists) {
        ze_command_list_handle_t list =
            CONTAINER_OF(list_link, struct _ze_command_list_handle_t, link);
        LIST_FOR_EACH(link, &list->operations) {
            const struct operation *operation = CONTAINER_OF(link, struct operation, link);
            if ((uintptr_t)operation->to.start - (uintptr_t)start < size ||
                (uintptr_t)operation->from.start - (uintptr_t)start < size) {
                return true;
            }
        }
    }
    return false;
}
