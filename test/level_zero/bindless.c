// Views of bindless images, below core. No kernel of the test driver's takes a handle, so the tests
// read through a view by copying from the driver's image for it.
#include "test/level_zero/fixture.h"

#include "adapters/backend/bindless.h"

#define WIDTH 5
#define HEIGHT 3
#define FIRST_WORD 16
#define WORD sizeof(uint32_t)

static const struct image_shape shape = {
    .type = UR_MEM_TYPE_IMAGE2D,
    .format = {UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32},
    .pixel_size = WORD,
    .extent = {WIDTH, HEIGHT, 1},
    .levels = 1,
    .is_bindless = true,
};

static ur_result_t view_words(size_t pitch, struct image_view *view) {
    const struct view_request request = {
        .shape = &shape,
        .memory = {.pointer = words + FIRST_WORD, .type = UR_USM_TYPE_HOST, .row_pitch = pitch},
        .sampler = &(struct view_sampler){0}};
    *view = (struct image_view){.device = devices[0], .is_sampled = true};
    return backend_view_create(context, &request, view);
}

static void check_rows(size_t pitch) {
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = i;
    }
    struct image_view view;
    struct backend_image *image = NULL;
    OK(view_words(pitch, &view));
    OK(backend_image_import(context, devices[0], &shape, (uintptr_t)view.state, false, &image));
    uint32_t seen[HEIGHT][WIDTH];
    struct image_copy copy = {.to = {.memory = {.pointer = seen, .row_pitch = sizeof seen[0]}},
                              .from = {.image = image},
                              .pixel_size = WORD,
                              .region = {WIDTH, HEIGHT, 1}};
    struct backend_queue *queue = new_queue(0);
    OK(submit(queue, &(struct command){.kind = COMMAND_IMAGE_COPY, .image_copy = &copy}, NULL,
              NULL));
    end_queue(queue);
    backend_image_destroy(image);
    backend_view_destroy(context, &view);
    for (size_t y = 0; y < HEIGHT; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            assert_int_equal(seen[y][x], FIRST_WORD + y * pitch / WORD + x);
        }
    }
}

UNIT_TEST(a_view_has_the_clients_pitch) {
    check_rows(64);
    check_rows(128);
    check_rows(512);
}

UNIT_TEST(a_driver_without_custom_pitches_takes_only_its_own) {
    counters->lacks_custom_pitches = true;
    size_t pitch = 512;
    struct image_view view;
    assert_int_equal(view_words(pitch, &view), UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
    assert_non_null(strstr(error_last()->message, "only 128"));
    OK(backend_bindless_pitch(context, devices[0], WIDTH * WORD, HEIGHT, WORD, &pitch));
    check_rows(pitch);
    counters->lacks_custom_pitches = false;
}

UNIT_TEST(a_driver_without_limits_for_pitches_has_no_images_in_usm) {
    counters->lacks_pitch_limits = true;
    struct bindless_limits limits = {0};
    OK(backend_bindless_limits(devices[0], &limits));
    counters->lacks_pitch_limits = false;
    assert_int_not_equal(limits.max_extent[BINDLESS_2D][0], 0);
    assert_int_equal(limits.max_extent[BINDLESS_1D_USM][0], 0);
    assert_int_equal(limits.max_extent[BINDLESS_2D_USM][0], 0);
}

UNIT_TEST(another_cards_usm_is_refused) {
    struct memory_block block = {.type = UR_USM_TYPE_DEVICE, .device = devices[1], .size = 1024};
    OK(backend_allocate(context, &block));
    const struct view_request request = {
        .shape = &shape, .memory = {block.pointer, block.type, block.device, .row_pitch = 128}};
    struct image_view view = {.device = devices[0]};
    assert_int_equal(backend_view_create(context, &request, &view), UR_RESULT_ERROR_INVALID_DEVICE);
    backend_free(context, &block);
}

// The driver refuses to destroy a context that still has an image.
UNIT_TEST(what_cannot_become_resident_is_destroyed) {
    counters->refuses_resident_images = true;
    struct backend_image *image = NULL;
    struct image_view view;
    assert_int_equal(backend_image_create(context, devices[0], &shape, &image),
                     UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_int_equal(view_words(128, &view), UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    counters->refuses_resident_images = false;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_view_has_the_clients_pitch),
        TEST(a_driver_without_custom_pitches_takes_only_its_own),
        TEST(a_driver_without_limits_for_pitches_has_no_images_in_usm),
        TEST(another_cards_usm_is_refused),
        TEST(what_cannot_become_resident_is_destroyed),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
