// Registers a client's host memory with the driver.
#include "adapters/backend/pinning.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"

static int check_unregistered(const char *address) {
    struct memory_block known;
    int status = binding_classify(address, &known);
    return status == DRIVER_SUCCESS && known.type != UR_USM_TYPE_UNKNOWN ? DRIVER_ALREADY_REGISTERED
                                                                         : status;
}

ur_result_t backend_pin(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    TRY(device_enter(block->device));
    // HIP would register the memory again, and unpinning would then end its owner's registration.
    int status = check_unregistered(block->pointer);
    if (status == DRIVER_SUCCESS) {
        status = check_unregistered((const char *)block->pointer + block->size - 1);
    }
    if (status == DRIVER_SUCCESS) {
        status = driver.register_host(block->pointer, block->size,
                                      DRIVER_REGISTER_PORTABLE | DRIVER_REGISTER_MAPPED);
    }
    if (status == DRIVER_ALREADY_REGISTERED) {
        // By another context or library, or because a neighbour shares a page with it.
        status = DRIVER_NOT_SUPPORTED;
    }
    return driver_result(block->device, status, "pinning host memory");
}

void backend_unpin(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    device_activate(block->device);
    driver.unregister_host(block->pointer);
}
