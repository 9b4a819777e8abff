// Turns a submission into a chain of driver calls. One command is one call, and a flush.
#include "adapters/opencl/host_copy.h"
#include "adapters/opencl/wait_at_exit.h"
#include "util/clock.h"

#include <string.h>

// The host copies this much in less time than it takes a driver to start on it.
#define SMALL_COPY_BYTES ((size_t)256 << 10)

static void set_barrier(struct backend_queue *queue, cl_event barrier) {
    if (barrier) {
        clRetainEvent(barrier);
    }
    if (queue->barrier) {
        clReleaseEvent(queue->barrier);
    }
    queue->barrier = barrier;
}

static bool barrier_is_pending(struct backend_queue *queue) {
    cl_int state = CL_QUEUED;
    if (queue->barrier) {
        clGetEventInfo(queue->barrier, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state,
                       NULL);
    }
    if (state <= CL_COMPLETE) {
        set_barrier(queue, NULL);
    }
    return queue->barrier != NULL;
}

// The queue's barrier is named too. PoCL lets a barrier that has a wait list take an earlier one's
// place without following it, and Intel's CPU runtime lets such a marker pass one.
static ur_result_t gather_waits(struct call_chain *chain, const struct submission *submission) {
    struct backend_queue *queue = chain->queue;
    bool names_barrier = !submission->after_all && barrier_is_pending(queue);
    if (!ARRAY_RESERVE(&queue->waits, (size_t)submission->wait_count + names_barrier)) {
        return fail_out_of_memory();
    }
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        const struct backend_event *wait = submission->waits[i];
        if (wait->last && (!queue->is_in_order || wait->queue != queue)) {
            queue->waits.items[chain->wait_count++] = wait->last;
        }
    }
    if (names_barrier) {
        queue->waits.items[chain->wait_count++] = queue->barrier;
    }
    chain->waits = chain->wait_count ? queue->waits.items : NULL;
    return UR_RESULT_SUCCESS;
}

// With an empty wait list, OpenCL makes a marker or a barrier wait for all earlier work. One that
// is to wait for nothing names an event that has ended.
static ur_result_t avoid_empty_list(struct call_chain *chain) {
    struct backend_queue *queue = chain->queue;
    if (chain->wait_count > 0 || chain->follows_all) {
        return UR_RESULT_SUCCESS;
    }
    if (!queue->ended) {
        TRY(opencl_event_create_ended(queue->context, &queue->ended));
    }
    chain->wait_count = 1;
    chain->waits = &queue->ended;
    return UR_RESULT_SUCCESS;
}

static void CL_CALLBACK do_nothing(void *unused) {
    (void)unused;
}

ur_result_t opencl_add_marker(struct call_chain *chain) {
    if (!chain->follows_all && chain->queue->device->markers_follow_all) {
        return opencl_chain_advance(chain,
                                    clEnqueueNativeKernel(chain->handle, do_nothing, NULL, 0, 0,
                                                          NULL, NULL, CHAIN_LINK(chain)),
                                    "clEnqueueNativeKernel");
    }
    TRY(avoid_empty_list(chain));
    return opencl_chain_advance(chain,
                                clEnqueueMarkerWithWaitList(chain->handle, CHAIN_LINK(chain)),
                                "clEnqueueMarkerWithWaitList");
}

// The queue is out of order, so the chain records.
static ur_result_t add_barrier(struct call_chain *chain) {
    TRY(avoid_empty_list(chain));
    TRY(opencl_chain_advance(chain, clEnqueueBarrierWithWaitList(chain->handle, CHAIN_LINK(chain)),
                             "clEnqueueBarrierWithWaitList"));
    set_barrier(chain->queue, chain->last);
    return UR_RESULT_SUCCESS;
}

// Moves the client's wait list into the queue's earlier work, and leaves the chain with none.
static ur_result_t absorb_waits(struct call_chain *chain) {
    if (chain->wait_count) {
        TRY(opencl_add_marker(chain));
    }
    chain->wait_count = 0;
    chain->waits = NULL;
    return UR_RESULT_SUCCESS;
}

