#include "adapters/opencl/drain.h"

#include "util/clock.h"

#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_NANOSECONDS UINT64_C(10000000000)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list queues = LIST_INITIALIZER(queues);
static pid_t owner; // A forked child has none of the driver's threads.

static void drain(cl_command_queue queue, uint64_t deadline) {
    cl_event marker = NULL;
    if (clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker) != CL_SUCCESS) {
        return;
    }
    clFlush(queue);
    cl_int state = CL_QUEUED;
    while (clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, NULL) ==
               CL_SUCCESS &&
           state > CL_COMPLETE && clock_now() < deadline) {
        usleep(100);
    }
    clReleaseEvent(marker);
    // A worker may still hold the last command.
    if (state == CL_COMPLETE) {
        clFinish(queue);
    }
}

static void drain_all(void) {
    if (owner != getpid()) {
        return;
    }
    uint64_t deadline = clock_now() + PATIENCE_NANOSECONDS;
    pthread_mutex_lock(&lock);
    LIST_FOR_EACH(link, &queues) {
        drain(CONTAINER_OF(link, struct backend_queue, drain_link)->handle, deadline);
    }
    pthread_mutex_unlock(&lock);
}

static bool needs_draining(const struct backend_queue *queue) {
    return queue->device->facts.type == UR_DEVICE_TYPE_CPU;
}

void opencl_drain_add(struct backend_queue *queue) {
    if (!needs_draining(queue)) {
        return;
    }
    pthread_mutex_lock(&lock);
    if (owner == 0 && atexit(drain_all) == 0) {
        owner = getpid();
    }
    list_append(&queues, &queue->drain_link);
    pthread_mutex_unlock(&lock);
}

void opencl_drain_remove(struct backend_queue *queue) {
    if (needs_draining(queue)) {
        pthread_mutex_lock(&lock);
        list_remove(&queue->drain_link);
        pthread_mutex_unlock(&lock);
    }
}
