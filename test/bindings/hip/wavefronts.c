// Code for a GPU that has wavefronts of two widths.
#include "test/bindings/hip/runtime.h"

#include <stdio.h>

#define NARROW 32
#define WIDE 64

// Yoke's own builds take no such option, so this is the program's code object.
static ur_program_handle_t program_with(const char *width_option) {
    char architecture[64];
    char target[sizeof architecture + sizeof "--offload-arch="];
    OK(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_VERSION, sizeof architecture, architecture,
                       NULL));
    snprintf(target, sizeof target, "--offload-arch=%s", architecture);
    const char *options[] = {target, width_option, "-mcode-object-version=5"};

    hiprtcProgram source = NULL;
    size_t size = 0;
    assert_int_equal(HIPRTC(hiprtcCreateProgram)(&source, "extern \"C\" __global__ void idle() {}",
                                                 "source", 0, NULL, NULL),
                     0);
    assert_int_equal(HIPRTC(hiprtcCompileProgram)(source, COUNT_OF(options), options), 0);
    assert_int_equal(HIPRTC(hiprtcGetCodeSize)(source, &size), 0);
    uint8_t *code = random_bytes(size);
    assert_int_equal(HIPRTC(hiprtcGetCode)(source, (char *)code), 0);
    assert_int_equal(HIPRTC(hiprtcDestroyProgram)(&source), 0);

    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OK(urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &size,
                                 (const uint8_t *[]){code}, NULL, program));
    OK(urProgramBuild(fixture.context, *program, NULL));
    return *program;
}

static uint32_t width_with(const char *width_option) {
    return QUERY(uint32_t, urKernelGetSubGroupInfo, new_kernel(program_with(width_option), "idle"),
                 fixture.device, UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE);
}

TEST(a_kernel_has_the_width_of_its_code) {
    if (DEVICE_INFO(uint32_t, SUB_GROUP_SIZES_INTEL) != NARROW) {
        unsupported("the device's wavefronts have one width");
    }
    built_program("YOKE_KERNEL(opens_the_compiler) {}", NULL);
    assert_int_equal(width_with("-mno-wavefrontsize64"), NARROW);
    assert_int_equal(width_with("-mwavefrontsize64"), WIDE);
}
