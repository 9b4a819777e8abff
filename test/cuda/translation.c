// SPIR-V on the CUDA adapter. The driver records a translated kernel's launches, and runs none.
#include "test/cuda/harness.h"
#include "test/cuda/images.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define TILED                                                                                      \
    "typedef struct { char tag; double weight; } pair;\n"                                          \
    "kernel void tiled(global double *out, local int *small, pair value, local long *large) {\n"   \
    "    small[0] = value.tag; large[0] = 2; barrier(CLK_LOCAL_MEM_FENCE);\n"                      \
    "    out[get_global_id(0)] = value.weight + small[1] + large[1];\n"                            \
    "}\n"                                                                                          \
    "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed(global int *out) {\n"        \
    "    *out = 1;\n"                                                                              \
    "}\n"

static void start_with_tools(void) {
    const char *prefix = getenv("YOKE_TEST_LLVM");
    if (!prefix) {
        skip_cleanup();
        lacks_compiler("YOKE_TEST_LLVM does not name a prefix that has llvm-spirv");
    }
    setenv("YOKE_LLVM_PREFIX", prefix, 1);
    start();
    assert_true(takes_spirv());
}

static ur_program_handle_t build(const char *source) {
    ur_program_handle_t program = new_spirv_program(source, "CL2.0");
    OK(urProgramBuild(fixture.context, program, NULL));
    return program;
}

static const char *log_of(ur_program_handle_t program) {
    return QUERY_TEXT(urProgramGetBuildInfo, program, fixture.device, UR_PROGRAM_BUILD_INFO_LOG);
}

static char *binary_of(ur_program_handle_t program) {
    char *bytes =
        scratch(QUERY(size_t, urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES) + 1);
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof bytes, (void *)&bytes, NULL));
    return bytes;
}

static struct text text_of(const void *bytes, size_t size) {
    struct text copy = {0};
    text_append(&copy, bytes, size);
    return copy;
}

static ur_program_handle_t reloaded(ur_program_handle_t program) {
    const char *binary = binary_of(program);
    return program_of_image(text_of(binary, strlen(binary)));
}

#define HAS(text, part) CHECK(strstr(text, part), "\"%s\" is not in: %s", part, text)

TEST(a_kernel_takes_its_own_arguments_and_an_offset) {
    start_with_tools();
    struct pair {
        char tag;
        double weight;
    } value = {7, 0.5};
    struct {
        void *out;
        uint32_t small;
        struct pair value;
        uint32_t large;
        uint32_t offset[3];
    } seen;
    void *out = new_words(2);
    ur_program_handle_t program = build(TILED);
    ur_kernel_handle_t kernel = SET_ARGUMENTS(new_kernel(program, "tiled"), POINTER(out), LOCAL(12),
                                              VALUE(value), LOCAL(64));
    run(kernel, 64, 32);
    assert_string_equal(last_launch()->function, "tiled");

    OK(LAUNCH(fixture.queue, kernel, .dimensions = 2, .offset = {5, 7}, .global = {64, 6}));
    assert_string_equal(last_launch()->function, "tiled_with_offset");
    assert_int_equal(last_launch()->argument_size, sizeof seen);
    memcpy(&seen, last_launch()->arguments, sizeof seen);
    assert_ptr_equal(seen.out, out);
    assert_true(seen.value.tag == 7 && seen.value.weight == 0.5);
    assert_int_equal(seen.small, 0);
    assert_int_equal(seen.large, 64);
    assert_int_equal(last_launch()->shape.shared_bytes, 128);
    SAME_BYTES(seen.offset, ((uint32_t[]){5, 7, 0}), sizeof seen.offset);
    assert_string_equal(QUERY_TEXT(urProgramGetInfo, program, UR_PROGRAM_INFO_KERNEL_NAMES),
                        "tiled;fixed");
}

TEST(a_required_group_size_holds) {
    start_with_tools();
    ur_kernel_handle_t kernel =
        SET_ARGUMENTS(new_kernel(build(TILED), "fixed"), POINTER(new_words(1)));
    REFUSED(INVALID_WORK_GROUP_SIZE, LAUNCH(fixture.queue, kernel, .global = {32}, .local = {32}));
    OK(LAUNCH(fixture.queue, kernel, .dimensions = 2, .offset = {1}, .global = {16, 8}));
    // It never reads its ids.
    assert_string_equal(last_launch()->function, "fixed");
    SAME_BYTES(last_launch()->shape.block, ((unsigned[]){8, 4, 1}), 3 * sizeof(unsigned));
}

