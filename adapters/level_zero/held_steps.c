#include "adapters/level_zero/held_steps.h"

#include <string.h>

static ur_result_t keep_waits(struct held_steps *held, const struct submission *submission) {
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        TRY(wait_list_add(&held->waits, submission->waits[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t held_steps_add(struct held_steps *held, struct backend_queue *queue,
                           const struct step_words *step, const struct submission *submission,
                           struct backend_event **event) {
    ASSERT_LOCKED(&queue->lock);
    INVARIANT(held->count < PIECE_MAX_STEPS);
    if (!ARRAY_RESERVE(&held->words, step->count)) {
        return fail_out_of_memory();
    }
    struct backend_event *made = NULL;
    ur_result_t result = held->count == 0 ? keep_waits(held, submission) : UR_RESULT_SUCCESS;
    if (result == UR_RESULT_SUCCESS && event != NULL) {
        result = queue_take_event(queue, &made);
    }
    if (result != UR_RESULT_SUCCESS) {
        if (held->count == 0) {
            wait_list_clear(&held->waits);
        }
        return result;
    }
    if (event != NULL) {
        atomic_store_explicit(&made->held_by, queue, memory_order_relaxed);
        *event = event_hold(made);
    }
    held->events[held->count++] = made;
    memcpy(held->words.items + held->words.count, step->items, step->count * sizeof *step->items);
    held->words.count += step->count;
    return UR_RESULT_SUCCESS;
}

struct start {
    struct held_steps *held;
    struct backend_queue *queue;
    bool may_record;
    enum hold_outcome outcome;
    uint32_t started; // How many steps the driver has taken.
};

// Lets go of the events that nobody else has any more. No append signals them.
static void drop_unwanted(struct held_steps *held) {
    for (uint32_t i = 0; i < held->count; i++) {
        struct backend_event *event = held->events[i];
        if (event != NULL && event->holders == 1) {
            event->needs_reset = false;
            atomic_store_explicit(&event->held_by, NULL, memory_order_relaxed);
            event_replace(&held->events[i], NULL);
        }
    }
}

// A replay ends by stalling its engine, so it must not come behind independent work.
static ur_result_t start_eventless(struct start *start, struct steps steps) {
    enum hold_outcome outcome = HOLD_WAS_USELESS;
    struct recorded_list *list =
        steps.count >= SHORTEST_LIST && queue_next_follows_all(start->queue)
            ? list_cache_find(&start->held->lists, start->queue, steps, start->may_record, &outcome)
            : NULL;
    // Holding was useless only if no cut has a list.
    if (outcome == HOLD_HAS_BUILT || start->outcome == HOLD_WAS_USELESS) {
        start->outcome = outcome;
    }
    if (list != NULL) {
        TRY(list_cache_replay(list, start->queue));
    }
    const uint64_t *step = steps.words;
    for (uint32_t i = 0; list == NULL && i < steps.count; i++, step = step_next(step)) {
        TRY(step_append(step, start->queue, false));
    }
    start->started += steps.count;
    return UR_RESULT_SUCCESS;
}

// A step whose event is wanted stays out of any list. So no event waits for a later step, and a
// wait for it still prints its kernel's output, which the driver does only for a launch's own
// event.
static ur_result_t start_chain(struct start *start) {
    struct held_steps *held = start->held;
    struct backend_queue *queue = start->queue;
    ARRAY_FOR_EACH(wait, &held->waits.events) {
        TRY(queue_wait_for(queue, *wait));
    }
    struct steps cut = {.words = held->words.items};
    for (uint32_t i = 0; i < held->count; i++) {
        const uint64_t *step = cut.words + cut.word_count;
        // Nor does the end of a chain go into a list where independent work may follow.
        if (held->events[i] == NULL && (queue->in_order || i + 1 < held->count)) {
            cut.word_count = (size_t)(step_next(step) - cut.words);
            cut.count++;
            continue;
        }
        TRY(start_eventless(start, cut));
        event_replace(&queue->promised, held->events[i]);
        TRY(step_append(step, queue, true));
        start->started++;
        cut = (struct steps){.words = step_next(step)};
    }
    return start_eventless(start, cut);
}

ur_result_t held_steps_start(struct held_steps *held, struct backend_queue *queue, bool may_record,
                             enum hold_outcome *outcome) {
    ASSERT_LOCKED(&queue->lock);
    drop_unwanted(held);
    struct start start = {held, queue, may_record, HOLD_WAS_USELESS, 0};
    ur_result_t result = start_chain(&start);
    event_replace(&queue->promised, NULL);
    queue_end_submission(queue);
    for (uint32_t i = 0; i < held->count; i++) {
        struct backend_event *event = held->events[i];
        if (event == NULL) {
            continue;
        }
        if (i >= start.started) {
            event->refusal = result;
            event->ended = true;
        }
        atomic_store_explicit(&event->held_by, NULL, memory_order_release);
        backend_event_release(event);
    }
    wait_list_clear(&held->waits);
    held->count = 0;
    held->words.count = 0;
    *outcome = start.outcome;
    return result;
}

void held_steps_deinit(struct held_steps *held) {
    list_cache_deinit(&held->lists);
    wait_list_deinit(&held->waits);
    ARRAY_DEINIT(&held->words);
}
