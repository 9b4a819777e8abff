// A Level Zero driver and its GPUs. All is constant after backend_start(), except where noted.
#ifndef YOKE_LEVEL_ZERO_DEVICE_H
#define YOKE_LEVEL_ZERO_DEVICE_H

#include "adapters/backend/backend.h"
#include "adapters/level_zero/library.h"
#include "adapters/level_zero/timestamps.h"
#include "util/mutex.h"
#include "util/time_order.h"

#include <stdatomic.h>

#define ALLOCATION_ALIGNMENT 256

struct driver {
    ze_driver_handle_t handle;
    struct text extensions; // Their names, with spaces between.
    char version_text[32];
    char api_version_text[16];
    ze_api_version_t api_version;

    bool has_api_1_7; // In-order lists, waiting for a list, and more kinds of advice.
    bool has_global_offset;
    bool has_static_linking;
    bool has_kernel_group_limit;
    bool has_image_copies; // With pitches.
    bool replays_lists;    // An immediate list can run a regular one.
    bool relaxes_limits;   // One allocation may take all of a device's memory.
};

bool driver_has_extension(const struct driver *driver, const char *name);

struct backend_device {
    const struct driver *driver;
    ze_device_handle_t handle;
    // Itself, or the device that it is a tile of. All with one root share their memory and code.
    const struct backend_device *root;
    bool has_parent;   // It came from a partition.
    bool is_composite; // Its tiles are devices of the platform, so it has no other parts.
    bool has_dma_bufs; // It exports and imports them.
    struct device_profile profile;
    ze_device_properties_t properties;
    ze_device_compute_properties_t compute;
    ze_device_module_properties_t module;
    ze_device_image_properties_t images; // All 0 where there are none.
    // Over all of its memories: the sum, the slowest, the narrowest and the fastest. 0 is not
    // known.
    uint64_t memory_size;
    uint32_t memory_clock_rate;
    uint32_t memory_bus_width;
    uint64_t memory_bandwidth;

    // The one group of engines that all queues use.
    uint32_t queue_group_ordinal;
    ze_command_queue_group_properties_t queue_group;
    atomic_uint lists_made; // Deals the group's engines out in turn, so that queues overlap.

    struct mutex clock_lock; // Guards the clock's sample, and the order.
    struct device_clock clock;
    struct time_order time_order;
};

// Fills `device` and `facts`, whose strings point into `device`.
ur_result_t device_init(struct backend_device *device, const struct driver *driver,
                        ze_device_handle_t handle, struct device_facts *facts);

// From its properties, with no call to the driver.
void device_make_profile(struct backend_device *device);

// The device's clock with a recent sample. Thread-safe.
ur_result_t device_read_clock(struct backend_device *device, struct device_clock *clock);

// Whether `device` can use the memory of `owner`.
bool device_reaches(const struct backend_device *device, const struct backend_device *owner);

static inline bool device_has_cooperative_engines(const struct backend_device *device) {
    return device->queue_group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
}

static inline uint32_t device_subslices(const struct backend_device *device) {
    return device->properties.numSlices * device->properties.numSubslicesPerSlice;
}

static inline bool device_is_intel(const struct backend_device *device) {
    return device->properties.vendorId == 0x8086;
}

// Level Zero gives a vendor's number alone.
static inline const char *device_vendor(const struct backend_device *device) {
    return device_is_intel(device) ? "Intel(R) Corporation" : "unknown vendor";
}

#endif
