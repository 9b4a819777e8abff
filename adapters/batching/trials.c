#include "adapters/batching/trials.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/numbers.h"

#include <stdlib.h>

// A graph costs what about this many steps gain from it.
#define STEPS_BEFORE_HOLDING 24U
// Later in a turn either the device has a backlog, which hides the delay, or the host is the
// slower.
#define JUDGED_STEPS 128U
// A step gains a few microseconds, which beside this is not worth a trial.
#define SLOW_STEP_NANOSECONDS 100000U
// Turns that are held before any is timed, so that they have their graphs.
#define WARM_TURNS 2
#define DECISIVE_SCORE 3
#define MAX_ROUNDS 24
// A verdict stands twice as long as the one before.
#define FIRST_VERDICT_TURNS 512U
#define MAX_DOUBLINGS 7U

// Rounds go held, plain, plain, held, so that a drift favours neither.
static bool is_held_round(uint32_t round) {
    return ((round + 1) & 2) == 0;
}

static int score_of(uint64_t held, uint64_t plain) {
    bool is_clear = size_min(held, plain) * 5 < size_max(held, plain) * 4;
    return (held <= plain ? 1 : -1) * (is_clear ? 2 : 1);
}

static void compare(struct trial *trial, uint32_t steps, uint32_t nanoseconds) {
    if (trial->round == 0) {
        trial->score = 0;
    }
    if (trial->round % 2 == 1 && steps == trial->last_steps) {
        trial->score =
            (int8_t)(trial->score + (is_held_round(trial->round)
                                         ? score_of(nanoseconds, trial->last_nanoseconds)
                                         : score_of(trial->last_nanoseconds, nanoseconds)));
    }
    if (++trial->round == MAX_ROUNDS || abs(trial->score) >= DECISIVE_SCORE) {
        trial->round = 0;
        trial->turns_left = FIRST_VERDICT_TURNS << trial->verdicts;
        trial->verdicts += trial->verdicts < MAX_DOUBLINGS;
    }
}

static bool was_slow(const struct trial *trial) {
    return trial->last_nanoseconds > (uint64_t)trial->last_steps * SLOW_STEP_NANOSECONDS;
}

static void end_turn(const struct trials *trials, uint64_t now) {
    struct trial *trial = trials->trial;
    uint32_t nanoseconds = (uint32_t)size_min(now - trials->start, UINT32_MAX);
    if (trial->warm_turns < WARM_TURNS) {
        trial->warm_turns += trials->has_held;
    } else if (trial->turns_left > 0) {
        trial->turns_left--;
    } else if (trials->is_atypical || was_slow(trial)) {
        trial->round &= ~1;
    } else {
        compare(trial, trials->steps, nanoseconds);
    }
    trial->steps_seen = (uint32_t)size_min(trial->steps_seen + trials->steps, STEPS_BEFORE_HOLDING);
    trial->last_steps = trials->steps;
    trial->last_nanoseconds = nanoseconds;
}

static void begin_turn(struct trials *trials, uint64_t token, uint64_t now) {
    struct trial *trial = &trials->table[hash_mix(0, token) >> (64 - TRIAL_BITS)];
    if (trial->token != token) {
        *trial = (struct trial){.token = token};
    }
    trials->trial = trial;
    trials->start = now;
    trials->steps = 0;
    trials->holds = !was_slow(trial) &&
                    (trial->turns_left > 0 ? trial->score >= 0 : is_held_round(trial->round));
    trials->has_held = false;
    trials->is_atypical = false;
}

// A program may wait for this queue through another, unseen, so a long turn also ends at a break.
bool trials_add(struct trials *trials, uint64_t token, bool continues, bool follows_wait) {
    if (trials->trial == NULL || follows_wait || (!continues && trials->steps >= JUDGED_STEPS)) {
        uint64_t now = clock_now();
        if (trials->trial != NULL) {
            end_turn(trials, now);
        }
        begin_turn(trials, token, now);
    }
    const struct trial *trial = trials->trial;
    uint32_t earlier = trials->steps;
    trials->steps += earlier < INT32_MAX;
    return trial->steps_seen + earlier >= STEPS_BEFORE_HOLDING &&
           (trials->holds || earlier >= size_min(trial->last_steps, JUDGED_STEPS));
}
