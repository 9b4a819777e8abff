// Command buffers: what they record, how their runs are ordered, and updates.
#include "test/conformance/fixture/fixture.h"

typedef ur_exp_command_buffer_handle_t commands_t;
typedef ur_exp_command_buffer_command_handle_t command_t;
typedef ur_exp_command_buffer_sync_point_t sync_t;
typedef ur_exp_command_buffer_update_kernel_launch_desc_t update_t;

#define COUNT 256
#define SIZE (COUNT * WORD)

// The last seven arguments of an append that has no dependencies and gives nothing back.
#define ALONE 0, NULL, 0, NULL, NULL, NULL, NULL

enum {
    LINEAR = 1,
    UPDATABLE = 2,
};

static commands_t new_commands_on(ur_context_handle_t context, ur_device_handle_t device,
                                  unsigned flags) {
    REQUIRE(COMMAND_BUFFER_SUPPORT_EXP);
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isInOrder = (flags & LINEAR) != 0,
                                                .isUpdatable = (flags & UPDATABLE) != 0};
    commands_t commands = NULL;
    OK(urCommandBufferCreateExp(context, device, &description, &commands));
    return keep(KIND_COMMAND_BUFFER, commands);
}

static commands_t new_commands(unsigned flags) {
    return new_commands_on(fixture.context, fixture.device, flags);
}

// A launch of one dimension. What is left out is null in the call.
struct node {
    size_t global;
    size_t local;
    ur_kernel_handle_t alternative;
    uint32_t after_count;
    const sync_t *after;
    ur_event_handle_t wait;
    ur_event_handle_t *event;
    command_t *command;
};

static sync_t append(commands_t commands, ur_kernel_handle_t kernel, struct node node) {
    sync_t sync = 0;
    OK(try_set_frame(kernel, &(struct launch){.global = {node.global}}));
    OK(urCommandBufferAppendKernelLaunchExp(
        commands, kernel, 1, &(size_t){0}, &node.global, node.local ? &node.local : NULL,
        node.alternative != NULL, node.alternative ? &node.alternative : NULL, node.after_count,
        node.after_count ? node.after : NULL, node.wait != NULL, node.wait ? &node.wait : NULL,
        &sync, node.event, node.command));
    return sync;
}

#define APPEND(commands, kernel, ...) append(commands, kernel, (struct node){__VA_ARGS__})

static void enqueue(commands_t commands) {
    OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
}

static void finalize_and_enqueue(commands_t commands) {
    OK(urCommandBufferFinalizeExp(commands));
    enqueue(commands);
}

static ur_result_t try_update(commands_t commands, update_t update) {
    update.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC;
    update.newWorkDim = size_max(update.newWorkDim, 1);
    return urCommandBufferUpdateKernelLaunchExp(commands, 1, &update);
}

#define UPDATE(commands, ...) try_update(commands, (update_t){.hCommand = __VA_ARGS__})
#define NEW_VALUE(index, size, bytes)                                                              \
    .numNewValueArgs = 1, .pNewValueArgList = &(ur_exp_command_buffer_update_value_arg_desc_t) {   \
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC, .argIndex = (index),  \
        .argSize = (size), .pNewValueArg = (bytes)                                                 \
    }
#define NEW_POINTER(index, address)                                                                \
    .numNewPointerArgs = 1,                                                                        \
    .pNewPointerArgList = &(ur_exp_command_buffer_update_pointer_arg_desc_t) {                     \
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_POINTER_ARG_DESC,                     \
        .argIndex = (index), .pNewPointerArg = (const void *)(address)                             \
    }
#define NEW_BUFFER(index, buffer)                                                                  \
    .numNewMemObjArgs = 1,                                                                         \
    .pNewMemObjArgList = &(ur_exp_command_buffer_update_memobj_arg_desc_t) {                       \
        .stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_MEMOBJ_ARG_DESC, .argIndex = (index), \
        .hNewMemObjArg = (buffer)                                                                  \
    }

