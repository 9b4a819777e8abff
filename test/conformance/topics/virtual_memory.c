// Reserved addresses, physical memory, and mappings between them.
#include "test/conformance/fixture/fixture.h"

#define READ_WRITE UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE
#define READ_ONLY UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY
#define ACCESS(start, size)                                                                        \
    QUERY(uint32_t, urVirtualMemGetInfo, fixture.context, start, size,                             \
          UR_VIRTUAL_MEM_INFO_ACCESS_MODE)

static size_t granule;

static char *reserve(size_t granules) {
    REQUIRE(VIRTUAL_MEMORY_SUPPORT);
    granule = QUERY(size_t, urVirtualMemGranularityGetInfo, fixture.context, fixture.device, 1,
                    UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED);
    void *start = NULL;
    OK(urVirtualMemReserve(fixture.context, NULL, granules * granule, &start));
    return start;
}

static ur_physical_mem_handle_t map_new(char *start) {
    ur_physical_mem_handle_t physical = NULL;
    OK(urPhysicalMemCreate(fixture.context, fixture.device, granule, NULL, &physical));
    OK(urVirtualMemMap(fixture.context, start, granule, physical, 0, READ_WRITE));
    return physical;
}

TEST(kernels_fills_and_copies_span_mappings) {
    char *start = reserve(2);
    ur_physical_mem_handle_t halves[] = {map_new(start), map_new(start + granule)};
    char *across = start + granule - 64 * WORD;
    const uint32_t seven = 7;
    OK(urEnqueueUSMFill(fixture.queue, across, WORD, &seven, 128 * WORD, NO_EVENTS));
    run(KERNEL("add", POINTER(across), U32(2)), 128, 0);
    WORDS_ARE(download(across, 128 * WORD), 128, 9, 0);
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        OK(urVirtualMemUnmap(fixture.context, start + i * granule, granule));
        OK(urPhysicalMemRelease(halves[i]));
    }
    OK(urVirtualMemFree(fixture.context, start, 2 * granule));
}

YOKE_TEST(data_follows_physical_memory_and_unmapping_waits) {
    char *start = reserve(2);
    ur_physical_mem_handle_t physical = map_new(start);
    store_slowly(fixture.queue, POINTER(start), 42);
    OK(urVirtualMemUnmap(fixture.context, start, granule));
    OK(urVirtualMemMap(fixture.context, start + granule, granule, physical, 0, READ_ONLY));
    OK(urPhysicalMemRelease(physical));
    assert_int_equal(ACCESS(start + granule, granule), READ_ONLY);
    DATA_IS(download_word((uint32_t *)(start + granule)), 42);
    OK(urVirtualMemSetAccess(fixture.context, start + granule, granule, READ_WRITE));
    assert_int_equal(ACCESS(start + granule, granule), READ_WRITE);
    run(KERNEL("add", POINTER(start + granule), U32(1)), 1, 0);
    DATA_IS(download_word((uint32_t *)(start + granule)), 43);
    OK(urVirtualMemUnmap(fixture.context, start + granule, granule));
    OK(urVirtualMemFree(fixture.context, start, 2 * granule));
}

YOKE_TEST(a_mapping_keeps_its_offset_when_its_access_changes) {
    char *start = reserve(2);
    ur_physical_mem_handle_t physical = NULL;
    OK(urPhysicalMemCreate(fixture.context, fixture.device, 2 * granule, NULL, &physical));
    OK(urVirtualMemMap(fixture.context, start, 2 * granule, physical, 0, READ_WRITE));
    upload(start, &(uint32_t){1}, WORD);
    upload(start + granule, &(uint32_t){2}, WORD);
    OK(urVirtualMemUnmap(fixture.context, start, 2 * granule));

    ur_result_t result =
        urVirtualMemMap(fixture.context, start, granule, physical, granule, READ_ONLY);
    OK(urPhysicalMemRelease(physical));
    if (result != UR_RESULT_SUCCESS) {
        OK(urVirtualMemFree(fixture.context, start, 2 * granule));
        unsupported("the driver maps no part of physical memory: %s", code_name(result));
    }
    DATA_IS(download_word((uint32_t *)start), 2);
    OK(urVirtualMemSetAccess(fixture.context, start, granule, READ_WRITE));
    DATA_IS(download_word((uint32_t *)start), 2);
    OK(urVirtualMemUnmap(fixture.context, start, granule));
    OK(urVirtualMemFree(fixture.context, start, 2 * granule));
}

