// Copies, fills and hints on unified shared memory.
#include "test/conformance/fixture/fixture.h"

// UR_USM_TYPE_UNKNOWN stands for memory from malloc.
#define FOR_EACH_MEMORY(type)                                                                      \
    for (ur_usm_type_t type = UR_USM_TYPE_UNKNOWN; (type) <= UR_USM_TYPE_SHARED; (type)++)         \
        if ((type) == UR_USM_TYPE_UNKNOWN || has_usm(type))

// Memory with random contents, and a model of them that the test keeps up to date.
struct block {
    uint8_t *memory;
    uint8_t *model;
    size_t size;
    ur_usm_type_t type;
};

static struct block new_block(ur_usm_type_t type, size_t size) {
    uint8_t *model = random_bytes(size);
    return (struct block){type ? new_usm(type, model, size) : copy_of(model, size), model, size,
                          type};
}

static void check_block(struct block block) {
    OK(urQueueFinish(fixture.queue));
    SAME_BYTES(block.type ? download(block.memory, block.size) : block.memory, block.model,
               block.size);
}

static void copy(struct block target, size_t to, struct block source, size_t from, size_t size) {
    OK(urEnqueueUSMMemcpy(fixture.queue, false, target.memory + to, source.memory + from, size,
                          NO_EVENTS));
    memcpy(target.model + to, source.model + from, size);
}

TEST(copies_between_all_kinds_of_memory) {
    static const size_t sizes[] = {1, 7, 64, 4099, 70001};
    FOR_EACH_MEMORY(from) {
        FOR_EACH_MEMORY(to) {
            describe_case("from %s USM to %s USM", usm_name(from), usm_name(to));
            struct block source = new_block(from, 80000);
            struct block target = new_block(to, 80000);
            for (size_t i = 0, at = 1; i < COUNT_OF(sizes); at += sizes[i++] + 3) {
                copy(target, at, source, random_below(1000), sizes[i]);
            }
            check_block(target);
            check_block(source);
        }
    }
}

TEST(copies_megabytes) {
    struct block source = new_block(UR_USM_TYPE_DEVICE, 5 * MIB + 13);
    struct block target = new_block(UR_USM_TYPE_DEVICE, 5 * MIB + 13);
    copy(target, 3, source, 8, 5 * MIB + 1);
    check_block(target);
}

TEST(copies_within_one_allocation) {
    struct block block = new_block(UR_USM_TYPE_DEVICE, 1000);
    copy(block, 500, block, 0, 500);
    check_block(block);
}

TEST(blocking_copy_has_ended_when_it_returns) {
    uint32_t *word = new_words(1);
    uint32_t value = 0;
    ur_event_handle_t *event = new_event();
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 5);
    OK(urEnqueueUSMMemcpy(fixture.queue, true, &value, word, WORD, 1, &store, event));
    DATA_IS(value, 5);
    assert_int_equal(event_status(*event), UR_EVENT_STATUS_COMPLETE);
}

TEST(copies_through_host_memory_keep_their_order) {
    uint32_t *words = new_words(2);
    uint32_t *relay = scratch(2 * WORD);
    store_slowly(fixture.queue, POINTER(words), 5);
    OK(urEnqueueUSMMemcpy(fixture.queue, false, relay, words, WORD, NO_EVENTS));
    OK(urEnqueueUSMMemcpy(fixture.queue, false, relay + 1, relay, WORD, NO_EVENTS));
    OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 1, relay + 1, WORD, NO_EVENTS));
    DATA_IS(download_word(words + 1), 5);
}

static void check_fill(ur_usm_type_t type, size_t pattern_size, size_t offset, size_t repeats) {
    describe_case("%s USM, %zu times %zu bytes at %zu", usm_name(type), repeats, pattern_size,
                  offset);
    size_t size = pattern_size * repeats;
    struct block block = new_block(type, offset + size + 9);
    uint8_t *pattern = random_bytes(pattern_size);
    for (size_t i = 0; i < size; i++) {
        block.model[offset + i] = pattern[i % pattern_size];
    }
    OK(urEnqueueUSMFill(fixture.queue, block.memory + offset, pattern_size, pattern, size,
                        NO_EVENTS));
    check_block(block);
}

TEST(fills_with_powers_of_two) {
    FOR_EACH_USM(type) {
        for (size_t pattern_size = 1; pattern_size <= 256; pattern_size *= 2) {
            check_fill(type, pattern_size, 0, 1);
            check_fill(type, pattern_size, pattern_size, 301);
        }
    }
}

