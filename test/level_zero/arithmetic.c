// The backend's sums, which need no driver: wrapping clocks, cooperative counts and large copies.
#include "test/unit/harness.h"

#include "adapters/level_zero/copy_parts.h"
#include "adapters/level_zero/occupancy.h"
#include "adapters/level_zero/timestamps.h"

#define SECOND UINT64_C(1000000000)
#define KIB ((size_t)1024)
#define GIB (KIB * KIB * KIB)

// 32 bits of 80 ns turn every 344 seconds. The sample has further bits, as a global counter does.
static const struct device_clock gpu_clock = {.tick_nanoseconds = 80,
                                              .valid_bits = 32,
                                              .sample_time = 200000 * SECOND,
                                              .sample_ticks = 0x7fffffff0};

static uint64_t ticks_at(uint64_t time) {
    return (gpu_clock.sample_ticks + (uint64_t)((int64_t)(time - gpu_clock.sample_time) / 80)) &
           UINT32_MAX;
}

UNIT_TEST(a_span_crosses_the_wrap) {
    assert_int_equal(device_clock_span(&gpu_clock, 0xffffffc0, 61), 10000);
    assert_int_equal(device_clock_span(&gpu_clock, 7, 7), 0);
}

UNIT_TEST(a_reading_is_placed_in_its_own_turn) {
    // From a day before the sample to a day after, for work that ended up to 290 seconds late.
    for (int64_t seconds = -86400; seconds <= 86400; seconds += 97) {
        uint64_t time = gpu_clock.sample_time + (uint64_t)seconds * SECOND;
        assert_int_equal(device_clock_time(&gpu_clock, ticks_at(time), time), time);
        assert_int_equal(device_clock_time(&gpu_clock, ticks_at(time), time - 290 * SECOND), time);
    }
}

UNIT_TEST(drift_does_not_cost_a_turn) {
    uint64_t time = gpu_clock.sample_time - 3600 * SECOND;
    assert_int_equal(device_clock_time(&gpu_clock, ticks_at(time), time + SECOND), time);
}

UNIT_TEST(a_tick_keeps_its_count_under_a_new_sample_that_is_off) {
    struct device_clock clock = gpu_clock;
    uint64_t time = clock.sample_time + 400 * SECOND;
    device_clock_resample(&clock, clock.sample_time, clock.sample_ticks);
    uint64_t count = device_clock_count(&clock, device_clock_time(&clock, ticks_at(time), time));
    device_clock_resample(&clock, time + SECOND + 21013, ticks_at(time + SECOND));
    uint64_t moved = device_clock_time(&clock, ticks_at(time), time);
    assert_int_equal(moved, time + 21013);
    assert_int_equal(device_clock_count(&clock, moved), count);
}

UNIT_TEST(a_full_width_counter_with_a_fractional_tick) {
    const struct device_clock clock = {1e9 / 19200000, 64, 50 * SECOND, UINT64_MAX - 9599999, 0};
    assert_int_equal(device_clock_time(&clock, 9600000, 50 * SECOND), 51 * SECOND);
    assert_int_equal(device_clock_span(&clock, UINT64_MAX, 191), 10000);
    assert_true(device_clock_horizon(&clock) > 86400 * SECOND);
}

// 32 subslices, each with room for 16 groups of 8 threads.
static const struct occupancy gpu = {.subslices = 32,
                                     .subslice_threads = 128,
                                     .subslice_local_bytes = 64 * KIB,
                                     .group_threads = 8,
                                     .driver_count = 512};

UNIT_TEST(the_count_falls_once_local_memory_is_the_limit) {
    assert_int_equal(occupancy_groups(&gpu, 0), 512);
    assert_int_equal(occupancy_groups(&gpu, 4 * KIB), 512);
    assert_int_equal(occupancy_groups(&gpu, 4 * KIB + 1), 256);
    assert_int_equal(occupancy_groups(&gpu, 64 * KIB), 32);
    assert_int_equal(occupancy_groups(&gpu, 64 * KIB + 1), 0);
    assert_int_equal(occupancy_groups(&gpu, SIZE_MAX), 0);
}

