// How many groups of a kernel run at the same time. Thread-safe.
#ifndef YOKE_CORE_COMMANDS_OCCUPANCY_H
#define YOKE_CORE_COMMANDS_OCCUPANCY_H

#include "adapters/core/code/grid.h"

// Groups that wait for one another hang unless all of them run at once. For a launch of the kernel
// `name` that is cooperative, or whose kernel has a grid barrier.
ur_result_t occupancy_check(const struct grid_rules *rules, const char *name,
                            const struct launch *launch);

#endif
