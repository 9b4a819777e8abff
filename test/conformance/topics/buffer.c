// Buffers and sub-buffers.
#include "test/conformance/fixture/fixture.h"

#define BUFFER_INFO(type, buffer, name) QUERY(type, urMemGetInfo, buffer, UR_MEM_INFO_##name)

static ur_mem_handle_t new_buffer_with(ur_mem_flags_t flags, void *host, size_t size) {
    ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, host};
    ur_mem_handle_t buffer = NULL;
    OK(urMemBufferCreate(fixture.context, flags, size, &properties, &buffer));
    return keep(KIND_BUFFER, buffer);
}

static ur_mem_handle_t new_part(ur_mem_handle_t parent, size_t origin, size_t size) {
    ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, origin, size};
    ur_mem_handle_t part = NULL;
    OK(urMemBufferPartition(parent, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION, &region,
                            &part));
    return keep(KIND_BUFFER, part);
}

static void *map(ur_mem_handle_t buffer, ur_map_flags_t flags, size_t offset, size_t size) {
    void *view = NULL;
    OK(urEnqueueMemBufferMap(fixture.queue, buffer, true, flags, offset, size, NO_EVENTS, &view));
    return view;
}

static void unmap(ur_mem_handle_t buffer, void *view) {
    OK(urEnqueueMemUnmap(fixture.queue, buffer, view, NO_EVENTS));
}

TEST(describes_itself_and_counts_references) {
    ur_mem_handle_t buffer = new_buffer(NULL, 1001);
    assert_int_equal(BUFFER_INFO(size_t, buffer, SIZE), 1001);
    assert_ptr_equal(BUFFER_INFO(ur_context_handle_t, buffer, CONTEXT), fixture.context);
    assert_int_equal(BUFFER_INFO(uint32_t, buffer, REFERENCE_COUNT), 1);
    OK(urMemRetain(buffer));
    assert_int_equal(BUFFER_INFO(uint32_t, buffer, REFERENCE_COUNT), 2);
    OK(urMemRelease(buffer));
    assert_int_equal(BUFFER_INFO(uint32_t, buffer, REFERENCE_COUNT), 1);
}

TEST(host_reads_and_writes_whatever_the_flags) {
    static const ur_mem_flags_t flags[] = {0, UR_MEM_FLAG_READ_ONLY, UR_MEM_FLAG_WRITE_ONLY,
                                           UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_HOST_POINTER};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        describe_case("flags 0x%x", flags[i]);
        ur_mem_handle_t buffer = new_buffer_with(flags[i], NULL, 999);
        uint8_t *contents = random_bytes(999);
        OK(urEnqueueMemBufferWrite(fixture.queue, buffer, false, 0, 999, contents, NO_EVENTS));
        SAME_BYTES(read_buffer(buffer, 999), contents, 999);
    }
}

TEST(copies_its_host_pointer_at_creation) {
    uint8_t *contents = random_bytes(5000);
    uint8_t *host = copy_of(contents, 5000);
    ur_mem_handle_t buffer =
        new_buffer_with(UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, host, 5000);
    memset(host, 0, 5000);
    SAME_BYTES(read_buffer(buffer, 5000), contents, 5000);
}

TEST(maps_to_the_host_pointer_that_it_uses) {
    uint32_t *host = scratch(1000 * WORD);
    for (uint32_t i = 0; i < 1000; i++) {
        host[i] = i;
    }
    ur_mem_handle_t buffer =
        new_buffer_with(UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_USE_HOST_POINTER, host, 1000 * WORD);
    run(KERNEL("add", BUFFER(buffer), U32(5)), 1000, 0);
    uint32_t *view = map(buffer, UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 10 * WORD, 990 * WORD);
    assert_ptr_equal(view, host + 10);
    WORDS_ARE(view, 990, 15, 1);
    view[0] = 0;
    unmap(buffer, view);
    DATA_IS(((uint32_t *)read_buffer(buffer, 1000 * WORD))[10], 0);
}

