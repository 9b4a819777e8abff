// Pinned memory and threads, which move a copy between pageable and device memory in chunks. One
// thread at a time, with the device current.
#ifndef YOKE_STREAM_STAGING_SLOTS_H
#define YOKE_STREAM_STAGING_SLOTS_H

#include "adapters/backend/backend.h"
#include "adapters/stream/copy_threads.h"
#include "adapters/stream/crowding.h"
#include "adapters/stream/driver.h"

// The caller is one of them.
#define STAGING_MAX_THREADS (COPY_THREADS_MAX_HELPERS + 1)
// Chunks are multiples of this, which keeps the driver calls for each cheap beside its bytes.
#define STAGING_CHUNK_UNIT ((size_t)256 << 10)

struct staging_slots;

size_t staging_slots_pinned_bytes(size_t thread_count);
// Null, after a warning, when something is lacking. Starts no thread.
struct staging_slots *staging_slots_create(size_t thread_count);
// Takes null too.
void staging_slots_destroy(struct staging_slots *slots);

// For a flattened copy, on a stream whose earlier work has ended. Gives the driver's status. Also
// after a failure, no thread touches the copy's memory any more; but then the slots are to be
// destroyed.
int staging_slots_move(struct staging_slots *slots, const struct copy *copy,
                       struct driver_stream *stream, struct copy_report *report);

#endif
