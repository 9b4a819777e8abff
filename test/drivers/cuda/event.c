// Events. Each record makes a new mark, and a wait keeps the mark that it saw, so recording again
// or destroying the event disturbs no earlier wait.
#include "test/drivers/cuda/arena.h"
#include "test/drivers/cuda/output.h"
#include "test/drivers/cuda/stream.h"

#include <stdlib.h>

struct mark {
    unsigned references;
    bool reached;
    uint64_t time;
};

struct CUevent_st {
    struct object object;
    bool timed;
    struct mark *mark; // Null until it is recorded.
    struct capture_point capture;
};

struct mark_operation {
    struct operation operation;
    struct mark *mark;
};

static struct mark *retain_mark(struct mark *mark) {
    mark->references++;
    return mark;
}

static void release_mark(struct mark *mark) {
    if (mark != NULL && --mark->references == 0) {
        free(mark);
    }
}

static bool is_pending(CUevent event) {
    return event->mark != NULL && !event->mark->reached;
}

// Gives up the caller's reference, and returns the mark's time.
static uint64_t wait_for_mark(struct mark *mark) {
    while (!mark->reached) {
        pthread_cond_wait(&simulator.progress, &simulator.lock);
    }
    uint64_t time = mark->time;
    release_mark(mark);
    return time;
}

static void reach_mark(struct operation *operation) {
    struct mark *mark = ((struct mark_operation *)operation)->mark;
    mark->reached = true;
    mark->time = operation->time;
    release_mark(mark);
}

static void hold_stream(struct operation *operation) {
    uint64_t time = wait_for_mark(((struct mark_operation *)operation)->mark);
    operation->time = size_max(operation->time, time);
}

static void destroy_event(struct object *object) {
    object_remove(object);
    release_mark(((CUevent)object)->mark);
    capture_point_set(&((CUevent)object)->capture, NULL);
    free(object);
}

CUresult cuEventCreate(CUevent *created, unsigned flags) {
    ENTER(cuEventCreate, NEEDS_CONTEXT);
    REQUIRE(created != NULL && (flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0,
            CUDA_ERROR_INVALID_VALUE);
    CUevent event = calloc(1, sizeof *event);
    if (event == NULL ||
        !object_add(&event->object, OBJECT_EVENT, current_context, destroy_event)) {
        free(event);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    event->timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    *created = event;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    ENTER(cuEventDestroy_v2, NEEDS_INIT);
    TRY(object_check(event, OBJECT_EVENT));
    destroy_event(&event->object);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER(cuEventRecord, NEEDS_INIT);
    TRY(object_check(event, OBJECT_EVENT));
    TRY(stream_resolve(&stream));
    REQUIRE(event->object.context == stream->object.context, CUDA_ERROR_INVALID_HANDLE);
    bool is_captured = capture_is_active(&stream->capture);
    capture_point_set(&event->capture, is_captured ? &stream->capture : NULL);
    if (is_captured) {
        return CUDA_SUCCESS;
    }
    struct mark *mark = calloc(1, sizeof *mark);
    struct mark_operation *record = malloc(sizeof *record);
    if (mark == NULL || record == NULL) {
        free(mark);
        free(record);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    release_mark(event->mark);
    event->mark = retain_mark(mark);
    *record = (struct mark_operation){{.finish = reach_mark}, retain_mark(mark)};
    return stream_submit(stream, &record->operation);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ENTER(cuStreamWaitEvent, NEEDS_INIT);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    TRY(stream_resolve(&stream));
    TRY(object_check(event, OBJECT_EVENT));
    if (capture_is_active(&event->capture)) {
        return capture_follow(stream, &event->capture);
    }
    REQUIRE(!capture_is_active(&stream->capture) || event->mark == NULL,
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    if (is_pending(event)) {
        struct mark_operation *wait = malloc(sizeof *wait);
        REQUIRE(wait != NULL, CUDA_ERROR_OUT_OF_MEMORY);
        *wait = (struct mark_operation){{.prepare = hold_stream}, retain_mark(event->mark)};
        return stream_submit(stream, &wait->operation);
    }
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    ENTER(cuEventQuery, NEEDS_INIT);
    TRY(object_check(event, OBJECT_EVENT));
    TRY(capture_admit_question(&event->capture, CUDA_ERROR_CAPTURED_EVENT));
    return is_pending(event) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(cuEventSynchronize, NEEDS_INIT);
    TRY(object_check(event, OBJECT_EVENT));
    TRY(capture_admit_question(&event->capture, CUDA_ERROR_CAPTURED_EVENT));
    CUcontext context = event->object.context;
    if (is_pending(event)) {
        wait_for_mark(retain_mark(event->mark));
    }
    arena_hide_idle();
    output_flush();
    return context->fault;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(cuEventElapsedTime, NEEDS_INIT);
    REQUIRE(milliseconds != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(object_check(start, OBJECT_EVENT));
    TRY(object_check(end, OBJECT_EVENT));
    REQUIRE(start->timed && end->timed && start->mark != NULL && end->mark != NULL &&
                start->object.context == end->object.context,
            CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(!is_pending(start) && !is_pending(end), CUDA_ERROR_NOT_READY);
    *milliseconds = (float)((double)(int64_t)(end->mark->time - start->mark->time) / 1e6);
    return CUDA_SUCCESS;
}
