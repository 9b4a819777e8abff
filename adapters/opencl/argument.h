// Telling the driver a kernel's arguments. The function's lock is held.
#ifndef YOKE_OPENCL_ARGUMENT_H
#define YOKE_OPENCL_ARGUMENT_H

#include "adapters/opencl/function.h"

// Sets those that have changed since the last launch, and the memory that the kernel may reach.
ur_result_t opencl_arguments_set(const struct launch *launch);

// After a launch that failed with `status`, for a driver that looks at SVM arguments only then.
// Sets null in place of what is no allocation, and returns whether another try may succeed.
bool opencl_arguments_blank_strays(const struct launch *launch, cl_int status);

#endif
