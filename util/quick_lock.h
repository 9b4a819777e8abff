// A lock for the paths of a launch and of an allocation. It takes one locked instruction and no
// call, where a mutex takes two of each. Zeroed memory is an unlocked lock. It is not fair, and has
// no conditions. ASSERT_LOCKED works on it.
#ifndef YOKE_UTIL_QUICK_LOCK_H
#define YOKE_UTIL_QUICK_LOCK_H

#include "util/mutex.h"

struct quick_lock {
    atomic_uint is_taken;
    atomic_uint sleepers;
#ifdef YOKE_CHECKS_INVARIANTS
    _Atomic(pthread_t) owner;
#endif
};

// For the two below.
void quick_lock_sleep_and_take(struct quick_lock *lock) __attribute__((cold));
void quick_lock_wake_one(struct quick_lock *lock) __attribute__((cold));

static inline bool quick_try_lock(struct quick_lock *lock) {
    if (atomic_exchange_explicit(&lock->is_taken, true, memory_order_acquire)) {
        return false;
    }
    LOCK_SET_OWNER(lock, pthread_self());
    return true;
}

static inline void quick_lock(struct quick_lock *lock) {
    ASSERT_NOT_LOCKED(lock);
    if (!quick_try_lock(lock)) {
        quick_lock_sleep_and_take(lock);
    }
}

// The next owner may end the lock at once, so the sleepers are counted first. One that comes just
// after that is missed, and wakes by itself.
static inline void quick_unlock(struct quick_lock *lock) {
    ASSERT_LOCKED(lock);
    LOCK_SET_OWNER(lock, 0);
    bool has_sleepers = atomic_load_explicit(&lock->sleepers, memory_order_relaxed) > 0;
    atomic_store_explicit(&lock->is_taken, false, memory_order_release);
    if (has_sleepers) {
        quick_lock_wake_one(lock);
    }
}

static inline void quick_end_scope(struct quick_lock *const *lock) {
    quick_unlock(*lock);
}

// As SCOPED_LOCK.
#define SCOPED_QUICK_LOCK(lock)                                                                    \
    __attribute__((cleanup(quick_end_scope))) struct quick_lock *const locked_ = (lock);           \
    quick_lock(locked_)

#endif
