// Random graphs of commands over several queues, against a model that runs them one by one.
//
// A command waits only for the earlier ones that it conflicts with, and only where its queue does
// not order them already, so that any edge which the runtime drops can change the result.
#include "test/conformance/fixture/fixture.h"

enum {
    QUEUES = 4,
    ARRAYS = 6,
    WORDS = 96,
    COMMANDS = 120,
    GRAPHS = 6,
    NONE = -1
};

struct array {
    uint32_t *usm; // One of these two.
    ur_mem_handle_t buffer;
    uint32_t model[WORDS];
};

struct command {
    int queue;
    int reads;
    int writes;
    bool is_barrier;
    ur_event_handle_t event;
    uint32_t *found; // For a read: where the data goes, and what it must be.
    uint32_t *expected;
};

struct graph {
    ur_queue_handle_t queues[QUEUES]; // The odd ones are out of order.
    struct array arrays[ARRAYS];
    struct command commands[COMMANDS];
    int command_count;
    ur_kernel_handle_t stir;
    ur_event_handle_t waits[COMMANDS];
    uint32_t wait_count;
};

#define WAITS(graph) (graph)->wait_count, (graph)->wait_count ? (graph)->waits : NULL

static bool conflict(const struct command *a, const struct command *b) {
    return (a->writes != NONE && (a->writes == b->writes || a->writes == b->reads)) ||
           (b->writes != NONE && b->writes == a->reads);
}

static ur_event_handle_t *begin(struct graph *graph, int queue, int reads, int writes) {
    struct command *command = &graph->commands[graph->command_count++];
    *command = (struct command){.queue = queue, .reads = reads, .writes = writes};
    bool is_ordered = queue % 2 == 0;
    // An array's last writer has waited for all that came before it.
    bool is_settled[ARRAYS] = {false};
    graph->wait_count = 0;
    for (struct command *earlier = command; earlier-- > graph->commands;) {
        is_ordered |= earlier->is_barrier && earlier->queue == queue;
        struct command open = *earlier;
        open.reads = open.reads != NONE && is_settled[open.reads] ? NONE : open.reads;
        open.writes = open.writes != NONE && is_settled[open.writes] ? NONE : open.writes;
        if (conflict(command, &open) && !(is_ordered && earlier->queue == queue)) {
            graph->waits[graph->wait_count++] = earlier->event;
        }
        if (earlier->writes != NONE) {
            is_settled[earlier->writes] = true;
        }
    }
    return &command->event;
}

static void add_fill(struct graph *graph, int queue, int target, size_t at, size_t count) {
    struct array *array = &graph->arrays[target];
    uint32_t value = random_below(1000000);
    ur_event_handle_t *event = begin(graph, queue, NONE, target);
    OK(array->usm ? urEnqueueUSMFill(graph->queues[queue], array->usm + at, WORD, &value,
                                     count * WORD, WAITS(graph), event)
                  : urEnqueueMemBufferFill(graph->queues[queue], array->buffer, &value, WORD,
                                           at * WORD, count * WORD, WAITS(graph), event));
    for (size_t i = 0; i < count; i++) {
        array->model[at + i] = value;
    }
}

static void add_write(struct graph *graph, int queue, int target, size_t at, size_t count) {
    struct array *array = &graph->arrays[target];
    void *data = random_bytes(count * WORD);
    ur_event_handle_t *event = begin(graph, queue, NONE, target);
    OK(array->usm ? urEnqueueUSMMemcpy(graph->queues[queue], false, array->usm + at, data,
                                       count * WORD, WAITS(graph), event)
                  : urEnqueueMemBufferWrite(graph->queues[queue], array->buffer, false, at * WORD,
                                            count * WORD, data, WAITS(graph), event));
    memcpy(array->model + at, data, count * WORD);
}

static void add_read(struct graph *graph, int queue, int source) {
    struct array *array = &graph->arrays[source];
    struct command *command = &graph->commands[graph->command_count];
    ur_event_handle_t *event = begin(graph, queue, source, NONE);
    command->found = scratch(sizeof array->model);
    command->expected = copy_of(array->model, sizeof array->model);
    OK(array->usm
           ? urEnqueueUSMMemcpy(graph->queues[queue], false, command->found, array->usm,
                                sizeof array->model, WAITS(graph), event)
           : urEnqueueMemBufferRead(graph->queues[queue], array->buffer, false, 0,
                                    sizeof array->model, command->found, WAITS(graph), event));
}

