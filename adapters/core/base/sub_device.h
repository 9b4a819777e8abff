// Sub-devices. Unlike a root device, one is counted, and holds its parent. Thread-safe.
#ifndef YOKE_CORE_BASE_SUB_DEVICE_H
#define YOKE_CORE_BASE_SUB_DEVICE_H

#include "adapters/core/base/platform.h"

// Both do nothing to a root device.
void device_hold(ur_device_handle_t device);
void device_drop(ur_device_handle_t device);

// The live sub-device with this native handle, or null. It is not held.
ur_device_handle_t sub_device_find(ur_native_handle_t native);

// A reference to the sub-device of `parent` with this native handle, which is made if need be.
ur_result_t sub_device_open(ur_device_handle_t parent, ur_native_handle_t native,
                            ur_device_handle_t *handle);

#endif
