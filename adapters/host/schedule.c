#include "adapters/host/schedule.h"

#include "adapters/host/machine.h"
#include "adapters/host/queue_table.h"
#include "adapters/host/shared_task.h"
#include "adapters/host/workers.h"
#include "util/clock.h"
#include "util/numbers.h"

static bool is_finished(const struct job *job) {
    return atomic_load_explicit(&job->status, memory_order_relaxed) == UR_EVENT_STATUS_COMPLETE;
}

static void share_task(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    struct backend_queue *queue = job->queue;
    if (queue->spare_shared) {
        job->shared = queue->spare_shared;
        queue->spare_shared = job->shared->next_spare;
    } else {
        job->shared = shared_task_create();
    }
    if (job->shared) {
        shared_task_begin(job->shared, job->task, job->threads);
    } else {
        job->threads = 1;
    }
}

static void start_counting_joins(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    struct backend_queue *queue = job->queue;
    if (job->threads == 1 || job->threads < machine()->cores || job->task->is_grid ||
        queue->joins.job) {
        return;
    }
    share_task(job);
    if (job->shared) {
        queue->counted_job = job;
        queue->joins.job = job;
        atomic_store_explicit(&queue->joins.entries, IS_COUNTING_JOINS, memory_order_release);
    }
}

static void stop_counting_joins(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    if (queue->counted_job) {
        queue->counted_job->joined = atomic_exchange(&queue->joins.entries, 0) & ~IS_COUNTING_JOINS;
        queue->counted_job = NULL;
    }
}

static void open_task(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    struct backend_queue *queue = job->queue;
    job->threads = size_min(job->task->units, machine()->cores);
    job->joined = 0;
    atomic_store_explicit(&job->is_open, true, memory_order_relaxed);
    if (list_is_empty(&queue->open)) {
        start_counting_joins(job);
        queue_table_mark(queue);
    } else {
        stop_counting_joins(queue);
    }
    list_append(&queue->open, &job->ready_link);
    queue->has_opened = true;
    queue->has_news = true;
}

static void close_task(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    if (job->is_open) {
        stop_counting_joins(job->queue);
        list_remove(&job->ready_link);
        if (list_is_empty(&job->queue->open)) {
            queue_table_unmark(job->queue);
        }
        atomic_store_explicit(&job->working, job->joined, memory_order_relaxed);
        atomic_store_explicit(&job->is_open, false, memory_order_release);
    }
}

// For a thread that has joined the job.
static void lock_and_close_task(struct job *job) {
    if (atomic_load_explicit(&job->is_open, memory_order_acquire)) {
        mutex_lock(&job->queue->lock);
        close_task(job);
        mutex_unlock(&job->queue->lock);
    }
}

// Needs no lock: whoever removes the last blocker has the job to itself.
static void remove_blocker(struct job *job, struct list *unblocked) {
    if (atomic_fetch_sub(&job->blockers, 1) == 1) {
        list_append(unblocked, &job->ready_link);
    }
}

static void note_start(struct job *job) {
    if (atomic_load_explicit(&job->status, memory_order_relaxed) == UR_EVENT_STATUS_SUBMITTED) {
        job->start_time = job->timed ? clock_now() : 0;
        atomic_store_explicit(&job->status, UR_EVENT_STATUS_RUNNING, memory_order_relaxed);
    }
}

static void make_spare(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    // At the front, so that the next to be used is the one still in the cache.
    list_append(job->queue->spare_jobs.next, &job->queue_link);
}

static void leave_queue(struct job *job, struct list *unblocked) {
    ASSERT_LOCKED(&job->queue->lock);
    struct backend_queue *queue = job->queue;
    bool was_oldest = queue->unfinished.next == &job->queue_link;
    list_remove(&job->queue_link);
    if (queue->barrier == job) {
        queue->barrier = NULL;
    }
    if (!was_oldest) {
        return;
    }
    uint64_t finished = atomic_load_explicit(&queue->submitted, memory_order_relaxed);
    if (!list_is_empty(&queue->unfinished)) {
        struct job *oldest = CONTAINER_OF(queue->unfinished.next, struct job, queue_link);
        finished = oldest->number - 1;
        if (oldest->follows_all) {
            remove_blocker(oldest, unblocked);
        }
    }
    atomic_store_explicit(&queue->finished, finished, memory_order_release);
}

