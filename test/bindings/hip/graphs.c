// Command buffers of the shapes and the commands that HIP's graphs have trouble with.
#include "test/bindings/hip/runtime.h"

#include <pthread.h>

#define MAX_NODES 96
#define MAX_PREDECESSORS 8
#define RUNS 3
#define SLOW_KERNEL_ROUNDS 20000
#define LARGE (2 * MIB)
#define LONG_CHAIN 20000
#define SMALL_STACK_BYTES (512 * KIB)

// The last seven arguments of an append that has no dependencies and gives nothing back.
#define ALONE 0, NULL, 0, NULL, NULL, NULL, NULL

typedef ur_exp_command_buffer_handle_t commands_t;

// A number flows from word 0 along the edges. A copy takes it from its first predecessor, and a
// kernel only delays it.
struct flow {
    commands_t commands;
    uint32_t *words;
    ur_kernel_handle_t delay;
    uint32_t count;
    ur_exp_command_buffer_sync_point_t syncs[MAX_NODES];
    uint32_t holders[MAX_NODES]; // The word that has the number once the node has ended.
};

static commands_t new_commands(bool is_in_order) {
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC,
                                                .isInOrder = is_in_order};
    commands_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    return *commands;
}

static struct flow new_flow(void) {
    uint32_t *unread = new_words(1);
    return (struct flow){
        .commands = new_commands(false),
        .words = new_words(MAX_NODES + 1),
        .delay = KERNEL("stir", POINTER(unread), POINTER(unread), U32(1), U32(SLOW_KERNEL_ROUNDS)),
    };
}

static uint32_t add_node(struct flow *flow, bool is_kernel, const uint32_t *predecessors,
                         uint32_t count) {
    ur_exp_command_buffer_sync_point_t syncs[MAX_PREDECESSORS];
    for (uint32_t i = 0; i < count; i++) {
        syncs[i] = flow->syncs[predecessors[i]];
    }
    uint32_t node = flow->count++;
    uint32_t source = count > 0 ? flow->holders[predecessors[0]] : 0;
    flow->holders[node] = is_kernel ? source : node + 1;
    if (is_kernel) {
        OK(urCommandBufferAppendKernelLaunchExp(
            flow->commands, flow->delay, 1, &(size_t){0}, &(size_t){1}, NULL, 0, NULL, count,
            count > 0 ? syncs : NULL, 0, NULL, &flow->syncs[node], NULL, NULL));
    } else {
        OK(urCommandBufferAppendUSMMemcpyExp(
            flow->commands, flow->words + node + 1, flow->words + source, WORD, count,
            count > 0 ? syncs : NULL, 0, NULL, &flow->syncs[node], NULL, NULL));
    }
    return node;
}

static void check_flow(const struct flow *flow) {
    OK(urCommandBufferFinalizeExp(flow->commands));
    for (uint32_t number = 1; number <= RUNS; number++) {
        store_slowly(fixture.queue, POINTER(new_words(1)), 1);
        OK(urEnqueueUSMFill(fixture.queue, flow->words, WORD, &number, WORD, NO_EVENTS));
        OK(urEnqueueCommandBufferExp(fixture.queue, flow->commands, NO_EVENTS));
        const uint32_t *words = download(flow->words, (MAX_NODES + 1) * WORD);
        for (uint32_t node = 0; node < flow->count; node++) {
            CHECK(words[flow->holders[node]] == number, "node %u has %u in run %u", node,
                  words[flow->holders[node]], number);
        }
    }
}

TEST(branches_cross) {
    struct flow flow = new_flow();
    uint32_t layer[MAX_PREDECESSORS];
    for (uint32_t i = 0; i < MAX_PREDECESSORS; i++) {
        layer[i] = add_node(&flow, i % 2, NULL, 0);
    }
    for (uint32_t i = 0; i < MAX_PREDECESSORS; i++) {
        add_node(&flow, false, layer, MAX_PREDECESSORS);
    }
    check_flow(&flow);
}