// Takes a word w to 3 * w + 5. The 5 is made slowly, from a 0, in a word that overlapping runs
// spoil.
static commands_t new_slow_steps(uint32_t *word) {
    uint32_t *five = new_words(1);
    commands_t commands = new_commands(LINEAR);
    APPEND(commands, KERNEL("count_from", POINTER(five), U32(0)), .global = 1);
    APPEND(commands, KERNEL("stir", POINTER(five), POINTER(new_words(1)), U32(5), U32(SLOW_ROUNDS)),
           .global = 1);
    APPEND(commands, KERNEL("stir", POINTER(word), POINTER(five), U32(0), U32(0)), .global = 1);
    OK(urCommandBufferFinalizeExp(commands));
    return commands;
}

TEST(launches_keep_the_arguments_of_their_appending) {
    uint32_t *words = new_words(COUNT);
    commands_t commands = new_commands(LINEAR);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words), U32(1));
    APPEND(commands, add, .global = COUNT);
    APPEND(commands, SET_ARGUMENTS(add, POINTER(words), U32(10)), .global = COUNT, .local = 16);
    SET_ARGUMENTS(add, POINTER(words), U32(1000));
    OK(urCommandBufferFinalizeExp(commands));
    WORDS_ARE(download(words, SIZE), COUNT, 0, 0);
    enqueue(commands);
    enqueue(commands);
    WORDS_ARE(download(words, SIZE), COUNT, 22, 0);
}

// Each node stirs a word of its own with that of one predecessor, and also waits for another. There
// are more roots than a backend has branches.
TEST(sync_points_order_a_random_graph) {
    enum {
        NODES = 120,
        ROOTS = 40
    };
    uint32_t *words = new_words(NODES + 1);
    uint32_t model[NODES + 1] = {0};
    size_t sources[NODES];
    sync_t syncs[NODES];
    commands_t commands = new_commands(0);
    ur_kernel_handle_t stir = new_kernel(suite_program(), "stir");
    for (uint32_t i = 0; i < NODES; i++) {
        sources[i] = i < ROOTS ? NODES : random_below(i);
        sync_t after[2] = {0};
        if (i >= ROOTS) {
            after[i % 2] = syncs[sources[i]];
            after[1 - i % 2] = syncs[random_below(i)];
        }
        SET_ARGUMENTS(stir, POINTER(words + i), POINTER(words + sources[i]), U32(i + 1),
                      U32(random_below(20000)));
        syncs[i] = APPEND(commands, stir, .global = 1, .after = after,
                          .after_count = i < ROOTS ? 0 : 1 + (after[0] != after[1]));
    }
    OK(urCommandBufferFinalizeExp(commands));
    for (int run = 0; run < 2; run++) {
        enqueue(commands);
        for (uint32_t i = 0; i < NODES; i++) {
            model[i] = model[i] * 3 + model[sources[i]] + i + 1;
        }
    }
    SAME_BYTES(download(words, sizeof model), model, sizeof model);
}

YOKE_TEST(copies_read_their_source_at_each_run) {
    FOR_EACH_USM(type) {
        void *middle = new_usm(type, NULL, SIZE);
        uint8_t *in = scratch(SIZE);
        uint8_t *out = scratch(SIZE);
        commands_t commands = new_commands(LINEAR);
        OK(urCommandBufferAppendUSMMemcpyExp(commands, middle, in, SIZE, ALONE));
        if (type == UR_USM_TYPE_SHARED) {
            OK(urCommandBufferAppendUSMPrefetchExp(commands, middle, SIZE, 0, ALONE));
            OK(urCommandBufferAppendUSMAdviseExp(commands, middle, SIZE, UR_USM_ADVICE_FLAG_DEFAULT,
                                                 ALONE));
        }
        OK(urCommandBufferAppendUSMMemcpyExp(commands, out, middle, SIZE, ALONE));
        OK(urCommandBufferFinalizeExp(commands));
        for (int run = 0; run < 2; run++) {
            memcpy(in, random_bytes(SIZE), SIZE);
            enqueue(commands);
            OK(urQueueFinish(fixture.queue));
            SAME_BYTES(out, in, SIZE);
        }
    }
}

