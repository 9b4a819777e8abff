// A job is one submission, and also its event.
#ifndef YOKE_HOST_JOB_H
#define YOKE_HOST_JOB_H

#include "adapters/host/task.h"
#include "util/list.h"

#include <stdatomic.h>

// One job's wait for another. It lives in the one that waits.
struct dependency {
    struct dependency *next;
    struct job *waiter;
    bool needs_success;
};

// Guarded by its queue's lock from submission on, apart from the atomics and the tasks, which do
// not change.
struct job {
    struct backend_queue *queue;
    uint64_t number;
    struct list queue_link; // Among the unfinished jobs, or the spare ones.
    struct list ready_link; // Among the open jobs, or those that a thread is about to start.

    _Atomic ur_event_status_t status;
    _Atomic ur_result_t result;
    bool has_event;
    bool timed;
    uint64_t start_time;
    uint64_t end_time;

    atomic_size_t blockers;
    bool follows_all; // It starts only as its queue's oldest unfinished job.
    struct dependency *dependents;

    struct task *task; // The current one.
    struct task *tasks_end;
    atomic_bool is_open;   // Another thread may join in that task.
    size_t threads;        // How many it can use,
    size_t joined;         // how many came, apart from those in the queue's join counter,
    atomic_size_t working; // and, once it is closed, how many have not left yet.
    struct shared_task *shared;

    struct dependency *dependencies; // Room for the waits, and for the queue's barrier.
    size_t storage_size;             // That starts a block with the tasks and their data in it.
};

static inline struct job *event_job(struct backend_event *event) {
    return (struct job *)(void *)event;
}

// Null when memory ran out.
struct job *job_create(struct backend_queue *queue);
void job_destroy(struct job *job);

// Makes a new or finished job a copy of the submission, with no blockers yet.
ur_result_t job_record(struct job *job, const struct submission *submission);

#endif
