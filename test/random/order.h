// What is known to follow what. A command gets only the order that its data needs, by a way that is
// chosen at random, so that any edge which the runtime drops can change the result.
#ifndef YOKE_TEST_RANDOM_ORDER_H
#define YOKE_TEST_RANDOM_ORDER_H

#include "test/random/setup.h"

struct round;

enum {
    MOST_COMMANDS = 128,
    MOST_ACCESSES = 10,
    MOST_WAITS = 8,
};

// A bit for each command of the round.
typedef unsigned __int128 command_set;

static inline command_set command_bit(int number) {
    return (command_set)1 << number;
}

struct queue {
    ur_queue_handle_t handle;
    void *stream; // In the handle's place, for a foreign stream.
    uint32_t device;
    ur_queue_flags_t flags;
    bool in_order;
    bool is_shared;      // With the other threads.
    command_set all;     // Its commands, and what they follow.
    command_set implied; // What its next command follows with no wait list.
    command_set work;    // Its operations, and what they follow.
};

// Words of an array.
struct access {
    unsigned array;
    size_t start;
    size_t end;
    bool writes;
};

// The caller of order_begin gives the name, the queue and the accesses, and may give the next
// three.
struct command {
    const char *name;
    struct queue *queue;
    struct access accesses[MOST_ACCESSES];
    size_t access_count;
    bool has_event; // Else it may get one.
    bool is_blocking;
    bool is_recorded;    // Its event is that of a command in a command buffer.
    command_set follows; // What it is known to follow. Grows by all the order that it gets.

    command_set listed; // Those in its wait list.
    int number;
    uint32_t wait_count;
    ur_event_handle_t waits[MOST_WAITS];
    ur_event_handle_t event;
    ur_event_handle_t imported; // The event again, through its native handle.

    // For a read: compared as soon as the host has seen its end.
    const uint32_t *found;
    const uint32_t *expected;
    size_t count;
};

// The last three arguments of the command's enqueue.
#define ORDER_OF(command)                                                                          \
    (command)->wait_count, (command)->wait_count ? (command)->waits : NULL,                        \
        (command)->has_event ? &(command)->event : NULL

bool order_conflict(const struct access *a, const struct access *b);

// Whether another step may begin.
bool order_has_room(const struct round *round);

// Puts the command after those that its accesses conflict with. The caller enqueues the result, and
// passes it to order_end.
struct command *order_begin(struct round *round, struct command wanted);
// The same for a command that has all the order it needs.
struct command *order_add(struct round *round, const struct command *wanted);
void order_end(struct round *round, struct command *command);

// What a command follows when it follows this one.
command_set order_through(const struct command *command);

// Has the host see the command's end.
void order_await(struct round *round, const struct command *command);
// The same for each command of a foreign stream that touches these words.
void order_await_foreign(struct round *round, const struct access *access);
// Has a callback compare what the command, which has an event, reads.
void order_compare_in_callback(struct round *round, const struct command *command);

// Waits for all commands and callbacks, and releases the events.
void order_finish(struct round *round);

#endif
