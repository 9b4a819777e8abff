#include "test/spaces/harness.h"

enum {
    SIZE = 5000
};

static void assert_holds(const void *memory, const unsigned char *expected, size_t size) {
    unsigned char found[SIZE];
    assert_ok(yoke_copy(found, memory, size));
    assert_memory_equal(found, expected, size);
}

static void make_pattern(unsigned char *bytes, unsigned seed) {
    for (unsigned i = 0; i < SIZE; i++) {
        bytes[i] = (unsigned char)(i % 251 + seed);
    }
}

TEST(copies_go_between_all_spaces) {
    unsigned char pattern[SIZE];
    FOR_EACH_SPACE(from_space) {
        FOR_EACH_SPACE(to_space) {
            char *from = must(yoke_alloc(from_space, SIZE));
            char *to = must(yoke_alloc(to_space, SIZE));
            make_pattern(pattern, from_space * 5 + to_space);
            assert_ok(yoke_copy(from, pattern, SIZE));
            assert_ok(yoke_copy(to + 1, from + 7, SIZE - 7));
            assert_holds(to + 1, pattern + 7, SIZE - 7);
            assert_refused("the destination has 4999 bytes", yoke_copy(to + 1, from, SIZE));
            assert_refused("the source has 4999 bytes", yoke_copy(to, from + 1, SIZE));
            assert_refused("overlaps", yoke_copy(to + 1, to, 2));
            assert_ok(yoke_free(from));
            assert_ok(yoke_free(to));
        }
    }
    assert_ok(yoke_copy(NULL, NULL, 0));
    assert_refused("the source is null", yoke_copy(pattern, NULL, 1));
}

TEST(calloc_zeroes_used_memory) {
    static const unsigned char zeros[SIZE];
    unsigned char pattern[SIZE];
    make_pattern(pattern, 1);
    FOR_EACH_SPACE(space) {
        void *used = must(yoke_alloc(space, SIZE));
        assert_ok(yoke_copy(used, pattern, SIZE));
        assert_ok(yoke_free(used));
        void *zeroed = must(yoke_calloc(space, SIZE / 4, 4));
        if (yoke_can_touch(yoke_host(), zeroed)) {
            assert_memory_equal(zeroed, zeros, SIZE);
        }
        assert_holds(zeroed, zeros, SIZE);
        assert_ok(yoke_free(zeroed));
        assert_refused("overflow", !yoke_calloc(space, SIZE_MAX / 2 + 2, 2));
    }
}

TEST(alignments_reach_two_mebibytes) {
    FOR_EACH_SPACE(space) {
        for (size_t alignment = 1; alignment <= YOKE_MAX_ALIGNMENT; alignment *= 8) {
            void *memory = must(yoke_aligned_alloc(space, alignment, 100));
            assert_int_equal((uintptr_t)memory % alignment, 0);
            assert_int_equal((uintptr_t)memory % 64, 0);
            assert_ok(yoke_free(memory));
        }
        assert_refused("alignment 48", !yoke_aligned_alloc(space, 48, 96));
        assert_refused("alignment 0", !yoke_aligned_alloc(space, 0, 96));
        assert_refused("alignment 4194304", !yoke_aligned_alloc(space, 4 << 20, 96));
    }
}

TEST(realloc_keeps_everything) {
    unsigned char pattern[SIZE];
    make_pattern(pattern, 3);
    FOR_EACH_SPACE(space) {
        void *memory = must(yoke_aligned_alloc(space, 1 << 16, SIZE));
        yoke_place_t *owner = yoke_pointer_info(memory).place;
        assert_ok(yoke_copy(memory, pattern, SIZE));
        assert_ok(yoke_enter(yoke_host()));
        memory = must(yoke_realloc(memory, 3 * SIZE));
        assert_ok(yoke_leave());
        assert_holds(memory, pattern, SIZE);
        assert_int_equal(yoke_pointer_info(memory).space, space);
        assert_ptr_equal(yoke_pointer_info(memory).place, owner);
        assert_int_equal((uintptr_t)memory % (1 << 16), 0);

        assert_refused("more than an object", !yoke_realloc(memory, SIZE_MAX));
        assert_holds(memory, pattern, SIZE);
        memory = must(yoke_realloc(memory, 10));
        assert_holds(memory, pattern, 10);
        assert_int_equal(yoke_pointer_info(memory).size, 10);
        assert_ok(yoke_free(must(yoke_realloc(memory, 0))));
    }
    assert_ok(yoke_free(must(yoke_realloc(NULL, 8))));
}

