// The kinds of code that a module is made from. Thread-safe.
//
// Drivers trust a binary's contents, and crash on a damaged one. So those of portable source are
// sealed: a header with the size and a checksum comes before the driver's own bytes. Others are
// not, because other runtimes read them: libsycl's persistent cache does not say who wrote an
// entry.
#ifndef YOKE_OPENCL_BINARY_H
#define YOKE_OPENCL_BINARY_H

#include "adapters/opencl/device.h"

bool opencl_binary_is_sealed(const struct binary *binary);

// The driver's part of a binary that has passed backend_check_binary.
struct binary opencl_binary_contents(const struct binary *binary);

// Appends the sealed binary of a program that was built for the device.
ur_result_t opencl_binary_seal(cl_program program, const struct backend_device *device,
                               struct text *binary);
// The same without the seal, unless backend_check_binary would then not know it.
ur_result_t opencl_binary_export(cl_program program, struct backend_device *device,
                                 struct text *binary);

#endif
