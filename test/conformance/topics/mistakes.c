// Bad arguments with no validation layer. Each gets a code and a message, and does no harm.
#include "test/conformance/fixture/fixture.h"

#define UNKNOWN_FLAG (1U << 30)
#define UNKNOWN_QUERY 0x7FFFFF00

YOKE_TEST(queries) {
    char small[2] = {'?', '?'};
    size_t size = 0;
    ur_device_handle_t device = fixture.device;
    REFUSED(INVALID_SIZE, urDeviceGetInfo(device, UR_DEVICE_INFO_VENDOR_ID, 1, small, NULL));
    REFUSED(INVALID_SIZE, urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, 1, small, NULL));
    REFUSED(INVALID_SIZE, urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, 0, small, NULL));
    REFUSED(INVALID_SIZE, urQueueGetInfo(fixture.queue, UR_QUEUE_INFO_FLAGS, 1, small, NULL));
    assert_int_equal(small[1], '?');
    REFUSED(INVALID_NULL_POINTER, urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, 9, NULL, &size));
    REFUSED(INVALID_NULL_POINTER, urDeviceGetInfo(device, UR_DEVICE_INFO_NAME, 0, NULL, NULL));
    REFUSED(INVALID_ENUMERATION, urDeviceGetInfo(device, UNKNOWN_QUERY, 0, NULL, &size));
    REFUSED(INVALID_ENUMERATION, urAdapterGetInfo(fixture.adapter, UNKNOWN_QUERY, 0, NULL, &size));
    REFUSED(INVALID_ENUMERATION, urContextGetInfo(fixture.context, UNKNOWN_QUERY, 0, NULL, &size));
    REFUSED(INVALID_ENUMERATION, urQueueGetInfo(fixture.queue, UNKNOWN_QUERY, 0, NULL, &size));
}

YOKE_TEST(listings) {
    ur_platform_handle_t platform = NULL;
    ur_device_handle_t device = NULL;
    uint32_t count = 0;
    REFUSED(INVALID_SIZE, urPlatformGet(fixture.adapter, 0, &platform, NULL));
    REFUSED(INVALID_VALUE, urPlatformGet(fixture.adapter, 0, NULL, NULL));
    REFUSED(INVALID_SIZE, urDeviceGet(fixture.platform, UR_DEVICE_TYPE_ALL, 0, &device, NULL));
    REFUSED(INVALID_NULL_POINTER, urDeviceGet(fixture.platform, UR_DEVICE_TYPE_ALL, 1, NULL, NULL));
    REFUSED(INVALID_ENUMERATION, urDeviceGet(fixture.platform, 99, 0, NULL, &count));
}

YOKE_TEST(null_pointers) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    ur_mem_handle_t buffer = new_buffer(NULL, 64);
    ur_queue_handle_t queue = fixture.queue;
    REFUSED(INVALID_NULL_POINTER, urContextCreate(1, NULL, NULL, kept_slot(KIND_CONTEXT)));
    REFUSED(INVALID_NULL_POINTER, urContextCreate(1, &fixture.device, NULL, NULL));
    REFUSED(INVALID_NULL_POINTER, urContextSetExtendedDeleter(fixture.context, NULL, NULL));
    REFUSED(INVALID_NULL_POINTER, urQueueCreate(fixture.context, fixture.device, NULL, NULL));
    REFUSED(INVALID_NULL_POINTER, try_allocate(UR_USM_TYPE_DEVICE, NULL, 64, NULL));
    REFUSED(INVALID_NULL_POINTER, urMemBufferCreate(fixture.context, 0, 64, NULL, NULL));
    REFUSED(INVALID_NULL_POINTER, urEnqueueUSMMemcpy(queue, true, NULL, word, WORD, NO_EVENTS));
    REFUSED(INVALID_NULL_POINTER, urEnqueueUSMMemcpy(queue, true, word, NULL, WORD, NO_EVENTS));
    REFUSED(INVALID_NULL_POINTER, urEnqueueUSMFill(queue, word, 1, NULL, WORD, NO_EVENTS));
    REFUSED(INVALID_NULL_POINTER,
            urEnqueueMemBufferRead(queue, buffer, true, 0, 8, NULL, NO_EVENTS));
    REFUSED(INVALID_NULL_POINTER,
            urProgramCreateWithIL(fixture.context, NULL, 8, NULL, kept_slot(KIND_PROGRAM)));
    REFUSED(INVALID_NULL_POINTER, urKernelCreate(suite_program(), NULL, kept_slot(KIND_KERNEL)));
    REFUSED(INVALID_NULL_POINTER, urKernelSetArgValue(add, 1, WORD, NULL, NULL));
    REFUSED(INVALID_NULL_POINTER,
            urEnqueueKernelLaunch(queue, add, 1, NULL, NULL, NULL, 0, NULL, NO_EVENTS));
    REFUSED(INVALID_NULL_POINTER, urEventWait(1, NULL));
    run(add, 1, 0);
    DATA_IS(download_word(word), 1);
}

