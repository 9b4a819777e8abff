// Ranges, ids, and what a kernel can do in global memory.
#include "test/conformance/fixture/fixture.h"

#include <inttypes.h>
#include <math.h>

static size_t size_in(const size_t sizes[3], int dimension) {
    return sizes[dimension] ? sizes[dimension] : 1;
}

static size_t item_count(const size_t sizes[3]) {
    return size_in(sizes, 0) * size_in(sizes, 1) * size_in(sizes, 2);
}

static struct launch described(struct launch launch) {
    launch.dimensions = 1 + (launch.global[1] > 0) + (launch.global[2] > 0);
    describe_case("global {%zu, %zu, %zu}, local {%zu, %zu, %zu}, offset {%zu, %zu, %zu}",
                  launch.global[0], launch.global[1], launch.global[2], launch.local[0],
                  launch.local[1], launch.local[2], launch.offset[0], launch.offset[1],
                  launch.offset[2]);
    return launch;
}

// The example in docs/conformance.md.
TEST(add_changes_every_word) {
    uint32_t *words = new_words(100);
    run(KERNEL("add", POINTER(words), U32(7)), 100, 0);
    WORDS_ARE(download(words, 100 * WORD), 100, 7, 0);
}

struct ids {
    uint64_t global_id, global_size, global_offset, local_id, local_size, group_id, group_count;
};

static void check_item(const struct ids *ids, const struct launch *launch, int d, size_t index) {
    size_t size = size_in(launch->global, d);
    size_t local = launch->local[0] ? size_in(launch->local, d) : ids->local_size;
    CHECK_DATA(local && ids->global_id == launch->offset[d] + index && ids->global_size == size &&
                   ids->global_offset == launch->offset[d] && ids->local_size == local &&
                   ids->local_id == index % local && ids->group_id == index / local &&
                   ids->group_count == divide_up(size, local),
               "item %zu of dimension %d is %" PRIu64 " of %" PRIu64 " from %" PRIu64
               ", locally %" PRIu64 " of %" PRIu64 ", in group %" PRIu64 " of %" PRIu64,
               index, d, ids->global_id, ids->global_size, ids->global_offset, ids->local_id,
               ids->local_size, ids->group_id, ids->group_count);
}

static void check_ids(struct launch launch) {
    static const char *const names[] = {"record_ids", "record_ids_in_groups"};
    launch = described(launch);
    size_t items = item_count(launch.global);
    size_t size = items * 3 * sizeof(struct ids);
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        uint32_t *out = new_words(size / WORD);
        OK(try_launch(fixture.queue, KERNEL(names[k], POINTER(out)), &launch));
        const struct ids *ids = download(out, size);
        for (size_t item = 0; item < items; item++) {
            size_t rest = item;
            for (int d = 0; d < 3; d++) {
                check_item(ids++, &launch, d, rest % size_in(launch.global, d));
                rest /= size_in(launch.global, d);
            }
        }
    }
}

TEST(ids_in_one_two_and_three_dimensions) {
    check_ids((struct launch){.global = {1}, .local = {1}});
    check_ids((struct launch){.global = {192}, .local = {64}});
    check_ids((struct launch){.global = {21, 10}, .local = {7, 2}});
    check_ids((struct launch){.global = {8, 9, 10}, .local = {4, 3, 2}});
}

TEST(ids_with_the_group_size_left_open) {
    check_ids((struct launch){.global = {1024}});
    check_ids((struct launch){.global = {24, 20}});
    check_ids((struct launch){.global = {4, 6, 8}});
}

TEST(ids_with_offsets) {
    check_ids((struct launch){.global = {96}, .local = {32}, .offset = {1001}});
    check_ids((struct launch){.global = {6, 8}, .local = {3, 2}, .offset = {0, 5}});
    check_ids((struct launch){.global = {4, 6, 8}, .offset = {3, 50, 700}});
}

YOKE_TEST(ids_with_an_offset_past_32_bits) {
    check_ids((struct launch){.global = {64}, .local = {16}, .offset = {(size_t)5 << 32}});
}

