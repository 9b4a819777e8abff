#include "adapters/level_zero/batch.h"

#include "adapters/batching/alarm.h"
#include "adapters/level_zero/held_steps.h"
#include "adapters/level_zero/hold_bans.h"
#include "util/hash.h"

#include <stdlib.h>

struct batch {
    struct holder holder;
    struct alarm alarm;
    struct hold_policy policy;
    struct held_steps held;
    struct step_words offered;
    bool is_in_run; // The previous submission was a step.
    // That submission's, or null. It is not held, and is only compared.
    const struct backend_event *previous;
    struct error refusal; // Its code is success while there is none to report.
};

static void start_held(struct batch *batch, bool is_late) {
    if (batch->held.count == 0) {
        return;
    }
    enum hold_outcome outcome;
    // What the alarm has cut off is unlikely to come again.
    if (held_steps_start(&batch->held, batch->holder.queue, !is_late, &outcome) !=
        UR_RESULT_SUCCESS) {
        batch->refusal = *error_last();
    }
    hold_policy_note(&batch->policy, is_late ? HOLD_WAS_LATE : outcome);
    batch->alarm.is_set = false;
    batch->holder.is_holding = false;
}

static void start_late(struct alarm *alarm) {
    start_held(CONTAINER_OF(alarm, struct batch, alarm), true);
}

// Whether a replay is faster than plain appends, and as safe, only Intel's hardware can tell. So it
// takes the program's or the user's word.
ur_result_t batch_create(struct backend_queue *queue, ur_queue_flags_t flags) {
    if (!queue->device->driver->replays_lists || queue->profiling ||
        batching_of(flags) != BATCHING_ALWAYS) {
        return UR_RESULT_SUCCESS;
    }
    struct batch *batch = calloc(1, sizeof *batch);
    if (batch == NULL) {
        return fail_out_of_memory();
    }
    batch->holder.queue = queue;
    batch->alarm = (struct alarm){.lock = &queue->lock, .ring = start_late};
    batch->policy.batching = BATCHING_ALWAYS;
    batch->policy.finder.shortest_piece = SHORTEST_LIST;
    hold_bans_join(&batch->holder);
    queue->batch = batch;
    return UR_RESULT_SUCCESS;
}

void batch_destroy(struct batch *batch) {
    hold_bans_leave(&batch->holder);
    alarm_deinit(&batch->alarm);
    held_steps_deinit(&batch->held);
    hold_policy_deinit(&batch->policy);
    ARRAY_DEINIT(&batch->offered);
    free(batch);
}

static ur_result_t check_refusal(const struct batch *batch) {
    const struct error *refusal = &batch->refusal;
    return refusal->code == UR_RESULT_SUCCESS
               ? UR_RESULT_SUCCESS
               : fail_vendor(refusal->code, refusal->vendor_code,
                             "starting a batch of commands: %s", refusal->message);
}

// Whether the step follows the previous submission, and nothing that the chain does not imply.
static bool extends_chain(const struct batch *batch, const struct submission *submission) {
    const struct backend_queue *queue = batch->holder.queue;
    bool follows_previous = queue->in_order;
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        const struct backend_event *wait = submission->waits[i];
        if (wait == batch->previous) {
            follows_previous = true;
        } else if (wait->held_by != queue && !wait->ended) {
            return false;
        }
    }
    return batch->is_in_run && follows_previous;
}

// A free makes every list useless, so the steps after it count as new.
static uint64_t token_of(const struct batch *batch) {
    uint64_t token = hash_mix(HASH_START, batch->holder.queue->context->frees);
    ARRAY_FOR_EACH(word, &batch->offered) {
        token = hash_mix(token, *word);
    }
    return token;
}

static ur_result_t hold(struct batch *batch, const struct submission *submission,
                        enum outlook outlook, struct backend_event **event) {
    TRY(held_steps_add(&batch->held, batch->holder.queue, &batch->offered, submission, event));
    batch->previous = event != NULL ? *event : NULL;
    bool may_wait = outlook == STEP_HAS_SUCCESSOR;
    if (may_wait && !batch->holder.is_holding) {
        batch->holder.is_holding = true;
        may_wait = !hold_bans_are_in_force() && alarm_set(&batch->alarm);
    }
    if (!may_wait) {
        start_held(batch, false);
    }
    return UR_RESULT_SUCCESS;
}

static enum outlook foresee(struct batch *batch, const struct submission *submission) {
    const struct backend_queue *queue = batch->holder.queue;
    bool is_step = submission->command_count == 1 && !submission->timed && !submission->after_all &&
                   !submission->before_all && !queue->is_exposed && !hold_bans_are_in_force() &&
                   step_describe(queue->device, submission->commands, &batch->offered);
    bool continues = is_step && extends_chain(batch, submission);
    batch->is_in_run = is_step;
    if (!continues) {
        batch_flush(batch);
    }
    if (!is_step) {
        return STEP_IS_UNFORESEEN;
    }
    bool follows_wait = batch->held.count == 0 && queue->latest != NULL && queue->latest->ended;
    return hold_policy_add(&batch->policy, token_of(batch), continues, follows_wait);
}

ur_result_t batch_offer(struct batch *batch, const struct submission *submission,
                        struct backend_event **event, bool *is_taken) {
    ASSERT_LOCKED(&batch->holder.queue->lock);
    *is_taken = false;
    // Core counts on its own markers to see a queue's progress. They are no part of a loop.
    if (submission->only_observes) {
        batch_flush(batch);
        return UR_RESULT_SUCCESS;
    }
    enum outlook outlook = foresee(batch, submission);
    if (outlook == STEP_IS_UNFORESEEN || batch->policy.finder.current.count == 1) {
        batch_flush(batch);
    }
    TRY(check_refusal(batch));
    *is_taken = outlook != STEP_IS_UNFORESEEN;
    return *is_taken ? hold(batch, submission, outlook, event) : UR_RESULT_SUCCESS;
}

void batch_note_passed(struct batch *batch, const struct backend_event *event) {
    batch->previous = event;
}

void batch_flush(struct batch *batch) {
    if (batch != NULL) {
        start_held(batch, false);
    }
}

void backend_queue_flush(struct backend_queue *queue) {
    if (queue->batch != NULL && queue->batch->holder.is_holding) {
        SCOPED_LOCK(&queue->lock);
        batch_flush(queue->batch);
    }
}

ur_result_t batch_report(struct batch *batch) {
    SCOPED_LOCK(&batch->holder.queue->lock);
    ur_result_t result = check_refusal(batch);
    batch->refusal.code = UR_RESULT_SUCCESS;
    return result;
}
