// Each thread has a pipeline: a stream, and two pinned slots, so that the device moves one chunk
// while the thread moves another. Threads take the copy's chunks in turn, as they get to them.
#include "adapters/stream/staging.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/copy_threads.h"
#include "adapters/stream/queue_stream.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"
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
    struct copy chunk;          // Its width is 0 when the slot holds none.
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
    const struct copy *copy;
    bool is_upload;
    // A chunk is a part of one row, or whole rows of one slice.
    size_t chunk_width;
    size_t chunk_height;
    size_t chunks_across;
    size_t chunks_down;
    size_t chunk_count;
    atomic_size_t next_chunk;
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

static void move_operand(struct operand *operand, size_t x, size_t row, size_t slice) {
    operand->pointer =
        (char *)operand->pointer + x + row * operand->row_pitch + slice * operand->slice_pitch;
}

static struct copy chunk_at(const struct staged_copy *staged, size_t index) {
    size_t x = index % staged->chunks_across * staged->chunk_width;
    size_t row = index / staged->chunks_across % staged->chunks_down * staged->chunk_height;
    size_t slice = index / staged->chunks_across / staged->chunks_down;
    struct copy chunk = *staged->copy;
    move_operand(&chunk.to, x, row, slice);
    move_operand(&chunk.from, x, row, slice);
    chunk.width = size_min(staged->chunk_width, chunk.width - x);
    chunk.height = size_min(staged->chunk_height, chunk.height - row);
    chunk.depth = 1;
    return chunk;
}

// The slot's chunk, with the slot in the place of its target or its source. A slot has no gaps.
static struct copy through_slot(const struct slot *slot, bool is_target) {
    struct copy copy = slot->chunk;
    *(is_target ? &copy.to : &copy.from) = (struct operand){
        .pointer = slot->memory, .type = UR_USM_TYPE_HOST, .row_pitch = copy.width};
    return copy;
}

static void copy_on_host(struct copy copy) {
    for (size_t row = 0; row < copy.height; row++) {
        memcpy((char *)copy.to.pointer + row * copy.to.row_pitch,
               (const char *)copy.from.pointer + row * copy.from.row_pitch, copy.width);
    }
}

// Leaves the slot empty when no chunk is left.
static int begin_chunk(struct staged_copy *staged, struct slot *slot,
                       struct driver_stream *stream) {
    size_t index = staged->next_chunk++;
    if (index >= staged->chunk_count) {
        return DRIVER_SUCCESS;
    }
    slot->chunk = chunk_at(staged, index);
    if (staged->is_upload) {
        copy_on_host(through_slot(slot, true));
    }
    struct copy moved = through_slot(slot, !staged->is_upload);
    int status = moved.height > 1
                     ? binding_copy_2d(&moved, stream)
                     : binding_copy(moved.to.pointer, moved.from.pointer, moved.width, stream);
    return status == DRIVER_SUCCESS ? driver.event_record(slot->moved, stream) : status;
}

static int end_chunk(struct staged_copy *staged, struct slot *slot) {
    if (slot->chunk.width == 0) {
        return DRIVER_SUCCESS;
    }
    int status = driver.event_synchronize(slot->moved);
    if (status == DRIVER_SUCCESS && !staged->is_upload) {
        copy_on_host(through_slot(slot, false));
    }
    slot->chunk.width = 0;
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
        empty_in_a_row = slot->chunk.width == 0 ? empty_in_a_row + 1 : 0;
    }
    if (status != DRIVER_SUCCESS) {
        staged->status = status;
        staged->next_chunk = staged->chunk_count;
    }
}

static int move_chunks(struct backend_device *device, const struct copy *copy) {
    size_t pipeline_count = device->staging.pipeline_count;
    size_t share =
        divide_up(copy->width * copy->height * copy->depth, pipeline_count * CHUNKS_PER_PIPELINE);
    size_t chunk_bytes = size_min(align_up(share, CHUNK_UNIT), SLOT_BYTES);
    struct staged_copy staged = {
        .device = device,
        .copy = copy,
        .is_upload = copy->to.type == UR_USM_TYPE_DEVICE,
        .chunk_width = size_min(copy->width, chunk_bytes),
        .chunk_height = size_max(chunk_bytes / copy->width, 1),
    };
    staged.chunks_across = divide_up(copy->width, staged.chunk_width);
    staged.chunks_down = divide_up(copy->height, staged.chunk_height);
    staged.chunk_count = staged.chunks_across * staged.chunks_down * copy->depth;
    size_t thread_count =
        size_min(pipeline_count, divide_up(staged.chunk_count, CHUNKS_PER_PIPELINE));
    copy_threads_run(&device->staging.buffers->threads, thread_count, work_in_pipeline, &staged);
    return staged.status;
}

static bool joins_device_to_pageable(const struct operand *one, const struct operand *other) {
    return one->type == UR_USM_TYPE_DEVICE && operand_is_pageable(other);
}

static bool is_worth_staging(const struct staging *staging, const struct copy *copy) {
    size_t slice_bytes = copy->width * copy->height;
    if (slice_bytes < CHUNK_UNIT || slice_bytes * copy->depth < MIN_COPY_BYTES) {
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

// A captured copy runs later, and any number of times. The client may capture a queue's stream too.
bool staging_takes(const struct backend_device *device, const struct copy *copy,
                   struct driver_stream *stream) {
    return is_worth_staging(&device->staging, copy) &&
           (copy->height == 1 || transfer_takes_rows(device, copy)) &&
           (joins_device_to_pageable(&copy->to, &copy->from) ||
            joins_device_to_pageable(&copy->from, &copy->to)) &&
           stream_runs_work(stream);
}

ur_result_t staging_copy(struct backend_device *device, const struct copy *copy,
                         struct driver_stream *stream, bool *is_done) {
    struct staging *staging = &device->staging;
    struct driver_event *marker = NULL;
    *is_done = false;
    if (!staging_takes(device, copy, stream) ||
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
