// Puts readings of a device's counter, which wraps within minutes, on clock_now()'s scale.
#ifndef YOKE_LEVEL_ZERO_TIMESTAMPS_H
#define YOKE_LEVEL_ZERO_TIMESTAMPS_H

#include <stdbool.h>
#include <stdint.h>

struct device_clock {
    double tick_nanoseconds;
    uint32_t valid_bits;
    // One moment on both clocks.
    uint64_t sample_time;
    uint64_t sample_ticks;
    uint64_t sample_count; // The ticks until then, by a counter that never wraps.
};

void device_clock_resample(struct device_clock *clock, uint64_t time, uint64_t ticks);

// The inverse of device_clock_time(), by the counter that never wraps. One tick has one count under
// all samples.
uint64_t device_clock_count(const struct device_clock *clock, uint64_t time);

// The ticks, and the nanoseconds, from one reading to a later one that is less than a full turn of
// the counter away.
uint64_t device_clock_ticks(const struct device_clock *clock, uint64_t from, uint64_t to);
uint64_t device_clock_span(const struct device_clock *clock, uint64_t from, uint64_t to);

// When the counter first showed `ticks` after the time `not_before`, however many turns lie between
// that and the sample. The clocks drift, so the result may precede `not_before` a little.
uint64_t device_clock_time(const struct device_clock *clock, uint64_t ticks, uint64_t not_before);

// Whether, allowing for drift, the counter shows no value twice between these two times.
bool device_clock_is_within_a_turn(const struct device_clock *clock, uint64_t from, uint64_t to);

// How close `not_before` must be to a reading for device_clock_time() to be right, with a margin.
uint64_t device_clock_horizon(const struct device_clock *clock);

#endif
