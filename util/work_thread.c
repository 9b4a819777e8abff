#include "util/work_thread.h"

#include "util/error.h"
#include "util/mutex.h"
#include "util/thread.h"

#include <stdlib.h>
#include <string.h>

struct work_thread {
    pthread_t handle;
    struct mutex lock; // Guards the rest.
    pthread_cond_t changed;
    struct list items;
    bool is_closing;
};

static void *work(void *argument) {
    struct work_thread *thread = argument;
    mutex_lock(&thread->lock);
    while (!thread->is_closing || !list_is_empty(&thread->items)) {
        if (list_is_empty(&thread->items)) {
            mutex_wait(&thread->lock, &thread->changed);
            continue;
        }
        struct work_item *item = CONTAINER_OF(thread->items.next, struct work_item, link);
        list_remove(&item->link);
        mutex_unlock(&thread->lock);
        item->run(item);
        mutex_lock(&thread->lock);
    }
    mutex_unlock(&thread->lock);
    return NULL;
}

ur_result_t work_thread_start(struct work_thread **thread, const char *name) {
    if (*thread) {
        return UR_RESULT_SUCCESS;
    }
    struct work_thread *made = calloc(1, sizeof *made);
    if (!made) {
        return fail_out_of_memory();
    }
    pthread_cond_init(&made->changed, NULL);
    list_init(&made->items);
    int error = thread_start(&made->handle, work, made, name);
    if (error != 0) {
        free(made);
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start the thread %s: %s", name,
                    strerror(error));
    }
    *thread = made;
    return UR_RESULT_SUCCESS;
}

void work_thread_post(struct work_thread *thread, struct work_item *item) {
    mutex_lock(&thread->lock);
    list_append(&thread->items, &item->link);
    pthread_cond_signal(&thread->changed);
    mutex_unlock(&thread->lock);
}

void work_thread_destroy(struct work_thread *thread) {
    if (!thread) {
        return;
    }
    mutex_lock(&thread->lock);
    thread->is_closing = true;
    pthread_cond_signal(&thread->changed);
    mutex_unlock(&thread->lock);
    pthread_join(thread->handle, NULL);
    free(thread);
}
