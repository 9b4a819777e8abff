#include "adapters/level_zero/hold_bans.h"

#include "adapters/backend/queue.h"
#include "util/mutex.h"

#include <stdlib.h>
#include <unistd.h>

// A client's own block may be freed here too, but beside a native handle nothing is held anyway.
static atomic_int bans;

static struct mutex lock; // Guards the next two, and is taken before a queue's.
static struct list holders = LIST_INITIALIZER(holders);
static pid_t owner;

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

// Runs before the driver's own exit handlers, which were registered earlier. A forked child must
// not start its parent's commands.
static void ban_at_exit(void) {
    if (getpid() == owner) {
        hold_bans_add();
    }
}

bool hold_bans_join(struct holder *holder) {
    SCOPED_LOCK(&lock);
    if (owner == 0) {
        if (atexit(ban_at_exit) != 0) {
            return false;
        }
        owner = getpid();
    }
    list_append(&holders, &holder->link);
    return true;
}

void hold_bans_leave(struct holder *holder) {
    SCOPED_LOCK(&lock);
    list_remove(&holder->link);
}
