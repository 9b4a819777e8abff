// Everything that the loader finds on this machine, gathered once through the public API.
#ifndef YOKE_TOOLS_INVENTORY_H
#define YOKE_TOOLS_INVENTORY_H

#include "util/array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ur_api.h>

enum adapter_state {
    ADAPTER_READY,
    ADAPTER_NO_DEVICE, // It loaded, and its driver is missing, failed or has no device.
    ADAPTER_SKIPPED,   // There is a file, which the loader did not use.
    ADAPTER_NOT_LOADED,
};

struct inventory_device {
    ur_device_handle_t handle;
    char selector[48]; // Such as "cuda:0".
    char name[256];
    char platform[256];
    char driver[256];
    const char *type;
    bool selected; // By ONEAPI_DEVICE_SELECTOR.
};

struct inventory_adapter {
    ur_adapter_handle_t handle; // Null unless it loaded.
    enum adapter_state state;
    const char *name;
    const char *path;   // Or null.
    const char *remedy; // Or null.
    char reason[2048];  // Empty when it is ready.
    struct ARRAY_OF(struct inventory_device) devices;
};

struct inventory {
    struct inventory_adapter *adapters;
    size_t adapter_count;
    size_t selected_count; // Of devices.
    bool loader_started;
};

// Starts the loader. The inventory needs its deinit even after a failure.
ur_result_t inventory_init(struct inventory *inventory);
void inventory_deinit(struct inventory *inventory);

// The adapter's last error on this thread, or else the name of `result`.
const char *inventory_explain(ur_adapter_handle_t adapter, ur_result_t result);

#endif
