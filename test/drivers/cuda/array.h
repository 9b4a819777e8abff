// Arrays: rows, then slices or layers, packed in device memory. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_ARRAY_H
#define YOKE_TEST_DRIVERS_CUDA_ARRAY_H

#include "test/drivers/cuda/memory.h"

#define MAX_SURFACE_SIZE 16384
#define MAX_SURFACE_LAYERS 2048

// Turns an end of a copy that names an array into the same place in device memory.
CUresult array_locate(struct cuda_volume *volume, size_t width, size_t height, size_t depth);

#endif
