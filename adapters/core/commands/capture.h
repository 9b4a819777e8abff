// A capture: the time for which the commands of some queues become a graph's nodes, and do not run.
// No driver takes part. Thread-safe.
#ifndef YOKE_CORE_COMMANDS_CAPTURE_H
#define YOKE_CORE_COMMANDS_CAPTURE_H

#include "adapters/core/commands/recording.h"

extern atomic_uint open_capture_count __attribute__((visibility("hidden")));

static inline bool captures_are_open(void) {
    return atomic_load_explicit(&open_capture_count, memory_order_relaxed) > 0;
}

// A command is captured when its queue is, or when it waits for a captured command. Gives the
// recording of a new node for it, or null for a command that is to run.
ur_result_t capture_start_node(ur_queue_handle_t queue, const struct order *order,
                               struct recording **recording);

// A run could neither wait for another process again, nor tell it.
ur_result_t capture_refuse_shared_event(void);

// One of these two ends each such node. The first adds it to its graph with these commands and
// gives the order's event, or else discards it.
ur_result_t capture_add_node(ur_queue_handle_t queue, const struct order *order,
                             struct recording *recording, const struct command *commands,
                             size_t count);
void capture_discard_node(ur_queue_handle_t queue, struct recording *recording);

#endif