UNIT_TEST(fixed_local_memory_is_counted_once) {
    struct occupancy fixed = gpu;
    fixed.fixed_local_bytes = 12 * KIB;
    fixed.driver_count = 128;
    assert_int_equal(occupancy_groups(&fixed, 4 * KIB), 128);
    assert_int_equal(occupancy_groups(&fixed, 5 * KIB), 64);
    assert_int_equal(occupancy_groups(&fixed, 53 * KIB), 0);
}

UNIT_TEST(the_count_keeps_to_the_drivers_share_of_the_device) {
    struct occupancy quarter = gpu;
    quarter.driver_count = 128;
    assert_int_equal(occupancy_groups(&quarter, 32 * KIB), 16);
    quarter.driver_count = 0;
    assert_int_equal(occupancy_groups(&quarter, 1), 0);
}

UNIT_TEST(the_count_never_rises_and_always_fits) {
    struct occupancy odd = gpu;
    odd.subslice_local_bytes = 96 * KIB;
    odd.fixed_local_bytes = 100;
    uint32_t before = odd.driver_count;
    for (size_t bytes = 0; bytes <= 96 * KIB - 100; bytes += 61) {
        uint32_t count = occupancy_groups(&odd, bytes);
        assert_in_range(count, 1, before);
        assert_true(count <= odd.subslices * (96 * KIB / (bytes + 100)));
        before = count;
    }
}

static struct copy copy_of(size_t width, size_t height, size_t depth, size_t row_pitch,
                           size_t slice_pitch) {
    return (struct copy){
        .to = {.pointer = (void *)4096, .row_pitch = row_pitch, .slice_pitch = slice_pitch},
        .from = {.pointer = (void *)8192, .row_pitch = width, .slice_pitch = width * height},
        .width = width,
        .height = height,
        .depth = depth};
}

// Checks that the parts cover each row once, and gives their number.
static size_t count_parts(struct copy whole) {
    size_t parts = 0;
    size_t rows = 0;
    size_t rows_done = 0;
    for (bool more = true; more; parts++) {
        struct copy part;
        more = copy_next_part(&whole, &rows_done, &part);
        assert_int_equal((uintptr_t)part.to.pointer,
                         4096 + rows / whole.height * whole.to.slice_pitch +
                             rows % whole.height * whole.to.row_pitch);
        assert_int_equal((uintptr_t)part.from.pointer, 8192 + rows * whole.width);
        size_t gaps =
            (part.depth - 1) * part.to.slice_pitch + (part.height - 1) * part.to.row_pitch;
        assert_true(gaps == 0 || gaps + part.width <= UINT32_MAX);
        rows += part.width / whole.width * part.height * part.depth;
    }
    assert_int_equal(rows, whole.height * whole.depth);
    return parts;
}

UNIT_TEST(copies_are_cut_only_past_32_bits) {
    assert_int_equal(count_parts(copy_of(100, 7, 3, 128, 1000)), 1);
    assert_int_equal(count_parts(copy_of(GIB, 8, 2, GIB, 8 * GIB)), 1);
    assert_int_equal(count_parts(copy_of(100, 7, 3, 128, 4 * GIB)), 3);
    assert_int_equal(count_parts(copy_of(100, 7, 2, GIB, 8 * GIB)), 6);
    assert_int_equal(count_parts(copy_of(100, 3, 1, 4 * GIB, 0)), 3);
    assert_int_equal(count_parts(copy_of(5 * GIB, 2, 1, 6 * GIB, 0)), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_crosses_the_wrap),
        cmocka_unit_test(a_reading_is_placed_in_its_own_turn),
        cmocka_unit_test(drift_does_not_cost_a_turn),
        cmocka_unit_test(a_tick_keeps_its_count_under_a_new_sample_that_is_off),
        cmocka_unit_test(a_full_width_counter_with_a_fractional_tick),
        cmocka_unit_test(the_count_falls_once_local_memory_is_the_limit),
        cmocka_unit_test(fixed_local_memory_is_counted_once),
        cmocka_unit_test(the_count_keeps_to_the_drivers_share_of_the_device),
        cmocka_unit_test(the_count_never_rises_and_always_fits),
        cmocka_unit_test(copies_are_cut_only_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