YOKE_TEST(fills_keep_their_pattern) {
    static const size_t pattern_sizes[] = {1, 4, 8, 24, 256};
    size_t size = 48 * KIB;
    for (size_t i = 0; i < COUNT_OF(pattern_sizes); i++) {
        size_t period = pattern_sizes[i];
        describe_case("a pattern of %zu bytes", period);
        uint8_t *pattern = random_bytes(period);
        uint8_t *expected = scratch(size);
        for (size_t j = 0; j < size; j++) {
            expected[j] = pattern[j % period];
        }
        void *memory = new_words(size / WORD);
        ur_mem_handle_t buffer = new_buffer(NULL, size);
        commands_t commands = new_commands(0);
        OK(urCommandBufferAppendUSMFillExp(commands, memory, pattern, period, size, ALONE));
        OK(urCommandBufferAppendMemBufferFillExp(commands, buffer, pattern, period, 0, size,
                                                 ALONE));
        memset(pattern, 0, period);
        finalize_and_enqueue(commands);
        SAME_BYTES(download(memory, size), expected, size);
        SAME_BYTES(read_buffer(buffer, size), expected, size);
    }
}

// Rows of 16 bytes. A box goes from the host through two buffers and back, beside a plain run.
YOKE_TEST(buffer_transfers) {
    uint8_t *in = random_bytes(SIZE);
    uint8_t *out = scratch(SIZE);
    uint8_t *expected = scratch(SIZE);
    ur_mem_handle_t first = new_buffer(out, SIZE);
    ur_mem_handle_t second = new_buffer(out, SIZE);
    ur_rect_region_t box = {5, 3, 2};
    ur_rect_offset_t origins[] = {{1, 0, 0}, {2, 1, 1}, {3, 0, 2}};
    commands_t commands = new_commands(LINEAR);
    OK(urCommandBufferAppendMemBufferWriteRectExp(commands, first, origins[1], origins[0], box, 16,
                                                  64, 16, 64, in, ALONE));
    OK(urCommandBufferAppendMemBufferCopyRectExp(commands, first, second, origins[1], origins[2],
                                                 box, 16, 64, 32, 96, ALONE));
    OK(urCommandBufferAppendMemBufferReadRectExp(commands, second, origins[2], origins[0], box, 32,
                                                 96, 16, 64, out, ALONE));
    OK(urCommandBufferAppendMemBufferWriteExp(commands, first, 600, 100, in + 500, ALONE));
    OK(urCommandBufferAppendMemBufferCopyExp(commands, first, second, 600, 700, 100, ALONE));
    OK(urCommandBufferAppendMemBufferReadExp(commands, second, 700, 100, out + 500, ALONE));
    finalize_and_enqueue(commands);
    OK(urQueueFinish(fixture.queue));
    for (size_t row = 0; row < box.height * box.depth; row++) {
        size_t offset = row / box.height * 64 + row % box.height * 16 + 1;
        memcpy(expected + offset, in + offset, box.width);
    }
    memcpy(expected + 500, in + 500, 100);
    SAME_BYTES(out, expected, SIZE);
}

YOKE_TEST(runs_never_overlap) {
    uint32_t *word = new_words(1);
    commands_t commands = new_slow_steps(word);
    ur_queue_handle_t unordered = new_queue(OUT_OF_ORDER);
    ur_queue_handle_t queues[] = {unordered, unordered, fixture.queue, new_queue(IN_ORDER),
                                  unordered};
    uint32_t expected = 0;
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        OK(urEnqueueCommandBufferExp(queues[i], commands, NO_EVENTS));
        expected = 3 * expected + 5;
    }
    OK(urQueueFinish(unordered));
    DATA_IS(download_word(word), expected);
}

TEST(a_run_waits_and_gives_an_event) {
    uint32_t *word = new_words(1);
    commands_t commands = new_slow_steps(word);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    // Slower than a run, which would otherwise be right without waiting.
    store_slowly(other, POINTER(word), 1);
    store_slowly(other, POINTER(word), 2);
    ur_event_handle_t stored = store_slowly(other, POINTER(word), 10);
    ur_event_handle_t *ran = new_event();
    OK(urEnqueueCommandBufferExp(new_queue(IN_ORDER), commands, 1, &stored, ran));
    OK(urEventWait(1, ran));
    DATA_IS(download_word(word), 35);
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *ran, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP);
}

