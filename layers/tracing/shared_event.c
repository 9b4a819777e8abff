#include "layers/tracing/shared_event.h"

static struct handle_map events;

struct shared_event *shared_event_find(ur_event_handle_t event) {
    return handle_map_find(&events, event);
}

struct shared_event *shared_event_add(ur_event_handle_t event, struct queue *holder) {
    struct shared_event *shared =
        handle_map_obtain(&events, event, &(struct shared_event){0}, sizeof *shared);
    if (shared) {
        atomic_store_explicit(&shared->client_references, 1, memory_order_relaxed);
        atomic_store_explicit(&shared->holder, holder, memory_order_release);
    }
    return shared;
}