TEST(offset_does_not_linger) {
    uint32_t *words = new_words(30);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words), U32(1));
    OK(LAUNCH(fixture.queue, add, .global = {10}, .offset = {20}));
    OK(LAUNCH(fixture.queue, add, .global = {20}));
    WORDS_ARE(download(words, 30 * WORD), 30, 1, 0);
}

// With `may_refuse`, the launch may instead fail and run nothing.
static void check_each_item_runs_once(struct launch launch, bool may_refuse) {
    enum {
        GUARD = 2048
    };
    launch = described(launch);
    size_t items = item_count(launch.global);
    uint32_t *visits = new_words(items + GUARD);
    ur_result_t result =
        try_launch(fixture.queue, KERNEL("count_visits", POINTER(visits)), &launch);
    if (!may_refuse || result != UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE) {
        OK(result);
    }
    uint32_t *found = download(visits, (items + GUARD) * WORD);
    WORDS_ARE(found, items, result == UR_RESULT_SUCCESS, 0);
    WORDS_ARE(found + items, GUARD, 0, 0);
}

TEST(prime_sizes_run_each_item_once) {
    check_each_item_runs_once((struct launch){.global = {2}}, false);
    check_each_item_runs_once((struct launch){.global = {257}}, false);
    check_each_item_runs_once((struct launch){.global = {100003}}, false);
    check_each_item_runs_once((struct launch){.global = {1031, 13}}, false);
    check_each_item_runs_once((struct launch){.global = {7, 11, 67}, .offset = {1, 2, 3}}, false);
}

TEST(chosen_group_size_respects_the_limits_of_the_grid) {
    check_each_item_runs_once((struct launch){.global = {1, 65536}}, false);
    check_each_item_runs_once((struct launch){.global = {1, 1, 65536}}, false);
    check_each_item_runs_once((struct launch){.global = {1, 65537}}, true);
}

TEST(grid_of_many_groups_is_never_shortened) {
    check_each_item_runs_once((struct launch){.global = {70000}, .local = {1}}, false);
    check_each_item_runs_once((struct launch){.global = {1, 70000}, .local = {1, 1}}, true);
}

TEST(group_size_that_does_not_divide_runs_all_items_or_none) {
    check_each_item_runs_once((struct launch){.global = {100}, .local = {32}}, true);
    check_each_item_runs_once((struct launch){.global = {8, 7}, .local = {4, 2}}, true);
}

TEST(largest_group_of_the_kernel_runs) {
    size_t most = group_size_up_to(new_kernel(suite_program(), "count_visits"), SIZE_MAX);
    check_each_item_runs_once((struct launch){.global = {2 * most}, .local = {most}}, false);
}

TEST_WITH(TEST_SLOW, range_of_two_to_the_31) {
    uint32_t *visits = new_words(2049);
    run(KERNEL("count_sparsely", POINTER(visits)), (size_t)1 << 31, 0);
    WORDS_ARE(download(visits, 2048 * WORD), 2048, 1, 0);
    DATA_IS(download_word(visits + 2048), 0);
}

YOKE_TEST(empty_range_runs_nothing_and_keeps_its_place_in_the_order) {
    static const struct launch empty[] = {
        {.dimensions = 1},
        {.dimensions = 1, .local = {16}},
        {.dimensions = 3, .global = {4, 0, 4}},
    };
    for (size_t i = 0; i < COUNT_OF(empty); i++) {
        uint32_t *words = new_words(16);
        ur_kernel_handle_t add = KERNEL("add", POINTER(words), U32(1));
        ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(words), 5);
        struct launch launch = empty[i];
        launch.wait_count = 1;
        launch.waits = &store;
        launch.event = new_event();
        OK(try_launch(fixture.queue, add, &launch));
        OK(urEventWait(1, launch.event));
        assert_int_equal(event_status(store), UR_EVENT_STATUS_COMPLETE);
        SAME_BYTES(download(words, 2 * WORD), ((uint32_t[]){5, 0}), 2 * WORD);
    }
}

