// A context: its devices, and the state that their queues and memory share.
#ifndef YOKE_CORE_BASE_CONTEXT_H
#define YOKE_CORE_BASE_CONTEXT_H

#include "adapters/core/base/platform.h"
#include "util/quick_lock.h"

struct hash_table;
struct lane;
struct memory;
struct retirement;

// A device's place in a context. Other objects keep what they have for each device in arrays with
// the same order.
struct member {
    ur_device_handle_t device;
    atomic_bool in_use;  // It has had a queue or memory, so using it costs nothing more.
    atomic_bool is_lost; // As far as an allocation has shown.
    _Atomic(struct lane *) own_lane; // For work that belongs to no queue; made on first use.
    size_t freed_bytes; // Of the device's memory, which the context still keeps. Under its lock.
    ur_usm_pool_handle_t default_pool;
    _Atomic(ur_usm_pool_handle_t) current_pool; // For stream-ordered allocation.
};

struct ur_context_handle_t_ {
    struct object object;
    struct backend_context *backend;
    struct member *members;
    uint32_t member_count;
    // Any of its launches may then write pageable memory. A CPU does not count, since its driver
    // has no cause to read a copy's source early.
    bool has_gpu_with_system_usm;
    void (*destroy)(ur_context_handle_t context); // For whoever drops the last hold.
    struct list registration;
    uint32_t visitors; // Under the registry's lock.

    struct quick_lock
        lock; // Guards all that follows, and what it points to. Taken before a lane's.
    struct retirement *retirement;
    struct memory *memory;
    struct hash_table *bindless_handles; // Null until there is one.
    struct list deleters;
    struct device_handles sub_devices; // Of members: those that were named in calls, each held.
};

static inline void context_drop(ur_context_handle_t context) {
    if (object_drop(&context->object)) {
        context->destroy(context);
    }
}

static inline struct backend_device *context_backend_device(ur_context_handle_t context,
                                                            uint32_t member) {
    return context->members[member].device->facts.device;
}

// The member that has this device of the backend's, or the count of members.
uint32_t context_member_with(ur_context_handle_t context, const struct backend_device *device);

// The index of the member that is the device, or that serves it as a sub-device; or INVALID_DEVICE.
// The device then lives as long as the context.
ur_result_t context_find_member(ur_context_handle_t context, ur_device_handle_t device,
                                uint32_t *member);

// A small number that only this device has in the context, which has found it a member.
uint32_t context_device_number(ur_context_handle_t context, ur_device_handle_t device);

// The first member in use, or else the first. Lost ones come last.
uint32_t context_cheapest_member(ur_context_handle_t context);

// A context is visited from the first of these until the second, which waits for its visits.
void context_register(ur_context_handle_t context);
void context_unregister(ur_context_handle_t context);

// Calls `visit` for every context of the adapter, with no lock taken.
void context_visit_all(void (*visit)(ur_context_handle_t context, void *data), void *data);

#endif
