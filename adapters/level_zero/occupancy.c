#include "adapters/level_zero/occupancy.h"

#include "util/numbers.h"

// Intel's GPUs hand local memory out in steps. The coarsest are the powers of two from this size.
#define SMALLEST_LOCAL_STEP 1024

static size_t groups_in_local_memory(const struct occupancy *occupancy, size_t bytes) {
    if (bytes == 0) {
        return SIZE_MAX;
    }
    size_t step = SMALLEST_LOCAL_STEP;
    while (step < bytes) {
        step *= 2;
    }
    return size_max(1, occupancy->subslice_local_bytes / step);
}

uint32_t occupancy_groups(const struct occupancy *occupancy, size_t dynamic_bytes) {
    if (!range_fits(occupancy->fixed_local_bytes, dynamic_bytes, occupancy->subslice_local_bytes)) {
        return 0;
    }
    if (dynamic_bytes == 0) {
        return occupancy->driver_count;
    }
    size_t without = size_min(size_max(1, occupancy->subslice_threads / occupancy->group_threads),
                              groups_in_local_memory(occupancy, occupancy->fixed_local_bytes));
    size_t with = groups_in_local_memory(occupancy, occupancy->fixed_local_bytes + dynamic_bytes);
    // A driver may give a cooperative launch only a part of the device. Scaling its count keeps to
    // that part, where counting subslices alone would not.
    size_t scaled = size_max(1, occupancy->driver_count * with / without);
    return (uint32_t)size_min(occupancy->driver_count,
                              size_min(scaled, occupancy->subslices * with));
}
