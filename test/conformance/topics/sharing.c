// Handles for other processes, as far as one process can tell, and exportable memory.
#include "test/conformance/fixture/fixture.h"
#include "test/conformance/fixture/gate.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define COUNT 256
#define BYTES (COUNT * WORD)
#define OPAQUE_FD UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD
#define INFO(type, memory, name)                                                                   \
    QUERY(type, urUSMGetMemAllocInfo, fixture.context, memory, UR_USM_ALLOC_INFO_##name)

struct handle {
    void *bytes;
    size_t size;
};

static struct handle share(void *memory) {
    REQUIRE_NEWER(IPC_MEMORY_SUPPORT_EXP);
    struct handle handle = {0};
    OK(urIPCGetMemHandleExp(fixture.context, memory, &handle.bytes, &handle.size));
    return handle;
}

static ur_result_t try_open(struct handle handle, void **memory) {
    return urIPCOpenMemHandleExp(fixture.context, fixture.device, handle.bytes, handle.size,
                                 memory);
}

static struct handle copy_of_handle(struct handle handle) {
    return (struct handle){copy_of(handle.bytes, handle.size), handle.size};
}

static size_t count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    assert_non_null(folder);
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

YOKE_TEST(memory_opens_in_its_own_process_as_device_usm) {
    uint32_t *words = new_words(COUNT);
    struct handle whole = share(words);
    struct handle inner = share(words + 16);
    size_t size = 0;
    OK(urIPCGetMemHandleExp(fixture.context, words, NULL, &size));
    assert_int_equal(size, whole.size);
    void *opened = NULL;
    void *opened_inner = NULL;
    OK(try_open(whole, &opened));
    OK(try_open(inner, &opened_inner));
    OK(urIPCPutMemHandleExp(fixture.context, whole.bytes));
    OK(urIPCPutMemHandleExp(fixture.context, inner.bytes));
    assert_int_equal(INFO(ur_usm_type_t, opened, TYPE), UR_USM_TYPE_DEVICE);
    assert_int_equal(INFO(size_t, opened_inner, SIZE), BYTES);
    assert_ptr_equal(INFO(ur_device_handle_t, opened, DEVICE), fixture.device);
    run(KERNEL("count_from", POINTER(opened), U32(5)), COUNT, 0);
    WORDS_ARE(download(words, BYTES), COUNT, 5, 1);
    DATA_IS(download_word(opened_inner), 5 + 16);
    OK(urIPCCloseMemHandleExp(fixture.context, opened_inner));
    OK(urIPCCloseMemHandleExp(fixture.context, opened));
    REFUSED(INVALID_VALUE, urIPCCloseMemHandleExp(fixture.context, opened));
    WORDS_ARE(download(words, BYTES), COUNT, 5, 1);
}

YOKE_TEST(memory_opens_in_another_context) {
    struct handle handle = share(new_usm(UR_USM_TYPE_DEVICE, &(uint32_t){7}, WORD));
    ur_context_handle_t context = new_context(1, &fixture.device);
    void *opened = NULL;
    OK(urIPCOpenMemHandleExp(context, fixture.device, handle.bytes, handle.size, &opened));
    uint32_t word = 0;
    OK(urEnqueueUSMMemcpy(new_queue_on(context, fixture.device, IN_ORDER), true, &word, opened,
                          WORD, NO_EVENTS));
    DATA_IS(word, 7);
    REFUSED(INVALID_MEM_OBJECT, urUSMFree(context, opened));
    OK(urIPCCloseMemHandleExp(context, opened));
    REFUSED(INVALID_CONTEXT, urIPCPutMemHandleExp(context, handle.bytes));
    OK(urIPCPutMemHandleExp(fixture.context, handle.bytes));
}

YOKE_TEST(bad_handles_are_refused) {
    struct handle given = share(new_words(COUNT));
    struct handle handle = copy_of_handle(given);
    void *opened = NULL;
    REFUSED(INVALID_VALUE, try_open((struct handle){handle.bytes, handle.size - 1}, &opened));
    REFUSED(INVALID_VALUE,
            try_open((struct handle){random_bytes(handle.size), handle.size}, &opened));
    for (uint8_t *byte = handle.bytes; byte < (uint8_t *)handle.bytes + handle.size; byte++) {
        *byte ^= 1;
        REFUSED(INVALID_VALUE, try_open(handle, &opened));
        *byte ^= 1;
    }
    REFUSED(INVALID_VALUE,
            urIPCOpenEventHandleExp(fixture.context, handle.bytes, handle.size, new_event()));
    CONTAINS(last_error(), "is for memory");
    REFUSED(INVALID_VALUE, urIPCPutEventHandleExp(fixture.context, given.bytes));
    REFUSED(INVALID_VALUE, urIPCPutMemHandleExp(fixture.context, handle.bytes));
    OK(urIPCPutMemHandleExp(fixture.context, given.bytes));
    REFUSED(INVALID_VALUE, urIPCPutMemHandleExp(fixture.context, given.bytes));
    REFUSED(INVALID_VALUE, try_open(handle, &opened));
    CONTAINS(last_error(), "has put it");
    assert_null(opened);
}

YOKE_TEST(only_live_device_usm_has_a_handle) {
    REQUIRE_NEWER(IPC_MEMORY_SUPPORT_EXP);
    struct handle handle = {0};
    void *others[] = {scratch(WORD), new_usm(UR_USM_TYPE_HOST, NULL, WORD), new_words(3) + 3};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        REFUSED(INVALID_VALUE,
                urIPCGetMemHandleExp(fixture.context, others[i], &handle.bytes, &handle.size));
    }
    void *memory = disown(new_words(COUNT));
    handle = share(memory);
    OK(urUSMFree(fixture.context, memory));
    REFUSED(INVALID_VALUE, try_open(handle, &memory));
    CONTAINS(last_error(), "has freed the memory");
    OK(urIPCPutMemHandleExp(fixture.context, handle.bytes));
}

