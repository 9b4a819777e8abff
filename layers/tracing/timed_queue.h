// The layer's record of one queue, and of its commands whose times have not been read yet.
#ifndef YOKE_LAYERS_TRACING_TIMED_QUEUE_H
#define YOKE_LAYERS_TRACING_TIMED_QUEUE_H

#include "layers/tracing/shared_event.h"
#include "layers/tracing/work.h"
#include "util/array.h"

#include <pthread.h>
#include <sys/types.h>

struct command {
    ur_event_handle_t event;     // The layer holds one reference.
    struct shared_event *shared; // Null if the client did not ask for the event.
    pid_t thread;
    uint64_t submitted;
    struct work work;
    enum sampling sampling;
};

// Slices on one track of a timeline must not overlap, so a queue that runs commands side by side
// has several.
struct track {
    unsigned id;
    uint64_t free_from;
    uint64_t commands;
};

struct timed_queue {
    struct hash_entry entry;
    struct timed_queue *next;

    // Set when the queue is made.
    unsigned number;
    ur_context_handle_t context;
    ur_device_handle_t device;
    bool is_timed;
    bool takes_untimed_launches;
    ur_queue_flags_t flipped_flags; // Where the adapter's queue differs from the one asked for.
    _Atomic uint32_t references;    // The client's.
    atomic_bool last_event_is_own;

    // Recursive, because an event's callback may enqueue. It guards what follows.
    _Alignas(128) pthread_mutex_t lock;
    struct command *commands; // A ring.
    size_t capacity;
    size_t oldest;
    _Atomic size_t count;
    uint64_t clock_offset;  // From the device's clock to the host's, modulo 2^64.
    uint64_t clock_matched; // When that was measured, or 0.
    bool lacks_clock;
    struct ARRAY_OF(struct track) tracks;
};

// All of these are thread-safe.

// For a queue that has just been made. Null when memory ran out.
struct timed_queue *timed_queue_obtain(ur_queue_handle_t handle);
// A record lasts past its queue's release, since the queue's events do. Null for any other handle.
struct timed_queue *timed_queue_find(ur_queue_handle_t handle);
// Goes through all records, from null to null.
struct timed_queue *timed_queue_next(struct timed_queue *queue);

// Takes the reference to the event, and records older commands that have ended.
void timed_queue_add(struct timed_queue *queue, const struct command *command);
// Records the commands that have ended, as far as the first that has not. Never waits.
void timed_queue_collect(struct timed_queue *queue);
// Records every command that has ended, and gives up the times of the others.
void timed_queue_release_events(struct timed_queue *queue);
// The same for every queue.
void timed_queues_release_events(void);

// Counts a command whose times will never be known.
void timed_queues_count_untimed(void);
// How many commands have had no times since the last call. Calls no adapter.
uint64_t timed_queues_take_untimed(void);

#endif
