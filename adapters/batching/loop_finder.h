// Foretells a queue's commands from its earlier ones. It cuts them into pieces: short runs with no
// wait and no command of another sort between them. Not thread-safe.
#ifndef YOKE_BATCHING_LOOP_FINDER_H
#define YOKE_BATCHING_LOOP_FINDER_H

#include <stdbool.h>
#include <stdint.h>

#define PIECE_MAX_STEPS 64

struct piece {
    uint64_t hash;
    uint32_t count;
    uint8_t marks[PIECE_MAX_STEPS]; // A few bits of each step's token.
};

// Starts as {0}, with the first member set.
struct loop_finder {
    uint32_t shortest_piece; // That is worth foretelling.
    struct piece current;
    uint64_t first_token;         // Of the current piece.
    uint64_t previous_hash;       // Of the piece before.
    uint32_t place;               // How many pieces came between the last interruption and this.
    uint64_t recent;              // The marks of the latest steps,
    uint64_t at_last_cut;         // and what they were when the current piece began.
    uint32_t unremembered;        // Pieces that ended before there were forecasts.
    struct forecast *forecasts;   // Made once the queue has had some work.
    const struct piece *expected; // What the current piece agrees with so far, or null.
};

enum outlook {
    STEP_IS_UNFORESEEN,
    STEP_HAS_SUCCESSOR,
    STEP_ENDS_PIECE,
};

// Steps that can take each other's place in a graph have one token. `continues` is false for the
// first after an interruption.
enum outlook loop_finder_add(struct loop_finder *finder, uint64_t token, bool continues);
// The current piece goes unforeseen from here on, and for its next few times too if `for_long`.
void loop_finder_distrust(struct loop_finder *finder, bool for_long);
void loop_finder_deinit(struct loop_finder *finder);

#endif
