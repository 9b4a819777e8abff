#include "test/random/order.h"

#include "test/random/foreign.h"
#include "test/random/report.h"

#include <sched.h>

enum {
    // The last reads and one step's own commands, which cannot do without a number.
    RESERVED_COMMANDS = MOST_ARRAYS + 3,
    // The most markers and barriers that one dependency takes.
    MOST_MARKERS = 3,
};

bool order_conflict(const struct access *a, const struct access *b) {
    return a->array == b->array && a->start < b->end && b->start < a->end &&
           (a->writes || b->writes);
}

bool order_has_room(const struct round *round) {
    return round->command_count < MOST_COMMANDS - 3 * RESERVED_COMMANDS;
}

command_set order_through(const struct command *command) {
    return command->follows | command_bit(command->number);
}

static void note_ended(struct round *round, command_set ended) {
    for (int i = 0; i < round->command_count; i++) {
        const struct command *command = &round->commands[i];
        if ((ended & ~round->ended & command_bit(i)) && command->found) {
            report_compare(i, command->found, command->expected, command->count);
        }
    }
    round->ended |= ended;
}

struct command *order_add(struct round *round, const struct command *wanted) {
    struct command *command = &round->commands[round->command_count];
    *command = *wanted;
    command->number = round->command_count++;
    command->follows |= command->queue->implied | round->ended;
    report_count(command->name);
    return command;
}

void order_end(struct round *round, struct command *command) {
    struct queue *queue = command->queue;
    queue->all |= order_through(command);
    if (queue->in_order) {
        queue->implied = queue->all;
    }
    if (command->is_blocking) {
        note_ended(round, order_through(command));
    }
}

static ur_event_handle_t event_of(struct round *round, struct command *command) {
    if (!round->driver || command->is_recorded || !round_one_in(round, 12)) {
        return command->event;
    }
    if (!command->imported) {
        ur_native_handle_t native = 0;
        CHECK(urEventGetNativeHandle(command->event, &native));
        CHECK(
            urEventCreateWithNativeHandle(native, round->setup->context, NULL, &command->imported));
        report_count("events through their native handle");
    }
    return command->imported;
}

static void add_wait(struct round *round, struct command *command, struct command *earlier) {
    command->waits[command->wait_count++] = event_of(round, earlier);
    command->listed |= command_bit(earlier->number);
    command->follows |= order_through(earlier);
}

// With no `earlier`, it follows all of the queue's commands.
static struct command *add_marker(struct round *round, struct queue *queue, struct command *earlier,
                                  bool is_barrier, bool has_event) {
    static const char *const names[2][2] = {{"markers", "markers with a wait list"},
                                            {"barriers", "barriers with a wait list"}};
    struct command *marker =
        order_add(round, &(struct command){.name = names[is_barrier][earlier != NULL],
                                           .queue = queue,
                                           .follows = earlier ? 0 : queue->all,
                                           .has_event = has_event});
    if (earlier) {
        add_wait(round, marker, earlier);
    }
    if (is_barrier) {
        CHECK(urEnqueueEventsWaitWithBarrier(queue->handle, ORDER_OF(marker)));
        queue->implied |= order_through(marker);
    } else {
        CHECK(urEnqueueEventsWait(queue->handle, ORDER_OF(marker)));
    }
    order_end(round, marker);
    return marker;
}

static void post(ur_event_handle_t event, ur_execution_info_t stage, void *semaphore) {
    (void)event;
    (void)stage;
    sem_post(semaphore);
}

static void await_post(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
        // A signal interrupted the wait.
    }
}

static void await_callback(ur_event_handle_t event) {
    sem_t ended;
    sem_init(&ended, 0, 0);
    CHECK(urEventSetCallback(event, UR_EXECUTION_INFO_COMPLETE, post, &ended));
    await_post(&ended);
    sem_destroy(&ended);
    report_count("callbacks");
}

static void poll_event(ur_event_handle_t event) {
    for (ur_event_status_t status = UR_EVENT_STATUS_QUEUED; status != UR_EVENT_STATUS_COMPLETE;
         sched_yield()) {
        CHECK(urEventGetInfo(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             NULL));
        if (status == UR_EVENT_STATUS_ERROR) {
            report_failure("an event says that its command failed");
        }
    }
}

