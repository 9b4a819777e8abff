// The shape of a launch: checking a group size, choosing one, and counting groups.
#ifndef YOKE_CORE_CODE_GRID_H
#define YOKE_CORE_CODE_GRID_H

#include "adapters/core/code/kernel.h"

// What decides the shapes that a kernel can have on a device.
struct grid_rules {
    const struct device_facts *device;
    const struct function *function;
    enum kernel_style style;
};

// Copies 1 to 3 sizes, and pads them to three with `padding`.
static inline void grid_pad(size_t to[3], const size_t *from, uint32_t dimensions, size_t padding) {
    to[0] = from ? from[0] : padding;
    to[1] = from && dimensions > 1 ? from[1] : padding;
    to[2] = from && dimensions > 2 ? from[2] : padding;
}

ur_result_t grid_check_group_size(const struct grid_rules *rules, const size_t group_size[3]);

// From the launch's global size and its group size, or one that it chooses when that is free, sets
// the group counts. The global size has no zero in it.
ur_result_t grid_count_groups(const struct grid_rules *rules, struct launch *launch);

#endif
