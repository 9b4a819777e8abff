#include "adapters/stream/batch.h"

#include "adapters/batching/alarm.h"
#include "adapters/stream/held_steps.h"
#include "adapters/stream/order.h"
#include "adapters/stream/status.h"
#include "adapters/stream/stream_choice.h"
#include "util/hash.h"

#include <stdlib.h>

static const char action[] = "starting a batch of commands";

// With no launches between them, fills and copies are quicker one by one.
#define MOST_TRANSFERS_IN_A_ROW 8

// Of a step to the queue's previous one.
enum relation {
    FOLLOWS_PREVIOUS, // And nothing that the previous one does not follow.
    FOLLOWS_NOTHING,  // But the queue's barrier.
    FOLLOWS_OTHER_WORK,
};

// What the steps since the last interruption are.
enum run {
    RUN_NONE,
    RUN_ONE_INDEPENDENT, // It can still become either of the next two.
    RUN_CHAIN,
    RUN_INDEPENDENT,
};

struct batch {
    struct backend_queue *queue;
    atomic_int failure;
    atomic_bool is_holding;
    _Atomic(enum hold_outcome) outcome; // That the policy has yet to hear of.

    // The submitting thread's.
    enum run run;
    uint32_t transfers_in_a_row;
    bool has_whole_piece;             // It holds one, and waits only for the next call.
    bool has_read_back;               // The previous submission has kept its caller until its end.
    struct queue_stream *last_stream; // Of the previous submission.
    uint64_t last_position;
    struct hold_policy policy;

    struct mutex lock; // Guards the rest.
    struct alarm alarm;
    struct held_steps *held; // Made for the first batch.
};

static void start_held(struct batch *batch, bool is_late) {
    ASSERT_LOCKED(&batch->lock);
    if (!batch->is_holding) {
        return;
    }
    enum hold_outcome outcome;
    int status = held_steps_start(batch->held, batch->queue, &outcome);
    if (status != DRIVER_SUCCESS) {
        batch->failure = status;
    }
    atomic_store_explicit(&batch->outcome, is_late ? HOLD_WAS_LATE : outcome, memory_order_relaxed);
    batch->alarm.is_set = false;
    atomic_store_explicit(&batch->is_holding, false, memory_order_release);
}

static void start_late(struct alarm *alarm) {
    start_held(CONTAINER_OF(alarm, struct batch, alarm), true);
}

ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags) {
    enum batching batching = batching_of(flags);
    if (batching == BATCHING_OFF || !binding_can_batch()) {
        return UR_RESULT_SUCCESS;
    }
    struct batch *batch = queue->batch = calloc(1, sizeof *batch);
    if (batch == NULL) {
        return fail_out_of_memory();
    }
    queue->device->has_batched_queue = true;
    batch->queue = queue;
    batch->last_stream = queue->streams;
    batch->policy.batching = batching;
    batch->policy.finder.shortest_piece = binding.shortest_graph;
    batch->alarm = (struct alarm){.lock = &batch->lock, .ring = start_late};
    return UR_RESULT_SUCCESS;
}

void batch_destroy(struct batch *batch) {
    alarm_deinit(&batch->alarm);
    if (batch->held != NULL) {
        graph_cache_deinit(&batch->held->graphs);
    }
    hold_policy_deinit(&batch->policy);
    free(batch->held);
    free(batch);
}

static enum relation relate(const struct batch *batch, const struct submission *submission) {
    enum relation relation = batch->queue->stream_limit == 1 ? FOLLOWS_PREVIOUS : FOLLOWS_NOTHING;
    bool follows_earlier = false;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        const struct backend_event *wait = submission->waits[i];
        // Such an event has yet to get its place.
        if (batch->run == RUN_INDEPENDENT && wait->batch == batch && wait->is_deferred) {
            return FOLLOWS_OTHER_WORK;
        }
        if (stream_has_finished(wait->stream, wait->position)) {
            continue;
        }
        if (wait->stream != batch->last_stream) {
            return FOLLOWS_OTHER_WORK;
        }
        follows_earlier = true;
        relation = wait->position == batch->last_position ? FOLLOWS_PREVIOUS : relation;
    }
    return relation == FOLLOWS_NOTHING && follows_earlier ? FOLLOWS_OTHER_WORK : relation;
}

