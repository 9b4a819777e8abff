// Programs from images that a test makes.
#ifndef YOKE_TEST_CUDA_IMAGES_H
#define YOKE_TEST_CUDA_IMAGES_H

#include "util/text.h"

#include <ur_api.h>

// These two take the image. The program is kept until the test ends.
ur_program_handle_t unbuilt_program_of_image(struct text image);
ur_program_handle_t program_of_image(struct text image);

// A compressed fatbin for sm_90, with that PTX and with a cubin of the other. Either may be null.
struct text fatbin_of(const char *ptx, const char *ptx_of_cubin);

#endif
