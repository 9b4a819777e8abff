#include "tools/bench/together.h"

#include "util/clock.h"

#include <pthread.h>
#include <stdlib.h>

struct worker {
    together_work *work;
    void *data;
    size_t index;
    pthread_rwlock_t *gate;
    pthread_t thread;
    struct error error;
};

static void *work_on_thread(void *argument) {
    struct worker *worker = argument;
    pthread_rwlock_rdlock(worker->gate);
    pthread_rwlock_unlock(worker->gate);
    if (worker->work(worker->data, worker->index) != UR_RESULT_SUCCESS) {
        worker->error = *error_last();
    }
    return NULL;
}

ur_result_t together_run(size_t count, together_work *work, void *data, double *seconds) {
    struct worker *workers = calloc(count, sizeof *workers);
    if (!workers) {
        return fail_out_of_memory();
    }
    pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_wrlock(&gate);
    size_t started = 0;
    for (; started < count; started++) {
        struct worker *worker = &workers[started];
        *worker = (struct worker){.work = work, .data = data, .index = started, .gate = &gate};
        if (pthread_create(&worker->thread, NULL, work_on_thread, worker) != 0) {
            break;
        }
    }
    uint64_t start = clock_now();
    pthread_rwlock_unlock(&gate);
    ur_result_t result = started == count
                             ? UR_RESULT_SUCCESS
                             : fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a thread");
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        if (workers[i].error.code != UR_RESULT_SUCCESS) {
            result = fail(workers[i].error.code, "%s", workers[i].error.message);
        }
    }
    *seconds = (double)(clock_now() - start) * 1e-9;
    free(workers);
    return result;
}