static ur_result_t create_queue(ur_queue_flags_t flags) {
    ur_queue_properties_t properties = {UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, NULL, flags};
    return urQueueCreate(fixture.context, fixture.device, &properties, kept_slot(KIND_QUEUE));
}

static ur_result_t create_buffer(ur_mem_flags_t flags, size_t size, void *host) {
    ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, host};
    return urMemBufferCreate(fixture.context, flags, size, &properties, kept_slot(KIND_BUFFER));
}

YOKE_TEST(flags) {
    uint32_t *word = new_words(1);
    ur_mem_handle_t buffer = new_buffer(NULL, 64);
    void *view = NULL;
    REFUSED(INVALID_ENUMERATION, create_queue(UNKNOWN_FLAG));
    REFUSED(INVALID_QUEUE_PROPERTIES,
            create_queue(UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH));
    REFUSED(INVALID_QUEUE_PROPERTIES,
            create_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE));
    REFUSED(INVALID_ENUMERATION, create_buffer(UNKNOWN_FLAG, 64, NULL));
    REFUSED(INVALID_ENUMERATION, urEnqueueMemBufferMap(fixture.queue, buffer, true, UNKNOWN_FLAG, 0,
                                                       64, NO_EVENTS, &view));
    REFUSED(INVALID_ENUMERATION,
            urEnqueueUSMPrefetch(fixture.queue, word, WORD, UNKNOWN_FLAG, NO_EVENTS));
    REFUSED(INVALID_ENUMERATION, urEnqueueUSMAdvise(fixture.queue, word, WORD, UNKNOWN_FLAG, NULL));
    REFUSED(INVALID_ENUMERATION,
            try_allocate(UR_USM_TYPE_DEVICE, &(ur_usm_desc_t){.hints = UNKNOWN_FLAG}, 64, &view));
    check_runtime_works();
}

static void never_called(ur_event_handle_t event, ur_execution_info_t status, void *data) {
    (void)event, (void)status, (void)data;
    abort();
}

YOKE_TEST(wait_lists_and_callbacks) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    ur_queue_handle_t queue = fixture.queue;
    ur_event_handle_t list[2] = {store_slowly(queue, POINTER(word), 5), NULL};
    REFUSED(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 1, NULL, NULL));
    REFUSED(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 0, list, NULL));
    REFUSED(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWaitWithBarrier(queue, 2, list, new_event()));
    REFUSED(INVALID_EVENT_WAIT_LIST, urEnqueueUSMFill(queue, word, 1, "x", WORD, 2, list, NULL));
    REFUSED(INVALID_EVENT_WAIT_LIST, LAUNCH(queue, add, .global = {1}, .wait_count = 1));
    REFUSED(INVALID_EVENT_WAIT_LIST,
            LAUNCH(queue, add, .global = {1}, .wait_count = 2, .waits = list));
    REFUSED(INVALID_VALUE, urEventWait(0, list));
    REFUSED(UNSUPPORTED_ENUMERATION,
            urEventSetCallback(list[0], UR_EXECUTION_INFO_QUEUED, never_called, NULL));
    REFUSED(INVALID_ENUMERATION, urEventSetCallback(list[0], 99, never_called, NULL));
    DATA_IS(download_word(word), 5);
}

// Nothing past the little that is there may be read.
YOKE_TEST(sizes_past_the_limits) {
    ur_event_handle_t event = store_slowly(fixture.queue, POINTER(new_words(1)), 1);
    REFUSED(INVALID_EVENT_WAIT_LIST,
            urEnqueueEventsWait(fixture.queue, (1U << 24) + 1, &event, NULL));
    CONTAINS(last_error(), "the limit is 16777216");
    REFUSED(INVALID_EVENT_WAIT_LIST, urEventWait(UINT32_MAX, &event));

    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &source, 0, NULL};
    REFUSED(INVALID_SIZE, urProgramCreateWithIL(fixture.context, "", 64 * MIB + 1, &properties,
                                                kept_slot(KIND_PROGRAM)));
    CONTAINS(last_error(), "the limit is 67108864");
    check_runtime_works();
}