TEST(a_refused_kernel_leaves_the_others) {
    start_with_tools();
    ur_program_handle_t program =
        build("kernel void good(global int *out) { *out = 1; }\n"
              "kernel __attribute__((intel_reqd_sub_group_size(16))) void narrow(void) {}\n");
    const char *reason = "it needs sub-groups of 16, and the device's have 32";
    HAS(log_of(program), reason);
    new_kernel(program, "good");
    ur_kernel_handle_t kernel = NULL;
    REFUSED(PROGRAM_BUILD_FAILURE, urKernelCreate(program, "narrow", &kernel));
    HAS(last_error(), reason);
    REFUSED(INVALID_KERNEL_NAME, urKernelCreate(program, "arrow", &kernel));
}

TEST(programs_link_and_an_undefined_function_is_named) {
    start_with_tools();
    ur_program_handle_t parts[] = {
        new_spirv_program("int far(int);\nkernel void near(global int *out) { *out = far(3); }\n",
                          "CL2.0"),
        new_spirv_program("int far(int x) { return 1000 * x + 141; }\n", "CL2.0"),
        unbuilt_program_of_image(
            fatbin_of(".version 8.0\n.target sm_90\n.address_size 64\n", NULL)),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        OK(urProgramCompile(fixture.context, parts[i], NULL));
    }
    ur_program_handle_t linked = NULL;
    OK(urProgramLink(fixture.context, 2, parts, NULL, &linked));
    new_kernel(keep(KIND_PROGRAM, linked), "near");
    HAS(binary_of(linked), "3141");

    REFUSED(PROGRAM_LINK_FAILURE, urProgramLink(fixture.context, 1, parts, NULL, &linked));
    HAS(log_of(keep(KIND_PROGRAM, linked)), "it calls far, which no linked program defines");
    REFUSED(PROGRAM_LINK_FAILURE, urProgramLink(fixture.context, 3, parts, NULL, &linked));
    HAS(log_of(keep(KIND_PROGRAM, linked)), "SPIR-V links only with SPIR-V");
}

TEST(each_value_of_a_constant_gets_its_own_code) {
    start_with_tools();
    static const char source[] = CONSTANT_OF(
        "int") "kernel void put(global int *out) { *out = __spirv_SpecConstant(7, 1111); }\n";
    HAS(binary_of(build(source)), "1111");
    ur_program_handle_t program = new_spirv_program(source, "CL2.0");
    const ur_specialization_constant_info_t constant = {7, sizeof(int), &(int){2222}};
    OK(urProgramSetSpecializationConstants(program, 1, &constant));
    OK(urProgramBuild(fixture.context, program, NULL));
    HAS(binary_of(program), "2222");
    assert_null(strstr(binary_of(program), "1111"));
}

TEST(the_host_reaches_a_variable_also_in_a_saved_binary) {
    start_with_tools();
    ur_program_handle_t program =
        build("global uint table[4];\nkernel void bump(void) { table[1]++; }\n");
    ur_program_handle_t programs[] = {program, reloaded(program)};
    for (uint32_t i = 0; i < COUNT_OF(programs); i++) {
        uint32_t word = 40 + i;
        OK(urEnqueueDeviceGlobalVariableWrite(fixture.queue, programs[i], "table", true, WORD,
                                              3 * WORD, &word, NO_EVENTS));
        word = 0;
        OK(urEnqueueDeviceGlobalVariableRead(fixture.queue, programs[i], "table", true, WORD,
                                             3 * WORD, &word, NO_EVENTS));
        assert_int_equal(word, 40 + i);
        REFUSED(INVALID_VALUE, urEnqueueDeviceGlobalVariableRead(fixture.queue, programs[i], "tab",
                                                                 true, WORD, 0, &word, NO_EVENTS));
    }
}

