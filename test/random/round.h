// A round: one thread's queues, arrays and commands, from their making to a last comparison of all
// data with the model. Only that thread uses it, unless a field says otherwise.
#ifndef YOKE_TEST_RANDOM_ROUND_H
#define YOKE_TEST_RANDOM_ROUND_H

#include "test/random/array.h"
#include "test/random/order.h"

#include <semaphore.h>

enum {
    MOST_QUEUES = 5 + MOST_DEVICES,
    MOST_ARRAYS = 6,
};

struct round {
    const struct setup *setup;
    const struct foreign_driver *driver; // Null while Yoke is to stay alone.
    unsigned thread;
    uint64_t number;
    uint64_t random_state;
    size_t host_wait_odds; // One dependency in so many is met by waiting on the host.

    ur_kernel_handle_t kernel;
    struct queue queues[MOST_QUEUES]; // Yoke's, then a foreign stream for each device.
    size_t queue_count;               // Of Yoke's.
    struct array arrays[MOST_ARRAYS];
    size_t array_count;
    unsigned arrays_made;
    unsigned large_copies_left;
    struct recorded *recorded; // The command buffer, or null.

    struct command commands[MOST_COMMANDS];
    int command_count;
    command_set ended; // As far as the host has seen.

    void **kept; // A chain of the blocks from round_allocate.
    unsigned callbacks_due;
    sem_t callbacks_done; // Posted by any thread.
};

void round_run(const struct setup *setup, const struct foreign_driver *driver, uint64_t seed,
               unsigned thread, uint64_t number);

// The same seed, thread and number give the same choices.
size_t round_below(struct round *round, size_t limit);

static inline bool round_one_in(struct round *round, size_t odds) {
    return round_below(round, odds) == 0;
}

struct queue *round_choose_queue(struct round *round);

// Pageable memory, aligned as malloc does it, which lives until the round's work has ended.
void *round_allocate(struct round *round, size_t size);
uint32_t *round_copy_words(struct round *round, const uint32_t *words, size_t count);

// The steps. Each gives the queues some work, and does the same to the model.
void step_operation(struct round *round);
void step_map(struct round *round);
void step_command_buffer(struct round *round);
void step_replace_array(struct round *round);
void step_native_command(struct round *round);
void step_foreign_fill(struct round *round);

// Releases the round's command buffer, if it has one.
void command_buffer_release(struct round *round);

#endif
