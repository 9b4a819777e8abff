#include "util/health_library.h"

#include "util/neighbours.h"

// NVML opens CUDA's driver, and Sysman is in Level Zero's loader. Neither makes a neighbour.
static void start(struct health_library *health) {
    struct own_opening opening = neighbours_begin_own_opening(&health->was_tried);
    if (health->start() != UR_RESULT_SUCCESS) {
        health->failure = *error_last();
    }
    neighbours_end_own_opening(opening);
}

ur_result_t health_library_open(struct health_library *health) {
    SCOPED_LOCK(&health->lock);
    if (!health->was_tried) {
        start(health);
    }
    return health->failure.code == UR_RESULT_SUCCESS
               ? UR_RESULT_SUCCESS
               : fail_vendor(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, health->failure.vendor_code,
                             "%s", health->failure.message);
}

ur_device_throttle_reasons_flags_t
health_throttle_reasons(uint64_t bits, const struct throttle_meaning *meanings, size_t count) {
    ur_device_throttle_reasons_flags_t reasons = 0;
    for (size_t i = 0; i < count; i++) {
        reasons |= bits & meanings[i].bits ? meanings[i].reason : 0;
        bits &= ~meanings[i].bits;
    }
    return reasons | (bits != 0 ? UR_DEVICE_THROTTLE_REASONS_FLAG_OTHER : 0);
}
