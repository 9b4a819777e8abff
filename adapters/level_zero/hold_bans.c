#include "adapters/level_zero/hold_bans.h"

#include "adapters/backend/queue.h"
#include "util/mutex.h"

// A client's own block may be freed here too, but beside a native handle nothing is held anyway.
static atomic_int bans;

static struct mutex lock; // Guards the list, and is taken before a queue's.
static struct list holders = LIST_INITIALIZER(holders);

void hold_bans_add(void) {
    bans++;
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &holders) {
        struct holder *holder = CONTAINER_OF(link, struct holder, link);
        if (holder->is_holding) {
            backend_queue_flush(holder->queue);
        }
    }
}

void hold_bans_remove(void) {
    bans--;
}

bool hold_bans_are_in_force(void) {
    return bans > 0;
}

void hold_bans_join(struct holder *holder) {
    SCOPED_LOCK(&lock);
    list_append(&holders, &holder->link);
}

void hold_bans_leave(struct holder *holder) {
    SCOPED_LOCK(&lock);
    list_remove(&holder->link);
}