TEST(reads_writes_and_copies_at_offsets) {
    uint8_t *model = random_bytes(3000);
    uint8_t *patch = random_bytes(777);
    ur_mem_handle_t buffer = new_buffer(model, 3000);
    ur_mem_handle_t other = new_buffer(patch, 777);
    OK(urEnqueueMemBufferWrite(fixture.queue, buffer, false, 2223, 777, patch, NO_EVENTS));
    memcpy(model + 2223, patch, 777);
    OK(urEnqueueMemBufferCopy(fixture.queue, other, buffer, 7, 1, 770, NO_EVENTS));
    memcpy(model + 1, patch + 7, 770);
    OK(urEnqueueMemBufferCopy(fixture.queue, buffer, buffer, 0, 1001, 1000, NO_EVENTS));
    memcpy(model + 1001, model, 1000);
    uint8_t *tail = scratch(2997);
    OK(urEnqueueMemBufferRead(fixture.queue, buffer, false, 3, 2997, tail, NO_EVENTS));
    OK(urQueueFinish(fixture.queue));
    SAME_BYTES(tail, model + 3, 2997);
}

static void check_fill(size_t pattern_size) {
    describe_case("a pattern of %zu bytes", pattern_size);
    size_t size = 40 * pattern_size;
    uint8_t *model = random_bytes(size);
    uint8_t *pattern = random_bytes(pattern_size);
    ur_mem_handle_t buffer = new_buffer(model, size);
    OK(urEnqueueMemBufferFill(fixture.queue, buffer, pattern, pattern_size, 2 * pattern_size,
                              37 * pattern_size, NO_EVENTS));
    for (size_t i = 2; i < 39; i++) {
        memcpy(model + i * pattern_size, pattern, pattern_size);
    }
    SAME_BYTES(read_buffer(buffer, size), model, size);
}

TEST(fills_with_powers_of_two) {
    for (size_t pattern_size = 1; pattern_size <= 1024; pattern_size *= 2) {
        check_fill(pattern_size);
    }
}

YOKE_TEST(fills_with_any_pattern_size) {
    check_fill(3);
    check_fill(12);
    check_fill(1000);
}

TEST(maps_for_reading_and_writing) {
    static const ur_mem_flags_t placements[] = {0, UR_MEM_FLAG_ALLOC_HOST_POINTER};
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        describe_case("flags 0x%x", placements[i]);
        ur_mem_handle_t buffer =
            new_buffer_with(UR_MEM_FLAG_READ_WRITE | placements[i], NULL, 1000 * WORD);
        run(KERNEL("count_from", BUFFER(buffer), U32(0)), 1000, 0);
        uint32_t *view = map(buffer, UR_MAP_FLAG_READ, 0, 1000 * WORD);
        WORDS_ARE(view, 1000, 0, 1);
        unmap(buffer, view);

        // What a write mapping leaves untouched keeps its value.
        view = map(buffer, UR_MAP_FLAG_WRITE, 100 * WORD, 200 * WORD);
        memset(view, 0, 100 * WORD);
        unmap(buffer, view);
        view = map(buffer, UR_MAP_FLAG_WRITE_INVALIDATE_REGION, 900 * WORD, 100 * WORD);
        memset(view, 0, 100 * WORD);
        unmap(buffer, view);

        run(KERNEL("add", BUFFER(buffer), U32(1)), 1000, 0);
        uint32_t *words = read_buffer(buffer, 1000 * WORD);
        WORDS_ARE(words, 100, 1, 1);
        WORDS_ARE(words + 100, 100, 1, 0);
        WORDS_ARE(words + 200, 700, 201, 1);
        WORDS_ARE(words + 900, 100, 1, 0);
    }
}

