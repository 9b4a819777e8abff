#include "layers/tracing/sampling.h"

#include "layers/tracing/work.h"

#define SHORT_NANOSECONDS 50000
#define SHORT_RUN 64 // So many short launches in a row prove a kernel short.
#define ONE_IN 64
#define HISTORY_BITS 10
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

// Of one kernel with one group size. A race, or another kernel in the same place, only changes
// which launches are timed.
struct history {
    _Atomic uint64_t key;
    _Atomic uint64_t short_in_a_row;
    _Atomic uint64_t most_items; // Of those launches.
};

static struct history histories[1 << HISTORY_BITS];

static uint64_t key_of(const struct work *launch) {
    uint64_t key = (uintptr_t)launch->kernel;
    for (size_t i = 0; i < 3; i++) {
        key = (key ^ key >> 32 ^ launch->group_size[i]) * GOLDEN_RATIO;
    }
    return key;
}

static struct history *history_at(uint64_t key) {
    return &histories[key >> (64 - HISTORY_BITS)];
}

static uint64_t items_of(const struct work *launch) {
    uint64_t items = 1;
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        items *= launch->global_size[i];
    }
    return items;
}

// By chance, since every 64th launch could keep step with a program's loop.
static bool is_drawn(void) {
    static _Thread_local uint64_t state;
    state = state * UINT64_C(6364136223846793005) + GOLDEN_RATIO;
    return (state >> 40) % ONE_IN == 0;
}

enum sampling sampling_choose(const struct work *launch) {
    uint64_t key = key_of(launch);
    const struct history *history = history_at(key);
    if (history->key != key || history->short_in_a_row < SHORT_RUN ||
        items_of(launch) > history->most_items) {
        return SAMPLING_OFF;
    }
    return is_drawn() ? SAMPLING_CHOSEN : SAMPLING_PASSED_OVER;
}

void sampling_note_duration(const struct work *launch, uint64_t nanoseconds) {
    uint64_t key = key_of(launch);
    struct history *history = history_at(key);
    if (history->key != key || nanoseconds >= SHORT_NANOSECONDS) {
        history->short_in_a_row = 0;
        history->most_items = 0;
        history->key = key;
    }
    if (nanoseconds < SHORT_NANOSECONDS) {
        if (items_of(launch) > history->most_items) {
            history->most_items = items_of(launch);
        }
        history->short_in_a_row++;
    }
}
