// Copies during which the driver keeps the calling thread until the stream's earlier work has
// ended. The queue's lock is let go for that time, so that other threads go on submitting.
#ifndef YOKE_STREAM_BLOCKING_COPY_H
#define YOKE_STREAM_BLOCKING_COPY_H

#include "adapters/stream/queue.h"

// For each submission of a client's.
static inline void blocking_copy_note_submitter(struct backend_device *device) {
    pthread_t last = atomic_load_explicit(&device->submitter, memory_order_relaxed);
    if (last != pthread_self() && !device->has_several_submitters &&
        atomic_exchange(&device->submitter, pthread_self()) != 0) {
        device->has_several_submitters = true;
    }
}

bool blocking_copy_is_all_of(const struct submission *submission);

// As queue_run_command. What other threads submit meanwhile counts as earlier than the copy.
ur_result_t blocking_copy_run(struct backend_queue *queue, struct queue_stream *stream,
                              const struct submission *submission);

#endif
