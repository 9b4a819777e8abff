// Bindless images: their memory, their handles and every copy. Kernels that read them are in
// test/clients.
#include "test/conformance/fixture/bindless.h"

static const ur_rect_offset_t corner = {0, 0, 0};

static const struct image_kind {
    ur_device_info_t query;
    ur_image_desc_t description;
} kinds[] = {
    {UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP, IMAGE(IMAGE2D, 13, .height = 7)},
    {UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP, IMAGE(IMAGE1D, 37)},
    {UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP, IMAGE(IMAGE3D, 9, .height = 6, .depth = 5)},
    {UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP, IMAGE(IMAGE1D_ARRAY, 11, .arraySize = 4)},
    {UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP, IMAGE(IMAGE2D_ARRAY, 8, .height = 5, .arraySize = 4)},
    {UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP, IMAGE(IMAGE_CUBEMAP_EXP, 8, .height = 8, .arraySize = 6)},
    {UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP, IMAGE(IMAGE_GATHER_EXP, 6, .height = 4)},
};
static const ur_image_desc_t *const flat = &kinds[0].description;

#define FOR_EACH_KIND(name)                                                                        \
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);                                                          \
    for (const ur_image_desc_t *(name) = next_kind(NULL); (name); (name) = next_kind(name))

// The next that the device claims.
static const ur_image_desc_t *next_kind(const ur_image_desc_t *previous) {
    for (const struct image_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (&kind->description > previous && device_claims(kind->query)) {
            describe_case("image type %d", kind->description.type);
            return &kind->description;
        }
    }
    return NULL;
}

// All but the first pixel, in each dimension that has several.
static ur_rect_offset_t inset(const ur_image_desc_t *image, ur_rect_region_t *region) {
    *region = all_of(image);
    ur_rect_offset_t origin = {1, region->height > 1, region->depth > 1};
    *region = (ur_rect_region_t){region->width - origin.x, region->height - origin.y,
                                 region->depth - origin.z};
    return origin;
}

// What such a copy does to packed pixels.
static void model_copy(uint8_t *to, ur_rect_offset_t to_at, const uint8_t *from,
                       ur_rect_offset_t from_at, ur_rect_region_t region, ur_rect_region_t all) {
    for (size_t z = 0; z < region.depth; z++) {
        for (size_t y = 0; y < region.height; y++) {
            size_t target = ((to_at.z + z) * all.height + to_at.y + y) * all.width + to_at.x;
            size_t source = ((from_at.z + z) * all.height + from_at.y + y) * all.width + from_at.x;
            memcpy(to + target * WORD, from + source * WORD, region.width * WORD);
        }
    }
}

TEST(parts_go_up_and_down) {
    FOR_EACH_KIND(image) {
        uint8_t *model = random_bytes(bytes_in(image));
        uint8_t *other = random_bytes(bytes_in(image));
        struct pixels memory = new_image_memory(image, model);
        ur_rect_region_t part;
        ur_rect_offset_t inside = inset(image, &part);
        SAME_BYTES(read_pixels(memory), model, bytes_in(image));

        OK(copy_pixels(memory, inside, on_host(image, other), corner, part));
        model_copy(model, inside, other, corner, part, all_of(image));
        SAME_BYTES(read_pixels(memory), model, bytes_in(image));

        uint8_t *seen = copy_of(other, bytes_in(image));
        OK(copy_pixels(on_host(image, seen), inside, memory, corner, part));
        OK(urQueueFinish(fixture.queue));
        model_copy(other, inside, model, corner, part, all_of(image));
        SAME_BYTES(seen, other, bytes_in(image));
    }
}

TEST(parts_go_from_image_to_image) {
    FOR_EACH_KIND(image) {
        uint8_t *model = random_bytes(bytes_in(image));
        uint8_t *source = random_bytes(bytes_in(image));
        struct pixels to = new_image_memory(image, model);
        ur_rect_region_t part;
        ur_rect_offset_t inside = inset(image, &part);
        OK(copy_pixels(to, corner, new_image_memory(image, source), inside, part));
        model_copy(model, corner, source, inside, part, all_of(image));
        SAME_BYTES(read_pixels(to), model, bytes_in(image));
    }
}

