// A host task runs on a thread of its queue's, between two markers. Few drivers have native
// kernels, and those run them on the threads that other queues need.
#include "adapters/opencl/call_chain.h"

struct pending_task {
    struct work_item item;
    struct host_task task;
    cl_event turn; // The first marker's.
    cl_event done; // A user event, which the second waits for.
};

static void destroy(struct pending_task *pending) {
    if (pending->turn) {
        clReleaseEvent(pending->turn);
    }
    if (pending->done) {
        clReleaseEvent(pending->done);
    }
    free(pending);
}

static void run(struct work_item *item) {
    struct pending_task *pending = CONTAINER_OF(item, struct pending_task, item);
    cl_int status = clWaitForEvents(1, &pending->turn);
    if (status == CL_SUCCESS) {
        pending->task.function(pending->task.data);
    }
    clSetUserEventStatus(pending->done, status == CL_SUCCESS ? CL_COMPLETE : status);
    destroy(pending);
}

static ur_result_t add_markers(struct call_chain *chain, struct pending_task *pending) {
    cl_int status = CL_SUCCESS;
    pending->done = clCreateUserEvent(chain->queue->context->handle, &status);
    TRY(opencl_check(status, "clCreateUserEvent"));
    bool records = chain->records;
    chain->records = true;
    TRY(opencl_add_marker(chain));
    pending->turn = chain->last;
    clRetainEvent(pending->turn);
    chain->records = records;
    chain->wait_count = 1;
    chain->waits = &pending->done;
    return opencl_add_marker(chain);
}

ur_result_t opencl_host_task(struct call_chain *chain, const struct host_task *task) {
    TRY(work_thread_start(&chain->queue->host_tasks, "yoke-host-tasks"));
    struct pending_task *pending = malloc(sizeof *pending);
    if (!pending) {
        return fail_out_of_memory();
    }
    *pending = (struct pending_task){.item.run = run, .task = *task};
    ur_result_t result = add_markers(chain, pending);
    if (result == UR_RESULT_SUCCESS) {
        work_thread_post(chain->queue->host_tasks, &pending->item);
    } else {
        destroy(pending);
    }
    return result;
}
