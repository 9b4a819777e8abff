// Adds dynamic local memory, which the driver's call knows nothing of, to a cooperative count.
#ifndef YOKE_LEVEL_ZERO_OCCUPANCY_H
#define YOKE_LEVEL_ZERO_OCCUPANCY_H

#include <stddef.h>
#include <stdint.h>

// A group runs within one subslice, and takes its threads and local memory from there.
struct occupancy {
    uint32_t subslices;
    size_t subslice_threads;
    size_t subslice_local_bytes;

    size_t group_threads;
    size_t fixed_local_bytes;
    uint32_t driver_count; // For this group size, with the fixed local memory alone.
};

// Never above the driver's count, never rises with `dynamic_bytes`, and is 0 only when the driver's
// is or one group does not fit.
uint32_t occupancy_groups(const struct occupancy *occupancy, size_t dynamic_bytes);

#endif
