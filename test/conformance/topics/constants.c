// Specialization constants, which only SPIR-V has.
#include "test/conformance/fixture/fixture.h"

static const char source[] =
    CONSTANT_OF("bool") CONSTANT_OF("uchar") CONSTANT_OF("uint") CONSTANT_OF("ulong") //
    CONSTANT_OF("float") "YOKE_KERNEL(report, (YOKE_GLOBAL uint32_t *, out)) {\n"
                         "    out[0] = __spirv_SpecConstant(0, false);\n"
                         "    out[1] = __spirv_SpecConstant(1, (uchar)1);\n"
                         "    out[2] = __spirv_SpecConstant(2, 2U);\n"
                         "    out[3] = __spirv_SpecConstant(3, 0x400000003UL);\n"
                         "    out[4] = __spirv_SpecConstant(3, 0x400000003UL) >> 32;\n"
                         "    out[5] = 2 * __spirv_SpecConstant(40, 2.5F);\n"
                         "}\n";

static ur_program_handle_t program_with_constants(void) {
    REQUIRE(PROGRAM_SET_SPECIALIZATION_CONSTANTS);
    return new_spirv_program(source, "CL1.2");
}

static ur_result_t set(ur_program_handle_t program, uint32_t id, size_t size, const void *value) {
    return urProgramSetSpecializationConstants(
        program, 1, &(ur_specialization_constant_info_t){id, size, value});
}

static uint32_t *build_and_report(ur_program_handle_t program) {
    OK(urProgramBuild(fixture.context, program, NULL));
    uint32_t *words = new_words(6);
    run(SET_ARGUMENTS(new_kernel(program, "report"), POINTER(words)), 1, 0);
    return download(words, 6 * WORD);
}

TEST(of_each_width_reach_the_kernel_of_their_program_alone) {
    ur_program_handle_t program = program_with_constants();
    const ur_specialization_constant_info_t values[] = {{40, WORD, &(float){250.5F}},
                                                        {0, 1, &(uint8_t){1}},
                                                        {1, 1, &(uint8_t){101}},
                                                        {2, WORD, &(uint32_t){201}},
                                                        {3, 8, &(uint64_t){401ULL << 32 | 301}}};
    OK(urProgramSetSpecializationConstants(program, COUNT_OF(values), values));
    WORDS_ARE(build_and_report(program), 6, 1, 100);
    WORDS_ARE(build_and_report(program_with_constants()), 6, 0, 1);
}

TEST(the_last_value_counts_as_it_was_at_the_call) {
    ur_program_handle_t program = program_with_constants();
    uint32_t value = 7;
    OK(set(program, 2, WORD, &value));
    value = 8;
    OK(set(program, 2, WORD, &value));
    value = 9;
    SAME_BYTES(build_and_report(program), ((uint32_t[]){0, 1, 8, 3, 4, 5}), 6 * WORD);
}

YOKE_TEST(an_unknown_id_or_a_wrong_size_changes_nothing) {
    ur_program_handle_t program = program_with_constants();
    uint64_t value = 99;
    REFUSED(INVALID_SPEC_ID, set(program, 4, WORD, &value));
    REFUSED(INVALID_VALUE, set(program, 2, sizeof value, &value));
    REFUSED(INVALID_VALUE, set(program, 2, WORD, NULL));
    const ur_specialization_constant_info_t values[] = {{2, WORD, &value}, {3, WORD, &value}};
    REFUSED(INVALID_VALUE, urProgramSetSpecializationConstants(program, 2, values));
    WORDS_ARE(build_and_report(program), 6, 0, 1);
}
