// A program that is built for one device.
#ifndef YOKE_OPENCL_MODULE_H
#define YOKE_OPENCL_MODULE_H

#include "adapters/opencl/context.h"

struct backend_module {
    struct backend_context *context;
    struct backend_device *device;
    cl_program program;
    bool is_sealed; // It came from a sealed binary.
};

// Appends what the driver said of the program's last build, if anything.
void opencl_append_log(cl_program program, const struct backend_device *device, struct text *log);

// Builds one of the adapter's own OpenCL C programs, by way of the kernel cache.
ur_result_t opencl_build_own(struct backend_context *context, struct backend_device *device,
                             const char *source, struct backend_module **module);

#endif