TEST(parts_go_through_pitched_usm) {
    REQUIRE(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP);
    uint8_t *first = random_bytes(bytes_in(flat));
    uint8_t *second = random_bytes(bytes_in(flat));
    uint8_t *third = random_bytes(bytes_in(flat));
    struct pixels rows = new_pitched_pixels(flat, first);
    struct pixels other_rows = new_pitched_pixels(flat, second);
    struct pixels memory = new_image_memory(flat, third);
    ur_rect_region_t part;
    ur_rect_offset_t inside = inset(flat, &part);

    OK(copy_pixels(other_rows, inside, rows, corner, part));
    model_copy(second, inside, first, corner, part, all_of(flat));
    OK(copy_pixels(memory, corner, other_rows, inside, part));
    model_copy(third, corner, second, inside, part, all_of(flat));
    OK(copy_pixels(rows, inside, memory, inside, part));
    model_copy(first, inside, third, inside, part, all_of(flat));
    SAME_BYTES(read_pixels(other_rows), second, bytes_in(flat));
    SAME_BYTES(read_pixels(memory), third, bytes_in(flat));
    SAME_BYTES(read_pixels(rows), first, bytes_in(flat));
}

YOKE_TEST(the_copy_of_2026_counts_bytes) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    uint8_t *model = random_bytes(bytes_in(flat));
    uint8_t *source = random_bytes(bytes_in(flat));
    struct pixels memory = new_image_memory(flat, model);
    ur_exp_image_copy_region_t region = {
        .srcOffset = {2 * WORD, 1, 0}, .dstOffset = {WORD, 3, 0}, .copyExtent = {5 * WORD, 2, 1}};
#define COPY_2026()                                                                                \
    later_forms()->BindlessImagesExp.pfnImageCopyExp2026(                                          \
        fixture.queue, source, memory.pointer, flat, flat, &word_pixels, &word_pixels, &region,    \
        UR_EXP_IMAGE_COPY_FLAG_HOST_TO_DEVICE, UR_EXP_IMAGE_COPY_INPUT_TYPES_MEM_TO_IMAGE,         \
        NO_EVENTS)
    OK(COPY_2026());
    model_copy(model, (ur_rect_offset_t){1, 3, 0}, source, (ur_rect_offset_t){2, 1, 0},
               (ur_rect_region_t){5, 2, 1}, all_of(flat));
    SAME_BYTES(read_pixels(memory), model, bytes_in(flat));
    region.dstOffset.x++;
    REFUSED(INVALID_SIZE, COPY_2026());
}

static size_t measure(struct pixels memory, ur_image_info_t query) {
    size_t value = SIZE_MAX;
    OK(urBindlessImagesImageGetInfoExp(fixture.context, (uintptr_t)memory.pointer, query, &value,
                                       NULL));
    return value;
}

TEST(each_level_has_its_size_and_its_pixels) {
    REQUIRE(MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP);
    const ur_image_desc_t mipmap = IMAGE(IMAGE2D, 12, .height = 2, .numMipLevel = 4);
    struct pixels whole = new_image_memory(&mipmap, NULL);
    struct pixels levels[4];
    uint8_t *models[COUNT_OF(levels)];
    for (uint32_t i = 0; i < COUNT_OF(levels); i++) {
        levels[i] = (struct pixels){
            .description = IMAGE(IMAGE2D, 12 >> i, .height = i == 0 ? 2 : 1), .is_on_device = true};
        const ur_image_desc_t *level = &levels[i].description;
        OK(urBindlessImagesMipmapGetLevelExp(fixture.context, fixture.device,
                                             (uintptr_t)whole.pointer, i,
                                             (uintptr_t *)&levels[i].pointer));
        assert_int_equal(measure(levels[i], UR_IMAGE_INFO_WIDTH), level->width);
        assert_int_equal(measure(levels[i], UR_IMAGE_INFO_HEIGHT), level->height);
        models[i] = random_bytes(bytes_in(level));
        OK(copy_pixels(levels[i], corner, on_host(level, models[i]), corner, all_of(level)));
        OK(make_unsampled(levels[i], kept_slot(KIND_UNSAMPLED_IMAGE)));
    }
    for (uint32_t i = 0; i < COUNT_OF(levels); i++) {
        SAME_BYTES(read_pixels(levels[i]), models[i], bytes_in(&levels[i].description));
    }
    OK(make_sampled(whole, &plain_sampler, kept_slot(KIND_SAMPLED_IMAGE)));
    if (fixture.is_yoke) {
        uintptr_t level;
        REFUSED(INVALID_VALUE,
                urBindlessImagesMipmapGetLevelExp(fixture.context, fixture.device,
                                                  (uintptr_t)whole.pointer, 4, &level));
        REFUSED(INVALID_MEM_OBJECT, urBindlessImagesImageFreeExp(fixture.context, fixture.device,
                                                                 (uintptr_t)levels[1].pointer));
    }
    OK(urBindlessImagesMipmapFreeExp(fixture.context, fixture.device,
                                     (uintptr_t)disown(whole.pointer)));
}

