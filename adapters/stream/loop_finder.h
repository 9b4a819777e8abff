// Foretells a queue's launches from its earlier ones. It cuts them into pieces: launches that each
// follow the one before, with no wait and no other command between them. Not thread-safe.
#ifndef YOKE_STREAM_LOOP_FINDER_H
#define YOKE_STREAM_LOOP_FINDER_H

#include <stdbool.h>
#include <stdint.h>

#define PIECE_MAX_LAUNCHES 128

struct piece {
    uint32_t count;
    uint32_t functions[PIECE_MAX_LAUNCHES];
};

// Starts as {0}.
struct loop_finder {
    struct piece current;
    uint64_t hash;              // Of the current piece so far,
    uint64_t previous_hash;     // and of the one before.
    uint32_t place;             // How many pieces came between the last interruption and this one.
    uint64_t recent;            // A hash of the latest launches,
    uint64_t at_last_cut;       // and what it was when the current piece began.
    uint32_t halvings;          // Of the length at which a piece is cut.
    uint32_t timely_pieces;     // Since one was late.
    struct forecast *forecasts; // Made for the first piece that is worth one.
    const struct piece *expected; // What the current piece agrees with so far, or null.
};

enum outlook {
    LAUNCH_IS_UNFORESEEN,
    LAUNCH_HAS_SUCCESSOR,
    LAUNCH_ENDS_PIECE,
};

// `follows` is false for the first launch after an interruption.
enum outlook loop_finder_add(struct loop_finder *finder, uint32_t function, bool follows);

enum outcome {
    HOLD_HAS_PAID,
    HOLD_WAS_USELESS, // The piece then goes unforeseen for a while.
    HOLD_WAS_LATE,    // If that happens again at once, pieces are also cut shorter.
};

// How holding the current piece back has turned out.
void loop_finder_note(struct loop_finder *finder, enum outcome outcome);
void loop_finder_deinit(struct loop_finder *finder);

#endif
