// The layer's record of one queue, and of its commands whose times have not been read yet.
#ifndef YOKE_LAYERS_TRACING_TIMED_QUEUE_H
#define YOKE_LAYERS_TRACING_TIMED_QUEUE_H

#include "layers/tracing/shared_event.h"
#include "layers/tracing/work.h"

#include <pthread.h>
#include <sys/types.h>

struct command {
    ur_event_handle_t event;     // The layer holds one reference.
    struct shared_event *shared; // Null if the client did not ask for the event.
    pid_t thread;
    uint64_t submitted;
    struct work work;
};

struct queue {
    struct handle_entry entry;

    // Set when the queue is made.
    unsigned number;
    ur_context_handle_t context;
    ur_device_handle_t device;
    bool is_timed;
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
    struct text tracks; // The timeline's.
};

// All of these are thread-safe.

// Takes the reference to the event, and records older commands that have ended.
void queue_add(struct queue *queue, const struct command *command);
// Records the commands that have ended, as far as the first that has not. Never waits.
void queue_collect(struct queue *queue);
// Records every command that has ended, and gives up the times of the others.
void queue_let_go(struct queue *queue);

// Counts a command whose times will never be known.
void queue_count_untimed(void);
// Returns that count, and starts it afresh.
uint64_t queue_take_untimed(void);

#endif