YOKE_TEST(all_that_a_run_uses_may_be_released) {
    uint32_t *out = new_words(COUNT);
    uint32_t *ones = new_words(COUNT);
    ur_mem_handle_t buffer = new_buffer(scratch(SIZE), SIZE);
    ur_kernel_handle_t stir =
        KERNEL("stir", BUFFER(buffer), POINTER(ones), U32(4), U32(SLOW_ROUNDS));
    commands_t commands = new_commands(LINEAR);
    OK(urCommandBufferAppendUSMFillExp(commands, ones, (uint32_t[]){1, 1}, 2 * WORD, SIZE, ALONE));
    APPEND(commands, stir, .global = COUNT);
    APPEND(commands, SET_ARGUMENTS(stir, POINTER(out), BUFFER(buffer), U32(1), U32(0)),
           .global = COUNT);
    OK(urKernelRelease(disown(stir)));
    OK(urMemRelease(disown(buffer)));
    (void)new_buffer(random_bytes(SIZE), SIZE);
    finalize_and_enqueue(commands);
    OK(urCommandBufferReleaseExp(disown(commands)));
    WORDS_ARE(download(out, SIZE), COUNT, 6, 0);
}

YOKE_TEST(buffers_migrate_for_each_run) {
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    ur_queue_handle_t here = new_queue_on(context, devices[0], IN_ORDER);
    ur_queue_handle_t there = new_queue_on(context, devices[1], IN_ORDER);
    ur_mem_handle_t *buffer = kept_slot(KIND_BUFFER);
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, SIZE, NULL, buffer));
    ur_kernel_handle_t add = new_kernel(new_suite_program(context), "add");
    commands_t commands = new_commands_on(context, devices[1], LINEAR);
    APPEND(commands, SET_ARGUMENTS(add, BUFFER(*buffer), U32(1)), .global = COUNT);
    APPEND(commands, add, .global = COUNT);
    OK(urCommandBufferFinalizeExp(commands));
    REFUSED(INVALID_QUEUE, urEnqueueCommandBufferExp(here, commands, NO_EVENTS));
    for (uint32_t start = 10; start <= 20; start += 10) {
        uint32_t *words = scratch(SIZE);
        ur_event_handle_t *filled = new_event();
        ur_event_handle_t *ran = new_event();
        OK(urEnqueueMemBufferFill(here, *buffer, &start, WORD, 0, SIZE, 0, NULL, filled));
        OK(urEnqueueCommandBufferExp(there, commands, 1, filled, ran));
        OK(urEnqueueMemBufferRead(here, *buffer, true, 0, SIZE, words, 1, ran, NULL));
        WORDS_ARE(words, COUNT, start + 2, 0);
    }
}

YOKE_TEST(an_update_leaves_earlier_runs_alone) {
    uint32_t *first = new_words(COUNT);
    uint32_t *second = new_words(COUNT);
    ur_mem_handle_t buffer = new_buffer(scratch(SIZE), SIZE);
    command_t add;
    commands_t commands = new_commands(LINEAR | UPDATABLE);
    APPEND(commands, KERNEL("store_slowly", POINTER(new_words(1)), U32(1), U32(SLOW_ROUNDS)),
           .global = 1);
    APPEND(commands, KERNEL("add", POINTER(first), U32(1)), .global = COUNT, .command = &add);
    finalize_and_enqueue(commands);
    OK(UPDATE(commands, add, NEW_VALUE(1, WORD, &(uint32_t){20})));
    enqueue(commands);
    OK(UPDATE(commands, add, NEW_POINTER(0, &second)));
    enqueue(commands);
    OK(UPDATE(commands, add, NEW_BUFFER(0, buffer), NEW_VALUE(1, WORD, &(uint32_t){300})));
    enqueue(commands);
    WORDS_ARE(download(first, SIZE), COUNT, 21, 0);
    WORDS_ARE(download(second, SIZE), COUNT, 20, 0);
    WORDS_ARE(read_buffer(buffer, SIZE), COUNT, 300, 0);
}

