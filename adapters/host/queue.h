// A queue of the host. Its memory is never freed, only reused for another queue, so a thread that
// has just finished a job, or has seen the queue on the board, may still lock it.
#ifndef YOKE_HOST_QUEUE_H
#define YOKE_HOST_QUEUE_H

#include "adapters/host/job.h"
#include "adapters/host/waiting.h"
#include "util/mutex.h"

// Lets threads join a queue's only open job without the lock, at which a whole pool would queue for
// longer than a short kernel runs. It is opened and shut under the lock.
struct door {
    OWN_CACHE_LINE atomic_size_t entries; // Counts only while it has DOOR_IS_OPEN.
    struct job *job;                      // Stays until all who came in have left the task.
};

#define DOOR_IS_OPEN (~(SIZE_MAX >> 1))

struct backend_queue {
    OWN_CACHE_LINE struct mutex lock;
    struct list unfinished; // In the order of their numbers.
    struct list open;       // Jobs that a thread may join.
    struct list spare_jobs;
    struct job *barrier; // An unfinished job that all later ones wait for.
    struct team *spare_teams;
    bool has_news; // Since it was locked, a job has opened or finished.
    bool has_opened;
    struct job *behind_door; // The job that the door is open for, or null.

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

    // Its place on the board.
    atomic_uint_fast64_t *board_word;
    uint64_t board_bit;
    struct backend_queue *next_unused;

    struct door door;
};

#endif
