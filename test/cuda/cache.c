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