static void finish_queue(struct round *round, const struct queue *queue) {
    if (queue->stream) {
        round->driver->finish(queue->stream);
    } else {
        CHECK(urQueueFinish(queue->handle));
    }
    note_ended(round, queue->all);
}

void order_await(struct round *round, const struct command *command) {
    size_t way = round_below(round, 8);
    if (round->ended & command_bit(command->number)) {
        return;
    }
    report_count("waits of the host");
    if (!command->event || way == 0) {
        finish_queue(round, command->queue);
        return;
    }
    if (way == 1) {
        await_callback(command->event);
    } else if (way == 2) {
        poll_event(command->event);
    } else {
        CHECK(urEventWait(1, &command->event));
    }
    note_ended(round, order_through(command));
}

static bool conflicts_with(const struct command *command, const struct access *access) {
    for (size_t i = 0; i < command->access_count; i++) {
        if (order_conflict(&command->accesses[i], access)) {
            return true;
        }
    }
    return false;
}

void order_await_foreign(struct round *round, const struct access *access) {
    for (int i = 0; i < round->command_count; i++) {
        if (round->commands[i].queue->stream && conflicts_with(&round->commands[i], access)) {
            order_await(round, &round->commands[i]);
        }
    }
}

static void put_after(struct round *round, struct command *command, struct command *earlier) {
    struct queue *queue = command->queue;
    if (queue->stream || earlier->queue->stream || command->wait_count == MOST_WAITS ||
        round->command_count + MOST_MARKERS > MOST_COMMANDS - RESERVED_COMMANDS ||
        round_one_in(round, round->host_wait_odds)) {
        order_await(round, earlier);
        return;
    }
    if (earlier->queue == queue && round_one_in(round, 2)) {
        add_marker(round, queue, NULL, true, round_one_in(round, 2));
        return;
    }
    if (!earlier->event || round_one_in(round, 12)) {
        earlier = add_marker(round, earlier->queue, NULL, round_one_in(round, 3), true);
    }
    if (round_one_in(round, 8)) {
        earlier = add_marker(round, round_choose_queue(round), earlier, false, true);
    }
    if (round_one_in(round, 3)) {
        add_marker(round, queue, earlier, !queue->in_order || round_one_in(round, 2),
                   round_one_in(round, 2));
    } else {
        add_wait(round, command, earlier);
    }
}

struct command *order_begin(struct round *round, struct command wanted) {
    for (int i = round->command_count; i-- > 0;) {
        struct command *earlier = &round->commands[i];
        bool is_needed = false;
        for (size_t k = 0; k < wanted.access_count; k++) {
            is_needed |= conflicts_with(earlier, &wanted.accesses[k]);
        }
        if (is_needed &&
            !((wanted.follows | wanted.queue->implied | round->ended) & command_bit(i))) {
            put_after(round, &wanted, earlier);
        }
    }
    wanted.has_event |= !wanted.queue->stream && !round_one_in(round, 4);
    return order_add(round, &wanted);
}

struct comparison {
    const struct command *command;
    sem_t *done;
};

static void compare(ur_event_handle_t event, ur_execution_info_t stage, void *data) {
    const struct comparison *comparison = data;
    const struct command *command = comparison->command;
    report_compare(command->number, command->found, command->expected, command->count);
    report_count("callbacks");
    post(event, stage, comparison->done);
}

void order_compare_in_callback(struct round *round, const struct command *command) {
    struct comparison *comparison = round_allocate(round, sizeof *comparison);
    *comparison = (struct comparison){command, &round->callbacks_done};
    round->callbacks_due++;
    CHECK(urEventSetCallback(command->event, UR_EXECUTION_INFO_COMPLETE, compare, comparison));
}

void order_finish(struct round *round) {
    for (size_t i = 0; i < MOST_QUEUES; i++) {
        if (round->queues[i].all) {
            finish_queue(round, &round->queues[i]);
        }
    }
    for (; round->callbacks_due > 0; round->callbacks_due--) {
        await_post(&round->callbacks_done);
    }
    for (int i = 0; i < round->command_count; i++) {
        struct command *command = &round->commands[i];
        if (command->imported) {
            CHECK(urEventRelease(command->imported));
        }
        if (command->event) {
            CHECK(urEventRelease(command->event));
        }
    }
}