YOKE_TEST(an_update_changes_the_range_and_the_kernel) {
    uint32_t *words = new_words(COUNT);
    ur_kernel_handle_t count_from = KERNEL("count_from", POINTER(words), U32(0));
    command_t launch;
    commands_t commands = new_commands(LINEAR | UPDATABLE);
    APPEND(commands, KERNEL("add", POINTER(new_words(1)), U32(1)), .global = 1);
    APPEND(commands, KERNEL("add", POINTER(words), U32(1)), .global = 64, .local = 64,
           .alternative = count_from, .command = &launch);
    finalize_and_enqueue(commands);
    OK(UPDATE(commands, launch, .pNewGlobalWorkSize = &(size_t){0}));
    enqueue(commands);
    OK(UPDATE(commands, launch, .pNewGlobalWorkOffset = &(size_t){64},
              .pNewGlobalWorkSize = &(size_t){COUNT - 64}, .pNewLocalWorkSize = &(size_t){32}));
    enqueue(commands);
    WORDS_ARE(download(words, SIZE), COUNT, 1, 0);
    OK(UPDATE(commands, launch, .hNewKernel = count_from, .pNewGlobalWorkOffset = &(size_t){0},
              .pNewGlobalWorkSize = &(size_t){COUNT}, NEW_VALUE(1, WORD, &(uint32_t){7})));
    enqueue(commands);
    WORDS_ARE(download(words, SIZE), COUNT, 7, 1);
}

YOKE_TEST(an_update_resizes_local_memory) {
    uint32_t *intact = new_words(1);
    command_t launch;
    commands_t commands = new_commands(LINEAR | UPDATABLE);
    OK(urCommandBufferAppendUSMFillExp(commands, intact, &(uint32_t){0}, WORD, WORD, ALONE));
    APPEND(commands, KERNEL("use_local_memory", POINTER(intact), LOCAL(8 * WORD), U32(8)),
           .global = 4, .local = 4, .command = &launch);
    finalize_and_enqueue(commands);
    DATA_IS(download_word(intact), 8);
    OK(UPDATE(commands, launch, NEW_VALUE(1, 16 * KIB, NULL)));
    OK(UPDATE(commands, launch, NEW_VALUE(2, WORD, &(uint32_t){4 * KIB})));
    enqueue(commands);
    DATA_IS(download_word(intact), 4 * KIB);
}

YOKE_TEST(commands_wait_for_events_and_signal_each_run) {
    uint32_t *word = new_words(1);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    ur_queue_handle_t runner = new_queue(IN_ORDER);
    ur_event_handle_t *added = new_event();
    ur_event_handle_t *stirred = new_event();
    command_t add;
    command_t stir;
    commands_t commands = new_commands(UPDATABLE);
    APPEND(commands, KERNEL("add", POINTER(word), U32(1)), .global = 1, .event = added,
           .wait = store_slowly(other, POINTER(word), 10), .command = &add);
    APPEND(commands, KERNEL("stir", POINTER(word), POINTER(new_words(1)), U32(0), U32(SLOW_ROUNDS)),
           .global = 1, .wait = *added, .event = stirred, .command = &stir);
    OK(urCommandBufferFinalizeExp(commands));
    assert_int_equal(event_status(*stirred), UR_EVENT_STATUS_COMPLETE);
    OK(urEnqueueCommandBufferExp(runner, commands, NO_EVENTS));
    OK(urEventWait(1, stirred));
    DATA_IS(download_word(word), 33);

    ur_event_handle_t stored = store_slowly(other, POINTER(word), 20);
    ur_event_handle_t *renewed = new_event();
    OK(urCommandBufferUpdateWaitEventsExp(add, 1, &stored));
    OK(urCommandBufferUpdateSignalEventExp(stir, renewed));
    OK(urEnqueueCommandBufferExp(runner, commands, NO_EVENTS));
    assert_int_equal(event_status(*stirred), UR_EVENT_STATUS_COMPLETE);
    OK(urCommandBufferReleaseExp(disown(commands)));
    OK(urEnqueueEventsWait(fixture.queue, 1, renewed, NULL));
    DATA_IS(download_word(word), 63);
}

