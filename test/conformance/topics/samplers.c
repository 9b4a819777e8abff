// Samplers as kernels' arguments. Portable source has none, so the kernels are the device's own.
#include "test/conformance/fixture/fixture.h"

#define WIDTH 4
#define POINTS 4

// A row of the pixels 10, 20, 30 and 40 gives `expected` at the points, which are counted in
// pixels.
static const float points[POINTS] = {1.25F, 2.75F, -1.5F, 5.5F};
static const struct mode {
    bool is_normalized;
    ur_sampler_addressing_mode_t addressing;
    ur_sampler_filter_mode_t filter;
    uint32_t expected[POINTS]; // In tenths.
    // What the code that DPC++ puts into a CUDA or HIP kernel needs: whether it is to scale the
    // coordinates first, the filter in the next bit, and then the addressing.
    uint32_t word;
} modes[] = {
#define MODE(addressing, filter)                                                                   \
    UR_SAMPLER_ADDRESSING_MODE_##addressing, UR_SAMPLER_FILTER_MODE_##filter
    {false, MODE(CLAMP_TO_EDGE, NEAREST), {200, 300, 100, 400}, 0x04},
    {false, MODE(CLAMP, NEAREST), {200, 300, 0, 0}, 0x08},
    {false, MODE(CLAMP_TO_EDGE, LINEAR), {175, 325, 100, 400}, 0x06},
    {true, MODE(CLAMP_TO_EDGE, NEAREST), {200, 300, 100, 400}, 0x05},
    {true, MODE(REPEAT, NEAREST), {200, 300, 300, 200}, 0x0c},
    {true, MODE(MIRRORED_REPEAT, NEAREST), {200, 300, 200, 300}, 0x10},
    {true, MODE(REPEAT, LINEAR), {175, 325, 300, 200}, 0x0e},
};

static ur_sampler_handle_t new_sampler(ur_context_handle_t context, const struct mode *mode) {
    ur_sampler_desc_t description = {UR_STRUCTURE_TYPE_SAMPLER_DESC, NULL, mode->is_normalized,
                                     mode->addressing, mode->filter};
    ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
    OK(urSamplerCreate(context, &description, sampler));
    return *sampler;
}

static ur_mem_handle_t new_row(void) {
    ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    ur_image_desc_t description = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = WIDTH,
                                   .height = 1,
                                   .depth = 1};
    float pixels[WIDTH][4] = {{10}, {20}, {30}, {40}};
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    OK(urMemImageCreate(fixture.context,
                        UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &format,
                        &description, pixels, image));
    return *image;
}

// Its first arguments are the sampler and the words to write.
static ur_kernel_handle_t new_sampling_kernel(void) {
    static const char source[] =
        "__kernel void sample(sampler_t sampler, __global uint *out, __read_only image2d_t row,\n"
        "                     __global const float *points, float scale) {\n"
        "    size_t i = get_global_id(0);\n"
        "    out[i] = read_imagef(row, sampler, (float2)(points[i] / scale, 0.5F)).x * 10 + 0.5F;\n"
        "}\n";
    REQUIRE(IMAGE_SUPPORT);
    if (runs_cuda_source()) {
        return new_kernel(built_program("YOKE_KERNEL(sample, (uint32_t, sampler),\n"
                                        "            (uint32_t *, out)) { *out = sampler; }\n",
                                        NULL),
                          "sample");
    }
    // Yoke hands source to the driver's own compiler.
    ur_program_handle_t program = fixture.is_yoke && !takes_spirv()
                                      ? new_program(fixture.context, source)
                                      : new_spirv_program(source, "CL1.2");
    OK(urProgramBuild(fixture.context, program, NULL));
    ur_kernel_handle_t *kernel = kept_slot(KIND_KERNEL);
    OK(urKernelCreate(program, "sample", kernel));
    OK(urKernelSetArgMemObj(*kernel, 2, NULL, new_row()));
    OK(urKernelSetArgPointer(*kernel, 3, NULL, new_usm(UR_USM_TYPE_DEVICE, points, sizeof points)));
    return *kernel;
}

static uint32_t *launch(ur_kernel_handle_t kernel, ur_sampler_handle_t sampler,
                        const struct mode *mode) {
    uint32_t *out = new_words(POINTS);
    OK(urKernelSetArgSampler(kernel, 0, NULL, sampler));
    OK(urKernelSetArgPointer(kernel, 1, NULL, out));
    size_t items = 1;
    if (!runs_cuda_source()) {
        float scale = mode->is_normalized ? WIDTH : 1;
        OK(urKernelSetArgValue(kernel, 4, sizeof scale, NULL, &scale));
        items = POINTS;
    }
    OK(urEnqueueKernelLaunch(fixture.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NO_EVENTS));
    return out;
}

// All are launched before any is read, so each launch must keep the sampler that it was given.
TEST(each_mode_reaches_the_kernel) {
    ur_kernel_handle_t kernel = new_sampling_kernel();
    uint32_t *outs[COUNT_OF(modes)];
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        outs[i] = launch(kernel, new_sampler(fixture.context, &modes[i]), &modes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        describe_case("mode %zu", i);
        if (runs_cuda_source()) {
            DATA_IS(download_word(outs[i]), modes[i].word);
        } else {
            SAME_BYTES(download(outs[i], POINTS * WORD), modes[i].expected, POINTS * WORD);
        }
    }
}

YOKE_TEST(one_of_another_context_or_past_the_parameters_is_refused) {
    ur_kernel_handle_t kernel = new_sampling_kernel();
    ur_sampler_handle_t foreign = new_sampler(new_context(1, &fixture.device), modes);
    REFUSED(INVALID_SAMPLER, urKernelSetArgSampler(kernel, 0, NULL, foreign));
    ur_sampler_handle_t sampler = new_sampler(fixture.context, modes);
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, urKernelSetArgSampler(kernel, 9, NULL, sampler));
}