// The first successors also wait for a root that comes later, so a driver that walks the edges
// reaches the last ones first.
TEST(a_node_has_many_successors) {
    struct flow flow = new_flow();
    uint32_t slow = add_node(&flow, true, NULL, 0);
    uint32_t both[2] = {add_node(&flow, false, &slow, 1)};
    both[1] = add_node(&flow, false, NULL, 0);
    for (uint32_t i = 0; i < 2 * MAX_PREDECESSORS; i++) {
        add_node(&flow, false, both, i < MAX_PREDECESSORS / 2 ? 2 : 1);
    }
    check_flow(&flow);
}

TEST(edges_are_random) {
    for (uint32_t round = 0; round < 6; round++) {
        describe_case("graph %u", round);
        struct flow flow = new_flow();
        for (uint32_t node = 0; node < MAX_NODES / 2; node++) {
            // Early nodes get many successors.
            uint32_t some[] = {random_below(random_below(node + 1) + 1), random_below(node + 1)};
            uint32_t count = some[0] == node ? 0 : some[1] == node || round % 2 == node % 2 ? 1 : 2;
            add_node(&flow, random_below(4) == 0, some, count);
        }
        check_flow(&flow);
    }
}

static void *finalize_and_run(void *commands) {
    bool has_run =
        urCommandBufferFinalizeExp(commands) == UR_RESULT_SUCCESS &&
        urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS) == UR_RESULT_SUCCESS;
    return has_run ? commands : NULL;
}

TEST(a_long_chain_needs_little_stack) {
    for (uint32_t length = LONG_CHAIN / 64; length <= LONG_CHAIN; length *= 4) {
        describe_case("%u nodes", length);
        uint32_t *words = new_words(length + 1);
        upload(words, &length, WORD);
        commands_t commands = new_commands(true);
        for (uint32_t i = 0; i < length; i++) {
            OK(urCommandBufferAppendUSMMemcpyExp(commands, words + i + 1, words + i, WORD, ALONE));
        }
        pthread_attr_t attributes;
        pthread_t thread;
        void *result = NULL;
        pthread_attr_init(&attributes);
        assert_int_equal(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES), 0);
        assert_int_equal(pthread_create(&thread, &attributes, finalize_and_run, commands), 0);
        pthread_join(thread, &result);
        pthread_attr_destroy(&attributes);
        assert_non_null(result);
        assert_int_equal(download_word(words + length), length);
    }
}

enum {
    OFFSET = 64,
    ROW = 24,
    PITCH = 40,
    ROWS = 5,
    SLICES = 3,
    SLICE_PITCH = PITCH * ROWS,
    SIZE = 4 * (OFFSET + SLICE_PITCH * SLICES),
};

// `memory` is USM or pageable.
static void check_box_is_copied(char *memory, size_t slices, bool is_to_memory) {
    const ur_rect_offset_t corner = {0, 0, 0};
    const ur_rect_region_t region = {ROW, ROWS, slices};
    ur_mem_handle_t buffer = new_buffer(NULL, SIZE);
    commands_t commands = new_commands(true);
    OK(urCommandBufferAppendUSMFillExp(commands, new_words(1), "#", 1, WORD, ALONE));
    OK((is_to_memory ? urCommandBufferAppendMemBufferReadRectExp
                     : urCommandBufferAppendMemBufferWriteRectExp)(
        commands, buffer, corner, corner, region, PITCH, SLICE_PITCH, PITCH, SLICE_PITCH,
        memory + OFFSET, ALONE));
    OK(urCommandBufferFinalizeExp(commands));
    for (int run = 0; run < RUNS; run++) {
        uint8_t *in_buffer = random_bytes(SIZE);
        uint8_t *in_memory = random_bytes(SIZE);
        OK(urEnqueueMemBufferWrite(fixture.queue, buffer, true, 0, SIZE, in_buffer, NO_EVENTS));
        upload(memory, in_memory, SIZE);
        OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
        for (size_t at = 0; at < slices * SLICE_PITCH; at += PITCH) {
            uint8_t *ends[] = {in_buffer + at, in_memory + OFFSET + at};
            memcpy(ends[is_to_memory], ends[!is_to_memory], ROW);
        }
        SAME_BYTES(read_buffer(buffer, SIZE), in_buffer, SIZE);
        SAME_BYTES(download(memory, SIZE), in_memory, SIZE);
    }
}

