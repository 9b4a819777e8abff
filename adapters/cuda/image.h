// The kinds of code that NVIDIA's driver loads.
#ifndef YOKE_CUDA_IMAGE_H
#define YOKE_CUDA_IMAGE_H

#include "adapters/core/backend.h"
#include "util/bytes.h"

// One of CU_JIT_INPUT_*, by the first bytes. What is neither kind of binary is taken for PTX.
int cuda_image_kind(const struct image *image);

// The image when it is a cubin, or a fatbin's first uncompressed cubin; else no bytes.
struct bytes cuda_image_cubin(const struct image *image);

#endif
