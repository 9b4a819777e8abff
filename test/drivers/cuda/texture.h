// What a kernel would reach through a surface or a texture object.
#ifndef YOKE_TEST_DRIVERS_CUDA_TEXTURE_H
#define YOKE_TEST_DRIVERS_CUDA_TEXTURE_H

#include "test/drivers/cuda/api.h"

#include <stdbool.h>

struct simulator_view {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    unsigned levels;
    const void *pixels; // Of the first level, in device memory.
    size_t pitch;
    CUDA_TEXTURE_DESC sampler;
};

// As the control's find_view. It takes the lock itself.
bool texture_find_view(int device, bool is_texture, uint64_t number, struct simulator_view *state);

#endif
