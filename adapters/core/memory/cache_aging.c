#include "adapters/core/memory/cache_aging.h"

#include "adapters/core/memory/allocation.h"
#include "util/mutex.h"
#include "util/neighbours.h"
#include "util/thread.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// A device is low with less than this part of its memory free.
#define LOW_SHARE 16
// So that a client's call does not take on a long job.
#define BLOCKS_PER_CALL 16

static atomic_bool is_running;
static atomic_bool is_exiting;
static struct mutex round_lock;
static pid_t owner;

// True when it stopped with none of these blocks left.
static bool give_back(ur_context_handle_t context, uint64_t before, bool heeds_thresholds,
                      size_t most) {
    ASSERT_LOCKED(&context->lock);
    for (size_t i = 0; i < most && !is_exiting && !retire_has_own_work(context); i++) {
        if (!cache_trim_one(context, before, heeds_thresholds)) {
            return true;
        }
    }
    return false;
}

static void give_back_some(ur_context_handle_t context) {
    struct cache_aging *aging = &context->memory->aging;
    quick_lock(&context->lock);
    aging->has_old_blocks =
        !give_back(context, aging->cached_counts[CACHE_AGING_ROUNDS], true, BLOCKS_PER_CALL);
    quick_unlock(&context->lock);
}

void cache_aging_after_free(ur_context_handle_t context) {
    if (atomic_load_explicit(&context->memory->aging.has_old_blocks, memory_order_relaxed)) {
        give_back_some(context);
    }
}

void cache_aging_after_wait(ur_context_handle_t context) {
    if (atomic_load_explicit(&context->memory->aging.has_old_blocks, memory_order_relaxed) &&
        !neighbours_are_present()) {
        give_back_some(context);
    }
}

static bool has_low_device(ur_context_handle_t context) {
    for (uint32_t i = 0; i < context->member_count; i++) {
        ur_device_handle_t device = context->members[i].device;
        uint64_t available;
        uint64_t total;
        if (memory_freed_bytes(device) > 0 &&
            device_ask_bytes(device, UR_DEVICE_INFO_GLOBAL_MEM_FREE, &available) ==
                UR_RESULT_SUCCESS &&
            device_ask_bytes(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE, &total) == UR_RESULT_SUCCESS &&
            available < total / LOW_SHARE) {
            return true;
        }
    }
    return false;
}

// What one context may give back in this round.
struct age_limit {
    uint64_t before;
    bool is_low;
};

// Beside a neighbour the device is never known to be idle. Blocks then leave only when that one has
// just come, or needs them.
static struct age_limit find_age_limit(ur_context_handle_t context) {
    struct cache_aging *aging = &context->memory->aging;
    bool is_low = has_low_device(context);
    bool has_neighbours = neighbours_are_present();
    quick_lock(&context->lock);
    memmove(&aging->cached_counts[1], &aging->cached_counts[0],
            CACHE_AGING_ROUNDS * sizeof(uint64_t));
    aging->cached_counts[0] = context->memory->cached_count;
    if (has_neighbours && !aging->has_seen_neighbours) {
        aging->cached_count_alone = context->memory->cached_count;
    }
    aging->has_seen_neighbours = has_neighbours;
    uint64_t before = is_low           ? aging->cached_counts[1]
                      : has_neighbours ? aging->cached_count_alone
                                       : aging->cached_counts[CACHE_AGING_ROUNDS];
    aging->has_old_blocks =
        cache_has_older(context, aging->cached_counts[CACHE_AGING_ROUNDS], true);
    quick_unlock(&context->lock);
    return (struct age_limit){before, is_low};
}

static void note_own_work(ur_context_handle_t context, void *is_busy) {
    retire_poll_all(context);
    quick_lock(&context->lock);
    *(bool *)is_busy |= retire_has_own_work(context);
    quick_unlock(&context->lock);
}

static void age_blocks(ur_context_handle_t context, void *unused) {
    (void)unused;
    struct age_limit limit = find_age_limit(context);
    quick_lock(&context->lock);
    bool is_due =
        context->memory->retired_cost > 0 || cache_has_older(context, limit.before, !limit.is_low);
    quick_unlock(&context->lock);
    if (!is_due) {
        return;
    }
    // Contexts share their devices.
    bool is_busy = false;
    context_visit_all(note_own_work, &is_busy);
    if (!is_busy) {
        retire_collect(context, RETIRE_POLL);
        quick_lock(&context->lock);
        (void)give_back(context, limit.before, !limit.is_low, SIZE_MAX);
        quick_unlock(&context->lock);
    }
}

static void note_kept_blocks(ur_context_handle_t context, void *are_kept) {
    quick_lock(&context->lock);
    *(bool *)are_kept |= context->memory->cached_cost + context->memory->retired_cost > 0;
    quick_unlock(&context->lock);
}

// A block that is kept after its context's visit finds the flag cleared, and starts a new thread.
static bool has_more_to_do(void) {
    bool are_kept = false;
    context_visit_all(note_kept_blocks, &are_kept);
    if (!are_kept) {
        is_running = false;
        context_visit_all(note_kept_blocks, &are_kept);
        return are_kept && !atomic_exchange(&is_running, true);
    }
    return true;
}

static void *run_rounds(void *unused) {
    uint64_t seconds = setting_number(SETTING_YOKE_MEMORY_CACHE_SECONDS);
    const struct timespec pause = {.tv_sec = (time_t)(seconds / CACHE_AGING_ROUNDS),
                                   .tv_nsec = (long)(seconds % CACHE_AGING_ROUNDS) *
                                              (1000000000 / CACHE_AGING_ROUNDS)};
    for (bool goes_on = true; goes_on;) {
        nanosleep(&pause, NULL);
        mutex_lock(&round_lock);
        if (!is_exiting) {
            context_visit_all(age_blocks, NULL);
        }
        goes_on = !is_exiting && has_more_to_do();
        mutex_unlock(&round_lock);
    }
    return unused;
}

static void stop_at_exit(void) {
    if (getpid() == owner) {
        is_exiting = true;
        mutex_lock(&round_lock);
        mutex_unlock(&round_lock);
    }
}

// The driver has started by now, so this handler runs before those that tear it down.
static void prepare_for_exit(void) {
    owner = getpid();
    is_exiting = atexit(stop_at_exit) != 0;
}

static void start_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_t thread;
    pthread_once(&once, prepare_for_exit);
    if (thread_start(&thread, run_rounds, NULL, "yoke-cache") == 0) {
        pthread_detach(thread);
    } else {
        is_running = false;
    }
}

// With aging off the flag stays set, and no thread ever starts.
void cache_aging_start(void) {
    if (!atomic_load_explicit(&is_running, memory_order_relaxed) &&
        !atomic_exchange(&is_running, true) &&
        setting_number(SETTING_YOKE_MEMORY_CACHE_SECONDS) > 0) {
        start_thread();
    }
}
