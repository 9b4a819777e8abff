// The memory cache, as the driver sees it.
#include "test/cuda/harness.h"

static size_t driver_bytes(void) {
    size_t available = 0;
    size_t total = 0;
    assert_int_equal(cuda.cuMemGetInfo_v2(&available, &total), CUDA_SUCCESS);
    return total - available;
}

static void *allocate(ur_usm_pool_handle_t pool, size_t size) {
    void *memory = NULL;
    OK(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, pool, size, &memory));
    return memory;
}

static ur_usm_pool_handle_t start_with_bound(const char *bound) {
    assert_int_equal(setenv("YOKE_MEMORY_CACHE", bound, 1), 0);
    start();
    ur_usm_pool_handle_t pool = NULL;
    OK(urUSMPoolGetDefaultDevicePoolExp(fixture.context, fixture.device, &pool));
    return pool;
}

TEST(a_million_allocations_stay_within_the_bound) {
    ur_usm_pool_handle_t pool = start_with_bound("8MiB");
    static void *blocks[2048];
    static size_t sizes[2048];
    size_t live = 0;
    size_t peak = 0;
    for (size_t i = 0; i < 1000000; i++) {
        size_t slot = random_below(COUNT_OF(blocks));
        if (blocks[slot]) {
            OK(urUSMFree(fixture.context, blocks[slot]));
        }
        // The sizes drift, so that what was cached earlier stops being of use.
        size_t scale = (size_t)4096 << (i / 50000 % 7);
        live -= sizes[slot];
        sizes[slot] = scale + random_below(scale);
        blocks[slot] = allocate(NULL, sizes[slot]);
        live += sizes[slot];
        peak = size_max(peak, live);
        if (i % 16 == 0) {
            assert_in_range(driver_bytes(), live, live + live / 4 + 8 * MIB);
        }
    }
    assert_int_equal(QUERY(size_t, urUSMPoolGetInfo, pool, UR_USM_POOL_INFO_USED_HIGH_EXP), peak);
    assert_in_range(QUERY(size_t, urUSMPoolGetInfo, pool, UR_USM_POOL_INFO_RESERVED_HIGH_EXP), peak,
                    peak + peak / 4 + 8 * MIB);
    for (size_t slot = 0; slot < COUNT_OF(blocks); slot++) {
        OK(urUSMFree(fixture.context, blocks[slot]));
    }
}

TEST(a_threshold_outweighs_the_bound_until_a_trim) {
    ur_usm_pool_handle_t pool = start_with_bound("1MiB");
    OK(urUSMFree(fixture.context, allocate(pool, 8 * MIB)));
    assert_int_equal(driver_bytes(), 0);
    size_t threshold = 8 * MIB;
    OK(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP, &threshold,
                           sizeof threshold));
    OK(urUSMFree(fixture.context, allocate(pool, 8 * MIB)));
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_HOST, NULL, KIB))));
    assert_int_equal(driver_bytes(), 8 * MIB);
    assert_int_equal(census().allocations, 2);
    OK(urUSMPoolTrimToExp(fixture.context, fixture.device, pool, 0));
    assert_int_equal(census().allocations, 0);
}

TEST(only_its_own_queue_reuses_a_block_in_flight) {
    start_with_bound("64MiB");
    ur_queue_handle_t other = new_queue(IN_ORDER);
    void *first = NULL;
    void *again = NULL;
    OK(urEnqueueUSMDeviceAllocExp(fixture.queue, NULL, MIB, NULL, 0, NULL, &first, NULL));
    control->pause(true);
    for (int round = 0; round < 3; round++) {
        OK(urEnqueueUSMFill(fixture.queue, first, 1, "", MIB, NO_EVENTS));
        OK(urEnqueueUSMFreeExp(fixture.queue, NULL, first, NO_EVENTS));
        void **elsewhere = kept_slot(KIND_USM);
        OK(urEnqueueUSMDeviceAllocExp(other, NULL, MIB, NULL, 0, NULL, elsewhere, NULL));
        assert_ptr_not_equal(*elsewhere, first);
        OK(urEnqueueUSMDeviceAllocExp(fixture.queue, NULL, MIB, NULL, 0, NULL, &again, NULL));
        assert_ptr_equal(again, first);
    }
    OK(urUSMFree(fixture.context, first));
    assert_ptr_not_equal(new_usm(UR_USM_TYPE_DEVICE, NULL, MIB), first);
    control->pause(false);
    OK(urQueueFinish(fixture.queue));
    assert_ptr_equal(new_usm(UR_USM_TYPE_DEVICE, NULL, MIB), first);
}

static void cache_blocks(size_t count, size_t size) {
    void **blocks = scratch(count * sizeof *blocks);
    for (size_t i = 0; i < count; i++) {
        blocks[i] = allocate(NULL, size);
    }
    for (size_t i = 0; i < count; i++) {
        OK(urUSMFree(fixture.context, blocks[i]));
    }
}

