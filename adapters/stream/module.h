// Code that is loaded on one device.
#ifndef YOKE_STREAM_MODULE_H
#define YOKE_STREAM_MODULE_H

#include "adapters/stream/device.h"

// DPC++ gives a kernel that reads its ids a twin of this name, which takes the global offset as one
// more parameter.
#define TWIN_SUFFIX "_with_offset"

struct backend_module {
    struct backend_device *device;
    struct driver_module *handle;
    struct image image; // The client's, or `linked`.
    struct text linked;
};

#endif
