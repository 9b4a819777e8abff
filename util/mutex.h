// A mutex that knows its owner in builds that check invariants, so that a function can assert which
// locks its caller has. Zeroed memory is an unlocked mutex.
#ifndef YOKE_UTIL_MUTEX_H
#define YOKE_UTIL_MUTEX_H

#include "util/invariant.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct mutex {
    pthread_mutex_t native;
#ifdef YOKE_CHECKS_INVARIANTS
    _Atomic(pthread_t) owner;
#endif
};

#ifdef YOKE_CHECKS_INVARIANTS
#define LOCK_SET_OWNER(mutex, thread)                                                              \
    atomic_store_explicit(&(mutex)->owner, thread, memory_order_relaxed)
// Only for INVARIANT.
#define MUTEX_IS_MINE(mutex)                                                                       \
    (atomic_load_explicit(&(mutex)->owner, memory_order_relaxed) == pthread_self())
#else
#define LOCK_SET_OWNER(mutex, thread) ((void)(mutex))
#define MUTEX_IS_MINE(mutex) ((void)(mutex), true)
#endif

#define ASSERT_LOCKED(mutex) INVARIANT(MUTEX_IS_MINE(mutex))
// By this thread: another may have it.
#define ASSERT_NOT_LOCKED(mutex) INVARIANT(!MUTEX_IS_MINE(mutex))

static inline void mutex_lock(struct mutex *mutex) {
    ASSERT_NOT_LOCKED(mutex);
    pthread_mutex_lock(&mutex->native);
    LOCK_SET_OWNER(mutex, pthread_self());
}

static inline bool mutex_try_lock(struct mutex *mutex) {
    if (pthread_mutex_trylock(&mutex->native) != 0) {
        return false;
    }
    LOCK_SET_OWNER(mutex, pthread_self());
    return true;
}

static inline void mutex_unlock(struct mutex *mutex) {
    ASSERT_LOCKED(mutex);
    LOCK_SET_OWNER(mutex, 0);
    pthread_mutex_unlock(&mutex->native);
}

// For a mutex whose memory is reused without being freed, as that of core's objects is.
static inline void mutex_deinit(struct mutex *mutex) {
    pthread_mutex_destroy(&mutex->native);
}

static inline void mutex_end_scope(struct mutex *const *mutex) {
    mutex_unlock(*mutex);
}

// Locks the mutex until the block is left, however that is. Once in a block.
#define SCOPED_LOCK(mutex_pointer)                                                                 \
    __attribute__((cleanup(mutex_end_scope))) struct mutex *const locked_ = (mutex_pointer);       \
    mutex_lock(locked_)

// Lets go of the mutex until the condition is signalled.
static inline void mutex_wait(struct mutex *mutex, pthread_cond_t *condition) {
    ASSERT_LOCKED(mutex);
    pthread_cond_wait(condition, &mutex->native);
    LOCK_SET_OWNER(mutex, pthread_self());
}

// The same, at most until that time on CLOCK_MONOTONIC.
static inline void mutex_wait_until(struct mutex *mutex, pthread_cond_t *condition,
                                    const struct timespec *time) {
    ASSERT_LOCKED(mutex);
    pthread_cond_clockwait(condition, &mutex->native, CLOCK_MONOTONIC, time);
    LOCK_SET_OWNER(mutex, pthread_self());
}

#endif
