// Device, managed and pinned memory.
#include "adapters/stream/binding.h"
#include "adapters/stream/graph_cache.h"
#include "adapters/stream/status.h"
#include "adapters/stream/step.h"

#include <stdio.h>

static int allocate(struct memory_block *block) {
    switch (block->type) {
    case UR_USM_TYPE_HOST:
        return driver.allocate_host(&block->pointer, block->size,
                                    DRIVER_HOST_PORTABLE | DRIVER_HOST_MAPPED);
    case UR_USM_TYPE_SHARED:
        return driver.allocate_managed(&block->pointer, block->size, DRIVER_ATTACH_GLOBAL);
    default:
        return driver.allocate_device(&block->pointer, block->size);
    }
}

static void warm_graphs_once(const struct memory_block *block) {
    struct backend_device *device = block->device;
    if (binding.has_slow_first_graph && block->type == UR_USM_TYPE_DEVICE &&
        device->has_batched_queue && !atomic_exchange(&device->has_warm_graphs, true)) {
        graph_cache_warm_driver(device, block->pointer);
    }
}

ur_result_t backend_allocate(struct backend_context *context, struct memory_block *block) {
    (void)context;
    TRY(device_enter(block->device));
    int status = allocate(block);
    if (status == DRIVER_SUCCESS) {
        warm_graphs_once(block);
        return UR_RESULT_SUCCESS;
    }
    char action[64];
    snprintf(action, sizeof action, "allocating %zu bytes", block->size);
    ur_result_t result = driver_result(block->device, status, action);
    if (status == DRIVER_OUT_OF_MEMORY && block->type == UR_USM_TYPE_HOST) {
        return fail_vendor(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, status, "pinned host memory: %s",
                           error_last()->message);
    }
    return result;
}

// Like every release, this ignores what the driver answers: it fails only when the device is lost
// or the driver has shut down, and the memory has then gone with them.
void backend_free(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    device_activate(block->device);
    steps_forget_memory();
    if (block->type == UR_USM_TYPE_HOST) {
        driver.free_host(block->pointer);
    } else {
        driver.free_device(block->pointer);
    }
}