TEST(memory_tells_its_size_and_format) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    struct pixels memory = new_image_memory(&kinds[2].description, NULL);
    assert_int_equal(measure(memory, UR_IMAGE_INFO_WIDTH), 9);
    assert_int_equal(measure(memory, UR_IMAGE_INFO_HEIGHT), 6);
    assert_int_equal(measure(memory, UR_IMAGE_INFO_DEPTH), 5);
    ur_image_format_t format;
    size_t size = 0;
    OK(urBindlessImagesImageGetInfoExp(fixture.context, (uintptr_t)memory.pointer,
                                       UR_IMAGE_INFO_FORMAT, &format, &size));
    assert_int_equal(size, sizeof format);
    assert_memory_equal(&format, &word_pixels, sizeof format);
}

typedef ur_result_t support_query(ur_context_handle_t, ur_device_handle_t, const ur_image_desc_t *,
                                  const ur_image_format_t *, ur_exp_image_mem_type_t, ur_bool_t *);

static bool is_promised(support_query *query, const ur_image_desc_t *image,
                        ur_image_format_t format, ur_exp_image_mem_type_t memory) {
    ur_bool_t answer;
    OK(query(fixture.context, fixture.device, image, &format, memory, &answer));
    return answer;
}

static void check_handles(uintptr_t pixels, const ur_image_desc_t *image, ur_image_format_t format,
                          ur_exp_image_mem_type_t memory) {
    assert_int_equal(
        urBindlessImagesUnsampledImageCreateExp(fixture.context, fixture.device, pixels, &format,
                                                image, kept_slot(KIND_UNSAMPLED_IMAGE)) ==
            UR_RESULT_SUCCESS,
        is_promised(urBindlessImagesGetImageUnsampledHandleSupportExp, image, format, memory));
    assert_int_equal(
        urBindlessImagesSampledImageCreateExp(fixture.context, fixture.device, pixels, &format,
                                              image, &plain_sampler,
                                              kept_slot(KIND_SAMPLED_IMAGE)) == UR_RESULT_SUCCESS,
        is_promised(urBindlessImagesGetImageSampledHandleSupportExp, image, format, memory));
}

// Gives whether the device has such memory.
static bool check_promises(const ur_image_desc_t *image, ur_image_format_t format) {
    describe_case("image type %d with %u levels, channel order %d and type %d", image->type,
                  image->numMipLevel, format.channelOrder, format.channelType);
    uintptr_t *memory = kept_slot(KIND_IMAGE_MEMORY);
    bool exists = urBindlessImagesImageAllocateExp(fixture.context, fixture.device, &format, image,
                                                   memory) == UR_RESULT_SUCCESS;
    assert_int_equal(exists, is_promised(urBindlessImagesGetImageMemoryHandleTypeSupportExp, image,
                                         format, UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE));
    check_handles(*memory, image, format, UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE);
    return exists;
}

YOKE_TEST(the_queries_of_support_are_true) {
    for (const struct image_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        ur_image_desc_t image = kind->description;
        assert_int_equal(check_promises(&image, word_pixels), device_claims(kind->query));
        image.numMipLevel = 2;
        bool has_levels = check_promises(&image, word_pixels);
        assert_true(kind != kinds || has_levels == DEVICE_INFO(ur_bool_t, MIPMAP_SUPPORT_EXP));
        image.numMipLevel = 7;
        assert_false(check_promises(&image, word_pixels));
        image.numMipLevel = 1;
        image.width = (size_t)1 << 40;
        assert_false(check_promises(&image, word_pixels));
    }
    struct pixels rows = new_pitched_pixels(flat, NULL);
    ur_image_desc_t row = IMAGE(IMAGE1D, 4);
    for (int order = 0; order <= UR_IMAGE_CHANNEL_ORDER_SRGBA; order++) {
        for (int type = 0; type <= UR_IMAGE_CHANNEL_TYPE_FLOAT; type++) {
            ur_image_format_t format = {order, type};
            check_promises(flat, format);
            check_handles((uintptr_t)rows.pointer, &rows.description, format,
                          UR_EXP_IMAGE_MEM_TYPE_USM_POINTER);
            check_handles((uintptr_t)rows.pointer, &row, format, UR_EXP_IMAGE_MEM_TYPE_USM_POINTER);
        }
    }
}

