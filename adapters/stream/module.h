// Code that is loaded on one device.
#ifndef YOKE_STREAM_MODULE_H
#define YOKE_STREAM_MODULE_H

#include "adapters/stream/device.h"

// DPC++ gives a kernel that reads its ids a second entry point with this suffix, which takes the
// global offset as one more parameter.
#define OFFSET_ENTRY_SUFFIX "_with_offset"

struct backend_module {
    struct backend_device *device;
    struct driver_module *handle;
    struct binary binary; // The client's, `linked` or `translated`.
    struct text linked;
    struct text translated; // Empty unless the client's binaries are SPIR-V.
    struct text translation_log;
    struct binary readable; // Describes the kernels: `binary`, or `unpacked`.
    struct text unpacked;
    // Why no SYCL kernel of the module has a root barrier that can be relied on, or null.
    const char *root_barrier_fault;
    // Each followed by a semicolon: the kernels whose root barrier stayed as DPC++ made it.
    struct text faulty_kernels;
};

// Why the kernel's root group must be one group, or null when it need not.
const char *module_root_barrier_fault(const struct backend_module *module, const char *symbol);

#endif
