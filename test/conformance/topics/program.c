// Building programs from source and from binaries, and their queries.
#include "test/conformance/fixture/fixture.h"

#include <stdio.h>

#define PROGRAM_INFO(type, program, name)                                                          \
    QUERY(type, urProgramGetInfo, program, UR_PROGRAM_INFO_##name)
#define BUILD_INFO(type, program, name)                                                            \
    QUERY(type, urProgramGetBuildInfo, program, fixture.device, UR_PROGRAM_BUILD_INFO_##name)
#define BUILD_TEXT(program, name)                                                                  \
    QUERY_TEXT(urProgramGetBuildInfo, program, fixture.device, UR_PROGRAM_BUILD_INFO_##name)

static const char source[] = "#ifndef ANSWER\n"
                             "#define ANSWER 42\n"
                             "#endif\n"
                             "YOKE_KERNEL(answer, (YOKE_GLOBAL uint32_t *, out)) {\n"
                             "    out[0] = ANSWER;\n"
                             "}\n"
                             "YOKE_GROUP_KERNEL(other, (YOKE_GLOBAL uint32_t *, out)) {\n"
                             "    out[0] = 1;\n"
                             "}\n";

static uint32_t answer_of(ur_program_handle_t program) {
    uint32_t *word = new_words(1);
    run(SET_ARGUMENTS(new_kernel(program, "answer"), POINTER(word)), 1, 0);
    return download_word(word);
}

struct binary {
    uint8_t *bytes;
    size_t size;
};

static struct binary binary_of(ur_program_handle_t program) {
    struct binary binary = {.size = PROGRAM_INFO(size_t, program, BINARY_SIZES)};
    assert_true(binary.size > 0);
    binary.bytes = scratch(binary.size);
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof binary.bytes, &binary.bytes,
                        NULL));
    return binary;
}

// A binary may be refused when it is given, or when it is built.
static ur_result_t load(struct binary binary, ur_program_handle_t *program) {
    const uint8_t *bytes = binary.bytes;
    ur_result_t result = urProgramCreateWithBinary(fixture.context, 1, &fixture.device,
                                                   &binary.size, &bytes, NULL, program);
    return result ? result : urProgramBuild(fixture.context, *program, NULL);
}

static void check_is_refused(struct binary binary) {
    mark_last_error();
    ur_result_t result = load(binary, kept_slot(KIND_PROGRAM));
    check_either(HERE, "loading the binary", result, UR_RESULT_ERROR_INVALID_BINARY,
                 result == UR_RESULT_ERROR_INVALID_NATIVE_BINARY
                     ? result
                     : UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE);
}

TEST(describes_itself_and_counts_references) {
    ur_program_handle_t program = new_program(fixture.context, source);
    assert_ptr_equal(PROGRAM_INFO(ur_context_handle_t, program, CONTEXT), fixture.context);
    assert_int_equal(PROGRAM_INFO(uint32_t, program, NUM_DEVICES), 1);
    assert_ptr_equal(PROGRAM_INFO(ur_device_handle_t, program, DEVICES), fixture.device);
    assert_int_equal(PROGRAM_INFO(uint32_t, program, REFERENCE_COUNT), 1);
    OK(urProgramRetain(program));
    assert_int_equal(PROGRAM_INFO(uint32_t, program, REFERENCE_COUNT), 2);
    OK(urProgramRelease(program));
    assert_int_equal(PROGRAM_INFO(uint32_t, program, REFERENCE_COUNT), 1);
}

TEST(reports_the_state_of_its_build) {
    ur_program_handle_t program = new_program(fixture.context, source);
    assert_int_equal(BUILD_INFO(ur_program_build_status_t, program, STATUS),
                     UR_PROGRAM_BUILD_STATUS_NONE);
    OK(urProgramBuild(fixture.context, program, NULL));
    assert_int_equal(BUILD_INFO(ur_program_build_status_t, program, STATUS),
                     UR_PROGRAM_BUILD_STATUS_SUCCESS);
    assert_int_equal(BUILD_INFO(ur_program_binary_type_t, program, BINARY_TYPE),
                     UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_non_null(BUILD_TEXT(program, LOG));
    DATA_IS(answer_of(program), 42);
}

YOKE_TEST(lists_its_kernels_by_their_source_names) {
    ur_program_handle_t program = built_program(source, NULL);
    const char *names = QUERY_TEXT(urProgramGetInfo, program, UR_PROGRAM_INFO_KERNEL_NAMES);
    CHECK(!strcmp(names, "answer;other") || !strcmp(names, "other;answer"), "they are %s", names);
    assert_int_equal(PROGRAM_INFO(size_t, program, NUM_KERNELS), 2);
}

YOKE_TEST(options_define_macros) {
    ur_program_handle_t program = built_program(source, "-DANSWER=SEVEN  -D SEVEN=7");
    DATA_IS(answer_of(program), 7);
    CONTAINS(BUILD_TEXT(program, OPTIONS), "-DANSWER=SEVEN");
    DATA_IS(answer_of(built_program(source, "-DANSWER=8")), 8);
}

YOKE_TEST(failed_build_names_the_file_and_line) {
    ur_program_handle_t program =
        new_program(fixture.context, "YOKE_KERNEL(broken, (YOKE_GLOBAL int *, out)) {\n"
                                     "    out[0] = 1;\n"
                                     "    out[1] = never_declared;\n"
                                     "}\n");
    REFUSED(PROGRAM_BUILD_FAILURE, urProgramBuild(fixture.context, program, NULL));
    assert_int_equal(BUILD_INFO(ur_program_build_status_t, program, STATUS),
                     UR_PROGRAM_BUILD_STATUS_ERROR);
    const char *log = BUILD_TEXT(program, LOG);
    CONTAINS(log, "never_declared");
    CHECK(strstr(log, SOURCE_FILE_NAME ":3") || strstr(log, SOURCE_FILE_NAME "(3)"),
          "the log does not name line 3 of " SOURCE_FILE_NAME ": %s", log);
    ur_kernel_handle_t kernel = NULL;
    REFUSED(INVALID_PROGRAM_EXECUTABLE, urKernelCreate(program, "broken", &kernel));

    OK(urProgramBuild(fixture.context, program, "-Dnever_declared=2"));
    new_kernel(program, "broken");
}

YOKE_TEST(source_needs_no_terminator) {
    char *followed = scratch(sizeof source + 20);
    snprintf(followed, sizeof source + 20, "%s#error past the end", source);
    yoke_program_source_t marker = {YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE, NULL, NULL};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &marker, 0, NULL};
    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OK(urProgramCreateWithIL(fixture.context, followed, strlen(source), &properties, program));
    memset(followed, '?', sizeof source);
    OK(urProgramBuild(fixture.context, *program, ""));
    DATA_IS(answer_of(*program), 42);
}

TEST(binary_loads_as_the_same_program) {
    struct binary binary = binary_of(built_program(source, NULL));
    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OK(load(binary, program));
    memset(binary.bytes, 0, binary.size);
    DATA_IS(answer_of(*program), 42);
}

TEST(garbage_binary_is_refused) {
    check_is_refused((struct binary){random_bytes(3000), 3000});
    check_is_refused((struct binary){scratch(64), 64});
    check_runtime_works();
}

YOKE_TEST(truncated_binary_is_refused) {
    struct binary binary = binary_of(built_program(source, NULL));
    const size_t sizes[] = {1, 4, 20, 64, binary.size / 2};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        describe_case("%zu of %zu bytes", sizes[i], binary.size);
        check_is_refused((struct binary){copy_of(binary.bytes, sizes[i]), sizes[i]});
    }
    check_runtime_works();
}

