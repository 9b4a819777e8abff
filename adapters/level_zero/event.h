// Events, and the stores that recycle them.
//
// Level Zero reuses an event by an explicit reset, which must not come while the device may still
// signal it or wait for it. So an event counts its holders: core, the queue until the append that
// signals it has ended, and each unfinished append that waits for it. The last one to let go, on
// any thread, puts it back in its store.
#ifndef YOKE_LEVEL_ZERO_EVENT_H
#define YOKE_LEVEL_ZERO_EVENT_H

#include "adapters/backend/spares.h"
#include "adapters/level_zero/context.h"
#include "util/list.h"

#define EVENT_PATTERN_BYTES 128

// Events that are held, with their handles as an append takes them. Starts as {0}; keeps its
// memory.
struct wait_list {
    struct ARRAY_OF(struct backend_event *) events;
    struct ARRAY_OF(ze_event_handle_t) handles;
};

ur_result_t wait_list_add(struct wait_list *list, struct backend_event *event);
void wait_list_clear(struct wait_list *list);
void wait_list_deinit(struct wait_list *list);

// A list takes one appending thread at a time, so how far a shared one has come is learnt by asking
// whether it is idle. Each such question is numbered. Starts as {0}.
struct observations {
    _Atomic uint64_t made;
    _Atomic uint64_t passed; // The list has been idle since this one was made.
};

enum event_use {
    EVENT_FOR_ORDER,
    EVENT_FOR_TIMING, // These cost the device more.
    // Intel's driver turns an event that an in-order list has signalled into a counter, for good.
    // The host cannot signal that, nor can a list wait for it beforehand.
    EVENT_FOR_HOST,
    EVENT_USE_COUNT,
};

struct backend_event {
    struct spare spare;
    ze_event_handle_t handle;
    atomic_uint holders;
    atomic_bool ended; // Known to have been signalled.
    enum event_use use;
    bool timed;
    bool needs_reset;
    bool is_borrowed;
    struct event_store *store; // Null for an event that came from the client.

    // In the handle's place, for an event that ends when a list is next seen to be idle.
    ze_command_list_handle_t observed_list;
    struct observations *observations;
    uint64_t observation;

    // Of a step that a batch has held back.
    _Atomic(struct backend_queue *) held_by; // Null once it has gone to the driver,
    ur_result_t refusal;                     // which may have refused it.

    // The rest describes the append that signals it, and is set by the queue.
    struct backend_device *device;
    struct list link; // Among the queue's unfinished appends.
    // What the driver may read until the append has ended.
    struct wait_list waits;
    _Alignas(16) unsigned char pattern[EVENT_PATTERN_BYTES];
    void *staging;                                // Host memory that is freed then, or null.
    ze_external_semaphore_ext_handle_t semaphore; // Released then, or null.

    // Of a timed submission's last event.
    struct backend_event *first; // Held. Null when the submission was one append.
    uint64_t submit_time;
    bool is_marker; // The submission had no command.

    // Of any timed event. These say in which turn of the device's counter its readings lie.
    _Atomic uint64_t unstarted_time;  // The latest at which it was seen waiting for other work.
    _Atomic uint64_t unfinished_time; // The latest at which it was seen unfinished.
    _Atomic uint64_t ended_time;      // When it was first seen ended, or UINT64_MAX.
};

// A queue borrows a store, whose events only that queue takes. Other queues may hold some of them
// for longer than that queue lives, so stores last as long as their context. Thread-safe.
ur_result_t event_store_borrow(struct backend_context *context, struct event_store **store);
void event_store_return(struct event_store *store);
void event_stores_destroy(struct backend_context *context);

// The next two are for the borrower, one thread at a time.
bool event_store_has_spare(struct event_store *store, enum event_use use);
// Gives an unsignalled event with one holder, making a new one if there is no spare.
ur_result_t event_store_take(struct event_store *store, enum event_use use,
                             struct backend_event **event);

// Wraps a client's event, with one holder.
ur_result_t event_import(ze_event_handle_t handle, bool is_owned, struct backend_event **event);

// An event with one holder, for the list's appends so far. No append can wait for it.
ur_result_t event_observe_list(ze_command_list_handle_t list, struct observations *observations,
                               struct backend_event **event);

static inline struct backend_event *event_hold(struct backend_event *event) {
    atomic_fetch_add_explicit(&event->holders, 1, memory_order_relaxed);
    return event;
}

// Comes before the driver is given an event of core's, or is asked about it. Starts its step if
// that is still held, and fails if it was refused. The caller has no queue's lock.
static inline ur_result_t event_start(struct backend_event *event) {
    struct backend_queue *queue = atomic_load_explicit(&event->held_by, memory_order_acquire);
    if (queue != NULL) {
        backend_queue_flush(queue);
    }
    ur_result_t refusal = event->refusal;
    return refusal == UR_RESULT_SUCCESS
               ? refusal
               : fail(refusal, "the driver has refused the batch that had this command");
}

// Asks the driver unless it is known. An event whose device was lost never ends.
bool event_has_ended(struct backend_event *event);

#endif
