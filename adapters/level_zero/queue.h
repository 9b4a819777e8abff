// A queue is one immediate command list. A submission becomes one or more appends to it.
#ifndef YOKE_LEVEL_ZERO_QUEUE_H
#define YOKE_LEVEL_ZERO_QUEUE_H

#include "adapters/level_zero/event.h"
#include "adapters/level_zero/launch.h"
#include "util/mutex.h"
#include "util/work_thread.h"

struct backend_queue {
    struct backend_context *context;
    struct backend_device *device;
    ze_command_list_handle_t list;
    bool in_order;
    bool driver_keeps_order; // Otherwise events chain what must run in order.
    bool profiling;
    bool is_borrowed; // The list is the client's.

    struct observations observations;

    // See timestamps_watch.h.
    struct {
        bool is_on;
        struct list link;
        uint64_t due;
    } watch;

    struct batch *batch; // Null unless it is batched.

    // Guards the list and all below. Core submits one call at a time, but may finish meanwhile.
    struct mutex lock;
    struct event_store *store;
    struct list unfinished; // Events of appends that are not known to have ended, oldest first.
    uint32_t scan_credit;   // How many of them may be asked before a new event is made.
    struct wait_list waits; // What the next append waits for.
    bool follows_latest;    // And whether it waits for the last one too.
    bool ever_used;
    bool is_exposed; // The client has the list, and may append to it.

    // Each of these is held, or null.
    struct backend_event *latest;       // Of the last append.
    bool latest_covers_all;             // It ends after all other appends.
    struct backend_event *promised;     // For the next append to signal.
    struct backend_event *first_timed;  // Of the first append of a timed submission under way.
    struct backend_event *last_retired; // Kept from reuse, where the driver keeps the order.
    struct backend_event *cooperative;  // Of the last cooperative launch, when out of order.

    struct work_thread *host_tasks; // Null until the first.

    bool timing;                 // The submission under way is timed.
    struct memory_block barrier; // For portable kernels' device-wide barrier; made at first use.
    // A chain of queues on other devices, which copy the memory that this one does not reach.
    struct backend_queue *next_copier;
};

// One append, between queue_begin_append() and queue_end_append(). The caller has the lock.
struct append {
    struct ordering ordering;
    struct backend_event *event; // Null when nothing needs one.
};

ur_result_t queue_begin_append(struct backend_queue *queue, bool needs_event,
                               struct append *append);
// `result` is the driver's answer to the append, and is passed on.
ur_result_t queue_end_append(struct backend_queue *queue, const struct append *append,
                             ur_result_t result);

// An unsignalled event with one holder. The caller has the lock.
ur_result_t queue_take_event(struct backend_queue *queue, struct backend_event **event);
// Leaves the queue as the next submission expects it, also after a failure.
void queue_end_submission(struct backend_queue *queue);

// Makes the next append wait for the event, unless it would anyway.
ur_result_t queue_wait_for(struct backend_queue *queue, struct backend_event *event);

// Whether the next append would anyway wait for all unfinished ones. In doubt, it would not.
bool queue_next_follows_all(struct backend_queue *queue);

// An append that does nothing. All later appends wait for it.
ur_result_t queue_append_marker(struct backend_queue *queue, bool needs_event);

// With `needs_event`, the queue's `latest` is then the command's completion.
ur_result_t queue_append_command(struct backend_queue *queue, const struct command *command,
                                 bool needs_event);

ur_result_t queue_append_image_copy(struct backend_queue *queue, const struct image_copy *copy,
                                    bool needs_event);

ur_result_t queue_append_host_task(struct backend_queue *queue, const struct host_task *task);

ur_result_t queue_append_semaphore(struct backend_queue *queue, const struct semaphore_use *use);

// From now on the client's appends to the list keep the queue's order.
ur_result_t queue_expose(struct backend_queue *queue);

// Retires ended appends, oldest first, and gives up after passing `patience` unfinished ones.
// Returns how many it passed.
uint32_t queue_retire_ended(struct backend_queue *queue, uint32_t patience);
// Waits for all appends that have an event, whatever became of them, and retires them.
void queue_drain(struct backend_queue *queue);

// Lets go of what the slot holds, and holds `event`, which may be null, in its place.
static inline void event_replace(struct backend_event **slot, struct backend_event *event) {
    struct backend_event *old = *slot;
    *slot = event != NULL ? event_hold(event) : NULL;
    if (old != NULL) {
        backend_event_release(old);
    }
}

#endif
