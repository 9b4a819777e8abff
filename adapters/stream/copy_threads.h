// Threads that help their owner through a task, and sleep between tasks. One thread at a time
// uses them.
#ifndef YOKE_STREAM_COPY_THREADS_H
#define YOKE_STREAM_COPY_THREADS_H

#include "util/mutex.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define COPY_THREADS_MAX_HELPERS 7

// Index 0 is the owner's. No two threads have the same index in one task.
typedef void copy_threads_task(void *argument, size_t index);

struct copy_threads {
    struct mutex lock;
    pthread_cond_t has_work;
    pthread_cond_t is_idle;
    copy_threads_task *task;
    void *argument;
    size_t next_index;
    size_t thread_count;
    size_t working;
    bool is_ending;
    size_t helper_count;
    pthread_t helpers[COPY_THREADS_MAX_HELPERS];
};

// Starts no thread.
void copy_threads_init(struct copy_threads *threads);
// Runs the task with index 0, and with each other index that a helper takes before that returns,
// so the task must share its work out as it goes. Starts the helpers that are missing, if it can.
// Returns when all have left the task.
void copy_threads_run(struct copy_threads *threads, size_t thread_count, copy_threads_task *task,
                      void *argument);
void copy_threads_deinit(struct copy_threads *threads);

#endif
