#include "test/cuda/images.h"

#include "test/cuda/harness.h"
#include "test/drivers/images/image.h"

ur_program_handle_t unbuilt_program_of_image(struct text image) {
    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OK(urProgramCreateWithBinary(fixture.context, 1, &fixture.device, &image.size,
                                 (const uint8_t **)&image.data, NULL, program));
    text_deinit(&image);
    return *program;
}

ur_program_handle_t program_of_image(struct text image) {
    ur_program_handle_t program = unbuilt_program_of_image(image);
    OK(urProgramBuild(fixture.context, program, "--cuda-gpu-arch=sm_90"));
    return program;
}

struct text fatbin_of(const char *ptx, const char *ptx_of_cubin) {
    struct text fatbin = {0};
    if (ptx != NULL) {
        image_add_compressed(&fatbin, ptx, strlen(ptx) + 1, 90);
    }
    if (ptx_of_cubin != NULL) {
        struct text cubin = {0};
        assert_int_equal(image_write_cubin(&cubin, ptx_of_cubin, &(struct text){0}), CUDA_SUCCESS);
        image_add_compressed(&fatbin, cubin.data, cubin.size, 90);
        text_deinit(&cubin);
    }
    return fatbin;
}
