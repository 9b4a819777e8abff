#include "adapters/opencl/wait_at_exit.h"

#include "util/clock.h"
#include "util/mutex.h"

#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_NANOSECONDS UINT64_C(10000000000)

// The C library has these for C++'s destructors, and no header declares them.
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
int __cxa_atexit(void (*function)(void *), void *argument, void *library);
void __cxa_finalize(void *library);

static struct mutex lock;
static struct list queues = LIST_INITIALIZER(queues);
static pid_t owner;                              // A forked child has none of the driver's threads.
static uint64_t patience = PATIENCE_NANOSECONDS; // What is left of it.
static _Thread_local bool is_renewing;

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
    SCOPED_LOCK(&lock);
    uint64_t deadline = clock_now() + patience;
    LIST_FOR_EACH(link, &queues) {
        drain(CONTAINER_OF(link, struct backend_queue, exit_link)->handle, deadline);
    }
    uint64_t now = clock_now();
    patience = now < deadline ? deadline - now : 0;
}

static void drain_unless_renewing(void *unused) {
    (void)unused;
    if (!is_renewing) {
        drain_all();
    }
}

// A driver's compiler registers destructors as it goes, and those run before any earlier handler.
// But exit first runs the destructors of its own thread. For another than the main one that may be
// an ordinary end, so it only moves a handler to the front of the list.
static void end_thread(void *unused) {
    static char handler_group;
    if (gettid() == getpid()) {
        drain_all();
        return;
    }
    is_renewing = true;
    __cxa_finalize(&handler_group);
    is_renewing = false;
    __cxa_atexit(drain_unless_renewing, unused, &handler_group);
}

// Also for the thread that loads the adapter, which is mostly the main one.
__attribute__((constructor)) static void watch_thread(void) {
    static _Thread_local bool is_watched;
    if (!is_watched) {
        is_watched = __cxa_thread_atexit_impl(end_thread, NULL, (void *)&__dso_handle) == 0;
    }
}

static bool needs_draining(const struct backend_queue *queue) {
    return queue->device->facts.type == UR_DEVICE_TYPE_CPU;
}

void opencl_exit_wait_note_thread(const struct backend_queue *queue) {
    if (needs_draining(queue)) {
        watch_thread();
    }
}

// This handler is for work that the program's own handlers submit.
void opencl_exit_wait_add(struct backend_queue *queue) {
    if (!needs_draining(queue)) {
        return;
    }
    SCOPED_LOCK(&lock);
    if (owner == 0 && atexit(drain_all) == 0) {
        owner = getpid();
    }
    list_append(&queues, &queue->exit_link);
}

void opencl_exit_wait_remove(struct backend_queue *queue) {
    if (needs_draining(queue)) {
        SCOPED_LOCK(&lock);
        list_remove(&queue->exit_link);
    }
}
