#include "adapters/core/schedule/retire.h"

#include "adapters/core/base/context.h"
#include "adapters/core/schedule/lane.h"
#include "util/clock.h"

#include <stdlib.h>
#include <unistd.h>

#define LONGEST_KEEPING_NANOSECONDS 1000000000
#define PAUSE_NANOSECONDS 100000000
#define POLL_MICROSECONDS 100

enum {
    SCRATCH_ALIGNMENT = 4096
};

// Items go in two batches. The older waits for each lane to reach its `awaited` count; then the
// newer takes its place, and notes the counts of that moment.
struct retirement {
    struct list lanes; // All but the dormant ones; see lane.h.
    _Atomic(struct lane *) woken;
    struct list older;
    struct list newer;
    struct list set_aside;
    bool is_ending; // Nothing is set aside any more.
    _Atomic(bool) has_backlog;
    bool relies_on_driver;
};

static atomic_size_t open_waits;    // Of all contexts, since they share their devices.
static _Atomic uint64_t kept_since; // When they first kept an item, or last had time to end; or 0.

static struct lane *lane_of(struct list *link) {
    return CONTAINER_OF(link, struct lane, link);
}

ur_result_t retirement_create(ur_context_handle_t context) {
    struct retirement *retirement = context->retirement = calloc(1, sizeof *retirement);
    if (!retirement) {
        return fail_out_of_memory();
    }
    list_init(&retirement->lanes);
    list_init(&retirement->older);
    list_init(&retirement->newer);
    list_init(&retirement->set_aside);
    return UR_RESULT_SUCCESS;
}

bool retire_relies_on_driver(ur_context_handle_t context) {
    ASSERT_LOCKED(&context->lock);
    return context->retirement->relies_on_driver;
}

bool retire_has_backlog(ur_context_handle_t context) {
    return atomic_load_explicit(&context->retirement->has_backlog, memory_order_relaxed);
}

static struct list *awake_lanes(ur_context_handle_t context) {
    ASSERT_LOCKED(&context->lock);
    struct retirement *retirement = context->retirement;
    if (atomic_load_explicit(&retirement->woken, memory_order_relaxed)) {
        for (struct lane *lane = atomic_exchange(&retirement->woken, NULL); lane;
             lane = lane->next_woken) {
            list_append(&retirement->lanes, &lane->link);
        }
    }
    return &retirement->lanes;
}

static void leave_to_driver(ur_context_handle_t context, struct lane *lane) {
    if (context->members[0].device->facts.releases_wait) {
        context->retirement->relies_on_driver = true;
        lane_note_ended(lane, lane->submitted);
    }
}

void retire_leave_to_driver(ur_context_handle_t context, struct lane *lane) {
    quick_lock(&context->lock);
    leave_to_driver(context, lane);
    quick_unlock(&context->lock);
}

ur_result_t retirement_destroy(ur_context_handle_t context) {
    context->retirement->is_ending = true;
    ur_result_t result = retire_wait(context);
    if (result != UR_RESULT_SUCCESS) {
        LIST_FOR_EACH(link, &context->retirement->lanes) {
            leave_to_driver(context, lane_of(link));
        }
        retire_collect(context, RETIRE_KNOWN);
    }
    TRY(list_is_empty(&context->retirement->lanes) ? UR_RESULT_SUCCESS : result);
    INVARIANT(list_is_empty(&context->retirement->older));
    free(context->retirement);
    context->retirement = NULL;
    return UR_RESULT_SUCCESS;
}

static void start_batch(ur_context_handle_t context) {
    list_move_all(&context->retirement->older, &context->retirement->newer);
    struct list *lanes = awake_lanes(context);
    LIST_FOR_EACH(link, lanes) {
        lane_of(link)->awaited = lane_horizon(lane_of(link));
    }
}

static bool batch_has_ended(struct retirement *retirement, bool may_poll) {
    bool ended = true;
    LIST_FOR_EACH(link, &retirement->lanes) {
        struct lane *lane = lane_of(link);
        if (may_poll && !lane_has_ended(lane, lane->awaited)) {
            (void)lane_poll(lane);
        }
        ended &= lane_has_ended(lane, lane->awaited);
    }
    return ended;
}

static bool is_on_device(const struct lane *lane, ur_device_handle_t device) {
    ur_device_handle_t part = lane->device;
    while (part && part != device && part->composite != device) {
        part = part->parent;
    }
    return part != NULL;
}