YOKE_TEST(a_region_outside_is_refused) {
    FOR_EACH_KIND(image) {
        uint8_t *model = random_bytes(bytes_in(image));
        struct pixels memory = new_image_memory(image, model);
        struct pixels host = on_host(image, scratch(bytes_in(image)));
        const ur_rect_offset_t shifts[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {UINT64_MAX, 0, 0}};
        for (size_t i = 0; i < COUNT_OF(shifts); i++) {
            REFUSED(INVALID_SIZE, copy_pixels(memory, shifts[i], host, corner, all_of(image)));
            REFUSED(INVALID_SIZE, copy_pixels(host, corner, memory, shifts[i], all_of(image)));
        }
        REFUSED(INVALID_SIZE, copy_pixels(memory, corner, host, shifts[3], all_of(image)));
        SAME_BYTES(read_pixels(memory), model, bytes_in(image));
    }
    struct pixels rows = new_pitched_pixels(flat, NULL);
    struct pixels memory = new_image_memory(flat, NULL);
    REFUSED(INVALID_SIZE,
            copy_pixels(rows, (ur_rect_offset_t){1, 0, 0}, memory, corner, all_of(flat)));
    rows.description.rowPitch *= 2;
    REFUSED(INVALID_SIZE, copy_pixels(rows, corner, memory, corner, all_of(flat)));
}

YOKE_TEST(a_handle_that_has_ended_is_refused) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    struct pixels memory = new_image_memory(flat, NULL);
    struct pixels host = on_host(flat, scratch(bytes_in(flat)));
    uintptr_t pixels = (uintptr_t)disown(memory.pointer);
    uintptr_t handle;
    OK(make_sampled(memory, &plain_sampler, &handle));
    // The handle keeps the memory, so nothing else can take its value.
    OK(urBindlessImagesImageFreeExp(fixture.context, fixture.device, pixels));
    REFUSED(INVALID_MEM_OBJECT,
            urBindlessImagesImageFreeExp(fixture.context, fixture.device, pixels));
    REFUSED(INVALID_MEM_OBJECT, copy_pixels(memory, corner, host, corner, all_of(flat)));
    REFUSED(INVALID_MEM_OBJECT, copy_pixels(host, corner, memory, corner, all_of(flat)));
    REFUSED(INVALID_MEM_OBJECT, make_unsampled(memory, kept_slot(KIND_UNSAMPLED_IMAGE)));
    REFUSED(INVALID_VALUE, urBindlessImagesUnsampledImageHandleDestroyExp(fixture.context,
                                                                          fixture.device, handle));
    OK(urBindlessImagesSampledImageHandleDestroyExp(fixture.context, fixture.device, handle));
    REFUSED(INVALID_VALUE,
            urBindlessImagesSampledImageHandleDestroyExp(fixture.context, fixture.device, handle));
}

YOKE_TEST(a_view_must_fit_its_memory) {
    REQUIRE(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP);
    uintptr_t *handle = kept_slot(KIND_SAMPLED_IMAGE);
    struct pixels memory = new_image_memory(flat, NULL);
    memory.description.height++;
    REFUSED(INVALID_IMAGE_FORMAT_DESCRIPTOR, make_sampled(memory, &plain_sampler, handle));
    const struct pixels rows = new_pitched_pixels(flat, NULL);
    struct pixels wrong = rows;
    wrong.description.height++;
    REFUSED(INVALID_SIZE, make_sampled(wrong, &plain_sampler, handle));
    wrong = rows;
    wrong.description.rowPitch--;
    REFUSED(INVALID_IMAGE_SIZE, make_sampled(wrong, &plain_sampler, handle));
    wrong = rows;
    wrong.pointer = (char *)rows.pointer + 1;
    REFUSED(UNSUPPORTED_ALIGNMENT, make_sampled(wrong, &plain_sampler, handle));
    OK(make_sampled(rows, &plain_sampler, handle));
}

YOKE_TEST(memory_stays_on_its_device) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(COUNT_OF(devices), devices);
    uintptr_t memory;
    uintptr_t handle;
    OK(urBindlessImagesImageAllocateExp(context, devices[1], &word_pixels, flat, &memory));
    REFUSED(INVALID_DEVICE, urBindlessImagesUnsampledImageCreateExp(context, devices[0], memory,
                                                                    &word_pixels, flat, &handle));
    REFUSED(INVALID_DEVICE, urBindlessImagesImageFreeExp(context, devices[0], memory));
    OK(urBindlessImagesImageFreeExp(context, devices[1], memory));

    REQUIRE(BINDLESS_IMAGES_2D_USM_SUPPORT_EXP);
    ur_image_desc_t rows = *flat;
    void *usm = NULL;
    OK(urUSMPitchedAllocExp(context, devices[1], NULL, NULL, rows.width * WORD, rows.height, WORD,
                            &usm, &rows.rowPitch));
    REFUSED(INVALID_DEVICE,
            urBindlessImagesSampledImageCreateExp(context, devices[0], (uintptr_t)usm, &word_pixels,
                                                  &rows, &plain_sampler, &handle));
    OK(urUSMFree(context, usm));
}
