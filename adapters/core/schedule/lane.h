// A backend queue, with a count of its submissions and of those known to have ended. It outlives
// its UR queue until its work is done. Thread-safe unless a function says otherwise.
#ifndef YOKE_CORE_SCHEDULE_LANE_H
#define YOKE_CORE_SCHEDULE_LANE_H

#include "adapters/backend/backend.h"
#include "util/array.h"
#include "util/folding.h"
#include "util/list.h"
#include "util/quick_lock.h"

#include <stdatomic.h>

struct lane {
    struct backend_queue *backend;
    ur_device_handle_t device; // Its queue's, or null when it never had one.
    bool in_order;
    atomic_bool is_exposed; // A client has its native handle, and may add work that is not counted.
    atomic_bool may_be_captured; // It has been exposed, or is the driver's default queue.
    atomic_uint_fast64_t submitted;
    atomic_uint_fast64_t ended;      // This submission and all before it have ended.
    _Atomic(ur_result_t) unreported; // A failure that lane_drain met.

    struct quick_lock lock;      // Held while submitting, and guards the next group.
    struct backend_event *fence; // A marker that lane_poll left behind `fenced` submissions.
    uint64_t fenced;
    uint32_t open_calls; // Submissions and native commands that are under way without the lock.
    struct ARRAY_OF(struct backend_event *) waits; // Room for the submitter's wait list.
    // The retirement stops visiting an idle lane. Such a one is dormant, and before it takes work
    // again it puts itself on the retirement's stack of woken lanes.
    bool is_dormant;
    _Atomic(struct lane *) *woken;
    struct lane *next_woken;

    // The retirement's, under the context's lock.
    struct list link;
    uint64_t awaited;
    uint32_t waiters;
    bool is_abandoned;
};

ur_result_t lane_create(struct backend_context *context, struct backend_device *device,
                        ur_queue_flags_t flags, struct lane **lane);
// Its work has ended, and nobody else uses it.
void lane_destroy(struct lane *lane);

// The caller has the lane's lock. Does nothing unless the lane is dormant.
void lane_wake(struct lane *lane);
// The caller has the lane's lock.
void lane_expose(struct lane *lane);

// The caller has the lane's lock. Gives the submission's number, also when it fails.
static FOLDED ur_result_t lane_submit(struct lane *lane, const struct submission *submission,
                                      struct backend_event **event, uint64_t *number) {
    ASSERT_LOCKED(&lane->lock);
    INVARIANT(!lane->is_abandoned);
    lane->open_calls++;
    ur_result_t result = backend_submit(lane->backend, submission, event);
    lane->open_calls--;
    // Only now, since the backend may have let go of the lock.
    if (__builtin_expect(lane->is_dormant, 0)) {
        lane_wake(lane);
    }
    *number = atomic_load_explicit(&lane->submitted, memory_order_relaxed) + 1;
    atomic_store_explicit(&lane->submitted, *number, memory_order_release);
    return result;
}

// Waits for all of the lane's work.
ur_result_t lane_finish(struct lane *lane);
// Waits for the runtime's own ends, and spoils no capture. It fails when the work may still be
// running. The driver's failure is kept for the next lane_finish, since a backend may report it
// only once.
ur_result_t lane_drain(struct lane *lane);
// For a submission that has failed after some of it may have started. Keeps the last error.
void lane_drain_after_failure(struct lane *lane);

// Whether a query of one of the lane's events could spoil a client's capture.
bool lane_is_captured(struct lane *lane);

// Whether submission `number` and all before it are known to have ended. Calls no driver.
static inline bool lane_has_ended(const struct lane *lane, uint64_t number) {
    return atomic_load_explicit(&lane->ended, memory_order_acquire) >= number;
}

// Work that was not counted is taken to follow the submission that may be under way.
#define LANE_UNSEEN_STEP 2

// A number whose end proves that all the lane's work so far has ended.
static inline uint64_t lane_horizon(const struct lane *lane) {
    uint64_t unseen =
        atomic_load_explicit(&lane->is_exposed, memory_order_acquire) ? LANE_UNSEEN_STEP : 0;
    return atomic_load_explicit(&lane->submitted, memory_order_acquire) + unseen;
}

static inline bool lane_is_idle(const struct lane *lane) {
    return lane_has_ended(lane, lane_horizon(lane));
}

// Counts what the client has added to an exposed lane. With `is_last`, it adds no more.
void lane_count_unseen(struct lane *lane, bool is_last);

void lane_note_ended(struct lane *lane, uint64_t number);

// Asks the driver how far the lane has come, without waiting.
ur_result_t lane_poll(struct lane *lane);

#endif
