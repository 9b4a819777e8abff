// Steps, with copies of their arguments. Not thread-safe.
#ifndef YOKE_STREAM_SEQUENCE_H
#define YOKE_STREAM_SEQUENCE_H

#include "adapters/batching/loop_finder.h"
#include "adapters/stream/step.h"

#define SEQUENCE_MAX_VALUES 2048
#define SEQUENCE_MAX_WORDS 4096

// Starts as {0}. It points into itself.
struct sequence {
    uint32_t count;
    uint32_t value_count;
    uint32_t word_count;
    struct step steps[PIECE_MAX_STEPS];
    void *values[SEQUENCE_MAX_VALUES];
    uint64_t words[SEQUENCE_MAX_WORDS];
};

void sequence_clear(struct sequence *sequence);
// An empty sequence has room for any step.
bool sequence_has_room(const struct sequence *sequence, const struct step_draft *draft);
void sequence_append(struct sequence *sequence, const struct step_draft *draft);

#endif
