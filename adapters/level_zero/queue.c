#include "adapters/level_zero/queue.h"

#include "adapters/level_zero/batch.h"
#include "adapters/level_zero/timestamps_watch.h"

#include <stdlib.h>

static uint32_t priority_of(ur_queue_flags_t flags) {
    if (flags & UR_QUEUE_FLAG_PRIORITY_HIGH) {
        return ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH;
    }
    return flags & UR_QUEUE_FLAG_PRIORITY_LOW ? ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW
                                              : ZE_COMMAND_QUEUE_PRIORITY_NORMAL;
}

static ur_result_t open_list(struct backend_queue *queue, ur_queue_flags_t flags) {
    struct backend_device *device = queue->device;
    const ze_command_queue_desc_t description = {
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
        .ordinal = device->queue_group_ordinal,
        .index = device->lists_made++ % device->queue_group.numQueues,
        .flags = queue->driver_keeps_order ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0,
        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
        .priority = priority_of(flags),
    };
    ze_command_list_handle_t list = NULL;
    TRY(ZE(CommandListCreateImmediate, queue->context->handle, device->handle, &description,
           &list));
    queue->list = list;
    // An immediate list needs no reset, but may have one. Without it the loader's lifetime checker
    // (ZE_ENABLE_HANDLE_LIFETIME) takes the list for closed, and refuses every append.
    return ZE(CommandListReset, list);
}

ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **queue) {
    TRY(context_open(context));
    TRY(residency_add_device(context, device));
    struct backend_queue *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return fail_out_of_memory();
    }
    made->context = context;
    made->device = device;
    made->in_order = !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    made->driver_keeps_order = made->in_order && device->driver->has_api_1_7;
    made->profiling = flags & UR_QUEUE_FLAG_PROFILING_ENABLE;
    list_init(&made->unfinished);

    ur_result_t result = event_store_borrow(context, &made->store);
    if (result == UR_RESULT_SUCCESS) {
        result = open_list(made, flags);
    }
    if (result == UR_RESULT_SUCCESS) {
        result = batch_create(made, flags);
    }
    if (result != UR_RESULT_SUCCESS) {
        backend_queue_destroy(made);
        return result;
    }
    *queue = made;
    return UR_RESULT_SUCCESS;
}

void backend_queue_destroy(struct backend_queue *queue) {
    timestamps_forget_queue(queue);
    // The work has ended, but markers that core never saw may trail behind it.
    queue_drain(queue);
    if (queue->batch != NULL) {
        batch_destroy(queue->batch);
    }
    work_thread_destroy(queue->host_tasks);
    if (queue->next_copier != NULL) {
        backend_queue_destroy(queue->next_copier);
    }
    if (queue->last_retired != NULL) {
        ze.CommandListHostSynchronize(queue->list, queue->is_exposed ? 0 : UINT64_MAX);
        event_replace(&queue->last_retired, NULL);
    }
    if (queue->list != NULL && !queue->is_borrowed) {
        ze.CommandListDestroy(queue->list);
    }
    event_replace(&queue->latest, NULL);
    event_replace(&queue->cooperative, NULL);
    wait_list_deinit(&queue->waits);
    if (queue->barrier.pointer != NULL) {
        backend_free(queue->context, &queue->barrier);
    }
    if (queue->store != NULL) {
        event_store_return(queue->store);
    }
    free(queue);
}
