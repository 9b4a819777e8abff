// USM pools, stream-ordered and pitched allocation, and imported host memory.
#include "test/conformance/fixture/fixture.h"

#define BYTES(pool, name) QUERY(size_t, urUSMPoolGetInfo, pool, UR_USM_POOL_INFO_##name##_EXP)
#define POOL_OF(memory)                                                                            \
    QUERY(ur_usm_pool_handle_t, urUSMGetMemAllocInfo, fixture.context, memory,                     \
          UR_USM_ALLOC_INFO_POOL)

static ur_usm_pool_handle_t device_pool(ur_usm_pool_flags_t flags, size_t maximum_size) {
    REQUIRE(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP);
    ur_usm_pool_limits_desc_t limits = {UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC, NULL, maximum_size,
                                        0};
    ur_usm_pool_desc_t description = {UR_STRUCTURE_TYPE_USM_POOL_DESC, &limits, flags};
    ur_usm_pool_handle_t pool = NULL;
    OK(urUSMPoolCreateExp(fixture.context, fixture.device, &description, &pool));
    return pool;
}

static void *allocate_from(ur_usm_pool_handle_t pool, size_t size) {
    void *memory = NULL;
    OK(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, pool, size, &memory));
    return memory;
}

YOKE_TEST(counters_follow_allocation_and_trimming) {
    ur_usm_pool_handle_t pool = device_pool(0, 0);
    size_t threshold = 4 * MIB;
    OK(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP, &threshold,
                           sizeof threshold));
    void *first = allocate_from(pool, MIB);
    void *second = allocate_from(pool, MIB);
    assert_ptr_equal(POOL_OF(second), pool);
    OK(urUSMFree(fixture.context, first));
    assert_int_equal(BYTES(pool, USED_CURRENT), MIB);
    assert_int_equal(BYTES(pool, USED_HIGH), 2 * MIB);
    OK(urUSMFree(fixture.context, second));
    OK(urUSMPoolTrimToExp(fixture.context, fixture.device, pool, MIB));
    assert_in_range(BYTES(pool, RESERVED_CURRENT), 0, MIB);
    OK(urUSMPoolTrimToExp(fixture.context, fixture.device, pool, 0));
    assert_int_equal(BYTES(pool, RESERVED_CURRENT), 0);
    assert_int_equal(BYTES(pool, RESERVED_HIGH), 2 * MIB);
    size_t answer = 0;
    OK(urUSMPoolGetInfoExp(pool, UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP, &answer, NULL));
    assert_int_equal(answer, threshold);
    OK(urUSMPoolRetain(pool));
    assert_int_equal(QUERY(uint32_t, urUSMPoolGetInfo, pool, UR_USM_POOL_INFO_REFERENCE_COUNT), 2);
    OK(urUSMPoolRelease(pool));
    OK(urUSMPoolDestroyExp(fixture.context, fixture.device, pool));
}

YOKE_TEST(the_maximum_size_holds) {
    ur_usm_pool_handle_t pool = device_pool(0, 3 * MIB);
    void *memory = allocate_from(pool, 2 * MIB);
    REFUSED(OUT_OF_DEVICE_MEMORY, urUSMDeviceAlloc(fixture.context, fixture.device, NULL, pool,
                                                   2 * MIB, kept_slot(KIND_USM)));
    OK(urUSMFree(fixture.context, memory));
    OK(urUSMFree(fixture.context, allocate_from(pool, 3 * MIB)));
    assert_int_equal(BYTES(pool, RESERVED_HIGH), 3 * MIB);
    OK(urUSMPoolDestroyExp(fixture.context, fixture.device, pool));
}

YOKE_TEST(new_blocks_are_zeroed_and_outlive_their_pool) {
    const size_t size = 300 * KIB + 3;
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_DEVICE, random_bytes(size), size))));
    ur_usm_pool_handle_t pool = device_pool(UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK, 0);
    void *memory = allocate_from(pool, size);
    OK(urUSMPoolRelease(pool));
    SAME_BYTES(download(memory, size), scratch(size), size);
    OK(urUSMFree(fixture.context, memory));
}

