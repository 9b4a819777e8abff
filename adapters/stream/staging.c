// Each thread has a pipeline: a stream, and two pinned slots, so that the device moves one chunk
// while the thread moves another. Threads take the copy's chunks in turn, as they get to them.
#include "adapters/stream/staging.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/copy_threads.h"
#include "adapters/stream/status.h"
#include "util/log.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PIPELINES (COPY_THREADS_MAX_HELPERS + 1)
#define SLOTS_PER_PIPELINE 2
#define SLOT_BYTES ((size_t)1 << 20)
// Below this, waking threads costs about what they save.
#define MIN_COPY_BYTES ((size_t)4 << 20)
// Chunks are multiples of this, which keeps the driver calls for each cheap beside its bytes.
#define CHUNK_UNIT ((size_t)256 << 10)
#define CHUNKS_PER_PIPELINE 4

struct slot {
    char *memory;
    struct driver_event *moved; // Follows the device's part of the chunk.
    size_t offset;
    size_t size; // 0 when the slot holds no chunk.
};

struct pipeline {
    struct driver_stream *stream;
    struct slot slots[SLOTS_PER_PIPELINE];
};

struct staging_buffers {
    void *pinned;
    struct copy_threads threads;
    struct pipeline pipelines[MAX_PIPELINES];
};

struct staged_copy {
    struct backend_device *device;
    char *to;
    const char *from;
    size_t size;
    size_t chunk_size;
    bool is_upload;
    atomic_size_t next_offset;
    atomic_int status;
};

void staging_init(struct staging *staging) {
    size_t threads = setting_number(SETTING_YOKE_STAGING_THREADS);
    cpu_set_t cores[8];
    if (threads == 0 && sched_getaffinity(0, sizeof cores, cores) == 0) {
        threads = (size_t)CPU_COUNT_S(sizeof cores, cores);
    }
    // One thread would only do what the driver does.
    bool is_on = threads > 1 && setting_boolean(SETTING_YOKE_STAGED_COPIES);
    *staging = (struct staging){.pipeline_count = is_on ? size_min(threads, MAX_PIPELINES) : 0};
}

void staging_release(struct backend_device *device) {
    struct staging_buffers *buffers = device->staging.buffers;
    if (buffers == NULL) {
        return;
    }
    copy_threads_deinit(&buffers->threads);
    device_activate(device);
    for (struct pipeline *pipeline = buffers->pipelines;
         pipeline < buffers->pipelines + MAX_PIPELINES; pipeline++) {
        if (pipeline->stream != NULL && !device->was_reset) {
            // A copy that failed may have left chunks on their way.
            driver.stream_synchronize(pipeline->stream);
            driver.stream_destroy(pipeline->stream);
        }
        for (size_t i = 0; i < SLOTS_PER_PIPELINE && pipeline->slots[i].moved != NULL; i++) {
            driver.event_destroy(pipeline->slots[i].moved);
        }
    }
    if (buffers->pinned != NULL) {
        driver.free_host(buffers->pinned);
    }
    free(buffers);
    device->staging.buffers = NULL;
}

static int pipeline_init(struct pipeline *pipeline, char *memory) {
    struct driver_stream *stream = NULL;
    int status = driver.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING, 0);
    pipeline->stream = status == DRIVER_SUCCESS ? stream : NULL;
    for (size_t i = 0; i < SLOTS_PER_PIPELINE && status == DRIVER_SUCCESS; i++) {
        struct driver_event *event = NULL;
        status = driver.event_create(&event, DRIVER_EVENT_UNTIMED);
        pipeline->slots[i].moved = status == DRIVER_SUCCESS ? event : NULL;
        pipeline->slots[i].memory = memory + i * SLOT_BYTES;
    }
    return status;
}

static bool make_buffers(struct backend_device *device) {
    const size_t pipeline_bytes = SLOTS_PER_PIPELINE * SLOT_BYTES;
    size_t pipeline_count = device->staging.pipeline_count;
    struct staging_buffers *buffers = calloc(1, sizeof *buffers);
    if (buffers == NULL) {
        return false;
    }
    copy_threads_init(&buffers->threads);
    device->staging.buffers = buffers;
    void *pinned = NULL;
    int status = driver.allocate_host(&pinned, pipeline_count * pipeline_bytes, 0);
    buffers->pinned = status == DRIVER_SUCCESS ? pinned : NULL;
    for (size_t i = 0; i < pipeline_count && status == DRIVER_SUCCESS; i++) {
        status = pipeline_init(&buffers->pipelines[i], (char *)pinned + i * pipeline_bytes);
    }
    if (status != DRIVER_SUCCESS) {
        log_warning("a copy is not staged: %s gave %d", binding.driver_name, status);
        staging_release(device);
    }
    return status == DRIVER_SUCCESS;
}

// Leaves the slot empty when no chunk is left.
static int begin_chunk(struct staged_copy *staged, struct slot *slot,
                       struct driver_stream *stream) {
    slot->offset = atomic_fetch_add(&staged->next_offset, staged->chunk_size);
    if (slot->offset >= staged->size) {
        return DRIVER_SUCCESS;
    }
    slot->size = size_min(staged->chunk_size, staged->size - slot->offset);
    int status;
    if (staged->is_upload) {
        memcpy(slot->memory, staged->from + slot->offset, slot->size);
        status = binding_copy(staged->to + slot->offset, slot->memory, slot->size, stream);
    } else {
        status = binding_copy(slot->memory, staged->from + slot->offset, slot->size, stream);
    }
    return status == DRIVER_SUCCESS ? driver.event_record(slot->moved, stream) : status;
}

