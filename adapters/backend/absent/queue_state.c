// For a backend whose queues cannot be captured, and which reports a lost device as DEVICE_LOST.
#include "adapters/backend/queue.h"

enum queue_state backend_queue_state(struct backend_queue *queue) {
    (void)queue;
    return QUEUE_RUNS_WORK;
}
