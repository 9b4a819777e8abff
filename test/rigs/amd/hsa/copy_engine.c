// The copy engines, as one thread that runs whichever job has nothing left to wait for.
#include "test/rigs/amd/hsa/box.h"
#include "test/rigs/amd/hsa/signals.h"
#include "util/clock.h"
#include "util/list.h"

#include <stdlib.h>

struct job {
    struct list link;
    struct box_copy copy;
    hsa_signal_t completion;
    uint32_t wait_count;
    hsa_signal_t waits[];
};

// Guarded by the signals' lock.
static struct list jobs = LIST_INITIALIZER(jobs);

// HIP reuses a signal soon after it has reached 0, so each is let go when that is first seen.
static bool is_ready(struct job *job) {
    for (uint32_t i = job->wait_count; i-- > 0;) {
        if (hsa_signal_load_relaxed(job->waits[i]) == 0) {
            signal_drop(job->waits[i]);
            job->waits[i] = job->waits[--job->wait_count];
        }
    }
    return job->wait_count == 0;
}

static struct job *take_ready_job(void) {
    signals_lock();
    for (;; signals_await_change()) {
        LIST_FOR_EACH(link, &jobs) {
            struct job *job = CONTAINER_OF(link, struct job, link);
            if (is_ready(job)) {
                list_remove(link);
                signals_unlock();
                return job;
            }
        }
    }
}

static void *run_jobs(void *unused) {
    for (;;) {
        struct job *job = take_ready_job();
        uint64_t start = clock_now();
        box_copy_run(&job->copy);
        signal_complete(job->completion, start);
        free(job);
    }
    return unused;
}

static void start_engine(void) {
    start_thread(run_jobs, NULL);
}

static hsa_status_t submit(struct box_copy copy, uint32_t wait_count, const hsa_signal_t *waits,
                           hsa_signal_t completion) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_engine);
    struct job *job = allocate_record(sizeof *job + wait_count * sizeof *waits);
    *job = (struct job){.copy = copy, .completion = completion, .wait_count = wait_count};
    for (uint32_t i = 0; i < wait_count; i++) {
        job->waits[i] = waits[i];
        signal_hold(waits[i]);
    }
    signals_lock();
    list_append(&jobs, &job->link);
    signals_unlock_changed();
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t size, uint32_t wait_count,
                                       const hsa_signal_t *waits, hsa_signal_t completion) {
    (void)to_agent, (void)from_agent;
    return submit((struct box_copy){{.start = to}, {.start = (char *)from}, size, 1, 1}, wait_count,
                  waits, completion);
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t size,
                                                 uint32_t wait_count, const hsa_signal_t *waits,
                                                 hsa_signal_t completion,
                                                 hsa_amd_sdma_engine_id_t engine, bool is_forced) {
    (void)engine, (void)is_forced;
    return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, wait_count, waits,
                                     completion);
}

static struct box_side side_of(const hsa_pitched_ptr_t *memory, const hsa_dim3_t *offset) {
    return (struct box_side){(char *)memory->base + offset->x + offset->y * memory->pitch +
                                 offset->z * memory->slice,
                             memory->pitch, memory->slice};
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to,
                                            const hsa_dim3_t *to_offset,
                                            const hsa_pitched_ptr_t *from,
                                            const hsa_dim3_t *from_offset, const hsa_dim3_t *range,
                                            hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                                            uint32_t wait_count, const hsa_signal_t *waits,
                                            hsa_signal_t completion) {
    (void)agent, (void)direction;
    struct box_copy copy = {side_of(to, to_offset), side_of(from, from_offset), range->x, range->y,
                            range->z};
    return submit(copy, wait_count, waits, completion);
}

// The memory is where it was, so all that happens is the order.
hsa_status_t hsa_amd_svm_prefetch_async(void *pointer, size_t size, hsa_agent_t agent,
                                        uint32_t wait_count, const hsa_signal_t *waits,
                                        hsa_signal_t completion) {
    (void)pointer, (void)size, (void)agent;
    return submit((struct box_copy){0}, wait_count, waits, completion);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to, hsa_agent_t from,
                                               uint32_t *engines) {
    (void)to, (void)from;
    return answer_32(engines, HSA_AMD_SDMA_ENGINE_0 | HSA_AMD_SDMA_ENGINE_1);
}

hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t to, hsa_agent_t from,
                                                      uint32_t *engines) {
    (void)to, (void)from;
    return answer_32(engines, HSA_AMD_SDMA_ENGINE_0);
}
