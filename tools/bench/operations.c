#include "tools/bench/operations.h"

#include "tools/bench/together.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    STEP = 3,
    COUNTER_SPACING = 32, // A cache line to each.
    COUNTERS_SIZE = STREAM_COUNT * COUNTER_SPACING * sizeof(uint32_t),
    // Every pattern size divides it.
    FILL_UNIT = 3 * 128,
    // Long enough for the spinning threads of the last implementation to go to sleep.
    SETTLING_MICROSECONDS = 20000,
};

static double seconds_each(const struct trial *trial, uint64_t start) {
    return (double)(clock_now() - start) * 1e-9 / (double)trial->operation->repetitions;
}

ur_result_t trial_fail_check(const char *what) {
    return fail(UR_RESULT_ERROR_UNKNOWN, "wrong result: %s", what);
}

static ur_result_t read_back(struct trial *trial, int which, size_t size) {
    struct implementation *implementation = trial->implementation;
    memset(trial->host_memory, 0xEE, size);
    return implementation->copy(implementation, trial->host_memory, trial->device_memory[which],
                                size);
}

static ur_result_t launch_many(struct trial *trial, int stream, enum launch_mode mode,
                               size_t count) {
    struct implementation *implementation = trial->implementation;
    size_t index = (size_t)stream % STREAM_COUNT;
    uint32_t *counter = (uint32_t *)trial->device_memory[0] + index * COUNTER_SPACING;
    for (size_t i = 0; i < count; i++) {
        TRY(implementation->launch(implementation, stream, mode, counter, STEP));
    }
    trial->expected[index] += (uint32_t)(STEP * count);
    return UR_RESULT_SUCCESS;
}

static ur_result_t check_counters(struct trial *trial) {
    for (int stream = 0; stream <= CHAIN_STREAM; stream++) {
        TRY(trial->implementation->finish(trial->implementation, stream));
    }
    TRY(read_back(trial, 0, COUNTERS_SIZE));
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        if (((uint32_t *)trial->host_memory)[i * COUNTER_SPACING] != trial->expected[i]) {
            return trial_fail_check("not every launch ran once, and in order");
        }
    }
    return UR_RESULT_SUCCESS;
}

// Too few launches to fill the driver's queue, and no wait: the time is the host's alone, and a
// slow device cannot hide it.
static ur_result_t time_launches(struct trial *trial, double *seconds) {
    enum launch_mode mode = (enum launch_mode)trial->operation->variant;
    uint64_t start = clock_now();
    TRY(launch_many(trial, mode == LAUNCH_CHAINED ? CHAIN_STREAM : 0, mode,
                    trial->operation->repetitions));
    *seconds = seconds_each(trial, start);
    return check_counters(trial);
}

static ur_result_t time_launch_and_wait(struct trial *trial, double *seconds) {
    uint64_t start = clock_now();
    for (size_t i = 0; i < trial->operation->repetitions; i++) {
        TRY(launch_many(trial, 0, LAUNCH_BARE, 1));
        TRY(trial->implementation->finish(trial->implementation, 0));
    }
    *seconds = seconds_each(trial, start);
    return check_counters(trial);
}

// Until the device has finished, which is most of a run's time.
static ur_result_t time_command_buffer(struct trial *trial, double *seconds) {
    struct implementation *implementation = trial->implementation;
    if (trial->turns == 1) {
        TRY(implementation->record(implementation, trial->device_memory[0], STEP));
    }
    uint64_t start = clock_now();
    for (size_t i = 0; i < trial->operation->repetitions; i++) {
        TRY(implementation->replay(implementation));
        trial->expected[0] += STEP * RECORDED_LAUNCHES;
    }
    TRY(implementation->finish(implementation, 0));
    *seconds = seconds_each(trial, start);
    return check_counters(trial);
}

static ur_result_t launch_on_thread(void *data, size_t stream) {
    struct trial *trial = data;
    if (trial->implementation->enter_thread) {
        TRY(trial->implementation->enter_thread(trial->implementation));
    }
    return launch_many(trial, (int)stream, LAUNCH_BARE, trial->operation->repetitions);
}

static ur_result_t time_threads(struct trial *trial, double *seconds) {
    TRY(together_run(STREAM_COUNT, launch_on_thread, trial, seconds));
    *seconds /= (double)(STREAM_COUNT * trial->operation->repetitions);
    return check_counters(trial);
}