TEST(holds_several_mappings_at_once) {
    uint8_t *model = random_bytes(4096);
    ur_mem_handle_t buffer = new_buffer(model, 4096);
    uint8_t *first = map(buffer, UR_MAP_FLAG_READ, 0, 1024);
    uint8_t *again = map(buffer, UR_MAP_FLAG_READ, 0, 1024);
    uint8_t *middle = map(buffer, UR_MAP_FLAG_WRITE, 1024, 1024);
    uint8_t *last = map(buffer, UR_MAP_FLAG_WRITE, 2048, 2048);
    unmap(buffer, first);
    OK(urQueueFinish(fixture.queue));
    SAME_BYTES(again, model, 1024);
    memset(middle, 1, 1024);
    memset(last, 2, 2048);
    memset(model + 1024, 1, 1024);
    memset(model + 2048, 2, 2048);
    unmap(buffer, last);
    unmap(buffer, again);
    unmap(buffer, middle);
    SAME_BYTES(read_buffer(buffer, 4096), model, 4096);
}

TEST(map_without_blocking_is_ready_with_its_event) {
    ur_mem_handle_t buffer = new_buffer(scratch(WORD), WORD);
    ur_event_handle_t store = store_slowly(new_queue(IN_ORDER), BUFFER(buffer), 6);
    ur_event_handle_t *mapped = new_event();
    void *view = NULL;
    OK(urEnqueueMemBufferMap(fixture.queue, buffer, false, UR_MAP_FLAG_READ, 0, WORD, 1, &store,
                             mapped, &view));
    OK(urEventWait(1, mapped));
    DATA_IS(*(uint32_t *)view, 6);
    unmap(buffer, view);
}

// Where a box lies in linear memory. A pitch of 0 means tightly packed.
struct layout {
    ur_rect_offset_t origin;
    size_t row_pitch, slice_pitch;
};

static const struct box {
    ur_rect_region_t region;
    struct layout source, target;
} boxes[] = {
    {{100, 1, 1}, {{3, 0, 0}, 200, 200}, {{7, 0, 0}, 128, 128}},
    {{16, 8, 4}, {{0, 0, 0}, 16, 128}, {{0, 0, 0}, 16, 128}},
    {{5, 3, 1}, {{2, 1, 0}, 11, 55}, {{1, 4, 0}, 7, 70}},
    {{7, 5, 3}, {{1, 2, 3}, 13, 130}, {{3, 1, 2}, 20, 140}},
    {{6, 4, 2}, {{0, 0, 0}, 0, 0}, {{1, 1, 1}, 9, 54}},
    {{6, 4, 2}, {{2, 0, 1}, 10, 0}, {{0, 0, 0}, 0, 0}},
};

enum {
    BOX_BYTES = 1024
};

static size_t position(struct layout layout, ur_rect_region_t region, size_t row, size_t slice) {
    size_t row_pitch = layout.row_pitch ? layout.row_pitch : region.width;
    size_t slice_pitch = layout.slice_pitch ? layout.slice_pitch : row_pitch * region.height;
    return layout.origin.x + (layout.origin.y + row) * row_pitch +
           (layout.origin.z + slice) * slice_pitch;
}

static uint8_t *with_box_copied(struct box box, const uint8_t *source, const uint8_t *target) {
    uint8_t *result = copy_of(target, BOX_BYTES);
    for (size_t slice = 0; slice < box.region.depth; slice++) {
        for (size_t row = 0; row < box.region.height; row++) {
            memcpy(result + position(box.target, box.region, row, slice),
                   source + position(box.source, box.region, row, slice), box.region.width);
        }
    }
    return result;
}