TEST(fills_with_other_pattern_sizes) {
    static const size_t sizes[] = {3, 5, 6, 12, 24, 100, 129, 1000, 5003};
    FOR_EACH_USM(type) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            check_fill(type, sizes[i], 0, 1);
            check_fill(type, sizes[i], sizes[i], 37);
        }
    }
}

YOKE_TEST(fills_at_any_address) {
    FOR_EACH_USM(type) {
        for (size_t pattern_size = 2; pattern_size <= 32; pattern_size *= 2) {
            check_fill(type, pattern_size, 1, 50);
            check_fill(type, pattern_size, pattern_size / 2, 51);
        }
    }
}

TEST(fills_megabytes) {
    check_fill(UR_USM_TYPE_DEVICE, 1, 0, 3 * MIB + 1);
    check_fill(UR_USM_TYPE_DEVICE, 8, 8, 300001);
    check_fill(UR_USM_TYPE_DEVICE, 12, 0, 200001);
}

TEST(fill_reads_its_pattern_before_it_returns) {
    static const size_t sizes[] = {1, 2, 3, 50, 300};
    uint32_t *delayed = new_words(1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        describe_case("a pattern of %zu words", sizes[i]);
        struct block block = new_block(UR_USM_TYPE_DEVICE, 2 * sizes[i] * WORD);
        uint8_t *pattern = random_bytes(block.size / 2);
        memcpy(block.model, pattern, block.size / 2);
        memcpy(block.model + block.size / 2, pattern, block.size / 2);
        store_slowly(fixture.queue, POINTER(delayed), 1);
        OK(urEnqueueUSMFill(fixture.queue, block.memory, block.size / 2, pattern, block.size,
                            NO_EVENTS));
        memset(pattern, 0, block.size / 2);
        check_block(block);
    }
}

struct rows {
    size_t pitch, width, height;
};

// Yoke needs no bytes after the last row; the specification asks for its padding too.
static size_t extent(struct rows rows) {
    return (rows.height - 1) * rows.pitch + (fixture.is_yoke ? rows.width : rows.pitch);
}

static void require_of_context(ur_context_info_t query, const char *what) {
    if (!QUERY(ur_bool_t, urContextGetInfo, fixture.context, query)) {
        unsupported("the context has no %s", what);
    }
}

static void check_copy_2d(ur_usm_type_t to, struct rows target_rows, ur_usm_type_t from,
                          size_t source_pitch) {
    struct rows rows = {source_pitch, target_rows.width, target_rows.height};
    describe_case("%zu rows of %zu bytes from %s USM to %s USM", rows.height, rows.width,
                  usm_name(from), usm_name(to));
    struct block source = new_block(from, 1 + extent(rows));
    struct block target = new_block(to, 3 + extent(target_rows));
    for (size_t row = 0; row < rows.height; row++) {
        memcpy(target.model + 3 + row * target_rows.pitch, source.model + 1 + row * rows.pitch,
               rows.width);
    }
    OK(urEnqueueUSMMemcpy2D(fixture.queue, rows.height % 2, target.memory + 3, target_rows.pitch,
                            source.memory + 1, rows.pitch, rows.width, rows.height, NO_EVENTS));
    check_block(target);
}

TEST(copies_rows_between_all_kinds_of_memory) {
    require_of_context(UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT, "2D copy");
    FOR_EACH_MEMORY(from) {
        FOR_EACH_MEMORY(to) {
            check_copy_2d(to, (struct rows){1, 1, 1}, from, 1);
            check_copy_2d(to, (struct rows){64, 64, 8}, from, 64);
            check_copy_2d(to, (struct rows){41, 37, 13}, from, 100);
            check_copy_2d(to, (struct rows){1024, 1, 20}, from, 1);
        }
    }
}

static void check_fill_2d(ur_usm_type_t type, struct rows rows, size_t pattern_size) {
    describe_case("%s USM, %zu rows of %zu bytes, a pattern of %zu", usm_name(type), rows.height,
                  rows.width, pattern_size);
    struct block block = new_block(type, extent(rows));
    uint8_t *pattern = random_bytes(pattern_size);
    for (size_t i = 0; i < rows.width * rows.height; i++) {
        block.model[i / rows.width * rows.pitch + i % rows.width] = pattern[i % pattern_size];
    }
    OK(urEnqueueUSMFill2D(fixture.queue, block.memory, rows.pitch, pattern_size, pattern,
                          rows.width, rows.height, NO_EVENTS));
    check_block(block);
}

