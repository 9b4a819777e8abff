// Chooses a device, and starts none. Thread-safe.
#ifndef YOKE_SPACES_CHOICE_H
#define YOKE_SPACES_CHOICE_H

#include <yoke/status.h>

// The handles live as long as the process.
struct listed_device {
    ur_adapter_handle_t adapter;
    ur_device_handle_t handle;
    ur_backend_t backend;
    ur_device_type_t type;
    long index;     // Among the backend's devices; -1 for a sub-device.
    bool is_hidden; // The host, where ONEAPI_DEVICE_SELECTOR leaves it out: only its name finds it.
    int merit;
    char selector[40];
};

// As yoke_open describes.
yoke_status_t choose_device(const char *selector, const struct listed_device **chosen);

// Tells validation that the library keeps a handle or an allocation for exit handlers to use, and
// does not leak it. After a device has been chosen.
void keep_until_exit(const void *handle_or_allocation);

#endif
