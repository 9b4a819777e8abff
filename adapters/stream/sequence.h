// Launches that are to run one after another, with copies of their arguments. Not thread-safe.
#ifndef YOKE_STREAM_SEQUENCE_H
#define YOKE_STREAM_SEQUENCE_H

#include "adapters/backend/backend.h"
#include "adapters/stream/driver.h"
#include "adapters/stream/loop_finder.h"

#define SEQUENCE_MAX_VALUES 2048
#define SEQUENCE_MAX_WORDS 4096

struct step {
    struct driver_kernel kernel;
    uint64_t identity; // Of its function; see launch_describe.
    const uint64_t *words;
    uint32_t word_count;
};

// Starts as {0}. It points into itself.
struct sequence {
    uint32_t count;
    uint32_t value_count;
    uint32_t word_count;
    struct step steps[PIECE_MAX_LAUNCHES];
    void *values[SEQUENCE_MAX_VALUES];
    uint64_t words[SEQUENCE_MAX_WORDS];
};

// Neighbouring steps of a sequence.
struct steps {
    const struct step *items;
    uint32_t count;
};

void sequence_clear(struct sequence *sequence);
// An empty sequence has room for any launch.
bool sequence_has_room(const struct sequence *sequence, const struct launch *launch);
// `step` has its kernel and identity, and the launch supplies the arguments.
void sequence_append(struct sequence *sequence, const struct step *step,
                     const struct launch *launch);
// Replaces the sequence's steps with copies that serve only for the next two.
void sequence_assign(struct sequence *sequence, struct steps steps);

// Whether they have the same function, with arguments of the same size.
bool steps_have_one_shape(const struct step *a, const struct step *b);
// For steps of one shape.
bool steps_differ(const struct step *a, const struct step *b);

// Launches them one by one, up to the first failure. Gives a DRIVER_* status.
int steps_launch(struct steps steps, struct driver_stream *stream);

#endif