static size_t reserved_bytes(ur_usm_pool_handle_t pool) {
    size_t bytes = 0;
    OK(urUSMPoolGetInfoExp(pool, UR_USM_POOL_INFO_RESERVED_CURRENT_EXP, &bytes, NULL));
    return bytes;
}

YOKE_TEST(a_shared_block_leaves_its_pool_when_it_is_freed) {
    REQUIRE_NEWER(IPC_MEMORY_SUPPORT_EXP);
    require_memory_cache();
    struct gate gate = new_gate();
    ur_usm_pool_desc_t description = {UR_STRUCTURE_TYPE_USM_POOL_DESC, NULL, 0};
    ur_usm_pool_handle_t pool = NULL;
    OK(urUSMPoolCreateExp(fixture.context, fixture.device, &description, &pool));
    void *memory = NULL;
    void *next = NULL;
    OK(urEnqueueUSMDeviceAllocExp(fixture.queue, pool, BYTES, NULL, 0, NULL, &memory, NULL));
    OK(urIPCPutMemHandleExp(fixture.context, share(memory).bytes));
    // Behind the gate the block cannot go to the driver, and any other would be handed out again.
    OK(LAUNCH(fixture.queue, gate.kernel, .global = {1}));
    OK(urEnqueueUSMFreeExp(fixture.queue, pool, memory, NO_EVENTS));
    OK(urEnqueueUSMDeviceAllocExp(fixture.queue, pool, BYTES, NULL, 0, NULL, &next, NULL));
    open_gate(gate, fixture.queue);
    CHECK_DATA(next != memory, "the shared block was handed out again");
    OK(urIPCPutMemHandleExp(fixture.context, share(next).bytes));
    OK(urUSMFree(fixture.context, next));
    assert_int_equal(reserved_bytes(pool), 0);
    OK(urUSMPoolDestroyExp(fixture.context, fixture.device, pool));
}

static ur_result_t try_create_physical(ur_physical_mem_flags_t flags, size_t size,
                                       ur_physical_mem_handle_t *memory) {
    ur_physical_mem_properties_t properties = {UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, NULL,
                                               flags};
    return urPhysicalMemCreate(fixture.context, fixture.device, size, &properties, memory);
}

