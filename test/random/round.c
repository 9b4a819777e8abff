#include "test/random/round.h"

#include "test/random/foreign.h"
#include "test/random/operation.h"
#include "test/random/report.h"
#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

size_t round_below(struct round *round, size_t limit) {
    uint64_t bits = round->random_state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (bits ^ bits >> 31) % limit;
}

struct queue *round_choose_queue(struct round *round) {
    return &round->queues[round_below(round, round->queue_count)];
}

void *round_allocate(struct round *round, size_t size) {
    void **block = malloc(sizeof(max_align_t) + size);
    if (!block) {
        report_failure("the host has no memory for %zu bytes", size);
    }
    *block = round->kept;
    round->kept = block;
    return (max_align_t *)block + 1;
}

uint32_t *round_copy_words(struct round *round, const uint32_t *words, size_t count) {
    return memcpy(round_allocate(round, count * WORD), words, count * WORD);
}

static ur_queue_flags_t choose_flags(struct round *round, bool in_order) {
    ur_backend_t backend = round->setup->backend;
    if (in_order && (backend == UR_BACKEND_CUDA || backend == UR_BACKEND_HIP) &&
        round_one_in(round, 2)) {
        return round_one_in(round, 2) ? UR_QUEUE_FLAG_USE_DEFAULT_STREAM
                                      : UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM;
    }
    return (in_order ? 0 : UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE) |
           (round_one_in(round, 6) ? UR_QUEUE_FLAG_PROFILING_ENABLE : 0) |
           (round_one_in(round, 6) ? UR_QUEUE_FLAG_SUBMISSION_BATCHED : 0);
}

static void create_queues(struct round *round) {
    const struct setup *setup = round->setup;
    round->queue_count = 2 + round_below(round, MOST_QUEUES - MOST_DEVICES - 1);
    for (size_t i = 0; i < round->queue_count; i++) {
        struct queue *queue = &round->queues[i];
        queue->device = i % setup->device_count;
        queue->in_order = round_below(round, 5) < 2;
        queue->is_shared = round_one_in(round, 5);
        if (queue->is_shared) {
            queue->handle = setup->queues[queue->device][queue->in_order];
        } else {
            queue->flags = choose_flags(round, queue->in_order);
            queue->handle = setup_create_queue(setup, queue->device, queue->flags);
        }
    }
}

// Each round has its own mix, and leaves some kinds of step out: a step that makes the host wait
// would hide the races of the others if it came in every round.
static void take_steps(struct round *round) {
    static const struct {
        void (*take)(struct round *round);
        size_t most_weight;
        bool needs_driver;
    } steps[] = {
        {step_map, 6, false},           {step_command_buffer, 4, false},
        {step_replace_array, 3, false}, {step_native_command, 4, true},
        {step_foreign_fill, 4, true},
    };
    enum {
        OPERATION_WEIGHT = 12
    };
    size_t limits[COUNT_OF(steps)];
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        bool is_used = round_one_in(round, 2) && (round->driver || !steps[i].needs_driver);
        limits[i] = total += is_used ? 1 + round_below(round, steps[i].most_weight) : 0;
    }
    while (order_has_room(round)) {
        size_t choice = round_below(round, total + OPERATION_WEIGHT);
        size_t i = 0;
        while (i < COUNT_OF(steps) && choice >= limits[i]) {
            i++;
        }
        (i < COUNT_OF(steps) ? steps[i].take : step_operation)(round);
    }
}

static void finish_round(struct round *round) {
    command_buffer_release(round);
    // Nothing has waited yet, so these are freed under the last reads.
    for (size_t i = 0; i < round->array_count; i++) {
        struct array *array = &round->arrays[i];
        order_await_foreign(round, &(struct access){array->number, 0, array->words, true});
        array_release(round, array);
    }
    order_finish(round);
    for (size_t i = 0; i < MOST_QUEUES; i++) {
        struct queue *queue = &round->queues[i];
        if (queue->stream) {
            round->driver->destroy_stream(queue->stream);
        } else if (queue->handle && !queue->is_shared) {
            CHECK(urQueueRelease(queue->handle));
        }
    }
    CHECK(urKernelRelease(round->kernel));
    while (round->kept) {
        void **block = round->kept;
        round->kept = *block;
        free(block);
    }
}

void round_run(const struct setup *setup, const struct foreign_driver *driver, uint64_t seed,
               unsigned thread, uint64_t number) {
    struct round round = {.setup = setup, .driver = driver, .thread = thread, .number = number};
    round.random_state = seed;
    round.random_state = round_below(&round, SIZE_MAX) ^ (number * THREADS + thread);
    round.host_wait_odds = round_one_in(&round, 3) ? 6 : 100;
    sem_init(&round.callbacks_done, 0, 0);
    report_set_round(&round);

    CHECK(urKernelCreate(setup->program, "stir", &round.kernel));
    create_queues(&round);
    array_create_all(&round);
    take_steps(&round);
    for (size_t i = 0; i < round.array_count; i++) {
        operation_transfer_all(&round, &round.arrays[i], OPERATION_READ);
    }
    finish_round(&round);

    report_set_round(NULL);
    sem_destroy(&round.callbacks_done);
    report_count(driver ? "rounds beside another library" : "rounds alone");
    if (setup->device_count > 1) {
        report_count("rounds on two devices");
    }
}