static ur_result_t add_command(struct call_chain *chain, const struct command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH:
        return opencl_launch(chain, &command->launch);
    case COMMAND_COPY:
        return opencl_copy(chain, &command->copy);
    case COMMAND_FILL:
        return opencl_fill(chain, &command->fill);
    case COMMAND_IMAGE_COPY:
        return opencl_copy_image(chain, *command->image_copy);
    case COMMAND_HOST_TASK:
        return opencl_host_task(chain, &command->host_task);
    case COMMAND_PREFETCH:
        opencl_prefetch(chain, &command->hint);
        break;
    case COMMAND_SEMAPHORE: // This backend imports none.
    case COMMAND_GRAPH:     // This backend makes none.
    case COMMAND_ADVISE:    // OpenCL defines no advice.
        break;
    }
    return UR_RESULT_SUCCESS;
}

// NVIDIA's markers and barriers keep no true times once they have waited, so a tiny fill behind one
// is timed in its place.
static ur_result_t add_timed_moment(struct call_chain *chain, bool is_barrier) {
    TRY(is_barrier ? add_barrier(chain) : opencl_add_marker(chain));
    const cl_uint word = 0;
    cl_int status = CL_SUCCESS;
    cl_mem target = clCreateBuffer(chain->queue->context->handle, CL_MEM_READ_WRITE, sizeof(word),
                                   NULL, &status);
    TRY(opencl_check(status, "clCreateBuffer"));
    chain->keeps_first = true;
    status = clEnqueueFillBuffer(chain->handle, target, &word, sizeof(word), 0, sizeof(word),
                                 CHAIN_LINK(chain));
    clReleaseMemObject(target);
    return opencl_chain_advance(chain, status, "clEnqueueFillBuffer");
}

// Leaves the completion in `last`, if the chain records on entry.
static ur_result_t add_commands(struct call_chain *chain, const struct submission *submission,
                                bool ends_with_barrier) {
    if (submission->timed && submission->command_count == 0 &&
        chain->queue->device->facts.type == UR_DEVICE_TYPE_GPU) {
        return add_timed_moment(chain, ends_with_barrier);
    }
    bool wants_event = chain->records;
    bool records_all = !chain->queue->is_in_order || submission->timed;
    cl_event earlier = chain->last;
    chain->keeps_first = submission->timed;
    for (size_t i = 0; i < submission->command_count; i++) {
        chain->records = records_all || (wants_event && i + 1 == submission->command_count);
        TRY(add_command(chain, &submission->commands[i]));
    }
    chain->records = wants_event;
    if (ends_with_barrier) {
        return add_barrier(chain);
    }
    // No call has stood for the submission yet, or none has taken its wait list.
    bool is_open = wants_event ? chain->last == earlier || chain->keeps_first : chain->wait_count;
    return is_open ? opencl_add_marker(chain) : UR_RESULT_SUCCESS;
}

static ur_result_t run_directly(struct call_chain *chain, const struct submission *submission) {
    bool is_in_order = chain->queue->is_in_order;
    if (submission->after_all && !is_in_order) {
        TRY(absorb_waits(chain));
        if (submission->command_count) {
            TRY(opencl_add_marker(chain));
        }
    }
    return add_commands(chain, submission, submission->before_all && !is_in_order);
}

// The timing queue starts at a marker in the queue, and the queue then waits for the timing queue.
// So the queue's own order and barriers hold, and waiting for it covers this work.
static ur_result_t run_on_timing_queue(struct call_chain *chain,
                                       const struct submission *submission) {
    struct backend_queue *queue = chain->queue;
    TRY(opencl_queue_open_timing(queue));
    if (submission->after_all && !queue->is_in_order) {
        TRY(absorb_waits(chain));
    }
    TRY(opencl_add_marker(chain));
    clFlush(queue->handle);

    chain->handle = queue->timing_handle;
    chain->wait_count = 1;
    chain->waits = &chain->last;
    ur_result_t result = add_commands(chain, submission, false);
    clFlush(queue->timing_handle);
    cl_event barrier = NULL;
    cl_int status = submission->before_all && !queue->is_in_order
                        ? clEnqueueBarrierWithWaitList(queue->handle, 1, &chain->last, &barrier)
                        : clEnqueueMarkerWithWaitList(queue->handle, 1, &chain->last, NULL);
    if (barrier) {
        set_barrier(queue, barrier);
        clReleaseEvent(barrier);
    }
    TRY(result);
    return opencl_check(status, "joining the queue to its timed work");
}

