// The flags of a build, and linking programs that are built already.
#include "test/conformance/fixture/fixture.h"

#define UNRESOLVED UR_EXP_PROGRAM_FLAG_ALLOW_UNRESOLVED_SYMBOLS

static ur_result_t build(ur_program_handle_t program, ur_exp_program_flags_t flags) {
    return later_forms()->ProgramExp.pfnBuildExp2026(program, 1, &fixture.device, flags, NULL);
}

static void check_stores(ur_program_handle_t program, uint32_t expected) {
    uint32_t *word = new_words(1);
    run(SET_ARGUMENTS(new_kernel(program, "store"), POINTER(word)), 1, 1);
    DATA_IS(download_word(word), expected);
}

YOKE_TEST(a_whole_program_builds_compiles_and_links_with_any_flags) {
    static const char source[] = "YOKE_KERNEL(store, (YOKE_GLOBAL uint32_t *, out)) { *out = 7; }";
    const struct api_table *calls = later_forms();
    for (ur_exp_program_flags_t flags = 0; flags <= UNRESOLVED; flags++) {
        ur_program_handle_t built = new_program(fixture.context, source);
        OK(build(built, flags));
        check_stores(built, 7);
        ur_program_handle_t compiled = new_program(fixture.context, source);
        ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
        OK(calls->ProgramExp.pfnCompileExp2026(compiled, 1, &fixture.device, flags, NULL));
        OK(calls->ProgramExp.pfnLinkExp2026(fixture.context, 1, &fixture.device, flags, 1,
                                            &compiled, NULL, linked));
        check_stores(*linked, 7);
    }
    REFUSED(INVALID_ENUMERATION, build(new_program(fixture.context, source), 2 * UNRESOLVED));
}

YOKE_TEST(is_refused_unless_it_is_claimed) {
    ur_program_handle_t program = suite_program();
    if (device_claims(UR_DEVICE_INFO_DYNAMIC_LINK_SUPPORT_EXP)) {
        OK(urProgramDynamicLinkExp(fixture.context, 1, &program));
    } else {
        REFUSED(UNSUPPORTED_FEATURE, urProgramDynamicLinkExp(fixture.context, 1, &program));
    }
}

YOKE_TEST(resolves_an_import_and_keeps_the_exporter) {
    REQUIRE_NEWER(DYNAMIC_LINK_SUPPORT_EXP);
    ur_program_handle_t user = new_spirv_program(
        "uint twice(uint x); kernel void store(global uint *out) { *out = twice(21); }", "CL1.2");
    ur_program_handle_t library = new_spirv_program(
        "uint twice(uint x) { return 2 * x; } kernel void unused(void) {}", "CL1.2");
    ur_program_handle_t programs[] = {user, library, user};
    assert_int_not_equal(build(user, 0), UR_RESULT_SUCCESS);
    OK(build(user, UNRESOLVED));
    REFUSED(INVALID_PROGRAM, urProgramDynamicLinkExp(fixture.context, 2, programs));
    REFUSED(PROGRAM_LINK_FAILURE, urProgramDynamicLinkExp(fixture.context, 1, programs));
    // Intel's compiler drops a function that nothing in its module calls.
    const char *options =
        platform_backend() == UR_BACKEND_LEVEL_ZERO ? "-library-compilation" : NULL;
    OK(later_forms()->ProgramExp.pfnBuildExp2026(library, 1, &fixture.device, UNRESOLVED, options));
    OK(urProgramDynamicLinkExp(fixture.context, 3, programs));
    OK(urProgramDynamicLinkExp(fixture.context, 2, programs));
    OK(urProgramRelease(disown(library)));
    check_stores(user, 42);
}
