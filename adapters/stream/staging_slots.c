// Each chunk passes through a slot: the host moves it in and the device out, or the other way
// round. Helpers only move bytes. The caller makes every call to the driver, whose locks would put
// the helpers to sleep, and all on the copy's own stream: any other may share a hardware queue with
// a long kernel.
#include "adapters/stream/staging_slots.h"

#include "adapters/stream/binding.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/numbers.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SLOTS 16
#define SLOT_BYTES ((size_t)1 << 20)
// From so many helpers on, the caller does more good by keeping the device busy than by copying.
#define ENOUGH_HELPERS 4
// Looks that find nothing to do, after which a helper sleeps, and the caller gives way.
#define HELPERS_PATIENCE 200
#define CALLERS_PATIENCE 1000

enum slot_state {
    SLOT_FREE,
    SLOT_ON_DEVICE,
    SLOT_OFFERED, // To any thread, for the host's part.
    SLOT_TAKEN,
    SLOT_HOST_DONE,
};

// It is the caller's, except that it is the taker's while SLOT_TAKEN.
struct slot {
    _Alignas(64) atomic_int state;
    struct copy host_part;
    uint64_t host_time;
    struct copy device_part;
    char *memory;
    struct driver_event *moved; // Follows the device's part.
};

struct staging_slots {
    struct slot slots[MAX_SLOTS];
    size_t count;
    size_t thread_count;
    void *pinned;
    struct copy_threads threads;
    atomic_bool is_moving;
    atomic_uint awake; // Helpers.
};

// One copy, which only its caller sees.
struct move {
    struct staging_slots *slots;
    const struct copy *copy;
    struct driver_stream *stream;
    struct copy_report *report;
    // A chunk is a part of one row, or whole rows of one slice.
    size_t chunk_width;
    size_t chunk_height;
    size_t chunks_across;
    size_t chunks_down;
    size_t chunk_count;
    size_t begun;
    size_t ended;
    // A ring of the slots that the device has, in its order. These two count up.
    struct slot *on_device[MAX_SLOTS];
    size_t sent;
    size_t returned;
};

static size_t bytes_of(const struct copy *copy) {
    return copy->width * copy->height * copy->depth;
}

// Gives the bytes that it has moved: 0 when nothing is on offer.
static size_t do_a_host_part(struct staging_slots *slots) {
    for (struct slot *slot = slots->slots; slot < slots->slots + slots->count; slot++) {
        int offered = SLOT_OFFERED;
        if (slot->state != offered ||
            !atomic_compare_exchange_strong(&slot->state, &offered, SLOT_TAKEN)) {
            continue;
        }
        const struct copy part = slot->host_part;
        uint64_t start = clock_now();
        for (size_t row = 0; row < part.height; row++) {
            memcpy((char *)part.to.pointer + row * part.to.row_pitch,
                   (const char *)part.from.pointer + row * part.from.row_pitch, part.width);
        }
        slot->host_time = clock_now() - start;
        slot->state = SLOT_HOST_DONE;
        return bytes_of(&part);
    }
    return 0;
}

// It stays for a moment after a copy, since another often follows.
static void help(void *argument) {
    struct staging_slots *slots = argument;
    slots->awake++;
    for (int looks = 0; looks < HELPERS_PATIENCE; looks = slots->is_moving ? 0 : looks + 1) {
        if (do_a_host_part(slots) == 0) {
            sched_yield();
        }
    }
    slots->awake--;
}

static size_t slot_count_for(size_t thread_count) {
    return size_min(2 * thread_count + 2, MAX_SLOTS);
}

size_t staging_slots_pinned_bytes(size_t thread_count) {
    return slot_count_for(thread_count) * SLOT_BYTES;
}

void staging_slots_destroy(struct staging_slots *slots) {
    if (slots == NULL) {
        return;
    }
    copy_threads_deinit(&slots->threads);
    for (size_t i = 0; i < slots->count && slots->slots[i].moved != NULL; i++) {
        driver.event_destroy(slots->slots[i].moved);
    }
    if (slots->pinned != NULL) {
        driver.free_host(slots->pinned);
    }
    free(slots);
}

