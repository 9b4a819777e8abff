#include "adapters/stream/copy_threads.h"

#include "util/thread.h"

static void *help(void *argument) {
    struct crew *crew = argument;
    mutex_lock(&crew->lock);
    while (!crew->is_ending) {
        if (crew->next_seat >= crew->seat_count) {
            mutex_wait(&crew->lock, &crew->has_work);
            continue;
        }
        size_t seat = crew->next_seat++;
        crew->working++;
        mutex_unlock(&crew->lock);
        crew->task(crew->argument, seat);
        mutex_lock(&crew->lock);
        if (--crew->working == 0) {
            pthread_cond_signal(&crew->is_idle);
        }
    }
    mutex_unlock(&crew->lock);
    return NULL;
}

void crew_init(struct crew *crew) {
    *crew =
        (struct crew){.has_work = PTHREAD_COND_INITIALIZER, .is_idle = PTHREAD_COND_INITIALIZER};
}

void crew_run(struct crew *crew, size_t seat_count, crew_task *task, void *argument) {
    while (crew->helper_count + 1 < seat_count &&
           thread_start(&crew->helpers[crew->helper_count], help, crew, "yoke-copy") == 0) {
        crew->helper_count++;
    }
    mutex_lock(&crew->lock);
    crew->task = task;
    crew->argument = argument;
    crew->next_seat = 1;
    crew->seat_count = seat_count;
    mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);

    task(argument, 0);

    mutex_lock(&crew->lock);
    crew->seat_count = 0;
    while (crew->working > 0) {
        mutex_wait(&crew->lock, &crew->is_idle);
    }
    mutex_unlock(&crew->lock);
}

void crew_deinit(struct crew *crew) {
    mutex_lock(&crew->lock);
    crew->is_ending = true;
    mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);
    for (size_t i = 0; i < crew->helper_count; i++) {
        pthread_join(crew->helpers[i], NULL);
    }
}