YOKE_TEST(a_run_whose_commands_have_events_is_timed) {
    ur_queue_handle_t queue = new_queue(PROFILING);
    ur_event_handle_t *stored = new_event();
    ur_event_handle_t *ran = new_event();
    uint32_t *word = new_words(1);
    commands_t commands = new_commands(LINEAR);
    APPEND(commands, KERNEL("store_slowly", POINTER(word), U32(1), U32(SLOW_ROUNDS)), .global = 1,
           .event = stored);
    APPEND(commands, KERNEL("add", POINTER(word), U32(1)), .global = 1);
    OK(urCommandBufferFinalizeExp(commands));
    OK(urEnqueueCommandBufferExp(queue, commands, 0, NULL, ran));
    uint64_t start =
        QUERY(uint64_t, urEventGetProfilingInfo, *ran, UR_PROFILING_INFO_COMMAND_START);
    assert_in_range(
        start, QUERY(uint64_t, urEventGetProfilingInfo, *ran, UR_PROFILING_INFO_COMMAND_SUBMIT),
        QUERY(uint64_t, urEventGetProfilingInfo, *ran, UR_PROFILING_INFO_COMMAND_END));
    DATA_IS(download_word(word), 2);
}

YOKE_TEST(an_upload_sees_what_a_run_wrote_to_pageable_memory) {
    for (int is_inside = 0; is_inside <= 1; is_inside++) {
        describe_case("the upload is %s the run", is_inside ? "in" : "after");
        uint32_t *words = new_words(2);
        uint32_t *pageable = scratch(WORD);
        commands_t commands = new_commands(LINEAR);
        APPEND(commands, KERNEL("store_slowly", POINTER(words), U32(7), U32(SLOW_ROUNDS)),
               .global = 1);
        OK(urCommandBufferAppendUSMMemcpyExp(commands, pageable, words, WORD, 0, NULL, 0, NULL,
                                             NULL, is_inside ? new_event() : NULL, NULL));
        if (is_inside) {
            OK(urCommandBufferAppendUSMMemcpyExp(commands, words + 1, pageable, WORD, ALONE));
        }
        finalize_and_enqueue(commands);
        if (!is_inside) {
            OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 1, pageable, WORD, NO_EVENTS));
        }
        DATA_IS(download_word(words + 1), 7);
    }
}

YOKE_TEST(a_copy_sees_what_a_kernel_wrote_to_pageable_memory) {
    if (!DEVICE_INFO(uint32_t, USM_SYSTEM_SHARED_SUPPORT)) {
        unsupported("kernels cannot reach memory from malloc");
    }
    for (int variant = 0; variant < 4; variant++) {
        bool is_recorded = variant / 2;
        describe_case("to %s USM, %s", variant % 2 ? "shared" : "device",
                      is_recorded ? "in a run" : "on the queue");
        uint32_t *word = new_usm(variant % 2 ? UR_USM_TYPE_SHARED : UR_USM_TYPE_DEVICE, NULL, WORD);
        uint32_t *pageable = scratch(WORD);
        ur_kernel_handle_t store =
            KERNEL("store_slowly", POINTER(pageable), U32(7), U32(SLOW_ROUNDS));
        if (is_recorded) {
            commands_t commands = new_commands(LINEAR);
            APPEND(commands, store, .global = 1);
            OK(urCommandBufferAppendUSMMemcpyExp(commands, word, pageable, WORD, ALONE));
            finalize_and_enqueue(commands);
        } else {
            OK(LAUNCH(fixture.queue, store, .global = {1}));
            OK(urEnqueueUSMMemcpy(fixture.queue, false, word, pageable, WORD, NO_EVENTS));
        }
        DATA_IS(download_word(word), 7);
    }
}

struct native_call {
    commands_t child;
    ur_native_handle_t graph;
};