YOKE_TEST(allocations) {
    // A driver may give more than MAX_MEM_ALLOC_SIZE, which is a size that can be counted on.
    uint64_t limit = DEVICE_INFO(uint64_t, GLOBAL_MEM_SIZE);
    void **memory = kept_slot(KIND_USM);
    FOR_EACH_USM(type) {
        REFUSED(INVALID_USM_SIZE, try_allocate(type, NULL, 0, memory));
        REFUSED(INVALID_USM_SIZE, try_allocate(type, NULL, SIZE_MAX, memory));
        REFUSED(INVALID_USM_SIZE,
                try_allocate(type, &(ur_usm_desc_t){.align = 4096}, SIZE_MAX - 100, memory));
        REFUSED(INVALID_VALUE, try_allocate(type, &(ur_usm_desc_t){.align = 24}, 64, memory));
    }
    REFUSED(INVALID_USM_SIZE, try_allocate(UR_USM_TYPE_DEVICE, NULL, limit + 1, memory));
    REFUSED(INVALID_BUFFER_SIZE, create_buffer(0, 0, NULL));
    REFUSED(INVALID_BUFFER_SIZE, create_buffer(0, SIZE_MAX, NULL));
    REFUSED(INVALID_HOST_PTR, create_buffer(UR_MEM_FLAG_USE_HOST_POINTER, 64, NULL));
    REFUSED(INVALID_HOST_PTR, create_buffer(UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, 64, NULL));
    REFUSED(INVALID_HOST_PTR, create_buffer(UR_MEM_FLAG_READ_WRITE, 64, scratch(64)));
    check_runtime_works();
}

YOKE_TEST(frees) {
    ur_context_handle_t other = new_context(1, &fixture.device);
    REFUSED(INVALID_MEM_OBJECT, urUSMFree(fixture.context, scratch(64)));
    FOR_EACH_USM(type) {
        uint8_t *contents = random_bytes(256);
        char *memory = new_usm(type, contents, 256);
        REFUSED(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory + 16));
        REFUSED(INVALID_MEM_OBJECT, urUSMFree(other, memory));
        SAME_BYTES(download(memory, 256), contents, 256);
        OK(urUSMFree(fixture.context, disown(memory)));
        REFUSED(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory));
        assert_ptr_not_equal(new_usm(type, NULL, 256), new_usm(type, NULL, 256));
    }
}

YOKE_TEST(use_of_freed_memory) {
    require_memory_cache();
    char host[64] = "";
    FOR_EACH_USM(type) {
        char *freed = new_usm(type, NULL, 64);
        OK(urUSMFree(fixture.context, disown(freed)));
        ur_queue_handle_t queue = fixture.queue;
        REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMMemcpy(queue, true, host, freed, 64, NO_EVENTS));
        REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMMemcpy(queue, true, freed + 8, host, 8, NO_EVENTS));
        REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMFill(queue, freed, 1, "x", 64, NO_EVENTS));
    }
    check_runtime_works();
}

