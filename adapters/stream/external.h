// Imported memory and semaphores. Thread-safe.
#ifndef YOKE_STREAM_EXTERNAL_H
#define YOKE_STREAM_EXTERNAL_H

#include "adapters/backend/external.h"
#include "adapters/stream/queue_stream.h"

// The stream's device is current.
ur_result_t semaphore_run(const struct semaphore_use *use, struct queue_stream *stream);

#endif
