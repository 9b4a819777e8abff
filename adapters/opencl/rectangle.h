// Copies and fills of many rows, in a few driver calls. OpenCL has such calls only for buffers, so
// a built-in kernel moves what the device can reach, and a buffer stands between it and the rest.
#ifndef YOKE_OPENCL_RECTANGLE_H
#define YOKE_OPENCL_RECTANGLE_H

#include "adapters/opencl/call_chain.h"

// Whether the two functions below take this operand.
bool opencl_rectangle_takes(const struct backend_device *device, const struct operand *operand);

ur_result_t opencl_rectangle_copy(struct call_chain *chain, const struct copy *copy);
ur_result_t opencl_rectangle_fill(struct call_chain *chain, const struct fill *fill);

#endif
