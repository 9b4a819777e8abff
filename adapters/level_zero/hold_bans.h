// No queue may hold commands back while the process has shared memory, because the alarm's thread
// must not start them then. At a launch Intel's driver may copy any shared block to the device, and
// only then protects it, so what the program writes to it meanwhile would be lost. Thread-safe.
#ifndef YOKE_LEVEL_ZERO_HOLD_BANS_H
#define YOKE_LEVEL_ZERO_HOLD_BANS_H

#include "util/list.h"

#include <stdatomic.h>
#include <stdbool.h>

// A queue that may hold commands.
struct holder {
    struct backend_queue *queue;
    atomic_bool is_holding; // Whoever sets it asks about bans again afterwards.
    struct list link;
};

// The caller of these four has no queue's lock.
void hold_bans_join(struct holder *holder);
void hold_bans_leave(struct holder *holder);
// Nothing is held when it returns, nor until it has been removed.
void hold_bans_add(void);
void hold_bans_remove(void);

bool hold_bans_are_in_force(void);

#endif
