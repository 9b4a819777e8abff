// A host task runs on a thread of its queue's, between two markers. Only the newest drivers have a
// call for it.
#include "adapters/level_zero/queue.h"

#include <stdlib.h>

struct pending_task {
    struct work_item item;
    struct host_task task;
    // Both are held.
    struct backend_event *turn; // The first marker's.
    struct backend_event *done; // The host signals it, and the second marker waits for it.
};

static void destroy(struct pending_task *pending) {
    event_replace(&pending->turn, NULL);
    event_replace(&pending->done, NULL);
    free(pending);
}

static void run(struct work_item *item) {
    struct pending_task *pending = CONTAINER_OF(item, struct pending_task, item);
    if (backend_event_wait(pending->turn) == UR_RESULT_SUCCESS) {
        pending->task.function(pending->task.data);
    }
    ze.EventHostSignal(pending->done->handle);
    destroy(pending);
}

static ur_result_t append_markers(struct backend_queue *queue, struct pending_task *pending) {
    TRY(event_store_take(queue->store, EVENT_FOR_HOST, &pending->done));
    TRY(queue_append_marker(queue, true));
    pending->turn = event_hold(queue->latest);
    TRY(wait_list_add(&queue->waits, pending->done));
    return queue_append_marker(queue, true);
}

ur_result_t queue_append_host_task(struct backend_queue *queue, const struct host_task *task) {
    TRY(work_thread_start(&queue->host_tasks, "yoke-host-tasks"));
    struct pending_task *pending = malloc(sizeof *pending);
    if (pending == NULL) {
        return fail_out_of_memory();
    }
    *pending = (struct pending_task){.item.run = run, .task = *task};
    ur_result_t result = append_markers(queue, pending);
    if (result == UR_RESULT_SUCCESS) {
        work_thread_post(queue->host_tasks, &pending->item);
    } else {
        destroy(pending);
    }
    return result;
}
