// Two processes that work on the same memory. These tests serve on real devices too.
#include "test/sharing/pair.h"
#include "util/clock.h"

#include <stdio.h>

#define COUNT 1024
#define BYTES (COUNT * WORD)
#define TURNS 6
#define LAUNCHES_PER_TURN 24
#define GRANULE (2 * MIB)

// Neither process ever waits for its own work, and the socket only says that a signal has been
// enqueued. So the event alone orders the launches, of which no two commute. A turn is a loop that
// a batched queue holds back.
TEST(they_take_turns_on_a_block_by_an_event) {
    uint32_t *words = share_memory(is_owner ? new_words(COUNT) : NULL);
    ur_event_handle_t event = share_event();
    uint32_t *zeros = new_words(COUNT);
    ur_kernel_handle_t stir = new_kernel(suite_program(), "stir");
    uint32_t expected = 0;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        bool is_mine = (turn % 2 == 0) == is_owner;
        if (!is_mine) {
            await_turn();
        }
        for (uint32_t i = 0; i < LAUNCHES_PER_TURN; i++) {
            uint32_t salt = turn * LAUNCHES_PER_TURN + i;
            expected = expected * 3 + salt;
            if (is_mine) {
                SET_ARGUMENTS(stir, POINTER(words), POINTER(zeros), U32(salt),
                              U32(i == LAUNCHES_PER_TURN - 1 ? SLOW_ROUNDS : 0));
                OK(LAUNCH(fixture.queue, stir, .global = {COUNT}, .wait_count = i == 0,
                          .waits = i == 0 ? &event : NULL));
            }
        }
        if (is_mine) {
            signal_event(fixture.queue, event);
            give_turn();
        }
    }
    OK(urEventWait(1, &event));
    WORDS_ARE(download(words, BYTES), COUNT, expected, 0);
    if (is_owner) {
        await_turn();
    } else {
        OK(urIPCCloseMemHandleExp(fixture.context, words));
        give_turn();
    }
}

// More signals than an event has room for at once. The figure is for the manual.
TEST(many_short_turns) {
    const uint32_t turns = 1200;
    uint32_t *word = share_memory(is_owner ? new_words(1) : NULL);
    ur_event_handle_t event = share_event();
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    uint64_t start = 0;
    for (uint32_t turn = 0; turn < turns; turn++) {
        start = turn == 2 ? clock_now() : start;
        if ((turn % 2 == 0) == is_owner) {
            OK(LAUNCH(fixture.queue, add, .global = {1}, .wait_count = 1, .waits = &event));
            signal_event(fixture.queue, event);
            give_turn();
        } else {
            await_turn();
        }
    }
    OK(urEventWait(1, &event));
    DATA_IS(download_word(word), turns);
    if (is_owner) {
        printf("a turn takes %.0f us\n", (double)(clock_now() - start) / 1e3 / (turns - 2));
        await_turn();
    } else {
        OK(urIPCCloseMemHandleExp(fixture.context, word));
        give_turn();
    }
}

TEST(opened_memory_is_usm_until_its_last_close) {
    const uint32_t *contents = (uint32_t *)random_bytes(BYTES);
    uint32_t *owners = is_owner ? new_words(COUNT) : NULL;
    uint32_t *words = share_memory(owners);
    uint32_t *inner = share_memory(is_owner ? owners + 100 : NULL);
    if (is_owner) {
        await_turn();
        SAME_BYTES(download(words, 100 * WORD), contents, 100 * WORD);
        run(KERNEL("add", POINTER(inner), U32(1)), 1, 0);
        DATA_IS(download_word(inner), 43);
        return;
    }
    assert_int_equal(
        QUERY(size_t, urUSMGetMemAllocInfo, fixture.context, inner, UR_USM_ALLOC_INFO_SIZE), BYTES);
    assert_ptr_equal(
        QUERY(void *, urUSMGetMemAllocInfo, fixture.context, words + 1, UR_USM_ALLOC_INFO_BASE_PTR),
        words);
    upload(words, contents, BYTES);
    OK(urIPCCloseMemHandleExp(fixture.context, words));
    DATA_IS(download_word(inner), contents[100]);
    store_slowly(fixture.queue, POINTER(inner), 42);
    OK(urIPCCloseMemHandleExp(fixture.context, inner));
    give_turn();
}

