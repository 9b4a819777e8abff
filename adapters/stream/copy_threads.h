// Threads that help their owner through a task, and sleep between tasks. One thread at a time
// uses a crew.
#ifndef YOKE_STREAM_COPY_THREADS_H
#define YOKE_STREAM_COPY_THREADS_H

#include "util/mutex.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define CREW_MAX_HELPERS 7

// Seat 0 is the owner's. No two threads have the same seat in one task.
typedef void crew_task(void *argument, size_t seat);

struct crew {
    struct mutex lock;
    pthread_cond_t has_work;
    pthread_cond_t is_idle;
    crew_task *task;
    void *argument;
    size_t next_seat;
    size_t seat_count;
    size_t working;
    bool is_ending;
    size_t helper_count;
    pthread_t helpers[CREW_MAX_HELPERS];
};

// Starts no thread.
void crew_init(struct crew *crew);
// Runs the task in seat 0, and in each of the other seats that a helper takes before that returns,
// so the task must share its work out as it goes. Starts the helpers that are missing, if it can.
// Returns when all have left the task.
void crew_run(struct crew *crew, size_t seat_count, crew_task *task, void *argument);
void crew_deinit(struct crew *crew);

#endif
