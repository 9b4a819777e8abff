#include "layers/tracing/shared_event.h"

static const struct hash_table events = FIXED_HASH_TABLE(12);

struct shared_event *shared_event_find(ur_event_handle_t event) {
    return (struct shared_event *)hash_table_find(&events, event);
}

struct shared_event *shared_event_add(ur_event_handle_t event, struct timed_queue *holder) {
    struct shared_event *shared = hash_table_obtain(&events, event, sizeof *shared);
    if (shared) {
        atomic_store_explicit(&shared->client_references, 1, memory_order_relaxed);
        atomic_store_explicit(&shared->is_reusable, false, memory_order_relaxed);
        atomic_store_explicit(&shared->holder, holder, memory_order_release);
    }
    return shared;
}

void shared_event_add_reusable(ur_event_handle_t event, bool has_own_profiling) {
    struct shared_event *shared = shared_event_add(event, NULL);
    if (shared) {
        shared->has_own_profiling = has_own_profiling;
        shared->signaller = NULL;
        shared->is_reusable = true;
    }
}
