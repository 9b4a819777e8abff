#include "adapters/stream/batch.h"

#include "adapters/stream/batch_timer.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/graph_cache.h"
#include "adapters/stream/launch.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "adapters/stream/stream_choice.h"
#include "util/neighbours.h"
#include "util/settings.h"

#include <stdlib.h>

static const char action[] = "starting a batch of launches";

struct held_launches {
    struct sequence sequence;
    struct backend_event *events[PIECE_MAX_LAUNCHES]; // Null where none was wanted.
    struct graph_cache graphs;
};

struct batch {
    struct backend_queue *queue;
    atomic_int failure;
    atomic_bool is_holding;
    atomic_bool was_late; // The alarm has started the batch.

    // The submitting thread's.
    struct loop_finder finder;
    struct queue_stream *stream; // Of the batch.
    uint64_t last_position;      // Of the latest launch on the queue's last stream, or 0.

    struct mutex lock; // Guards the rest.
    struct alarm alarm;
    struct held_launches *held; // Made for the first batch.
};

static void publish(struct backend_event *event, int status) {
    event->failure = status;
    atomic_store_explicit(&event->is_deferred, false, memory_order_release);
    backend_event_release(event);
}

// The batch is cut after each launch whose event somebody still has, so that no event waits for a
// later launch. Gives the length of the longest cut.
static uint32_t start_held(struct batch *batch) {
    ASSERT_LOCKED(&batch->lock);
    if (!batch->is_holding) {
        return 0;
    }
    struct held_launches *held = batch->held;
    struct driver_stream *stream = batch->stream->handle;
    uint32_t count = held->sequence.count;
    uint32_t longest = 0;
    int status = device_activate(batch->stream->device);
    for (uint32_t first = 0, end = 1; end <= count && status == DRIVER_SUCCESS; end++) {
        const struct backend_event *event = held->events[end - 1];
        bool is_wanted = event != NULL && event->owners > 1;
        if (is_wanted || end == count) {
            struct steps cut = {held->sequence.steps + first, end - first};
            status = graph_cache_run(&held->graphs, cut, stream);
            longest = cut.count > longest ? cut.count : longest;
            first = end;
        }
        if (is_wanted && status == DRIVER_SUCCESS) {
            status = driver.event_record(event->end, stream);
        }
    }
    // As in stream_settle, waits at exit must get past a driver that has shut down.
    status = status == DRIVER_SHUT_DOWN ? DRIVER_SUCCESS : status;
    if (status != DRIVER_SUCCESS) {
        batch->failure = status;
    }
    stream_advance(batch->stream, count);
    for (uint32_t i = 0; i < count; i++) {
        if (held->events[i] != NULL) {
            publish(held->events[i], status);
        }
    }
    sequence_clear(&held->sequence);
    batch->alarm.is_set = false;
    batch->is_holding = false;
    return longest;
}

static void start_late(struct alarm *alarm) {
    struct batch *batch = CONTAINER_OF(alarm, struct batch, alarm);
    batch->was_late = true;
    start_held(batch);
}

static bool is_wanted(ur_queue_flags_t flags) {
    // A client orders its own work with the default stream's, unseen.
    ur_queue_flags_t excluded = UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE |
                                UR_QUEUE_FLAG_USE_DEFAULT_STREAM |
                                UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
    return !(flags & excluded) &&
           ((flags & UR_QUEUE_FLAG_SUBMISSION_BATCHED) || setting_boolean(SETTING_YOKE_BATCH));
}

ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags) {
    if (!is_wanted(flags) || !graph_cache_is_possible()) {
        return UR_RESULT_SUCCESS;
    }
    struct batch *batch = queue->batch = calloc(1, sizeof *batch);
    if (batch == NULL) {
        return fail_out_of_memory();
    }
    batch->queue = queue;
    batch->alarm = (struct alarm){.lock = &batch->lock, .ring = start_late};
    return UR_RESULT_SUCCESS;
}

void batch_destroy(struct batch *batch) {
    alarm_deinit(&batch->alarm);
    if (batch->held != NULL) {
        graph_cache_deinit(&batch->held->graphs);
    }
    loop_finder_deinit(&batch->finder);
    free(batch->held);
    free(batch);
}

static bool is_lone_launch(const struct submission *submission) {
    return submission->command_count == 1 && submission->commands->kind == COMMAND_LAUNCH &&
           !submission->timed && !submission->after_all && !submission->before_all;
}

