// Finds out whether holding commands back makes a loop faster, by timing its turns both ways. A
// turn lasts from one wait to the next. Not thread-safe.
#ifndef YOKE_BATCHING_TRIALS_H
#define YOKE_BATCHING_TRIALS_H

#include <stdbool.h>
#include <stdint.h>

#define TRIAL_BITS 5

// What is known of the turns that begin with one step.
struct trial {
    uint64_t token;
    uint32_t steps_seen; // In all of them, up to what matters.
    uint32_t last_steps;
    uint32_t last_nanoseconds;
    uint32_t turns_left; // For which the verdict stands. 0 while turns are being compared.
    uint8_t warm_turns;
    uint8_t round;
    uint8_t verdicts;
    int8_t score; // Not negative while holding does as well.
};

// Starts as {0}.
struct trials {
    // The current turn's.
    struct trial *trial;
    uint64_t start;
    uint32_t steps;
    bool holds;
    bool has_held;
    bool is_atypical;

    struct trial table[1 << TRIAL_BITS];
};

// Counts a step, and gives whether a piece that begins with it may be held.
bool trials_add(struct trials *trials, uint64_t token, bool continues, bool follows_wait);

#endif
