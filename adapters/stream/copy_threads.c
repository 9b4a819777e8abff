#include "adapters/stream/copy_threads.h"

#include "util/thread.h"

static void *help(void *argument) {
    struct copy_threads *threads = argument;
    mutex_lock(&threads->lock);
    while (!threads->is_ending) {
        if (threads->next_index >= threads->thread_count) {
            mutex_wait(&threads->lock, &threads->has_work);
            continue;
        }
        size_t index = threads->next_index++;
        threads->working++;
        mutex_unlock(&threads->lock);
        threads->task(threads->argument, index);
        mutex_lock(&threads->lock);
        if (--threads->working == 0) {
            pthread_cond_signal(&threads->is_idle);
        }
    }
    mutex_unlock(&threads->lock);
    return NULL;
}

void copy_threads_init(struct copy_threads *threads) {
    *threads = (struct copy_threads){.has_work = PTHREAD_COND_INITIALIZER,
                                     .is_idle = PTHREAD_COND_INITIALIZER};
}

void copy_threads_run(struct copy_threads *threads, size_t thread_count, copy_threads_task *task,
                      void *argument) {
    while (threads->helper_count + 1 < thread_count &&
           thread_start(&threads->helpers[threads->helper_count], help, threads, "yoke-copy") ==
               0) {
        threads->helper_count++;
    }
    mutex_lock(&threads->lock);
    threads->task = task;
    threads->argument = argument;
    threads->next_index = 1;
    threads->thread_count = thread_count;
    mutex_unlock(&threads->lock);
    pthread_cond_broadcast(&threads->has_work);

    task(argument, 0);

    mutex_lock(&threads->lock);
    threads->thread_count = 0;
    while (threads->working > 0) {
        mutex_wait(&threads->lock, &threads->is_idle);
    }
    mutex_unlock(&threads->lock);
}

void copy_threads_deinit(struct copy_threads *threads) {
    mutex_lock(&threads->lock);
    threads->is_ending = true;
    mutex_unlock(&threads->lock);
    pthread_cond_broadcast(&threads->has_work);
    for (size_t i = 0; i < threads->helper_count; i++) {
        pthread_join(threads->helpers[i], NULL);
    }
}
