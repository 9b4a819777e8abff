// The HIP front's images: a Clang offload bundle around an AMD code object, whose metadata notes
// describe the kernels, and whose code is an image for the CUDA driver.
#ifndef YOKE_TEST_DRIVERS_IMAGES_CODE_OBJECT_H
#define YOKE_TEST_DRIVERS_IMAGES_CODE_OBJECT_H

#include "test/drivers/cuda/api.h"
#include "util/text.h"

#define FRONT_PROCESSOR "gfx90a"
#define FRONT_CHIP_ID 0x740F
#define FRONT_ARCHITECTURE FRONT_PROCESSOR ":sramecc+:xnack-"

// Fills the empty `bundle` from a cubin, or from PTX with its final zero byte.
CUresult code_object_wrap(struct text *bundle, const void *code, size_t size);
// Fills the empty `compressed` with the bundle in Clang's compressed form.
void code_object_compress(struct text *compressed, const struct text *bundle);
// Relabels what code_object_wrap made, which is of version 5.
void code_object_set_version(struct text *bundle, int version);
// The version of a bundle's or a bare code object, which code_object_unwrap has accepted.
int code_object_version(const char *image);
// Finds the CUDA image in a bundle or a bare code object.
CUresult code_object_unwrap(const char *image, const void **code);

#endif
