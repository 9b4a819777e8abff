// For backends: objects that wait to be reused. One thread at a time takes them and any thread
// gives them back, so neither side needs a lock.
#ifndef YOKE_BACKEND_SPARES_H
#define YOKE_BACKEND_SPARES_H

#include <stdatomic.h>
#include <stddef.h>

// The first member of such an object.
struct spare {
    struct spare *next;
};

// Starts as {0}.
struct spares {
    struct spare *ready;
    _Atomic(struct spare *) returned;
};

// The one that spares_take would give.
static inline void *spares_peek(struct spares *spares) {
    if (spares->ready == NULL) {
        spares->ready = atomic_exchange_explicit(&spares->returned, NULL, memory_order_acquire);
    }
    return spares->ready;
}

// Null when there is none.
static inline void *spares_take(struct spares *spares) {
    struct spare *spare = spares_peek(spares);
    spares->ready = spare != NULL ? spare->next : NULL;
    return spare;
}

static inline void spares_give(struct spares *spares, struct spare *spare) {
    spare->next = atomic_load_explicit(&spares->returned, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&spares->returned, &spare->next, spare,
                                                  memory_order_release, memory_order_relaxed)) {
    }
}

#endif
