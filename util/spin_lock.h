// A lock for the hot path, where it is rarely contended: half the locked instructions of a mutex,
// and no call. Zeroed memory is an unlocked lock. It is not fair.
#ifndef YOKE_UTIL_SPIN_LOCK_H
#define YOKE_UTIL_SPIN_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

struct spin_lock {
    atomic_bool taken;
};

static inline bool spin_try_lock(struct spin_lock *lock) {
    return !atomic_exchange_explicit(&lock->taken, true, memory_order_acquire);
}

// Nobody wakes a waiter, so one that has waited a while naps between its tries.
__attribute__((cold, noinline, unused)) static void spin_wait(struct spin_lock *lock) {
    enum {
        YIELDS = 100,
        NAP_NANOSECONDS = 50000,
    };
    for (int yields = 0; !spin_try_lock(lock); yields += yields < YIELDS) {
        if (yields < YIELDS) {
            sched_yield();
        } else {
            nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        }
    }
}

static inline void spin_lock(struct spin_lock *lock) {
    if (!spin_try_lock(lock)) {
        spin_wait(lock);
    }
}

static inline void spin_unlock(struct spin_lock *lock) {
    atomic_store_explicit(&lock->taken, false, memory_order_release);
}

#endif
