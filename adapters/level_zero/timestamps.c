#include "adapters/level_zero/timestamps.h"

#include <math.h>

// A wider counter's upper bits are dropped. That leaves a turn of days, and sums that doubles hold.
#define MOST_BITS 48

static uint64_t mask_of(const struct device_clock *clock) {
    return (UINT64_C(1) << (clock->valid_bits < MOST_BITS ? clock->valid_bits : MOST_BITS)) - 1;
}

// In ticks.
static uint64_t drift_allowance(const struct device_clock *clock) {
    return mask_of(clock) / 8;
}

uint64_t device_clock_ticks(const struct device_clock *clock, uint64_t from, uint64_t to) {
    return (to - from) & mask_of(clock);
}

uint64_t device_clock_span(const struct device_clock *clock, uint64_t from, uint64_t to) {
    return (uint64_t)llround((double)device_clock_ticks(clock, from, to) * clock->tick_nanoseconds);
}

uint64_t device_clock_time(const struct device_clock *clock, uint64_t ticks, uint64_t not_before) {
    uint64_t mask = mask_of(clock);
    // Both are in ticks after the sample.
    int64_t earliest =
        llround((double)(int64_t)(not_before - clock->sample_time) / clock->tick_nanoseconds) -
        (int64_t)drift_allowance(clock);
    int64_t found = earliest + (int64_t)((ticks - clock->sample_ticks - (uint64_t)earliest) & mask);
    return clock->sample_time + (uint64_t)llround((double)found * clock->tick_nanoseconds);
}

uint64_t device_clock_count(const struct device_clock *clock, uint64_t time) {
    double since = (double)(int64_t)(time - clock->sample_time);
    return clock->sample_count + (uint64_t)llround(since / clock->tick_nanoseconds);
}

// The first count leaves room for the work that came before it.
void device_clock_resample(struct device_clock *clock, uint64_t time, uint64_t ticks) {
    clock->sample_count = clock->sample_count == 0
                              ? UINT64_MAX / 2
                              : device_clock_count(clock, device_clock_time(clock, ticks, time));
    clock->sample_time = time;
    clock->sample_ticks = ticks;
}

bool device_clock_is_within_a_turn(const struct device_clock *clock, uint64_t from, uint64_t to) {
    return to < from + device_clock_span(clock, 0, mask_of(clock) - drift_allowance(clock));
}

uint64_t device_clock_horizon(const struct device_clock *clock) {
    return device_clock_span(clock, 0, mask_of(clock) / 4);
}
