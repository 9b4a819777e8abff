// Images of each pixel size, copied to and from each kind of memory.
#include "test/bindings/hip/runtime.h"

enum {
    WIDTH = 7,
    HEIGHT = 5,
    DEPTH = 3,
    PIXELS = WIDTH * HEIGHT * DEPTH,
    OFFSET = 64,
    MEMORY_BYTES = 8192,
};

static const ur_rect_offset_t corner = {0, 0, 0};
static const ur_rect_region_t all = {WIDTH, HEIGHT, DEPTH};

static const struct format {
    ur_image_format_t channels;
    size_t pixel_size;
} formats[] = {
    {{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8}, 4},
    {{UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8}, 1},
    {{UR_IMAGE_CHANNEL_ORDER_RG, UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8}, 2},
    {{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT}, 8},
    {{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT}, 16},
};

static const ur_image_desc_t volume = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                       .type = UR_MEM_TYPE_IMAGE3D,
                                       .width = WIDTH,
                                       .height = HEIGHT,
                                       .depth = DEPTH};

static ur_mem_handle_t new_image(const struct format *format) {
    REQUIRE(IMAGE_SUPPORT);
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, &format->channels, &volume, NULL,
                        image));
    return *image;
}

// `memory` is USM or pageable.
static void check_round_trip(const struct format *format, char *memory, size_t row_gap,
                             size_t slice_gap) {
    ur_mem_handle_t image = new_image(format);
    size_t row = WIDTH * format->pixel_size;
    size_t pitch = row + row_gap;
    size_t slice_pitch = pitch * HEIGHT + slice_gap;
    uint8_t *source = random_bytes(MEMORY_BYTES);
    uint8_t *target = random_bytes(MEMORY_BYTES);
    uint8_t *pixels = scratch(PIXELS * format->pixel_size);

    upload(memory, source, MEMORY_BYTES);
    OK(urEnqueueMemImageWrite(fixture.queue, image, false, corner, all, pitch, slice_pitch,
                              memory + OFFSET, NO_EVENTS));
    OK(urEnqueueMemImageRead(fixture.queue, image, true, corner, all, 0, 0, pixels, NO_EVENTS));
    upload(memory, target, MEMORY_BYTES);
    OK(urEnqueueMemImageRead(fixture.queue, image, true, corner, all, pitch, slice_pitch,
                             memory + OFFSET, NO_EVENTS));
    for (size_t i = 0; i < (size_t)HEIGHT * DEPTH; i++) {
        size_t at = OFFSET + i / HEIGHT * slice_pitch + i % HEIGHT * pitch;
        SAME_BYTES(pixels + i * row, source + at, row);
        memcpy(target + at, source + at, row);
    }
    SAME_BYTES(download(memory, MEMORY_BYTES), target, MEMORY_BYTES);
}

TEST(pitches_hold_in_each_kind_of_memory) {
    for (ur_usm_type_t type = UR_USM_TYPE_UNKNOWN; type <= UR_USM_TYPE_SHARED; type++) {
        char *memory =
            type == UR_USM_TYPE_UNKNOWN ? scratch(MEMORY_BYTES) : new_usm(type, NULL, MEMORY_BYTES);
        for (const struct format *format = formats; format < formats + COUNT_OF(formats);
             format++) {
            describe_case("USM of type %d, pixels of %zu bytes", type, format->pixel_size);
            check_round_trip(format, memory, 0, 0);
            check_round_trip(format, memory, 3 * WORD, 0);
            check_round_trip(format, memory, 0, 5 * WORD);
        }
    }
}

TEST(misaligned_pixels_are_refused) {
    ur_mem_handle_t image = new_image(formats);
    char *memory = scratch(MEMORY_BYTES);
    REFUSED(UNSUPPORTED_ALIGNMENT, urEnqueueMemImageWrite(fixture.queue, image, true, corner, all,
                                                          0, 0, memory + 1, NO_EVENTS));
    REFUSED(UNSUPPORTED_ALIGNMENT, urEnqueueMemImageRead(fixture.queue, image, true, corner, all,
                                                         WIDTH * WORD + 2, 0, memory, NO_EVENTS));
}

TEST(the_programs_array_becomes_an_image) {
    REQUIRE(IMAGE_SUPPORT);
    const CUDA_ARRAY3D_DESCRIPTOR shape = {WIDTH, HEIGHT, DEPTH, CU_AD_FORMAT_UNSIGNED_INT8, 4, 0};
    CUarray array = NULL;
    assert_int_equal(HIP(hipArray3DCreate)(&array, &shape), hipSuccess);
    ur_mem_native_properties_t owned = {UR_STRUCTURE_TYPE_MEM_NATIVE_PROPERTIES, NULL, true};
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    OK(urMemImageCreateWithNativeHandle((uintptr_t)array, fixture.context, &formats->channels,
                                        &volume, &owned, image));
    uint8_t *pixels = random_bytes(PIXELS * WORD);
    uint8_t *seen = scratch(PIXELS * WORD);
    OK(urEnqueueMemImageWrite(fixture.queue, *image, true, corner, all, 0, 0, pixels, NO_EVENTS));
    HIP_MEMCPY3D copy = {
        .from = {.memory_type = hipMemoryTypeArray, .array = array},
        .to = {.memory_type = hipMemoryTypeHost,
               .host = seen,
               .pitch = WIDTH * WORD,
               .height = HEIGHT},
        .width = WIDTH * WORD,
        .height = HEIGHT,
        .depth = DEPTH,
    };
    assert_int_equal(HIP(hipDrvMemcpy3DAsync)(&copy, NULL), hipSuccess);
    assert_int_equal(HIP(hipStreamSynchronize)(NULL), hipSuccess);
    SAME_BYTES(seen, pixels, PIXELS * WORD);
}

TEST(a_kernel_takes_an_image_unless_it_is_normalised) {
    ur_mem_handle_t floats = new_image(&formats[COUNT_OF(formats) - 1]);
    ur_program_handle_t program =
        built_program("YOKE_KERNEL(take, (uint64_t, surface), (uint32_t, sampler)) {}", NULL);
    ur_kernel_handle_t kernel = new_kernel(program, "take");
    ur_sampler_desc_t settings = {.stype = UR_STRUCTURE_TYPE_SAMPLER_DESC};
    ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
    OK(urSamplerCreate(fixture.context, &settings, sampler));
    OK(urKernelSetArgSampler(kernel, 1, NULL, *sampler));
    OK(urKernelSetArgMemObj(kernel, 0, NULL, floats));
    OK(LAUNCH(fixture.queue, kernel, .global = {1}));
    OK(urQueueFinish(fixture.queue));
    OK(urKernelSetArgMemObj(kernel, 0, NULL, new_image(formats)));
    REFUSED(UNSUPPORTED_IMAGE_FORMAT, LAUNCH(fixture.queue, kernel, .global = {1}));
}
