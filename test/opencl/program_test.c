// Binaries, SPIR-V and build options.
#include "test/opencl/fixture.h"

#include <elf.h>

static ur_result_t load_binary(const uint8_t *bytes, size_t size) {
    ur_program_handle_t program = NULL;
    ur_result_t result = urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &size,
                                                   &bytes, NULL, &program);
    if (result == UR_RESULT_SUCCESS) {
        result = urProgramBuild(fixture.context, program, NULL);
        if (result == UR_RESULT_SUCCESS) {
            assert_success(urKernelRelease(make_kernel(program, "add")));
        }
        assert_success(urProgramRelease(program));
    }
    return result;
}

static void a_damaged_binary_is_refused(void **state) {
    (void)state;
    size_t size = 0;
    assert_success(
        urProgramGetInfo(fixture.program, UR_PROGRAM_INFO_BINARY_SIZES, sizeof(size), &size, NULL));
    uint8_t *binary = test_malloc(size);
    assert_success(
        urProgramGetInfo(fixture.program, UR_PROGRAM_INFO_BINARIES, sizeof(binary), &binary, NULL));
    uint8_t *native = memmem(binary, size, "poclbin", 7);
    native = native ? native : memmem(binary, size, ELFMAG, SELFMAG);
    assert_non_null(native);
    size_t native_size = size - (size_t)(native - binary);

    assert_success(load_binary(binary, size));
    assert_success(load_binary(native, native_size));
    for (size_t length = 1; length < native_size; length += 1 + length / 8) {
        assert_int_equal(load_binary(binary, length), UR_RESULT_ERROR_INVALID_BINARY);
        assert_int_equal(load_binary(native, length), UR_RESULT_ERROR_INVALID_BINARY);
    }
    for (size_t at = 0; at < size; at += 1 + at / 8) {
        binary[at] ^= 0x40;
        assert_int_equal(load_binary(binary, size), UR_RESULT_ERROR_INVALID_BINARY);
        binary[at] ^= 0x40;
    }
    assert_int_equal(load_binary((const uint8_t *)"BC\xC0\xDE and no more", 16),
                     UR_RESULT_ERROR_INVALID_BINARY);
    // In PoCL's format: no kernels, and one run of files, which is empty.
    uint8_t hollow[77 + 8] = {0};
    memcpy(hollow, native, 20);
    hollow[32] = 1;
    assert_int_equal(load_binary(hollow, sizeof(hollow)), UR_RESULT_ERROR_INVALID_BINARY);
    test_free(binary);
}

// Runs the kernel `answer`, and releases the program.
static uint32_t answer_of(ur_program_handle_t program) {
    void *word = allocate(4);
    ur_kernel_handle_t kernel = make_kernel(program, "answer");
    assert_success(urKernelSetArgPointer(kernel, 0, NULL, word));
    assert_success(launch_one(fixture.queue, kernel, NULL));
    uint32_t answer = read_word(word);
    assert_success(urKernelRelease(kernel));
    assert_success(urProgramRelease(program));
    assert_success(urUSMFree(fixture.context, word));
    return answer;
}

static void macros_are_defined_in_the_order_given(void **state) {
    (void)state;
    ur_program_handle_t program = NULL;
    assert_success(build_source("#ifndef GONE\n"
                                "YOKE_KERNEL(answer, (YOKE_GLOBAL int *, word)) {\n"
                                "    *word = ONE + TWICE(20) + (1 EQUALS 1);\n"
                                "}\n"
                                "#endif\n",
                                "-DGONE -DONE -DTWICE(x)=2*x -DEQUALS=== -UGONE", &program));
    assert_int_equal(answer_of(program), 42);
}

struct spirv {
    uint32_t words[128];
    size_t count;
};

static void emit(struct spirv *module, const uint32_t *words, size_t count) {
    memcpy(&module->words[module->count], words, count * sizeof(*words));
    module->words[module->count] |= (uint32_t)count << 16;
    module->count += count;
}

