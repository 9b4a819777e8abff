// Copies and fills at the sizes and addresses where a backend changes its method.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>

#define MARGIN 64

static void copy(ur_queue_handle_t queue, void *to, const void *from, size_t size) {
    OK(urEnqueueUSMMemcpy(queue, false, to, from, size, NO_EVENTS));
}

// In pieces too small for any backend to stage, so that two faults cannot cancel each other.
static void copy_plainly(uint8_t *to, const uint8_t *from, size_t size) {
    for (size_t done = 0; done < size; done += MIB / 2) {
        copy(fixture.queue, to + done, from + done, size_min(MIB / 2, size - done));
    }
    OK(urQueueFinish(fixture.queue));
}

TEST(large_pageable_rectangles_move_just_their_bytes) {
    static const ur_rect_region_t regions[] = {
        {3001, 1500, 1}, {MIB + 7, 5, 1}, {999, 700, 7}, {40, 30, 3600}};
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        ur_rect_region_t region = regions[i];
        describe_case("%zu by %zu by %zu", (size_t)region.width, (size_t)region.height,
                      (size_t)region.depth);
        size_t near_row = region.width + 3;
        size_t far_row = region.width + 8;
        size_t near_slice = near_row * (region.height + 2);
        size_t far_slice = far_row * (region.height + 1);
        size_t near_size = near_slice * region.depth;
        size_t far_size = far_slice * region.depth;
        uint8_t *source = random_bytes(near_size);
        uint8_t *far_model = scratch(far_size);
        uint8_t *near_model = scratch(near_size);
        ur_mem_handle_t buffer = new_buffer(far_model, far_size);
        for (size_t row = 0; row < region.height * region.depth; row++) {
            size_t near = row / region.height * near_slice + row % region.height * near_row + 1;
            size_t far = row / region.height * far_slice + row % region.height * far_row + 4;
            memcpy(far_model + far, source + near, region.width);
            memcpy(near_model + near, source + near, region.width);
        }
        const ur_rect_offset_t near_start = {1, 0, 0};
        const ur_rect_offset_t far_start = {4, 0, 0};
        OK(urEnqueueMemBufferWriteRect(fixture.queue, buffer, true, far_start, near_start, region,
                                       far_row, far_slice, near_row, near_slice, source,
                                       NO_EVENTS));
        SAME_BYTES(read_buffer(buffer, far_size), far_model, far_size);
        uint8_t *found = scratch(near_size);
        OK(urEnqueueMemBufferReadRect(fixture.queue, buffer, true, far_start, near_start, region,
                                      far_row, far_slice, near_row, near_slice, found, NO_EVENTS));
        SAME_BYTES(found, near_model, near_size);
    }
}

TEST(pageable_copies_move_just_their_bytes) {
    static const size_t sizes[] = {4 * MIB - 1, 4 * MIB, 4 * MIB + 1, 8 * MIB + 1, 17 * MIB - 3};
    const size_t most = 17 * MIB + MARGIN;
    uint8_t *source = random_bytes(most);
    uint8_t *model = scratch(most);
    uint8_t *found = scratch(most);
    uint8_t *memory = new_usm(UR_USM_TYPE_DEVICE, model, most);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        size_t near = 1 + random_below(MARGIN / 2);
        size_t far = 1 + random_below(MARGIN / 2);
        describe_case("%zu bytes, at %zu on the host and %zu on the device", size, near, far);
        copy(fixture.queue, memory + far, source + near, size);
        memcpy(model + far, source + near, size);
        copy_plainly(found, memory, size + MARGIN);
        SAME_BYTES(found, model, size + MARGIN);

        memset(found, 0, size + MARGIN);
        copy(fixture.queue, found + near, memory + far, size);
        OK(urQueueFinish(fixture.queue));
        SAME_BYTES(found + near, source + near, size);
        SAME_BYTES(found, scratch(near), near);
        SAME_BYTES(found + near + size, scratch(MARGIN), MARGIN - near);
    }
}