YOKE_TEST(garbage_intermediate_language_is_refused) {
    REFUSED_EITHER(INVALID_BINARY, UNSUPPORTED_FEATURE,
                   urProgramCreateWithIL(fixture.context, random_bytes(400), 400, NULL,
                                         kept_slot(KIND_PROGRAM)));
}

TEST(compiles_and_links) {
    REQUIRE(LINKER_AVAILABLE);
    ur_program_handle_t object = new_program(fixture.context, source);
    ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
    OK(urProgramCompile(fixture.context, object, NULL));
    assert_int_equal(BUILD_INFO(ur_program_binary_type_t, object, BINARY_TYPE),
                     UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    OK(urProgramLink(fixture.context, 1, &object, NULL, linked));
    OK(urProgramRelease(disown(object)));
    assert_int_equal(BUILD_INFO(ur_program_binary_type_t, *linked, BINARY_TYPE),
                     UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
    DATA_IS(answer_of(*linked), 42);
}

TEST(builds_compiles_and_links_for_named_devices) {
    REQUIRE(MULTI_DEVICE_COMPILE_SUPPORT_EXP);
    ur_program_handle_t program = new_program(fixture.context, source);
    OK(urProgramBuildExp(program, 1, &fixture.device, NULL));
    DATA_IS(answer_of(program), 42);

    ur_program_handle_t object = new_program(fixture.context, source);
    ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
    OK(urProgramCompileExp(object, 1, &fixture.device, NULL));
    OK(urProgramLinkExp(fixture.context, 1, &fixture.device, 1, &object, NULL, linked));
    DATA_IS(answer_of(*linked), 42);
}

static const char caller[] =
    CONSTANT_OF("uint") "uint hundreds(void);\n"
                        "YOKE_KERNEL(answer, (YOKE_GLOBAL uint32_t *, out)) {\n"
                        "    out[0] = 100 * hundreds() + __spirv_SpecConstant(0, 1U);\n"
                        "}\n";
static const char library[] = CONSTANT_OF("uint") CONSTANT_OF("ulong") CONSTANT_OF(
    "bool") "uint hundreds(void) {\n"
            "    uint sum = __spirv_SpecConstant(0, 2U) + (__spirv_SpecConstant(1, 0UL) >> 32);\n"
            "    return __spirv_SpecConstant(2, false) ? sum + __spirv_SpecConstant(0, 2U) : 0;\n"
            "}\n";

// Each image numbers its constants from 0, and declares one again for each use.
TEST(linked_images_keep_their_own_constants) {
    REQUIRE(PROGRAM_SET_SPECIALIZATION_CONSTANTS);
    ur_program_handle_t parts[] = {new_spirv_program(caller, "CL1.2"),
                                   new_spirv_program(library, "CL1.2")};
    const ur_specialization_constant_info_t values[] = {{0, WORD, &(uint32_t){7}},
                                                        {0, WORD, &(uint32_t){30}},
                                                        {1, 8, &(uint64_t){UINT64_C(4) << 32}},
                                                        {2, 1, &(uint8_t){1}}};
    OK(urProgramSetSpecializationConstants(parts[0], 1, &values[0]));
    OK(urProgramSetSpecializationConstants(parts[1], 3, &values[1]));
    OK(urProgramCompile(fixture.context, parts[0], "-cl-mad-enable"));
    OK(urProgramCompile(fixture.context, parts[1], "-cl-mad-enable"));
    ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
    ur_result_t result = urProgramLink(fixture.context, 2, parts, NULL, linked);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        unsupported("the driver does not link");
    }
    OK(result);
    DATA_IS(answer_of(*linked), 6407);
}

// A compile step may leave its work to the link, whose failure then shows that the option arrived.
TEST(compile_options_reach_the_driver) {
    static const char option[] = "-no-such-option";
    if (urProgramBuild(fixture.context, new_spirv_program(source, "CL1.2"), option) ==
        UR_RESULT_SUCCESS) {
        unsupported("the driver ignores an option that it does not know");
    }
    const struct {
        const char *sources[2];
        uint32_t count;
    } links[] = {{{source}, 1}, {{library, caller}, 2}};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        describe_case("%u images", links[i].count);
        ur_program_handle_t parts[2];
        ur_result_t result = UR_RESULT_SUCCESS;
        for (uint32_t j = 0; j < links[i].count && result == UR_RESULT_SUCCESS; j++) {
            parts[j] = new_spirv_program(links[i].sources[j], "CL1.2");
            result = urProgramCompile(fixture.context, parts[j], j == i ? option : NULL);
        }
        if (result == UR_RESULT_SUCCESS) {
            result = urProgramLink(fixture.context, links[i].count, parts, NULL,
                                   kept_slot(KIND_PROGRAM));
        }
        CHECK(result != UR_RESULT_SUCCESS, "the option was lost");
    }
}

YOKE_TEST(unknown_variable_has_no_address) {
    REQUIRE(GLOBAL_VARIABLE_SUPPORT);
    void *address = NULL;
    REFUSED(INVALID_VALUE, urProgramGetGlobalVariablePointer(fixture.device, suite_program(),
                                                             "absent", NULL, &address));
}

TEST(has_no_kernels_before_it_is_built) {
    ur_program_handle_t program = new_program(fixture.context, source);
    ur_kernel_handle_t kernel = NULL;
    REFUSED(INVALID_PROGRAM_EXECUTABLE, urKernelCreate(program, "answer", &kernel));
}
