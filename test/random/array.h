// Words in USM or in a buffer, with what the model has for them, and the parts that commands use.
#ifndef YOKE_TEST_RANDOM_ARRAY_H
#define YOKE_TEST_RANDOM_ARRAY_H

#include "test/random/order.h"

enum {
    LARGE_WORDS = 1 << 20, // From 4 MiB on, a pageable copy may take another way.
    GROUP_SIZE = 8,        // Every count of words is a multiple of it.
};

enum array_kind {
    ARRAY_DEVICE_USM,
    ARRAY_HOST_USM,
    ARRAY_SHARED_USM,
    ARRAY_BUFFER,
    ARRAY_HOST_BUFFER,     // With USE_HOST_POINTER.
    ARRAY_THREADS_BUFFER,  // This thread's part of the setup's buffer.
    ARRAY_IMPORTED_BUFFER, // The driver's own.
};

struct array {
    enum array_kind kind;
    unsigned number; // No other array of the round has had it.
    size_t words;
    uint32_t device; // Of device and shared USM.
    uint32_t *usm;   // One of these two.
    ur_mem_handle_t buffer;
    uint32_t *model;
};

// Words of an array, and the window that a command reaches them through: a sub-buffer, the buffer,
// or all of the USM.
struct region {
    struct array *array;
    ur_mem_handle_t buffer; // A reference, or null for USM.
    size_t window_start;
    size_t window_words;
    size_t start; // In the array, like the window's.
    size_t count;
};

void array_create_all(struct round *round);
// Whatever work is pending.
void array_release(struct round *round, struct array *array);

// One that the device's kernels can use. The first array is always a buffer.
struct array *array_choose(struct round *round, uint32_t device);

// A count that suits any array.
size_t region_choose_count(struct round *round);
struct region region_choose(struct round *round, struct array *array, size_t count);
// Widens the region to its window, for a command that is given a whole buffer.
void region_widen(struct region *region);
void region_deinit(struct region *region);

static inline struct access region_access(const struct region *region, bool writes) {
    return (struct access){region->array->number, region->start, region->start + region->count,
                           writes};
}

// In bytes, from the start of the window.
static inline size_t region_offset(const struct region *region) {
    return (region->start - region->window_start) * WORD;
}

static inline uint32_t *region_model(const struct region *region) {
    return region->array->model + region->start;
}

#endif
