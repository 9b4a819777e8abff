// Holds every queue, with a bit for each that says it has an open job. Through it idle threads find
// work without a lock that queues would share. Thread-safe.
#ifndef YOKE_HOST_QUEUE_TABLE_H
#define YOKE_HOST_QUEUE_TABLE_H

#include "adapters/host/queue.h"

// A queue with no jobs, or null when memory ran out.
struct backend_queue *queue_table_take(void);
void queue_table_return(struct backend_queue *queue);

static inline void queue_table_mark(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    atomic_fetch_or(queue->mark_word, queue->mark_bit);
}

static inline void queue_table_unmark(struct backend_queue *queue) {
    ASSERT_LOCKED(&queue->lock);
    atomic_fetch_and(queue->mark_word, ~queue->mark_bit);
}

static inline bool queue_table_is_marked(const struct backend_queue *queue) {
    return atomic_load(queue->mark_word) & queue->mark_bit;
}

// A marked queue, or null. It is the next after `*turn`, which is any number and is moved on, so a
// busy queue does not starve the others.
struct backend_queue *queue_table_find(size_t *turn);

bool queue_table_has_work(void);

#endif
