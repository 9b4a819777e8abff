// DPC++'s kernel ABI, on hand-written PTX whose launches the driver records. For HIP the same
// declarations come in a code object.
#include "test/cuda/harness.h"
#include "test/cuda/images.h"
#include "test/drivers/images/code_object.h"
#include "test/drivers/images/image.h"

#define TILED_PARAMETERS ".param .u64 out, .param .u32 small, .param .u16 value, .param .u32 large"

static const char ptx[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".extern .shared .align 4 .b8 shared_memory[];\n"
    ".visible .global .align 4 .b8 table[16];\n"
    ".visible .entry tiled(" TILED_PARAMETERS ") { ret; }\n"
    ".visible .entry tiled_with_offset(" TILED_PARAMETERS ", .param .align 4 .b8 offset[12]) {\n"
    "  ret;\n"
    "}\n"
    ".visible .entry fixed()\n.reqntid 8, 4\n{ ret; }\n"
    ".visible .entry greedy()\n.maxnreg 120\n{ ret; }\n"
    ".visible .entry modest()\n.maxntid 256\n{ ret; }\n"
    ".visible .entry close()\n.maxnreg 64\n{ ret; }\n"
    ".visible .entry close_with_offset(.param .align 4 .b8 offset[12])\n.maxnreg 66\n{ ret; }\n"
    ".visible .entry roomy()\n.maxnreg 90\n{ ret; }\n"
    ".visible .entry roomy_with_offset(.param .align 4 .b8 offset[12])\n.maxnreg 64\n{ ret; }\n"
    ".visible .entry sample(.param .u32 sampler /* , or (none) */) { ret; }\n"
    ".visible .entry lone(.param .u32 value) { ret; }\n";

// As the kernel sees them.
struct tiled_arguments {
    void *out;
    uint32_t small;
    uint16_t value;
    uint32_t large;
    uint32_t offset[3];
};

static struct text plain_image(void) {
    struct text image = {0};
    if (is_hip()) {
        assert_int_equal(code_object_wrap(&image, ptx, sizeof ptx), CUDA_SUCCESS);
    } else {
        text_add(&image, ptx);
    }
    return image;
}

static ur_program_handle_t binary_program(void) {
    return program_of_image(plain_image());
}

static ur_kernel_handle_t tiled_kernel(void *out, size_t large_bytes) {
    uint16_t value = 0xBEEF;
    return SET_ARGUMENTS(new_kernel(binary_program(), "tiled"), POINTER(out), LOCAL(4),
                         VALUE(value), LOCAL(large_bytes));
}

static struct tiled_arguments recorded_arguments(void) {
    struct tiled_arguments arguments = {0};
    const struct simulator_launch *launch = last_launch();
    assert_in_range(launch->argument_size, offsetof(struct tiled_arguments, offset),
                    sizeof arguments);
    memcpy(&arguments, launch->arguments, launch->argument_size);
    return arguments;
}

TEST(a_large_range_gets_wide_groups_also_without_a_small_divisor) {
    static const struct {
        size_t range[3];
        unsigned group[3];
    } cases[] = {
        {{257, 257, 257}, {257, 1, 1}}, {{514, 512, 1}, {514, 1, 1}}, {{3, 331, 331}, {3, 331, 1}},
        {{512, 512, 512}, {256, 1, 1}}, {{4, 4096, 1}, {4, 64, 1}},   {{1021, 1, 1}, {1, 1, 1}},
    };
    start();
    ur_kernel_handle_t kernel = SET_ARGUMENTS(new_kernel(binary_program(), "lone"), U32(1));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("case %zu", i);
        OK(urEnqueueKernelLaunch(fixture.queue, kernel, 3, NULL, cases[i].range, NULL, 0, NULL,
                                 NO_EVENTS));
        SAME_BYTES(last_launch()->shape.block, cases[i].group, sizeof cases[i].group);
    }
}