static ur_result_t run(struct call_chain *chain, const struct submission *submission) {
    struct backend_queue *queue = chain->queue;
    TRY(gather_waits(chain, submission));
    bool needs_timing_queue = submission->timed && !(queue->flags & UR_QUEUE_FLAG_PROFILING_ENABLE);
    ur_result_t result = needs_timing_queue ? run_on_timing_queue(chain, submission)
                                            : run_directly(chain, submission);
    // Also after a failure: what was enqueued must not hold up those who wait for the queue.
    cl_int status = clFlush(queue->handle);
    TRY(result);
    return opencl_check(status, "clFlush");
}

// `made` is null when no event is wanted.
static ur_result_t give_to_driver(struct backend_queue *queue, const struct submission *submission,
                                  struct backend_event *made) {
    // The first work of an idle queue serves as its fence, so launch-and-wait needs no marker.
    bool was_idle = opencl_queue_is_idle(queue);
    struct call_chain chain = {
        .queue = queue,
        .handle = queue->handle,
        .call = &queue->context->platform->call,
        .records = made || was_idle || !queue->is_in_order || submission->timed,
        .follows_all = queue->is_in_order || submission->after_all,
    };
    opencl_exit_wait_note_thread(queue);
    opencl_device_note_thread(queue->device);
    uint64_t before = submission->timed ? clock_now() : 0;
    ur_result_t result = run(&chain, submission);
    uint64_t after = submission->timed ? clock_now() : 0;
    if (result != UR_RESULT_SUCCESS && !chain.has_begun && submission->may_have_run) {
        *submission->may_have_run = false;
    }

    uint64_t number = queue->submitted + 1;
    atomic_store_explicit(&queue->submitted, number, memory_order_relaxed);
    if (queue->fence) {
        clReleaseEvent(queue->fence);
    }
    queue->fence = result == UR_RESULT_SUCCESS && was_idle ? chain.last : NULL;
    if (result == UR_RESULT_SUCCESS && made) {
        if (was_idle) {
            clRetainEvent(chain.last);
        }
        made->last = chain.last;
        made->number = number;
        made->covers_earlier = was_idle || queue->is_in_order || submission->after_all;
        made->first = chain.first;
        made->before = before;
        made->after = after;
        return UR_RESULT_SUCCESS;
    }
    if (chain.last && !queue->fence) {
        clReleaseEvent(chain.last);
    }
    if (chain.first) {
        clReleaseEvent(chain.first);
    }
    return result;
}

// On a CPU, a small copy that has nothing to wait for needs no driver.
static bool copy_on_the_spot(const struct backend_queue *queue,
                             const struct submission *submission) {
    if (submission->command_count != 1 || submission->commands->kind != COMMAND_COPY ||
        submission->wait_count || submission->timed) {
        return false;
    }
    const struct copy *copy = &submission->commands->copy;
    if (copy->width > SMALL_COPY_BYTES || !opencl_host_can_copy(queue->device, copy) ||
        !opencl_queue_is_idle(queue)) {
        return false;
    }
    memmove(copy->to.pointer, copy->from.pointer, copy->width);
    return true;
}

ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                           struct backend_event **event) {
    struct backend_event *made = event ? opencl_event_take(queue) : NULL;
    if (event && !made) {
        return fail_out_of_memory();
    }
    mutex_lock(&queue->lock);
    if (queue->context->needs_svm_lock) {
        pthread_rwlock_rdlock(&queue->context->svm_lock);
    }
    ur_result_t result = copy_on_the_spot(queue, submission)
                             ? UR_RESULT_SUCCESS
                             : give_to_driver(queue, submission, made);
    if (queue->context->needs_svm_lock) {
        pthread_rwlock_unlock(&queue->context->svm_lock);
    }
    mutex_unlock(&queue->lock);
    if (event && result == UR_RESULT_SUCCESS) {
        *event = made;
    } else if (event) {
        backend_event_release(made);
    }
    return result;
}
