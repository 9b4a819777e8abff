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
    bool is_quick; // Its `end` makes no call in which a driver may wait for the device.
    void (*end)(ur_context_handle_t context, struct retired_item *retired);
};

// Sets the context's retirement.
ur_result_t retirement_create(ur_context_handle_t context);
// Waits for all work, and ends every item and lane. The context has no queues left. It fails, and
// the retirement stays, when work may still be running that the driver would not wait for.
ur_result_t retirement_destroy(ur_context_handle_t context);

// The retirement takes the lane over, and destroys it once it is both abandoned and idle.
void retire_adopt_lane(ur_context_handle_t context, struct lane *lane);
void retire_abandon_lane(ur_context_handle_t context, struct lane *lane);

// For a lane whose work cannot be waited for, now or later. Where the driver's releases wait, the
// work counts as ended.
void retire_leave_to_driver(ur_context_handle_t context, struct lane *lane);

// With the lock taken. Whether some work was counted as ended without proof, so that what is
// retired must go to the driver.
bool retire_relies_on_driver(ur_context_handle_t context);
// Whether any item or lane is waiting. Takes no lock.
bool retire_has_backlog(ur_context_handle_t context);

// With the lock taken. Whether any work that Yoke submitted is not known to have ended.
bool retire_has_own_work(ur_context_handle_t context);
// Asks the driver how far all work has come, and ends the retired items whose work has ended.
void retire_poll_all(ur_context_handle_t context);

// Ends the item, now or once all work submitted so far has ended.
void retire(ur_context_handle_t context, struct retired_item *retired);
// The same with the lock taken and no driver call. False when no work is pending: then the item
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
// The same for the queues of a device and of its parts, released ones too.
ur_result_t retire_wait_for_device(ur_context_handle_t context, ur_device_handle_t device);

// An open wait is a command that only some later act of the client's may end, perhaps by the very
// thread that calls next. While any context has one, items that are not quick are set aside, since
// a driver's release may wait for the whole device.
//
// Counts one from before its submission, after which the caller retires the item. Null when memory
// has run out.
struct retired_item *retire_open_wait(void);
// Goes by what is known, and takes no lock.
bool retire_has_open_waits(void);
// Whether Yoke may wait for work on its own account. Asks the driver if a wait may be open.
bool retire_may_wait(void);
// The same after so long at most, since most waits are signalled without the caller.
bool retire_let_waits_end(uint64_t nanoseconds);
// With the lock taken, for an item whose work has ended. False when the item is still the caller's.
bool retire_set_aside(ur_context_handle_t context, struct retired_item *retired);

// Page-aligned host memory for commands to work on, or null; and its retirement.
void *retire_allocate_scratch(size_t size);
void retire_scratch(ur_context_handle_t context, void *scratch);

#endif
