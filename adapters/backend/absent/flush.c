// For a backend that holds no work back.
#include "adapters/backend/queue.h"

void backend_queue_flush(struct backend_queue *queue) {
    (void)queue;
}
