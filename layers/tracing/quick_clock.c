#include "layers/tracing/quick_clock.h"

#include "util/clock.h"
#include "util/file.h"

#include <string.h>

// In nanoseconds: how long ticks are counted from one true reading, and the shortest span over
// which their rate is measured.
#define READING_LIFETIME 100000
#define SHORTEST_CALIBRATION 200000
// A reading that took more ticks than this was interrupted.
#define SLOWEST_READING 1000

struct reading {
    uint64_t ticks;
    uint64_t time;
};

static bool ticks_are_steady;
static struct reading first_reading; // Spares each new thread a calibration of its own.

static _Thread_local struct thread_clock {
    struct reading first;
    struct reading latest;
    uint64_t lifetime_in_ticks;
    uint64_t tick_length; // Nanoseconds times 2^32.
    uint64_t last_answer;
} thread_clock;

static uint64_t read_ticks(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static bool read_both(struct reading *reading) {
    uint64_t before = read_ticks();
    reading->time = clock_now();
    uint64_t taken = read_ticks() - before;
    reading->ticks = before + taken / 2;
    return taken <= SLOWEST_READING;
}

// The kernel keeps time by the counter only if it is steady, and the same on every core.
void quick_clock_start(void) {
    struct text source = {0};
    file_read_path("/sys/devices/system/clocksource/clocksource0/current_clocksource", &source);
    bool is_steady = strcmp(text_string(&source), "tsc\n") == 0;
    text_deinit(&source);
    for (int attempt = 0; attempt < 8 && is_steady && !ticks_are_steady; attempt++) {
        ticks_are_steady = read_both(&first_reading);
    }
}

__attribute__((noinline)) static uint64_t take_reading(struct thread_clock *clock) {
    struct reading now;
    if (!read_both(&now)) {
        return now.time;
    }
    uint64_t time = now.time;
    clock->latest = now;
    if (clock->first.time == 0) {
        clock->first = first_reading;
    }
    // The counter starts again when a machine wakes from sleep.
    if (now.ticks < clock->first.ticks) {
        clock->first = now;
    }
    uint64_t span = time - clock->first.time;
    if (span >= SHORTEST_CALIBRATION) {
        double tick_length = (double)span / (double)(clock->latest.ticks - clock->first.ticks);
        clock->tick_length = (uint64_t)(tick_length * 0x1p32);
        clock->lifetime_in_ticks = (uint64_t)(READING_LIFETIME / tick_length);
        clock->first = clock->latest;
    }
    return time;
}

uint64_t quick_clock_now(void) {
    if (!ticks_are_steady) {
        return clock_now();
    }
    struct thread_clock *clock = &thread_clock;
    uint64_t ticks = read_ticks() - clock->latest.ticks;
    uint64_t time = ticks < clock->lifetime_in_ticks
                        ? clock->latest.time + (ticks * clock->tick_length >> 32)
                        : take_reading(clock);
    clock->last_answer = time > clock->last_answer ? time : clock->last_answer + 1;
    return clock->last_answer;
}
