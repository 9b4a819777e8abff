// A queue of the host. Its memory is never freed, only reused for another queue, so a thread that
// has just finished a job, or has seen the queue in the table, may still lock it.
#ifndef YOKE_HOST_QUEUE_H
#define YOKE_HOST_QUEUE_H

#include "adapters/host/job.h"
#include "adapters/host/waiting.h"
#include "util/mutex.h"

// Lets threads join a queue's only open job without the lock, at which all workers would queue for
// longer than a short kernel runs. It is started and stopped under the lock.
struct join_counter {
    OWN_CACHE_LINE atomic_size_t entries; // Counts only while it has IS_COUNTING_JOINS.
    struct job *job;                      // Stays until all who joined have left the task.
};

#define IS_COUNTING_JOINS (~(SIZE_MAX >> 1))

struct backend_queue {
    OWN_CACHE_LINE struct mutex lock;
    struct list unfinished; // In the order of their numbers.
    struct list open;       // Jobs that a thread may join.
    struct list spare_jobs;
    struct job *barrier; // An unfinished job that all later ones wait for.
    struct shared_task *spare_shared;
    bool has_news; // Since it was locked, a job has opened or finished.
    bool has_opened;
    struct job *counted_job; // The job whose joins are being counted, or null.

    struct changes changes;
    atomic_uint_fast64_t submitted; // The newest job's number. They start at 1.
    atomic_uint_fast64_t finished;  // All jobs up to this number are.
    _Atomic ur_result_t failure;    // Of a job, which no finish has reported yet.
    // The same for waits of any kind. Jobs that follow all then fail too.
    _Atomic ur_result_t unawaited_failure;

    // The submitter's own.
    bool in_order;
    struct job *next_job;
    uint64_t stalled_at;

    // Its place in the table.
    atomic_uint_fast64_t *mark_word;
    uint64_t mark_bit;
    struct backend_queue *next_unused;

    struct join_counter joins;
};

#endif
