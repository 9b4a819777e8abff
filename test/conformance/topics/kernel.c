// Kernels: their queries and their arguments.
#include "test/conformance/fixture/fixture.h"

#define KERNEL_INFO(type, kernel, name) QUERY(type, urKernelGetInfo, kernel, UR_KERNEL_INFO_##name)
#define GROUP_INFO(kernel, name)                                                                   \
    QUERY(size_t, urKernelGetGroupInfo, kernel, fixture.device, UR_KERNEL_GROUP_INFO_##name)

TEST(describes_itself_and_counts_references) {
    ur_program_handle_t program = suite_program();
    ur_kernel_handle_t kernel = new_kernel(program, "add");
    assert_ptr_equal(KERNEL_INFO(ur_context_handle_t, kernel, CONTEXT), fixture.context);
    assert_ptr_equal(KERNEL_INFO(ur_program_handle_t, kernel, PROGRAM), program);
    CONTAINS(QUERY_TEXT(urKernelGetInfo, kernel, UR_KERNEL_INFO_FUNCTION_NAME), "add");
    assert_non_null(QUERY_TEXT(urKernelGetInfo, kernel, UR_KERNEL_INFO_ATTRIBUTES));
    assert_int_equal(KERNEL_INFO(uint32_t, kernel, REFERENCE_COUNT), 1);
    OK(urKernelRetain(kernel));
    assert_int_equal(KERNEL_INFO(uint32_t, kernel, REFERENCE_COUNT), 2);
    OK(urKernelRelease(kernel));
    assert_int_equal(KERNEL_INFO(uint32_t, kernel, REFERENCE_COUNT), 1);
}

YOKE_TEST(has_the_name_and_parameters_of_its_source) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "sum_groups");
    assert_string_equal(QUERY_TEXT(urKernelGetInfo, kernel, UR_KERNEL_INFO_FUNCTION_NAME),
                        "sum_groups");
    assert_int_equal(KERNEL_INFO(uint32_t, kernel, NUM_ARGS), 3);
}

TEST(unknown_name_is_refused) {
    ur_program_handle_t program = suite_program();
    ur_kernel_handle_t kernel = NULL;
    REFUSED(INVALID_KERNEL_NAME, urKernelCreate(program, "absent", &kernel));
    REFUSED(INVALID_KERNEL_NAME, urKernelCreate(program, "count_", &kernel));
}

TEST(group_limits_lie_within_those_of_the_device) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "reverse_groups");
    size_t most = GROUP_INFO(kernel, WORK_GROUP_SIZE);
    assert_in_range(most, 1, DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE));
    assert_in_range(GROUP_INFO(kernel, PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 1, most);
    uint64_t local_bytes = DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE);
    assert_in_range(GROUP_INFO(kernel, LOCAL_MEM_SIZE), 0, local_bytes);
    assert_in_range(GROUP_INFO(kernel, PRIVATE_MEM_SIZE), 0, MIB);
    size_t required[3] = {1, 1, 1};
    OK(urKernelGetGroupInfo(kernel, fixture.device, UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE,
                            sizeof required, required, NULL));
    SAME_BYTES(required, ((size_t[3]){0}), sizeof required);
}

TEST(suggested_local_size_divides_the_range_and_launches) {
    static const size_t ranges[][3] = {{1}, {4096}, {1009}, {30, 35}, {16, 6, 10}, {1, 1, 512}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const size_t *global = ranges[i];
        describe_case("range {%zu, %zu, %zu}", global[0], global[1], global[2]);
        uint32_t *visits = new_words(4096);
        ur_kernel_handle_t kernel = KERNEL("count_visits", POINTER(visits));
        struct launch launch = {.dimensions = 1 + (global[1] > 0) + (global[2] > 0)};
        memcpy(launch.global, global, sizeof launch.global);
        ur_result_t result = urKernelGetSuggestedLocalWorkSize(
            kernel, fixture.queue, launch.dimensions, launch.offset, global, launch.local);
        if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE && !fixture.is_yoke) {
            unsupported("the adapter suggests no local size");
        }
        OK(result);
        size_t items = 1;
        for (uint32_t d = 0; d < launch.dimensions; d++) {
            CHECK(launch.local[d] && global[d] % launch.local[d] == 0, "it suggests %zu for %zu",
                  launch.local[d], global[d]);
            items *= global[d];
        }
        OK(try_launch(fixture.queue, kernel, &launch));
        WORDS_ARE(download(visits, items * WORD), items, 1, 0);
    }
}

