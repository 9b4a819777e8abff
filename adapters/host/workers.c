#include "adapters/host/workers.h"

#include "adapters/host/machine.h"
#include "adapters/host/queue_table.h"
#include "adapters/host/schedule.h"
#include "util/error.h"
#include "util/mutex.h"
#include "util/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    WATCH_NANOSECONDS = 2000000,
    // How many threads there may be beyond the cores, and how many more looks the watcher takes
    // before it adds each than it took for the one before.
    MOST_EXTRA_THREADS = 256,
    LOOKS_PER_EXTRA_THREAD = 2,
};

struct worker {
    OWN_CACHE_LINE atomic_uint_fast64_t jobs_joined;
    struct changes call;
    bool sleeps;
    size_t rank;
    struct worker *next;
};

// The lock guards the list, `sleeps`, and changes to `awake`.
static struct mutex lock;
static pthread_cond_t worker_woke = PTHREAD_COND_INITIALIZER;
static struct worker *workers; // By their ranks, so that the same few do a light load.
static bool has_watcher;

static struct {
    OWN_CACHE_LINE atomic_size_t awake;
    atomic_size_t lent_cores;
    OWN_CACHE_LINE atomic_size_t searching; // Awake, and in no job.
} count;

static size_t awake_limit(void) {
    size_t cores = machine()->cores;
    return cores == 1 || count.lent_cores > 0 ? cores : cores - 1;
}

static int start_thread(void *(*run)(void *), void *argument, const char *name) {
    pthread_t thread;
    int error = thread_start(&thread, run, argument, name);
    if (error == 0) {
        // The creator may be pinned to one core.
        pthread_setaffinity_np(thread, sizeof(machine()->affinity), machine()->affinity);
        pthread_detach(thread);
    }
    return error;
}

// A caller that finds a worker searching, or enough awake, wakes nobody. So a worker stops being
// counted first, and looks at the queue table afterwards.
static void sleep_until_called(struct worker *worker) {
    mutex_lock(&lock);
    unsigned seen = atomic_load(&worker->call.count);
    count.searching--;
    count.awake--;
    bool sleeps = count.awake >= awake_limit() || !queue_table_has_work();
    worker->sleeps = sleeps;
    if (!sleeps) {
        count.awake++;
        count.searching++;
    }
    mutex_unlock(&lock);
    if (sleeps) {
        changes_sleep(&worker->call, seen);
    }
}

// When too many are awake, the last ranks go, so that each share keeps its own thread.
static bool is_surplus(const struct worker *worker) {
    size_t limit = awake_limit();
    return worker->rank > limit && count.awake > limit;
}

// Null when it is time to sleep.
static struct job *search(const struct worker *worker, size_t *turn, uint64_t spin) {
    struct spinner spinner = {0};
    do {
        struct backend_queue *queue = queue_table_find(turn);
        struct job *job = queue ? schedule_join(queue, NULL, UINT64_MAX) : NULL;
        if (job) {
            return job;
        }
    } while (!is_surplus(worker) && spinner_spin(&spinner, spin));
    return NULL;
}

static void call_workers(size_t wanted);

static void *work(void *argument) {
    struct worker *worker = argument;
    size_t turn = 0;
    uint64_t spin = SPIN_NANOSECONDS;
    for (;;) {
        struct job *job = search(worker, &turn, spin);
        if (!job) {
            spin = SPIN_NANOSECONDS;
            sleep_until_called(worker);
            continue;
        }
        count.searching--;
        atomic_fetch_add_explicit(&worker->jobs_joined, 1, memory_order_relaxed);
        if (queue_table_has_work()) {
            // Two, so that many workers wake as a tree.
            call_workers(2);
        }
        spin = schedule_work(job, worker->rank);
        bool others_search = count.searching++ > 0;
        if (others_search && is_surplus(worker)) {
            sleep_until_called(worker);
        }
    }
    return NULL;
}

// Returns 0 or an errno.
static int wake_or_start_worker(void) {
    ASSERT_LOCKED(&lock);
    size_t rank = WAITER_RANK + 1;
    struct worker **place = &workers;
    for (; *place && !(*place)->sleeps; place = &(*place)->next) {
        rank++;
    }
    count.awake++;
    count.searching++;
    int error = 0;
    if (*place) {
        (*place)->sleeps = false;
        changes_announce(&(*place)->call);
    } else {
        struct worker *worker = aligned_alloc(_Alignof(struct worker), sizeof(*worker));
        if (worker) {
            *worker = (struct worker){.rank = rank};
        }
        error = worker ? start_thread(work, worker, "yoke-worker") : ENOMEM;
        if (error == 0) {
            *place = worker;
        } else {
            free(worker);
            count.searching--;
            count.awake--;
        }
    }
    pthread_cond_signal(&worker_woke);
    return error;
}

// A worker that cannot start is no failure: those that exist get to the job later.
static void call_workers(size_t wanted) {
    if (count.awake >= awake_limit() || count.searching > 0) {
        return;
    }
    SCOPED_LOCK(&lock);
    for (; wanted > 0 && count.awake < awake_limit(); wanted--) {
        wake_or_start_worker();
    }
}

void workers_call_one(void) {
    call_workers(1);
}

void workers_lend_core(void) {
    count.lent_cores++;
    if (queue_table_has_work()) {
        call_workers(1);
    }
}

void workers_reclaim_core(void) {
    count.lent_cores--;
}

static uint64_t all_jobs_joined(void) {
    ASSERT_LOCKED(&lock);
    uint64_t sum = 0;
    for (const struct worker *worker = workers; worker; worker = worker->next) {
        sum += atomic_load_explicit(&worker->jobs_joined, memory_order_relaxed);
    }
    return sum;
}

static void *watch(void *argument) {
    (void)argument;
    size_t cores = machine()->cores;
    uint64_t joined_before = 0;
    size_t idle_looks = 0;
    mutex_lock(&lock);
    for (;;) {
        while (count.awake == 0) {
            mutex_wait(&lock, &worker_woke);
        }
        mutex_unlock(&lock);
        nanosleep(&(struct timespec){.tv_nsec = WATCH_NANOSECONDS}, NULL);
        mutex_lock(&lock);

        uint64_t joined = all_jobs_joined();
        bool unattended = joined == joined_before && count.searching == 0 && queue_table_has_work();
        joined_before = joined;
        idle_looks = unattended ? idle_looks + 1 : 0;
        size_t extra = count.awake < cores ? 0 : count.awake - cores + 1;
        if (idle_looks > extra * LOOKS_PER_EXTRA_THREAD && extra <= MOST_EXTRA_THREADS) {
            idle_looks = 0;
            wake_or_start_worker();
        }
    }
    return NULL;
}

ur_result_t workers_start(void) {
    mutex_lock(&lock);
    int error = has_watcher ? 0 : start_thread(watch, NULL, "yoke-watcher");
    has_watcher = error == 0;
    if (has_watcher && !workers) {
        error = wake_or_start_worker();
    }
    mutex_unlock(&lock);
    if (error) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start the host's threads: %s",
                    strerror(error));
    }
    return UR_RESULT_SUCCESS;
}
