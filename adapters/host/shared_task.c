#include "adapters/host/shared_task.h"

#include "adapters/host/machine.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    // Enough to even out a slow thread, and few enough to keep each loop long.
    CHUNKS_OF_A_SHARE = 8,
    // A program that launches groups of one item has cut its work into pieces itself.
    CHUNKS_OF_SINGLE_ITEMS = 64,
    // The thread that has the data in its cache ends these sooner than another could.
    CHUNKS_LEFT_ALONE = 2,
    // How long a thread of a grid leaves the others to start their own groups.
    PATIENCE_NANOSECONDS = 5000,
};

struct shared_task *shared_task_create(void) {
    size_t size = sizeof(struct shared_task) + machine()->cores * sizeof(struct share);
    struct shared_task *shared = aligned_alloc(_Alignof(struct shared_task), size);
    return shared ? memset(shared, 0, size) : NULL;
}

void shared_task_destroy(struct shared_task *shared) {
    for (size_t i = 0; i < machine()->cores; i++) {
        if (shared->shares[i].workspace) {
            executor_workspace_destroy(shared->shares[i].workspace);
        }
    }
    free(shared);
}

static void begin_grid(struct shared_task *shared) {
    for (size_t i = 0; i < shared->share_count; i++) {
        atomic_init(&shared->shares[i].next, 0);
        shared->shares[i].is_resident = false;
    }
    atomic_init(&shared->round.count, 0);
    atomic_init(&shared->ended, false);
    atomic_init(&shared->groups_left, shared->share_count);
    atomic_init(&shared->arrivals, 0);
    atomic_init(&shared->at_barrier, false);
    atomic_init(&shared->result, UR_RESULT_SUCCESS);
}

static bool has_single_items(const struct task *task) {
    const size_t *size = task->launch.group_size;
    return task->kind == COMMAND_LAUNCH && size[0] * size[1] * size[2] == 1;
}

void shared_task_begin(struct shared_task *shared, const struct task *task, size_t threads) {
    shared->task = task;
    shared->share_count = threads;
    if (task->is_grid) {
        begin_grid(shared);
        return;
    }
    size_t each = task->units / threads;
    size_t longer = task->units % threads;
    shared->units_at_once =
        divide_up(each, has_single_items(task) ? CHUNKS_OF_SINGLE_ITEMS : CHUNKS_OF_A_SHARE);
    size_t start = 0;
    for (size_t i = 0; i < threads; i++) {
        atomic_init(&shared->shares[i].next, start);
        shared->shares[i].start = start;
        start += each + (i < longer);
        shared->shares[i].end = start;
    }
}

// Whoever has taken a chunk of a share stays until none is left.
static bool is_nearly_done(const struct shared_task *shared, const struct share *share) {
    size_t next = atomic_load_explicit(&share->next, memory_order_relaxed);
    return next > share->start && next + CHUNKS_LEFT_ALONE * shared->units_at_once >= share->end;
}

static ur_result_t run_share(const struct shared_task *shared, struct share *share) {
    // Looking first leaves a spent share's cache line where it is.
    while (atomic_load_explicit(&share->next, memory_order_relaxed) < share->end) {
        size_t first =
            atomic_fetch_add_explicit(&share->next, shared->units_at_once, memory_order_relaxed);
        if (first < share->end) {
            TRY(task_run(shared->task, first, size_min(shared->units_at_once, share->end - first)));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t make_resident(const struct shared_task *shared, struct share *share,
                                 size_t group) {
    if (!share->workspace) {
        TRY(executor_workspace_create(&share->workspace));
    }
    return executor_make_resident(share->workspace, &shared->task->launch, group, 1);
}

// The first round only finds the groups their memory, so that either all of them run or none does.
static void take_group_through(struct shared_task *shared, size_t group, unsigned round) {
    struct share *share = &shared->shares[group];
    size_t due = round;
    if (atomic_load_explicit(&share->next, memory_order_relaxed) != due ||
        !atomic_compare_exchange_strong(&share->next, &due, round + 1U)) {
        return;
    }
    bool starts = !share->is_resident;
    bool goes_on = starts || executor_step(share->workspace);
    ur_result_t result =
        starts ? make_resident(shared, share, group) : executor_step_result(share->workspace);
    if (result != UR_RESULT_SUCCESS) {
        atomic_store(&shared->result, result);
    }
    share->is_resident = true;
    if (goes_on) {
        atomic_store_explicit(&shared->at_barrier, true, memory_order_relaxed);
    }
    if (atomic_fetch_sub(&shared->groups_left, 1) == 1) {
        atomic_store_explicit(&shared->groups_left, shared->share_count, memory_order_relaxed);
        if (!atomic_exchange(&shared->at_barrier, false) ||
            atomic_load(&shared->result) != UR_RESULT_SUCCESS) {
            atomic_store(&shared->ended, true);
        }
        changes_announce(&shared->round);
    }
}

static ur_result_t work_on_grid(struct shared_task *shared, size_t rank) {
    size_t arrival = atomic_fetch_add(&shared->arrivals, 1);
    // Ranks are distinct only among a full set of threads.
    rank = shared->share_count == machine()->cores ? rank : arrival;
    for (;;) {
        unsigned round = atomic_load(&shared->round.count);
        if (atomic_load(&shared->ended)) {
            return atomic_load(&shared->result);
        }
        take_group_through(shared, rank % shared->share_count, round);
        bool all_came = atomic_load(&shared->arrivals) == shared->share_count;
        if (all_came && changes_spin(&shared->round, round, PATIENCE_NANOSECONDS)) {
            continue;
        }
        for (size_t i = 1; i < shared->share_count; i++) {
            take_group_through(shared, (rank + i) % shared->share_count, round);
        }
        if (!changes_spin(&shared->round, round, SPIN_NANOSECONDS)) {
            changes_sleep(&shared->round, round);
        }
    }
}

ur_result_t shared_task_work(struct shared_task *shared, size_t rank) {
    if (shared->task->is_grid) {
        return work_on_grid(shared, rank);
    }
    for (size_t i = 0; i < shared->share_count; i++) {
        struct share *share = &shared->shares[(rank + i) % shared->share_count];
        if (!is_nearly_done(shared, share)) {
            TRY(run_share(shared, share));
        }
    }
    return UR_RESULT_SUCCESS;
}
