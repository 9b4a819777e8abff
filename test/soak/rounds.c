#include "test/soak/rounds.h"

#include "util/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORD sizeof(uint32_t)
#define MOST_STEPS 8

const char soak_source[] = "YOKE_KERNEL(stir, (YOKE_GLOBAL uint32_t *, words), (uint32_t, key)) {\n"
                           "    size_t i = yoke_global_id(0);\n"
                           "    words[i] = words[i] * 3 + key + (uint32_t)i;\n"
                           "}\n";

// Each command waits for `last`, and then replaces it.
struct round {
    struct soak *soak;
    ur_queue_handle_t queue;
    ur_kernel_handle_t kernel;
    ur_event_handle_t last;
    ur_event_handle_t next;
    size_t count;
    void *words;
    // Word i is now base + i * slope.
    uint32_t base;
    uint32_t slope;
};

#define IN_TURN(round) 1, &(round)->last, &(round)->next

bool soak_check(struct soak *soak, ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        const char *message = "";
        if (soak->adapter) {
            urAdapterGetLastError(soak->adapter, &message, &(int32_t){0});
        }
        printf("FAILED: %.*s gave error %d: %s\n", (int)strcspn(call, "("), call, (int)result,
               message);
        soak->failed = true;
    }
    return result == UR_RESULT_SUCCESS;
}

static bool set_arguments(struct round *round, uint32_t key) {
    CHECK(round->soak, urKernelSetArgPointer(round->kernel, 0, NULL, round->words));
    CHECK(round->soak, urKernelSetArgValue(round->kernel, 1, WORD, NULL, &key));
    return true;
}

static void expect_stir(struct round *round, uint32_t key) {
    round->base = round->base * 3 + key;
    round->slope = round->slope * 3 + 1;
}

static bool launch(struct round *round, uint32_t key) {
    if (!set_arguments(round, key)) {
        return false;
    }
    CHECK(round->soak, urEnqueueKernelLaunch(round->queue, round->kernel, 1, NULL, &round->count,
                                             NULL, 0, NULL, IN_TURN(round)));
    expect_stir(round, key);
    return true;
}

// The old block is freed with work on it still under way.
static bool move(struct round *round) {
    struct soak *soak = round->soak;
    size_t size = round->count * WORD;
    void *moved = NULL;
    CHECK(soak, urUSMDeviceAlloc(soak->context, soak->device, NULL, NULL, size, &moved));
    CHECK(soak, urEnqueueUSMMemcpy(round->queue, false, moved, round->words, size, IN_TURN(round)));
    CHECK(soak, urUSMFree(soak->context, round->words));
    round->words = moved;
    return true;
}

// A command buffer of two launches, which runs twice and is released at once.
static bool replay(struct round *round, uint32_t key) {
    struct soak *soak = round->soak;
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isInOrder = true};
    ur_exp_command_buffer_handle_t commands = NULL;
    CHECK(soak, urCommandBufferCreateExp(soak->context, soak->device, &description, &commands));
    for (uint32_t i = 0; i < 2; i++) {
        if (!set_arguments(round, key + i)) {
            return false;
        }
        CHECK(soak, urCommandBufferAppendKernelLaunchExp(commands, round->kernel, 1, &(size_t){0},
                                                         &round->count, NULL, 0, NULL, 0, NULL, 0,
                                                         NULL, NULL, NULL, NULL));
    }
    CHECK(soak, urCommandBufferFinalizeExp(commands));
    ur_event_handle_t first = NULL;
    CHECK(soak, urEnqueueCommandBufferExp(round->queue, commands, 1, &round->last, &first));
    CHECK(soak, urEnqueueCommandBufferExp(round->queue, commands, 1, &first, &round->next));
    CHECK(soak, urEventRelease(first));
    CHECK(soak, urCommandBufferReleaseExp(commands));
    for (uint32_t i = 0; i < 4; i++) {
        expect_stir(round, key + i % 2);
    }
    return true;
}

static void count_callback(ur_event_handle_t event, ur_execution_info_t status, void *soak) {
    (void)event, (void)status;
    ((struct soak *)soak)->callbacks_due--;
}