// Gives whether the step belongs to the run before it.
static bool extend_run(struct batch *batch, enum relation relation, bool follows_wait) {
    enum run run = follows_wait ? RUN_NONE : batch->run;
    if (relation == FOLLOWS_NOTHING) {
        bool continues =
            binding.runs_branches_apart && (run == RUN_ONE_INDEPENDENT || run == RUN_INDEPENDENT);
        batch->run = continues ? RUN_INDEPENDENT : RUN_ONE_INDEPENDENT;
        return continues;
    }
    batch->run = RUN_CHAIN;
    return relation == FOLLOWS_PREVIOUS && (run == RUN_ONE_INDEPENDENT || run == RUN_CHAIN);
}

// Leaves the batch empty where it cannot be held.
static ur_result_t begin(struct batch *batch, const struct submission *submission,
                         bool needs_alarm) {
    ASSERT_LOCKED(&batch->lock);
    struct backend_queue *queue = batch->queue;
    batch->held = batch->held != NULL ? batch->held : calloc(1, sizeof *batch->held);
    if (batch->held == NULL || queue->exposed != NULL) {
        return UR_RESULT_SUCCESS;
    }
    struct queue_stream *stream = queue->streams;
    if (queue->stream_limit > 1) {
        TRY(batch->run == RUN_CHAIN ? stream_choose(queue, submission, &stream)
                                    : stream_choose_for_graph(queue, &stream));
    }
    if (stream != NULL) {
        TRY(order_wait(queue, stream, submission));
        batch->held->stream = stream;
        atomic_store_explicit(&batch->is_holding, !needs_alarm || alarm_set(&batch->alarm),
                              memory_order_release);
    }
    return UR_RESULT_SUCCESS;
}

static void add_step(struct batch *batch, const struct step_draft *draft,
                     struct backend_event *event) {
    ASSERT_LOCKED(&batch->lock);
    struct held_steps *held = batch->held;
    batch->last_stream = held->stream;
    batch->last_position = stream_tail(held->stream) + held->sequence.count + 1;
    if (event != NULL) {
        event->batch = batch;
        event->stream = held->stream;
        event->position = batch->last_position;
        atomic_store_explicit(&event->is_deferred, true, memory_order_relaxed);
        atomic_store_explicit(&event->owners, 2, memory_order_relaxed);
    }
    held->events[held->sequence.count] = event;
    held->are_independent = batch->run == RUN_INDEPENDENT;
    sequence_append(&held->sequence, draft);
}

static ur_result_t hold(struct batch *batch, const struct submission *submission,
                        const struct step_draft *draft, enum outlook outlook,
                        struct backend_event *event, bool *is_taken) {
    SCOPED_LOCK(&batch->lock);
    if (batch->is_holding && (batch->policy.finder.current.count == 1 ||
                              !sequence_has_room(&batch->held->sequence, draft))) {
        start_held(batch, false);
    }
    TRY(driver_result(batch->queue->device, batch->failure, action));
    // By the next call a program has mostly let go of the event that would keep this step out of
    // the graph.
    bool waits_for_call = outlook == STEP_ENDS_PIECE && batch->is_holding &&
                          batch->run == RUN_INDEPENDENT && event != NULL;
    if (!batch->is_holding) {
        TRY(begin(batch, submission, outlook == STEP_HAS_SUCCESSOR));
    }
    *is_taken = batch->is_holding;
    if (*is_taken) {
        add_step(batch, draft, event);
    }
    if (outlook == STEP_ENDS_PIECE && !waits_for_call) {
        start_held(batch, false);
    }
    batch->has_whole_piece = waits_for_call;
    return UR_RESULT_SUCCESS;
}

