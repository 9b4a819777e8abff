// Queues, and the order of their appends.
#include "adapters/level_zero/queue.h"

#include "adapters/level_zero/timestamps_watch.h"
#include "util/clock.h"

#include <stdlib.h>

// How many appends an out-of-order queue may look past, on average, for each event that it makes.
#define SCAN_CREDIT_PER_EVENT 4

static uint32_t priority_of(ur_queue_flags_t flags) {
    if (flags & UR_QUEUE_FLAG_PRIORITY_HIGH) {
        return ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH;
    }
    return flags & UR_QUEUE_FLAG_PRIORITY_LOW ? ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW
                                              : ZE_COMMAND_QUEUE_PRIORITY_NORMAL;
}

static ur_result_t open_list(struct backend_queue *queue, ur_queue_flags_t flags) {
    struct backend_device *device = queue->device;
    const ze_command_queue_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = device->queue_group_ordinal,
        .index = device->lists_made++ % device->queue_group.numQueues,
        .flags = queue->driver_keeps_order ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
        .priority = priority_of(flags),
    };
    ze_command_list_handle_t list = NULL;
    TRY(ZE(CommandListCreateImmediate, queue->context->handle, device->handle, &description,
           &list));
    queue->list = list;
    // An immediate list needs no reset, but may have one. Without it the loader's lifetime checker
    // (ZE_ENABLE_HANDLE_LIFETIME) takes the list for closed, and refuses every append.
    return ZE(CommandListReset, list);
}

ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **queue) {
    TRY(context_open(context));
    TRY(residency_add_device(context, device));
    struct backend_queue *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    made->context = context;
    made->device = device;
    made->in_order = !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    made->driver_keeps_order = made->in_order && device->driver->has_api_1_7;
    made->profiling = flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
    list_init(&made->unfinished);

    ur_result_t result = event_store_borrow(context, &made->store);
    if (result == UR_RESULT_SUCCESS) {
        result = open_list(made, flags);
    }
    if (result != UR_RESULT_SUCCESS) {
        backend_queue_destroy(made);
        return result;
    }
    *queue = made;
    return UR_RESULT_SUCCESS;
}

// The append has ended, or never began.
static void let_go(struct backend_queue *queue, struct backend_event *event) {
    atomic_store_explicit(&event->ended, true, memory_order_release);
    wait_list_clear(&event->waits);
    if (event->staging != NULL) {
        backend_free(queue->context, &(struct memory_block){.pointer = event->staging});
        event->staging = NULL;
    }
    backend_event_release(event);
}

static void retire(struct backend_queue *queue, struct backend_event *event) {
    list_remove(&event->link);
    let_go(queue, event);
}

// Retires ended appends, oldest first, and gives up after passing `patience` unfinished ones.
// Returns how many it passed.
static uint32_t retire_ended(struct backend_queue *queue, uint32_t patience) {
    ASSERT_LOCKED(&queue->lock);
    uint32_t passed = 0;
    LIST_FOR_EACH(link, &queue->unfinished) {
        struct backend_event *event = CONTAINER_OF(link, struct backend_event, link);
        if (event_has_ended(event)) {
            retire(queue, event);
        } else if (passed++ == patience) {
            return patience;
        }
    }
    return passed;
}

static ur_result_t take_event(struct backend_queue *queue, struct backend_event **event) {
    if (!event_store_has_spare(queue->store, queue->timing)) {
        // Out of order, one long append must not keep the events behind it from reuse, nor must a
        // long backlog be asked about again and again.
        if (!queue->in_order) {
            queue->scan_credit += queue->scan_credit < UINT16_MAX ? SCAN_CREDIT_PER_EVENT : 0;
        }
        queue->scan_credit -= retire_ended(queue, queue->scan_credit);
    }
    return event_store_take(queue->store, queue->timing, event);
}

