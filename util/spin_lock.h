// A lock for a few instructions on the hot path. Zeroed memory is an unlocked lock. Never hold one
// across a driver call.
#ifndef YOKE_UTIL_SPIN_LOCK_H
#define YOKE_UTIL_SPIN_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct spin_lock {
    atomic_bool taken;
};

static inline void spin_lock(struct spin_lock *lock) {
    while (atomic_exchange_explicit(&lock->taken, true, memory_order_acquire)) {
        sched_yield();
    }
}

static inline void spin_unlock(struct spin_lock *lock) {
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}

#endif
