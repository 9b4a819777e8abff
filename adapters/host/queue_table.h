// Holds every queue, with a bit for each that says it has an open job. Through it idle threads find
// work without a lock that queues would share. Thread-safe.
#ifndef YOKE_HOST_QUEUE_TABLE_H
#define YOKE_HOST_QUEUE_TABLE_H

#include "adapters/host/queue.h"

// A queue with no jobs, or null when memory ran out.
struct backend_queue *board_take_queue(void);
void board_return_queue(struct backend_queue *queue);

static inline void board_post(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    atomic_fetch_or(queue->board_word, queue->board_bit);
}

static inline void board_withdraw(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    atomic_fetch_and(queue->board_word, ~queue->board_bit);
}

static inline bool board_shows(const struct backend_queue *queue) {
    return atomic_load(queue->board_word) & queue->board_bit;
}

// A posted queue, or null. It is the next after `*turn`, which is any number and is moved on, so a
// busy queue does not starve the others.
struct backend_queue *board_find(size_t *turn);

bool board_has_work(void);

#endif
