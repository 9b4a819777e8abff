#include "adapters/host/queue_table.h"

#include "util/mutex.h"

#include <stdlib.h>
#include <string.h>

enum {
    PANEL_QUEUES = 64
};

struct panel {
    OWN_CACHE_LINE atomic_uint_fast64_t posted;
    struct panel *_Atomic next;
    struct backend_queue queues[PANEL_QUEUES];
};

static struct panel *_Atomic first_panel;

static struct mutex lock;
static struct panel *_Atomic *panels_end = &first_panel;
static struct backend_queue *unused;

static void add_panel(void) {
    ASSERT_LOCKED(&lock);
    struct panel *panel = aligned_alloc(_Alignof(struct panel), sizeof(*panel));
    if (!panel) {
        return;
    }
    memset(panel, 0, sizeof(*panel));
    for (int i = PANEL_QUEUES - 1; i >= 0; i--) {
        struct backend_queue *queue = &panel->queues[i];
        // It changes hands often and is held for very little, so sleeping at once would be a waste.
        queue->lock.native = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
        list_init(&queue->unfinished);
        list_init(&queue->open);
        list_init(&queue->spare_jobs);
        queue->board_word = &panel->posted;
        queue->board_bit = (uint64_t)1 << i;
        queue->next_unused = unused;
        unused = queue;
    }
    atomic_store(panels_end, panel);
    panels_end = &panel->next;
}

struct backend_queue *board_take_queue(void) {
    mutex_lock(&lock);
    if (!unused) {
        add_panel();
    }
    struct backend_queue *queue = unused;
    if (queue) {
        unused = queue->next_unused;
    }
    mutex_unlock(&lock);
    return queue;
}

void board_return_queue(struct backend_queue *queue) {
    mutex_lock(&lock);
    queue->next_unused = unused;
    unused = queue;
    mutex_unlock(&lock);
}

struct backend_queue *board_find(size_t *turn) {
    struct backend_queue *earliest = NULL;
    size_t earliest_place = 0;
    size_t base = 0;
    for (struct panel *panel = first_panel; panel; panel = panel->next, base += PANEL_QUEUES) {
        for (uint64_t posted = panel->posted; posted; posted &= posted - 1) {
            size_t index = (size_t)__builtin_ctzll(posted);
            if (base + index > *turn) {
                *turn = base + index;
                return &panel->queues[index];
            }
            if (!earliest) {
                earliest = &panel->queues[index];
                earliest_place = base + index;
            }
        }
    }
    if (earliest) {
        *turn = earliest_place;
    }
    return earliest;
}

bool board_has_work(void) {
    size_t turn = 0;
    return board_find(&turn) != NULL;
}