struct staging_slots *staging_slots_create(size_t thread_count) {
    struct staging_slots *slots = aligned_alloc(_Alignof(struct staging_slots), sizeof *slots);
    if (slots == NULL) {
        return NULL;
    }
    *slots = (struct staging_slots){.count = slot_count_for(thread_count),
                                    .thread_count = thread_count,
                                    .threads = {.task = help, .argument = slots}};
    void *pinned = NULL;
    int status = driver.allocate_host(&pinned, staging_slots_pinned_bytes(thread_count), 0);
    slots->pinned = status == DRIVER_SUCCESS ? pinned : NULL;
    for (size_t i = 0; i < slots->count && status == DRIVER_SUCCESS; i++) {
        struct driver_event *event = NULL;
        status = driver.event_create(&event, DRIVER_EVENT_UNTIMED);
        slots->slots[i].moved = status == DRIVER_SUCCESS ? event : NULL;
        slots->slots[i].memory = (char *)pinned + i * SLOT_BYTES;
    }
    if (status != DRIVER_SUCCESS) {
        log_warning("a copy is not staged: %s gave %d", binding.driver_name, status);
        staging_slots_destroy(slots);
        return NULL;
    }
    return slots;
}

static void move_operand(struct operand *operand, size_t x, size_t row, size_t slice) {
    operand->pointer =
        (char *)operand->pointer + x + row * operand->row_pitch + slice * operand->slice_pitch;
}

static struct copy chunk_at(const struct move *move, size_t index) {
    size_t x = index % move->chunks_across * move->chunk_width;
    size_t row = index / move->chunks_across % move->chunks_down * move->chunk_height;
    size_t slice = index / move->chunks_across / move->chunks_down;
    struct copy chunk = *move->copy;
    move_operand(&chunk.to, x, row, slice);
    move_operand(&chunk.from, x, row, slice);
    chunk.width = size_min(move->chunk_width, chunk.width - x);
    chunk.height = size_min(move->chunk_height, chunk.height - row);
    chunk.depth = 1;
    return chunk;
}

static int send_to_device(struct move *move, struct slot *slot) {
    const struct copy *part = &slot->device_part;
    slot->state = SLOT_ON_DEVICE;
    move->on_device[move->sent++ % MAX_SLOTS] = slot;
    int status = part->height > 1 ? binding_copy_2d(part, move->stream)
                                  : binding_copy(part->to.pointer, part->from.pointer, part->width,
                                                 move->stream);
    return status == DRIVER_SUCCESS ? driver.event_record(slot->moved, move->stream) : status;
}

// A slot has no gaps between rows.
static int begin_chunk(struct move *move, struct slot *slot) {
    struct copy into = chunk_at(move, move->begun++);
    struct copy out_of = into;
    into.to = out_of.from = (struct operand){
        .pointer = slot->memory, .type = UR_USM_TYPE_HOST, .row_pitch = into.width};
    slot->host_part = move->report->is_upload ? into : out_of;
    slot->device_part = move->report->is_upload ? out_of : into;
    if (!move->report->is_upload) {
        return send_to_device(move, slot);
    }
    slot->state = SLOT_OFFERED;
    return DRIVER_SUCCESS;
}

static void end_chunk(struct move *move, struct slot *slot) {
    slot->state = SLOT_FREE;
    move->ended++;
}

static int pass_on(struct move *move, struct slot *slot) {
    struct copy_report *report = move->report;
    if (slot->state == SLOT_HOST_DONE) {
        report->best_time_per_byte =
            fmin(report->best_time_per_byte,
                 (double)slot->host_time / (double)bytes_of(&slot->host_part));
        if (report->is_upload) {
            return send_to_device(move, slot);
        }
        end_chunk(move, slot);
    }
    return slot->state == SLOT_FREE && move->begun < move->chunk_count ? begin_chunk(move, slot)
                                                                       : DRIVER_SUCCESS;
}

