#include "test/drivers/cuda/stream.h"

#include "adapters/host/executor/executor.h"
#include "test/drivers/cuda/arena.h"
#include "test/drivers/cuda/output.h"
#include "util/clock.h"

#include <signal.h>
#include <stdlib.h>

// Nanoseconds between commands that are queued back to back, so no two events have one time.
#define COMMAND_GAP 500

static void wait_for_progress(void) {
    pthread_cond_wait(&simulator.progress, &simulator.lock);
}

static void sleep_until(uint64_t time) {
    // Read afresh each round, since a test may move the clock.
    for (uint64_t now = clock_now(); now < time; now = clock_now()) {
        nanosleep(&(struct timespec){.tv_nsec = (long)size_min(time - now, 1000000)}, NULL);
    }
}

// A missing wait shows at the start of a burst of work, so that is where most delays go.
static uint64_t draw_delay(CUstream stream, bool was_idle) {
    if (nrand48(stream->random) % (was_idle ? 4 : 64) != 0) {
        return 0;
    }
    return (uint64_t)(nrand48(stream->random) %
                      (simulator.configuration.delay_microseconds * 1000 + 1));
}

static bool is_finished_before(CUcontext context, uint64_t serial, bool (*counts)(CUstream)) {
    LIST_FOR_EACH(link, &context->operations) {
        const struct operation *operation = CONTAINER_OF(link, struct operation, context_link);
        if (operation->serial >= serial) {
            break;
        }
        if (counts == NULL || counts(operation->stream)) {
            return false;
        }
    }
    return true;
}

static bool is_blocking(CUstream stream) {
    return (stream->flags & CU_STREAM_NON_BLOCKING) == 0;
}

static bool is_default(CUstream stream) {
    return stream == stream->object.context->null_stream;
}

// The default stream and the blocking ones wait for each other's earlier work.
static bool may_start(CUstream stream, const struct operation *operation) {
    return !simulator.paused && (!is_blocking(stream) ||
                                 is_finished_before(stream->object.context, operation->serial,
                                                    is_default(stream) ? is_blocking : is_default));
}

static void run(CUstream stream, struct operation *operation, bool was_idle) {
    CUcontext context = stream->object.context;
    uint64_t delay = draw_delay(stream, was_idle);
    CUresult result = arena_expose(operation->exposed_devices);
    pthread_mutex_unlock(&simulator.lock);
    sleep_until(clock_now() + delay);
    if (result == CUDA_SUCCESS) {
        result = operation->run(operation);
    }
    operation->time = operation->duration > 0 ? operation->time + operation->duration : clock_now();
    sleep_until(operation->time);
    pthread_mutex_lock(&simulator.lock);
    arena_end_exposure(operation->exposed_devices);
    if (operation->exposed_devices != 0) {
        output_end_kernel();
    }
    if (context->fault == CUDA_SUCCESS) {
        context->fault = result;
    }
}

static void execute(CUstream stream, struct operation *operation, bool was_idle) {
    while (!may_start(stream, operation)) {
        wait_for_progress();
        operation->time = clock_now();
    }
    operation->time = size_max(operation->time, stream->clock);
    if (operation->prepare != NULL) {
        operation->prepare(operation);
    }
    if (operation->run != NULL && stream->object.context->fault == CUDA_SUCCESS) {
        run(stream, operation, was_idle);
    }
    stream->clock = size_min(operation->time + COMMAND_GAP, clock_now());
    if (operation->finish != NULL) {
        operation->finish(operation);
    }
    list_remove(&operation->stream_link);
    list_remove(&operation->context_link);
    free(operation);
    stream->finished++;
}

static void *serve(void *argument) {
    CUstream stream = argument;
    bool was_idle = true;
    pthread_mutex_lock(&simulator.lock);
    while (!stream->destroyed || stream->waiters > 0 || stream->finished < stream->submitted) {
        if (stream->finished == stream->submitted) {
            pthread_cond_wait(&stream->wake, &simulator.lock);
            was_idle = true;
            continue;
        }
        struct operation *operation =
            CONTAINER_OF(stream->operations.next, struct operation, stream_link);
        bool is_work = operation->run != NULL;
        execute(stream, operation, was_idle);
        was_idle = was_idle && !is_work;
        pthread_cond_broadcast(&simulator.progress);
    }
    if (stream->workspace != NULL) {
        executor_workspace_destroy(stream->workspace);
    }
    pthread_cond_destroy(&stream->wake);
    free(stream);
    pthread_mutex_unlock(&simulator.lock);
    return NULL;
}

// The thread frees the stream, once its work has ended.
static void destroy_stream(struct object *object) {
    CUstream stream = (CUstream)object;
    object_remove(object);
    capture_terms_end(stream);
    capture_point_set(&stream->capture, NULL);
    stream->destroyed = true;
    pthread_cond_signal(&stream->wake);
}

static bool start_thread(CUstream stream) {
    // The program's signals belong to the program's threads.
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, serve, stream) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) {
        pthread_detach(thread);
    }
    return started;
}

