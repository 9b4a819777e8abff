// Registers a client's host memory with the driver.
#include "adapters/backend/pinning.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/step.h"

static int check_unregistered(const char *address) {
    struct memory_block known;
    int status = binding_classify(address, &known);
    return status == DRIVER_SUCCESS && known.type != UR_USM_TYPE_UNKNOWN ? DRIVER_ALREADY_REGISTERED
                                                                         : status;
}

const bool backend_has_pinning = true;

// Not every device takes the flag for read-only pages, so it is the second try.
static int register_block(const struct memory_block *block, bool is_read_only) {
    unsigned flags = DRIVER_REGISTER_PORTABLE | DRIVER_REGISTER_MAPPED;
    int status = driver.register_host(block->pointer, block->size, flags);
    return status != DRIVER_SUCCESS && is_read_only
               ? driver.register_host(block->pointer, block->size,
                                      flags | DRIVER_REGISTER_READ_ONLY)
               : status;
}

// A driver may give registered memory another address on the device.
static ur_result_t check_address(const struct memory_block *block) {
    void *address = NULL;
    TRY(driver_result(
        block->device,
        driver.pointer_attribute((void *)&address, DRIVER_POINTER_ON_DEVICE, block->pointer),
        "pinning host memory"));
    return address == block->pointer ? UR_RESULT_SUCCESS
                                     : fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                                            "%s would reach the memory at %p only as %p",
                                            block->device->name, block->pointer, address);
}

ur_result_t backend_pin(struct backend_context *context, const struct memory_block *block,
                        struct pin_needs needs) {
    (void)context;
    TRY(device_enter(block->device));
    // HIP would register the memory again, and unpinning would then end its owner's registration.
    int status = check_unregistered(block->pointer);
    if (status == DRIVER_SUCCESS) {
        status = check_unregistered((const char *)block->pointer + block->size - 1);
    }
    if (status == DRIVER_SUCCESS) {
        status = register_block(block, needs.is_read_only);
    }
    if (status == DRIVER_ALREADY_REGISTERED) {
        // By another context or library, or because a neighbour shares a page with it.
        status = DRIVER_NOT_SUPPORTED;
    }
    TRY(driver_result(block->device, status, "pinning host memory"));
    ur_result_t result = needs.for_kernels ? check_address(block) : UR_RESULT_SUCCESS;
    if (result != UR_RESULT_SUCCESS) {
        driver.unregister_host(block->pointer);
    }
    return result;
}

void backend_unpin(struct backend_context *context, const struct memory_block *block) {
    (void)context;
    device_activate(block->device);
    steps_forget_memory();
    driver.unregister_host(block->pointer);
}