// Takes back the slots that the device is done with.
static int take_back(struct move *move, bool waits_for_one) {
    for (; move->returned < move->sent; move->returned++, waits_for_one = false) {
        struct slot *slot = move->on_device[move->returned % MAX_SLOTS];
        int status =
            waits_for_one ? driver.event_synchronize(slot->moved) : driver.event_query(slot->moved);
        if (status != DRIVER_SUCCESS) {
            return status == DRIVER_NOT_READY ? DRIVER_SUCCESS : status;
        }
        if (move->report->is_upload) {
            end_chunk(move, slot);
        } else {
            slot->state = SLOT_OFFERED;
        }
    }
    return DRIVER_SUCCESS;
}

static size_t progress_of(const struct move *move) {
    return move->begun + move->sent + move->returned + move->ended + move->report->callers_bytes;
}

static int take_a_step(struct move *move, bool has_lost_patience) {
    struct staging_slots *slots = move->slots;
    if (has_lost_patience && move->returned == move->sent) {
        sched_yield();
    }
    int status = take_back(move, has_lost_patience);
    for (size_t i = 0; i < slots->count && status == DRIVER_SUCCESS; i++) {
        status = pass_on(move, &slots->slots[i]);
    }
    if (status == DRIVER_SUCCESS && (slots->awake < ENOUGH_HELPERS || has_lost_patience)) {
        move->report->callers_bytes += do_a_host_part(slots);
    }
    return status;
}

static int move_all(struct move *move) {
    struct copy_report *report = move->report;
    uint64_t last_progress = clock_now();
    int status = DRIVER_SUCCESS;
    for (int looks = 0; move->ended < move->chunk_count && status == DRIVER_SUCCESS; looks++) {
        size_t before = progress_of(move);
        status = take_a_step(move, looks >= CALLERS_PATIENCE);
        if (progress_of(move) != before) {
            uint64_t now = clock_now();
            report->longest_standstill = size_max(report->longest_standstill, now - last_progress);
            last_progress = now;
            looks = 0;
        }
    }
    return status;
}

static void call_off(struct move *move) {
    for (size_t i = 0; i < move->slots->count; i++) {
        struct slot *slot = &move->slots->slots[i];
        atomic_compare_exchange_strong(&slot->state, &(int){SLOT_OFFERED}, SLOT_FREE);
        while (slot->state == SLOT_TAKEN) {
            sched_yield();
        }
    }
    driver.stream_synchronize(move->stream);
}

int staging_slots_move(struct staging_slots *slots, const struct copy *copy,
                       struct driver_stream *stream, struct copy_report *report) {
    *report = (struct copy_report){.is_upload = copy->to.type == UR_USM_TYPE_DEVICE,
                                   .bytes = bytes_of(copy),
                                   .best_time_per_byte = INFINITY};
    size_t share = divide_up(report->bytes, 2 * slots->count);
    size_t chunk_bytes = size_min(align_up(share, STAGING_CHUNK_UNIT), SLOT_BYTES);
    struct move move = {
        .slots = slots,
        .copy = copy,
        .stream = stream,
        .report = report,
        .chunk_width = size_min(copy->width, chunk_bytes),
        .chunk_height = size_max(chunk_bytes / copy->width, 1),
    };
    move.chunks_across = divide_up(copy->width, move.chunk_width);
    move.chunks_down = divide_up(copy->height, move.chunk_height);
    move.chunk_count = move.chunks_across * move.chunks_down * copy->depth;

    slots->is_moving = true;
    copy_threads_call(&slots->threads, size_min(slots->thread_count - 1, move.chunk_count / 2));
    uint64_t start = clock_now();
    int status = move_all(&move);
    report->time = clock_now() - start;
    slots->is_moving = false;
    if (status != DRIVER_SUCCESS) {
        call_off(&move);
    }
    return status;
}