YOKE_TEST(the_device_pool_serves_ordered_allocations) {
    ur_usm_pool_handle_t pool = device_pool(0, 0);
    ur_usm_pool_handle_t initial = NULL;
    ur_usm_pool_handle_t current = NULL;
    OK(urUSMPoolGetDefaultDevicePoolExp(fixture.context, fixture.device, &initial));
    REFUSED(INVALID_VALUE, urUSMPoolDestroyExp(fixture.context, fixture.device, initial));
    OK(urUSMPoolSetDevicePoolExp(fixture.context, fixture.device, pool));
    void *memory = NULL;
    OK(urEnqueueUSMDeviceAllocExp(fixture.queue, NULL, 100, NULL, 0, NULL, &memory, NULL));
    assert_ptr_equal(POOL_OF(memory), pool);
    OK(urEnqueueUSMFreeExp(fixture.queue, NULL, memory, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMFreeExp(fixture.queue, NULL, memory, NO_EVENTS));
    OK(urUSMPoolDestroyExp(fixture.context, fixture.device, pool));
    OK(urUSMPoolGetDevicePoolExp(fixture.context, fixture.device, &current));
    assert_ptr_equal(current, initial);
}

// Each round's block is freed while its work is pending, and two queues compete for the blocks.
TEST(ordered_frees_do_not_disturb_pending_work) {
    REQUIRE(ASYNC_USM_ALLOCATIONS_SUPPORT_EXP);
    static __typeof__(urEnqueueUSMDeviceAllocExp) *const allocators[] = {
        [UR_USM_TYPE_HOST] = urEnqueueUSMHostAllocExp,
        [UR_USM_TYPE_DEVICE] = urEnqueueUSMDeviceAllocExp,
        [UR_USM_TYPE_SHARED] = urEnqueueUSMSharedAllocExp,
    };
    ur_queue_handle_t queues[] = {fixture.queue, new_queue(IN_ORDER), new_queue(OUT_OF_ORDER)};
    FOR_EACH_USM(type) {
        uint32_t *results = new_words(12);
        for (uint32_t round = 0; round < 12; round++) {
            ur_queue_handle_t queue = queues[round / 2 % COUNT_OF(queues)];
            void *word = NULL;
            ur_event_handle_t *allocated = new_event();
            OK(allocators[type](queue, NULL, WORD, NULL, 0, NULL, &word, allocated));
            OK(urEnqueueEventsWaitWithBarrier(queue, 1, allocated, NULL));
            ur_event_handle_t stored = store_slowly(queue, POINTER(word), round + 1);
            ur_event_handle_t *copied = new_event();
            OK(urEnqueueUSMMemcpy(queue, false, results + round, word, WORD, 1, &stored, copied));
            OK(urEnqueueUSMFreeExp(queue, NULL, word, 1, copied, NULL));
        }
        for (size_t i = 0; i < COUNT_OF(queues); i++) {
            OK(urQueueFinish(queues[i]));
        }
        WORDS_ARE(download(results, 12 * WORD), 12, 1, 1);
    }
}

YOKE_TEST(pitched_rows_are_aligned_and_hold_data) {
    const size_t width = 700;
    const size_t height = 5;
    void **memory = kept_slot(KIND_USM);
    size_t pitch = 0;
    REFUSED(INVALID_USM_SIZE, urUSMPitchedAllocExp(fixture.context, fixture.device, NULL, NULL,
                                                   SIZE_MAX - 1, 2, 1, memory, &pitch));
    OK(urUSMPitchedAllocExp(fixture.context, fixture.device, NULL, NULL, width, height, WORD,
                            memory, &pitch));
    size_t alignment = DEVICE_INFO(uint32_t, IMAGE_PITCH_ALIGN_EXP);
    assert_true(pitch >= width && pitch % (alignment ? alignment : 512) == 0);
    assert_int_equal((uintptr_t)*memory % 512, 0);
    uint8_t *rows = random_bytes(width * height);
    OK(urEnqueueUSMMemcpy2D(fixture.queue, true, *memory, pitch, rows, width, width, height,
                            NO_EVENTS));
    SAME_BYTES(download((char *)*memory + 4 * pitch, width), rows + 4 * width, width);
}

YOKE_TEST(imported_memory_takes_copies_and_fills) {
    const size_t size = 256 * KIB;
    uint8_t *expected = random_bytes(size);
    uint8_t *imported = copy_of(expected, size);
    OK(urUSMImportExp(fixture.context, imported, size));
    REFUSED(INVALID_VALUE, urUSMImportExp(fixture.context, imported + 8, 8));
    void *memory = new_usm(UR_USM_TYPE_DEVICE, imported, size);
    OK(urEnqueueUSMFill(fixture.queue, imported, 1, "", size, NO_EVENTS));
    OK(urEnqueueUSMMemcpy(fixture.queue, true, imported, memory, size / 2, NO_EVENTS));
    OK(urUSMReleaseExp(fixture.context, imported));
    REFUSED(INVALID_VALUE, urUSMReleaseExp(fixture.context, imported));
    memset(expected + size / 2, 0, size / 2);
    SAME_BYTES(imported, expected, size);
}