YOKE_TEST(usm_ranges) {
    ur_queue_handle_t queue = fixture.queue;
    char *host = scratch(4000);
    FOR_EACH_USM(type) {
        uint8_t *contents = random_bytes(1000);
        char *memory = new_usm(type, contents, 1000);
        REFUSED(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, memory, host, 1001, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, host, memory + 999, 2, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueUSMMemcpy(queue, true, memory + 8, host, SIZE_MAX - 3, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, memory, host, 0, NO_EVENTS));
        REFUSED(INVALID_SIZE, urUSMContextMemcpyExp(fixture.context, memory, host, 1001));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill(queue, memory + 4, 4, host, 1000, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill(queue, memory, 0, host, 8, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill(queue, memory, 16, host, 8, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill(queue, memory, 4, host, 10, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMPrefetch(queue, memory, 1001, 0, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueUSMAdvise(queue, memory, 1001, UR_USM_ADVICE_FLAG_DEFAULT, NULL));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill2D(queue, memory, 100, 1, host, 1, 11, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMFill2D(queue, memory, 4, 1, host, 5, 2, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueUSMFill2D(queue, memory, SIZE_MAX / 2 + 1, 1, host, 4, 3, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueUSMMemcpy2D(queue, true, memory, 100, host, 8, 8, 11, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueUSMMemcpy2D(queue, true, memory, 8, host, 4, 8, 2, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueUSMMemcpy2D(queue, true, host, 8, memory, SIZE_MAX / 2 + 1,
                                                   8, 3, NO_EVENTS));
        SAME_BYTES(download(memory, 1000), contents, 1000);
    }
}

static ur_result_t write_box(ur_mem_handle_t buffer, ur_rect_offset_t origin,
                             ur_rect_region_t region, size_t row_pitch, size_t slice_pitch) {
    return urEnqueueMemBufferWriteRect(fixture.queue, buffer, true, origin, (ur_rect_offset_t){0},
                                       region, row_pitch, slice_pitch, 0, 0, scratch(4000),
                                       NO_EVENTS);
}

static ur_result_t partition(ur_mem_handle_t buffer, size_t origin, size_t size) {
    ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, origin, size};
    return urMemBufferPartition(buffer, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION,
                                &region, kept_slot(KIND_BUFFER));
}

YOKE_TEST(buffer_ranges) {
    static const size_t ranges[][2] = {
        {0, 1004}, {1000, 4}, {996, 8}, {SIZE_MAX - 3, 8}, {8, SIZE_MAX - 3}};
    ur_queue_handle_t queue = fixture.queue;
    uint8_t *contents = random_bytes(1000);
    ur_mem_handle_t buffer = new_buffer(contents, 1000);
    ur_mem_handle_t large = new_buffer(scratch(4000), 4000);
    void *host = scratch(4000);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        size_t at = ranges[i][0];
        size_t size = ranges[i][1];
        void *view = NULL;
        describe_case("%zu bytes at %zu", size, at);
        REFUSED(INVALID_SIZE,
                urEnqueueMemBufferRead(queue, buffer, true, at, size, host, NO_EVENTS));
        REFUSED(INVALID_SIZE,
                urEnqueueMemBufferWrite(queue, buffer, true, at, size, host, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueMemBufferCopy(queue, buffer, large, at, 0, size, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueMemBufferCopy(queue, large, buffer, 0, at, size, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueMemBufferFill(queue, buffer, host, 4, at, size, NO_EVENTS));
        REFUSED(INVALID_SIZE, urEnqueueMemBufferMap(queue, buffer, true, UR_MAP_FLAG_WRITE, at,
                                                    size, NO_EVENTS, &view));
        REFUSED(INVALID_BUFFER_SIZE, partition(buffer, at, size));
    }
    describe_case("other ranges");
    REFUSED(INVALID_BUFFER_SIZE, partition(buffer, 0, 0));
    REFUSED_EITHER(INVALID_MEM_OBJECT, INVALID_VALUE,
                   urEnqueueMemUnmap(queue, buffer, host, NO_EVENTS));
    const ur_rect_offset_t start = {0, 0, 0};
    const ur_rect_region_t box = {10, 10, 2};
    REFUSED(INVALID_SIZE, write_box(buffer, start, (ur_rect_region_t){0, 1, 1}, 0, 0));
    REFUSED(INVALID_SIZE, write_box(buffer, start, box, 9, 0));
    REFUSED(INVALID_SIZE, write_box(buffer, start, box, 10, 90));
    REFUSED(INVALID_SIZE, write_box(buffer, (ur_rect_offset_t){1, 0, 8}, box, 10, 100));
    REFUSED(INVALID_SIZE, write_box(buffer, (ur_rect_offset_t){0, 1ULL << 60, 0}, box, 16, 160));
    SAME_BYTES(read_buffer(buffer, 1000), contents, 1000);
}

YOKE_TEST(launch_ranges) {
    size_t most = DEVICE_INFO(size_t, MAX_WORK_GROUP_SIZE);
    // Harmless at any size, should a launch get through.
    uint32_t *out = new_words(2);
    ur_kernel_handle_t kernel = KERNEL("echo_pair", POINTER(out), U32(1), U32(1));
    ur_queue_handle_t queue = fixture.queue;
    const size_t ones[4] = {1, 1, 1, 1};
    uint32_t count = 0;
    REFUSED(INVALID_WORK_DIMENSION,
            urEnqueueKernelLaunch(queue, kernel, 0, NULL, ones, NULL, 0, NULL, NO_EVENTS));
    REFUSED(INVALID_WORK_DIMENSION,
            urEnqueueKernelLaunch(queue, kernel, 4, NULL, ones, NULL, 0, NULL, NO_EVENTS));
    REFUSED_EITHER(
        INVALID_WORK_DIMENSION, UNSUPPORTED_FEATURE,
        urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 4, ones, 0, &count));
    REFUSED(INVALID_WORK_GROUP_SIZE,
            LAUNCH(queue, kernel, .global = {most + 1}, .local = {most + 1}));
    REFUSED(INVALID_WORK_GROUP_SIZE,
            LAUNCH(queue, kernel, .dimensions = 2, .global = {most, 2}, .local = {most, 2}));
    REFUSED(INVALID_WORK_GROUP_SIZE,
            LAUNCH(queue, kernel, .dimensions = 2, .global = {4, 4}, .local = {4, 0}));
    REFUSED(INVALID_WORK_GROUP_SIZE,
            LAUNCH(queue, kernel, .dimensions = 2, .global = {1ULL << 32, 1ULL << 32},
                   .local = {1ULL << 32, 1ULL << 32}));
    WORDS_ARE(download(out, 2 * WORD), 2, 0, 0);
    check_runtime_works();
}
