// Virtual memory, whose calls CUDA and HIP have in one shape.
#include "adapters/backend/virtual_memory.h"

#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "adapters/stream/step.h"

static struct driver_physical_properties properties_on(const struct backend_device *device) {
    return (struct driver_physical_properties){.type = DRIVER_PHYSICAL_PINNED,
                                               .location = {DRIVER_LOCATION_DEVICE, device->id}};
}

bool backend_has_virtual_memory(const struct backend_device *device) {
    return device->attributes[ATTRIBUTE_VIRTUAL_MEMORY];
}

ur_result_t backend_virtual_granularity(struct backend_context *context,
                                        struct backend_device *device, bool recommended,
                                        size_t *bytes) {
    (void)context;
    struct driver_physical_properties properties = properties_on(device);
    int which = recommended ? DRIVER_GRANULARITY_RECOMMENDED : DRIVER_GRANULARITY_MINIMUM;
    return driver_result(device, driver.granularity(bytes, &properties, which),
                         "reading the granularity");
}

ur_result_t backend_virtual_reserve(struct backend_context *context, struct backend_device *device,
                                    struct range *range) {
    (void)context;
    TRY(device_enter(device));
    void *start = NULL;
    TRY(driver_result(device,
                      driver.address_reserve(&start, range->size, 0, (void *)range->start, 0),
                      "reserving addresses"));
    range->start = (uintptr_t)start;
    return UR_RESULT_SUCCESS;
}

void backend_virtual_free(struct backend_context *context, struct backend_device *device,
                          struct range range) {
    (void)context;
    device_activate(device);
    driver.address_free((void *)range.start, range.size);
}

ur_result_t backend_physical_create(struct physical_block *block) {
    TRY(device_enter(block->device));
    struct driver_physical_properties properties = properties_on(block->device);
    properties.exportable_as = block->is_shareable ? DRIVER_SHARED_AS_FILE : 0;
    return driver_result(block->device,
                         driver.physical_create(&block->handle, block->size, &properties, 0),
                         "creating physical memory");
}

void backend_physical_release(const struct physical_block *block) {
    device_activate(block->device);
    driver.physical_release(block->handle);
}

ur_result_t backend_virtual_map(struct range range, const struct physical_block *block,
                                size_t offset) {
    if (offset != 0) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "%s maps physical memory only from its start, not from offset %zu",
                    binding.driver_name, offset);
    }
    TRY(device_enter(block->device));
    return driver_result(block->device,
                         driver.map((void *)range.start, range.size, 0, block->handle, 0),
                         "mapping physical memory");
}

// The call names the device, so that a peer needs no context of its own for it.
ur_result_t backend_virtual_protect(struct backend_context *context, struct backend_device *device,
                                    struct range range, enum virtual_access access) {
    (void)context;
    static const int flags[] = {[VIRTUAL_NO_ACCESS] = DRIVER_ACCESS_NONE,
                                [VIRTUAL_READ] = DRIVER_ACCESS_READ,
                                [VIRTUAL_READ_WRITE] = DRIVER_ACCESS_READ_WRITE};
    struct driver_access request = {{DRIVER_LOCATION_DEVICE, device->id}, flags[access]};
    return driver_result(device, driver.set_access((void *)range.start, range.size, &request, 1),
                         "setting access to a mapping");
}

// Like every release, this succeeds on a lost device and after the driver has shut down.
ur_result_t backend_virtual_unmap(struct backend_context *context, struct backend_device *device,
                                  struct range range) {
    (void)context;
    device_activate(device);
    steps_forget_memory();
    int status = driver.unmap((void *)range.start, range.size);
    ur_result_t result = driver_result(device, status, "unmapping");
    return device->fault != DRIVER_SUCCESS || status == DRIVER_SHUT_DOWN ? UR_RESULT_SUCCESS
                                                                         : result;
}
