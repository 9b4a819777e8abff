// USM, and the slabs of SVM behind it.
#include "test/opencl/fixture.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>

#define MIB ((size_t)1 << 20)

static void release(void *pointer) {
    assert_success(urUSMFree(fixture.context, pointer));
}

static void require_svm(void) {
    if (!fixture.uses_svm) {
        skip();
    }
}

static void only_fine_grain_memory_is_offered_to_the_host(void **state) {
    (void)state;
    ur_device_usm_access_capability_flags_t shared = 0;
    assert_success(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT,
                                   sizeof(shared), &shared, NULL));
    assert_int_equal(shared == 0, watch.in_order_only);
    void *word = NULL;
    ur_result_t result = urUSMSharedAlloc(fixture.context, fixture.device, NULL, NULL, 4, &word);
    assert_int_equal(result == UR_RESULT_SUCCESS, shared != 0);
    if (shared) {
        *(uint32_t *)word = 5;
        ur_kernel_handle_t adder = make_adder(word, 2);
        assert_success(launch_one(fixture.queue, adder, NULL));
        assert_success(urQueueFinish(fixture.queue));
        assert_int_equal(*(uint32_t *)word, 7);
        assert_success(urKernelRelease(adder));
        release(word);
    }
}

static void a_kernel_follows_a_pointer_into_memory_made_since_it_last_ran(void **state) {
    (void)state;
    void *holder = allocate(sizeof(void *));
    ur_kernel_handle_t follow = make_kernel(fixture.program, "follow");
    assert_success(urKernelSetArgPointer(follow, 0, NULL, holder));
    for (size_t size = 4; size <= 16 * MIB; size *= 2048) {
        void *target = allocate(size);
        assert_success(urEnqueueUSMMemcpy(fixture.queue, true, holder, &target, sizeof(target), 0,
                                          NULL, NULL));
        assert_success(launch_one(fixture.queue, follow, NULL));
        assert_int_equal(read_word(target), 7);
        assert_true(!fixture.uses_svm || watch_is_listed(target));
        release(target);
    }
    assert_success(urKernelRelease(follow));
    release(holder);
}

static void many_blocks_make_a_short_list_that_rarely_changes(void **state) {
    (void)state;
    require_svm();
    if (watch.in_order_only) {
        skip();
    }
    uint32_t *word = allocate(4);
    ur_kernel_handle_t adder = make_adder(word, 1);
    void *blocks[500];
    watch.lists_set = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        assert_success(
            urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, 100000, &blocks[i]));
        assert_success(launch_one(fixture.queue, adder, NULL));
    }
    assert_int_equal(read_word(word), COUNT_OF(blocks));
    assert_in_range(watch.lists_set, 2, 6);
    assert_in_range(watch.list_length, 2, 7);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        release(blocks[i]);
    }
    watch.stale_lists = 0;
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_success(urQueueFinish(fixture.queue));
    assert_int_equal(watch.stale_lists, 0);
    assert_success(urKernelRelease(adder));
    release(word);
    assert_in_range(watch.svm_bytes, 0, 4096);
}

// Queues use different blocks at once, and coarse-grain SVM is coherent only as a whole.
static void only_fine_grain_blocks_share_an_allocation(void **state) {
    (void)state;
    require_svm();
    void *first = allocate(4);
    void *second = allocate(4);
    assert_int_equal(watch_share_allocation(first, second), !watch.in_order_only);
    release(first);
    release(second);
}

static void blocks_stay_apart_as_they_come_and_go(void **state) {
    (void)state;
    struct {
        char *pointer;
        size_t size;
    } blocks[64] = {0};
    unsigned seed = 1;
    for (int round = 0; round < 4000; round++) {
        size_t i = (size_t)rand_r(&seed) % COUNT_OF(blocks);
        if (blocks[i].pointer) {
            release(blocks[i].pointer);
        }
        blocks[i].size = 1 + (size_t)rand_r(&seed) % 200000;
        assert_success(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, blocks[i].size,
                                        (void **)&blocks[i].pointer));
        for (size_t k = 0; k < COUNT_OF(blocks); k++) {
            assert_true(k == i || !blocks[k].pointer ||
                        blocks[k].pointer + blocks[k].size <= blocks[i].pointer ||
                        blocks[i].pointer + blocks[i].size <= blocks[k].pointer);
        }
        // Without reuse, and the joining of neighbours, this would grow without end.
        assert_in_range(watch.svm_bytes, 0, 33 * MIB);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        release(blocks[i].pointer);
    }
}

static void *release_on_thread(void *pointer) {
    release(pointer);
    return NULL;
}