TEST(rows_and_slices_are_copied_at_each_run) {
    for (ur_usm_type_t type = UR_USM_TYPE_UNKNOWN; type <= UR_USM_TYPE_SHARED; type++) {
        char *memory = type == UR_USM_TYPE_UNKNOWN ? scratch(SIZE) : new_usm(type, NULL, SIZE);
        for (size_t slices = 1; slices <= SLICES; slices += SLICES - 1) {
            describe_case("%zu slices, and USM of type %d", slices, type);
            check_box_is_copied(memory, slices, true);
            check_box_is_copied(memory, slices, false);
        }
    }
}

// HIP gives a small copy to a kernel, and a large one to a copy engine.
static void check_bytes_are_copied(char *target, char *source) {
    commands_t commands = new_commands(true);
    OK(urCommandBufferAppendUSMMemcpyExp(commands, target, source, OFFSET, ALONE));
    OK(urCommandBufferAppendUSMMemcpyExp(commands, target + OFFSET, source + OFFSET, LARGE - OFFSET,
                                         ALONE));
    OK(urCommandBufferFinalizeExp(commands));
    for (int run = 0; run < RUNS; run++) {
        uint8_t *bytes = random_bytes(LARGE);
        upload(source, bytes, LARGE);
        OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
        SAME_BYTES(download(target, LARGE), bytes, LARGE);
    }
}

TEST(bytes_are_copied_at_each_run) {
    for (ur_usm_type_t to = UR_USM_TYPE_HOST; to <= UR_USM_TYPE_SHARED; to++) {
        for (ur_usm_type_t from = UR_USM_TYPE_HOST; from <= UR_USM_TYPE_SHARED; from++) {
            describe_case("from %s USM to %s USM", usm_name(from), usm_name(to));
            check_bytes_are_copied(new_usm(to, NULL, LARGE), new_usm(from, NULL, LARGE));
        }
    }
}

TEST(bytes_are_copied_between_devices_at_each_run) {
    int own = 0;
    char *memory = new_usm(UR_USM_TYPE_DEVICE, NULL, LARGE);
    ur_native_handle_t other = 0;
    void *remote = NULL;
    OK(urDeviceGetNativeHandle(second_device(), &other));
    assert_int_equal(HIP(hipGetDevice)(&own), hipSuccess);
    assert_int_equal(HIP(hipSetDevice)((int)other), hipSuccess);
    assert_int_equal(HIP(hipMalloc)(&remote, LARGE), hipSuccess);
    assert_int_equal(HIP(hipSetDevice)(own), hipSuccess);
    check_bytes_are_copied(remote, memory);
    check_bytes_are_copied(memory, remote);
    assert_int_equal(HIP(hipFree)(remote), hipSuccess);
}

TEST(fills_of_each_width_run_each_time) {
    FOR_EACH_USM(type) {
        char *memory = new_usm(type, NULL, SIZE);
        uint8_t *pattern = random_bytes(WORD);
        commands_t commands = new_commands(true);
        for (size_t width = 1; width <= WORD; width *= 2) {
            OK(urCommandBufferAppendUSMFillExp(commands, memory + width * OFFSET, pattern, width,
                                               ROW, ALONE));
        }
        OK(urCommandBufferFinalizeExp(commands));
        for (int run = 0; run < RUNS; run++) {
            uint8_t *model = random_bytes(SIZE);
            upload(memory, model, SIZE);
            OK(urEnqueueCommandBufferExp(fixture.queue, commands, NO_EVENTS));
            for (size_t width = 1; width <= WORD; width *= 2) {
                for (size_t at = 0; at < ROW; at++) {
                    model[width * OFFSET + at] = pattern[at % width];
                }
            }
            SAME_BYTES(download(memory, SIZE), model, SIZE);
        }
    }
}
