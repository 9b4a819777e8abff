// A thread that looks at timed work several times in each turn of a device's counter, so that its
// readings can be placed however late the program asks. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_TIMESTAMPS_WATCH_H
#define YOKE_LEVEL_ZERO_TIMESTAMPS_WATCH_H

#include "adapters/level_zero/queue.h"

// For a queue's submitter, without the queue's lock. Does nothing when it is watched already.
ur_result_t timestamps_watch_queue(struct backend_queue *queue);
// Before a queue is taken apart, watched or not.
void timestamps_forget_queue(struct backend_queue *queue);

#endif