TEST(takes_values_of_every_size_and_alignment) {
    struct {
        uint8_t narrow;
        uint64_t wide;
        uint16_t tail[3];
    } mixed = {5, 0x1122334455667788, {1, 2, 60000}};
    uint8_t byte = 200;
    int16_t negative = -3;
    uint64_t wide = 0xFEDCBA9876543210;
    float real = 2.5F;
    uint8_t last = 7;
    const uint64_t expected[] = {byte, (uint64_t)-3, wide, 10, 5, mixed.wide, 60000, last};
    uint32_t *out = new_words(2 * COUNT_OF(expected));
    run(KERNEL("echo_values", VALUE(byte), POINTER(out), VALUE(negative), VALUE(wide), VALUE(real),
               VALUE(mixed), VALUE(last)),
        1, 0);
    SAME_BYTES(download(out, sizeof expected), expected, sizeof expected);
}

TEST(takes_a_large_struct) {
    uint32_t table[200];
    memcpy(table, random_bytes(sizeof table), sizeof table);
    uint32_t *out = new_words(200);
    run(KERNEL("echo_table", POINTER(out), VALUE(table)), 200, 0);
    SAME_BYTES(download(out, sizeof table), table, sizeof table);
}

TEST(takes_arguments_in_any_order_and_again) {
    uint32_t *out = new_words(4);
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "echo_pair");
    OK(try_set_argument(kernel, 2, U32(2)));
    OK(try_set_argument(kernel, 0, POINTER(out)));
    OK(try_set_argument(kernel, 1, U32(99)));
    OK(try_set_argument(kernel, 1, U32(1)));
    run(kernel, 1, 0);
    OK(try_set_argument(kernel, 0, POINTER(out + 2)));
    OK(try_set_argument(kernel, 2, U32(4)));
    run(kernel, 1, 0);
    SAME_BYTES(download(out, 4 * WORD), ((uint32_t[]){1, 2, 1, 4}), 4 * WORD);
}

TEST(argument_may_change_between_pointer_and_buffer) {
    uint32_t *word = new_words(1);
    ur_mem_handle_t buffer = new_buffer(scratch(WORD), WORD);
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    run(SET_ARGUMENTS(add, BUFFER(buffer), U32(1)), 1, 0);
    run(SET_ARGUMENTS(add, POINTER(word), U32(10)), 1, 0);
    run(SET_ARGUMENTS(add, BUFFER(buffer), U32(100)), 1, 0);
    DATA_IS(download_word(word), 10);
    DATA_IS(*(uint32_t *)read_buffer(buffer, WORD), 101);
}

TEST(launch_keeps_the_arguments_that_it_was_given) {
    uint32_t *words = new_words(101);
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "count_from");
    store_slowly(fixture.queue, POINTER(words + 100), 100);
    for (uint32_t i = 0; i < 100; i++) {
        run(SET_ARGUMENTS(kernel, POINTER(words + i), U32(i)), 1, 0);
    }
    WORDS_ARE(download(words, 101 * WORD), 101, 0, 1);
}

TEST(kernels_of_one_function_have_their_own_arguments) {
    uint32_t *words = new_words(2);
    ur_kernel_handle_t first = KERNEL("add", POINTER(words), U32(1));
    ur_kernel_handle_t second = KERNEL("add", POINTER(words + 1), U32(2));
    run(first, 1, 0);
    run(second, 1, 0);
    WORDS_ARE(download(words, 2 * WORD), 2, 1, 1);
}

TEST(takes_a_null_pointer) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "is_null");
    for (int round = 0; round < 3; round++) {
        run(SET_ARGUMENTS(kernel, POINTER(word), POINTER(round == 1 ? word : NULL)), 1, 0);
        DATA_IS(download_word(word), round == 1 ? 1 : 2);
    }
}

YOKE_TEST(unset_argument_is_named) {
    uint32_t *out = new_words(2);
    for (uint32_t unset = 1; unset <= 2; unset++) {
        ur_kernel_handle_t kernel = new_kernel(suite_program(), "echo_pair");
        OK(try_set_argument(kernel, 0, POINTER(out)));
        OK(try_set_argument(kernel, 3 - unset, U32(3 - unset)));
        REFUSED(INVALID_KERNEL_ARGS, LAUNCH(fixture.queue, kernel, .global = {1}));
        CONTAINS(last_error(), unset == 1 ? "argument 1" : "argument 2");
        OK(try_set_argument(kernel, unset, U32(unset)));
        run(kernel, 1, 0);
        WORDS_ARE(download(out, 2 * WORD), 2, 1, 1);
    }
}