static int end_chunk(struct staged_copy *staged, struct slot *slot) {
    if (slot->size == 0) {
        return DRIVER_SUCCESS;
    }
    int status = driver.event_synchronize(slot->moved);
    if (status == DRIVER_SUCCESS && !staged->is_upload) {
        memcpy(staged->to + slot->offset, slot->memory, slot->size);
    }
    slot->size = 0;
    return status;
}

static void work_in_pipeline(void *argument, size_t index) {
    struct staged_copy *staged = argument;
    struct pipeline *pipeline = &staged->device->staging.buffers->pipelines[index];
    int status = device_activate(staged->device);
    size_t empty_in_a_row = 0;
    for (size_t turn = 0; status == DRIVER_SUCCESS && empty_in_a_row < SLOTS_PER_PIPELINE; turn++) {
        struct slot *slot = &pipeline->slots[turn % SLOTS_PER_PIPELINE];
        status = end_chunk(staged, slot);
        if (status == DRIVER_SUCCESS) {
            status = begin_chunk(staged, slot, pipeline->stream);
        }
        empty_in_a_row = slot->size == 0 ? empty_in_a_row + 1 : 0;
    }
    if (status != DRIVER_SUCCESS) {
        staged->status = status;
        staged->next_offset = staged->size;
    }
}

static int move_chunks(struct backend_device *device, const struct copy *copy) {
    size_t pipeline_count = device->staging.pipeline_count;
    size_t share = divide_up(copy->width, pipeline_count * CHUNKS_PER_PIPELINE);
    struct staged_copy staged = {
        .device = device,
        .to = copy->to.pointer,
        .from = copy->from.pointer,
        .size = copy->width,
        .chunk_size = size_min(align_up(share, CHUNK_UNIT), SLOT_BYTES),
        .is_upload = copy->to.type == UR_USM_TYPE_DEVICE,
    };
    size_t thread_count =
        size_min(pipeline_count, divide_up(staged.size, staged.chunk_size * CHUNKS_PER_PIPELINE));
    copy_threads_run(&device->staging.buffers->threads, thread_count, work_in_pipeline, &staged);
    return staged.status;
}

// A failure tells nothing about the memory.
static bool is_pageable(const void *pointer) {
    struct memory_block block;
    return binding_classify(pointer, &block) == DRIVER_SUCCESS && block.type == UR_USM_TYPE_UNKNOWN;
}

// Memory that core does not know may still be the driver's, and out of the host's reach.
static bool joins_device_to_pageable(const struct operand *one, const struct operand *other) {
    return one->type == UR_USM_TYPE_DEVICE && other->type == UR_USM_TYPE_UNKNOWN &&
           is_pageable(other->pointer);
}

// A captured copy runs later, and any number of times. The client may capture a queue's stream too.
static bool runs_work(struct driver_stream *stream) {
    int capture = DRIVER_NOT_CAPTURING;
    return driver.capture_status(stream, &capture) == DRIVER_SUCCESS &&
           capture == DRIVER_NOT_CAPTURING;
}

static bool is_worth_staging(const struct staging *staging, const struct copy *copy) {
    if (copy->width < MIN_COPY_BYTES || copy->height > 1 || copy->depth > 1) {
        return false;
    }
    // To the host, the driver is about as fast as two threads.
    return staging->pipeline_count > (copy->to.type == UR_USM_TYPE_DEVICE ? 0 : 2);
}

// The default stream and the blocking ones wait for each other's work, but only with a command.
static int wait_for_turn(struct driver_stream *stream, struct driver_event *marker) {
    int status = driver.event_record(marker, stream);
    return status == DRIVER_SUCCESS ? driver.event_synchronize(marker) : status;
}

ur_result_t staging_copy(struct backend_device *device, const struct copy *copy,
                         struct driver_stream *stream, bool *is_done) {
    struct staging *staging = &device->staging;
    struct driver_event *marker = NULL;
    *is_done = false;
    if (!is_worth_staging(staging, copy) ||
        !(joins_device_to_pageable(&copy->to, &copy->from) ||
          joins_device_to_pageable(&copy->from, &copy->to)) ||
        !runs_work(stream) ||
        driver.event_create(&marker, DRIVER_EVENT_UNTIMED) != DRIVER_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    // Before the buffers are taken, so that a long kernel keeps no other queue from them.
    int status = wait_for_turn(stream, marker);
    driver.event_destroy(marker);
    TRY(driver_result(device, status, "waiting to copy memory"));
    if (atomic_exchange(&staging->is_busy, true)) {
        return UR_RESULT_SUCCESS;
    }
    if (staging->buffers != NULL || make_buffers(device)) {
        status = move_chunks(device, copy);
        *is_done = status == DRIVER_SUCCESS;
    }
    if (status != DRIVER_SUCCESS) {
        staging_release(device);
    }
    staging->is_busy = false;
    return driver_result(device, status, "copying memory");
}