// Lets go of the context's lock during each wait. The lane's count of waiters keeps its place.
// With a device, it waits for that one's queues alone, and their failures are its own too.
static ur_result_t wait_for_lanes(ur_context_handle_t context, ur_device_handle_t device) {
    ur_result_t result = UR_RESULT_SUCCESS;
    struct list *lanes = awake_lanes(context);
    for (struct list *link = lanes->next; link != lanes; link = link->next) {
        struct lane *lane = lane_of(link);
        if (lane_is_idle(lane) || (device && !is_on_device(lane, device))) {
            continue;
        }
        lane->waiters++;
        quick_unlock(&context->lock);
        ur_result_t drained = lane_drain(lane);
        ur_result_t failure = lane->unreported;
        if (device && drained == UR_RESULT_SUCCESS && failure != UR_RESULT_SUCCESS) {
            drained = fail(failure, "work on a queue of %s failed, or a wait for it did",
                           device->facts.name);
        }
        result = drained != UR_RESULT_SUCCESS ? drained : result;
        quick_lock(&context->lock);
        lane->waiters--;
    }
    return result;
}

// Moves abandoned lanes that are idle to `spent`. True when others remain.
static bool sort_out_lanes(struct retirement *retirement, bool may_poll, struct list *spent) {
    bool some_remain = false;
    LIST_FOR_EACH(link, &retirement->lanes) {
        struct lane *lane = lane_of(link);
        if (!lane->is_abandoned || lane->waiters > 0) {
            continue;
        }
        if (may_poll && !lane_is_idle(lane)) {
            (void)lane_poll(lane);
        }
        if (lane_is_idle(lane)) {
            list_remove(link);
            list_append(spent, link);
        } else {
            some_remain = true;
        }
    }
    return some_remain;
}

static bool sets_aside(const struct retirement *retirement) {
    return open_waits > 0 && retirement && !retirement->is_ending;
}

bool retire_set_aside(ur_context_handle_t context, struct retired_item *retired) {
    ASSERT_LOCKED(&context->lock);
    if (!sets_aside(context->retirement)) {
        return false;
    }
    list_append(&context->retirement->set_aside, &retired->link);
    if (kept_since == 0) {
        kept_since = clock_now();
    }
    context->retirement->has_backlog = true;
    return true;
}

static void end_item(ur_context_handle_t context, struct retired_item *retired) {
    if (open_waits > 0 && !retired->is_quick) {
        SCOPED_QUICK_LOCK(&context->lock);
        if (retire_set_aside(context, retired)) {
            return;
        }
    }
    retired->end(context, retired);
}

// Lets go of the lock.
static void end_what_has_ended(ur_context_handle_t context, enum retire_effort effort) {
    ASSERT_LOCKED(&context->lock);
    struct retirement *retirement = context->retirement;
    struct list ended = LIST_INITIALIZER(ended);
    struct list spent_lanes = LIST_INITIALIZER(spent_lanes);
    bool may_poll = effort == RETIRE_POLL;
    if (!sets_aside(retirement)) {
        list_move_all(&ended, &retirement->set_aside);
    }
    while (!list_is_empty(&retirement->older) && batch_has_ended(retirement, may_poll)) {
        list_move_all(&ended, &retirement->older);
        start_batch(context);
    }
    bool lanes_remain = sort_out_lanes(retirement, may_poll, &spent_lanes);
    retirement->has_backlog = lanes_remain || !list_is_empty(&retirement->older) ||
                              !list_is_empty(&retirement->set_aside);
    quick_unlock(&context->lock);

    LIST_FOR_EACH(link, &spent_lanes) {
        lane_destroy(lane_of(link));
    }
    LIST_FOR_EACH(link, &ended) {
        end_item(context, CONTAINER_OF(link, struct retired_item, link));
    }
}

void retire_collect(ur_context_handle_t context, enum retire_effort effort) {
    if (retire_has_backlog(context)) {
        quick_lock(&context->lock);
        end_what_has_ended(context, effort);
    }
}

ur_result_t retire_wait(ur_context_handle_t context) {
    quick_lock(&context->lock);
    start_batch(context);
    ur_result_t result = wait_for_lanes(context, NULL);
    end_what_has_ended(context, RETIRE_KNOWN);
    return result;
}

ur_result_t retire_wait_for_device(ur_context_handle_t context, ur_device_handle_t device) {
    quick_lock(&context->lock);
    ur_result_t result = wait_for_lanes(context, device);
    end_what_has_ended(context, RETIRE_KNOWN);
    return result;
}

static bool has_own_work(const struct lane *lane) {
    return !lane_has_ended(lane, atomic_load_explicit(&lane->submitted, memory_order_acquire));
}

void retire_poll_all(ur_context_handle_t context) {
    quick_lock(&context->lock);
    struct list *lanes = awake_lanes(context);
    LIST_FOR_EACH(link, lanes) {
        if (has_own_work(lane_of(link))) {
            (void)lane_poll(lane_of(link));
        }
    }
    end_what_has_ended(context, RETIRE_POLL);
}

