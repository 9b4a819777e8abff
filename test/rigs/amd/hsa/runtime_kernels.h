// The kernels with which HIP itself copies and fills. The host does what they would.
#ifndef YOKE_TEST_RIGS_AMD_HSA_RUNTIME_KERNELS_H
#define YOKE_TEST_RIGS_AMD_HSA_RUNTIME_KERNELS_H

#include "test/rigs/amd/hsa/executable.h"

// False for a program's kernel. One of HIP's that the mock does not know is a fault.
bool runtime_kernel_run(const struct symbol *kernel, const void *arguments);

#endif