static void complete(struct job *job, struct list *unblocked) {
    ASSERT_LOCKED(&job->queue->lock);
    note_start(job);
    job->end_time = job->timed ? clock_now() : 0;
    ur_result_t result = atomic_load(&job->result);
    if (result != UR_RESULT_SUCCESS) {
        atomic_store(&job->queue->failure, result);
        atomic_store(&job->queue->unawaited_failure, result);
    } else if (job->follows_all) {
        result = atomic_load(&job->queue->unawaited_failure);
        atomic_store_explicit(&job->result, result, memory_order_relaxed);
    }
    atomic_store_explicit(&job->status, UR_EVENT_STATUS_COMPLETE, memory_order_release);
    leave_queue(job, unblocked);
    for (struct dependency *next, *dependency = job->dependents; dependency; dependency = next) {
        // Once unblocked, the waiter may run and be reused, and the dependency with it.
        next = dependency->next;
        if (result != UR_RESULT_SUCCESS && dependency->needs_success) {
            atomic_store(&dependency->waiter->result, result);
        }
        remove_blocker(dependency->waiter, unblocked);
    }
    if (!job->has_event) {
        make_spare(job);
    }
    job->queue->has_news = true;
}

static void proceed(struct job *job, struct list *unblocked) {
    if (job->task == job->tasks_end || atomic_load(&job->result) != UR_RESULT_SUCCESS) {
        complete(job, unblocked);
    } else {
        open_task(job);
    }
}

static void unlock_and_announce(struct backend_queue *queue) {
    bool has_news = queue->has_news;
    bool has_opened = queue->has_opened;
    queue->has_news = false;
    queue->has_opened = false;
    mutex_unlock(&queue->lock);
    if (has_news) {
        changes_announce(&queue->changes);
    }
    if (has_opened) {
        workers_call_one();
    }
}

// Starts the unblocked jobs, and those that they unblock, with one queue locked at a time.
static void start_and_unlock(struct backend_queue *locked, struct list *unblocked) {
    while (!list_is_empty(unblocked)) {
        struct job *job = CONTAINER_OF(unblocked->next, struct job, ready_link);
        list_remove(&job->ready_link);
        if (job->queue != locked) {
            unlock_and_announce(locked);
            locked = job->queue;
            mutex_lock(&locked->lock);
        }
        proceed(job, unblocked);
    }
    unlock_and_announce(locked);
}

static void depend(struct job *job, struct job *awaited, struct dependency *dependency,
                   bool needs_success) {
    ASSERT_LOCKED(&awaited->queue->lock);
    if (!is_finished(awaited)) {
        *dependency = (struct dependency){awaited->dependents, job, needs_success};
        awaited->dependents = dependency;
        atomic_fetch_add(&job->blockers, 1);
    } else if (needs_success && atomic_load(&awaited->result) != UR_RESULT_SUCCESS) {
        atomic_store(&job->result, atomic_load(&awaited->result));
    }
}

static struct job *take_spare(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    if (list_is_empty(&queue->spare_jobs)) {
        return NULL;
    }
    struct job *spare = CONTAINER_OF(queue->spare_jobs.next, struct job, queue_link);
    list_remove(&spare->queue_link);
    return spare;
}

struct job *schedule_submit(struct job *job, const struct submission *submission) {
    struct backend_queue *queue = job->queue;
    // This blocker holds the job back until it has all of its others.
    atomic_init(&job->blockers, 1);
    for (uint32_t i = 0; i < submission->wait_count; i++) {
        struct job *awaited = event_job(submission->waits[i]);
        mutex_lock(&awaited->queue->lock);
        depend(job, awaited, &job->dependencies[i], true);
        mutex_unlock(&awaited->queue->lock);
    }
    job->follows_all = queue->in_order || submission->after_all;

    mutex_lock(&queue->lock);
    if (job->follows_all && !list_is_empty(&queue->unfinished)) {
        atomic_fetch_add(&job->blockers, 1);
    } else if (queue->barrier) {
        depend(job, queue->barrier, &job->dependencies[submission->wait_count], false);
    }
    if (submission->before_all) {
        queue->barrier = job;
    }
    job->number = atomic_load_explicit(&queue->submitted, memory_order_relaxed) + 1;
    atomic_store_explicit(&queue->submitted, job->number, memory_order_release);
    list_append(&queue->unfinished, &job->queue_link);

