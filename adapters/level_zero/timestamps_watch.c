#include "adapters/level_zero/timestamps_watch.h"

#include "util/clock.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/thread.h"

#include <stdlib.h>
#include <string.h>

#define LOOKS_IN_A_HORIZON 4
#define RETRY_NANOSECONDS 1000000
#define SECOND 1000000000

// Guards all below, and each queue's `watch`.
static struct mutex lock;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static struct list queues = LIST_INITIALIZER(queues);
static uint64_t wake_time = UINT64_MAX;
static bool has_thread;
static atomic_bool is_exiting;

// Not event_has_ended(), which would remember the answer for an event that the client may reset.
static bool waits_for_unfinished(const struct backend_event *event) {
    for (uint32_t i = 0; i < event->waits.events.count; i++) {
        if (!atomic_load(&event->waits.events.items[i]->ended) &&
            ze.EventQueryStatus(event->waits.handles.items[i]) == ZE_RESULT_NOT_READY) {
            return true;
        }
    }
    return false;
}

// `now` precedes every question.
static void look_at_appends(struct backend_queue *queue, uint64_t now) {
    ASSERT_LOCKED(&queue->lock);
    bool is_held_up = false;
    LIST_FOR_EACH(link, &queue->unfinished) {
        struct backend_event *event = CONTAINER_OF(link, struct backend_event, link);
        if (is_held_up || (!atomic_load(&event->ended) && waits_for_unfinished(event))) {
            atomic_store(&event->unstarted_time, now);
            atomic_store(&event->unfinished_time, now);
            is_held_up = queue->in_order;
        } else {
            is_held_up = !event_has_ended(event) && queue->in_order;
        }
    }
}

static uint64_t next_look(const struct backend_queue *queue, uint64_t now) {
    return now + device_clock_horizon(&queue->device->clock) / LOOKS_IN_A_HORIZON;
}

// Returns when to come again.
static uint64_t look_at_queues(void) {
    ASSERT_LOCKED(&lock);
    uint64_t soonest = UINT64_MAX;
    LIST_FOR_EACH(link, &queues) {
        struct backend_queue *queue = CONTAINER_OF(link, struct backend_queue, watch.link);
        uint64_t now = clock_now();
        if (now >= queue->watch.due && mutex_try_lock(&queue->lock)) {
            look_at_appends(queue, now);
            mutex_unlock(&queue->lock);
            queue->watch.due = next_look(queue, now);
        }
        soonest = size_min(soonest, size_max(queue->watch.due, now + RETRY_NANOSECONDS));
    }
    return soonest;
}

static void *watch(void *unused) {
    SCOPED_LOCK(&lock);
    while (!is_exiting) {
        wake_time = look_at_queues();
        struct timespec until = {(time_t)(wake_time / SECOND), (long)(wake_time % SECOND)};
        mutex_wait_until(&lock, &woken, &until);
    }
    return unused;
}

// Runs before the driver's own exit handlers, which were registered earlier.
static void stop_watching(void) {
    if (!atomic_exchange(&is_exiting, true)) {
        mutex_lock(&lock);
        mutex_unlock(&lock);
    }
}

// A child has no thread to wait for, and the lock may have been taken.
static void note_fork(void) {
    is_exiting = true;
}

static ur_result_t start_thread(void) {
    ASSERT_LOCKED(&lock);
    if (atexit(stop_watching) != 0 || pthread_atfork(NULL, NULL, note_fork) != 0) {
        return fail_out_of_memory();
    }
    pthread_t thread;
    int error = thread_start(&thread, watch, NULL, "yoke-timestamps");
    if (error != 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a thread for profiling: %s",
                    strerror(error));
    }
    pthread_detach(thread);
    has_thread = true;
    return UR_RESULT_SUCCESS;
}

ur_result_t timestamps_watch_queue(struct backend_queue *queue) {
    if (queue->watch.is_on) {
        return UR_RESULT_SUCCESS;
    }
    SCOPED_LOCK(&lock);
    TRY(has_thread ? UR_RESULT_SUCCESS : start_thread());
    queue->watch.is_on = true;
    queue->watch.due = next_look(queue, clock_now());
    list_append(&queues, &queue->watch.link);
    if (queue->watch.due < wake_time) {
        pthread_cond_signal(&woken);
    }
    return UR_RESULT_SUCCESS;
}

void timestamps_forget_queue(struct backend_queue *queue) {
    if (queue->watch.is_on) {
        SCOPED_LOCK(&lock);
        list_remove(&queue->watch.link);
    }
}
