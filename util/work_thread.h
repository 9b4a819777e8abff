// A thread that runs items one after another, in the order of their posting. One thread at a time
// calls these functions.
#ifndef YOKE_UTIL_WORK_THREAD_H
#define YOKE_UTIL_WORK_THREAD_H

#include "util/list.h"

#include <ur_api.h>

struct work_thread;

// Embedded in the poster's record, which `run` may free.
struct work_item {
    struct list link;
    void (*run)(struct work_item *item);
};

// Does nothing unless *thread is null. `name` has at most 15 characters.
ur_result_t work_thread_start(struct work_thread **thread, const char *name);
void work_thread_post(struct work_thread *thread, struct work_item *item);
// Waits for the items that are left. Takes null too.
void work_thread_destroy(struct work_thread *thread);

#endif
