// The shape of a launch: checking a group size, choosing one, and counting groups.
#ifndef YOKE_CORE_CODE_GRID_H
#define YOKE_CORE_CODE_GRID_H

#include "adapters/core/code/kernel.h"
#include "util/numbers.h"

// What decides the shapes that a kernel can have on a device.
struct grid_rules {
    const struct device_facts *device;
    struct function *function;
    enum kernel_style style;
};

// Copies 1 to 3 sizes, and pads them to three with `padding`.
static inline void grid_pad(size_t to[3], const size_t *from, uint32_t dimensions, size_t padding) {
    for (uint32_t i = 0; i < 3; i++) {
        to[i] = from && i < dimensions ? from[i] : padding;
    }
}

// Saturates.
static inline size_t grid_volume(const size_t sizes[3]) {
    return saturating_multiply_add(saturating_multiply_add(sizes[0], sizes[1], 0), sizes[2], 0);
}

static inline bool grid_local_memory_fits(const struct grid_rules *rules, size_t dynamic_bytes) {
    return range_fits(rules->function->facts.fixed_local_bytes, dynamic_bytes,
                      rules->device->local_memory_size);
}

// For a kernel on a device of the context, which has found it that member.
static inline ur_result_t grid_find_rules(ur_kernel_handle_t kernel, ur_context_handle_t context,
                                          ur_device_handle_t device, uint32_t member,
                                          struct grid_rules *rules) {
    if (kernel->context != context) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL,
                    "the kernel and the queue belong to different contexts");
    }
    rules->device = &device->facts;
    rules->style = kernel->style;
    return kernel_function(kernel, member, &rules->function);
}

// UNSUPPORTED_FEATURE, with that name, unless the device has the capability.
ur_result_t grid_require(const struct device_facts *device,
                         ur_kernel_launch_properties_flag_t capability, const char *name);

ur_result_t grid_check_group_size(const struct grid_rules *rules, const size_t group_size[3]);

// From the launch's global size and its group size, or one that it chooses when that is free, sets
// the group counts. The global size has no zero in it.
ur_result_t grid_count_groups(const struct grid_rules *rules, struct launch *launch);
// The same from a client's sizes, for a launch that has its dimensions. `group_size` may be null.
// An empty launch gets a first group count of 0.
ur_result_t grid_shape(const struct grid_rules *rules, const size_t *global_size,
                       const size_t *group_size, struct launch *launch);

#endif
