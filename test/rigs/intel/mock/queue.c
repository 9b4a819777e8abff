#include "test/rigs/intel/mock/queue.h"

#include "test/rigs/intel/mock/address_space.h"
#include "test/rigs/intel/mock/commands.h"
#include "test/rigs/intel/mock/machine.h"
#include "test/rigs/intel/mock/registry.h"
#include "util/clock.h"
#include "util/list.h"
#include "util/numbers.h"
#include "util/thread.h"

#include <errno.h>
#include <stdlib.h>

struct batch {
    struct list link;
    uint64_t address;
    uint64_t kernel_input;
    struct drm_xe_sync fence; // Its address is the GPU's, or 0.
};

struct queue {
    struct range entry;
    struct engine engine;
    struct list batches;
    pthread_cond_t has_changed;
    bool has_thread; // From its first batch on. The driver makes many queues that get none.
    pthread_t thread;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry queues;

// Null once the queue is stopped and empty.
static struct batch *take_batch(struct queue *queue) {
    pthread_mutex_lock(&lock);
    while (list_is_empty(&queue->batches) && !queue->engine.is_stopped) {
        pthread_cond_wait(&queue->has_changed, &lock);
    }
    struct batch *batch = NULL;
    if (!list_is_empty(&queue->batches)) {
        batch = CONTAINER_OF(queue->batches.next, struct batch, link);
        list_remove(&batch->link);
    }
    pthread_mutex_unlock(&lock);
    return batch;
}

static void *run_batches(void *argument) {
    struct queue *queue = argument;
    for (struct batch *batch; (batch = take_batch(queue)); free(batch)) {
        queue->engine.kernel_input = batch->kernel_input;
        commands_run(&queue->engine, batch->address);
        if (batch->fence.addr && !queue->engine.is_stopped) {
            address_space_write(queue->engine.space, batch->fence.addr, batch->fence.timeline_value,
                                sizeof batch->fence.timeline_value);
        }
    }
    return NULL;
}

int queue_create(struct drm_xe_exec_queue_create *request) {
    struct queue *queue = machine_require(calloc(1, sizeof *queue));
    queue->engine.space = request->vm_id;
    list_init(&queue->batches);
    pthread_cond_init(&queue->has_changed, NULL);
    pthread_mutex_lock(&lock);
    request->exec_queue_id = registry_add(&queues, &queue->entry);
    pthread_mutex_unlock(&lock);
    return 0;
}

int queue_destroy(const struct drm_xe_exec_queue_destroy *request) {
    pthread_mutex_lock(&lock);
    struct queue *queue = registry_find(&queues, request->exec_queue_id);
    if (queue) {
        registry_remove(&queues, &queue->entry);
        queue->engine.is_stopped = true;
        pthread_cond_signal(&queue->has_changed);
    }
    pthread_mutex_unlock(&lock);
    if (!queue) {
        return ENOENT;
    }
    if (queue->has_thread) {
        pthread_join(queue->thread, NULL);
    }
    pthread_cond_destroy(&queue->has_changed);
    free(queue);
    return 0;
}

// Read at each submission, because a test learns the address while it runs.
static uint64_t read_kernel_input(void) {
    const char *text = getenv("YOKE_RIG_TOUCH");
    char *end = NULL;
    uint64_t address = text ? strtoull(text, &end, 16) : 0;
    if (end && *end) {
        machine_abort("YOKE_RIG_TOUCH is \"%s\", not an address in hexadecimal", text);
    }
    return address;
}

int queue_submit(const struct drm_xe_exec *request) {
    if (request->num_syncs > 1 || request->num_batch_buffer != 1) {
        machine_abort("a submission of several batches or fences is not modelled");
    }
    struct batch *batch = machine_require(calloc(1, sizeof *batch));
    batch->address = request->address;
    batch->kernel_input = read_kernel_input();
    if (request->num_syncs == 1) {
        batch->fence = *(const struct drm_xe_sync *)request->syncs;
    }

    pthread_mutex_lock(&lock);
    struct queue *queue = registry_find(&queues, request->exec_queue_id);
    int error = queue ? 0 : ENOENT;
    if (queue && !queue->has_thread) {
        error = thread_start(&queue->thread, run_batches, queue, "mock xe");
        queue->has_thread = error == 0;
    }
    if (error) {
        free(batch);
    } else {
        list_append(&queue->batches, &batch->link);
        pthread_cond_signal(&queue->has_changed);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

int queue_wait_for_fence(const struct drm_xe_wait_user_fence *request) {
    uint64_t start = request->flags & DRM_XE_UFENCE_WAIT_FLAG_ABSTIME ? 0 : clock_now();
    uint64_t wanted = request->value & request->mask;
    for (unsigned round = 0;; round++) {
        uint64_t found =
            __atomic_load_n((const uint64_t *)request->addr, __ATOMIC_SEQ_CST) & request->mask;
        const bool comparisons[] = {
            [DRM_XE_UFENCE_WAIT_OP_EQ] = found == wanted,
            [DRM_XE_UFENCE_WAIT_OP_NEQ] = found != wanted,
            [DRM_XE_UFENCE_WAIT_OP_GT] = found > wanted,
            [DRM_XE_UFENCE_WAIT_OP_GTE] = found >= wanted,
            [DRM_XE_UFENCE_WAIT_OP_LT] = found < wanted,
            [DRM_XE_UFENCE_WAIT_OP_LTE] = found <= wanted,
        };
        if (request->op >= COUNT_OF(comparisons)) {
            return EINVAL;
        }
        if (comparisons[request->op]) {
            return 0;
        }
        if (request->timeout >= 0 && clock_now() - start >= (uint64_t)request->timeout) {
            return ETIME;
        }
        machine_pause(round);
    }
}
