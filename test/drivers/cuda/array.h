// Arrays: rows, then slices or layers, packed in device memory. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_ARRAY_H
#define YOKE_TEST_DRIVERS_CUDA_ARRAY_H

#include "test/drivers/cuda/memory.h"

#define MAX_SURFACE_SIZE 16384
#define MAX_SURFACE_LAYERS 2048
#define MAX_MIPMAP_LEVELS 15
#define TEXTURE_ALIGNMENT 512
#define TEXTURE_PITCH_ALIGNMENT 32

struct CUarray_st {
    struct object object;
    CUDA_ARRAY3D_DESCRIPTOR description;
    size_t pixel_size;
    struct allocation *storage;
    bool is_level;
};

struct CUmipmappedArray_st {
    struct object object;
    unsigned level_count;
    CUarray levels[MAX_MIPMAP_LEVELS];
};

// 0 for a format that arrays lack.
size_t array_pixel_size(int format, unsigned channels);

struct file_place {
    int file;
    size_t file_size;
    size_t offset;
};

// With a place, the levels lie there one after another. Else they get new memory.
CUresult mipmap_create(CUmipmappedArray *created, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                       unsigned levels, struct file_place *place);

// Turns an end of a copy that names an array into the same place in device memory.
CUresult array_locate(struct cuda_volume *volume, size_t width, size_t height, size_t depth);

#endif
