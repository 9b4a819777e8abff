// Cooperative launch and the occupancy query.
#include "test/conformance/fixture/fixture.h"

enum {
    ROUNDS = 3
};

static bool is_claimed(void) {
    return DEVICE_INFO(uint32_t, KERNEL_LAUNCH_CAPABILITIES) &
           UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE;
}

static ur_kernel_handle_t new_grid_kernel(void) {
    if (!is_claimed()) {
        unsupported("the device has no cooperative launch");
    }
    return new_kernel(suite_program(), "pass_round");
}

static size_t resident_groups(ur_kernel_handle_t kernel, size_t group_size, size_t local_bytes) {
    uint32_t count = UINT32_MAX;
    OK(urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, &group_size, local_bytes,
                                               &count));
    return count;
}

// The barrier of a portable kernel needs memory that only Yoke's adapters supply.
static size_t launchable(size_t groups) {
    return fixture.is_yoke ? groups : size_min(groups, 1);
}

static void check_ring(const uint32_t *ring, size_t groups, size_t group_size) {
    size_t count = groups * group_size;
    const uint32_t *found = download(ring, count * WORD);
    for (size_t i = 0; i < count; i++) {
        size_t expected = (i + ROUNDS * group_size) % count + ROUNDS;
        CHECK_DATA(found[i] == expected, "item %zu holds %u, not %zu", i, found[i], expected);
    }
}

static void check_launch(ur_kernel_handle_t kernel, size_t groups, size_t size,
                         size_t local_bytes) {
    describe_case("%zu groups of %zu with %zu bytes", groups, size, local_bytes);
    uint32_t *ring = new_words(groups * size);
    SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(local_bytes), U32(ROUNDS));
    OK(LAUNCH(fixture.queue, kernel, .global = {groups * size}, .local = {size},
              .is_cooperative = true));
    check_ring(ring, groups, size);
}

TEST(capability_agrees_with_the_query_and_the_launch) {
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    const size_t one = 1;
    uint32_t count = 0;
    ur_result_t expected = is_claimed() ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
    check_result(
        HERE, "urKernelSuggestMaxCooperativeGroupCount",
        urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, &one, 0, &count),
        expected);
    assert_int_equal(count > 0, is_claimed());
    check_result(HERE, "a cooperative launch",
                 LAUNCH(fixture.queue, kernel, .global = {1}, .local = {1}, .is_cooperative = true),
                 expected);
}

TEST(all_resident_groups_pass_barriers_together) {
    static const size_t sizes[] = {1, 32, 100, 256};
    ur_kernel_handle_t kernel = new_grid_kernel();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = group_size_up_to(kernel, sizes[i]);
        size_t groups = launchable(resident_groups(kernel, size, WORD));
        assert_true(groups >= 1);
        check_launch(kernel, groups, size, WORD);
        check_launch(kernel, 1, size, WORD);
        check_launch(kernel, divide_up(groups, 2), size, WORD);
    }
}

TEST(count_is_for_the_whole_device_whatever_the_shape_of_a_group) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    size_t side = group_size_up_to(kernel, 256) == 256 ? 16 : 4;
    uint32_t count = 0;
    OK(urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 2, (size_t[]){side, side},
                                               WORD, &count));
    assert_int_equal(count, resident_groups(kernel, side * side, WORD));
    size_t groups = launchable(count);
    uint32_t *ring = new_words(groups * side * side);
    SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(WORD), U32(ROUNDS));
    OK(LAUNCH(fixture.queue, kernel, .dimensions = 2, .global = {side, side * groups},
              .local = {side, side}, .is_cooperative = true));
    check_ring(ring, groups, side * side);
}

TEST(count_never_rises_with_local_memory_and_always_launches) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    size_t limit = DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE);
    const size_t sizes[] = {WORD, limit / 16, limit / 4, limit / 2, limit - KIB, limit};
    size_t previous = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t groups = resident_groups(kernel, 32, sizes[i]);
        CHECK(groups <= previous, "%zu groups with %zu bytes, but %zu with fewer", groups, sizes[i],
              previous);
        if (groups) {
            check_launch(kernel, launchable(groups), 32, sizes[i]);
        }
        previous = groups;
    }
}

YOKE_TEST(count_is_zero_when_one_group_does_not_fit) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    assert_int_equal(resident_groups(kernel, 32, DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE) + 1), 0);
    assert_int_equal(resident_groups(kernel, 32, SIZE_MAX), 0);
    assert_int_equal(resident_groups(kernel, DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE) + 1, 0), 0);
}

TEST(query_leaves_the_arguments_alone) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    uint32_t *ring = new_words(32);
    SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(WORD), U32(ROUNDS));
    resident_groups(kernel, 64, DEVICE_INFO(uint64_t, LOCAL_MEM_SIZE) / 2);
    OK(LAUNCH(fixture.queue, kernel, .global = {32}, .local = {32}, .is_cooperative = true));
    check_ring(ring, 1, 32);
}

YOKE_TEST(one_group_too_many_is_refused) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    size_t groups = resident_groups(kernel, 256, WORD);
    size_t count = (groups + 1) * 256;
    uint32_t *ring = new_words(count);
    // With no rounds there is no barrier, so a runtime that lets this through does not hang.
    SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(WORD), U32(0));
    REFUSED(OUT_OF_RESOURCES, LAUNCH(fixture.queue, kernel, .global = {count}, .local = {256},
                                     .is_cooperative = true));
    WORDS_ARE(download(ring, count * WORD), count, 0, 0);
    check_launch(kernel, groups, 256, WORD);
}

YOKE_TEST(grid_kernel_of_several_groups_needs_the_property) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    uint32_t *ring = new_words(64);
    SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(WORD), U32(0));
    REFUSED(INVALID_OPERATION, LAUNCH(fixture.queue, kernel, .global = {64}, .local = {32}));
    run(SET_ARGUMENTS(kernel, POINTER(ring), LOCAL(WORD), U32(ROUNDS)), 32, 32);
    check_ring(ring, 1, 32);
}

YOKE_TEST(launches_on_several_queues_do_not_share_a_barrier) {
    ur_kernel_handle_t kernel = new_grid_kernel();
    size_t groups = size_min(resident_groups(kernel, 32, WORD), 8);
    ur_queue_handle_t queues[] = {new_queue(IN_ORDER), new_queue(OUT_OF_ORDER)};
    uint32_t *rings[12];
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        rings[i] = new_words(groups * 32);
    }
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        SET_ARGUMENTS(kernel, POINTER(rings[i]), LOCAL(WORD), U32(ROUNDS));
        OK(LAUNCH(queues[i % 2], kernel, .global = {groups * 32}, .local = {32},
                  .is_cooperative = true));
    }
    OK(urQueueFinish(queues[0]));
    OK(urQueueFinish(queues[1]));
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        check_ring(rings[i], groups, 32);
    }
}