TEST(atomics_lose_no_update) {
    enum {
        ITEMS = 20000
    };
    uint32_t *cells = new_words(8);
    uint32_t *tickets = new_words(ITEMS);
    uint32_t *sum = new_words(1);
    run(KERNEL("atomics", POINTER(cells), POINTER(tickets), POINTER(sum)), ITEMS, 0);
    uint32_t *found = download(cells, 8 * WORD);
    DATA_IS(found[0], ITEMS);
    WORDS_ARE(download(tickets, ITEMS * WORD), ITEMS, 1, 0);
    DATA_IS(found[1], 0x80000000U - 5 + ITEMS - 1);
    DATA_IS((int32_t)found[2], 5 - (ITEMS - 1));
    DATA_IS(found[3] + found[4], ITEMS / 2 * (ITEMS + 1));
    CHECK_DATA(found[5] >= 1 && found[5] <= ITEMS, "cell 5 holds %u", found[5]);
    DATA_IS(found[6], 1);
    DATA_IS(found[7], 9);
    CHECK_DATA(*(float *)download(sum, WORD) == ITEMS * 0.5F, "the sum of floats is wrong");
}

TEST(atomics_of_64_bits) {
    REQUIRE(ATOMIC_64);
    const uint64_t expected[] = {5000 * 0x100000001, 4999ULL << 33, -(4999ULL << 33)};
    uint32_t *cells = new_words(6);
    run(KERNEL("wide_atomics", POINTER(cells)), 5000, 0);
    SAME_BYTES(download(cells, sizeof expected), expected, sizeof expected);
}

TEST(maths_functions) {
    const float inputs[] = {2, 1, 10, 0.5F, 1.5F, 3, 2.75F, 4};
    const float expected[] = {1.4142136F, 2.7182818F, 2.3025851F, 0.4794255F, 3.375F, 3, 2, 9};
    void *values = new_usm(UR_USM_TYPE_DEVICE, inputs, sizeof inputs);
    run(KERNEL("maths", POINTER(values)), 1, 0);
    const float *found = download(values, sizeof inputs);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        CHECK_DATA(fabsf(found[i] - expected[i]) < 1e-4F, "result %zu is %g, not %g", i, found[i],
                   expected[i]);
    }
}

TEST(kernel_follows_pointers_stored_in_memory) {
    struct node {
        void *next;
        uint64_t value;
    } node = {NULL, 0};
    uint32_t *total = new_words(1);
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "sum_list");
    const ur_bool_t yes = true;
    OK(urKernelSetExecInfo(kernel, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS, sizeof yes, NULL,
                           &yes));
    // The second round's nodes did not exist at the first launch, and some are too large to share
    // a slab. Each launch zeroes the values that it has summed.
    uint32_t expected = 0;
    for (int round = 0; round < 2; round++) {
        FOR_EACH_USM(type) {
            for (size_t size = sizeof node; size <= 4 * MIB; size *= 64) {
                node.value = 1 + random_below(1000);
                expected += node.value;
                void *memory = new_usm(type, NULL, size);
                upload(memory, &node, sizeof node);
                node.next = memory;
            }
        }
        run(SET_ARGUMENTS(kernel, POINTER(node.next), POINTER(total)), 1, 0);
        DATA_IS(download_word(total), expected);
    }
}

// A runtime may keep what it worked out for a kernel's last launch.
TEST(repeats_follow_each_change_of_size_and_argument) {
    static const size_t counts[] = {64, 64, 64, 128, 128, 32, 32, 128};
    uint32_t *areas[] = {new_words(128), new_words(128)};
    uint32_t expected[2][128] = {0};
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
        run(SET_ARGUMENTS(kernel, POINTER(areas[i % 2]), U32(1U << i)), counts[i], i < 6 ? 32 : 0);
        for (size_t item = 0; item < counts[i]; item++) {
            expected[i % 2][item] += 1U << i;
        }
    }
    ur_mem_handle_t buffer = new_buffer((uint32_t[128]){0}, 128 * WORD);
    run(SET_ARGUMENTS(kernel, BUFFER(buffer), U32(5)), 128, 0);
    WORDS_ARE((uint32_t *)read_buffer(buffer, 128 * WORD), 128, 5, 0);
    for (int area = 0; area < 2; area++) {
        SAME_BYTES(download(areas[area], 128 * WORD), expected[area], 128 * WORD);
    }
}
