// Each thread works in a lane: a stream, and two pinned slots, so that the device moves one piece
// while the thread moves another. Threads take the copy's pieces in turn, as they get to them.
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

#define MAX_LANES (CREW_MAX_HELPERS + 1)
#define SLOTS_PER_LANE 2
#define SLOT_BYTES ((size_t)1 << 20)
// Below this, waking threads costs about what they save.
#define MIN_COPY_BYTES ((size_t)4 << 20)
// Pieces are multiples of this, which keeps the driver calls for each cheap beside its bytes.
#define PIECE_UNIT ((size_t)256 << 10)
#define PIECES_PER_LANE 4

struct slot {
    char *memory;
    struct driver_event *moved; // Follows the device's part of the piece.
    size_t offset;
    size_t size; // 0 when the slot holds no piece.
};

struct lane {
    struct driver_stream *stream;
    struct slot slots[SLOTS_PER_LANE];
};

struct stage {
    void *pinned;
    struct crew crew;
    struct lane lanes[MAX_LANES];
};

struct job {
    struct backend_device *device;
    char *to;
    const char *from;
    size_t size;
    size_t piece_size;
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
    *staging = (struct staging){.lane_count = is_on ? size_min(threads, MAX_LANES) : 0};
}

void staging_release(struct backend_device *device) {
    struct stage *stage = device->staging.stage;
    if (stage == NULL) {
        return;
    }
    crew_deinit(&stage->crew);
    device_activate(device);
    for (struct lane *lane = stage->lanes; lane < stage->lanes + MAX_LANES; lane++) {
        if (lane->stream != NULL && !device->was_reset) {
            // A copy that failed may have left pieces on their way.
            driver.stream_synchronize(lane->stream);
            driver.stream_destroy(lane->stream);
        }
        for (size_t i = 0; i < SLOTS_PER_LANE && lane->slots[i].moved != NULL; i++) {
            driver.event_destroy(lane->slots[i].moved);
        }
    }
    if (stage->pinned != NULL) {
        driver.free_host(stage->pinned);
    }
    free(stage);
    device->staging.stage = NULL;
}

static int equip_lane(struct lane *lane, char *memory) {
    struct driver_stream *stream = NULL;
    int status = driver.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING, 0);
    lane->stream = status == DRIVER_SUCCESS ? stream : NULL;
    for (size_t i = 0; i < SLOTS_PER_LANE && status == DRIVER_SUCCESS; i++) {
        struct driver_event *event = NULL;
        status = driver.event_create(&event, DRIVER_EVENT_UNTIMED);
        lane->slots[i].moved = status == DRIVER_SUCCESS ? event : NULL;
        lane->slots[i].memory = memory + i * SLOT_BYTES;
    }
    return status;
}

static bool make_stage(struct backend_device *device) {
    const size_t lane_bytes = SLOTS_PER_LANE * SLOT_BYTES;
    size_t lane_count = device->staging.lane_count;
    struct stage *stage = calloc(1, sizeof *stage);
    if (stage == NULL) {
        return false;
    }
    crew_init(&stage->crew);
    device->staging.stage = stage;
    void *pinned = NULL;
    int status = driver.allocate_host(&pinned, lane_count * lane_bytes, 0);
    stage->pinned = status == DRIVER_SUCCESS ? pinned : NULL;
    for (size_t i = 0; i < lane_count && status == DRIVER_SUCCESS; i++) {
        status = equip_lane(&stage->lanes[i], (char *)pinned + i * lane_bytes);
    }
    if (status != DRIVER_SUCCESS) {
        log_warning("a copy is not staged: %s gave %d", binding.driver_name, status);
        staging_release(device);
    }
    return status == DRIVER_SUCCESS;
}

// Leaves the slot empty when no piece is left.
static int begin_piece(struct job *job, struct slot *slot, struct driver_stream *stream) {
    slot->offset = atomic_fetch_add(&job->next_offset, job->piece_size);
    if (slot->offset >= job->size) {
        return DRIVER_SUCCESS;
    }
    slot->size = size_min(job->piece_size, job->size - slot->offset);
    int status;
    if (job->is_upload) {
        memcpy(slot->memory, job->from + slot->offset, slot->size);
        status = binding_copy(job->to + slot->offset, slot->memory, slot->size, stream);
    } else {
        status = binding_copy(slot->memory, job->from + slot->offset, slot->size, stream);
    }
    return status == DRIVER_SUCCESS ? driver.event_record(slot->moved, stream) : status;
}

static int end_piece(struct job *job, struct slot *slot) {
    if (slot->size == 0) {
        return DRIVER_SUCCESS;
    }
    int status = driver.event_synchronize(slot->moved);
    if (status == DRIVER_SUCCESS && !job->is_upload) {
        memcpy(job->to + slot->offset, slot->memory, slot->size);
    }
    slot->size = 0;
    return status;
}

static void work_in_lane(void *argument, size_t seat) {
    struct job *job = argument;
    struct lane *lane = &job->device->staging.stage->lanes[seat];
    int status = device_activate(job->device);
    size_t empty_in_a_row = 0;
    for (size_t turn = 0; status == DRIVER_SUCCESS && empty_in_a_row < SLOTS_PER_LANE; turn++) {
        struct slot *slot = &lane->slots[turn % SLOTS_PER_LANE];
        status = end_piece(job, slot);
        if (status == DRIVER_SUCCESS) {
            status = begin_piece(job, slot, lane->stream);
        }
        empty_in_a_row = slot->size == 0 ? empty_in_a_row + 1 : 0;
    }
    if (status != DRIVER_SUCCESS) {
        job->status = status;
        job->next_offset = job->size;
    }
}

static int move_pieces(struct backend_device *device, const struct copy *copy) {
    size_t lane_count = device->staging.lane_count;
    size_t share = divide_up(copy->width, lane_count * PIECES_PER_LANE);
    struct job job = {
        .device = device,
        .to = copy->to.pointer,
        .from = copy->from.pointer,
        .size = copy->width,
        .piece_size = size_min(align_up(share, PIECE_UNIT), SLOT_BYTES),
        .is_upload = copy->to.type == UR_USM_TYPE_DEVICE,
    };
    size_t seats = size_min(lane_count, divide_up(job.size, job.piece_size * PIECES_PER_LANE));
    crew_run(&device->staging.stage->crew, seats, work_in_lane, &job);
    return job.status;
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
    return staging->lane_count > (copy->to.type == UR_USM_TYPE_DEVICE ? 0 : 2);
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
    // Before the stage is taken, so that a long kernel keeps no other queue from it.
    int status = wait_for_turn(stream, marker);
    driver.event_destroy(marker);
    TRY(driver_result(device, status, "waiting to copy memory"));
    if (atomic_exchange(&staging->is_busy, true)) {
        return UR_RESULT_SUCCESS;
    }
    if (staging->stage != NULL || make_stage(device)) {
        status = move_pieces(device, copy);
        *is_done = status == DRIVER_SUCCESS;
    }
    if (status != DRIVER_SUCCESS) {
        staging_release(device);
    }
    staging->is_busy = false;
    return driver_result(device, status, "copying memory");
}