static CUresult create_stream(CUstream *created, unsigned flags, int priority) {
    static unsigned short stream_count;
    REQUIRE(created != NULL && (flags & ~CU_STREAM_NON_BLOCKING) == 0, CUDA_ERROR_INVALID_VALUE);
    CUstream stream = malloc(sizeof *stream);
    REQUIRE(stream != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    long seed = simulator.configuration.seed;
    *stream = (struct CUstream_st){
        .flags = flags,
        .priority =
            priority > 0 ? 0 : (priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority),
        .operations = LIST_INITIALIZER(stream->operations),
        .random = {++stream_count, (unsigned short)seed, (unsigned short)(seed >> 16)},
        .wake = PTHREAD_COND_INITIALIZER,
    };
    if (object_add(&stream->object, OBJECT_STREAM, current_context, destroy_stream)) {
        if (start_thread(stream)) {
            *created = stream;
            return CUDA_SUCCESS;
        }
        object_remove(&stream->object);
    }
    free(stream);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult stream_resolve(CUstream *stream) {
    if (*stream == NULL) {
        REQUIRE(current_context != NULL, CUDA_ERROR_INVALID_CONTEXT);
        REQUIRE(current_context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
        if (current_context->null_stream == NULL) {
            TRY(create_stream(&current_context->null_stream, 0, 0));
        }
        *stream = current_context->null_stream;
    }
    return object_check(*stream, OBJECT_STREAM);
}

static CUresult wait_until_finished(CUstream stream, uint64_t count) {
    stream->waiters++;
    while (stream->finished < count) {
        wait_for_progress();
    }
    if (--stream->waiters == 0 && stream->destroyed) {
        pthread_cond_signal(&stream->wake);
    }
    if (stream->finished == stream->submitted) {
        arena_hide_idle();
    }
    return stream->object.context->fault;
}

static CUresult wait_and_keep_others_out(CUstream stream) {
    CUcontext context = stream->object.context;
    context->blocked_calls++;
    stream->blocked_until = stream->submitted;
    CUresult result = wait_until_finished(stream, stream->submitted);
    context->blocked_calls--;
    pthread_cond_broadcast(&simulator.progress);
    return result;
}

CUresult stream_submit(CUstream stream, struct operation *operation) {
    while (stream->finished < stream->blocked_until) {
        wait_for_progress();
    }
    if (capture_is_active(&stream->capture)) {
        return capture_add(stream, operation);
    }
    CUresult admitted = capture_admit_stream(stream, false);
    if (admitted != CUDA_SUCCESS) {
        if (operation->finish != NULL) {
            operation->finish(operation);
        }
        free(operation);
        return admitted;
    }
    CUcontext context = stream->object.context;
    operation->stream = stream;
    operation->time = clock_now();
    operation->serial = context->submitted++;
    list_append(&stream->operations, &operation->stream_link);
    list_append(&context->operations, &operation->context_link);
    bool is_idle = stream->finished == stream->submitted++;
    // An idle device reaches a marker within microseconds, which a thread cannot promise.
    if (is_idle && operation->run == NULL && operation->prepare == NULL &&
        may_start(stream, operation)) {
        execute(stream, operation, true);
        return CUDA_SUCCESS;
    }
    pthread_cond_signal(&stream->wake);
    if (operation->blocks) {
        return wait_and_keep_others_out(stream);
    }
    if (stream->submitted - stream->finished > SIMULATOR_QUEUE_DEPTH) {
        return wait_until_finished(stream, stream->submitted - SIMULATOR_QUEUE_DEPTH / 2);
    }
    return CUDA_SUCCESS;
}

void context_wait(CUcontext context) {
    uint64_t serial = context->submitted;
    while (!is_finished_before(context, serial, NULL)) {
        wait_for_progress();
    }
    arena_hide_idle();
    output_flush();
}

static CUresult admit_question(CUstream *stream) {
    TRY(stream_resolve(stream));
    TRY(capture_admit_stream(*stream, false));
    return capture_admit_question(&(*stream)->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER(cuStreamCreate, NEEDS_CONTEXT);
    return create_stream(stream, flags, 0);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
    ENTER(cuStreamCreateWithPriority, NEEDS_CONTEXT);
    while (current_context->blocked_calls > 0) {
        wait_for_progress();
    }
    return create_stream(stream, flags, priority);
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    ENTER(cuStreamDestroy_v2, NEEDS_INIT);
    TRY(object_check(stream, OBJECT_STREAM));
    destroy_stream(&stream->object);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetPriority(CUstream stream, int *priority) {
    ENTER(cuStreamGetPriority, NEEDS_INIT);
    REQUIRE(priority != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(stream_resolve(&stream));
    *priority = stream->priority;
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
    ENTER(cuStreamQuery, NEEDS_INIT);
    TRY(admit_question(&stream));
    REQUIRE(stream->finished == stream->submitted, CUDA_ERROR_NOT_READY);
    return wait_until_finished(stream, stream->submitted);
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER(cuStreamSynchronize, NEEDS_INIT);
    TRY(admit_question(&stream));
    CUresult result = wait_until_finished(stream, stream->submitted);
    output_flush();
    return result;
}