TEST(reads_writes_and_copies_boxes) {
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        struct layout from = boxes[i].source;
        struct layout to = boxes[i].target;
        uint8_t *source = random_bytes(BOX_BYTES);
        uint8_t *target = random_bytes(BOX_BYTES);
        uint8_t *expected = with_box_copied(boxes[i], source, target);
        ur_mem_handle_t source_buffer = new_buffer(source, BOX_BYTES);

        describe_case("writing box %zu", i);
        ur_mem_handle_t buffer = new_buffer(target, BOX_BYTES);
        OK(urEnqueueMemBufferWriteRect(fixture.queue, buffer, false, to.origin, from.origin,
                                       boxes[i].region, to.row_pitch, to.slice_pitch,
                                       from.row_pitch, from.slice_pitch, source, NO_EVENTS));
        SAME_BYTES(read_buffer(buffer, BOX_BYTES), expected, BOX_BYTES);

        describe_case("copying box %zu", i);
        buffer = new_buffer(target, BOX_BYTES);
        OK(urEnqueueMemBufferCopyRect(fixture.queue, source_buffer, buffer, from.origin, to.origin,
                                      boxes[i].region, from.row_pitch, from.slice_pitch,
                                      to.row_pitch, to.slice_pitch, NO_EVENTS));
        SAME_BYTES(read_buffer(buffer, BOX_BYTES), expected, BOX_BYTES);

        describe_case("reading box %zu", i);
        OK(urEnqueueMemBufferReadRect(fixture.queue, source_buffer, true, from.origin, to.origin,
                                      boxes[i].region, from.row_pitch, from.slice_pitch,
                                      to.row_pitch, to.slice_pitch, target, NO_EVENTS));
        SAME_BYTES(target, expected, BOX_BYTES);
    }
}

TEST(sub_buffer_is_a_window_on_its_parent) {
    ur_mem_handle_t parent = new_buffer(NULL, 3 * 4096);
    ur_mem_handle_t part = new_part(parent, 4096, 4096);
    assert_int_equal(BUFFER_INFO(size_t, part, SIZE), 4096);
    run(KERNEL("count_from", BUFFER(parent), U32(0)), 3 * 1024, 0);
    WORDS_ARE(read_buffer(part, 4096), 1024, 1024, 1);

    const uint32_t zero = 0;
    run(KERNEL("add", BUFFER(part), U32(7)), 1024, 0);
    OK(urEnqueueMemBufferFill(fixture.queue, part, &zero, WORD, 1000 * WORD, 24 * WORD, NO_EVENTS));
    uint32_t *view = map(part, UR_MAP_FLAG_READ, 8 * WORD, WORD);
    DATA_IS(*view, 1024 + 8 + 7);
    unmap(part, view);
    uint32_t *words = read_buffer(parent, 3 * 4096);
    WORDS_ARE(words, 1024, 0, 1);
    WORDS_ARE(words + 1024, 1000, 1024 + 7, 1);
    WORDS_ARE(words + 2024, 24, 0, 0);
    WORDS_ARE(words + 2048, 1024, 2048, 1);
}

TEST(sub_buffer_outlives_its_parent) {
    uint8_t *contents = random_bytes(8192);
    ur_mem_handle_t parent = new_buffer(contents, 8192);
    ur_mem_handle_t part = new_part(parent, 4096, 100);
    OK(urMemRelease(disown(parent)));
    new_buffer(random_bytes(8192), 8192);
    SAME_BYTES(read_buffer(part, 100), contents + 4096, 100);
}

TEST(kernel_takes_buffers_with_access_modes) {
    ur_mem_handle_t source = new_buffer(NULL, 500 * WORD);
    ur_mem_handle_t target = new_buffer(scratch(500 * WORD), 500 * WORD);
    run(KERNEL("count_from", BUFFER(source), U32(1)), 500, 0);
    ur_kernel_handle_t stir = KERNEL("stir", BUFFER(target), BUFFER(target), U32(10), U32(0));
    ur_kernel_arg_mem_obj_properties_t reading = {UR_STRUCTURE_TYPE_KERNEL_ARG_MEM_OBJ_PROPERTIES,
                                                  NULL, UR_MEM_FLAG_READ_ONLY};
    OK(urKernelSetArgMemObj(stir, 1, &reading, source));
    run(stir, 500, 0);
    WORDS_ARE(read_buffer(target, 500 * WORD), 500, 11, 1);
}

TEST(null_buffer_argument_is_a_null_pointer) {
    uint32_t *words = new_words(2);
    run(KERNEL("is_null", POINTER(words), BUFFER(new_buffer(NULL, 4))), 1, 0);
    run(KERNEL("is_null", POINTER(words + 1), BUFFER(NULL)), 1, 0);
    WORDS_ARE(download(words, 2 * WORD), 2, 1, 1);
}
