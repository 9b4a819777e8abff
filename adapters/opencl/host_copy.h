// Large copies on a CPU with few cores, made with memcpy on threads of Yoke's. Intel's runtime has
// a worker for each core but one, and counts on the waiting thread for that one, which Yoke mostly
// cannot let it employ.
#ifndef YOKE_OPENCL_HOST_COPY_H
#define YOKE_OPENCL_HOST_COPY_H

#include "adapters/opencl/call_chain.h"

// Whether it is one run of bytes on a CPU, and the host may touch both sides.
bool opencl_host_can_copy(const struct backend_device *device, const struct copy *copy);

bool opencl_host_copy_suits(const struct backend_device *device, const struct copy *copy);
// Enqueues it.
ur_result_t opencl_host_copy(struct call_chain *chain, const struct copy *copy);

#endif
