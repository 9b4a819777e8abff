// Large copies between pageable and device memory. The driver moves these through pinned memory on
// the calling thread alone, at a fraction of the link's speed; here several threads do.
// Thread-safe.
#ifndef YOKE_STREAM_STAGING_H
#define YOKE_STREAM_STAGING_H

#include "adapters/backend/backend.h"
#include "adapters/stream/driver.h"

#include <stdatomic.h>

// A device's.
struct staging {
    size_t thread_count; // 0 when staging is off.
    bool is_forced; // The user has chosen the threads, so it is used even where it may not pay.
    // The driver gets the copies that staging suits until their bytes reach the second count.
    _Atomic uint64_t bytes_seen;
    _Atomic uint64_t bytes_awaited;
    atomic_bool is_busy;
    struct staging_slots *slots; // Made on first use, and owned by whoever set is_busy.
};

void staging_init(struct staging *staging);
// The next three take a flattened copy.

// Whether it is of the kind that is staged.
bool staging_suits(const struct backend_device *device, const struct copy *copy);
// Whether staging_copy may wait for the stream, and try. The device is current.
bool staging_takes(const struct backend_device *device, const struct copy *copy,
                   struct driver_stream *stream);
// When this sets `is_done`, the stream's earlier work and the copy have ended. When it succeeds
// without, the copy is the driver's to make. The device is current.
ur_result_t staging_copy(struct backend_device *device, const struct copy *copy,
                         struct driver_stream *stream, bool *is_done);
// Gives back the threads and the pinned memory. No other thread is copying.
void staging_release(struct backend_device *device);

#endif