ur_result_t queue_wait_for(struct backend_queue *queue, struct backend_event *event) {
    ASSERT_LOCKED(&queue->lock);
    if (atomic_load_explicit(&event->ended, memory_order_acquire) ||
        (queue->in_order && event->store == queue->store)) {
        return UR_RESULT_SUCCESS;
    }
    return wait_list_add(&queue->waits, event);
}

ur_result_t queue_begin_append(struct backend_queue *queue, bool needs_event,
                               struct append *append) {
    ASSERT_LOCKED(&queue->lock);
    *append = (struct append){0};
    // An append that waits needs an event too, to tell when those that it waits for are free.
    if (queue->driver_keeps_order && !needs_event && queue->waits.events.count == 0 &&
        (!queue->timing || queue->first_timed != NULL)) {
        return UR_RESULT_SUCCESS;
    }
    if (queue->follows_latest && queue->latest != NULL && !atomic_load(&queue->latest->ended)) {
        TRY(wait_list_add(&queue->waits, queue->latest));
    }
    struct backend_event *event = NULL;
    TRY(take_event(queue, &event));
    struct wait_list empty = event->waits;
    event->waits = queue->waits;
    queue->waits = empty;
    event->device = queue->device;
    append->event = event;
    uint32_t count = (uint32_t)event->waits.handles.count;
    append->ordering =
        (struct ordering){event->handle, count, count > 0 ? event->waits.handles.items : NULL};
    return UR_RESULT_SUCCESS;
}

ur_result_t queue_end_append(struct backend_queue *queue, const struct append *append,
                             ur_result_t result) {
    ASSERT_LOCKED(&queue->lock);
    struct backend_event *event = append->event;
    if (result != UR_RESULT_SUCCESS) {
        if (event != NULL) {
            let_go(queue, event);
        }
        return result;
    }
    if (event != NULL) {
        list_append(&queue->unfinished, &event->link);
    }
    if (queue->timing && queue->first_timed == NULL) {
        event_replace(&queue->first_timed, event);
    }
    event_replace(&queue->latest, event);
    queue->latest_covers_all = queue->in_order && event != NULL;
    queue->follows_latest = !queue->driver_keeps_order;
    queue->ever_used = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t queue_append_marker(struct backend_queue *queue, bool needs_event) {
    struct append append;
    TRY(queue_begin_append(queue, needs_event, &append));
    const struct ordering *ordering = &append.ordering;
    TRY(queue_end_append(queue, &append,
                         ZE(CommandListAppendBarrier, queue->list, ordering->signal,
                            ordering->wait_count, ordering->waits)));
    // A barrier waits for its wait list alone, or else for all earlier appends.
    queue->latest_covers_all |= ordering->wait_count == 0 && append.event != NULL;
    return UR_RESULT_SUCCESS;
}

// Only a barrier with no wait list covers what the client appended.
static ur_result_t append_full_barrier(struct backend_queue *queue) {
    queue->follows_latest = false;
    return queue_append_marker(queue, true);
}

static bool keeps_order_by_events(const struct backend_queue *queue) {
    return queue->in_order && !queue->driver_keeps_order;
}

// Leaves the queue as the next submission expects it, also after a failure.
static void end_submission(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    wait_list_clear(&queue->waits);
    event_replace(&queue->first_timed, NULL);
    queue->timing = false;
    queue->follows_latest = keeps_order_by_events(queue);
}

static ur_result_t append_submission(struct backend_queue *queue,
                                     const struct submission *submission, bool wants_event,
                                     bool timed) {
    size_t count = submission->command_count;
    bool ends_in_marker = count == 0 || submission->before_all;
    if (queue->is_exposed && keeps_order_by_events(queue)) {
        TRY(append_full_barrier(queue));
    } else if (submission->after_all && (count > 0 || submission->wait_count > 0)) {
        TRY(queue_append_marker(queue, false));
    }
    queue->timing = timed;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        TRY(queue_wait_for(queue, submission->waits[i]));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(queue_append_command(queue, &submission->commands[i],
                                 wants_event && !ends_in_marker && i + 1 == count));
    }
    return ends_in_marker ? queue_append_marker(queue, wants_event) : UR_RESULT_SUCCESS;
}

ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                           struct backend_event **event) {
    if (submission->only_observes && queue->is_exposed && queue->device->driver->has_api_1_7) {
        return event_observe_list(queue->list, &queue->observations, event);
    }
    bool timed = event != NULL && (submission->timed || queue->profiling);
    if (timed) {
        TRY(timestamps_watch_queue(queue));
    }
    uint64_t submit_time = timed ? clock_now() : 0;
    mutex_lock(&queue->lock);
    ur_result_t result = append_submission(queue, submission, event != NULL, timed);
    if (result == UR_RESULT_SUCCESS && event != NULL) {
        struct backend_event *last = event_hold(queue->latest);
        last->submit_time = submit_time;
        last->is_marker = submission->command_count == 0;
        if (queue->first_timed != last) {
            event_replace(&last->first, queue->first_timed);
        }
        *event = last;
    }
    end_submission(queue);
    mutex_unlock(&queue->lock);
    return result;
}