void retire_adopt_lane(ur_context_handle_t context, struct lane *lane) {
    lane->woken = &context->retirement->woken;
    lane->is_dormant = true;
}

void retire_abandon_lane(ur_context_handle_t context, struct lane *lane) {
    quick_lock(&context->lock);
    INVARIANT(!lane->is_abandoned);
    quick_lock(&lane->lock);
    lane_wake(lane);
    quick_unlock(&lane->lock);
    awake_lanes(context);
    lane->is_abandoned = true;
    context->retirement->has_backlog = true;
    end_what_has_ended(context, RETIRE_POLL);
}

// So that a free costs nothing for each idle queue.
static void make_dormant_if_idle(struct lane *lane) {
    if (!lane->is_abandoned && lane->waiters == 0 && quick_try_lock(&lane->lock)) {
        if (lane_is_idle(lane)) {
            list_remove(&lane->link);
            lane->is_dormant = true;
        }
        quick_unlock(&lane->lock);
    }
}

// Lanes that a client may have given work count only with `counts_unseen`.
static bool has_busy_lane(ur_context_handle_t context, bool counts_unseen) {
    struct list *lanes = awake_lanes(context);
    LIST_FOR_EACH(link, lanes) {
        struct lane *lane = lane_of(link);
        if (lane_is_idle(lane)) {
            make_dormant_if_idle(lane);
        } else if (counts_unseen || has_own_work(lane)) {
            return true;
        }
    }
    return false;
}

bool retire_has_own_work(ur_context_handle_t context) {
    return has_busy_lane(context, false);
}

bool retire_if_busy(ur_context_handle_t context, struct retired_item *retired) {
    struct retirement *retirement = context->retirement;
    if (!has_busy_lane(context, true)) {
        return false;
    }
    list_append(&retirement->newer, &retired->link);
    if (list_is_empty(&retirement->older)) {
        start_batch(context);
    }
    atomic_store_explicit(&retirement->has_backlog, true, memory_order_relaxed);
    return true;
}

void retire(ur_context_handle_t context, struct retired_item *retired) {
    quick_lock(&context->lock);
    bool must_wait = retire_if_busy(context, retired);
    quick_unlock(&context->lock);
    if (must_wait) {
        retire_collect(context, RETIRE_POLL);
    } else {
        end_item(context, retired);
    }
}

static void collect(ur_context_handle_t context, void *effort) {
    retire_collect(context, *(enum retire_effort *)effort);
}

static void close_wait(ur_context_handle_t context, struct retired_item *wait) {
    (void)context;
    free(wait);
    if (--open_waits == 0) {
        kept_since = 0;
        context_visit_all(collect, &(enum retire_effort){RETIRE_KNOWN});
    }
}

// Waits that overlap, as those of a pipeline of frames do, would keep what is set aside for good.
struct retired_item *retire_open_wait(void) {
    uint64_t since = kept_since;
    if (since != 0 && clock_now() - since > LONGEST_KEEPING_NANOSECONDS) {
        kept_since = retire_let_waits_end(PAUSE_NANOSECONDS) ? 0 : clock_now();
    }
    struct retired_item *wait = malloc(sizeof *wait);
    if (wait) {
        *wait = (struct retired_item){.is_quick = true, .end = close_wait};
        open_waits++;
    }
    return wait;
}

bool retire_has_open_waits(void) {
    return open_waits > 0;
}

bool retire_may_wait(void) {
    if (open_waits > 0) {
        context_visit_all(collect, &(enum retire_effort){RETIRE_POLL});
    }
    return open_waits == 0;
}

bool retire_let_waits_end(uint64_t nanoseconds) {
    for (uint64_t start = clock_now(); !retire_may_wait(); usleep(POLL_MICROSECONDS)) {
        if (clock_now() - start >= nanoseconds) {
            return false;
        }
    }
    return true;
}

static void free_scratch(ur_context_handle_t context, struct retired_item *retired) {
    (void)context;
    free(retired);
}

// The item takes the page before the scratch memory.
void *retire_allocate_scratch(size_t size) {
    void *block;
    if (size > SIZE_MAX - SCRATCH_ALIGNMENT ||
        posix_memalign(&block, SCRATCH_ALIGNMENT, SCRATCH_ALIGNMENT + size) != 0) {
        return NULL;
    }
    return (char *)block + SCRATCH_ALIGNMENT;
}

void retire_scratch(ur_context_handle_t context, void *scratch) {
    struct retired_item *retired = (struct retired_item *)((char *)scratch - SCRATCH_ALIGNMENT);
    *retired = (struct retired_item){.is_quick = true, .end = free_scratch};
    retire(context, retired);
}
