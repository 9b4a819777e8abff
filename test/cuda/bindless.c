// What the driver is told about bindless images, which only a kernel would show otherwise.
#include "test/conformance/fixture/bindless.h"

#include "test/cuda/harness.h"
#include "test/drivers/cuda/texture.h"

// NVIDIA's values, which are AMD's too.
enum {
    WRAP = 0,
    CLAMP = 1,
    MIRROR = 2,
    BORDER = 3,
    READS_INTEGERS = 1,
    NORMALIZED_COORDINATES = 2,
    SRGB = 16,
    SEAMLESS = 64,
};

static const ur_image_desc_t flat = IMAGE(IMAGE2D, 13, .height = 7);

static struct simulator_view sample(struct pixels pixels, ur_image_format_t format,
                                    const ur_sampler_desc_t *sampler) {
    uintptr_t *handle = kept_slot(KIND_SAMPLED_IMAGE);
    OK(urBindlessImagesSampledImageCreateExp(fixture.context, fixture.device,
                                             (uintptr_t)pixels.pointer, &format,
                                             &pixels.description, sampler, handle));
    struct simulator_view view;
    assert_true(control->find_view(0, true, *handle, &view));
    return view;
}

static void require_cuda(void) {
    if (is_hip()) {
        unsupported("HIP has no mipmaps, no cube maps and one addressing mode");
    }
}

TEST(a_view_shows_its_pixels) {
    start();
    uint8_t *model = random_bytes(bytes_in(&flat));
    struct pixels memory = new_image_memory(&flat, model);
    uintptr_t *handle = kept_slot(KIND_UNSAMPLED_IMAGE);
    OK(make_unsampled(memory, handle));
    struct simulator_view views[] = {
        sample(memory, word_pixels, &plain_sampler),
        sample(new_pitched_pixels(&flat, model), word_pixels, &plain_sampler),
        {.levels = 0},
    };
    assert_true(control->find_view(0, false, *handle, &views[2]));
    for (const struct simulator_view *view = views; view < views + COUNT_OF(views); view++) {
        assert_int_equal(view->shape.width, flat.width);
        assert_int_equal(view->shape.height, flat.height);
        assert_int_equal(view->shape.channels, 4);
        size_t row = flat.width * WORD;
        SAME_BYTES(download((const char *)view->pixels + 6 * view->pitch, row), model + 6 * row,
                   row);
    }
    struct pixels row = {new_words(64), IMAGE(IMAGE1D, 64), true};
    assert_int_equal(sample(row, word_pixels, &plain_sampler).shape.width, 64);
}

TEST(the_format_decides_what_a_sample_is) {
    start();
    struct pixels memory = new_image_memory(&flat, NULL);
    ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8};
    assert_int_equal(sample(memory, word_pixels, &plain_sampler).sampler.flags, READS_INTEGERS);
    assert_int_equal(sample(memory, format, &plain_sampler).sampler.flags, 0);
    format.channelOrder = UR_IMAGE_CHANNEL_ORDER_SRGBA;
    assert_true(is_hip() || sample(memory, format, &plain_sampler).sampler.flags == SRGB);
    format = (ur_image_format_t){UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    REFUSED(UNSUPPORTED_IMAGE_FORMAT,
            urBindlessImagesSampledImageCreateExp(fixture.context, fixture.device,
                                                  (uintptr_t)memory.pointer, &format, &flat,
                                                  &plain_sampler, kept_slot(KIND_SAMPLED_IMAGE)));
}

TEST(each_setting_reaches_the_texture) {
    start();
    require_cuda();
    ur_exp_sampler_cubemap_properties_t cube = {UR_STRUCTURE_TYPE_EXP_SAMPLER_CUBEMAP_PROPERTIES,
                                                NULL, UR_EXP_SAMPLER_CUBEMAP_FILTER_MODE_SEAMLESS};
    ur_exp_sampler_addr_modes_t modes = {UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES,
                                         &cube,
                                         {UR_SAMPLER_ADDRESSING_MODE_REPEAT,
                                          UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT,
                                          UR_SAMPLER_ADDRESSING_MODE_CLAMP}};
    ur_exp_sampler_mip_properties_t levels = {UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES,
                                              &modes,
                                              1,
                                              2,
                                              64,
                                              UR_SAMPLER_FILTER_MODE_LINEAR};
    ur_sampler_desc_t sampler = {UR_STRUCTURE_TYPE_SAMPLER_DESC, &levels, true,
                                 UR_SAMPLER_ADDRESSING_MODE_NONE, UR_SAMPLER_FILTER_MODE_LINEAR};
    ur_image_desc_t image = IMAGE(IMAGE3D, 8, .height = 8, .depth = 8, .numMipLevel = 3);
    struct simulator_view view = sample(new_image_memory(&image, NULL), word_pixels, &sampler);
    const CUDA_TEXTURE_DESC wanted = {
        .address_modes = {WRAP, MIRROR, BORDER},
        .filter = 1,
        .flags = READS_INTEGERS | NORMALIZED_COORDINATES,
        .max_anisotropy = 16,
        .level_filter = 1,
        .min_level = 1,
        .max_level = 2,
    };
    assert_int_equal(view.levels, 3);
    SAME_BYTES(&view.sampler, &wanted, sizeof wanted);

    image = (ur_image_desc_t)IMAGE(IMAGE_CUBEMAP_EXP, 8, .height = 8, .arraySize = 6);
    view = sample(new_image_memory(&image, NULL), word_pixels, &sampler);
    assert_int_equal(view.shape.flags & CUDA_ARRAY3D_CUBEMAP, CUDA_ARRAY3D_CUBEMAP);
    assert_int_equal(view.sampler.flags, READS_INTEGERS | NORMALIZED_COORDINATES | SEAMLESS);
    assert_int_equal(view.sampler.address_modes[2], CLAMP);
}

TEST(pending_work_keeps_a_view_and_its_memory) {
    start();
    struct pixels memory = new_image_memory(&flat, NULL);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    uintptr_t handle;
    struct simulator_view view;
    OK(make_sampled(memory, &plain_sampler, &handle));
    control->pause(true);
    OK(LAUNCH(fixture.queue, kernel, .global = {1}));
    OK(urBindlessImagesSampledImageHandleDestroyExp(fixture.context, fixture.device, handle));
    OK(urBindlessImagesImageFreeExp(fixture.context, fixture.device,
                                    (uintptr_t)disown(memory.pointer)));
    assert_true(control->find_view(0, true, handle, &view));
    assert_int_equal(control->calls("cuArrayDestroy"), 0);
    control->pause(false);
    OK(urQueueFinish(fixture.queue));
    assert_true(EVENTUALLY(control->calls("cuArrayDestroy") == 1));
    assert_false(control->find_view(0, true, handle, &view));
}

// The harness looks for leaks in the driver.
TEST(a_context_takes_along_what_is_left) {
    start();
    require_cuda();
    ur_context_handle_t context = new_context(1, &fixture.device);
    const ur_image_desc_t mipmap = IMAGE(IMAGE2D, 8, .height = 8, .numMipLevel = 4);
    uintptr_t memory;
    uintptr_t handle;
    OK(urBindlessImagesImageAllocateExp(context, fixture.device, &word_pixels, &mipmap, &memory));
    OK(urBindlessImagesSampledImageCreateExp(context, fixture.device, memory, &word_pixels, &mipmap,
                                             &plain_sampler, &handle));
    OK(urContextRelease(disown(context)));
    assert_int_equal(control->calls("cuTexObjectDestroy"), 1);
    assert_int_equal(control->calls("cuMipmappedArrayDestroy"), 1);
}
