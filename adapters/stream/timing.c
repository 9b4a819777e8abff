#include "adapters/stream/timing.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/clock.h"

#include <math.h>
#include <stdlib.h>

// In nanoseconds. Within an anchor's life, a float of milliseconds is good to 60 ns.
#define ANCHOR_LIFE 1000000000
#define RETRY_DELAY 50000000
#define POLL_LIMIT 1000000
// A wider window means that the thread or the device was held up, and is worth another try.
#define TIGHT_WINDOW 50000

static const char action[] = "reading the device's clock";

struct anchor {
    struct device_clock *clock;
    struct driver_event *event;
    uint64_t time;
    uint64_t correction; // The part of that which is for drift, modulo 2^64.
    atomic_uint references;
    struct anchor *next_spare;
};

// The host times between which an event completed.
struct window {
    uint64_t earliest;
    uint64_t latest;
};

void device_clock_init(struct device_clock *clock) {
    *clock = (struct device_clock){0};
}

static int elapsed(struct driver_event *from, struct driver_event *to, int64_t *nanoseconds) {
    float milliseconds = 0;
    int status = driver.event_elapsed(&milliseconds, from, to);
    *nanoseconds = llround(milliseconds * 1e6);
    return status;
}

// Makes sure that the clock has its stream and a spare anchor.
static ur_result_t prepare(struct backend_device *device) {
    struct device_clock *clock = &device->clock;
    if (clock->stream == NULL) {
        struct driver_stream *stream = NULL;
        TRY(driver_result(device, driver.stream_create(&stream, DRIVER_STREAM_NON_BLOCKING, 0),
                          action));
        clock->stream = stream;
    }
    if (clock->spares != NULL) {
        return UR_RESULT_SUCCESS;
    }
    struct anchor *anchor = calloc(1, sizeof *anchor);
    if (anchor == NULL) {
        return fail_out_of_memory();
    }
    int status = driver.event_create(&anchor->event, DRIVER_EVENT_TIMED);
    if (status != DRIVER_SUCCESS) {
        free(anchor);
        return driver_result(device, status, action);
    }
    anchor->clock = clock;
    clock->spares = anchor;
    return UR_RESULT_SUCCESS;
}

// Gives DRIVER_NOT_READY when the event is not done by the deadline. Even a stream of its own may
// share a hardware queue with a long kernel.
static int sample(struct driver_stream *stream, struct driver_event *event, uint64_t deadline,
                  struct window *window) {
    window->earliest = clock_now();
    window->latest = window->earliest;
    int status = driver.event_record(event, stream);
    if (status != DRIVER_SUCCESS) {
        return status;
    }
    do {
        status = driver.event_query(event);
        window->latest = clock_now();
    } while (status == DRIVER_NOT_READY && window->latest < deadline);
    return status;
}

static int sample_tightly(struct driver_stream *stream, struct driver_event *event,
                          struct window *window) {
    uint64_t start = clock_now();
    int status;
    do {
        status = sample(stream, event, start + POLL_LIMIT, window);
    } while (status == DRIVER_SUCCESS && window->latest - window->earliest > TIGHT_WINDOW &&
             window->latest < start + POLL_LIMIT / 4);
    return status;
}

static bool drop_reference(struct anchor *anchor) {
    return anchor != NULL && atomic_fetch_sub(&anchor->references, 1) == 1;
}

static void keep_spare(struct anchor *anchor) {
    anchor->next_spare = anchor->clock->spares;
    anchor->clock->spares = anchor;
}

void device_clock_deinit(struct backend_device *device) {
    struct device_clock *clock = &device->clock;
    if (clock->stream == NULL) {
        return;
    }
    device_activate(device);
    if (clock->latest != NULL) {
        keep_spare(clock->latest);
    }
    while (clock->spares != NULL) {
        struct anchor *spare = clock->spares;
        clock->spares = spare->next_spare;
        driver.event_destroy(spare->event);
        free(spare);
    }
    driver.stream_destroy(clock->stream);
    device_clock_init(clock);
}

