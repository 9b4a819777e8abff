// Allocating, querying and freeing unified shared memory.
#include "test/conformance/fixture/fixture.h"

#define ALLOCATION_INFO(type, pointer, name)                                                       \
    QUERY(type, urUSMGetMemAllocInfo, fixture.context, pointer, UR_USM_ALLOC_INFO_##name)

TEST(kernels_and_copies_reach_each_claimed_type) {
    FOR_EACH_USM(type) {
        uint32_t *words = new_usm(type, NULL, 1000 * WORD);
        run(KERNEL("count_from", POINTER(words), U32(type)), 1000, 0);
        WORDS_ARE(download(words, 1000 * WORD), 1000, type, 1);
    }
    check_runtime_works();
}

static void check_host_and_kernels_take_turns(uint32_t *words) {
    for (uint32_t i = 0; i < 3000; i++) {
        words[i] = i;
    }
    for (uint32_t turn = 1; turn <= 3; turn++) {
        run(KERNEL("add", POINTER(words), U32(10)), 3000, 0);
        OK(urQueueFinish(fixture.queue));
        WORDS_ARE(words, 3000, 11 * turn - 1, 1);
        for (uint32_t i = 0; i < 3000; i++) {
            words[i]++;
        }
    }
}

TEST(host_memory_is_shared_with_kernels) {
    check_host_and_kernels_take_turns(new_usm(UR_USM_TYPE_HOST, NULL, 3000 * WORD));
}

TEST(shared_memory_is_shared_with_kernels) {
    check_host_and_kernels_take_turns(new_usm(UR_USM_TYPE_SHARED, NULL, 3000 * WORD));
}

TEST(system_memory_is_shared_with_kernels_where_claimed) {
    if (!DEVICE_INFO(uint32_t, USM_SYSTEM_SHARED_SUPPORT)) {
        unsupported("kernels cannot reach memory from malloc");
    }
    check_host_and_kernels_take_turns(scratch(3000 * WORD));
}

TEST(unclaimed_types_are_refused) {
    if (has_usm(UR_USM_TYPE_HOST) && has_usm(UR_USM_TYPE_SHARED)) {
        unsupported("the device has every type of USM");
    }
    for (ur_usm_type_t type = UR_USM_TYPE_HOST; type <= UR_USM_TYPE_SHARED; type++) {
        void *memory = NULL;
        if (!has_usm(type)) {
            REFUSED_EITHER(UNSUPPORTED_FEATURE, INVALID_OPERATION,
                           try_allocate(type, NULL, 64, &memory));
        }
    }
}

static void check_alignments(uint32_t least, uint32_t most) {
    FOR_EACH_USM(type) {
        for (uint32_t alignment = least; alignment <= most; alignment *= 2) {
            describe_case("%s USM aligned to %u", usm_name(type), alignment);
            // libsycl leaves stype at 0.
            ur_usm_desc_t description = {.align = alignment};
            void *memory = NULL;
            OK(try_allocate(type, &description, 100, &memory));
            keep(KIND_USM, memory);
            CHECK((uintptr_t)memory % alignment == 0, "the address is %p", memory);
            CHECK(ALLOCATION_INFO(void *, memory, BASE_PTR) == memory, "the base is elsewhere");
            uint8_t *bytes = random_bytes(100);
            upload(memory, bytes, 100);
            SAME_BYTES(download(memory, 100), bytes, 100);
        }
    }
}

TEST(is_aligned_as_asked) {
    check_alignments(1, 64);
}

YOKE_TEST(is_aligned_up_to_2_mib) {
    check_alignments(128, 2 * MIB);
}

TEST(allocations_of_many_sizes_are_disjoint) {
    enum {
        COUNT = 60
    };
    FOR_EACH_USM(type) {
        void *blocks[COUNT];
        void *contents[COUNT];
        size_t sizes[COUNT];
        for (int i = 0; i < COUNT; i++) {
            sizes[i] = 1 + random_below((size_t)1 << (i % 18));
            contents[i] = random_bytes(sizes[i]);
            blocks[i] = new_usm(type, contents[i], sizes[i]);
            if (i % 3 == 2) {
                OK(urUSMFree(fixture.context, disown(blocks[i - 1])));
            }
        }
        for (int i = 0; i < COUNT; i++) {
            if (i % 3 != 1) {
                SAME_BYTES(download(blocks[i], sizes[i]), contents[i], sizes[i]);
            }
        }
    }
}

TEST(queries_work_on_interior_pointers) {
    static const size_t offsets[] = {0, 1, 500, 1000};
    FOR_EACH_USM(type) {
        char *memory = new_usm(type, NULL, 1001);
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            char *inside = memory + offsets[i];
            assert_int_equal(ALLOCATION_INFO(ur_usm_type_t, inside, TYPE), type);
            assert_ptr_equal(ALLOCATION_INFO(void *, inside, BASE_PTR), memory);
            assert_true(ALLOCATION_INFO(size_t, inside, SIZE) >= 1001);
            if (type != UR_USM_TYPE_HOST) {
                assert_ptr_equal(ALLOCATION_INFO(ur_device_handle_t, inside, DEVICE),
                                 fixture.device);
            }
        }
    }
}