TEST(only_a_real_offset_takes_the_twin) {
    start();
    void *out = new_words(1);
    // Past 48 KiB, the limit has to be raised on the function that is launched.
    ur_kernel_handle_t kernel = tiled_kernel(out, 60 * KIB);
    OK(urEnqueueKernelLaunch(fixture.queue, kernel, 2, (size_t[]){0, 0}, (size_t[]){64, 6},
                             (size_t[]){16, 2}, 0, NULL, NO_EVENTS));
    assert_string_equal(last_launch()->function, "tiled");
    SAME_BYTES(last_launch()->shape.grid, ((unsigned[]){4, 3, 1}), 3 * sizeof(unsigned));
    SAME_BYTES(last_launch()->shape.block, ((unsigned[]){16, 2, 1}), 3 * sizeof(unsigned));

    OK(LAUNCH(fixture.queue, kernel, .dimensions = 2, .offset = {5, 7}, .global = {64, 6}));
    assert_string_equal(last_launch()->function, "tiled_with_offset");
    struct tiled_arguments arguments = recorded_arguments();
    assert_ptr_equal(arguments.out, out);
    assert_int_equal(arguments.value, 0xBEEF);
    SAME_BYTES(arguments.offset, ((uint32_t[]){5, 7, 0}), sizeof arguments.offset);

    kernel = SET_ARGUMENTS(new_kernel(binary_program(), "lone"), U32(1));
    OK(LAUNCH(fixture.queue, kernel, .offset = {5}, .global = {64}));
    assert_string_equal(last_launch()->function, "lone");
}

TEST(a_group_that_only_the_twin_has_registers_for_takes_the_twin) {
    start();
    ur_kernel_handle_t kernel = new_kernel(binary_program(), "roomy");
    size_t most = QUERY(size_t, urKernelGetGroupInfo, kernel, fixture.device,
                        UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE);
    assert_in_range(most, 512, 1023);
    run(kernel, most, most);
    assert_string_equal(last_launch()->function, "roomy");
    run(kernel, 1024, 1024);
    assert_string_equal(last_launch()->function, "roomy_with_offset");
    SAME_BYTES(last_launch()->arguments, ((uint32_t[]){0, 0, 0}), 3 * WORD);
}

// Checks that the areas are aligned and disjoint, and lie behind the scratch memory.
static void check_local_layout(size_t scratch_bytes, size_t large_bytes) {
    struct tiled_arguments arguments = recorded_arguments();
    assert_in_range(arguments.small, scratch_bytes, scratch_bytes + 128);
    assert_int_equal(arguments.small % 4, 0);
    assert_in_range(arguments.large, arguments.small + 4, arguments.small + 128);
    assert_int_equal(arguments.large % size_min(large_bytes, 128), 0);
    assert_int_equal(last_launch()->shape.shared_bytes, arguments.large + large_bytes);
}

TEST(local_arguments_are_offsets_laid_out_afresh) {
    start();
    ur_kernel_handle_t kernel = tiled_kernel(NULL, 256);
    run(kernel, 32, 32);
    check_local_layout(0, 256);
    OK(urKernelSetArgLocal(kernel, 3, 8, NULL));
    run(kernel, 32, 32);
    check_local_layout(0, 8);
}

TEST(scratch_memory_comes_first) {
    start();
    ur_kernel_handle_t kernel = tiled_kernel(NULL, 256);
    ur_kernel_launch_property_t property = {UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY,
                                            {.workgroup_mem_size = 1001}};
    size_t size = 32;
    OK(urEnqueueKernelLaunch(fixture.queue, kernel, 1, NULL, &size, &size, 1, &property,
                             NO_EVENTS));
    check_local_layout(1001, 256);

    // How libsycl asks for it when the program also has a SPIR-V image.
    OK(urKernelSetArgLocal(kernel, 4, 2002, NULL));
    OK(LAUNCH(fixture.queue, kernel, .offset = {9}, .global = {32}, .local = {32}));
    check_local_layout(2002, 256);
    assert_int_equal(recorded_arguments().offset[0], 9);
}

