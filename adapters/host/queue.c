// The backend's queues and events.
#include "adapters/host/queue.h"

#include "adapters/host/queue_table.h"
#include "adapters/host/schedule.h"
#include "adapters/host/shared_task.h"
#include "adapters/host/workers.h"
#include "util/error.h"

#include <fenv.h>

ur_result_t backend_queue_create(struct backend_context *context, struct backend_device *device,
                                 ur_queue_flags_t flags, struct backend_queue **queue) {
    (void)context;
    (void)device;
    TRY(workers_start());
    struct backend_queue *created = queue_table_take();
    if (!created) {
        return fail_out_of_memory();
    }
    created->in_order = !(flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    created->stalled_at = UINT64_MAX;
    atomic_store(&created->failure, UR_RESULT_SUCCESS);
    atomic_store(&created->unawaited_failure, UR_RESULT_SUCCESS);
    *queue = created;
    return UR_RESULT_SUCCESS;
}

void backend_queue_destroy(struct backend_queue *queue) {
    mutex_lock(&queue->lock);
    LIST_FOR_EACH(link, &queue->spare_jobs) {
        job_destroy(CONTAINER_OF(link, struct job, queue_link));
    }
    list_init(&queue->spare_jobs);
    while (queue->spare_shared) {
        struct shared_task *shared = queue->spare_shared;
        queue->spare_shared = shared->next_spare;
        shared_task_destroy(shared);
    }
    mutex_unlock(&queue->lock);
    if (queue->next_job) {
        job_destroy(queue->next_job);
        queue->next_job = NULL;
    }
    queue_table_return(queue);
}

// The exceptions that a kernel raises are not the program's.
static uint64_t work_on_callers_thread(struct job *job) {
    int own = fetestexcept(FE_ALL_EXCEPT);
    uint64_t spin = schedule_work(job, WAITER_RANK);
    int raised = fetestexcept(FE_ALL_EXCEPT) & ~own;
    if (raised != 0) {
        feclearexcept(raised);
    }
    return spin;
}

// Waits for `only`, or without it for all jobs up to number `newest`, and meanwhile works on just
// those: any other might wait for something that the caller does next.
static void help_until_finished(struct backend_queue *queue, struct job *only, uint64_t newest) {
    uint64_t spin = SPIN_NANOSECONDS;
    for (;;) {
        unsigned seen = atomic_load(&queue->changes.count);
        if (only ? atomic_load(&only->status) == UR_EVENT_STATUS_COMPLETE
                 : atomic_load(&queue->finished) >= newest) {
            return;
        }
        struct job *job = task_prepare_thread() ? schedule_join(queue, only, newest) : NULL;
        if (job) {
            spin = work_on_callers_thread(job);
        } else if (!changes_spin(&queue->changes, seen, spin)) {
            spin = SPIN_NANOSECONDS;
            workers_lend_core();
            changes_sleep(&queue->changes, seen);
            workers_reclaim_core();
        }
    }
}

static ur_result_t explain(ur_result_t result) {
    if (result == UR_RESULT_SUCCESS) {
        return result;
    }
    return fail(result, "a kernel with barriers, or one that this work waited for, %s",
                result == UR_RESULT_ERROR_OUT_OF_RESOURCES
                    ? "was stopped because an item overflowed its stack; raise YOKE_HOST_ITEM_STACK"
                    : "found no memory for its stacks; use smaller groups, or lower "
                      "YOKE_HOST_ITEM_STACK");
}

static ur_result_t end_wait(struct backend_queue *queue, ur_result_t result) {
    if (result != UR_RESULT_SUCCESS) {
        atomic_store(&queue->unawaited_failure, UR_RESULT_SUCCESS);
    }
    return explain(result);
}

ur_result_t backend_queue_finish(struct backend_queue *queue) {
    help_until_finished(queue, NULL, atomic_load(&queue->submitted));
    return atomic_load(&queue->failure) == UR_RESULT_SUCCESS
               ? UR_RESULT_SUCCESS
               : end_wait(queue, atomic_exchange(&queue->failure, UR_RESULT_SUCCESS));
}

ur_result_t backend_event_wait(struct backend_event *event) {
    struct job *job = event_job(event);
    help_until_finished(job->queue, job->follows_all ? NULL : job, job->number);
    return end_wait(job->queue, atomic_load(&job->result));
}

ur_result_t backend_event_status(struct backend_event *event, ur_event_status_t *status) {
    struct job *job = event_job(event);
    *status = atomic_load(&job->status);
    return *status == UR_EVENT_STATUS_COMPLETE ? explain(atomic_load(&job->result))
                                               : UR_RESULT_SUCCESS;
}

ur_result_t backend_event_times(struct backend_event *event, uint64_t *start, uint64_t *end) {
    *start = event_job(event)->start_time;
    *end = event_job(event)->end_time;
    return UR_RESULT_SUCCESS;
}

void backend_event_release(struct backend_event *event) {
    schedule_drop_event(event_job(event));
}