static void ask_for_native_graph(void *data) {
    struct native_call *call = data;
    OK(urCommandBufferGetNativeHandleExp(call->child, &call->graph));
}

YOKE_TEST(a_native_command_gets_the_graph_of_its_child) {
    uint32_t *word = new_words(1);
    commands_t commands = new_commands(LINEAR);
    struct native_call call = {.child = new_commands(0)};
    APPEND(commands, KERNEL("add", POINTER(word), U32(1)), .global = 1);
    if (DEVICE_INFO(ur_bool_t, COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP)) {
        OK(urCommandBufferAppendNativeCommandExp(commands, ask_for_native_graph, &call, call.child,
                                                 0, NULL, NULL));
        assert_true(call.graph != 0);
    } else {
        REFUSED(UNSUPPORTED_FEATURE,
                urCommandBufferAppendNativeCommandExp(commands, ask_for_native_graph, &call, NULL,
                                                      0, NULL, NULL));
        REFUSED(UNSUPPORTED_FEATURE, urCommandBufferGetNativeHandleExp(call.child, &call.graph));
    }
    OK(urCommandBufferReleaseExp(disown(call.child)));
    finalize_and_enqueue(commands);
    DATA_IS(download_word(word), 1);
}

TEST(queries) {
    commands_t commands = new_commands(LINEAR);
    ur_exp_command_buffer_desc_t description = {0};
    OK(urCommandBufferGetInfoExp(commands, UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR,
                                 sizeof description, &description, NULL));
    assert_true(description.isInOrder && !description.isUpdatable);
    OK(urCommandBufferRetainExp(commands));
    assert_int_equal(QUERY(uint32_t, urCommandBufferGetInfoExp, commands,
                           UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT),
                     2);
    OK(urCommandBufferReleaseExp(commands));
}

YOKE_TEST(mistakes_change_nothing) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    ur_mem_handle_t buffer = new_buffer(NULL, SIZE);
    command_t launch;
    command_t copy;
    commands_t commands = new_commands(UPDATABLE);
    sync_t unknown = APPEND(commands, add, .global = 1, .command = &launch) + 5;
    OK(urCommandBufferAppendMemBufferCopyExp(commands, buffer, buffer, 0, 8, 8, 0, NULL, 0, NULL,
                                             NULL, NULL, &copy));
    REFUSED(INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
            urCommandBufferAppendUSMFillExp(commands, word, &unknown, WORD, WORD, 1, &unknown, 0,
                                            NULL, NULL, NULL, NULL));
    REFUSED(INVALID_SIZE,
            urCommandBufferAppendMemBufferFillExp(commands, buffer, &unknown, 0, 0, SIZE, ALONE));
    REFUSED(INVALID_SIZE,
            urCommandBufferAppendMemBufferCopyExp(commands, buffer, buffer, 0, SIZE, 8, ALONE));
    REFUSED(INVALID_OPERATION, urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
    REFUSED(INVALID_OPERATION, UPDATE(commands, launch, NEW_VALUE(1, WORD, &unknown)));
    OK(urCommandBufferFinalizeExp(commands));

    REFUSED(INVALID_OPERATION, urCommandBufferFinalizeExp(commands));
    REFUSED(INVALID_OPERATION,
            urCommandBufferAppendUSMFillExp(commands, word, &unknown, WORD, WORD, ALONE));
    REFUSED(INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP, UPDATE(commands, copy));
    REFUSED(INVALID_VALUE,
            UPDATE(commands, launch, .hNewKernel = new_kernel(suite_program(), "add")));
    REFUSED(INVALID_VALUE, UPDATE(commands, launch, .newWorkDim = 2));
    REFUSED(INVALID_KERNEL_ARGUMENT_INDEX,
            UPDATE(commands, launch, NEW_VALUE(1, WORD, &unknown), NEW_POINTER(9, &word)));
    REFUSED(INVALID_OPERATION, urCommandBufferUpdateSignalEventExp(launch, new_event()));
    OK(UPDATE(commands, launch));
    enqueue(commands);
    DATA_IS(download_word(word), 1);
}