TEST(a_variable_is_found_whatever_symbol_the_metadata_gives_it) {
    start_with_tools();
    const struct text *spirv = spirv_of("global uint table[4];\n", "CL2.0");
    struct {
        uint64_t bits;
        char symbol[5];
    } value = {40, {'o', 't', 'h', 'e', 'r'}};
    const ur_program_metadata_t mapping = {
        "table@global_id_mapping", UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY, 13, {.pData = &value}};
    const ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, NULL, 1,
                                                &mapping};
    ur_program_handle_t program = NULL;
    OK(urProgramCreateWithIL(fixture.context, spirv->data, spirv->size, &properties, &program));
    OK(urProgramBuild(fixture.context, keep(KIND_PROGRAM, program), NULL));
    size_t size = 0;
    void *address = NULL;
    OK(urProgramGetGlobalVariablePointer(fixture.device, program, "table", &size, &address));
    assert_int_equal(size, 4 * WORD);
}

TEST(a_root_barrier_allows_many_groups_also_in_a_saved_binary) {
    start_with_tools();
    ur_program_handle_t program =
        build("__attribute__((overloadable)) void __spirv_ControlBarrier(int, int, int);\n"
              "kernel void _ZTS4root(void) { __spirv_ControlBarrier(1, 1, 0x310); }\n");
    HAS(binary_of(program), "%envreg1");
    ur_program_handle_t programs[] = {program, reloaded(program)};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        uint32_t count = 0;
        OK(urKernelSuggestMaxCooperativeGroupCount(new_kernel(programs[i], "_ZTS4root"),
                                                   fixture.device, 1, (size_t[]){32}, 0, &count));
        assert_int_equal(count, 4 * 3);
    }
}

static void count_translations(ur_logger_level_t level, const char *message, void *count) {
    (void)level;
    *(int *)count += strstr(message, "translating") != NULL;
}

TEST(a_second_build_comes_from_the_cache_with_its_log) {
    start_with_tools();
    char source[256];
    snprintf(source, sizeof source,
             "kernel void put(global long *out) { *out = %ld + %ldL; }\n"
             "kernel void draw(read_only image2d_array_t image) {}\n",
             (long)getpid(), (long)time(NULL) << 22);
    static int translations;
    OK(urAdapterSetLoggerCallback(fixture.adapter, count_translations, &translations,
                                  UR_LOGGER_LEVEL_INFO));
    ur_program_handle_t first = build(source);
    assert_int_equal(translations, 1);
    ur_program_handle_t second = build(source);
    assert_int_equal(translations, 1);
    assert_string_equal(binary_of(first), binary_of(second));
    HAS(log_of(second), "kernel draw cannot be translated");
}

TEST(damaged_spirv_is_refused) {
    start_with_tools();
    const struct text *spirv = spirv_of(TILED, "CL2.0");
    ur_program_handle_t program = NULL;
    REFUSED(INVALID_BINARY,
            urProgramCreateWithIL(fixture.context, spirv->data, spirv->size - 4, NULL, &program));

    // The first instruction keeps its length, and gets an operation that nothing has.
    struct text unknown = text_of(spirv->data, spirv->size);
    memcpy(unknown.data + 5 * WORD, &(uint16_t){0xFFF0}, sizeof(uint16_t));
    program = unbuilt_program_of_image(unknown);
    REFUSED(PROGRAM_BUILD_FAILURE, urProgramBuild(fixture.context, program, NULL));
    HAS(log_of(program), "the SPIR-V is damaged, or has an instruction that is unknown");
}

TEST(without_the_tools_each_error_names_the_cure) {
    start();
    const char *cure = "micromamba create -p '";
    assert_false(takes_spirv());
    assert_null(strstr(QUERY_TEXT(urDeviceGetInfo, fixture.device, UR_DEVICE_INFO_EXTENSIONS),
                       "il_program"));
    const struct text *spirv = spirv_of(TILED, "CL2.0");
    ur_program_handle_t program = NULL;
    REFUSED(UNSUPPORTED_FEATURE,
            urProgramCreateWithIL(fixture.context, spirv->data, spirv->size, NULL, &program));
    HAS(last_error(), cure);
    program = unbuilt_program_of_image(text_of(spirv->data, spirv->size));
    REFUSED(PROGRAM_BUILD_FAILURE, urProgramBuild(fixture.context, program, NULL));
    HAS(log_of(program), cure);
}
