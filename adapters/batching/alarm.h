// Starts batches that have been held for too long. One thread serves all queues, and exists only
// while some hold launches. Thread-safe.
#ifndef YOKE_BATCHING_ALARM_H
#define YOKE_BATCHING_ALARM_H

#include "util/list.h"
#include "util/mutex.h"

#include <stdint.h>

// Starts as {0}, with the first two set.
struct alarm {
    struct mutex *lock;                // Guards the rest.
    void (*ring)(struct alarm *alarm); // Called with that lock.
    bool is_set;                       // Its owner may clear this.
    uint64_t due;                      // On clock_now()'s scale.
    bool is_listed;
    struct list link;
};

// The caller has the alarm's lock. It rings within half a millisecond, and before the process
// exits. False when there is no thread to be had, as during the exit.
bool alarm_set(struct alarm *alarm);
// The caller does not have the lock.
void alarm_deinit(struct alarm *alarm);

#endif
