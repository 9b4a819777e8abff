// The order of a queue's appends, and the events that keep it.
#include "adapters/level_zero/queue.h"

// How many appends an out-of-order queue may look past, on average, for each event that it makes.
#define SCAN_CREDIT_PER_EVENT 4
// How far back a chain of unfinished appends is traced.
#define LONGEST_TRACE 64

// The append has ended, or never began.
static void let_go(struct backend_queue *queue, struct backend_event *event) {
    atomic_store_explicit(&event->ended, true, memory_order_release);
    wait_list_clear(&event->waits);
    if (event->staging != NULL) {
        backend_free(queue->context, &(struct memory_block){.pointer = event->staging});
        event->staging = NULL;
    }
    if (event->semaphore != NULL) {
        ze.DeviceReleaseExternalSemaphoreExt(event->semaphore);
        event->semaphore = NULL;
    }
    backend_event_release(event);
}

// Intel's in-order list may itself wait for an append's event before it goes on, and would wait for
// good if that were reset first. The end of a later append shows that it has gone on.
static void retire(struct backend_queue *queue, struct backend_event *event) {
    list_remove(&event->link);
    if (queue->driver_keeps_order) {
        event_replace(&queue->last_retired, event);
    }
    let_go(queue, event);
}

uint32_t queue_retire_ended(struct backend_queue *queue, uint32_t patience) {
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

ur_result_t queue_take_event(struct backend_queue *queue, struct backend_event **event) {
    ASSERT_LOCKED(&queue->lock);
    enum event_use use = queue->timing ? EVENT_FOR_TIMING : EVENT_FOR_ORDER;
    if (!event_store_has_spare(queue->store, use)) {
        // Out of order, one long append must not keep the events behind it from reuse, nor must a
        // long backlog be asked about again and again.
        if (!queue->in_order) {
            queue->scan_credit += queue->scan_credit < UINT16_MAX ? SCAN_CREDIT_PER_EVENT : 0;
        }
        queue->scan_credit -= queue_retire_ended(queue, queue->scan_credit);
    }
    return event_store_take(queue->store, use, event);
}

ur_result_t queue_wait_for(struct backend_queue *queue, struct backend_event *event) {
    ASSERT_LOCKED(&queue->lock);
    if (atomic_load_explicit(&event->ended, memory_order_acquire) ||
        (queue->in_order && event->store == queue->store)) {
        return UR_RESULT_SUCCESS;
    }
    return wait_list_add(&queue->waits, event);
}

static bool is_among(const struct backend_event *event, const struct wait_list *waits) {
    ARRAY_FOR_EACH(wait, &waits->events) {
        if (*wait == event) {
            return true;
        }
    }
    return false;
}

bool queue_next_follows_all(struct backend_queue *queue) {
    if (queue->in_order) {
        return true;
    }
    queue_retire_ended(queue, 0);
    const struct wait_list *waits = &queue->waits;
    uint32_t traced = 0;
    for (struct list *link = queue->unfinished.previous; link != &queue->unfinished;
         link = link->previous) {
        struct backend_event *event = CONTAINER_OF(link, struct backend_event, link);
        if (++traced > LONGEST_TRACE) {
            return false;
        }
        if (is_among(event, waits) || (queue->follows_latest && event == queue->latest)) {
            waits = &event->waits;
        } else if (!event_has_ended(event)) {
            return false;
        }
    }
    return true;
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
    struct backend_event *event = queue->promised;
    queue->promised = NULL;
    if (event == NULL) {
        TRY(queue_take_event(queue, &event));
    }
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

void queue_drain(struct backend_queue *queue) {
    if (queue->next_copier != NULL) {
        queue_drain(queue->next_copier);
    }
    LIST_FOR_EACH(link, &queue->unfinished) {
        struct backend_event *event = CONTAINER_OF(link, struct backend_event, link);
        if (!atomic_load(&event->ended)) {
            ze.EventHostSynchronize(event->handle, UINT64_MAX);
        }
        retire(queue, event);
    }
}
