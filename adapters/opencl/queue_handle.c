#include "adapters/opencl/queue_handle.h"

static struct idle_handle describe(const struct backend_queue *queue, bool keeps_times) {
    return (struct idle_handle){
        .device = queue->device,
        .properties = (queue->is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) |
                      (keeps_times ? CL_QUEUE_PROFILING_ENABLE : 0),
        .priority = queue->flags & queue->device->facts.queue_flags,
    };
}

static cl_command_queue take_idle(struct backend_context *context,
                                  const struct idle_handle *wanted) {
    SCOPED_LOCK(&context->idle_lock);
    ARRAY_FOR_EACH(idle, &context->idle_handles) {
        if (idle->device == wanted->device && idle->properties == wanted->properties &&
            idle->priority == wanted->priority) {
            cl_command_queue handle = idle->handle;
            *idle = context->idle_handles.items[--context->idle_handles.count];
            return handle;
        }
    }
    return NULL;
}

ur_result_t opencl_queue_handle_take(const struct backend_queue *queue, bool keeps_times,
                                     cl_command_queue *handle) {
    struct idle_handle wanted = describe(queue, keeps_times);
    *handle = take_idle(queue->context, &wanted);
    if (*handle) {
        return UR_RESULT_SUCCESS;
    }
    cl_queue_properties properties[5] = {CL_QUEUE_PROPERTIES, wanted.properties};
    if (wanted.priority) {
        properties[2] = CL_QUEUE_PRIORITY_KHR;
        properties[3] = wanted.priority & UR_QUEUE_FLAG_PRIORITY_HIGH ? CL_QUEUE_PRIORITY_HIGH_KHR
                                                                      : CL_QUEUE_PRIORITY_LOW_KHR;
    }
    cl_int status = CL_SUCCESS;
    *handle = clCreateCommandQueueWithProperties(queue->context->handle, queue->device->id,
                                                 properties, &status);
    return opencl_check(status, "clCreateCommandQueueWithProperties");
}

// In Intel's CPU runtime, a thread may still hold a command of an out-of-order queue after
// clFinish. Were that the last reference, it would destroy the queue from inside it, and never
// return. Making a queue there also takes longer than a launch.
void opencl_queue_handle_give(const struct backend_queue *queue, bool keeps_times,
                              cl_command_queue handle) {
    bool is_kept =
        clFinish(handle) == CL_SUCCESS && queue->device->employs_waiters && !queue->is_exposed;
    if (is_kept) {
        struct idle_handle idle = describe(queue, keeps_times);
        idle.handle = handle;
        SCOPED_LOCK(&queue->context->idle_lock);
        is_kept = ARRAY_PUSH(&queue->context->idle_handles, idle);
    }
    if (!is_kept) {
        clReleaseCommandQueue(handle);
    }
}

void opencl_queue_handles_release(struct backend_context *context) {
    ARRAY_FOR_EACH(idle, &context->idle_handles) {
        clReleaseCommandQueue(idle->handle);
    }
    ARRAY_DEINIT(&context->idle_handles);
}