// The other process reads the whole granule with a kernel, which no bounds hold back. The block has
// had an earlier, larger allocation, and small ones are made before and after it.
static void check_granule_holds_nothing_else(size_t size) {
    const uint32_t secret = 0x5EC2E7;
    void *owners = NULL;
    for (int i = 0; i < 3 && is_owner; i++) {
        size_t other_size = i == 1 ? size + 32 : 512;
        void *other = new_usm(UR_USM_TYPE_DEVICE, NULL, other_size);
        OK(urEnqueueUSMFill(fixture.queue, other, WORD, &secret, other_size, NO_EVENTS));
        OK(urQueueFinish(fixture.queue));
        if (i == 1) {
            OK(urUSMFree(fixture.context, disown(other)));
            owners = new_words(size / WORD);
        }
    }
    uint32_t *words = share_memory(owners);
    if (is_owner) {
        await_turn();
        return;
    }
    size_t count = align_up(size, GRANULE) / WORD;
    uint32_t *copy = new_words(count);
    run(KERNEL("stir", POINTER(copy), POINTER(words), U32(0), U32(0)), count, 0);
    WORDS_ARE(download(copy, count * WORD), count, 0, 0);
    OK(urIPCCloseMemHandleExp(fixture.context, words));
    give_turn();
}

TEST(a_handle_exposes_no_other_allocation) {
    if (platform_backend() == UR_BACKEND_LEVEL_ZERO) {
        unsupported("each block is a file of its own");
    }
    check_granule_holds_nothing_else(MIB + 64);
    check_granule_holds_nothing_else(3 * MIB + 64);
    if (getenv("YOKE_MEMORY_ISOLATION")) {
        check_granule_holds_nothing_else(KIB + 64);
    }
}

// The owner releases the memory before the other opens it.
TEST(physical_memory_lives_in_its_handle) {
    REQUIRE_NEWER(IPC_PHYSICAL_MEMORY_SUPPORT_EXP);
    ur_physical_mem_handle_t memory = NULL;
    void *bytes = NULL;
    size_t size = 0;
    if (is_owner) {
        ur_physical_mem_properties_t shared = {UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, NULL,
                                               UR_PHYSICAL_MEM_FLAG_ENABLE_IPC};
        OK(urPhysicalMemCreate(fixture.context, fixture.device, GRANULE, &shared, &memory));
        OK(urIPCGetPhysMemHandleExp(fixture.context, memory, &bytes, &size));
    } else {
        bytes = receive_handle(&size);
        OK(urIPCOpenPhysMemHandleExp(fixture.context, fixture.device, bytes, size, &memory));
    }
    const uint8_t *contents = random_bytes(BYTES);
    void *start = NULL;
    OK(urVirtualMemReserve(fixture.context, NULL, GRANULE, &start));
    OK(urVirtualMemMap(fixture.context, start, GRANULE, memory, 0,
                       UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE));
    if (is_owner) {
        upload(start, contents, BYTES);
    } else {
        SAME_BYTES(download(start, BYTES), contents, BYTES);
    }
    OK(urVirtualMemUnmap(fixture.context, start, GRANULE));
    OK(urVirtualMemFree(fixture.context, start, GRANULE));
    if (is_owner) {
        OK(urPhysicalMemRelease(memory));
        send_handle(bytes, size);
        await_turn();
        OK(urIPCPutPhysMemHandleExp(fixture.context, bytes));
    } else {
        OK(urIPCClosePhysMemHandleExp(fixture.context, memory));
        give_turn();
    }
}
