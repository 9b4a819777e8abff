#include "adapters/opencl/queue.h"

#include "adapters/opencl/queue_handle.h"
#include "adapters/opencl/slab.h"
#include "adapters/opencl/wait_at_exit.h"
#include "util/numbers.h"

#include <stdlib.h>

ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **queue) {
    TRY(opencl_context_open(context));
    struct backend_queue *made = calloc(1, sizeof(*made));
    if (!made) {
        return fail_out_of_memory();
    }
    made->context = context;
    made->device = device;
    made->member = opencl_context_member(context, device);
    // NVIDIA stamps a second queue's marker late, and on a GPU keeping times costs little.
    made->flags =
        flags | (device->facts.type == UR_DEVICE_TYPE_GPU ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0);
    made->is_in_order =
        !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE) || !device->has_out_of_order_queues;
    ur_result_t result =
        opencl_queue_handle_take(made, made->flags & UR_QUEUE_FLAG_PROFILING_ENABLE, &made->handle);
    if (result != UR_RESULT_SUCCESS) {
        free(made);
        return result;
    }
    mutex_lock(&context->queue_lock);
    list_append(&context->queues, &made->link);
    mutex_unlock(&context->queue_lock);
    opencl_exit_wait_add(made);
    *queue = made;
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_queue_open_timing(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    return queue->timing_handle ? UR_RESULT_SUCCESS
                                : opencl_queue_handle_take(queue, true, &queue->timing_handle);
}

void backend_queue_destroy(struct backend_queue *queue) {
    work_thread_destroy(queue->host_tasks);
    opencl_exit_wait_remove(queue);
    mutex_lock(&queue->context->queue_lock);
    list_remove(&queue->link);
    mutex_unlock(&queue->context->queue_lock);
    const cl_event kept[] = {queue->fence, queue->barrier, queue->ended};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (kept[i]) {
            clReleaseEvent(kept[i]);
        }
    }
    if (queue->timing_handle) {
        opencl_queue_handle_give(queue, true, queue->timing_handle);
    }
    opencl_queue_handle_give(queue, queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE, queue->handle);
    opencl_slabs_collect(queue->context);
    while (spares_peek(&queue->spare_events)) {
        free(spares_take(&queue->spare_events));
    }
    ARRAY_DEINIT(&queue->waits);
    free(queue);
}

static ur_result_t take_fence(struct backend_queue *queue, cl_event *fence, uint64_t *covers) {
    cl_int status = CL_SUCCESS;
    SCOPED_LOCK(&queue->lock);
    bool is_idle = opencl_queue_is_idle(queue);
    if (queue->is_exposed && queue->fence) {
        clReleaseEvent(queue->fence);
        queue->fence = NULL;
    }
    if (!is_idle && !queue->fence) {
        status = clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &queue->fence);
        clFlush(queue->handle);
    }
    *fence = is_idle ? NULL : queue->fence;
    *covers = queue->submitted;
    if (*fence) {
        clRetainEvent(*fence);
    }
    return opencl_check(status, "clEnqueueMarkerWithWaitList");
}

ur_result_t opencl_queue_fence(struct backend_queue *queue, cl_event *fence) {
    uint64_t covers = 0;
    return take_fence(queue, fence, &covers);
}

// Drivers let clFinish wait for an empty queue, and so for other threads' later work. But a driver
// that employs waiters ends it in half the time of a wait for an event.
static bool prefers_driver_finish(const struct backend_queue *queue) {
    return queue->device->employs_waiters && opencl_device_note_thread(queue->device) &&
           !queue->is_exposed;
}

ur_result_t backend_queue_finish(struct backend_queue *queue) {
    cl_event fence = NULL;
    uint64_t covers = 0;
    TRY(take_fence(queue, &fence, &covers));
    ur_result_t result = UR_RESULT_SUCCESS;
    if (fence) {
        if (prefers_driver_finish(queue)) {
            clFinish(queue->handle);
        }
        struct backend_event event = {
            .queue = queue, .last = fence, .number = covers, .covers_earlier = true};
        result = backend_event_wait(&event);
        clReleaseEvent(fence);
    }
    opencl_slabs_collect(queue->context);
    return result;
}
