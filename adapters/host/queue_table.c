#include "adapters/host/queue_table.h"

#include "util/mutex.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_QUEUES = 64
};

struct queue_block {
    OWN_CACHE_LINE atomic_uint_fast64_t marks;
    struct queue_block *_Atomic next;
    struct backend_queue queues[BLOCK_QUEUES];
};

static struct queue_block *_Atomic first_block;

static struct mutex lock;
static struct queue_block *_Atomic *blocks_end = &first_block;
static struct backend_queue *unused;

static void add_block(void) {
    ASSERT_LOCKED(&lock);
    struct queue_block *block = aligned_alloc(_Alignof(struct queue_block), sizeof(*block));
    if (!block) {
        return;
    }
    memset(block, 0, sizeof(*block));
    for (int i = BLOCK_QUEUES - 1; i >= 0; i--) {
        struct backend_queue *queue = &block->queues[i];
        // It changes hands often and is held for very little, so sleeping at once would be a waste.
        queue->lock.native = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
        list_init(&queue->unfinished);
        list_init(&queue->open);
        list_init(&queue->spare_jobs);
        queue->mark_word = &block->marks;
        queue->mark_bit = (uint64_t)1 << i;
        queue->next_unused = unused;
        unused = queue;
    }
    atomic_store(blocks_end, block);
    blocks_end = &block->next;
}

struct backend_queue *queue_table_take(void) {
    SCOPED_LOCK(&lock);
    if (!unused) {
        add_block();
    }
    struct backend_queue *queue = unused;
    if (queue) {
        unused = queue->next_unused;
    }
    return queue;
}

void queue_table_return(struct backend_queue *queue) {
    SCOPED_LOCK(&lock);
    queue->next_unused = unused;
    unused = queue;
}

struct backend_queue *queue_table_find(size_t *turn) {
    struct backend_queue *earliest = NULL;
    size_t earliest_place = 0;
    size_t base = 0;
    for (struct queue_block *block = first_block; block;
         block = block->next, base += BLOCK_QUEUES) {
        for (uint64_t marks = block->marks; marks; marks &= marks - 1) {
            size_t index = (size_t)__builtin_ctzll(marks);
            if (base + index > *turn) {
                *turn = base + index;
                return &block->queues[index];
            }
            if (!earliest) {
                earliest = &block->queues[index];
                earliest_place = base + index;
            }
        }
    }
    if (earliest) {
        *turn = earliest_place;
    }
    return earliest;
}

bool queue_table_has_work(void) {
    size_t turn = 0;
    return queue_table_find(&turn) != NULL;
}