// Each of the two words is in a mapping of its own.
static void check_writes_are_refused(uint32_t *pair) {
    ur_queue_handle_t queue = fixture.queue;
    uint32_t *plain = new_words(2);
    REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMMemcpy(queue, true, pair, plain, 2 * WORD, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMFill(queue, pair, 1, "", 2 * WORD, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueUSMFill2D(queue, pair, WORD, 1, "", 1, 2, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueUSMMemcpy2D(queue, true, pair, WORD, plain, WORD, 1, 2, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueMemBufferRead(queue, new_buffer(NULL, 2 * WORD), true, 0,
                                                       2 * WORD, pair, NO_EVENTS));
}

YOKE_TEST(copies_and_fills_need_their_access) {
    char *start = reserve(2);
    OK(urPhysicalMemRelease(map_new(start)));
    OK(urPhysicalMemRelease(map_new(start + granule)));
    uint32_t *pair = (uint32_t *)(start + granule) - 1;
    upload(pair, (uint32_t[]){1, 2}, 2 * WORD);

    OK(urVirtualMemSetAccess(fixture.context, start + granule, granule, READ_ONLY));
    check_writes_are_refused(pair);
    CONTAINS(last_error(), "read-only");
    WORDS_ARE(download(pair, 2 * WORD), 2, 1, 1);

    OK(urVirtualMemSetAccess(fixture.context, start + granule, granule,
                             UR_VIRTUAL_MEM_ACCESS_FLAG_NONE));
    check_writes_are_refused(pair);
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueUSMMemcpy(fixture.queue, true, new_words(2), pair, 2 * WORD, NO_EVENTS));
    OK(urVirtualMemUnmap(fixture.context, start, 2 * granule));
    OK(urVirtualMemFree(fixture.context, start, 2 * granule));
}

static ur_exp_command_buffer_handle_t new_commands(void) {
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    return *commands;
}

#define ALONE 0, NULL, 0, NULL, NULL, NULL, NULL

YOKE_TEST(a_command_buffer_needs_its_access_at_each_run) {
    REQUIRE(COMMAND_BUFFER_SUPPORT_EXP);
    char *start = reserve(1);
    OK(urPhysicalMemRelease(map_new(start)));
    uint32_t *plain = new_words(1);
    ur_exp_command_buffer_handle_t filling = new_commands();
    ur_exp_command_buffer_handle_t reading = new_commands();
    OK(urCommandBufferAppendUSMFillExp(filling, start, &(uint32_t){7}, WORD, WORD, ALONE));
    OK(urCommandBufferAppendUSMMemcpyExp(reading, plain, start, WORD, ALONE));
    OK(urCommandBufferFinalizeExp(filling));
    OK(urCommandBufferFinalizeExp(reading));
    OK(urEnqueueCommandBufferExp(fixture.queue, filling, NO_EVENTS));

    OK(urVirtualMemSetAccess(fixture.context, start, granule, READ_ONLY));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueCommandBufferExp(fixture.queue, filling, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT,
            urCommandBufferAppendUSMMemcpyExp(new_commands(), start, plain, WORD, ALONE));
    OK(urEnqueueCommandBufferExp(fixture.queue, reading, NO_EVENTS));
    DATA_IS(download_word(plain), 7);

    OK(urVirtualMemUnmap(fixture.context, start, granule));
    REFUSED(INVALID_MEM_OBJECT, urEnqueueCommandBufferExp(fixture.queue, reading, NO_EVENTS));
    OK(urVirtualMemFree(fixture.context, start, granule));
}

YOKE_TEST(bad_ranges_are_refused) {
    char *start = reserve(2);
    ur_physical_mem_handle_t physical = map_new(start);
    ur_context_handle_t context = fixture.context;
    OK(urPhysicalMemRetain(physical));
    OK(urPhysicalMemRelease(physical));
    assert_int_equal(QUERY(size_t, urPhysicalMemGetInfo, physical, UR_PHYSICAL_MEM_INFO_SIZE),
                     granule);
    REFUSED(INVALID_VALUE, urVirtualMemMap(context, start, granule, physical, 0, READ_WRITE));
    REFUSED(INVALID_VALUE,
            urVirtualMemMap(context, start + 2 * granule, granule, physical, 0, READ_WRITE));
    REFUSED(INVALID_SIZE,
            urVirtualMemMap(context, start + granule, granule, physical, granule, READ_WRITE));
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueUSMFill(fixture.queue, start, 1, "", granule + 1, NO_EVENTS));
    REFUSED(INVALID_VALUE, urVirtualMemUnmap(context, start, granule / 2));
    REFUSED(INVALID_VALUE, urVirtualMemFree(context, start, 2 * granule));
    OK(urVirtualMemUnmap(context, start, granule));
    OK(urPhysicalMemRelease(physical));
    REFUSED(INVALID_VALUE, urVirtualMemFree(context, start, granule));
    OK(urVirtualMemFree(context, start, 2 * granule));
}

YOKE_TEST(all_is_refused_where_unclaimed) {
    if (DEVICE_INFO(ur_bool_t, VIRTUAL_MEMORY_SUPPORT)) {
        unsupported("the device has virtual memory");
    }
    ur_context_handle_t context = fixture.context;
    ur_physical_mem_handle_t physical = NULL;
    void *start = scratch(MIB);
    size_t size = 0;
    REFUSED(UNSUPPORTED_FEATURE,
            urVirtualMemGranularityGetInfo(
                context, NULL, 1, UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM, 0, NULL, &size));
    REFUSED(UNSUPPORTED_FEATURE,
            urPhysicalMemCreate(context, fixture.device, MIB, NULL, &physical));
    REFUSED(UNSUPPORTED_FEATURE, urVirtualMemFree(context, start, MIB));
    REFUSED(UNSUPPORTED_FEATURE, urVirtualMemUnmap(context, start, MIB));
    REFUSED(UNSUPPORTED_FEATURE, urVirtualMemSetAccess(context, start, MIB, READ_WRITE));
    REFUSED(
        UNSUPPORTED_FEATURE,
        urVirtualMemGetInfo(context, start, MIB, UR_VIRTUAL_MEM_INFO_ACCESS_MODE, 0, NULL, &size));
    REFUSED(UNSUPPORTED_FEATURE, urVirtualMemReserve(context, NULL, MIB, &start));
}