// zeCommandListHostSynchronize would also wait for what other threads append meanwhile.
ur_result_t backend_queue_finish(struct backend_queue *queue) {
    ur_result_t result = UR_RESULT_SUCCESS;
    mutex_lock(&queue->lock);
    if (queue->is_exposed || (queue->ever_used && !queue->latest_covers_all)) {
        result = append_full_barrier(queue);
        end_submission(queue);
    }
    struct backend_event *last = NULL;
    event_replace(&last, result == UR_RESULT_SUCCESS ? queue->latest : NULL);
    mutex_unlock(&queue->lock);
    if (last == NULL) {
        return result;
    }
    result = backend_event_wait(last);

    mutex_lock(&queue->lock);
    retire_ended(queue, 0);
    if (result == UR_RESULT_SUCCESS && queue->device->driver->has_api_1_7 &&
        queue->latest == last) {
        // Only now does the driver print what kernels without an event wrote, and drop what it kept
        // for them. The list is idle, unless the client has appended to it.
        ze_result_t idle =
            ze.CommandListHostSynchronize(queue->list, queue->is_exposed ? 0 : UINT64_MAX);
        if (idle != ZE_RESULT_NOT_READY) {
            result = library_check("zeCommandListHostSynchronize", idle);
        }
    }
    mutex_unlock(&queue->lock);
    backend_event_release(last);
    return result;
}

ur_result_t queue_expose(struct backend_queue *queue) {
    mutex_lock(&queue->lock);
    ur_result_t result = queue->ever_used && keeps_order_by_events(queue)
                             ? append_full_barrier(queue)
                             : UR_RESULT_SUCCESS;
    end_submission(queue);
    queue->is_exposed = true;
    mutex_unlock(&queue->lock);
    return result;
}

void queue_drain(struct backend_queue *queue) {
    if (queue->next_helper != NULL) {
        queue_drain(queue->next_helper);
    }
    LIST_FOR_EACH(link, &queue->unfinished) {
        struct backend_event *event = CONTAINER_OF(link, struct backend_event, link);
        if (!atomic_load(&event->ended)) {
            ze.EventHostSynchronize(event->handle, UINT64_MAX);
        }
        retire(queue, event);
    }
}

void backend_queue_destroy(struct backend_queue *queue) {
    timestamps_forget_queue(queue);
    // The work has ended, but markers that core never saw may trail behind it.
    queue_drain(queue);
    if (queue->next_helper != NULL) {
        backend_queue_destroy(queue->next_helper);
    }
    if (queue->list != NULL && !queue->is_borrowed) {
        ze.CommandListDestroy(queue->list);
    }
    event_replace(&queue->latest, NULL);
    event_replace(&queue->cooperative, NULL);
    wait_list_deinit(&queue->waits);
    if (queue->barrier.pointer != NULL) {
        backend_free(queue->context, &queue->barrier);
    }
    if (queue->store != NULL) {
        event_store_return(queue->store);
    }
    free(queue);
}
