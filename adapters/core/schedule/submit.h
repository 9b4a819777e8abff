// The one path by which work reaches a backend. Thread-safe.
#ifndef YOKE_CORE_SCHEDULE_SUBMIT_H
#define YOKE_CORE_SCHEDULE_SUBMIT_H

#include "adapters/core/schedule/queue.h"

// How a client's call is ordered, and what it gets back.
struct order {
    ur_command_t type;
    uint32_t wait_count;
    const ur_event_handle_t *waits;
    ur_event_handle_t *event; // Null when none is wanted. Set on success alone.
    bool blocking;
    bool after_all;  // Wait for all earlier work, on an out-of-order queue too.
    bool before_all; // And make all later work wait.
    bool timed;      // Keep times, on a queue without profiling too.
    bool untimed;    // Keep none, on a queue with profiling too.
    // Null, or set by a failure for which the driver was given no command.
    bool *is_untouched;
};

// Runs the commands one after another. With none, it is a marker. What a failed call has started
// has ended when it returns. While a host task or a graph may write it, a copy from pageable memory
// first waits for all that it follows, without the lane's lock.
ur_result_t queue_submit(ur_queue_handle_t queue, const struct order *order,
                         const struct command *commands, size_t command_count);
// The same for launches, in the caller's frame; see util/folding.h.
ur_result_t queue_submit_folded(ur_queue_handle_t queue, const struct order *order,
                                const struct command *commands, size_t command_count);

// Runs them on a member's device, apart from all queues, and waits. Of the order, which may be
// null, it heeds the wait list, whose events were submitted in this context.
ur_result_t context_run_now(ur_context_handle_t context, uint32_t member, const struct order *order,
                            const struct command *commands, size_t command_count);

#endif