// A wrong argument may be refused when it is set, or at the launch.
static ur_result_t launch_with_size(ur_kernel_handle_t kernel, uint32_t index, size_t size) {
    ur_result_t result = urKernelSetArgValue(kernel, index, size, NULL, scratch(size));
    return result ? result : LAUNCH(fixture.queue, kernel, .global = {1});
}

static ur_result_t set_and_launch(uint32_t index, size_t size) {
    return launch_with_size(KERNEL("echo_pair", POINTER(new_words(2)), U32(1), U32(2)), index,
                            size);
}

YOKE_TEST(argument_past_the_last_is_refused) {
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, set_and_launch(3, WORD));
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, set_and_launch(40, WORD));
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX, set_and_launch(UINT32_MAX, WORD));
    check_runtime_works();
}

YOKE_TEST(argument_of_the_wrong_size_is_named) {
    const size_t sizes[] = {0, 2, 5, 8, DEVICE_INFO(size_t, MAX_PARAMETER_SIZE) + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        describe_case("%zu bytes", sizes[i]);
        REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, set_and_launch(2, sizes[i]));
        CONTAINS(last_error(), "argument 2");
    }
    check_runtime_works();
}

static ur_program_handle_t through_its_binary(ur_program_handle_t program) {
    size_t size = QUERY(size_t, urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES);
    const uint8_t *bytes = scratch(size);
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof bytes, (void *)&bytes, NULL));
    ur_program_handle_t *copy = kept_slot(KIND_PROGRAM);
    OK(urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &size, &bytes, NULL, copy));
    OK(urProgramBuild(fixture.context, *copy, NULL));
    return *copy;
}

YOKE_TEST(struct_or_named_type_of_the_wrong_size_is_named) {
    ur_program_handle_t built = built_program(
        "typedef float real;\n"
        "struct three { uint32_t words[3]; };\n"
        "YOKE_KERNEL(take, (YOKE_GLOBAL uint32_t *, out), (struct three, all), (real, one)) {\n"
        "    *out = all.words[2] + (uint32_t)one;\n"
        "}\n",
        NULL);
    const ur_program_handle_t programs[] = {built, through_its_binary(built)};
    const uint32_t three[] = {1, 2, 40};
    const float one = 2;
    static const struct {
        uint32_t index;
        size_t size;
    } mistakes[] = {{1, 8}, {1, 16}, {2, 2}, {2, 8}};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        uint32_t *out = new_words(1);
        ur_kernel_handle_t kernel = new_kernel(programs[i], "take");
        for (size_t j = 0; j < COUNT_OF(mistakes); j++) {
            uint32_t index = mistakes[j].index;
            size_t size = mistakes[j].size;
            describe_case("program %zu, %zu bytes for argument %u", i, size, index);
            SET_ARGUMENTS(kernel, POINTER(out), VALUE(three), VALUE(one));
            REFUSED(INVALID_KERNEL_ARGUMENT_SIZE, launch_with_size(kernel, index, size));
            CONTAINS(last_error(), index == 1 ? "argument 1" : "argument 2");
        }
        run(SET_ARGUMENTS(kernel, POINTER(out), VALUE(three), VALUE(one)), 1, 0);
        DATA_IS(download_word(out), 42);
    }
}

YOKE_TEST(sub_groups_cover_the_largest_group) {
    ur_kernel_handle_t add = new_kernel(suite_program(), "add");
    uint32_t size = 0;
    ur_result_t result = urKernelGetSubGroupInfo(
        add, fixture.device, UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE, sizeof size, &size, NULL);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION &&
        DEVICE_INFO(uint32_t, MAX_NUM_SUB_GROUPS) == 0) {
        unsupported("the device has no sub-groups");
    }
    OK(result);
    size_t count = QUERY(uint32_t, urKernelGetSubGroupInfo, add, fixture.device,
                         UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS);
    assert_in_range(group_size_up_to(add, SIZE_MAX), (count - 1) * size + 1, count * size);
}
