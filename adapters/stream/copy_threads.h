// Threads that help their owner when it calls, and sleep in between. The owner never waits for one
// that has lost its core. One thread at a time uses them.
#ifndef YOKE_STREAM_COPY_THREADS_H
#define YOKE_STREAM_COPY_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

#define COPY_THREADS_MAX_HELPERS 7

// Starts as {.task = ..., .argument = ...}, with no thread.
struct copy_threads {
    void (*task)(void *argument);
    void *argument;
    atomic_uint calls;
    atomic_bool is_ending;
    size_t helper_count;
    pthread_t helpers[COPY_THREADS_MAX_HELPERS];
};

// Has about that many run the task, at some later time. Starts those that are missing, if it can.
void copy_threads_call(struct copy_threads *threads, size_t count);
// Waits until all have left the task.
void copy_threads_deinit(struct copy_threads *threads);

#endif
