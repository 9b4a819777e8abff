#include "adapters/stream/crowding.h"

#include <math.h>

// Longer than a chunk takes, and shorter than a time slice.
#define STALL 500000
// In the driver's time. So the tries on a busy machine add a fortieth at most.
#define PAUSE_PER_LOSS 40
// A process may have been stopped for any time.
#define LONGEST_PAUSE 1e9

uint64_t crowding_pause(const struct copy_report *report) {
    // With neither sign, a slow copy is the link's doing, which the driver has too.
    bool is_crowded =
        report->longest_standstill >= STALL || report->callers_bytes > report->bytes / 2;
    // The driver is about as fast as one thread to the device, and as two to the host.
    double drivers_time_per_byte = report->best_time_per_byte / (report->is_upload ? 1 : 2);
    double loss = (double)report->time - drivers_time_per_byte * (double)report->bytes;
    if (!is_crowded || loss <= 0 || drivers_time_per_byte == 0) {
        return 0;
    }
    return (uint64_t)(fmin(loss * PAUSE_PER_LOSS, LONGEST_PAUSE) / drivers_time_per_byte);
}
