// Shares one task among the threads that come to it. However few come, they finish it: nobody ever
// waits for a thread that has not arrived, so tasks that compete for threads cannot deadlock.
#ifndef YOKE_HOST_SHARED_TASK_H
#define YOKE_HOST_SHARED_TASK_H

#include "adapters/host/task.h"
#include "adapters/host/waiting.h"

// A contiguous share of the units. A thread starts on the same one in every task, so that it finds
// the data in its cache, and goes on to the others'.
struct share {
    OWN_CACHE_LINE atomic_size_t next; // In a grid, the round that its one group runs next.
    size_t start;
    size_t end;
    struct executor_workspace *workspace; // For that group.
    bool is_resident;
};

struct team {
    struct team *next_spare;
    const struct task *task;
    size_t share_count;
    size_t units_at_once;

    // A round takes each group of a grid to its next barrier.
    OWN_CACHE_LINE struct changes round;
    atomic_bool ended;
    OWN_CACHE_LINE atomic_size_t groups_left;
    atomic_size_t members;
    atomic_bool at_barrier;
    _Atomic ur_result_t result;

    struct share shares[];
};

// Null when memory ran out.
struct team *team_create(void);
void team_destroy(struct team *team);

// While no thread works in the team. `threads` is at most the task's units and the machine's cores,
// and for a grid is its number of groups.
void team_begin(struct team *team, const struct task *task, size_t threads);

// Returns when nothing is left to take; the task has ended once all callers have returned. `home`
// is a number that the thread keeps. It fails as task_run does.
ur_result_t team_work(struct team *team, size_t home);

#endif