#define EMIT(...)                                                                                  \
    emit(&module, (const uint32_t[]){__VA_ARGS__},                                                 \
         sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define LETTERS(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

enum operation {
    OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15,
    OP_CAPABILITY = 17,
    OP_TYPE_VOID = 19,
    OP_TYPE_INT = 21,
    OP_TYPE_POINTER = 32,
    OP_TYPE_FUNCTION = 33,
    OP_SPEC_CONSTANT = 50,
    OP_FUNCTION = 54,
    OP_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_CALL = 57,
    OP_STORE = 62,
    OP_DECORATE = 71,
    OP_ADD = 128,
    OP_LABEL = 248,
    OP_RETURN = 253,
    OP_RETURN_VALUE = 254,
};

enum {
    ADDRESSES = 4,
    LINKAGE = 5,
    KERNEL = 6,
    PHYSICAL_64 = 2,
    OPENCL = 2,
    GLOBAL = 5
};
enum {
    SPEC_ID = 1,
    LINKAGE_NAME = 41,
    CONSTANT_ID = 7
};

// The kernel `answer` stores two(c), where c is a specialization constant that starts as 1, and
// two() doubles. A module has the kernel, the body of two(), or both.
static struct spirv assemble(bool has_kernel, bool has_body) {
    enum {
        VOID = 1,
        WORD,
        POINTER,
        ANSWER_TYPE,
        TWO_TYPE,
        C,
        TWO,
        X,
        TWO_BODY,
        SUM,
        ANSWER,
        OUT,
        ANSWER_BODY,
        RESULT,
        BOUND
    };
    struct spirv module = {{0x07230203, 0x10000, 0, BOUND, 0}, 5};
    EMIT(OP_CAPABILITY, ADDRESSES);
    EMIT(OP_CAPABILITY, LINKAGE);
    EMIT(OP_CAPABILITY, KERNEL);
    EMIT(OP_MEMORY_MODEL, PHYSICAL_64, OPENCL);
    if (has_kernel) {
        EMIT(OP_ENTRY_POINT, KERNEL, ANSWER, LETTERS('a', 'n', 's', 'w'), LETTERS('e', 'r', 0, 0));
        EMIT(OP_DECORATE, C, SPEC_ID, CONSTANT_ID);
    }
    EMIT(OP_DECORATE, TWO, LINKAGE_NAME, LETTERS('t', 'w', 'o', 0), !has_body);
    EMIT(OP_TYPE_VOID, VOID);
    EMIT(OP_TYPE_INT, WORD, 32, 0);
    EMIT(OP_TYPE_POINTER, POINTER, GLOBAL, WORD);
    EMIT(OP_TYPE_FUNCTION, ANSWER_TYPE, VOID, POINTER);
    EMIT(OP_TYPE_FUNCTION, TWO_TYPE, WORD, WORD);
    if (has_kernel) {
        EMIT(OP_SPEC_CONSTANT, WORD, C, 1);
    }
    EMIT(OP_FUNCTION, WORD, TWO, 0, TWO_TYPE);
    EMIT(OP_PARAMETER, WORD, X);
    if (has_body) {
        EMIT(OP_LABEL, TWO_BODY);
        EMIT(OP_ADD, WORD, SUM, X, X);
        EMIT(OP_RETURN_VALUE, SUM);
    }
    EMIT(OP_FUNCTION_END);
    if (has_kernel) {
        EMIT(OP_FUNCTION, VOID, ANSWER, 0, ANSWER_TYPE);
        EMIT(OP_PARAMETER, POINTER, OUT);
        EMIT(OP_LABEL, ANSWER_BODY);
        EMIT(OP_CALL, WORD, RESULT, TWO, C);
        EMIT(OP_STORE, OUT, RESULT);
        EMIT(OP_RETURN);
        EMIT(OP_FUNCTION_END);
    }
    return module;
}

static void require_spirv(void) {
    char versions[256] = "";
    assert_success(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_IL_VERSION, sizeof(versions),
                                   versions, NULL));
    if (!strstr(versions, "SPIR-V")) {
        skip();
    }
}

static ur_program_handle_t create_spirv(struct spirv module, uint32_t constant) {
    ur_program_handle_t program = NULL;
    assert_success(urProgramCreateWithIL(fixture.context, module.words,
                                         module.count * sizeof(uint32_t), NULL, &program));
    ur_specialization_constant_info_t setting = {CONSTANT_ID, sizeof(constant), &constant};
    if (constant) {
        assert_success(urProgramSetSpecializationConstants(program, 1, &setting));
    }
    return program;
}

static void spirv_is_specialized(void **state) {
    (void)state;
    require_spirv();
    for (uint32_t constant = 0; constant <= 21; constant += 21) {
        ur_program_handle_t program = create_spirv(assemble(true, true), constant);
        assert_success(urProgramBuild(fixture.context, program, NULL));
        assert_int_equal(answer_of(program), constant ? 42 : 2);
    }
}

static void unknown_and_missized_constants_are_refused(void **state) {
    (void)state;
    require_spirv();
    ur_program_handle_t program = create_spirv(assemble(true, true), 0);
    uint64_t value = 5;
    ur_specialization_constant_info_t unknown = {CONSTANT_ID + 1, sizeof(uint32_t), &value};
    ur_specialization_constant_info_t too_wide = {CONSTANT_ID, sizeof(value), &value};
    assert_int_equal(urProgramSetSpecializationConstants(program, 1, &unknown),
                     UR_RESULT_ERROR_INVALID_SPEC_ID);
    assert_int_equal(urProgramSetSpecializationConstants(program, 1, &too_wide),
                     UR_RESULT_ERROR_INVALID_VALUE);
    assert_success(urProgramBuild(fixture.context, program, NULL));
    assert_int_equal(answer_of(program), 2);
}

static void spirv_is_linked(void **state) {
    (void)state;
    require_spirv();
    ur_program_handle_t parts[] = {create_spirv(assemble(true, false), 4),
                                   create_spirv(assemble(false, true), 0)};
    ur_program_handle_t linked = NULL;
    assert_success(urProgramCompile(fixture.context, parts[0], NULL));
    assert_success(urProgramCompile(fixture.context, parts[1], NULL));
    assert_success(urProgramLink(fixture.context, 2, parts, NULL, &linked));
    assert_success(urProgramRelease(parts[0]));
    assert_success(urProgramRelease(parts[1]));
    assert_int_equal(answer_of(linked), 8);
}

static void spirv_that_is_cut_short_is_refused(void **state) {
    (void)state;
    struct spirv module = assemble(true, true);
    for (size_t size = 1; size < module.count * sizeof(uint32_t); size++) {
        ur_program_handle_t program = NULL;
        ur_result_t result =
            urProgramCreateWithIL(fixture.context, module.words, size, NULL, &program);
        if (result == UR_RESULT_SUCCESS) {
            result = urProgramBuild(fixture.context, program, NULL);
            assert_success(urProgramRelease(program));
        }
        // Its first few instructions are a whole module with nothing in it.
        assert_true(result != UR_RESULT_SUCCESS || size == 14 * sizeof(uint32_t));
    }
}

int run_program_tests(void) {
    const struct CMUnitTest programs[] = {
        cmocka_unit_test(a_damaged_binary_is_refused),
        cmocka_unit_test(macros_are_defined_in_the_order_given),
        cmocka_unit_test(spirv_is_specialized),
        cmocka_unit_test(unknown_and_missized_constants_are_refused),
        cmocka_unit_test(spirv_is_linked),
        cmocka_unit_test(spirv_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(programs, NULL, NULL);
}
