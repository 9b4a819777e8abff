// Images and samplers. Kernels that take them are in samplers.c and in test/clients.
#include "test/conformance/fixture/fixture.h"

static const ur_image_format_t words = {UR_IMAGE_CHANNEL_ORDER_RGBA,
                                        UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
static const ur_rect_offset_t corner = {0, 0, 0};

static const struct shape {
    ur_mem_type_t type;
    ur_rect_region_t size;
} shapes[] = {
    {UR_MEM_TYPE_IMAGE2D, {13, 7, 1}},      {UR_MEM_TYPE_IMAGE1D, {37, 1, 1}},
    {UR_MEM_TYPE_IMAGE3D, {9, 6, 5}},       {UR_MEM_TYPE_IMAGE1D_ARRAY, {11, 4, 1}},
    {UR_MEM_TYPE_IMAGE2D_ARRAY, {8, 5, 4}},
};

#define FOR_EACH_SHAPE(name)                                                                       \
    for (const struct shape *(name) = shapes; (name) < shapes + COUNT_OF(shapes); (name)++)        \
        if (describe_case("image type %d", (name)->type), true)

static size_t bytes_of(ur_rect_region_t size) {
    return size.width * size.height * size.depth * WORD;
}

static ur_image_desc_t describe(const struct shape *shape) {
    bool is_row_array = shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY;
    return (ur_image_desc_t){.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                             .type = shape->type,
                             .width = shape->size.width,
                             .height = is_row_array ? 1 : shape->size.height,
                             .depth = shape->size.depth,
                             .arraySize = is_row_array ? shape->size.height : shape->size.depth};
}

static ur_mem_handle_t new_image(ur_context_handle_t context, const struct shape *shape,
                                 void *pixels) {
    REQUIRE(IMAGE_SUPPORT);
    ur_image_desc_t description = describe(shape);
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    OK(urMemImageCreate(context,
                        UR_MEM_FLAG_READ_WRITE | (pixels ? UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER : 0),
                        &words, &description, pixels, image));
    return *image;
}

static void check_pixels(ur_queue_handle_t queue, ur_mem_handle_t image, const struct shape *shape,
                         const void *expected) {
    void *pixels = scratch(bytes_of(shape->size));
    OK(urEnqueueMemImageRead(queue, image, true, corner, shape->size, 0, 0, pixels, NO_EVENTS));
    SAME_BYTES(pixels, expected, bytes_of(shape->size));
}

// All but the first pixel, in each dimension that has several.
static ur_rect_offset_t inset(const struct shape *shape, ur_rect_region_t *region) {
    ur_rect_offset_t origin = {1, shape->size.height > 1, shape->size.depth > 1};
    *region = (ur_rect_region_t){shape->size.width - origin.x, shape->size.height - origin.y,
                                 shape->size.depth - origin.z};
    return origin;
}

static void paste(uint8_t *model, const struct shape *shape, const uint8_t *from, size_t row_pitch,
                  size_t slice_pitch) {
    ur_rect_region_t region;
    ur_rect_offset_t at = inset(shape, &region);
    for (size_t z = 0; z < region.depth; z++) {
        for (size_t y = 0; y < region.height; y++) {
            size_t row = (at.z + z) * shape->size.height + at.y + y;
            memcpy(model + (row * shape->size.width + at.x) * WORD,
                   from + z * slice_pitch + y * row_pitch, region.width * WORD);
        }
    }
}

TEST(pitched_window) {
    FOR_EACH_SHAPE(shape) {
        uint8_t *model = random_bytes(bytes_of(shape->size));
        ur_mem_handle_t image = new_image(fixture.context, shape, model);
        ur_rect_region_t region;
        ur_rect_offset_t origin = inset(shape, &region);
        size_t row = (region.width + 3) * WORD;
        size_t slice = row * region.height + 2 * WORD;
        size_t given = shape->type == UR_MEM_TYPE_IMAGE1D_ARRAY ? row
                       : region.depth > 1                       ? slice
                                                                : 0;
        uint8_t *window = random_bytes(slice * region.depth);
        OK(urEnqueueMemImageWrite(fixture.queue, image, false, origin, region, row, given, window,
                                  NO_EVENTS));
        OK(urQueueFinish(fixture.queue));
        paste(model, shape, window, row, slice);
        check_pixels(fixture.queue, image, shape, model);

        uint8_t *back = copy_of(window, slice * region.depth);
        for (size_t i = 0; i < region.height * region.depth; i++) {
            memset(back + i / region.height * slice + i % region.height * row, 0,
                   region.width * WORD);
        }
        OK(urEnqueueMemImageRead(fixture.queue, image, true, origin, region, row, given, back,
                                 NO_EVENTS));
        SAME_BYTES(back, window, slice * region.depth);
    }
}

TEST(copy_outlives_its_source) {
    FOR_EACH_SHAPE(shape) {
        uint8_t *source = random_bytes(bytes_of(shape->size));
        uint8_t *model = random_bytes(bytes_of(shape->size));
        ur_mem_handle_t from = new_image(fixture.context, shape, source);
        ur_mem_handle_t to = new_image(fixture.context, shape, model);
        ur_rect_region_t region;
        ur_rect_offset_t origin = inset(shape, &region);
        OK(urEnqueueMemImageCopy(fixture.queue, from, to, corner, origin, region, NO_EVENTS));
        OK(urMemRelease(disown(from)));
        size_t row = shape->size.width * WORD;
        paste(model, shape, source, row, row * shape->size.height);
        check_pixels(fixture.queue, to, shape, model);
    }
}

TEST(follows_the_writer_between_devices) {
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    ur_queue_handle_t queues[] = {new_queue_on(context, devices[0], IN_ORDER),
                                  new_queue_on(context, devices[1], OUT_OF_ORDER)};
    const struct shape *shape = &shapes[2];
    uint8_t *pixels = random_bytes(bytes_of(shape->size));
    ur_mem_handle_t image = new_image(context, shape, pixels);
    check_pixels(queues[1], image, shape, pixels);
    for (int turn = 1; turn <= 3; turn++) {
        pixels = random_bytes(bytes_of(shape->size));
        ur_event_handle_t *written = new_event();
        OK(urEnqueueMemImageWrite(queues[turn % 2], image, false, corner, shape->size, 0, 0, pixels,
                                  0, NULL, written));
        void *seen = scratch(bytes_of(shape->size));
        OK(urEnqueueMemImageRead(queues[1 - turn % 2], image, true, corner, shape->size, 0, 0, seen,
                                 1, written, NULL));
        SAME_BYTES(seen, pixels, bytes_of(shape->size));
    }
}

TEST(queries) {
    ur_mem_handle_t image = new_image(fixture.context, &shapes[2], NULL);
    assert_int_equal(QUERY(size_t, urMemImageGetInfo, image, UR_IMAGE_INFO_ELEMENT_SIZE), WORD);
    assert_int_equal(QUERY(size_t, urMemImageGetInfo, image, UR_IMAGE_INFO_WIDTH), 9);
    assert_int_equal(QUERY(size_t, urMemImageGetInfo, image, UR_IMAGE_INFO_HEIGHT), 6);
    assert_int_equal(QUERY(size_t, urMemImageGetInfo, image, UR_IMAGE_INFO_DEPTH), 5);
    assert_true(QUERY(size_t, urMemGetInfo, image, UR_MEM_INFO_SIZE) >= bytes_of(shapes[2].size));
    assert_true(DEVICE_INFO(size_t, IMAGE3D_MAX_DEPTH) >= 5);
}

YOKE_TEST(mistakes) {
    ur_mem_handle_t image = new_image(fixture.context, shapes, NULL);
    ur_mem_handle_t buffer = new_buffer(NULL, KIB);
    void *memory = scratch(KIB);
    ur_queue_handle_t queue = fixture.queue;
    ur_rect_region_t all = shapes->size;
    REFUSED(INVALID_SIZE, urEnqueueMemImageRead(queue, image, true, (ur_rect_offset_t){0, 1, 0},
                                                all, 0, 0, memory, NO_EVENTS));
    REFUSED(INVALID_SIZE,
            urEnqueueMemImageRead(queue, image, true, corner, all, WORD, 0, memory, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueMemImageRead(queue, buffer, true, corner, all, 0, 0, memory, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueMemBufferRead(queue, image, true, 0, WORD, memory, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueMemUnmap(queue, image, memory, NO_EVENTS));
    ur_image_desc_t wide = describe(shapes);
    wide.width = DEVICE_INFO(size_t, IMAGE2D_MAX_WIDTH) + 1;
    REFUSED(INVALID_IMAGE_SIZE, urMemImageCreate(fixture.context, 0, &words, &wide, NULL, &image));
}

TEST(sampler_keeps_its_settings) {
    REQUIRE(IMAGE_SUPPORT);
    ur_sampler_desc_t description = {UR_STRUCTURE_TYPE_SAMPLER_DESC, NULL, true,
                                     UR_SAMPLER_ADDRESSING_MODE_REPEAT,
                                     UR_SAMPLER_FILTER_MODE_LINEAR};
    ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
    OK(urSamplerCreate(fixture.context, &description, sampler));
    OK(urSamplerRetain(*sampler));
    assert_int_equal(QUERY(uint32_t, urSamplerGetInfo, *sampler, UR_SAMPLER_INFO_REFERENCE_COUNT),
                     2);
    OK(urSamplerRelease(*sampler));
    assert_true(QUERY(ur_bool_t, urSamplerGetInfo, *sampler, UR_SAMPLER_INFO_NORMALIZED_COORDS));
    assert_int_equal(QUERY(uint32_t, urSamplerGetInfo, *sampler, UR_SAMPLER_INFO_ADDRESSING_MODE),
                     description.addressingMode);
    assert_int_equal(QUERY(uint32_t, urSamplerGetInfo, *sampler, UR_SAMPLER_INFO_FILTER_MODE),
                     description.filterMode);
}

YOKE_TEST(refused_where_not_claimed) {
    if (DEVICE_INFO(ur_bool_t, IMAGE_SUPPORT)) {
        unsupported("the device has images");
    }
    ur_image_desc_t description = describe(shapes);
    ur_sampler_desc_t settings = {.stype = UR_STRUCTURE_TYPE_SAMPLER_DESC};
    REFUSED(UNSUPPORTED_FEATURE, urMemImageCreate(fixture.context, 0, &words, &description, NULL,
                                                  kept_slot(KIND_BUFFER)));
    REFUSED(UNSUPPORTED_FEATURE,
            urSamplerCreate(fixture.context, &settings, kept_slot(KIND_SAMPLER)));
}
