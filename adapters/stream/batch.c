#include "adapters/stream/batch.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/graph_cache.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "util/mutex.h"
#include "util/neighbours.h"
#include "util/settings.h"
#include "util/thread.h"

#include <stdlib.h>
#include <time.h>

// Past this length, a batch ends at the next launch of its leader.
#define ENOUGH_LAUNCHES 32
// A batch that the timer sees twice is started, so none waits for two ticks.
#define TICK_NANOSECONDS 500000

static const char action[] = "starting a batch of launches";

struct batch {
    struct backend_queue *queue;
    pthread_t timer;
    atomic_int failure;

    struct mutex lock; // Guards the rest.
    pthread_cond_t wake;
    bool timer_is_asleep;
    bool is_closing;
    uint64_t number; // How many batches have begun.
    // The function that batches begin with. Cutting a loop there gives the same batches each time,
    // wherever a wait or the timer has cut it before.
    uint64_t leader;
    struct queue_stream *stream;
    struct backend_event *event; // Null unless a deferred launch wanted one.
    struct sequence deferred;
    struct graph_cache graphs;
};

static void start_deferred(struct batch *batch) {
    ASSERT_LOCKED(&batch->lock);
    if (batch->deferred.count == 0) {
        return;
    }
    struct queue_stream *stream = batch->stream;
    struct backend_event *event = batch->event;
    int status = device_activate(stream->device);
    if (status == DRIVER_SUCCESS) {
        status = graph_cache_run(&batch->graphs, &batch->deferred, stream->handle);
    }
    if (status == DRIVER_SUCCESS && event != NULL) {
        status = driver.event_record(event->end, stream->handle);
    }
    // As in stream_settle, waits at exit must get past a driver that has shut down.
    status = status == DRIVER_SHUT_DOWN ? DRIVER_SUCCESS : status;
    if (status != DRIVER_SUCCESS) {
        batch->failure = status;
    }
    atomic_store_explicit(&stream->submitted, stream_tail(stream) + 1, memory_order_release);
    if (event != NULL) {
        event->failure = status;
        atomic_store_explicit(&event->is_deferred, false, memory_order_release);
        backend_event_release(event);
    }
    batch->event = NULL;
    sequence_clear(&batch->deferred);
}

static void *keep_time(void *argument) {
    struct batch *batch = argument;
    mutex_lock(&batch->lock);
    while (!batch->is_closing) {
        if (batch->timer_is_asleep) {
            mutex_wait(&batch->lock, &batch->wake);
            continue;
        }
        uint64_t seen = batch->number;
        mutex_unlock(&batch->lock);
        nanosleep(&(struct timespec){.tv_nsec = TICK_NANOSECONDS}, NULL);
        mutex_lock(&batch->lock);
        if (batch->number == seen) {
            start_deferred(batch);
            batch->timer_is_asleep = true;
        }
    }
    mutex_unlock(&batch->lock);
    return NULL;
}

static bool is_wanted(ur_queue_flags_t flags) {
    // A client orders its own work with the default stream's, unseen.
    ur_queue_flags_t excluded = UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE |
                                UR_QUEUE_FLAG_USE_DEFAULT_STREAM |
                                UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
    return !(flags & excluded) &&
           ((flags & UR_QUEUE_FLAG_SUBMISSION_BATCHED) || setting_boolean(SETTING_YOKE_BATCH));
}

ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags,
                         struct batch **created) {
    if (!is_wanted(flags) || !graph_cache_is_possible()) {
        return UR_RESULT_SUCCESS;
    }
    struct batch *batch = calloc(1, sizeof *batch);
    if (batch == NULL) {
        return fail_out_of_memory();
    }
    batch->queue = queue;
    batch->timer_is_asleep = true;
    pthread_cond_init(&batch->wake, NULL);
    if (thread_start(&batch->timer, keep_time, batch, "yoke-batch") != 0) {
        free(batch);
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a batched queue's thread");
    }
    *created = batch;
    return UR_RESULT_SUCCESS;
}

void batch_destroy(struct batch *batch) {
    mutex_lock(&batch->lock);
    batch->is_closing = true;
    pthread_cond_signal(&batch->wake);
    mutex_unlock(&batch->lock);
    pthread_join(batch->timer, NULL);
    graph_cache_deinit(&batch->graphs);
    free(batch);
}

