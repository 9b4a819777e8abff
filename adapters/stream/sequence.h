// Launches that are to run one after another, with copies of their arguments. Not thread-safe.
#ifndef YOKE_STREAM_SEQUENCE_H
#define YOKE_STREAM_SEQUENCE_H

#include "adapters/backend/backend.h"
#include "adapters/stream/driver.h"

#define SEQUENCE_MAX_LAUNCHES 128
#define SEQUENCE_MAX_VALUES 2048
#define SEQUENCE_MAX_WORDS 4096

struct step {
    struct driver_kernel kernel;
    uint64_t identity; // Of its function; see launch_describe.
    uint32_t first_word;
    uint32_t word_count;
};

// Starts as {0}. It points into itself.
struct sequence {
    uint32_t count;
    uint32_t value_count;
    uint32_t word_count;
    uint64_t hash; // The same for sequences of one shape.
    struct step steps[SEQUENCE_MAX_LAUNCHES];
    void *values[SEQUENCE_MAX_VALUES];
    uint64_t words[SEQUENCE_MAX_WORDS];
};

void sequence_clear(struct sequence *sequence);
// An empty sequence has room for any launch.
bool sequence_has_room(const struct sequence *sequence, const struct launch *launch);
// `step` has its kernel and identity, and the launch supplies the arguments.
void sequence_append(struct sequence *sequence, const struct step *step,
                     const struct launch *launch);

// Whether they have the same functions, with arguments of the same size.
bool sequences_have_one_shape(const struct sequence *a, const struct sequence *b);
// For sequences of one shape.
bool sequences_differ_at(const struct sequence *a, const struct sequence *b, uint32_t index);
// The copy serves only for these two comparisons.
void sequence_copy(struct sequence *to, const struct sequence *from);

// Launches them one by one, up to the first failure. Gives a DRIVER_* status.
int sequence_launch(const struct sequence *sequence, struct driver_stream *stream);

#endif
