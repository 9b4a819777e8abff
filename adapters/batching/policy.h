// Decides which of a queue's commands are held back, to be replayed together. How they are held and
// replayed is the backend's business. Not thread-safe.
#ifndef YOKE_BATCHING_POLICY_H
#define YOKE_BATCHING_POLICY_H

#include "adapters/batching/loop_finder.h"
#include "adapters/batching/trials.h"

#include <ur_api.h>

enum batching {
    BATCHING_OFF,
    BATCHING_WHERE_FASTER,
    BATCHING_ALWAYS, // Every known loop.
};

// From a queue's flags and the settings. Thread-safe.
enum batching batching_of(ur_queue_flags_t flags);

// Starts as {0}, with `batching` and the finder's first member set.
struct hold_policy {
    enum batching batching;
    bool holds_piece;
    bool was_timely; // The latest piece that was held.
    struct loop_finder finder;
    struct trials trials;
};

// For each command that a graph could take; see loop_finder_add. `follows_wait` says that the host
// has seen the queue's last command end. A step that is foreseen is to be held.
enum outlook hold_policy_add(struct hold_policy *policy, uint64_t token, bool continues,
                             bool follows_wait);

// The later the worse.
enum hold_outcome {
    HOLD_IS_UNJUDGED,
    HOLD_HAS_PAID,
    HOLD_HAS_BUILT,   // A graph was made for it.
    HOLD_WAS_LATE,    // The alarm has started it.
    HOLD_WAS_USELESS, // It could have no graph.
};

// How holding has turned out for the piece of the latest step.
void hold_policy_note(struct hold_policy *policy, enum hold_outcome outcome);
void hold_policy_deinit(struct hold_policy *policy);

#endif
