// What is particular to ROCm 6.
#include "test/cuda/harness.h"
#include "test/drivers/images/code_object.h"

TEST(a_code_object_that_is_too_new_is_explained) {
    static const char ptx[] = ".version 7.0\n.target sm_90\n.address_size 64\n"
                              ".visible .entry idle()\n{\nret;\n}\n";
    start();
    struct text image = {0};
    assert_int_equal(code_object_wrap(&image, ptx, sizeof ptx), CUDA_SUCCESS);
    code_object_set_version(&image, 6);
    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OK(urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &image.size,
                                 (const uint8_t **)&image.data, NULL, program));
    text_deinit(&image);
    REFUSED(INVALID_BINARY, urProgramBuild(fixture.context, *program, NULL));
    CONTAINS(QUERY_TEXT(urProgramGetBuildInfo, *program, fixture.device, UR_PROGRAM_BUILD_INFO_LOG),
             "version 6, which is too new for ROCm 6.3. Compile it with -mcode-object-version=5");
}