static bool is_lone_launch(const struct submission *submission) {
    return submission->command_count == 1 && submission->commands->kind == COMMAND_LAUNCH &&
           !submission->timed && !submission->after_all && !submission->before_all;
}

// On an out-of-order queue, a launch that does not follow the batch is left free to overlap it.
static bool continues_deferred(const struct batch *batch, const struct submission *submission) {
    bool follows = batch->queue->stream_limit == 1;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        const struct backend_event *wait = submission->waits[i];
        if (wait->stream != batch->stream && !stream_has_finished(wait->stream, wait->position)) {
            return false;
        }
        follows |= wait == batch->event;
    }
    return follows;
}

static ur_result_t begin(struct batch *batch, const struct submission *submission) {
    ASSERT_LOCKED(&batch->lock);
    struct backend_queue *queue = batch->queue;
    batch->stream = queue->streams;
    if (queue->stream_limit > 1) {
        TRY(order_choose_stream(queue, submission, &batch->stream));
    }
    TRY(order_wait(queue, batch->stream, submission));
    batch->number++;
    if (batch->timer_is_asleep) {
        batch->timer_is_asleep = false;
        pthread_cond_signal(&batch->wake);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t share_event(struct batch *batch, struct backend_event **wanted) {
    ASSERT_LOCKED(&batch->lock);
    if (batch->event == NULL) {
        struct backend_event *event;
        TRY(spare_events_take(&batch->queue->untimed_events, batch->stream->device, false, &event));
        event->batch = batch;
        event->stream = batch->stream;
        event->position = stream_tail(batch->stream) + 1;
        atomic_store_explicit(&event->is_deferred, true, memory_order_relaxed);
        atomic_store_explicit(&event->sharers, 1, memory_order_relaxed);
        batch->event = event;
    }
    atomic_fetch_add_explicit(&batch->event->sharers, 1, memory_order_relaxed);
    *wanted = batch->event;
    return UR_RESULT_SUCCESS;
}

static ur_result_t defer(struct batch *batch, const struct submission *submission,
                         const struct step *step, struct backend_event **wanted) {
    ASSERT_LOCKED(&batch->lock);
    const struct launch *launch = &submission->commands->launch;
    if (!sequence_has_room(&batch->deferred, launch)) {
        batch->leader = step->identity;
        start_deferred(batch);
    } else if (!continues_deferred(batch, submission) ||
               (batch->deferred.count >= ENOUGH_LAUNCHES && step->identity == batch->leader)) {
        start_deferred(batch);
    }
    TRY(driver_result(batch->queue->device, batch->failure, action));
    if (batch->deferred.count == 0) {
        TRY(begin(batch, submission));
    }
    if (wanted != NULL) {
        TRY(share_event(batch, wanted));
    }
    sequence_append(&batch->deferred, step, launch);
    return UR_RESULT_SUCCESS;
}

__attribute__((noinline)) ur_result_t batch_offer(struct batch *batch,
                                                  const struct submission *submission,
                                                  struct backend_event **wanted, bool *is_taken) {
    struct step step;
    // A neighbour that waits for the device expects every launch to have reached the driver.
    *is_taken = is_lone_launch(submission) && !neighbours_are_present() &&
                launch_describe(&submission->commands->launch, &step.kernel, &step.identity);
    if (!*is_taken) {
        batch_flush(batch);
        // Markers pass, because core counts on them to see a queue's progress.
        return submission->command_count == 0
                   ? UR_RESULT_SUCCESS
                   : driver_result(batch->queue->device, batch->failure, action);
    }
    mutex_lock(&batch->lock);
    ur_result_t result = defer(batch, submission, &step, wanted);
    mutex_unlock(&batch->lock);
    return result;
}

void batch_flush(struct batch *batch) {
    SCOPED_LOCK(&batch->lock);
    start_deferred(batch);
}

ur_result_t batch_report(struct batch *batch) {
    return driver_result(batch->queue->device, atomic_exchange(&batch->failure, 0), action);
}

ur_result_t batch_start_event(struct backend_event *event) {
    if (atomic_load_explicit(&event->is_deferred, memory_order_acquire)) {
        batch_flush(event->batch);
    }
    return driver_result(event->stream->device, event->failure, action);
}
