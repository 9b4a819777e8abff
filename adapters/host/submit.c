// Turns a submission into a job.
#include "adapters/host/schedule.h"
#include "adapters/host/workers.h"
#include "util/error.h"

#include <time.h>

enum {
    DEEP_QUEUE = 4096,
    DRAIN_NAP_NANOSECONDS = 200000,
    NAPS_OF_A_STALL = 50,
};

// Keeps a submitter that outruns the device from filling memory with jobs. It gives up on a queue
// that stands still, whose kernel may be waiting for the submitter, and for the same reason it runs
// no job itself.
static void let_queue_drain(struct backend_queue *queue) {
    uint64_t submitted = atomic_load_explicit(&queue->submitted, memory_order_relaxed);
    uint64_t finished = atomic_load_explicit(&queue->finished, memory_order_relaxed);
    if (submitted - finished < DEEP_QUEUE || finished == queue->stalled_at) {
        return;
    }
    workers_lend_core();
    for (int naps = 0; submitted - finished > DEEP_QUEUE / 2; naps++) {
        if (naps == NAPS_OF_A_STALL) {
            queue->stalled_at = finished;
            break;
        }
        nanosleep(&(struct timespec){.tv_nsec = DRAIN_NAP_NANOSECONDS}, NULL);
        uint64_t now_finished = atomic_load_explicit(&queue->finished, memory_order_relaxed);
        if (now_finished != finished) {
            finished = now_finished;
            naps = 0;
        }
    }
    workers_reclaim_core();
}

ur_result_t backend_submit(struct backend_queue *queue, const struct submission *submission,
                           struct backend_event **event) {
    if (submission->command_count > 0) {
        let_queue_drain(queue);
    }
    if (!queue->next_job) {
        queue->next_job = job_create(queue);
        if (!queue->next_job) {
            return fail_out_of_memory();
        }
    }
    struct job *job = queue->next_job;
    TRY(job_record(job, submission));
    job->has_event = event != NULL;
    if (event) {
        *event = (struct backend_event *)(void *)job;
    }
    queue->next_job = schedule_submit(job, submission);
    return UR_RESULT_SUCCESS;
}
