// The sweep's cases of allocations, copies and fills.
#include "tools/bench/sweep.h"
#include "tools/bench/together.h"
#include "util/numbers.h"

#include <string.h>

enum {
    CELL = sizeof(uint32_t),
    KIB = 1024,
    MIB = 1024 * KIB,
    BLOCK = 4 * KIB,
    REPEATS = 100,
    GROWTH = 256 * KIB,
    NARROW_ROW = 64,
    WIDE_ROW = 16 * KIB,
};

static ur_result_t allocate(const struct sweep_turn *turn, ur_usm_type_t type, size_t size,
                            void **memory) {
    struct runtime *runtime = turn->runtime;
    TRY(type == UR_USM_TYPE_SHARED ? CALL(runtime, urUSMSharedAlloc, runtime->context,
                                          runtime->device, NULL, NULL, size, memory)
                                   : runtime->base.allocate(&runtime->base, type, size, memory));
    return *memory ? UR_RESULT_SUCCESS : trial_fail_check("an allocation is null");
}

static ur_result_t give_back(const struct sweep_turn *turn, void **memory) {
    void *block = *memory;
    *memory = NULL;
    return CALL(turn->runtime, urUSMFree, turn->runtime->context, block);
}

static ur_result_t allocate_all(struct sweep_turn *turn, ur_usm_type_t type) {
    ARRAY_FOR_EACH(memory, &turn->allocations) {
        TRY(allocate(turn, type, BLOCK, memory));
    }
    return UR_RESULT_SUCCESS;
}

static int compare_addresses(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left;
    uintptr_t b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static ur_result_t keep_allocations(struct sweep_turn *turn) {
    TRY(sweep_add_allocations(turn, turn->count));
    void **blocks = turn->allocations.items;
    sweep_start(turn);
    TRY(allocate_all(turn, (ur_usm_type_t)turn->variant));
    sweep_stop(turn);
    double allocating = turn->seconds;
    qsort((void *)blocks, turn->count, sizeof *blocks, compare_addresses);
    for (size_t i = 1; i < turn->count; i++) {
        if ((uintptr_t)blocks[i] - (uintptr_t)blocks[i - 1] < BLOCK) {
            return trial_fail_check("two allocations overlap");
        }
    }
    sweep_start(turn);
    ARRAY_FOR_EACH(memory, &turn->allocations) {
        TRY(give_back(turn, memory));
    }
    sweep_stop(turn);
    turn->seconds += allocating;
    return UR_RESULT_SUCCESS;
}

// As a vector grows: each block is made before the last is freed.
static ur_result_t grow_allocation(struct sweep_turn *turn) {
    TRY(sweep_add_allocations(turn, turn->count));
    void **blocks = turn->allocations.items;
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        TRY(allocate(turn, UR_USM_TYPE_DEVICE, (i + 1) * GROWTH, &blocks[i]));
        if (i > 0) {
            TRY(give_back(turn, &blocks[i - 1]));
        }
    }
    sweep_stop(turn);
    return UR_RESULT_SUCCESS;
}