TEST(physical_memory_opens_with_the_same_bytes) {
    REQUIRE_NEWER(IPC_PHYSICAL_MEMORY_SUPPORT_EXP);
    size_t size = QUERY(size_t, urVirtualMemGranularityGetInfo, fixture.context, fixture.device, 1,
                        UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED);
    ur_physical_mem_handle_t memories[2] = {NULL};
    struct handle handle = {0};
    OK(try_create_physical(0, size, memories));
    REFUSED(INVALID_ARGUMENT,
            urIPCGetPhysMemHandleExp(fixture.context, *memories, &handle.bytes, &handle.size));
    OK(urPhysicalMemRelease(*memories));
    OK(try_create_physical(UR_PHYSICAL_MEM_FLAG_ENABLE_IPC, size, memories));
    OK(urIPCGetPhysMemHandleExp(fixture.context, *memories, &handle.bytes, &handle.size));
    struct handle copy = copy_of_handle(handle);
    REFUSED(INVALID_VALUE, urIPCOpenPhysMemHandleExp(fixture.context, fixture.device, copy.bytes,
                                                     copy.size + 1, &memories[1]));
    OK(urIPCOpenPhysMemHandleExp(fixture.context, fixture.device, copy.bytes, copy.size,
                                 &memories[1]));
    OK(urIPCPutPhysMemHandleExp(fixture.context, handle.bytes));
    REFUSED(INVALID_VALUE, urIPCOpenPhysMemHandleExp(fixture.context, fixture.device, copy.bytes,
                                                     copy.size, &(ur_physical_mem_handle_t){NULL}));
    assert_int_equal(QUERY(size_t, urPhysicalMemGetInfo, memories[1], UR_PHYSICAL_MEM_INFO_SIZE),
                     size);
    void *starts[2] = {NULL};
    for (size_t i = 0; i < 2; i++) {
        OK(urVirtualMemReserve(fixture.context, NULL, size, &starts[i]));
        OK(urVirtualMemMap(fixture.context, starts[i], size, memories[i], 0,
                           UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE));
    }
    const uint8_t *contents = random_bytes(BYTES);
    upload(starts[0], contents, BYTES);
    SAME_BYTES(download(starts[1], BYTES), contents, BYTES);
    for (size_t i = 0; i < 2; i++) {
        OK(urVirtualMemUnmap(fixture.context, starts[i], size));
        OK(urVirtualMemFree(fixture.context, starts[i], size));
    }
    OK(urIPCClosePhysMemHandleExp(fixture.context, memories[1]));
    OK(urPhysicalMemRelease(memories[0]));
}

static ur_result_t try_create_event(ur_exp_event_flags_t flags, ur_event_handle_t *event) {
    REQUIRE_NEWER(IPC_EVENT_SUPPORT_EXP);
    ur_exp_event_desc_t description = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL, flags};
    return urEventCreateExp(fixture.context, fixture.device, &description, event);
}

// The maker's, and one that was opened from its handle.
static void create_events(ur_event_handle_t events[2]) {
    OK(try_create_event(UR_EXP_EVENT_FLAG_IPC_EXP, &events[0]));
    keep(KIND_EVENT, events[0]);
    struct handle handle = {0};
    OK(urIPCGetEventHandleExp(events[0], &handle.bytes, &handle.size));
    OK(urIPCOpenEventHandleExp(fixture.context, handle.bytes, handle.size, &events[1]));
    keep(KIND_EVENT, events[1]);
    OK(urIPCPutEventHandleExp(fixture.context, handle.bytes));
}

TEST(either_event_waits_for_the_others_signal) {
    ur_event_handle_t events[2] = {NULL};
    create_events(events);
    uint32_t *word = new_words(1);
    for (uint32_t turn = 0; turn < 4; turn++) {
        ur_queue_handle_t queue = new_queue(turn < 2 ? IN_ORDER : OUT_OF_ORDER);
        ur_event_handle_t *other = &events[1 - turn % 2];
        store_slowly(queue, POINTER(word), turn + 1);
        OK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &events[turn % 2]));
        OK(turn < 2 ? urEventWait(1, other) : urEnqueueEventsWait(fixture.queue, 1, other, NULL));
        DATA_IS(download_word(word), turn + 1);
        assert_int_equal(event_status(*other), UR_EVENT_STATUS_COMPLETE);
    }
}

