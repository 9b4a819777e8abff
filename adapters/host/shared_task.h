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

struct shared_task {
    struct shared_task *next_spare;
    const struct task *task;
    size_t share_count;
    size_t units_at_once;

    // A round takes each group of a grid to its next barrier.
    OWN_CACHE_LINE struct changes round;
    atomic_bool ended;
    OWN_CACHE_LINE atomic_size_t groups_left;
    atomic_size_t arrivals;
    atomic_bool at_barrier;
    _Atomic ur_result_t result;

    struct share shares[];
};

// Null when memory ran out.
struct shared_task *shared_task_create(void);
void shared_task_destroy(struct shared_task *shared);

// While no thread works on it. `threads` is at most the task's units and the machine's cores,
// and for a grid is its number of groups.
void shared_task_begin(struct shared_task *shared, const struct task *task, size_t threads);

// Returns when nothing is left to take; the task has ended once all callers have returned. `rank`
// is a number that the thread keeps. It fails as task_run does.
ur_result_t shared_task_work(struct shared_task *shared, size_t rank);

#endif