static ur_result_t allocate_and_free(void *data, size_t thread) {
    (void)thread;
    for (int i = 0; i < REPEATS; i++) {
        void *memory = NULL;
        TRY(allocate(data, UR_USM_TYPE_DEVICE, BLOCK, &memory));
        TRY(give_back(data, &memory));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t allocate_from_threads(struct sweep_turn *turn) {
    return together_run(turn->count, allocate_and_free, turn, &turn->seconds);
}

static ur_result_t allocate_beside_queues(struct sweep_turn *turn) {
    TRY(sweep_add_queues(turn, turn->count, 0));
    TRY(sweep_mark_on_each_queue(turn));
    sweep_start(turn);
    TRY(allocate_and_free(turn, 0));
    sweep_stop(turn);
    return sweep_check_cells(turn, turn->count, 1);
}

static ur_result_t launch_beside_allocations(struct sweep_turn *turn) {
    TRY(sweep_add_allocations(turn, turn->count));
    TRY(allocate_all(turn, UR_USM_TYPE_DEVICE));
    sweep_start(turn);
    for (int i = 0; i < REPEATS; i++) {
        TRY(runtime_mark(turn->runtime, sweep_marking(turn, turn->queue, 0)));
    }
    TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
    sweep_stop(turn);
    return sweep_check_cells(turn, 1, REPEATS);
}

// No word is zero.
static void write_words(void *memory, size_t size) {
    for (uint32_t i = 0; i < size / CELL; i++) {
        ((uint32_t *)memory)[i] = (i + 1) * 2654435761U;
    }
}

// Of every two runs of `width` bytes, the second was to stay zero; unless that is all of the size.
static ur_result_t check_words(const void *memory, size_t size, size_t width) {
    const uint32_t *words = memory;
    uint32_t difference = 0;
    for (size_t start = 0; start < size; start += width) {
        uint32_t factor = start / width % 2 == 0 ? 2654435761U : 0;
        for (uint32_t i = (uint32_t)(start / CELL); i < (start + width) / CELL; i++) {
            difference |= words[i] ^ (i + 1) * factor;
        }
    }
    return difference == 0 ? UR_RESULT_SUCCESS : trial_fail_check("a copy changed the bytes");
}

static ur_result_t copy(struct sweep_turn *turn, void *to, const void *from) {
    return turn->runtime->base.copy(&turn->runtime->base, to, from, turn->size);
}

// Through a block of the variant's type. Both ways count.
static ur_result_t copy_between_allocations(struct sweep_turn *turn) {
    TRY(sweep_add_allocations(turn, 1));
    TRY(allocate(turn, (ur_usm_type_t)turn->variant, turn->size, turn->allocations.items));
    void *other = turn->allocations.items[0];
    write_words(turn->pageable, turn->size);
    TRY(copy(turn, other, turn->pageable));
    sweep_start(turn);
    TRY(copy(turn, turn->cells, other));
    TRY(copy(turn, other, turn->cells));
    sweep_stop(turn);
    TRY(sweep_read_cells(turn));
    return check_words(turn->pageable, turn->size, turn->size);
}

static ur_result_t copy_word_by_word(struct sweep_turn *turn) {
    write_words(turn->pageable, turn->size);
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        TRY(CALL(turn->runtime, urEnqueueUSMMemcpy, turn->queue, false, turn->cells + i,
                 turn->pageable + i * CELL, CELL, 0, NULL, NULL));
    }
    TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
    sweep_stop(turn);
    TRY(sweep_read_cells(turn));
    return check_words(turn->pageable, turn->size, turn->size);
}

// There and back, with a gap of the variant's width after each row.
static ur_result_t copy_rows(struct sweep_turn *turn) {
    size_t width = turn->variant;
    write_words(turn->pageable, turn->size);
    sweep_start(turn);
    TRY(CALL(turn->runtime, urEnqueueUSMMemcpy2D, turn->queue, true, turn->cells, 2 * width,
             turn->pageable, 2 * width, width, turn->count, 0, NULL, NULL));
    sweep_stop(turn);
    double there = turn->seconds;
    memset(turn->pageable, 0, turn->size);
    sweep_start(turn);
    TRY(CALL(turn->runtime, urEnqueueUSMMemcpy2D, turn->queue, true, turn->pageable, 2 * width,
             turn->cells, 2 * width, width, turn->count, 0, NULL, NULL));
    sweep_stop(turn);
    turn->seconds += there;
    return check_words(turn->pageable, turn->size, width);
}

// To the cells, and from them to pageable memory of its own. The second run counts.
static ur_result_t copy_in_command_buffer(struct sweep_turn *turn) {
    size_t half = turn->size / 2;
    unsigned char *returned = turn->pageable + half;
    ur_exp_command_buffer_sync_point_t sent;
    TRY(sweep_make_command_buffer(turn));
    TRY(CALL(turn->runtime, urCommandBufferAppendUSMMemcpyExp, turn->commands, turn->cells,
             turn->pageable, half, 0, NULL, 0, NULL, &sent, NULL, NULL));
    TRY(CALL(turn->runtime, urCommandBufferAppendUSMMemcpyExp, turn->commands, returned,
             turn->cells, half, 1, &sent, 0, NULL, NULL, NULL, NULL));
    TRY(CALL(turn->runtime, urCommandBufferFinalizeExp, turn->commands));
    for (int run = 0; run < 2; run++) {
        write_words(turn->pageable, run == 0 ? 0 : half);
        sweep_start(turn);
        TRY(CALL(turn->runtime, urEnqueueCommandBufferExp, turn->queue, turn->commands, 0, NULL,
                 NULL));
        TRY(CALL(turn->runtime, urQueueFinish, turn->queue));
        sweep_stop(turn);
    }
    return check_words(returned, half, half);
}

static ur_result_t pass_through_buffer(struct sweep_turn *turn, unsigned char *bytes) {
    struct runtime *runtime = turn->runtime;
    unsigned char sent[BLOCK];
    memcpy(sent, bytes, BLOCK);
    memset(bytes, 0, BLOCK);
    ur_mem_handle_t buffer;
    TRY(CALL(runtime, urMemBufferCreate, runtime->context, UR_MEM_FLAG_READ_WRITE, BLOCK, NULL,
             &buffer));
    ur_result_t result = CALL(runtime, urEnqueueMemBufferWrite, turn->queue, buffer, true, 0, BLOCK,
                              sent, 0, NULL, NULL);
    if (result == UR_RESULT_SUCCESS) {
        result = CALL(runtime, urEnqueueMemBufferRead, turn->queue, buffer, true, 0, BLOCK, bytes,
                      0, NULL, NULL);
    }
    runtime->urMemRelease(buffer);
    return result;
}

static ur_result_t use_short_lived_buffers(struct sweep_turn *turn) {
    write_words(turn->pageable, turn->size);
    sweep_start(turn);
    for (size_t i = 0; i < turn->count; i++) {
        TRY(pass_through_buffer(turn, turn->pageable + i * BLOCK));
    }
    sweep_stop(turn);
    return check_words(turn->pageable, turn->size, turn->size);
}

#define PLAIN(name, take_turn, repetitions, variant, bytes)                                        \
    { {name, take_turn, repetitions, 0, variant, 0}, bytes, "bytes", 1, NULL }
#define PAGEABLE(repetitions, bytes)                                                               \
    PLAIN("copy pageable to the device", trial_time_copy, repetitions, UR_USM_TYPE_DEVICE, bytes), \
        PLAIN("copy pageable to the host", trial_time_copy, repetitions, UR_USM_TYPE_HOST, bytes)
#define FILL(pattern) PLAIN("fill with " #pattern " B", trial_time_fill, 4, pattern, MIB)

const struct sweep_case sweep_memory_cases[] = {
    SWEEP_CASE("allocations kept", keep_allocations, UR_USM_TYPE_DEVICE, 1000, "blocks", CELL),
    SWEEP_CASE("allocations kept, host", keep_allocations, UR_USM_TYPE_HOST, 100, "blocks", CELL),
    SWEEP_CASE("allocations kept, shared", keep_allocations, UR_USM_TYPE_SHARED, 100, "blocks",
               CELL),
    SWEEP_CASE("allocations that grow", grow_allocation, 0, 20, "blocks", CELL),
    SWEEP_CASE("allocations from threads", allocate_from_threads, 0, 4, "threads", CELL),
    SWEEP_CASE("allocations beside idle queues", allocate_beside_queues, 0, 8, "queues", CELL),
    SWEEP_CASE("allocations beside launches", launch_beside_allocations, 0, 1000, "blocks", CELL),
    SWEEP_CASE("buffers, short-lived", use_short_lived_buffers, 0, 20, "buffers", BLOCK),
    PAGEABLE(100, 64),
    PAGEABLE(50, 8 * KIB),
    PAGEABLE(10, 256 * KIB),
    PAGEABLE(4, MIB),
    PAGEABLE(2, 4 * MIB),
    PAGEABLE(1, 16 * MIB),
    SWEEP_CASE("copy to and from host USM", copy_between_allocations, UR_USM_TYPE_HOST, MIB,
               "bytes", 1),
    SWEEP_CASE("copy within the device", copy_between_allocations, UR_USM_TYPE_DEVICE, MIB, "bytes",
               1),
    SWEEP_CASE("copy word by word", copy_word_by_word, 0, 100, "words", CELL),
    SWEEP_CASE("copy narrow rows", copy_rows, NARROW_ROW, 1000, "rows", 2 * NARROW_ROW),
    SWEEP_CASE("copy wide rows", copy_rows, WIDE_ROW, 100, "rows", 2 * WIDE_ROW),
    SWEEP_CASE("copy in a command buffer", copy_in_command_buffer, 0, 4 * MIB, "bytes", 2),
    FILL(1),
    FILL(4),
    FILL(16),
    FILL(24),
    {.usual = 0},
};