    struct job *spare = take_spare(queue);
    struct list unblocked = LIST_INITIALIZER(unblocked);
    remove_blocker(job, &unblocked);
    start_and_unlock(queue, &unblocked);
    return spare;
}

static struct job *choose(struct backend_queue *queue, struct job *only, uint64_t newest) {
    ASSERT_LOCKED(&queue->lock);
    if (only) {
        return only->is_open ? only : NULL;
    }
    LIST_FOR_EACH(link, &queue->open) {
        struct job *job = CONTAINER_OF(link, struct job, ready_link);
        if (job->number <= newest) {
            return job;
        }
    }
    return NULL;
}

// Null when joins are not being counted.
static struct job *join_without_lock(struct join_counter *joins) {
    size_t entries = atomic_fetch_add(&joins->entries, 1);
    if (!(entries & IS_COUNTING_JOINS)) {
        return NULL;
    }
    struct job *job = joins->job;
    size_t earlier = entries & ~IS_COUNTING_JOINS;
    if (earlier == 0) {
        note_start(job);
    } else if (earlier + 1 == job->threads) {
        lock_and_close_task(job);
    }
    return job;
}

static void join(struct job *job) {
    ASSERT_LOCKED(&job->queue->lock);
    struct backend_queue *queue = job->queue;
    size_t earlier = queue->counted_job == job
                         ? atomic_fetch_add(&queue->joins.entries, 1) & ~IS_COUNTING_JOINS
                         : job->joined++;
    if (earlier == 0) {
        if (job->threads > 1 && !job->shared) {
            share_task(job);
        }
        note_start(job);
    }
    if (earlier + 1 == job->threads) {
        close_task(job);
    } else {
        // To the back, so that independent jobs run side by side.
        list_remove(&job->ready_link);
        list_append(&queue->open, &job->ready_link);
    }
}

struct job *schedule_join(struct backend_queue *queue, struct job *only, uint64_t newest) {
    if (!queue_table_is_marked(queue)) {
        return NULL;
    }
    struct job *job = !only && newest == UINT64_MAX ? join_without_lock(&queue->joins) : NULL;
    if (job) {
        return job;
    }
    mutex_lock(&queue->lock);
    job = choose(queue, only, newest);
    if (job) {
        join(job);
    }
    mutex_unlock(&queue->lock);
    return job;
}

// A task that is not shared is done by one thread, which cannot run a grid.
static ur_result_t do_task(const struct job *job, size_t rank) {
    ASSERT_NOT_LOCKED(&job->queue->lock);
    if (job->shared) {
        return shared_task_work(job->shared, rank);
    }
    return job->task->is_grid ? UR_RESULT_ERROR_OUT_OF_HOST_MEMORY
                              : task_run(job->task, 0, job->task->units);
}

// For the last thread to leave.
static void end_task(struct job *job) {
    struct backend_queue *queue = job->queue;
    struct list unblocked = LIST_INITIALIZER(unblocked);
    mutex_lock(&queue->lock);
    if (job->shared) {
        job->shared->next_spare = queue->spare_shared;
        queue->spare_shared = job->shared;
        job->shared = NULL;
        if (queue->joins.job == job) {
            queue->joins.job = NULL;
        }
    }
    job->task++;
    proceed(job, &unblocked);
    start_and_unlock(queue, &unblocked);
}

uint64_t schedule_work(struct job *job, size_t rank) {
    bool is_shared = job->shared != NULL;
    uint64_t start = is_shared ? clock_now() : 0;
    ur_result_t result = do_task(job, rank);
    if (result != UR_RESULT_SUCCESS) {
        atomic_store(&job->result, result);
    }
    uint64_t worked = is_shared ? clock_now() - start : 0;
    lock_and_close_task(job);
    if (!is_shared || atomic_fetch_sub(&job->working, 1) == 1) {
        end_task(job);
    }
    return size_min(SPIN_NANOSECONDS + 2 * worked, LONGEST_SPIN_NANOSECONDS);
}

void schedule_drop_event(struct job *job) {
    struct backend_queue *queue = job->queue;
    SCOPED_LOCK(&queue->lock);
    job->has_event = false;
    if (is_finished(job)) {
        make_spare(job);
    }
}
