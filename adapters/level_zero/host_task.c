// A host task runs on a thread of its queue's, between two markers. Only the newest drivers have a
// call for it.
#include "adapters/level_zero/queue.h"

#include <stdatomic.h>
#include <stdlib.h>

struct pending_task {
    struct work_item item;
    struct host_task task;
    // Both are held.
    struct backend_event *turn; // The first marker's.
    struct backend_event *done; // The host signals it, and the second marker waits for it.
};

static atomic_size_t pending_count; // Of all queues, since a wait list may lead to any.

static void destroy(struct pending_task *pending) {
    pending_count--;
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
    pending_count++;
    ur_result_t result = append_markers(queue, pending);
    if (result == UR_RESULT_SUCCESS) {
        work_thread_post(queue->host_tasks, &pending->item);
    } else {
        destroy(pending);
    }
    return result;
}

static bool reads_pageable_memory(const struct command *command) {
    if (command->kind == COMMAND_IMAGE_COPY) {
        const struct image_copy *copy = command->image_copy;
        return !copy->from.image && copy->from.memory.type == UR_USM_TYPE_UNKNOWN;
    }
    return command->kind == COMMAND_COPY && command->copy.from.type == UR_USM_TYPE_UNKNOWN;
}

ur_result_t queue_follow_host_tasks(struct backend_queue *queue,
                                    const struct submission *submission) {
    bool may_read_early = false;
    for (size_t i = 0; i < submission->command_count && pending_count > 0; i++) {
        may_read_early |= reads_pageable_memory(&submission->commands[i]);
    }
    for (uint32_t i = 0; may_read_early && i < submission->wait_count; i++) {
        TRY(backend_event_wait(submission->waits[i]));
    }
    return may_read_early ? backend_queue_finish(queue) : UR_RESULT_SUCCESS;
}
