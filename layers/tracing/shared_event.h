// Counts the client's references to an event that the layer also holds, or that is reusable.
// Thread-safe.
#ifndef YOKE_LAYERS_TRACING_SHARED_EVENT_H
#define YOKE_LAYERS_TRACING_SHARED_EVENT_H

#include "util/hash_table.h"

#include <ur_api.h>

struct shared_event {
    struct hash_entry entry;
    struct timed_queue *_Atomic holder; // Cleared, under that queue's lock, when the layer lets go.
    atomic_int client_references;
    // The layer never holds a reusable event, whose next signal would replace its times. This one
    // is cleared with the client's last reference.
    atomic_bool is_reusable;
    atomic_bool has_own_profiling;         // A reusable event that has times whatever its queue.
    struct timed_queue *_Atomic signaller; // The last timed one to signal a reusable event.
};

// For an event that the client has just been given. Null when memory ran out.
struct shared_event *shared_event_add(ur_event_handle_t event, struct timed_queue *holder);
void shared_event_add_reusable(ur_event_handle_t event, bool has_own_profiling);
// Null unless the layer has ever shared an event at this address.
struct shared_event *shared_event_find(ur_event_handle_t event);

#endif
