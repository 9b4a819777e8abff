// Stands in for the CUDA adapter's fill kernel, the one piece of PTX whose effect tests rely on.
#ifndef YOKE_TEST_DRIVERS_CUDA_FILL_KERNEL_H
#define YOKE_TEST_DRIVERS_CUDA_FILL_KERNEL_H

#include "test/drivers/cuda/module.h"

bool is_fill_kernel(CUfunction function);
// Does what a launch with these argument bytes does, or gives its fault. Called without the lock.
CUresult fill_kernel_run(const void *arguments);

#endif