YOKE_TEST(an_event_stands_for_its_latest_signal_and_its_signaller_never_waits) {
    ur_event_handle_t events[2] = {NULL};
    create_events(events);
    assert_int_equal(event_status(events[1]), UR_EVENT_STATUS_COMPLETE);
    struct gate gate = new_gate();
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    OK(LAUNCH(queue, gate.kernel, .global = {1}));
    OK(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, &events[0]));
    OK(urEnqueueEventsWait(new_queue(IN_ORDER), 1, &events[0], NULL));
    CHECK_DATA(event_status(events[1]) != UR_EVENT_STATUS_COMPLETE, "it is complete too soon");
    // The signal outlives the handle that it came through.
    OK(urEventRelease(disown(events[0])));
    open_gate(gate, queue);
    assert_int_equal(event_status(events[1]), UR_EVENT_STATUS_COMPLETE);
}

TEST(only_an_event_made_for_it_has_a_handle) {
    ur_event_handle_t events[2] = {NULL};
    create_events(events);
    struct handle handle = {0};
    REFUSED(INVALID_EVENT, urIPCGetEventHandleExp(events[1], &handle.bytes, &handle.size));
    ur_event_handle_t *plain = new_event();
    REFUSED(
        INVALID_VALUE,
        try_create_event(UR_EXP_EVENT_FLAG_IPC_EXP | UR_EXP_EVENT_FLAG_ENABLE_PROFILING, plain));
    OK(urEnqueueEventsWait(fixture.queue, 0, NULL, plain));
    REFUSED(INVALID_EVENT, urIPCGetEventHandleExp(*plain, &handle.bytes, &handle.size));
}

static ur_result_t try_allocate_exportable(size_t alignment, size_t size,
                                           ur_exp_external_mem_type_t type, void **memory) {
    return urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, alignment, size,
                                                  type, memory);
}

static ur_result_t try_export(ur_exp_external_mem_type_t type, void *memory, int *file) {
    return urMemoryExportExportMemoryHandleExp(fixture.context, fixture.device, type, memory, file);
}

static ur_result_t try_free_exportable(void *memory) {
    return urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory);
}

YOKE_TEST(exportable_memory_is_device_usm_and_each_descriptor_is_the_callers) {
    REQUIRE(MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP);
    void *memory = NULL;
    OK(try_allocate_exportable(4096, BYTES, OPAQUE_FD, &memory));
    assert_int_equal((uintptr_t)memory % 4096, 0);
    assert_int_equal(INFO(ur_usm_type_t, memory, TYPE), UR_USM_TYPE_DEVICE);
    assert_int_equal(INFO(size_t, (char *)memory + 1, SIZE), BYTES);
    int files[3] = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        OK(try_export(OPAQUE_FD, memory, &files[i]));
        assert_true(i > 0 || close(files[0]) == 0);
    }
    assert_int_not_equal(files[1], files[2]);
    run(KERNEL("count_from", POINTER(memory), U32(3)), COUNT, 0);
    WORDS_ARE(download(memory, BYTES), COUNT, 3, 1);
    store_slowly(fixture.queue, POINTER(memory), 1);
    OK(try_free_exportable(memory));
    for (size_t i = 1; i < COUNT_OF(files); i++) {
        assert_int_equal(fcntl(files[i], F_GETFD), FD_CLOEXEC);
        close(files[i]);
    }
}

YOKE_TEST(mistakes_with_exportable_memory_are_refused) {
    REQUIRE(MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP);
    void *memory = NULL;
    int file = -1;
    REFUSED(UNSUPPORTED_FEATURE,
            try_allocate_exportable(0, BYTES, UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT, &memory));
    REFUSED(UNSUPPORTED_SIZE, try_allocate_exportable(0, SIZE_MAX, OPAQUE_FD, &memory));
    REFUSED(INVALID_VALUE, try_allocate_exportable(1024 * MIB, BYTES, OPAQUE_FD, &memory));
    REFUSED(INVALID_VALUE, try_export(OPAQUE_FD, new_words(1), &file));
    OK(try_allocate_exportable(0, BYTES, OPAQUE_FD, &memory));
    REFUSED(INVALID_ENUMERATION, try_export(UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT, memory, &file));
    REFUSED(INVALID_VALUE, try_export(OPAQUE_FD, (char *)memory + 4, &file));
    REFUSED(INVALID_VALUE, try_free_exportable((char *)memory + 4));
    REFUSED(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory));
    REFUSED(INVALID_SIZE, urEnqueueUSMMemcpy(fixture.queue, true, scratch(BYTES + 1), memory,
                                             BYTES + 1, NO_EVENTS));
    OK(try_free_exportable(memory));
    REFUSED(INVALID_VALUE, try_free_exportable(memory));
    assert_int_equal(file, -1);
}

