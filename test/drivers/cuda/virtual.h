// Reserved and mapped addresses. Unlike other device memory, the host can touch a mapping that a
// device can. Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_VIRTUAL_H
#define YOKE_TEST_DRIVERS_CUDA_VIRTUAL_H

#include "test/drivers/cuda/simulator.h"

bool virtual_is_reserved(CUdeviceptr address);
// Whether mappings with some access cover the range.
bool virtual_is_accessible(CUdeviceptr address, size_t size);

#endif