YOKE_TEST(size_is_the_one_asked_for) {
    FOR_EACH_USM(type) {
        void *memory = new_usm(type, NULL, 1001);
        assert_int_equal(ALLOCATION_INFO(size_t, memory, SIZE), 1001);
    }
}

static void check_is_unknown(const void *pointer) {
    ur_usm_type_t type = UR_USM_TYPE_UNKNOWN;
    ur_result_t result = urUSMGetMemAllocInfo(fixture.context, pointer, UR_USM_ALLOC_INFO_TYPE,
                                              sizeof type, &type, NULL);
    if (result != UR_RESULT_ERROR_INVALID_VALUE) {
        OK(result);
        assert_int_equal(type, UR_USM_TYPE_UNKNOWN);
    }
}

TEST(memory_from_malloc_has_no_type) {
    check_is_unknown(scratch(64));
}

YOKE_TEST(freed_memory_has_no_type) {
    FOR_EACH_USM(type) {
        void *memory = new_usm(type, NULL, 64);
        OK(urUSMFree(fixture.context, disown(memory)));
        check_is_unknown(memory);
    }
}

YOKE_TEST(free_leaves_pending_work_undisturbed) {
    FOR_EACH_USM(type) {
        ur_queue_handle_t busy = new_queue(IN_ORDER);
        uint32_t *results = new_words(256);
        uint8_t *contents = random_bytes(KIB);
        uint8_t *other_contents = random_bytes(KIB);
        uint32_t *doomed = new_usm(type, contents, KIB);
        store_slowly(busy, POINTER(results), 1);
        OK(urEnqueueUSMMemcpy(busy, false, results, doomed, KIB, NO_EVENTS));
        OK(urEnqueueUSMFill(busy, doomed, 1, "x", KIB, NO_EVENTS));
        OK(urUSMFree(fixture.context, disown(doomed)));
        void *successor = new_usm(type, other_contents, KIB);
        OK(urQueueFinish(busy));
        SAME_BYTES(download(results, KIB), contents, KIB);
        SAME_BYTES(download(successor, KIB), other_contents, KIB);
    }
}

YOKE_TEST(free_respects_the_work_of_a_released_queue) {
    ur_queue_handle_t busy = new_queue(IN_ORDER);
    uint32_t *doomed = new_words(1);
    ur_event_handle_t store = store_slowly(busy, POINTER(doomed), 1);
    OK(urQueueRelease(disown(busy)));
    OK(urUSMFree(fixture.context, disown(doomed)));
    uint32_t *successor = new_words(1);
    OK(urEventWait(1, &store));
    DATA_IS(download_word(successor), 0);
}

YOKE_TEST(running_out_of_memory_is_survivable) {
    if (DEVICE_INFO(uint64_t, GLOBAL_MEM_SIZE) > 256 * MIB) {
        unsupported("only a device of up to 256 MiB is filled");
    }
    uint32_t *blocks[65];
    uint32_t count = 0;
    ur_result_t result = UR_RESULT_SUCCESS;
    while (count < COUNT_OF(blocks) &&
           !(result = try_allocate(UR_USM_TYPE_DEVICE, NULL, 4 * MIB, (void **)&blocks[count]))) {
        upload(blocks[count], &count, WORD);
        count++;
    }
    REFUSED_EITHER(OUT_OF_DEVICE_MEMORY, OUT_OF_RESOURCES,
                   result ? try_allocate(UR_USM_TYPE_DEVICE, NULL, 4 * MIB, kept_slot(KIND_USM))
                          : result);
    for (uint32_t i = 0; i < count; i++) {
        DATA_IS(download_word(blocks[i]), i);
        OK(urUSMFree(fixture.context, blocks[i]));
    }
    new_usm(UR_USM_TYPE_DEVICE, NULL,
            size_min((count - 1) * 4 * MIB, DEVICE_INFO(uint64_t, MAX_MEM_ALLOC_SIZE)));
}
