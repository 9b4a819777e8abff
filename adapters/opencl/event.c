// The state and the times of a submission.
#include "adapters/opencl/queue.h"
#include "util/clock.h"

#include <semaphore.h>
#include <stdlib.h>

struct backend_event *opencl_event_take(struct backend_queue *queue) {
    struct backend_event *event = spares_take(&queue->spare_events);
    event = event ? event : malloc(sizeof(*event));
    if (event) {
        *event = (struct backend_event){.queue = queue};
    }
    return event;
}

ur_result_t opencl_event_create_ended(struct backend_context *context, cl_event *event) {
    cl_int status = CL_SUCCESS;
    cl_event made = clCreateUserEvent(context->handle, &status);
    TRY(opencl_check(status, "clCreateUserEvent"));
    status = clSetUserEventStatus(made, CL_COMPLETE);
    if (status == CL_SUCCESS) {
        *event = made;
    } else {
        clReleaseEvent(made);
    }
    return opencl_check(status, "clSetUserEventStatus");
}

void backend_event_release(struct backend_event *event) {
    if (event->first) {
        clReleaseEvent(event->first);
    }
    if (event->last) {
        clReleaseEvent(event->last);
    }
    spares_give(&event->queue->spare_events, &event->spare);
}

static ur_result_t read_state(cl_event event, cl_int *state) {
    TRY(CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(*state), state, NULL));
    return opencl_check(*state < 0 ? *state : CL_SUCCESS, "the work on the device");
}

static ur_result_t wait_in_driver(cl_event event) {
    cl_int status = clWaitForEvents(1, &event);
    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        cl_int state = CL_COMPLETE;
        TRY(read_state(event, &state));
    }
    return opencl_check(status, "clWaitForEvents");
}

static void CL_CALLBACK wake(cl_event event, cl_int state, void *semaphore) {
    (void)event;
    (void)state;
    sem_post(semaphore);
}

static ur_result_t wait_for_callback(cl_event event) {
    cl_int state = CL_COMPLETE;
    TRY(read_state(event, &state));
    if (state == CL_COMPLETE) {
        return UR_RESULT_SUCCESS;
    }
    sem_t ended;
    sem_init(&ended, 0, 0);
    cl_int status = clSetEventCallback(event, CL_COMPLETE, wake, &ended);
    while (status == CL_SUCCESS && sem_wait(&ended) != 0) {
        // A signal interrupted the wait.
    }
    sem_destroy(&ended);
    TRY(opencl_check(status, "clSetEventCallback"));
    return read_state(event, &state);
}

// An employed waiter would also run later work.
static bool must_not_be_employed(const struct backend_event *event) {
    const struct backend_queue *queue = event->queue;
    return queue->device->employs_waiters &&
           (event->number != queue->submitted || !opencl_device_note_thread(queue->device));
}

ur_result_t backend_event_wait(struct backend_event *event) {
    struct backend_queue *queue = event->queue;
    if (!event->last) {
        return UR_RESULT_SUCCESS;
    }
    TRY(must_not_be_employed(event) ? wait_for_callback(event->last) : wait_in_driver(event->last));
    if (event->covers_earlier && event->number > queue->finished) {
        atomic_store_explicit(&queue->finished, event->number, memory_order_release);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t backend_event_status(struct backend_event *event, ur_event_status_t *status) {
    cl_int state = CL_COMPLETE;
    if (event->last) {
        TRY(read_state(event->last, &state));
    }
    if (state == CL_COMPLETE) {
        *status = UR_EVENT_STATUS_COMPLETE;
    } else {
        // Every submission is flushed, whatever the driver calls its state.
        *status = state == CL_RUNNING ? UR_EVENT_STATUS_RUNNING : UR_EVENT_STATUS_SUBMITTED;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t read_time(cl_event event, cl_profiling_info which, cl_ulong *time) {
    return CL(clGetEventProfilingInfo, event, which, sizeof(*time), time, NULL);
}

// Limits on the offset from the device's timer to clock_now().
struct bounds {
    int64_t low;
    int64_t high;
};

static int64_t clamp(int64_t offset, struct bounds bounds) {
    offset = offset > bounds.high ? bounds.high : offset;
    return offset < bounds.low ? bounds.low : offset;
}

// A reading of the device's timer that was taken between two readings of the host's.
static struct bounds bracket(uint64_t before, cl_ulong reading, uint64_t after) {
    return (struct bounds){(int64_t)(before - reading), (int64_t)(after - reading)};
}

static struct bounds measure_offset(const struct backend_event *event, cl_ulong queued) {
    const struct backend_device *device = event->queue->device;
    if (queued != 0) {
        struct bounds bounds = bracket(event->before, queued, event->after);
        // NVIDIA queues a command that waits for a user event only once that has ended.
        bounds.high = device->is_nvidia ? INT64_MAX : bounds.high;
        return bounds;
    }
    // Intel's CPU runtime leaves a marker's queued time at zero.
    cl_ulong device_time = 0;
    cl_ulong host_time = 0;
    uint64_t before = clock_now();
    if (device->version >= 210 &&
        clGetDeviceAndHostTimer(device->id, &device_time, &host_time) == CL_SUCCESS) {
        return bracket(before, device_time, clock_now());
    }
    return (struct bounds){INT64_MIN, INT64_MAX};
}

// The device has one offset, which moves only as far as a measurement forces it to. So the times of
// different events keep their order and distance, while drift between the clocks is followed.
// It starts low, so that a better measurement moves later events later.
ur_result_t backend_event_times(struct backend_event *event, uint64_t *start, uint64_t *end) {
    cl_ulong queued = 0;
    cl_ulong began = 0;
    cl_ulong ended = 0;
    TRY(read_time(event->first, CL_PROFILING_COMMAND_QUEUED, &queued));
    TRY(read_time(event->first, CL_PROFILING_COMMAND_START, &began));
    TRY(read_time(event->last, CL_PROFILING_COMMAND_END, &ended));
    ended = ended < began ? began : ended;
    struct bounds measured = measure_offset(event, queued);
    struct bounds causal = {(int64_t)(event->before - began), (int64_t)(clock_now() - ended)};

    struct backend_device *device = event->queue->device;
    SCOPED_LOCK(&device->clock_lock);
    if (event->start == 0) {
        int64_t offset = device->clock_is_set ? device->clock_offset : measured.low;
        device->clock_offset = clamp(clamp(offset, measured), causal);
        device->clock_is_set = true;
        uint64_t shift = (uint64_t)device->clock_offset;
        struct period placed = time_order_place(&device->time_order, (struct period){began, ended},
                                                (struct period){began + shift, ended + shift},
                                                (struct period){event->before, UINT64_MAX});
        event->start = placed.start;
        event->end = placed.end;
    }
    *start = event->start;
    *end = event->end;
    return UR_RESULT_SUCCESS;
}
