// Fills with the patterns that no memset takes, by the binding's kernel. Thread-safe.
#ifndef YOKE_STREAM_FILL_KERNEL_H
#define YOKE_STREAM_FILL_KERNEL_H

#include "adapters/backend/backend.h"
#include "adapters/stream/driver.h"
#include "adapters/stream/fill_request.h"

#include <stdatomic.h>

// A device's. It starts zeroed.
struct fill_kernel {
    _Atomic(struct driver_function *) function;
    struct backend_module *module;
    bool has_failed;
    atomic_bool is_awaited; // A fill has gone without it.
};

// Loading code waits for the device's work, so the kernel is loaded by the first fill that finds
// the device idle, or else by such a wait. Until then it takes nothing.

// The device reaches the fill's memory.
bool fill_kernel_takes(struct backend_device *device, const struct fill *fill);
// For the end of a wait, which must not come to wait for a neighbour's work. May change the current
// device.
void fill_kernel_load_if_awaited(struct backend_device *device);
// For a fill that it has accepted. The request is the kernel's one argument, and `kernel` gets no
// values.
void fill_kernel_describe(struct backend_device *device, const struct fill *fill,
                          struct fill_request *request, struct driver_kernel *kernel);
// fill_kernel_takes has accepted the fill, and the device is current. Gives a driver's status.
int fill_kernel_launch(struct backend_device *device, const struct fill *fill,
                       struct driver_stream *stream);
// No context exists.
void fill_kernel_unload(struct backend_device *device);

#endif
