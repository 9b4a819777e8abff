// The threads that run the open jobs. Thread-safe.
//
// One core is left to the client's thread, which submits and then helps while it waits. A watcher
// adds threads while open jobs go unattended: up to all the cores soon, and beyond them slowly,
// since the jobs that hold the others may be waiting for those very jobs.
#ifndef YOKE_HOST_WORKERS_H
#define YOKE_HOST_WORKERS_H

#include <ur_api.h>

// The workers have the ranks from 1 up.
enum {
    WAITER_RANK = 0
};

// Makes sure of the watcher and one worker, without which work would never run. They last as long
// as the process, and use no processor time while there is nothing to do.
ur_result_t workers_start(void);

// Says that a job has opened. Takes no lock while the workers are awake.
void workers_call_one(void);

// Around a client thread's sleep, lets a worker have its core.
void workers_lend_core(void);
void workers_reclaim_core(void);

#endif
