// The chain of steps that a queue is holding back, with their events, and how it reaches the
// driver. Guarded by the queue's lock.
#ifndef YOKE_LEVEL_ZERO_HELD_STEPS_H
#define YOKE_LEVEL_ZERO_HELD_STEPS_H

#include "adapters/level_zero/list_cache.h"

// Starts as {0}.
struct held_steps {
    uint32_t count;
    struct step_words words;
    struct wait_list waits;                        // The first step's.
    struct backend_event *events[PIECE_MAX_STEPS]; // Held; null where none was wanted.
    struct list_cache lists;
};

// There is room for another. Only the first step's waits count: the chain implies the others'.
// Gives its event unless `event` is null. A failure leaves all as it was.
ur_result_t held_steps_add(struct held_steps *held, struct backend_queue *queue,
                           const struct step_words *step, const struct submission *submission,
                           struct backend_event **event);

// Starts them all, lets go of their events, and is then empty. After a refusal the later steps do
// not run, and their events fail.
ur_result_t held_steps_start(struct held_steps *held, struct backend_queue *queue, bool may_record,
                             enum hold_outcome *outcome);

// It is empty, and the queue's work has ended.
void held_steps_deinit(struct held_steps *held);

#endif