TEST(fills_rows) {
    require_of_context(UR_CONTEXT_INFO_USM_FILL2D_SUPPORT, "2D fill");
    FOR_EACH_USM(type) {
        check_fill_2d(type, (struct rows){1, 1, 1}, 1);
        check_fill_2d(type, (struct rows){50, 33, 7}, 1);
        check_fill_2d(type, (struct rows){64, 64, 5}, 4);
        check_fill_2d(type, (struct rows){67, 32, 9}, 4);
        check_fill_2d(type, (struct rows){1024, 512, 3}, 256);
    }
}

TEST(row_fill_continues_its_pattern_across_rows) {
    require_of_context(UR_CONTEXT_INFO_USM_FILL2D_SUPPORT, "2D fill");
    FOR_EACH_USM(type) {
        check_fill_2d(type, (struct rows){16, 6, 10}, 4);
        check_fill_2d(type, (struct rows){5, 3, 32}, 16);
        check_fill_2d(type, (struct rows){7, 7, 8}, 8);
    }
}

YOKE_TEST(row_fill_takes_any_pattern_size) {
    FOR_EACH_USM(type) {
        check_fill_2d(type, (struct rows){40, 24, 5}, 12);
        check_fill_2d(type, (struct rows){11, 10, 9}, 3);
    }
}

// Gives every hint about the memory, and expects an event that completes and the data unchanged.
static void check_hints(struct block block, size_t offset, size_t size) {
    ur_event_handle_t *event = new_event();
    OK(urEnqueueUSMPrefetch(fixture.queue, block.memory + offset, size,
                            UR_USM_MIGRATION_FLAG_DEFAULT, 0, NULL, event));
    OK(urEventWait(1, event));
    for (ur_usm_advice_flags_t advice = 1; !(advice & UR_USM_ADVICE_FLAGS_MASK); advice *= 2) {
        describe_case("%s USM, advice 0x%x", usm_name(block.type), advice);
        event = new_event();
        OK(urEnqueueUSMAdvise(fixture.queue, block.memory + offset, size, advice, event));
        OK(urEventWait(1, event));
    }
    check_block(block);
}

TEST(hints_leave_shared_memory_intact) {
    struct block block = new_block(UR_USM_TYPE_SHARED, 20000);
    check_hints(block, 0, 20000);
    check_hints(block, 4097, 100);
}

YOKE_TEST(hints_succeed_on_memory_that_cannot_move_and_on_no_bytes) {
    FOR_EACH_MEMORY(type) {
        struct block block = new_block(type, 5000);
        check_hints(block, 0, 5000);
        check_hints(block, 0, 0);
    }
}

TEST(prefetch_honours_its_wait_list) {
    FOR_EACH_USM(type) {
        uint32_t *word = new_usm(type, scratch(WORD), WORD);
        ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 4);
        OK(urEnqueueUSMPrefetch(fixture.queue, word, WORD, UR_USM_MIGRATION_FLAG_DEFAULT, 1, &store,
                                NULL));
        DATA_IS(download_word(word), 4);
    }
}

YOKE_TEST(prefetch_to_the_host_keeps_order_and_data) {
    const ur_usm_migration_flags_t to_host = UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST;
    FOR_EACH_USM(type) {
        uint32_t *word = new_usm(type, scratch(WORD), WORD);
        ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), POINTER(word), 4);
        OK(urEnqueueUSMPrefetch(fixture.queue, word, WORD, to_host, 1, &store, NULL));
        DATA_IS(download_word(word), 4);
        REFUSED(INVALID_ENUMERATION,
                urEnqueueUSMPrefetch(fixture.queue, word, WORD,
                                     to_host | UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, NO_EVENTS));
    }
}

TEST(context_copies_without_a_queue) {
    REQUIRE(USM_CONTEXT_MEMCPY_SUPPORT_EXP);
    FOR_EACH_USM(from) {
        FOR_EACH_USM(to) {
            struct block source = new_block(from, 3000);
            struct block target = new_block(to, 3000);
            OK(urUSMContextMemcpyExp(fixture.context, target.memory + 5, source.memory + 1, 2990));
            memcpy(target.model + 5, source.model + 1, 2990);
            check_block(target);
        }
    }
}
