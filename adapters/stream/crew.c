#include "adapters/stream/crew.h"

#include "util/thread.h"

static void *help(void *argument) {
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_ending) {
        if (crew->next_seat >= crew->seat_count) {
            pthread_cond_wait(&crew->has_work, &crew->lock);
            continue;
        }
        size_t seat = crew->next_seat++;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        crew->task(crew->argument, seat);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0) {
            pthread_cond_signal(&crew->is_idle);
        }
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void crew_init(struct crew *crew) {
    *crew = (struct crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .is_idle = PTHREAD_COND_INITIALIZER};
}

void crew_run(struct crew *crew, size_t seat_count, crew_task *task, void *argument) {
    while (crew->helper_count + 1 < seat_count &&
           thread_start(&crew->helpers[crew->helper_count], help, crew, "yoke-copy") == 0) {
        crew->helper_count++;
    }
    pthread_mutex_lock(&crew->lock);
    crew->task = task;
    crew->argument = argument;
    crew->next_seat = 1;
    crew->seat_count = seat_count;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);

    task(argument, 0);

    pthread_mutex_lock(&crew->lock);
    crew->seat_count = 0;
    while (crew->working > 0) {
        pthread_cond_wait(&crew->is_idle, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

void crew_finish(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->is_ending = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);
    for (size_t i = 0; i < crew->helper_count; i++) {
        pthread_join(crew->helpers[i], NULL);
    }
}