static ur_result_t offer_step(struct batch *batch, const struct submission *submission,
                              struct step_draft *draft, struct backend_event **wanted,
                              bool *is_taken) {
    struct backend_queue *queue = batch->queue;
    bool follows_wait =
        batch->has_read_back || stream_has_finished(batch->last_stream, batch->last_position);
    batch->has_read_back = false;
    bool continues = extend_run(batch, relate(batch, submission), follows_wait);
    uint64_t token = hash_mix(draft->step.identity, batch->run == RUN_INDEPENDENT);
    enum outlook outlook = hold_policy_add(&batch->policy, token, continues, follows_wait);
    if (outlook == STEP_IS_UNFORESEEN) {
        return UR_RESULT_SUCCESS;
    }
    struct backend_event *event = NULL;
    if (wanted != NULL) {
        TRY(spare_events_take(&queue->untimed_events, queue->device, false, &event));
    }
    ur_result_t result = step_complete(queue->device, submission->commands, draft)
                             ? hold(batch, submission, draft, outlook, event, is_taken)
                             : UR_RESULT_SUCCESS;
    if (!*is_taken) {
        hold_policy_note(&batch->policy, HOLD_WAS_USELESS);
    }
    if (event != NULL && *is_taken) {
        *wanted = event;
    } else if (event != NULL) {
        backend_event_release(event);
    }
    return result;
}

static void report_outcome(struct batch *batch) {
    if (batch->has_whole_piece) {
        batch->has_whole_piece = false;
        batch_flush(batch);
    }
    enum hold_outcome outcome = atomic_load_explicit(&batch->outcome, memory_order_relaxed);
    if (outcome != HOLD_IS_UNJUDGED) {
        atomic_store_explicit(&batch->outcome, HOLD_IS_UNJUDGED, memory_order_relaxed);
        hold_policy_note(&batch->policy, outcome);
    }
}

static bool may_be_step(struct batch *batch, const struct submission *submission) {
    if (submission->command_count != 1 || submission->timed || submission->after_all ||
        submission->before_all) {
        return false;
    }
    if (submission->commands->kind == COMMAND_LAUNCH) {
        batch->transfers_in_a_row = 0;
    } else if (batch->transfers_in_a_row <= MOST_TRANSFERS_IN_A_ROW) {
        batch->transfers_in_a_row++;
    }
    return batch->transfers_in_a_row <= MOST_TRANSFERS_IN_A_ROW;
}

__attribute__((noinline)) ur_result_t batch_offer(struct batch *batch,
                                                  const struct submission *submission,
                                                  struct backend_event **wanted, bool *is_taken) {
    *is_taken = false;
    report_outcome(batch);
    struct step_draft draft;
    if (may_be_step(batch, submission) &&
        step_begin(batch->queue->device, submission->commands, &draft)) {
        ur_result_t result = offer_step(batch, submission, &draft, wanted, is_taken);
        if (*is_taken) {
            return result;
        }
        batch_flush(batch);
        TRY(result);
    } else {
        batch_flush(batch);
        // Core counts on its own markers to see a queue's progress. They are no part of a loop.
        if (submission->only_observes) {
            return UR_RESULT_SUCCESS;
        }
        batch->run = RUN_NONE;
    }
    return driver_result(batch->queue->device, batch->failure, action);
}

void batch_note_passed(struct batch *batch, const struct submission *submission,
                       struct queue_stream *stream, uint64_t position) {
    if (!submission->only_observes) {
        const struct command *command = submission->commands;
        batch->has_read_back = submission->command_count == 1 && command->kind == COMMAND_COPY &&
                               command->copy.to.type == UR_USM_TYPE_UNKNOWN;
        batch->last_stream = stream;
        batch->last_position = position;
    }
}

void batch_flush(struct batch *batch) {
    if (batch->is_holding) {
        SCOPED_LOCK(&batch->lock);
        start_held(batch, false);
    }
}

ur_result_t batch_report(struct batch *batch) {
    int status = batch->failure == DRIVER_SUCCESS
                     ? DRIVER_SUCCESS
                     : atomic_exchange(&batch->failure, DRIVER_SUCCESS);
    return driver_result(batch->queue->device, status, action);
}

ur_result_t batch_start_event(struct backend_event *event) {
    if (atomic_load_explicit(&event->is_deferred, memory_order_acquire)) {
        batch_flush(event->batch);
    }
    return driver_result(event->stream->device, event->failure, action);
}
