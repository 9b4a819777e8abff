// Which copies are staged, and when.
#include "adapters/stream/staging.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/queue_stream.h"
#include "adapters/stream/staging_slots.h"
#include "adapters/stream/status.h"
#include "adapters/stream/transfer.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <sched.h>

// Below this, waking threads costs about what they save.
#define MIN_COPY_BYTES ((size_t)4 << 20)
// Pinning a byte takes as long as the driver needs to copy this many.
#define PINNING_COST 6

void staging_init(struct staging *staging) {
    size_t chosen = setting_number(SETTING_YOKE_STAGING_THREADS);
    size_t threads = chosen;
    cpu_set_t cores[8];
    if (threads == 0 && sched_getaffinity(0, sizeof cores, cores) == 0) {
        threads = (size_t)CPU_COUNT_S(sizeof cores, cores);
    }
    // One thread would only do what the driver does.
    bool is_on = threads > 1 && setting_boolean(SETTING_YOKE_STAGED_COPIES);
    threads = is_on ? size_min(threads, STAGING_MAX_THREADS) : 0;
    // A program that copies little would never earn the pinned memory's cost back.
    *staging =
        (struct staging){.thread_count = threads,
                         .is_forced = chosen > 0,
                         .bytes_awaited = PINNING_COST * staging_slots_pinned_bytes(threads)};
}

void staging_release(struct backend_device *device) {
    if (device->staging.slots != NULL) {
        device_activate(device);
        staging_slots_destroy(device->staging.slots);
        device->staging.slots = NULL;
    }
}

static bool joins_device_to_pageable(const struct operand *one, const struct operand *other) {
    return one->type == UR_USM_TYPE_DEVICE && operand_is_pageable(other);
}

static bool is_worth_staging(const struct staging *staging, const struct copy *copy) {
    size_t slice_bytes = copy->width * copy->height;
    if (slice_bytes < STAGING_CHUNK_UNIT || slice_bytes * copy->depth < MIN_COPY_BYTES) {
        return false;
    }
    // To the host, the driver is about as fast as two threads.
    return staging->thread_count > (copy->to.type == UR_USM_TYPE_DEVICE ? 0 : 2);
}

bool staging_suits(const struct backend_device *device, const struct copy *copy) {
    return is_worth_staging(&device->staging, copy) &&
           (copy->height == 1 || transfer_takes_rows(device, copy)) &&
           (joins_device_to_pageable(&copy->to, &copy->from) ||
            joins_device_to_pageable(&copy->from, &copy->to));
}

// A captured copy runs later, and any number of times. The client may capture a queue's stream too.
bool staging_takes(const struct backend_device *device, const struct copy *copy,
                   struct driver_stream *stream) {
    return staging_suits(device, copy) && stream_runs_work(stream);
}

static bool would_pay(struct staging *staging, const struct copy *copy) {
    staging->bytes_seen += copy->width * copy->height * copy->depth;
    return staging->is_forced || staging->bytes_seen >= staging->bytes_awaited;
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
    if (!staging_takes(device, copy, stream) || !would_pay(staging, copy) ||
        driver.event_create(&marker, DRIVER_EVENT_UNTIMED) != DRIVER_SUCCESS) {
        return UR_RESULT_SUCCESS;
    }
    // Before the slots are taken, so that a long kernel keeps no other queue from them.
    int status = wait_for_turn(stream, marker);
    driver.event_destroy(marker);
    TRY(driver_result(device, status, "waiting to copy memory"));
    if (atomic_exchange(&staging->is_busy, true)) {
        return UR_RESULT_SUCCESS;
    }
    if (staging->slots == NULL) {
        staging->slots = staging_slots_create(staging->thread_count);
    }
    if (staging->slots != NULL) {
        struct copy_report report;
        status = staging_slots_move(staging->slots, copy, stream, &report);
        staging->bytes_awaited = staging->bytes_seen + crowding_pause(&report);
        *is_done = status == DRIVER_SUCCESS;
    }
    if (status != DRIVER_SUCCESS) {
        staging_release(device);
    }
    staging->is_busy = false;
    return driver_result(device, status, "copying memory");
}