TEST(queries_take_interior_pointers) {
    bool is_unified = here()->unified_memory != YOKE_UNIFIED_OFF;
    FOR_EACH_SPACE(space) {
        char *memory = must(yoke_alloc(space, 100));
        yoke_pointer_info_t info = yoke_pointer_info(memory + 99);
        assert_int_equal(info.space, space);
        assert_ptr_equal(info.start, memory);
        assert_int_equal(info.size, 100);
        assert_ptr_equal(info.place, space == YOKE_HOST ? yoke_host() : yoke_here());
        assert_int_equal(yoke_is_device_memory(memory + 50), space == YOKE_DEVICE);
        assert_int_equal(yoke_can_touch(yoke_host(), memory + 50),
                         space != YOKE_DEVICE || is_unified);
        assert_true(space == YOKE_HOST || yoke_can_touch(yoke_here(), memory + 50));
        assert_null(yoke_pointer_info(memory + 100).start);
        assert_ok(yoke_free(memory));
    }
    assert_false(yoke_is_device_memory(&is_unified));
    assert_true(yoke_can_touch(yoke_host(), &is_unified));
    assert_false(yoke_can_touch(yoke_host(), NULL));
}

TEST(here_follows_the_thread) {
    void *inside = must(yoke_alloc(YOKE_HERE, 8));
    assert_int_equal(yoke_is_device_memory(inside), yoke_here() != yoke_host());
    assert_ok(yoke_enter(yoke_host()));
    void *outside = must(yoke_alloc(YOKE_HERE, 8));
    assert_int_equal(yoke_pointer_info(outside).space, YOKE_HOST);
    assert_ok(yoke_free(inside));
    assert_ok(yoke_leave());
    assert_ok(yoke_free(outside));
}

TEST(bad_frees_are_errors) {
    for (yoke_space_t space = YOKE_HOST; space <= YOKE_SHARED; space++) {
        if (!has_space(space)) {
            assert_refused("has no", !yoke_alloc(space, 8));
            continue;
        }
        char *memory = must(yoke_alloc(space, 8));
        char *empty = must(yoke_alloc(space, 0));
        assert_refused("is not the start", yoke_free(memory + 1));
        assert_ok(yoke_free(memory));
        assert_refused("freed already", yoke_free(memory));
        assert_refused("freed already", !yoke_realloc(memory, 1));
        assert_ok(yoke_free(empty));
    }
    assert_ok(yoke_free(NULL));
    assert_refused("no memory space", !yoke_alloc((yoke_space_t)9, 1));
}

TEST(the_handles_are_within_reach) {
    void *raw = NULL;
    unsigned char expected[SIZE];
    memset(expected, 'x', SIZE);
    assert_int_equal(urUSMDeviceAlloc(here()->context, here()->device, NULL, NULL, SIZE, &raw), 0);
    assert_int_equal(urEnqueueUSMFill(here()->queue, raw, 1, "x", SIZE, 0, NULL, NULL), 0);
    assert_holds(raw, expected, SIZE);
    assert_true(yoke_here() == yoke_host() || yoke_is_device_memory((char *)raw + 5));
    assert_refused("not libyoke's", yoke_free(raw));
    assert_int_equal(urUSMFree(here()->context, raw), 0);
}

int run_memory_tests(void) {
    const struct CMUnitTest memory[] = {
        cmocka_unit_test(copies_go_between_all_spaces),
        cmocka_unit_test(calloc_zeroes_used_memory),
        cmocka_unit_test(alignments_reach_two_mebibytes),
        cmocka_unit_test(realloc_keeps_everything),
        cmocka_unit_test(queries_take_interior_pointers),
        cmocka_unit_test(here_follows_the_thread),
        cmocka_unit_test(bad_frees_are_errors),
        cmocka_unit_test(the_handles_are_within_reach),
    };
    return cmocka_run_group_tests(memory, enter_best, leave_best);
}