// Arrays two apart are of one kind.
static void add_copy(struct graph *graph, int queue, int target, size_t at, size_t count) {
    int source = (target + 2 + 2 * (int)random_below(ARRAYS / 2 - 1)) % ARRAYS;
    struct array *to = &graph->arrays[target];
    struct array *from = &graph->arrays[source];
    size_t start = random_below(WORDS - count + 1);
    ur_event_handle_t *event = begin(graph, queue, source, target);
    OK(to->usm
           ? urEnqueueUSMMemcpy(graph->queues[queue], false, to->usm + at, from->usm + start,
                                count * WORD, WAITS(graph), event)
           : urEnqueueMemBufferCopy(graph->queues[queue], from->buffer, to->buffer, start * WORD,
                                    at * WORD, count * WORD, WAITS(graph), event));
    memcpy(to->model + at, from->model + start, count * WORD);
}

static struct argument as_argument(const struct array *array) {
    return array->usm ? POINTER(array->usm) : BUFFER(array->buffer);
}

// One group size, since some drivers compile a kernel again for each.
static void add_launch(struct graph *graph, int queue, int target, size_t count) {
    count = align_up(count, 8);
    int source = (int)random_below(ARRAYS);
    struct array *to = &graph->arrays[target];
    struct array *from = &graph->arrays[source];
    uint32_t salt = random_below(1000);
    uint32_t rounds = random_below(4) ? 0 : random_below(SLOW_ROUNDS / 10);
    ur_event_handle_t *event = begin(graph, queue, source, target);
    SET_ARGUMENTS(graph->stir, as_argument(to), as_argument(from), U32(salt), U32(rounds));
    OK(LAUNCH(graph->queues[queue], graph->stir, .global = {count}, .local = {8},
              .wait_count = graph->wait_count, .waits = graph->wait_count ? graph->waits : NULL,
              .event = event));
    for (size_t i = 0; i < count; i++) {
        to->model[i] = to->model[i] * 3 + from->model[i] + salt;
    }
}

static void add_barrier(struct graph *graph, int queue) {
    ur_event_handle_t *event = begin(graph, queue, NONE, NONE);
    graph->commands[graph->command_count - 1].is_barrier = true;
    OK(urEnqueueEventsWaitWithBarrier(graph->queues[queue], 0, NULL, event));
}

static void add_random_command(struct graph *graph) {
    int queue = (int)random_below(QUEUES);
    int target = (int)random_below(ARRAYS);
    size_t count = 1 + random_below(WORDS);
    size_t at = random_below(WORDS - count + 1);
    size_t choice = random_below(12);
    if (choice < 5) {
        add_launch(graph, queue, target, count);
    } else if (choice < 7) {
        add_copy(graph, queue, target, at, count);
    } else if (choice < 9) {
        add_read(graph, queue, target);
    } else if (choice == 9) {
        add_fill(graph, queue, target, at, count);
    } else if (choice == 10) {
        add_write(graph, queue, target, at, count);
    } else {
        add_barrier(graph, queue);
    }
}

static void check_graph(bool with_buffers) {
    struct graph *graph = scratch(sizeof *graph);
    graph->stir = new_kernel(suite_program(), "stir");
    for (int i = 0; i < QUEUES; i++) {
        graph->queues[i] = new_queue(i % 2 ? OUT_OF_ORDER : IN_ORDER);
    }
    for (int i = 0; i < ARRAYS; i++) {
        struct array *array = &graph->arrays[i];
        memcpy(array->model, random_bytes(sizeof array->model), sizeof array->model);
        if (with_buffers && i % 2) {
            array->buffer = new_buffer(array->model, sizeof array->model);
        } else {
            array->usm = new_usm(UR_USM_TYPE_DEVICE, array->model, sizeof array->model);
        }
    }
    while (graph->command_count < COMMANDS - ARRAYS) {
        add_random_command(graph);
    }
    for (int i = 0; i < ARRAYS; i++) {
        add_read(graph, (int)random_below(QUEUES), i);
    }
    for (int i = 0; i < QUEUES; i++) {
        OK(urQueueFlush(graph->queues[i]));
    }
    for (int i = 0; i < COMMANDS; i++) {
        struct command *command = &graph->commands[i];
        if (command->found) {
            OK(urEventWait(1, &command->event));
            CHECK_DATA(
                memcmp(command->found, command->expected, WORDS * WORD) == 0,
                "command %d, on queue %d, read array %d and found other data than the model has", i,
                command->queue, command->reads);
        }
        OK(urEventRelease(command->event));
    }
}

static void check_graphs(bool with_buffers, int count) {
    for (int i = 0; i < count; i++) {
        describe_case("graph %d of --seed %u", i, fixture.seed);
        check_graph(with_buffers);
        release_kept();
        fixture.queue = new_queue(IN_ORDER);
    }
}

TEST(on_usm) {
    check_graphs(false, GRAPHS);
}

TEST(on_usm_and_buffers) {
    check_graphs(true, GRAPHS);
}

TEST_WITH(TEST_SLOW, by_the_hundred) {
    check_graphs(true, 300);
}