static ur_result_t allocate_and_free(struct trial *trial, bool launches, double *seconds) {
    struct implementation *implementation = trial->implementation;
    ur_usm_type_t type = (ur_usm_type_t)trial->operation->variant;
    uint64_t start = clock_now();
    for (size_t i = 0; i < trial->operation->repetitions; i++) {
        void *memory = NULL;
        TRY(implementation->allocate(implementation, type, trial->operation->size, &memory));
        if (!memory) {
            return trial_fail_check("an allocation is null");
        }
        if (launches) {
            TRY(launch_many(trial, 0, LAUNCH_BARE, 1));
        }
        TRY(implementation->free(implementation, type, memory));
    }
    *seconds = seconds_each(trial, start);
    return check_counters(trial);
}

static ur_result_t time_allocation(struct trial *trial, double *seconds) {
    return allocate_and_free(trial, false, seconds);
}

static ur_result_t time_allocation_with_work(struct trial *trial, double *seconds) {
    return allocate_and_free(trial, true, seconds);
}

static uint32_t word_for(const struct trial *trial, size_t index) {
    return (uint32_t)index * 2654435761U + trial->turns;
}

static ur_result_t copy_repeatedly(struct trial *trial, void *to, const void *from, bool is_timed,
                                   double *seconds) {
    uint64_t start = clock_now();
    for (size_t i = 0; i < (is_timed ? trial->operation->repetitions : 1); i++) {
        TRY(trial->implementation->copy(trial->implementation, to, from, trial->size));
    }
    *seconds = is_timed ? seconds_each(trial, start) : *seconds;
    return UR_RESULT_SUCCESS;
}

ur_result_t trial_time_copy(struct trial *trial, double *seconds) {
    bool times_upload = trial->operation->variant == UR_USM_TYPE_DEVICE;
    uint32_t *words = (uint32_t *)trial->host_memory;
    size_t count = trial->size / sizeof *words;
    for (size_t i = 0; i < count; i++) {
        words[i] = word_for(trial, i);
    }
    TRY(copy_repeatedly(trial, trial->device_memory[0], words, times_upload, seconds));
    memset(words, 0, trial->size);
    TRY(copy_repeatedly(trial, words, trial->device_memory[0], !times_upload, seconds));
    uint32_t difference = 0;
    for (size_t i = 0; i < count; i++) {
        difference |= words[i] ^ word_for(trial, i);
    }
    return difference == 0 ? UR_RESULT_SUCCESS : trial_fail_check("a copy changed the bytes");
}

ur_result_t trial_time_fill(struct trial *trial, double *seconds) {
    struct implementation *implementation = trial->implementation;
    size_t period =
        implementation->widest_pattern ? implementation->widest_pattern : trial->operation->variant;
    size_t size = trial->size - trial->size % FILL_UNIT;
    unsigned char pattern[FILL_UNIT];
    for (size_t i = 0; i < sizeof pattern; i++) {
        pattern[i] = (unsigned char)(i + trial->turns);
    }
    uint64_t start = clock_now();
    for (size_t i = 0; i < trial->operation->repetitions; i++) {
        TRY(implementation->fill(implementation, trial->device_memory[0], pattern, period, size));
    }
    TRY(implementation->finish(implementation, 0));
    *seconds = seconds_each(trial, start);

    TRY(read_back(trial, 0, size));
    const unsigned char *bytes = trial->host_memory;
    bool is_right =
        memcmp(bytes, pattern, period) == 0 && memcmp(bytes, bytes + period, size - period) == 0;
    return is_right ? UR_RESULT_SUCCESS
                    : trial_fail_check("a fill left other bytes than its pattern");
}

static ur_result_t run_saxpy(struct trial *trial, size_t repetitions) {
    struct implementation *implementation = trial->implementation;
    for (size_t i = 0; i < repetitions; i++) {
        TRY(implementation->saxpy(implementation, trial->size / sizeof(float), 2,
                                  trial->device_memory[1], trial->device_memory[0]));
    }
    return implementation->finish(implementation, 0);
}

// Small whole numbers, so that the sums are exact.
static ur_result_t time_saxpy(struct trial *trial, double *seconds) {
    float *values = (float *)trial->host_memory;
    size_t count = trial->size / sizeof *values;
    if (trial->turns == 1) {
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)(i % 8);
        }
        TRY(trial->implementation->copy(trial->implementation, trial->device_memory[1], values,
                                        trial->size));
    }
    usleep(SETTLING_MICROSECONDS);
    TRY(run_saxpy(trial, 1));
    uint64_t start = clock_now();
    TRY(run_saxpy(trial, trial->operation->repetitions));
    *seconds = seconds_each(trial, start);

    TRY(read_back(trial, 0, trial->size));
    size_t factor = 2 * (trial->operation->repetitions + 1) * trial->turns;
    bool is_right = true;
    for (size_t i = 0; i < count; i++) {
        is_right &= values[i] == (float)(factor * (i % 8));
    }
    return is_right ? UR_RESULT_SUCCESS : trial_fail_check("SAXPY");
}