static void check_arguments_of_lone(ur_program_handle_t program) {
    ur_kernel_handle_t kernel = new_kernel(program, "lone");
    assert_int_equal(QUERY(uint32_t, urKernelGetInfo, kernel, UR_KERNEL_INFO_NUM_ARGS), 1);
    REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, urKernelSetArgValue(kernel, 0, 8, NULL, "too long"));
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, urKernelSetArgValue(kernel, 1, 4, NULL, "four"));
    REFUSED(INVALID_KERNEL_ARGS, LAUNCH(fixture.queue, kernel, .global = {1}));
    assert_int_equal(control->calls("cuLaunch"), 0);
}

TEST(arguments_are_checked_against_the_image) {
    start();
    check_arguments_of_lone(binary_program());
}

TEST(arguments_are_checked_against_a_compressed_image) {
    start();
    struct text compressed = {0};
    if (is_hip()) {
        struct text bundle = plain_image();
        code_object_compress(&compressed, &bundle);
        text_deinit(&bundle);
    } else {
        check_arguments_of_lone(program_of_image(fatbin_of(NULL, ptx)));
        compressed = fatbin_of(ptx, NULL);
    }
    check_arguments_of_lone(program_of_image(compressed));
}

TEST(a_group_that_lacks_registers_is_told_the_counts) {
    start();
    ur_program_handle_t program = binary_program();
    ur_kernel_handle_t kernel = new_kernel(program, "greedy");
    REFUSED(OUT_OF_RESOURCES, LAUNCH(fixture.queue, kernel, .global = {1024}, .local = {1024}));
    CONTAINS(last_error(), "1024 items of 120 registers");
    CONTAINS(last_error(), "65536 registers allow 512");
    // Fewer than the device has, but they are not handed out one by one.
    REFUSED(OUT_OF_RESOURCES, LAUNCH(fixture.queue, kernel, .global = {544}, .local = {544}));
    OK(LAUNCH(fixture.queue, kernel, .global = {512}, .local = {512}));

    REFUSED(INVALID_WORK_GROUP_SIZE, LAUNCH(fixture.queue, kernel, .dimensions = 2,
                                            .global = {1024, 2}, .local = {1024, 2}));
    REFUSED(INVALID_WORK_GROUP_SIZE,
            LAUNCH(fixture.queue, new_kernel(program, "modest"), .global = {512}, .local = {512}));
}

TEST(the_registers_of_the_twin_limit_only_launches_with_an_offset) {
    start();
    ur_kernel_handle_t kernel = new_kernel(binary_program(), "close");
    OK(LAUNCH(fixture.queue, kernel, .global = {1024}, .local = {1024}));
    REFUSED(OUT_OF_RESOURCES,
            LAUNCH(fixture.queue, kernel, .offset = {1}, .global = {1024}, .local = {1024}));
    CONTAINS(last_error(), "66 registers");
    size_t most = QUERY(size_t, urKernelGetGroupInfo, kernel, fixture.device,
                        UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE);
    OK(LAUNCH(fixture.queue, kernel, .offset = {1}, .global = {most}, .local = {most}));
}

// DPC++'s code scales the coordinates when the word's lowest bit is set, and again for repeating.
TEST(a_sampler_has_its_coordinates_scaled_once) {
    start();
    REQUIRE(IMAGE_SUPPORT);
    ur_kernel_handle_t kernel = new_kernel(binary_program(), "sample");
    for (ur_sampler_addressing_mode_t mode = 0; mode <= UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT;
         mode++) {
        ur_sampler_desc_t settings = {UR_STRUCTURE_TYPE_SAMPLER_DESC, NULL, true, mode,
                                      UR_SAMPLER_FILTER_MODE_LINEAR};
        ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
        OK(urSamplerCreate(fixture.context, &settings, sampler));
        OK(urKernelSetArgSampler(kernel, 0, NULL, *sampler));
        run(kernel, 1, 1);
        bool repeats = mode >= UR_SAMPLER_ADDRESSING_MODE_REPEAT;
        assert_int_equal(last_launch()->arguments[0], mode << 2 | 2 | !repeats);
    }
}

