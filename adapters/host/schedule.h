// A job's way from submission to its end: blocked, open to threads one task at a time, finished.
#ifndef YOKE_HOST_SCHEDULE_H
#define YOKE_HOST_SCHEDULE_H

#include "adapters/host/queue.h"

// Puts a recorded job on its queue, behind all that the submission says it waits for. Returns a
// spare job of the queue, if there is one, which saves the next submission a turn at the lock.
struct job *schedule_submit(struct job *job, const struct submission *submission);

// Joins the calling thread to an open job of the queue, and returns it; null when there is none.
// It is `only` when that is given, and otherwise any whose number is at most `newest`.
struct job *schedule_join(struct backend_queue *queue, struct job *only, uint64_t newest);

// Does the joined job's current task with whoever else came, and starts what was waiting for it.
// `rank` is as for shared_task_work. Returns the nanoseconds for which to spin before sleeping:
// longer after a long share, since the others may end theirs that much later, and the next task
// start.
uint64_t schedule_work(struct job *job, size_t rank);

// The job becomes spare as soon as it has finished.
void schedule_drop_event(struct job *job);

#endif