// It puts no handle, since the end of the context does.
static void share_all_in_a_new_context(void) {
    ur_context_handle_t context = NULL;
    OK(urContextCreate(1, &fixture.device, NULL, &context));
    struct handle handle = {0};
    ur_exp_event_desc_t shared = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                  UR_EXP_EVENT_FLAG_IPC_EXP};
    ur_event_handle_t event = NULL;
    OK(urEventCreateExp(context, fixture.device, &shared, &event));
    OK(urIPCGetEventHandleExp(event, &handle.bytes, &handle.size));
    OK(urEventRelease(event));
    OK(urIPCOpenEventHandleExp(context, handle.bytes, handle.size, &event));
    OK(urEventRelease(event));
    if (device_claims(UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP)) {
        void *memory = NULL;
        void *opened = NULL;
        OK(urUSMDeviceAlloc(context, fixture.device, NULL, NULL, BYTES, &memory));
        OK(urIPCGetMemHandleExp(context, memory, &handle.bytes, &handle.size));
        OK(urIPCOpenMemHandleExp(context, fixture.device, handle.bytes, handle.size, &opened));
        OK(urIPCCloseMemHandleExp(context, opened));
        OK(urUSMFree(context, memory));
    }
    // ROCm 6 never releases physical memory that it has imported.
    bool leaks =
        platform_backend() == UR_BACKEND_HIP &&
        QUERY_TEXT(urDeviceGetInfo, fixture.device, UR_DEVICE_INFO_DRIVER_VERSION)[0] == '6';
    if (device_claims(UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP) && !leaks) {
        ur_physical_mem_properties_t properties = {UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, NULL,
                                                   UR_PHYSICAL_MEM_FLAG_ENABLE_IPC};
        ur_physical_mem_handle_t memory = NULL;
        ur_physical_mem_handle_t opened = NULL;
        OK(urPhysicalMemCreate(context, fixture.device, 2 * MIB, &properties, &memory));
        OK(urIPCGetPhysMemHandleExp(context, memory, &handle.bytes, &handle.size));
        OK(urIPCOpenPhysMemHandleExp(context, fixture.device, handle.bytes, handle.size, &opened));
        REFUSED(INVALID_ARGUMENT, urIPCClosePhysMemHandleExp(context, memory));
        OK(urIPCClosePhysMemHandleExp(context, opened));
        OK(urPhysicalMemRelease(memory));
    }
    OK(urContextRelease(context));
}

YOKE_TEST(no_descriptor_is_left) {
    share_all_in_a_new_context();
    // The thread that answers may have yet to close its last connection.
    size_t count = count_descriptors();
    for (int turn = 0; turn < 3; turn++) {
        share_all_in_a_new_context();
    }
    assert_true(EVENTUALLY(count_descriptors() <= count));
}

YOKE_TEST(what_is_not_claimed_is_refused) {
    void *memory = new_words(1);
    struct handle handle = {0};
    ur_physical_mem_handle_t physical = NULL;
    if (!device_claims(UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP)) {
        REFUSED(UNSUPPORTED_FEATURE,
                urIPCGetMemHandleExp(fixture.context, memory, &handle.bytes, &handle.size));
        REFUSED(UNSUPPORTED_FEATURE, try_open((struct handle){scratch(1), 1}, &memory));
    }
    if (!device_claims(UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP)) {
        REFUSED(UNSUPPORTED_FEATURE, try_allocate_exportable(0, BYTES, OPAQUE_FD, &memory));
    }
    if (device_claims(UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP)) {
        unsupported("the device shares every kind of memory");
    }
    REFUSED(UNSUPPORTED_FEATURE,
            try_create_physical(UR_PHYSICAL_MEM_FLAG_ENABLE_IPC, 2 * MIB, &physical));
}
