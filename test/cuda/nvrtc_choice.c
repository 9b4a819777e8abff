// The stand-in for NVRTC 13 is on the library path, and the real NVRTC 12 is in CUDA_HOME.
#include "test/cuda/harness.h"
#include "test/drivers/images/image.h"
#include "test/drivers/nvrtc/builtins.h"

// Only the stand-in's output has a section for the host's code.
static bool stand_in_compiles(void) {
    const char *toolkit = getenv("YOKE_TEST_CUDA");
    if (toolkit == NULL || toolkit[0] == '\0') {
        CHECK(getenv("CI") == NULL, "YOKE_TEST_CUDA is not set");
        unsupported("YOKE_TEST_CUDA is not set");
    }
    assert_int_equal(setenv("CUDA_HOME", toolkit, true), 0);
    nvrtc_load_builtins(toolkit);
    start();
    assert_true(QUERY(ur_bool_t, urDeviceGetInfo, fixture.device,
                      YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT));
    ur_program_handle_t program = new_program(fixture.context, "YOKE_KERNEL(nothing) {}");
    OK(urProgramBuild(fixture.context, program, NULL));
    size_t size = QUERY(size_t, urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES);
    void *binary = scratch(size);
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof binary, &binary, NULL));
    return memmem(binary, size, HOST_CODE_SECTION, strlen(HOST_CODE_SECTION)) != NULL;
}

TEST(the_newest_serves_a_new_driver) {
    assert_true(stand_in_compiles());
}

TEST(one_that_is_newer_than_the_driver_is_passed_over) {
    CONFIGURE(DRIVER_VERSION, 12040);
    assert_false(stand_in_compiles());
}

TEST(one_that_has_dropped_the_gpu_is_passed_over) {
    CONFIGURE(ARCHITECTURE, 70);
    assert_false(stand_in_compiles());
}

TEST(compiling_brings_no_neighbour) {
    assert_int_equal(setenv("YOKE_KERNEL_CACHE", "off", true), 0);
    start();
    built_program("YOKE_KERNEL(nothing) {}", NULL);
    assert_false(has_neighbours());
}