// Goes on in one of the shared queues, and leaves a callback behind.
static bool change_queue(struct round *round, uint32_t choice) {
    struct soak *soak = round->soak;
    soak->callbacks_due++;
    CHECK(soak, urEventSetCallback(round->last, UR_EXECUTION_INFO_COMPLETE, count_callback, soak));
    CHECK(soak, urQueueRelease(round->queue));
    round->queue = soak->queues[choice % 2];
    CHECK(soak, urQueueRetain(round->queue));
    CHECK(soak, urEnqueueEventsWait(round->queue, IN_TURN(round)));
    return true;
}

static bool take_step(struct round *round, unsigned *seed) {
    uint32_t kind = (uint32_t)rand_r(seed) % 8;
    uint32_t key = (uint32_t)rand_r(seed);
    bool is_done = kind < 2                                        ? move(round)
                   : kind == 2                                     ? change_queue(round, key)
                   : kind == 3 && round->soak->has_command_buffers ? replay(round, key)
                                                                   : launch(round, key);
    if (is_done) {
        CHECK(round->soak, urEventRelease(round->last));
        round->last = round->next;
    }
    return is_done;
}

// The words start from a fill or from the host, on a shared queue or a new one.
static bool begin(struct round *round, struct worker *worker) {
    struct soak *soak = round->soak;
    uint32_t choice = (uint32_t)rand_r(&worker->seed);
    if (choice % 8 == 0) {
        ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL,
                                            UR_QUEUE_FLAG_PROFILING_ENABLE};
        CHECK(soak, urQueueCreate(soak->context, soak->device, &properties, &round->queue));
    } else {
        round->queue = soak->queues[choice % 2];
        CHECK(soak, urQueueRetain(round->queue));
    }
    size_t size = round->count * WORD;
    CHECK(soak, urKernelCreate(soak->program, "stir", &round->kernel));
    CHECK(soak, urUSMDeviceAlloc(soak->context, soak->device, NULL, NULL, size, &round->words));
    round->base = choice;
    round->slope = choice / 8 % 2;
    if (round->slope == 0) {
        CHECK(soak, urEnqueueUSMFill(round->queue, round->words, WORD, &round->base, size, 0, NULL,
                                     &round->last));
        return true;
    }
    for (uint32_t i = 0; i < round->count; i++) {
        worker->host[i] = round->base + i;
    }
    CHECK(soak, urEnqueueUSMMemcpy(round->queue, false, round->words, worker->host, size, 0, NULL,
                                   &round->last));
    return true;
}

static bool end(struct round *round, uint32_t *host) {
    struct soak *soak = round->soak;
    CHECK(soak, urEnqueueUSMMemcpy(round->queue, false, host, round->words, round->count * WORD,
                                   IN_TURN(round)));
    CHECK(soak, urUSMFree(soak->context, round->words));
    CHECK(soak, urKernelRelease(round->kernel));
    CHECK(soak, urEventRelease(round->last));
    CHECK(soak, round->base % 4 ? urEventWait(1, &round->next) : urQueueFinish(round->queue));
    CHECK(soak, urQueueRelease(round->queue));
    CHECK(soak, urEventRelease(round->next));
    for (uint32_t i = 0; i < round->count; i++) {
        uint32_t expected = round->base + i * round->slope;
        if (host[i] != expected) {
            printf("FAILED: word %" PRIu32 " of %zu is %#" PRIx32 ", not %#" PRIx32 "\n", i,
                   round->count, host[i], expected);
            soak->failed = true;
            return false;
        }
    }
    return true;
}

// Mostly small, for many calls. The largest is copied in stages on CUDA and HIP.
static size_t choose_count(struct worker *worker) {
    if (worker->rounds % 512 == 0) {
        return LARGEST_ROUND_WORDS;
    }
    size_t limit = (size_t)1 << rand_r(&worker->seed) % 15;
    return 1 + (size_t)rand_r(&worker->seed) % limit;
}

static bool run_round(struct worker *worker) {
    struct round round = {.soak = worker->soak, .count = choose_count(worker)};
    bool is_well = begin(&round, worker);
    for (int steps = 1 + rand_r(&worker->seed) % MOST_STEPS; is_well && steps > 0; steps--) {
        is_well = take_step(&round, &worker->seed);
    }
    worker->rounds++;
    worker->words_checked += round.count;
    return is_well && end(&round, worker->host);
}

void *run_rounds(void *argument) {
    struct worker *worker = argument;
    while (run_round(worker) && !worker->soak->failed && clock_now() < worker->deadline) {
    }
    return NULL;
}