static ur_result_t renew(struct backend_device *device) {
    ASSERT_LOCKED(&device->clock.lock);
    struct device_clock *clock = &device->clock;
    TRY(prepare(device));
    struct anchor *anchor = clock->spares;
    struct window window;
    int status = sample_tightly(clock->stream, anchor->event, &window);
    if (status == DRIVER_NOT_READY) {
        clock->next_renewal = window.latest + RETRY_DELAY;
        return UR_RESULT_SUCCESS;
    }
    TRY(driver_result(device, status, action));

    // Carrying the old anchor's time forward keeps events of both in order. The window corrects it
    // only by as much as the two clocks have drifted apart.
    anchor->time = window.latest;
    anchor->correction = 0;
    if (clock->latest != NULL) {
        int64_t since = 0;
        TRY(driver_result(device, elapsed(clock->latest->event, anchor->event, &since), action));
        uint64_t chained = clock->latest->time + (uint64_t)since;
        if (chained < window.latest) {
            anchor->time = chained > window.earliest ? chained : window.earliest;
        }
        anchor->correction = clock->latest->correction + anchor->time - chained;
    }
    clock->spares = anchor->next_spare;
    if (drop_reference(clock->latest)) {
        keep_spare(clock->latest);
    }
    atomic_store(&anchor->references, 1);
    clock->latest = anchor;
    clock->next_renewal = window.latest + ANCHOR_LIFE;
    return UR_RESULT_SUCCESS;
}

static struct anchor *retain(struct anchor *anchor) {
    if (anchor != NULL) {
        atomic_fetch_add_explicit(&anchor->references, 1, memory_order_relaxed);
    }
    return anchor;
}

ur_result_t anchor_acquire(struct backend_device *device, struct anchor_cache *cache,
                           struct anchor **anchor) {
    uint64_t now = clock_now();
    if (now >= cache->expiry) {
        struct device_clock *clock = &device->clock;
        struct anchor *previous = cache->anchor;
        mutex_lock(&clock->lock);
        ur_result_t result = now >= clock->next_renewal ? renew(device) : UR_RESULT_SUCCESS;
        *cache = (struct anchor_cache){retain(clock->latest), clock->next_renewal};
        mutex_unlock(&clock->lock);
        anchor_release(previous);
        TRY(result);
    }
    *anchor = retain(cache->anchor);
    return UR_RESULT_SUCCESS;
}

void anchor_release(struct anchor *anchor) {
    if (drop_reference(anchor)) {
        SCOPED_LOCK(&anchor->clock->lock);
        keep_spare(anchor);
    }
}

// For an event that was submitted while the device had no anchor: waits for one, and counts back.
static ur_result_t measure_backwards(struct backend_device *device, struct driver_event *event,
                                     uint64_t *time, uint64_t *correction) {
    struct anchor_cache cache = {0};
    struct anchor *anchor = NULL;
    ur_result_t result = anchor_acquire(device, &cache, &anchor);
    while (result == UR_RESULT_SUCCESS && anchor == NULL) {
        nanosleep(&(struct timespec){.tv_nsec = RETRY_DELAY}, NULL);
        result = anchor_acquire(device, &cache, &anchor);
    }
    if (result == UR_RESULT_SUCCESS) {
        int64_t until = 0;
        result = driver_result(device, elapsed(event, anchor->event, &until), action);
        *time = anchor->time - (uint64_t)until;
        *correction = anchor->correction;
    }
    anchor_release(anchor);
    anchor_release(cache.anchor);
    return result;
}

ur_result_t anchor_measure(struct backend_device *device, const struct anchor *anchor,
                           struct driver_event *first, struct driver_event *last, uint64_t *start,
                           uint64_t *end) {
    TRY(device_enter(device));
    int64_t span = 0;
    uint64_t correction = 0;
    if (anchor != NULL) {
        TRY(driver_result(device, elapsed(anchor->event, first, &span), action));
        *start = anchor->time + (uint64_t)span;
        correction = anchor->correction;
    } else {
        TRY(measure_backwards(device, first, start, &correction));
    }
    span = 0;
    if (last != first) {
        TRY(driver_result(device, elapsed(first, last, &span), action));
    }
    *end = *start + (uint64_t)(span > 0 ? span : 0);
    SCOPED_LOCK(&device->clock.order_lock);
    struct period placed = time_order_place(
        &device->clock.order, (struct period){*start - correction, *end - correction},
        (struct period){*start, *end}, (struct period){0, UINT64_MAX});
    *start = placed.start;
    *end = placed.end;
    return UR_RESULT_SUCCESS;
}
