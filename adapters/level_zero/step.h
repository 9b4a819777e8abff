// A command as a batch holds it and a regular list takes it: a launch, a fill or a small copy. It
// is a run of words that points into no caller's memory, so steps are copied and compared as bytes.
// Not thread-safe.
#ifndef YOKE_LEVEL_ZERO_STEP_H
#define YOKE_LEVEL_ZERO_STEP_H

#include "adapters/level_zero/queue.h"

// Steps, one after another. Starts as {0}.
struct step_words ARRAY_OF(uint64_t);

// Some of them, which stay their owner's.
struct steps {
    const uint64_t *words;
    size_t word_count;
    uint32_t count;
};

// Makes `words` the one step that stands for the command. False when there can be none.
bool step_describe(const struct backend_device *device, const struct command *command,
                   struct step_words *words);

// The one after it.
const uint64_t *step_next(const uint64_t *step);

// Appends it as its command would have been. The caller has the queue's lock.
ur_result_t step_append(const uint64_t *step, struct backend_queue *queue, bool needs_event);
// Appends it to a regular list, which may read the step for as long as it can be replayed.
ur_result_t step_record(const uint64_t *step, ze_command_list_handle_t list);

#endif