TEST(the_bound_counts_what_blocks_take_on_the_device) {
    start_with_bound("16MiB");
    cache_blocks(30, MIB + 4 * KIB);
    assert_in_range(driver_bytes(), 12 * MIB, 16 * MIB);
}

TEST(the_bound_counts_records_on_the_host) {
    start_with_bound("1MiB");
    cache_blocks(5000, 64);
    assert_in_range(driver_bytes() + census().allocations * KIB, MIB / 2, MIB);
}

static ur_usm_pool_handle_t start_with_aging(const char *seconds) {
    assert_int_equal(setenv("YOKE_MEMORY_CACHE_SECONDS", seconds, 1), 0);
    return start_with_bound("1GiB");
}

TEST(idle_blocks_leave_and_busy_ones_stay) {
    start_with_aging("1");
    cache_blocks(3, 8 * MIB);
    cache_blocks(1, 2 * MIB);
    uint64_t allocations = control->calls("cuMemAlloc");
    assert_int_equal(driver_bytes(), 26 * MIB);
    assert_true(EVENTUALLY((cache_blocks(1, 2 * MIB), driver_bytes() == 2 * MIB)));
    assert_int_equal(control->calls("cuMemAlloc"), allocations);
}

TEST(a_block_freed_under_work_leaves_with_no_further_call) {
    start_with_aging("1");
    void *memory = allocate(NULL, 8 * MIB);
    control->pause(true);
    OK(urEnqueueUSMFill(fixture.queue, memory, 1, "", WORD, NO_EVENTS));
    OK(urUSMFree(fixture.context, memory));
    control->pause(false);
    assert_true(EVENTUALLY(driver_bytes() == 0));
}

// The driver's free would stop every thread's launches until that work has ended.
TEST(on_a_busy_device_old_blocks_leave_at_the_next_wait) {
    start_with_aging("1");
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, NULL, WORD);
    cache_blocks(1, 8 * MIB);
    control->pause(true);
    OK(urEnqueueUSMFill(fixture.queue, word, 1, "", WORD, NO_EVENTS));
    // The thread asks about the work only once the block is old.
    assert_true(EVENTUALLY(control->calls("cuEventQuery") > 1));
    assert_int_equal(control->calls("cuMemFree"), 0);
    control->pause(false);
    OK(urQueueFinish(fixture.queue));
    assert_true(control->calls("cuMemFree") > 0 || EVENTUALLY(driver_bytes() == 0));
}

TEST(a_low_device_takes_blocks_that_a_threshold_keeps) {
    CONFIGURE(MEMORY_MIB, 64);
    ur_usm_pool_handle_t pool = start_with_aging("1");
    size_t threshold = 32 * MIB;
    OK(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP, &threshold,
                           sizeof threshold));
    cache_blocks(1, 32 * MIB);
    assert_true(EVENTUALLY(control->calls("cuMemGetInfo") > 10));
    assert_int_equal(census().device_bytes[0], 32 * MIB);
    // As another process would.
    CUdeviceptr foreign = 0;
    assert_int_equal(cuda.cuMemAlloc_v2(&foreign, 30 * MIB), CUDA_SUCCESS);
    assert_true(EVENTUALLY(census().device_bytes[0] == 30 * MIB));
    assert_int_equal(cuda.cuMemFree_v2(foreign), CUDA_SUCCESS);
}

TEST(a_neighbour_that_comes_gets_the_cached_memory) {
    start_with_aging("1");
    cache_blocks(3, 8 * MIB);
    become_neighbour();
    assert_true(EVENTUALLY(driver_bytes() == 0));
}

TEST(a_launch_can_have_cached_memory) {
    start_with_bound("1GiB");
    uint32_t *word = new_words(1);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(word), U32(1));
    cache_blocks(1, 64 * MIB);
    control->plan_failure(
        &(struct simulator_failure){.prefix = "cuLaunch", .result = CUDA_ERROR_OUT_OF_MEMORY});
    OK(LAUNCH(fixture.queue, kernel, .global = {1}));
    assert_in_range(driver_bytes(), 0, MIB);
    assert_int_equal(download_word(word), 1);
}

TEST(idle_queues_still_hold_memory_once_they_have_work) {
    start_with_bound("1GiB");
    ur_queue_handle_t queues[4];
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = new_queue(IN_ORDER);
    }
    for (size_t round = 0; round < 2 * COUNT_OF(queues); round++) {
        ur_queue_handle_t queue = queues[round % COUNT_OF(queues)];
        cache_blocks(1, KIB);
        void *memory = allocate(NULL, KIB);
        control->pause(true);
        OK(urEnqueueUSMFill(queue, memory, 1, "", WORD, NO_EVENTS));
        OK(urUSMFree(fixture.context, memory));
        bool is_reused = new_usm(UR_USM_TYPE_DEVICE, NULL, KIB) == memory;
        control->pause(false);
        OK(urQueueFinish(queue));
        assert_false(is_reused);
    }
}
