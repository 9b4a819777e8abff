// The backend interface: platforms, devices and contexts.
#ifndef YOKE_BACKEND_DEVICE_H
#define YOKE_BACKEND_DEVICE_H

#include "adapters/backend/profile.h"
#include "util/array.h"
#include "util/reply.h"
#include "util/settings.h"

#include <stdbool.h>
#include <ur_api.h>

struct backend_device;
struct backend_context;

// The driver's own handles.
struct native_devices ARRAY_OF(ur_native_handle_t);

struct backend_identity {
    ur_backend_t kind;
    const char *name; // As in the adapter's file name.
    enum setting log_setting;
};

extern const struct backend_identity backend_identity;

// What core needs to know about a device. It answers the matching queries from here.
struct device_facts {
    struct backend_device *device;
    ur_native_handle_t native; // The driver's own handle.
    ur_device_type_t type;
    const char *name;
    const struct device_profile *profile; // Null for a driver that has every answer itself.
    // UR_DEVICE_BINARY_TARGET_* strings that the device runs, best first; ends with null.
    const char *const *binary_targets;
    const char *spirv_obstacle; // Or null: what to install, after which it would take SPIR-V.
    bool takes_spirv;           // And with it specialization constants.
    bool links_only_spirv;      // Its native binaries can be built, but not compiled or linked.
    bool has_global_variables;
    bool serves_sub_devices; // A context that lists it takes work and memory for its parts too.
    // The card that it is a tile of, when both are among the platform's devices. Else null.
    struct backend_device *composite;

    size_t max_group_size;
    size_t max_group_sizes[3];
    size_t max_group_counts[3];
    size_t max_global_sizes[3];
    size_t preferred_group_size; // What core aims for when the client names none.
    bool has_ragged_groups;      // A group size need not divide the global size.
    size_t local_memory_size;    // The most that one group can have, fixed and dynamic together.
    size_t max_parameter_bytes;
    ur_kernel_launch_properties_flags_t launch_capabilities;
    ur_queue_flags_t queue_flags; // Those that it heeds, besides order and profiling.

    uint64_t max_allocation_size;
    // By ur_usm_type_t: a size past the one above up to which the driver may still allocate, or 0.
    uint64_t max_tried_sizes[UR_USM_TYPE_SHARED + 1];
    // What a block really takes: a multiple of the granule, from chunks that hold whole blocks or
    // are taken whole. Each is a power of two, or 0 where the driver has none.
    size_t allocation_granule;
    size_t allocation_chunk;
    // Freeing memory or code waits for all of the device's work, also that of other libraries.
    bool releases_wait;
    // A copy reads a pageable source in its turn. Most drivers may read it during the call.
    bool reads_sources_in_turn;
    // A copy to pageable memory returns before its end, and that early read does not wait for it.
    bool writes_pageable_late;
    size_t allocation_alignment;       // A power of two that all of backend_allocate's blocks have.
    bool device_memory_is_host_memory; // Any host pointer serves as a device allocation.
    ur_device_usm_access_capability_flags_t host_usm;
    ur_device_usm_access_capability_flags_t device_usm;
    ur_device_usm_access_capability_flags_t shared_usm;
    ur_device_usm_access_capability_flags_t cross_device_usm;
    ur_device_usm_access_capability_flags_t system_usm;
};

// Of a compiler option such as "-O2".
struct option_spelling {
    const char *frontend;
    const char *driver;
};

struct platform_facts {
    ur_native_handle_t native; // The driver's own handle, or 0 where it has none.
    const char *name;
    const char *vendor;
    const char *version;
    const char *extensions;
    const struct option_spelling *option_spellings; // Null, or ends with {0}.
    const struct device_facts *devices;
    uint32_t device_count;
};

// Opens the driver and lists what it has, creating no vendor context. Called once in a process; the
// lists stay the backend's and live for good. Having no device is a failure, whose message tells
// the user why and what to do about it.
ur_result_t backend_start(const struct platform_facts **platforms, uint32_t *count);

// What backend_device_query gives for a query that it leaves to the profile, or to nobody.
#define NOT_ANSWERED UR_RESULT_FORCE_UINT32

// For what changes, or is slow to find out. It is asked before the profile, but not for what the
// facts or core's own abilities answer (see device_info.c).
ur_result_t backend_device_query(struct backend_device *device, ur_device_info_t query,
                                 const struct reply *reply);

// Later calls may also name sub-devices, where the facts allow that.
// The devices are distinct and of one platform. None of them may cost anything until it is used.
ur_result_t backend_context_create(struct backend_device *const *devices, uint32_t count,
                                   struct backend_context **context);
void backend_context_destroy(struct backend_context *context);

#endif
