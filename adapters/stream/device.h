// A device of a stream driver. Devices live for good.
#ifndef YOKE_STREAM_DEVICE_H
#define YOKE_STREAM_DEVICE_H

#include "adapters/backend/backend.h"
#include "adapters/stream/driver.h"
#include "adapters/stream/fill_kernel.h"
#include "adapters/stream/staging.h"
#include "adapters/stream/timing.h"
#include "util/error.h"

#include <stdatomic.h>

enum attribute {
    ATTRIBUTE_MAX_GROUP_SIZE,
    ATTRIBUTE_MAX_GROUP_SIZE_X,
    ATTRIBUTE_MAX_GROUP_SIZE_Y,
    ATTRIBUTE_MAX_GROUP_SIZE_Z,
    ATTRIBUTE_MAX_GROUP_COUNT_X,
    ATTRIBUTE_MAX_GROUP_COUNT_Y,
    ATTRIBUTE_MAX_GROUP_COUNT_Z,
    ATTRIBUTE_DEFAULT_LOCAL_BYTES, // What a group can have without asking for more.
    ATTRIBUTE_MAX_LOCAL_BYTES,
    ATTRIBUTE_CONSTANT_BYTES,
    ATTRIBUTE_SUB_GROUP_SIZE,
    ATTRIBUTE_MAX_PITCH,
    ATTRIBUTE_GROUP_REGISTERS,
    ATTRIBUTE_MULTIPROCESSORS,
    ATTRIBUTE_INTEGRATED,
    ATTRIBUTE_ERROR_CORRECTION,
    ATTRIBUTE_MEMORY_BUS_WIDTH,
    ATTRIBUTE_CACHE_BYTES,
    ATTRIBUTE_MAJOR,
    ATTRIBUTE_MINOR,
    ATTRIBUTE_MANAGED_MEMORY,
    ATTRIBUTE_HOST_ATOMICS,
    ATTRIBUTE_PAGEABLE_ACCESS,
    ATTRIBUTE_HOST_PAGE_TABLES,
    ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
    ATTRIBUTE_PHYSICAL_FILES,
    ATTRIBUTE_COOPERATIVE_LAUNCH,
    ATTRIBUTE_VIRTUAL_MEMORY,
    // The driver asks the hardware for these, which is slow, so they are read only on request.
    ATTRIBUTE_FIXED_COUNT,
    ATTRIBUTE_CLOCK_KHZ = ATTRIBUTE_FIXED_COUNT,
    ATTRIBUTE_MEMORY_CLOCK_KHZ,
    ATTRIBUTE_COMPUTE_MODE,
    ATTRIBUTE_PCI_ID, // The device's, above the vendor's if that is there. Older drivers refuse it.
    ATTRIBUTE_COUNT
};

struct backend_device {
    int id; // The driver's.
    // These three are the binding's: its context, what tells a reset, and whether it was set up.
    _Atomic(void *) context;
    _Atomic(uint64_t) reset_probe;
    atomic_bool is_used;
    atomic_int fault; // The status that left the device unusable, or 0.
    atomic_bool was_reset;
    _Atomic(pthread_t) submitter; // The first thread that gave it a client's work, or the second.
    atomic_bool has_several_submitters;
    atomic_bool has_batched_queue;
    atomic_bool has_warm_graphs;
    atomic_bool has_semaphore_waits; // It has had one, so any stream may stand still for long.
    atomic_bool is_reserved;         // See idleness.h.

    const struct device_facts *facts;
    struct device_profile profile; // binding_describe adds what depends on the architecture.
    char name[256];
    char spirv_obstacle[ERROR_MESSAGE_SIZE];
    int attributes[ATTRIBUTE_FIXED_COUNT]; // 0 where the vendor has no such attribute.

    // Set by binding_describe.
    char architecture[32]; // As libsycl matches it: "9.0", "gfx90a".
    bool has_images;
    bool has_clusters;

    struct device_clock clock;
    struct fill_kernel fill_kernel;
    struct staging staging;
};

// Null when no listed device has that id of the driver's.
struct backend_device *device_with_id(int id);

// They stay as they are once the backend has started.
const struct device_facts *device_list(uint32_t *count);

// Makes the device the calling thread's current one, unless it is lost.
ur_result_t device_enter(struct backend_device *device);
// The same for a lost one too, with a DRIVER_* status. Each release starts with this.
int device_activate(struct backend_device *device);
// DRIVER_CONTEXT_DESTROYED once the device has been reset; none of its handles may then be used.
int device_check(struct backend_device *device);
// Whether the device that the calling thread activated last has been reset.
bool device_active_was_reset(void);

ur_result_t device_read_attribute(struct backend_device *device, enum attribute attribute,
                                  int *value);

#endif
