// Copies and fills of many rows: right to the byte, in a few driver calls.
#include "test/opencl/fixture.h"

#define SIZE 65536
#define MOST_CALLS 4

static unsigned char original[SIZE];
static unsigned char expected[SIZE];
static unsigned char found[SIZE];
static const unsigned char zeros[SIZE];

static void copy(void *to, const void *from) {
    assert_success(urEnqueueUSMMemcpy(fixture.queue, true, to, from, SIZE, 0, NULL, NULL));
}

static void finish(ur_event_handle_t event) {
    assert_success(urEventWait(1, &event));
    assert_success(urEventRelease(event));
    assert_in_range(watch.transfers + watch.launches, 0, MOST_CALLS);
}

static int set_up(void **state) {
    unsigned seed = 2;
    for (size_t i = 0; i < SIZE; i++) {
        original[i] = (unsigned char)rand_r(&seed);
    }
    *state = make_queue(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return 0;
}

static int tear_down(void **state) {
    assert_success(urQueueRelease(*state));
    return 0;
}

static void rows_are_copied_between_all_kinds_of_memory(void **state) {
    static const struct {
        size_t offset, to_pitch, from_pitch, width, height;
    } shapes[] = {
        {0, 128, 96, 64, 300}, {4, 44, 52, 40, 1000}, {3, 7, 9, 5, 5000},
        {0, 64, 64, 64, 900},  {1, 99, 77, 70, 3},
    };
    unsigned char *places[2][2] = {{allocate(SIZE), malloc(SIZE)}, {allocate(SIZE), malloc(SIZE)}};
    for (size_t i = 0; i < 4 * COUNT_OF(shapes); i++) {
        unsigned char *to = places[0][i & 1];
        unsigned char *from = places[1][i >> 1 & 1];
        size_t offset = shapes[i / 4].offset;
        size_t to_pitch = shapes[i / 4].to_pitch;
        size_t from_pitch = shapes[i / 4].from_pitch;
        copy(to, zeros);
        copy(from, original);
        memset(expected, 0, SIZE);
        for (size_t y = 0; y < shapes[i / 4].height; y++) {
            memcpy(expected + offset + y * to_pitch, original + y * from_pitch,
                   shapes[i / 4].width);
        }
        ur_event_handle_t event = NULL;
        watch.transfers = watch.launches = 0;
        assert_success(urEnqueueUSMMemcpy2D(*state, false, to + offset, to_pitch, from, from_pitch,
                                            shapes[i / 4].width, shapes[i / 4].height, 0, NULL,
                                            &event));
        finish(event);
        copy(found, to);
        assert_memory_equal(found, expected, SIZE);
    }
    for (int i = 0; i < 2; i++) {
        assert_success(urUSMFree(fixture.context, places[i][0]));
        free(places[i][1]);
    }
}

static void rows_are_filled_with_any_pattern(void **state) {
    enum {
        PITCH = 512,
        WIDTH = 384,
        HEIGHT = 100
    };
    static const size_t pattern_sizes[] = {1, 8, 128, 3, 192};
    unsigned char *memory = allocate(SIZE);
    for (size_t i = 0; i < 2 * COUNT_OF(pattern_sizes); i++) {
        size_t pattern_size = pattern_sizes[i / 2];
        size_t offset = i % 2;
        copy(memory, zeros);
        memset(expected, 0, SIZE);
        for (size_t k = 0; k < (size_t)WIDTH * HEIGHT; k++) {
            expected[offset + k / WIDTH * PITCH + k % WIDTH] = original[k % pattern_size];
        }
        ur_event_handle_t event = NULL;
        watch.transfers = watch.launches = 0;
        assert_success(urEnqueueUSMFill2D(*state, memory + offset, PITCH, pattern_size, original,
                                          WIDTH, HEIGHT, 0, NULL, &event));
        assert_success(urEventWait(1, &event));
        assert_success(urEventRelease(event));
        assert_in_range(watch.transfers + watch.launches, 0, HEIGHT / 4);
        copy(found, memory);
        assert_memory_equal(found, expected, SIZE);
    }
    assert_success(urUSMFree(fixture.context, memory));
}

static void slices_go_to_a_buffer_and_back(void **state) {
    const ur_rect_region_t region = {10, 20, 30};
    const ur_rect_offset_t origin = {0, 0, 0};
    enum {
        ROW = 12,
        SLICE = 300,
        BUFFER_ROW = 16,
        BUFFER_SLICE = 512
    };
    ur_mem_handle_t buffer = NULL;
    assert_success(urMemBufferCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, SIZE, NULL, &buffer));
    memset(expected, 0, SIZE);
    memset(found, 0, SIZE);
    for (size_t row = 0; row < region.height * region.depth; row++) {
        size_t offset = row / region.height * SLICE + row % region.height * ROW;
        memcpy(expected + offset, original + offset, region.width);
    }
    ur_event_handle_t event = NULL;
    watch.transfers = watch.launches = 0;
    assert_success(urEnqueueMemBufferWriteRect(*state, buffer, false, origin, origin, region,
                                               BUFFER_ROW, BUFFER_SLICE, ROW, SLICE, original, 0,
                                               NULL, &event));
    finish(event);
    assert_success(urEnqueueMemBufferReadRect(*state, buffer, false, origin, origin, region,
                                              BUFFER_ROW, BUFFER_SLICE, ROW, SLICE, found, 0, NULL,
                                              &event));
    finish(event);
    assert_memory_equal(found, expected, SIZE);
    assert_success(urMemRelease(buffer));
}

int run_rectangle_tests(void) {
    const struct CMUnitTest rectangles[] = {
        cmocka_unit_test(rows_are_copied_between_all_kinds_of_memory),
        cmocka_unit_test(rows_are_filled_with_any_pattern),
        cmocka_unit_test(slices_go_to_a_buffer_and_back),
    };
    return cmocka_run_group_tests(rectangles, set_up, tear_down);
}