// With no cache, a free waits for the first kernel. The second is told of the slab meanwhile.
static void a_slab_outlives_the_kernels_that_were_told_of_it(void **state) {
    (void)state;
    require_svm();
    uint32_t *word = allocate(4);
    void *large = allocate(32 * MIB);
    ur_kernel_handle_t adder = make_adder(word, 1);
    void *first_gate = watch_close_gate();
    assert_success(launch_one(fixture.queue, adder, NULL));

    pthread_t thread;
    watch.waits = 0;
    assert_int_equal(pthread_create(&thread, NULL, release_on_thread, large), 0);
    while (watch.waits == 0) {
        sched_yield();
    }
    void *second_gate = watch_close_gate();
    assert_success(launch_one(fixture.queue, adder, NULL));
    watch_open_gate(first_gate);
    pthread_join(thread, NULL);
    bool is_held = watch_is_listed(large);
    watch_open_gate(second_gate);
    assert_true(is_held);

    assert_success(urQueueFinish(fixture.queue));
    assert_in_range(watch.svm_bytes, 0, 16 * MIB);
    assert_success(urKernelRelease(adder));
    release(word);
}

static void a_small_device_can_be_filled_and_used_again(void **state) {
    (void)state;
    require_svm();
    watch.svm_limit = 64 * MIB;
    void *blocks[70];
    size_t count = 0;
    ur_result_t result = UR_RESULT_SUCCESS;
    while (result == UR_RESULT_SUCCESS && count < COUNT_OF(blocks)) {
        result = urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, MIB, &blocks[count]);
        count += result == UR_RESULT_SUCCESS;
    }
    assert_int_equal(result, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_in_range(count, 60, 64);
    while (count > 0) {
        release(blocks[--count]);
    }
    release(allocate(60 * MIB));
    watch.svm_limit = 0;
}

static void a_pointer_that_is_not_followed_may_be_anything(void **state) {
    (void)state;
    uint32_t *words = allocate(4096);
    char *freed = allocate(16 * MIB);
    release(freed);
    char foreign[4] = {0};
    const void *pointers[] = {foreign, freed, words + 3, words + 1024, (void *)16};
    uint32_t launches = 0;
    for (enum refusal refusal = REFUSE_NOTHING; refusal <= REFUSE_AT_LAUNCH; refusal++) {
        watch.foreign_pointers = watch.in_order_only ? refusal : REFUSE_NOTHING;
        ur_kernel_handle_t adder = make_adder(words + 1, 1);
        for (size_t i = 0; i < COUNT_OF(pointers); i++, launches++) {
            assert_success(urKernelSetArgPointer(adder, 2, NULL, pointers[i]));
            assert_success(launch_one(fixture.queue, adder, NULL));
        }
        assert_success(urKernelRelease(adder));
    }
    watch.foreign_pointers = REFUSE_NOTHING;
    assert_int_equal(read_word(words + 1), launches);
    release(words);
}

static void count_message(ur_logger_level_t level, const char *message, void *count) {
    (void)level;
    *(int *)count += strstr(message, "gets null") != NULL;
}

static void only_what_is_no_allocation_becomes_null_and_that_is_logged(void **state) {
    (void)state;
    require_svm();
    static int messages;
    assert_success(urAdapterSetLoggerCallback(fixture.adapter, count_message, &messages,
                                              UR_LOGGER_LEVEL_INFO));
    uint32_t *words = allocate(8);
    ur_kernel_handle_t adder = make_adder(words, 1);
    assert_success(launch_one(fixture.queue, adder, NULL));

    assert_success(urKernelSetArgPointer(adder, 2, NULL, words + 1));
    watch.next_pointer_error = CL_INVALID_ARG_VALUE;
    assert_int_equal(launch_one(fixture.queue, adder, NULL), UR_RESULT_ERROR_INVALID_KERNEL_ARGS);
    assert_non_null(strstr(last_error(), "argument 2"));
    assert_int_equal(messages, 0);

    assert_success(urKernelSetArgPointer(adder, 2, NULL, &messages));
    watch.next_pointer_error = CL_INVALID_ARG_VALUE;
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_int_equal(messages, 1);
    assert_int_equal(read_word(words), 2);
    assert_success(urAdapterSetLoggerCallbackLevel(fixture.adapter, UR_LOGGER_LEVEL_QUIET));
    assert_success(urKernelRelease(adder));
    release(words);
}

int run_memory_tests(void) {
    const struct CMUnitTest memory[] = {
        cmocka_unit_test(only_fine_grain_memory_is_offered_to_the_host),
        cmocka_unit_test(a_kernel_follows_a_pointer_into_memory_made_since_it_last_ran),
        cmocka_unit_test(many_blocks_make_a_short_list_that_rarely_changes),
        cmocka_unit_test(only_fine_grain_blocks_share_an_allocation),
        cmocka_unit_test(blocks_stay_apart_as_they_come_and_go),
        cmocka_unit_test(a_slab_outlives_the_kernels_that_were_told_of_it),
        cmocka_unit_test(a_small_device_can_be_filled_and_used_again),
        cmocka_unit_test(a_pointer_that_is_not_followed_may_be_anything),
        cmocka_unit_test(only_what_is_no_allocation_becomes_null_and_that_is_logged),
    };
    return cmocka_run_group_tests(memory, NULL, NULL);
}
