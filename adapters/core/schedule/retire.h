// Keeps what the client has let go of until the work that may use it has ended. This is how queued
// work holds its memory and code at no cost to a launch: nothing is recorded for a command but its
// number. Thread-safe; a function takes the context's lock unless it says otherwise.
#ifndef YOKE_CORE_SCHEDULE_RETIRE_H
#define YOKE_CORE_SCHEDULE_RETIRE_H

#include "util/list.h"

#include <ur_api.h>

struct lane;

// Embedded in what is retired. `end` runs on any thread, with no lock taken.
struct retired_item {
    struct list link;
    void (*end)(ur_context_handle_t context, struct retired_item *retired);
};

// Items go in two batches. The older waits for each lane to reach its `awaited` count; then the
// newer takes its place, and notes the counts of that moment.
struct retirement {
    struct list lanes; // All but the dormant ones; see lane.h.
    _Atomic(struct lane *) woken;
    struct list older;
    struct list newer;
    _Atomic(bool) has_backlog;
    // Some work is counted as ended without proof, so what is retired must go to the driver.
    bool relies_on_driver;
};

void retirement_init(struct retirement *retirement);
// Waits for all work, and ends every item and lane. The context has no queues left. It fails
// when work may still be running that the driver would not wait for.
ur_result_t retirement_deinit(ur_context_handle_t context);

// The retirement takes the lane over, and destroys it once it is both abandoned and idle.
void retire_adopt_lane(ur_context_handle_t context, struct lane *lane);
void retire_abandon_lane(ur_context_handle_t context, struct lane *lane);

// For a lane whose work cannot be waited for, now or later. Where the driver's releases wait, the
// work counts as ended.
void retire_leave_to_driver(ur_context_handle_t context, struct lane *lane);

// With the lock taken. Whether any work that Yoke submitted is not known to have ended.
bool retire_has_own_work(ur_context_handle_t context);
// Asks the driver how far all work has come, and ends the retired items whose work has ended.
void retire_poll_all(ur_context_handle_t context);

// Ends the item, now or once all work submitted so far has ended.
void retire(ur_context_handle_t context, struct retired_item *retired);
// The same with the lock taken and no driver call. False when no work is pending: then the retired
// is still the caller's.
bool retire_if_busy(ur_context_handle_t context, struct retired_item *retired);

enum retire_effort {
    RETIRE_KNOWN, // Go by the counts.
    RETIRE_POLL,  // Ask the driver.
};

// Ends the retired items whose work has ended. Costs one load when there are none.
void retire_collect(ur_context_handle_t context, enum retire_effort effort);
// Waits for all work first. After a failure some may still be running.
ur_result_t retire_wait(ur_context_handle_t context);

// Page-aligned host memory for commands to work on, or null; and its retirement.
void *retire_allocate_scratch(size_t size);
void retire_scratch(ur_context_handle_t context, void *scratch);

#endif
