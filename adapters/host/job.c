#include "adapters/host/job.h"

#include "util/error.h"
#include "util/numbers.h"

#include <stdlib.h>

// Fits most launches, so that a job seldom grows when it is reused.
enum {
    LEAST_STORAGE = 512
};

struct job *job_create(struct backend_queue *queue) {
    struct job *job = calloc(1, sizeof(*job));
    if (job) {
        job->queue = queue;
    }
    return job;
}

void job_destroy(struct job *job) {
    free(job->dependencies);
    free(job);
}

ur_result_t job_record(struct job *job, const struct submission *submission) {
    size_t dependency_count = (size_t)submission->wait_count + 1;
    size_t size = dependency_count * sizeof(struct dependency);
    for (size_t i = 0; i < submission->command_count; i++) {
        size += sizeof(struct task) + task_storage_size(&submission->commands[i]);
    }
    if (size > job->storage_size) {
        size = size_max(size, LEAST_STORAGE);
        void *storage = malloc(size);
        if (!storage) {
            return fail_out_of_memory();
        }
        free(job->dependencies);
        job->dependencies = storage;
        job->storage_size = size;
    }

    job->task = (struct task *)(job->dependencies + dependency_count);
    job->tasks_end = job->task;
    char *data = (char *)(job->task + submission->command_count);
    for (size_t i = 0; i < submission->command_count; i++) {
        task_record(job->tasks_end, &submission->commands[i], data);
        data += task_storage_size(&submission->commands[i]);
        job->tasks_end += job->tasks_end->units > 0;
    }

    atomic_init(&job->status, UR_EVENT_STATUS_SUBMITTED);
    atomic_init(&job->result, UR_RESULT_SUCCESS);
    atomic_init(&job->blockers, 0);
    job->timed = submission->timed;
    job->dependents = NULL;
    return UR_RESULT_SUCCESS;
}