TEST(pageable_copies_keep_their_place_among_kernels) {
    const size_t count = 5 * MIB / WORD;
    uint32_t *words = new_words(count);
    uint32_t *zeros = scratch(count * WORD);
    uint32_t *found = scratch(count * WORD);
    store_slowly(fixture.queue, POINTER(words), 5);
    copy(fixture.queue, found, words, count * WORD);
    store_slowly(fixture.queue, POINTER(words), 6);
    copy(fixture.queue, words, zeros, count * WORD);
    run(KERNEL("add", POINTER(words + count - 1), U32(7)), 1, 0);
    DATA_IS(download_word(words), 0);
    DATA_IS(download_word(words + count - 1), 7);
    DATA_IS(found[0], 5);

    ur_event_handle_t store = store_slowly(fixture.queue, POINTER(words), 8);
    OK(urEnqueueUSMMemcpy(new_queue(IN_ORDER), true, found, words, count * WORD, 1, &store, NULL));
    DATA_IS(found[0], 8);
}

struct copier {
    ur_queue_handle_t queue;
    uint8_t *memory;
    const uint8_t *source;
    uint8_t *found;
    bool is_right;
};

#define ROUND_TRIPS 4
#define TRIP_BYTES (5 * MIB)

static void *make_round_trips(void *argument) {
    struct copier *copier = argument;
    for (size_t trip = 0; trip < ROUND_TRIPS && copier->is_right; trip++) {
        const uint8_t *source = copier->source + trip;
        copier->is_right = !urEnqueueUSMMemcpy(copier->queue, false, copier->memory, source,
                                               TRIP_BYTES, NO_EVENTS) &&
                           !urEnqueueUSMMemcpy(copier->queue, true, copier->found, copier->memory,
                                               TRIP_BYTES, NO_EVENTS) &&
                           (memcmp(copier->found, source, TRIP_BYTES) == 0 || excuse_wrong_data());
    }
    return NULL;
}

TEST(two_threads_copy_at_once) {
    struct copier copiers[2];
    for (size_t i = 0; i < COUNT_OF(copiers); i++) {
        copiers[i] =
            (struct copier){new_queue(IN_ORDER), new_usm(UR_USM_TYPE_DEVICE, NULL, TRIP_BYTES),
                            random_bytes(TRIP_BYTES + ROUND_TRIPS), scratch(TRIP_BYTES), true};
    }
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, make_round_trips, &copiers[1]), 0);
    make_round_trips(&copiers[0]);
    pthread_join(other, NULL);
    assert_true(copiers[0].is_right && copiers[1].is_right);
}

// The pitch is odd, so 16 rows start at every alignment.
static void check_rows(size_t period, size_t repeats, size_t height) {
    describe_case("%zu rows of %zu times %zu bytes", height, repeats, period);
    size_t width = period * repeats;
    size_t pitch = width + 1 + width % 2;
    size_t size = pitch * height + MARGIN;
    size_t start = 1 + random_below(MARGIN / 2);
    uint8_t *pattern = random_bytes(period);
    uint8_t *model = random_bytes(size);
    uint8_t *memory = new_usm(UR_USM_TYPE_DEVICE, model, size);
    for (size_t i = 0; i < repeats * height; i++) {
        memcpy(model + start + i / repeats * pitch + i % repeats * period, pattern, period);
    }
    OK(urEnqueueUSMFill2D(fixture.queue, memory + start, pitch, period, pattern, width, height,
                          NO_EVENTS));
    SAME_BYTES(download(memory, size), model, size);
}

YOKE_TEST(fills_with_every_period_at_every_alignment) {
    for (size_t period = 2; period <= 129; period++) {
        check_rows(period, period % 2 ? 1 : 3, 16);
        check_rows(period, 1 + random_below(70000 / period), 1);
    }
}

YOKE_TEST(fills_long_rows_and_many_rows) {
    check_rows(127, 30011, 1);
    check_rows(24, 3001, 17);
    check_rows(3, 7, 65535 + 70);
}
