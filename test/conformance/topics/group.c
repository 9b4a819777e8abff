// Work groups: barriers and local memory.
#include "test/conformance/fixture/fixture.h"

#include <stdio.h>

static uint32_t *new_counted_words(size_t count) {
    uint32_t *words = new_words(count);
    run(KERNEL("count_from", POINTER(words), U32(0)), count, 0);
    return words;
}

TEST(barrier_shares_fixed_local_memory) {
    static const size_t sizes[] = {1, 2, 33, 256};
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "reverse_groups");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = group_size_up_to(kernel, sizes[i]);
        describe_case("groups of %zu", size);
        uint32_t *words = new_counted_words(40 * size);
        run(SET_ARGUMENTS(kernel, POINTER(words)), 40 * size, size);
        uint32_t *found = download(words, 40 * size * WORD);
        for (size_t group = 0; group < 40; group++) {
            WORDS_ARE(found + group * size, size, (group + 1) * size - 1, UINT32_MAX);
        }
    }
}

YOKE_TEST(kernels_with_barriers_take_groups_of_256) {
    assert_int_equal(group_size_up_to(new_kernel(suite_program(), "sum_groups"), 256), 256);
}

TEST(barriers_in_a_loop_reduce_dynamic_local_memory) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "sum_groups");
    for (size_t size = 1; size <= group_size_up_to(kernel, 256); size *= 4) {
        describe_case("groups of %zu", size);
        uint32_t *sums = new_words(25);
        uint32_t *data = new_counted_words(25 * size);
        run(SET_ARGUMENTS(kernel, POINTER(sums), LOCAL(size * WORD), POINTER(data)), 25 * size,
            size);
        WORDS_ARE(download(sums, 25 * WORD), 25, size * (size - 1) / 2, size * size);
    }
}

TEST(atomics_on_local_memory) {
    uint32_t *out = new_words(10 * 64);
    run(KERNEL("local_atomics", POINTER(out)), 10 * 64, 64);
    WORDS_ARE(download(out, 10 * 64 * WORD), 10 * 64, 64 * 65 / 2, 0);
}

static void check_layout(ur_kernel_handle_t kernel, const uint32_t sizes[4]) {
    describe_case("sizes %u, %u, %u and %u", sizes[0], sizes[1], sizes[2], sizes[3]);
    uint32_t *out = new_words(9);
    void *sizes_on_device = new_usm(UR_USM_TYPE_DEVICE, sizes, 4 * WORD);
    run(SET_ARGUMENTS(kernel, POINTER(out), POINTER(sizes_on_device), LOCAL(sizes[0]),
                      LOCAL(sizes[1]), LOCAL(sizes[2]), LOCAL(sizes[3])),
        2, 2);
    uint32_t *found = download(out, 9 * WORD);
    CHECK_DATA(found[4] == 5, "a local argument overlaps the fixed local memory");
    for (int i = 0; i < 4; i++) {
        CHECK_DATA(found[i] == sizes[i], "area %d keeps %u bytes", i, found[i]);
        // The widest type, up to 16 bytes, that the area could be an array of.
        size_t alignment = size_min(sizes[i] & -sizes[i], 16);
        CHECK_DATA(!alignment || found[5 + i] % alignment == 0, "area %d lies at 0x%x", i,
                   found[5 + i]);
    }
}

TEST(local_arguments_are_aligned_disjoint_and_laid_out_afresh) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "local_layout");
    check_layout(kernel, (uint32_t[]){4, 1, 96, 1});
    check_layout(kernel, (uint32_t[]){1000, 3, 8, 2048});
    check_layout(kernel, (uint32_t[]){1, 24, 7, 16});
}

YOKE_TEST(local_argument_may_be_empty) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "local_layout");
    check_layout(kernel, (uint32_t[]){4, 0, 96, 1});
    check_layout(kernel, (uint32_t[]){0, 64, 0, 8});
}

static ur_result_t use_local_memory(uint32_t *intact, size_t size) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "use_local_memory");
    OK(try_set_argument(kernel, 0, POINTER(intact)));
    OK(try_set_argument(kernel, 2, U32(size / WORD)));
    ur_result_t result = try_set_argument(kernel, 1, LOCAL(size));
    return result ? result : LAUNCH(fixture.queue, kernel, .global = {3 * 32}, .local = {32});
}

TEST(local_memory_up_to_the_limit_needs_no_setting) {
    size_t limit = DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE);
    // A driver may keep a little for itself.
    const size_t sizes[] = {KIB, size_min(100 * KIB, limit - KIB), limit - KIB, 2 * KIB};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        describe_case("%zu of %zu bytes", sizes[i], limit);
        uint32_t *intact = new_words(1);
        OK(use_local_memory(intact, sizes[i]));
        DATA_IS(download_word(intact), 3 * (sizes[i] / WORD));
    }
}

YOKE_TEST(local_memory_past_the_limit_is_refused_with_both_sizes) {
    size_t limit = DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE);
    uint32_t *intact = new_words(1);
    REFUSED(OUT_OF_RESOURCES, use_local_memory(intact, limit + 4096));
    char number[32];
    snprintf(number, sizeof number, "%zu", limit);
    CONTAINS(last_error(), number);
    snprintf(number, sizeof number, "%zu", limit + 4096);
    CONTAINS(last_error(), number);
    REFUSED_EITHER(OUT_OF_RESOURCES, INVALID_KERNEL_ARGUMENT_SIZE,
                   use_local_memory(intact, SIZE_MAX - 2));
    DATA_IS(download_word(intact), 0);
}