// Whether the launch waits for the previous one, which nobody has seen end, and for nothing that
// this one does not follow.
static bool follows_previous(const struct batch *batch, const struct submission *submission) {
    const struct queue_stream *stream = batch->queue->last_stream;
    bool follows = batch->queue->stream_limit == 1;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        const struct backend_event *wait = submission->waits[i];
        if (wait->stream != stream && !stream_has_finished(wait->stream, wait->position)) {
            return false;
        }
        follows |= wait->stream == stream && wait->position == batch->last_position;
    }
    return follows && !stream_has_finished(stream, batch->last_position);
}

// Leaves the batch empty where it cannot be held.
static ur_result_t begin(struct batch *batch, const struct submission *submission) {
    ASSERT_LOCKED(&batch->lock);
    struct backend_queue *queue = batch->queue;
    batch->held = batch->held != NULL ? batch->held : calloc(1, sizeof *batch->held);
    if (batch->held == NULL) {
        return UR_RESULT_SUCCESS;
    }
    batch->stream = queue->streams;
    if (queue->stream_limit > 1) {
        TRY(stream_choose(queue, submission, &batch->stream));
    }
    TRY(order_wait(queue, batch->stream, submission));
    batch->is_holding = alarm_set(&batch->alarm);
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_launch(struct batch *batch, const struct submission *submission,
                              const struct step *step, struct backend_event **wanted) {
    ASSERT_LOCKED(&batch->lock);
    struct sequence *sequence = &batch->held->sequence;
    struct backend_event *event = NULL;
    batch->last_position = stream_tail(batch->stream) + sequence->count + 1;
    if (wanted != NULL) {
        TRY(spare_events_take(&batch->queue->untimed_events, batch->stream->device, false, &event));
        event->batch = batch;
        event->stream = batch->stream;
        event->position = batch->last_position;
        atomic_store_explicit(&event->is_deferred, true, memory_order_relaxed);
        atomic_store_explicit(&event->owners, 2, memory_order_relaxed);
        *wanted = event;
    }
    batch->held->events[sequence->count] = event;
    sequence_append(sequence, step, &submission->commands->launch);
    return UR_RESULT_SUCCESS;
}

static ur_result_t hold(struct batch *batch, const struct submission *submission,
                        const struct step *step, enum outlook outlook,
                        struct backend_event **wanted, bool *is_taken) {
    SCOPED_LOCK(&batch->lock);
    if (batch->is_holding &&
        (batch->finder.current.count == 1 ||
         !sequence_has_room(&batch->held->sequence, &submission->commands->launch))) {
        start_held(batch);
    }
    TRY(driver_result(batch->queue->device, batch->failure, action));
    if (!batch->is_holding) {
        TRY(begin(batch, submission));
    }
    if (batch->is_holding) {
        TRY(add_launch(batch, submission, step, wanted));
        *is_taken = true;
    }
    if (outlook == LAUNCH_ENDS_PIECE) {
        loop_finder_note(&batch->finder, start_held(batch) >= GRAPH_MIN_LAUNCHES
                                             ? HOLD_HAS_PAID
                                             : HOLD_WAS_USELESS);
    }
    return UR_RESULT_SUCCESS;
}

__attribute__((noinline)) ur_result_t batch_offer(struct batch *batch,
                                                  const struct submission *submission,
                                                  struct backend_event **wanted, bool *is_taken) {
    if (batch->was_late && atomic_exchange(&batch->was_late, false)) {
        loop_finder_note(&batch->finder, HOLD_WAS_LATE);
    }
    struct step step;
    bool is_launch = is_lone_launch(submission) &&
                     launch_describe(&submission->commands->launch, &step.kernel, &step.identity);
    enum outlook outlook = is_launch ? loop_finder_add(&batch->finder, (uint32_t)step.identity,
                                                       follows_previous(batch, submission))
                                     : LAUNCH_IS_UNFORESEEN;
    *is_taken = false;
    // A neighbour that waits for the device expects every launch to have reached the driver.
    if (outlook != LAUNCH_IS_UNFORESEEN && !neighbours_are_present()) {
        return hold(batch, submission, &step, outlook, wanted, is_taken);
    }
    batch_flush(batch);
    // Markers pass, because core counts on them to see a queue's progress.
    return submission->command_count == 0
               ? UR_RESULT_SUCCESS
               : driver_result(batch->queue->device, batch->failure, action);
}

void batch_note_passed(struct batch *batch, const struct submission *submission,
                       uint64_t position) {
    batch->last_position = is_lone_launch(submission) ? position : 0;
}

void batch_flush(struct batch *batch) {
    if (batch->is_holding) {
        SCOPED_LOCK(&batch->lock);
        start_held(batch);
    }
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