TEST(a_wider_value_is_narrowed_only_when_it_fits) {
    start();
    ur_kernel_handle_t kernel = tiled_kernel(NULL, 4);
    REFUSED(INVALID_KERNEL_ARGUMENT_SIZE,
            urKernelSetArgValue(kernel, 2, sizeof(uint64_t), NULL, &(uint64_t){0x10000}));
    REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, urKernelSetArgValue(kernel, 2, 1, NULL, ""));
    OK(urKernelSetArgValue(kernel, 2, sizeof(uint64_t), NULL, &(uint64_t){0xF00D}));
    OK(LAUNCH(fixture.queue, kernel, .global = {32}, .local = {32}));
    assert_int_equal(recorded_arguments().value, 0xF00D);
    assert_int_equal(recorded_arguments().large, 4);
}

TEST(a_chosen_group_size_keeps_the_whole_grid) {
    start();
    ur_kernel_handle_t kernel = SET_ARGUMENTS(new_kernel(binary_program(), "lone"), U32(1));
    static const size_t cases[][3] = {{1, 65536, 1}, {1, 1, 65536}, {(size_t)1 << 31, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(urEnqueueKernelLaunch(fixture.queue, kernel, 3, NULL, cases[i], NULL, 0, NULL,
                                 NO_EVENTS));
        struct launch_shape shape = last_launch()->shape;
        for (int axis = 0; axis < 3; axis++) {
            assert_int_equal((size_t)shape.grid[axis] * shape.block[axis], cases[i][axis]);
        }
    }
}

TEST(the_image_alone_can_require_a_group_size) {
    start();
    if (is_hip()) {
        unsupported("the stand-in's code objects name no group sizes");
    }
    ur_kernel_handle_t kernel = new_kernel(binary_program(), "fixed");
    OK(LAUNCH(fixture.queue, kernel, .dimensions = 3, .global = {32, 32, 2}));
    struct launch_shape shape = last_launch()->shape;
    assert_true(shape.block[0] == 8 && shape.block[1] == 4 && shape.block[2] == 1);
    REFUSED(INVALID_WORK_GROUP_SIZE, LAUNCH(fixture.queue, kernel, .global = {32}, .local = {32}));
    // An earlier kernel in the text does not inherit it.
    OK(LAUNCH(fixture.queue, tiled_kernel(NULL, 4), .global = {32}, .local = {32}));
}

TEST(a_global_variable_is_reached_within_its_size) {
    start();
    ur_queue_handle_t queue = fixture.queue;
    ur_program_handle_t program = binary_program();
    uint32_t words[4] = {1, 2, 3, 4};
    void *address = NULL;
    size_t size = 0;
    OK(urProgramGetGlobalVariablePointer(fixture.device, program, "table", &size, &address));
    assert_int_equal(size, sizeof words);
    OK(urEnqueueDeviceGlobalVariableWrite(queue, program, "table", true, size, 0, words,
                                          NO_EVENTS));
    WORDS_ARE(download(address, size), 4, 1, 1);
    OK(urEnqueueDeviceGlobalVariableRead(queue, program, "table", true, 8, 8, words, NO_EVENTS));
    WORDS_ARE(words, 2, 3, 1);

    REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableRead(queue, program, "table", true, 8, 12,
                                                             words, NO_EVENTS));
    REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableWrite(queue, program, "table", true, 8,
                                                              SIZE_MAX - 3, words, NO_EVENTS));
    REFUSED(INVALID_VALUE,
            urProgramGetGlobalVariablePointer(fixture.device, program, "absent", &size, &address));
    CONTAINS(last_error(), "absent");
}

// Leaves a block in the cache, and has the driver run out of memory once in `call`.
static void run_out_in(const char *call) {
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_DEVICE, NULL, MIB))));
    control->plan_failure(
        &(struct simulator_failure){.prefix = call, .result = CUDA_ERROR_OUT_OF_MEMORY});
}

TEST(code_can_have_the_memory_of_the_cache) {
    start();
    run_out_in("cuModuleLoad");
    ur_program_handle_t program = binary_program();
    assert_int_equal(control->failures(), 1);
    assert_true(census().device_bytes[0] < MIB);

    run_out_in("cuModuleGetFunction");
    new_kernel(program, "lone");
    assert_int_equal(control->failures(), 1);
    assert_true(census().device_bytes[0] < MIB);
}
