#include "adapters/host/shared_task.h"

#include "adapters/host/machine.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    // Enough to even out a slow thread, and few enough to keep each loop long.
    PIECES_OF_A_SHARE = 8,
    // The thread that has the data in its cache ends these sooner than another could.
    PIECES_LEFT_ALONE = 2,
    // How long a member of a grid leaves the others to start their own groups.
    PATIENCE_NANOSECONDS = 5000,
};

struct team *team_create(void) {
    size_t size = sizeof(struct team) + machine()->cores * sizeof(struct share);
    struct team *team = aligned_alloc(_Alignof(struct team), size);
    return team ? memset(team, 0, size) : NULL;
}

void team_destroy(struct team *team) {
    for (size_t i = 0; i < machine()->cores; i++) {
        if (team->shares[i].workspace) {
            executor_workspace_destroy(team->shares[i].workspace);
        }
    }
    free(team);
}

static void begin_grid(struct team *team) {
    for (size_t i = 0; i < team->share_count; i++) {
        atomic_init(&team->shares[i].next, 0);
        team->shares[i].is_resident = false;
    }
    atomic_init(&team->round.count, 0);
    atomic_init(&team->ended, false);
    atomic_init(&team->groups_left, team->share_count);
    atomic_init(&team->members, 0);
    atomic_init(&team->at_barrier, false);
    atomic_init(&team->result, UR_RESULT_SUCCESS);
}

void team_begin(struct team *team, const struct task *task, size_t threads) {
    team->task = task;
    team->share_count = threads;
    if (task->is_grid) {
        begin_grid(team);
        return;
    }
    size_t each = task->units / threads;
    size_t longer = task->units % threads;
    team->units_at_once = divide_up(each, PIECES_OF_A_SHARE);
    size_t start = 0;
    for (size_t i = 0; i < threads; i++) {
        atomic_init(&team->shares[i].next, start);
        team->shares[i].start = start;
        start += each + (i < longer);
        team->shares[i].end = start;
    }
}

// Whoever has taken a piece of a share stays until none is left.
static bool is_nearly_done(const struct team *team, const struct share *share) {
    size_t next = atomic_load_explicit(&share->next, memory_order_relaxed);
    return next > share->start && next + PIECES_LEFT_ALONE * team->units_at_once >= share->end;
}

static ur_result_t run_share(const struct team *team, struct share *share) {
    // Looking first leaves a spent share's cache line where it is.
    while (atomic_load_explicit(&share->next, memory_order_relaxed) < share->end) {
        size_t first =
            atomic_fetch_add_explicit(&share->next, team->units_at_once, memory_order_relaxed);
        if (first < share->end) {
            TRY(task_run(team->task, first, size_min(team->units_at_once, share->end - first)));
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t make_resident(const struct team *team, struct share *share, size_t group) {
    if (!share->workspace) {
        TRY(executor_workspace_create(&share->workspace));
    }
    return executor_make_resident(share->workspace, &team->task->launch, group, 1);
}

// The first round only finds the groups their memory, so that either all of them run or none does.
static void take_group_through(struct team *team, size_t group, unsigned round) {
    struct share *share = &team->shares[group];
    size_t due = round;
    if (atomic_load_explicit(&share->next, memory_order_relaxed) != due ||
        !atomic_compare_exchange_strong(&share->next, &due, round + 1U)) {
        return;
    }
    bool starts = !share->is_resident;
    bool goes_on = starts || executor_step(share->workspace);
    ur_result_t result =
        starts ? make_resident(team, share, group) : executor_step_result(share->workspace);
    if (result != UR_RESULT_SUCCESS) {
        atomic_store(&team->result, result);
    }
    share->is_resident = true;
    if (goes_on) {
        atomic_store_explicit(&team->at_barrier, true, memory_order_relaxed);
    }
    if (atomic_fetch_sub(&team->groups_left, 1) == 1) {
        atomic_store_explicit(&team->groups_left, team->share_count, memory_order_relaxed);
        if (!atomic_exchange(&team->at_barrier, false) ||
            atomic_load(&team->result) != UR_RESULT_SUCCESS) {
            atomic_store(&team->ended, true);
        }
        changes_announce(&team->round);
    }
}

static ur_result_t work_on_grid(struct team *team, size_t home) {
    size_t arrival = atomic_fetch_add(&team->members, 1);
    // Homes are distinct only among a full set of threads.
    home = team->share_count == machine()->cores ? home : arrival;
    for (;;) {
        unsigned round = atomic_load(&team->round.count);
        if (atomic_load(&team->ended)) {
            return atomic_load(&team->result);
        }
        take_group_through(team, home % team->share_count, round);
        bool all_came = atomic_load(&team->members) == team->share_count;
        if (all_came && changes_spin(&team->round, round, PATIENCE_NANOSECONDS)) {
            continue;
        }
        for (size_t i = 1; i < team->share_count; i++) {
            take_group_through(team, (home + i) % team->share_count, round);
        }
        if (!changes_spin(&team->round, round, SPIN_NANOSECONDS)) {
            changes_sleep(&team->round, round);
        }
    }
}

ur_result_t team_work(struct team *team, size_t home) {
    if (team->task->is_grid) {
        return work_on_grid(team, home);
    }
    for (size_t i = 0; i < team->share_count; i++) {
        struct share *share = &team->shares[(home + i) % team->share_count];
        if (!is_nearly_done(team, share)) {
            TRY(run_share(team, share));
        }
    }
    return UR_RESULT_SUCCESS;
}