const struct operation operations[] = {
    {"launch", time_launches, 400, COUNTERS_SIZE, LAUNCH_BARE, 0},
    {"launch carrying its arguments", time_launches, 400, COUNTERS_SIZE, LAUNCH_CARRYING, 0},
    {"launch with an event", time_launches, 400, COUNTERS_SIZE, LAUNCH_WITH_EVENT, 0},
    {"launch chained by events", time_launches, 400, COUNTERS_SIZE, LAUNCH_CHAINED, 0},
    {"launch and wait", time_launch_and_wait, 200, COUNTERS_SIZE, 0, 0},
    {"launch from 8 threads", time_threads, 400, COUNTERS_SIZE, 0, 0},
    {"command buffer of 100 launches", time_command_buffer, 20, COUNTERS_SIZE, 0, 0},
    {"allocate 4 KiB", time_allocation, 200, 4 * KIB, UR_USM_TYPE_DEVICE, 0},
    {"allocate 64 MiB", time_allocation, 20, 64 * MIB, UR_USM_TYPE_DEVICE, 0},
    {"allocate 1 MiB on the host", time_allocation, 20, MIB, UR_USM_TYPE_HOST, 0},
    {"allocate 64 MiB and launch", time_allocation_with_work, 50, 64 * MIB, UR_USM_TYPE_DEVICE, 0},
    {"copy 64 B to the device", trial_time_copy, 200, 64, UR_USM_TYPE_DEVICE, 0},
    {"copy 64 B to the host", trial_time_copy, 200, 64, UR_USM_TYPE_HOST, 0},
    {"copy 64 KiB to the device", trial_time_copy, 100, 64 * KIB, UR_USM_TYPE_DEVICE, 1},
    {"copy 64 KiB to the host", trial_time_copy, 100, 64 * KIB, UR_USM_TYPE_HOST, 1},
    {"copy bulk to the device", trial_time_copy, 1, 0, UR_USM_TYPE_DEVICE, 1},
    {"copy bulk to the host", trial_time_copy, 1, 0, UR_USM_TYPE_HOST, 1},
    {"fill with 4 B", trial_time_fill, 4, 0, 4, 1},
    {"fill with 8 B", trial_time_fill, 4, 0, 8, 1},
    {"fill with 24 B", trial_time_fill, 4, 0, 24, 1},
    {"fill with 128 B", trial_time_fill, 4, 0, 128, 1},
    {"saxpy", time_saxpy, 10, 0, 0, 3},
};

const size_t operation_count = COUNT_OF(operations);

bool trial_is_possible(const struct operation *operation,
                       const struct implementation *implementation) {
    if (operation->take_turn == time_command_buffer) {
        return implementation->record != NULL;
    }
    if (operation->take_turn == time_launches && operation->variant == LAUNCH_CARRYING) {
        return implementation->carries_arguments;
    }
    return operation->take_turn == time_saxpy ? implementation->saxpy != NULL
                                              : implementation->launch != NULL;
}

ur_result_t trial_prepare(struct trial *trial) {
    const struct operation *operation = trial->operation;
    struct implementation *implementation = trial->implementation;
    bool allocates = operation->take_turn == time_allocation ||
                     operation->take_turn == time_allocation_with_work;
    trial->size = allocates ? COUNTERS_SIZE : operation->size ? operation->size : trial->bulk_size;
    trial->host_memory = calloc(1, trial->size);
    if (!trial->host_memory) {
        return fail_out_of_memory();
    }
    for (int i = 0; i < (operation->take_turn == time_saxpy ? 2 : 1); i++) {
        TRY(implementation->allocate(implementation, UR_USM_TYPE_DEVICE, trial->size,
                                     &trial->device_memory[i]));
    }
    return implementation->copy(implementation, trial->device_memory[0], trial->host_memory,
                                trial->size);
}

ur_result_t trial_take_turn(void *state, double *seconds) {
    struct trial *trial = state;
    trial->turns++;
    ur_result_t result = trial->operation->take_turn(trial, seconds);
    return result == UR_RESULT_SUCCESS
               ? result
               : fail(result, "%s: %s", trial->implementation->name, error_last()->message);
}

void trial_deinit(struct trial *trial) {
    for (size_t i = 0; i < COUNT_OF(trial->device_memory) && trial->device_memory[i]; i++) {
        trial->implementation->free(trial->implementation, UR_USM_TYPE_DEVICE,
                                    trial->device_memory[i]);
    }
    free(trial->host_memory);
}
