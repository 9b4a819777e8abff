// Native handles, out and in again. A queue made from another's handle does work that the first
// cannot see, as a client's own calls to the driver would.
#include "test/conformance/fixture/fixture.h"

#define OFFERED(call)                                                                              \
    do {                                                                                           \
        ur_result_t result = (call);                                                               \
        if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {                                       \
            unsupported("the adapter does not share this object");                                 \
        }                                                                                          \
        check_result(HERE, #call, result, UR_RESULT_SUCCESS);                                      \
    } while (0)

static ur_queue_handle_t alias_of(ur_queue_handle_t queue) {
    ur_native_handle_t native = 0;
    ur_queue_handle_t *alias = kept_slot(KIND_QUEUE);
    // As libsycl does: Level Zero tells here which kind of object the handle is.
    ur_queue_native_desc_t form = {UR_STRUCTURE_TYPE_QUEUE_NATIVE_DESC, NULL, &(int32_t){0}};
    ur_queue_native_properties_t lent = {UR_STRUCTURE_TYPE_QUEUE_NATIVE_PROPERTIES, &form, false};
    OFFERED(urQueueGetNativeHandle(queue, &form, &native));
    OK(urQueueCreateWithNativeHandle(native, fixture.context, fixture.device, &lent, alias));
    return *alias;
}

TEST(platform) {
    ur_native_handle_t native = 0;
    ur_platform_handle_t platform = NULL;
    OFFERED(urPlatformGetNativeHandle(fixture.platform, &native));
    OK(urPlatformCreateWithNativeHandle(native, fixture.adapter, NULL, &platform));
    assert_ptr_equal(platform, fixture.platform);
}

TEST(device_and_context) {
    ur_native_handle_t native = 0;
    ur_native_handle_t again = 0;
    ur_device_handle_t device = NULL;
    OFFERED(urDeviceGetNativeHandle(fixture.device, &native));
    OK(urDeviceCreateWithNativeHandle(native, fixture.adapter, NULL, &device));
    assert_ptr_equal(device, fixture.device);
    ur_context_handle_t context = NULL;
    OFFERED(urContextGetNativeHandle(fixture.context, &native));
    OFFERED(urContextCreateWithNativeHandle(native, fixture.adapter, 1, &device, NULL, &context));
    OK(urContextGetNativeHandle(context, &again));
    assert_int_equal(again, native);
    OK(urContextRelease(context));
    check_runtime_works();
}

TEST(finish_covers_unseen_work) {
    for (ur_queue_flags_t flags = IN_ORDER; flags <= OUT_OF_ORDER; flags++) {
        uint32_t *word = new_words(1);
        ur_queue_handle_t queue = new_queue(flags);
        ur_queue_handle_t alias = alias_of(queue);
        OK(urQueueFinish(queue));
        ur_event_handle_t unseen = store_slowly(alias, POINTER(word), 7);
        OK(urQueueFinish(queue));
        assert_int_equal(event_status(unseen), UR_EVENT_STATUS_COMPLETE);
        assert_true(EVENTUALLY(QUERY(ur_bool_t, urQueueGetInfo, queue, UR_QUEUE_INFO_EMPTY)));
        // The handle was only lent to the alias.
        OK(urQueueRelease(disown(alias)));
        OK(urEnqueueUSMFill(queue, word, 1, "\x01", 1, NO_EVENTS));
        OK(urQueueFinish(queue));
        DATA_IS(download_word(word), 1);
    }
}

TEST(imported_event_orders_work) {
    uint32_t *word = new_words(1);
    uint32_t seen = 0;
    ur_native_handle_t native = 0;
    OFFERED(urEventGetNativeHandle(store_slowly(new_queue(IN_ORDER), POINTER(word), 9), &native));
    ur_event_handle_t *imported = new_event();
    OFFERED(urEventCreateWithNativeHandle(native, fixture.context, NULL, imported));
    OK(urEnqueueUSMMemcpy(fixture.queue, true, &seen, word, WORD, 1, imported, NULL));
    DATA_IS(seen, 9);
    OK(urEventWait(1, imported));
}

// Upstream's suite makes the events of its wait lists this way.
YOKE_TEST(null_native_handle_gives_a_complete_event) {
    ur_native_handle_t native = 0;
    OFFERED(urQueueGetNativeHandle(new_queue(IN_ORDER), NULL, &native));
    ur_event_handle_t *event = new_event();
    OK(urEventCreateWithNativeHandle(0, fixture.context, NULL, event));
    assert_int_equal(
        QUERY(ur_event_status_t, urEventGetInfo, *event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS),
        UR_EVENT_STATUS_COMPLETE);
    OK(urEnqueueEventsWait(fixture.queue, 1, event, NULL));
    OK(urQueueFinish(fixture.queue));
    native = 0;
    OK(urEventGetNativeHandle(*event, &native));
    assert_true(native != 0);
}

// A small copy may be done by the host on the spot, and a launch never is.
YOKE_TEST(imported_event_names_the_drivers_queue) {
    uint32_t *word = new_words(1);
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    ur_event_handle_t *copied = new_event();
    OK(urEnqueueUSMMemcpy(queue, true, word, "four", WORD, 0, NULL, copied));
    for (int is_launch = 0; is_launch < 2; is_launch++) {
        ur_event_handle_t event = is_launch ? store_slowly(queue, POINTER(word), 9) : *copied;
        ur_native_handle_t native = 0;
        ur_event_handle_t *imported = new_event();
        OFFERED(urEventGetNativeHandle(event, &native));
        OK(urEventCreateWithNativeHandle(native, fixture.context, NULL, imported));
        ur_queue_handle_t named =
            QUERY(ur_queue_handle_t, urEventGetInfo, *imported, UR_EVENT_INFO_COMMAND_QUEUE);
        if (QUERY(ur_backend_t, urPlatformGetInfo, fixture.platform, UR_PLATFORM_INFO_BACKEND) !=
            UR_BACKEND_OPENCL) {
            assert_null(named);
            continue;
        }
        ur_native_handle_t expected = 0;
        OK(urQueueGetNativeHandle(named, NULL, &native));
        OK(urQueueGetNativeHandle(queue, NULL, &expected));
        assert_int_equal(native, expected);
    }
}

TEST(imported_buffer_writes_back) {
    uint8_t *first = random_bytes(KIB);
    uint8_t *second = random_bytes(KIB);
    ur_mem_handle_t buffer = new_buffer(first, KIB);
    ur_mem_handle_t imported = NULL;
    ur_native_handle_t native = 0;
    OFFERED(urMemGetNativeHandle(buffer, fixture.device, &native));
    OFFERED(urMemBufferCreateWithNativeHandle(native, fixture.context, NULL, &imported));
    assert_int_equal(QUERY(size_t, urMemGetInfo, imported, UR_MEM_INFO_SIZE), KIB);
    SAME_BYTES(read_buffer(imported, KIB), first, KIB);
    OK(urEnqueueMemBufferWrite(fixture.queue, imported, true, 0, KIB, second, NO_EVENTS));
    OK(urMemRelease(imported));
    SAME_BYTES(read_buffer(buffer, KIB), second, KIB);
}

YOKE_TEST(imported_host_memory_is_the_buffer) {
    if (platform_backend() == UR_BACKEND_OPENCL) {
        unsupported("an OpenCL buffer is not a pointer");
    }
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    ur_mem_handle_t *imported = kept_slot(KIND_BUFFER);
    OFFERED(urMemBufferCreateWithNativeHandle((ur_native_handle_t)word, fixture.context, NULL,
                                              imported));
    *word = 10;
    run(KERNEL("add", BUFFER(*imported), U32(5)), 1, 0);
    OK(urQueueFinish(fixture.queue));
    DATA_IS(*word, 15);
}

YOKE_TEST(imported_device_memory_gets_another_devices_writes_back) {
    if (platform_backend() == UR_BACKEND_OPENCL) {
        unsupported("an OpenCL buffer is not a pointer");
    }
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    ur_queue_handle_t first = new_queue_on(context, devices[0], IN_ORDER);
    ur_queue_handle_t second = new_queue_on(context, devices[1], IN_ORDER);
    uint32_t words[] = {1, 0};
    void *memory = NULL;
    ur_mem_handle_t imported = NULL;
    OK(urUSMDeviceAlloc(context, devices[0], NULL, NULL, sizeof words, &memory));
    OK(urEnqueueUSMMemcpy(first, true, memory, words, sizeof words, NO_EVENTS));
    OK(urMemBufferCreateWithNativeHandle((ur_native_handle_t)memory, context, NULL, &imported));
    OK(urEnqueueMemBufferWrite(second, imported, true, WORD, WORD, &(uint32_t){2}, NO_EVENTS));
    OK(urMemRelease(imported));
    OK(urEnqueueUSMMemcpy(first, true, words, memory, sizeof words, NO_EVENTS));
    OK(urUSMFree(context, memory));
    WORDS_ARE(words, 2, 1, 1);
}

YOKE_TEST(a_program_is_built_when_its_handle_goes_out) {
    ur_program_handle_t program = new_program(
        fixture.context, "YOKE_KERNEL(store, (YOKE_GLOBAL uint32_t *, word)) { *word = 6; }");
    ur_native_handle_t native = 0;
    OFFERED(urProgramGetNativeHandle(program, &native));
    assert_true(native != 0);
    uint32_t *word = new_words(1);
    run(SET_ARGUMENTS(new_kernel(program, "store"), POINTER(word)), 1, 0);
    DATA_IS(download_word(word), 6);
}

static void check_adds(ur_kernel_handle_t add) {
    uint32_t *words = new_words(64);
    run(SET_ARGUMENTS(add, POINTER(words), U32(5)), 64, 0);
    WORDS_ARE(download(words, 64 * WORD), 64, 5, 0);
}

YOKE_TEST(imported_kernel_runs) {
    ur_native_handle_t native = 0;
    OFFERED(urKernelGetNativeHandle(new_kernel(suite_program(), "add"), &native));
    ur_kernel_handle_t *kernel = kept_slot(KIND_KERNEL);
    // The specification lets Level Zero insist on the program.
    bool needs_program = QUERY(ur_backend_t, urPlatformGetInfo, fixture.platform,
                               UR_PLATFORM_INFO_BACKEND) == UR_BACKEND_LEVEL_ZERO;
    if (needs_program) {
        REFUSED(INVALID_NULL_HANDLE,
                urKernelCreateWithNativeHandle(native, fixture.context, NULL, NULL, kernel));
    }
    OK(urKernelCreateWithNativeHandle(native, fixture.context,
                                      needs_program ? suite_program() : NULL, NULL, kernel));
    check_adds(*kernel);
    ur_native_handle_t expected = 0;
    OK(urProgramGetNativeHandle(suite_program(), &expected));
    OK(urProgramGetNativeHandle(
        QUERY(ur_program_handle_t, urKernelGetInfo, *kernel, UR_KERNEL_INFO_PROGRAM), &native));
    assert_int_equal(native, expected);
}

// Intel's libraries build a module for one card, and import it into a context of all.
YOKE_TEST(imported_program_runs_on_each_device) {
    ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t context = new_context(2, devices);
    ur_native_handle_t native = 0;
    ur_program_handle_t *program = kept_slot(KIND_PROGRAM);
    OFFERED(urProgramGetNativeHandle(new_suite_program(context), &native));
    OFFERED(urProgramCreateWithNativeHandle(native, context, NULL, program));
    ur_device_handle_t served[2] = {NULL};
    OK(urProgramGetInfo(*program, UR_PROGRAM_INFO_DEVICES, sizeof served, served, NULL));
    assert_non_null(served[0]);
    ur_kernel_handle_t kernel = new_kernel(*program, "count_from");
    for (uint32_t i = 0; i < COUNT_OF(served) && served[i]; i++) {
        ur_queue_handle_t queue = new_queue_on(context, served[i], IN_ORDER);
        void *memory = NULL;
        uint32_t words[64];
        OK(urUSMDeviceAlloc(context, served[i], NULL, NULL, sizeof words, &memory));
        OK(LAUNCH(queue, SET_ARGUMENTS(kernel, POINTER(memory), U32(i)),
                  .global = {COUNT_OF(words)}));
        OK(urEnqueueUSMMemcpy(queue, true, words, memory, sizeof words, NO_EVENTS));
        OK(urUSMFree(context, memory));
        WORDS_ARE(words, COUNT_OF(words), i, 1);
    }
    OK(urKernelRelease(disown(kernel)));
    OK(urProgramRelease(disown(*program)));
}

YOKE_TEST(lent_program_runs_and_outlives_the_loan) {
    ur_native_handle_t native = 0;
    OFFERED(urProgramGetNativeHandle(suite_program(), &native));
    ur_program_handle_t program = NULL;
    OFFERED(urProgramCreateWithNativeHandle(native, fixture.context, NULL, &program));
    ur_kernel_handle_t kernel = new_kernel(program, "add");
    OK(urProgramRelease(program));
    check_adds(kernel);
    OK(urKernelRelease(disown(kernel)));
    check_adds(new_kernel(suite_program(), "add"));
}

TEST(lent_sampler_keeps_its_settings) {
    REQUIRE(IMAGE_SUPPORT);
    ur_sampler_desc_t description = {UR_STRUCTURE_TYPE_SAMPLER_DESC, NULL, true,
                                     UR_SAMPLER_ADDRESSING_MODE_REPEAT,
                                     UR_SAMPLER_FILTER_MODE_LINEAR};
    ur_sampler_handle_t *sampler = kept_slot(KIND_SAMPLER);
    ur_sampler_handle_t *alias = kept_slot(KIND_SAMPLER);
    ur_native_handle_t native = 0;
    OK(urSamplerCreate(fixture.context, &description, sampler));
    OFFERED(urSamplerGetNativeHandle(*sampler, &native));
    OK(urSamplerCreateWithNativeHandle(native, fixture.context, NULL, alias));
    assert_int_equal(QUERY(uint32_t, urSamplerGetInfo, *alias, UR_SAMPLER_INFO_ADDRESSING_MODE),
                     description.addressingMode);
}

YOKE_TEST(lent_image_has_the_same_pixels) {
    REQUIRE(IMAGE_SUPPORT);
    const ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA,
                                      UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8};
    const ur_image_desc_t shape = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 16,
                                   .height = 16,
                                   .depth = 1,
                                   .arraySize = 1};
    uint8_t *pixels = random_bytes(KIB);
    uint8_t *seen = scratch(KIB);
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    ur_mem_handle_t *alias = kept_slot(KIND_BUFFER);
    ur_native_handle_t native = 0;
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, &format, &shape,
                        pixels, image));
    OFFERED(urMemGetNativeHandle(*image, fixture.device, &native));
    OK(urMemImageCreateWithNativeHandle(native, fixture.context, &format, &shape, NULL, alias));
    OK(urEnqueueMemImageRead(fixture.queue, *alias, true, (ur_rect_offset_t){0},
                             (ur_rect_region_t){16, 16, 1}, 0, 0, seen, NO_EVENTS));
    SAME_BYTES(seen, pixels, KIB);
}

TEST(unknown_function_has_no_address) {
    void *address = NULL;
    REFUSED_EITHER(
        INVALID_KERNEL_NAME, UNSUPPORTED_FEATURE,
        urProgramGetFunctionPointer(fixture.device, suite_program(), "absent", &address));
}

struct errand {
    ur_queue_handle_t alias;
    uint32_t *words;
    ur_result_t result;
};

static void copy_word(ur_queue_handle_t queue, void *data) {
    (void)queue;
    struct errand *errand = data;
    errand->result =
        urEnqueueUSMMemcpy(errand->alias, false, errand->words + 1, errand->words, WORD, NO_EVENTS);
}

TEST(command_runs_in_its_place) {
    REQUIRE(ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER | PROFILING);
    struct errand errand = {alias_of(queue), new_words(2), UR_RESULT_ERROR_UNKNOWN};
    ur_event_handle_t stored = store_slowly(new_queue(IN_ORDER), POINTER(errand.words), 3);
    ur_event_handle_t *done = new_event();
    OK(urEnqueueNativeCommandExp(queue, copy_word, &errand, 0, NULL, NULL, 1, &stored, done));
    OK(errand.result);
    OK(urEventWait(1, done));
    DATA_IS(download_word(errand.words + 1), 3);
    assert_true(QUERY(uint64_t, urEventGetProfilingInfo, *done, UR_PROFILING_INFO_COMMAND_START) <=
                QUERY(uint64_t, urEventGetProfilingInfo, *done, UR_PROFILING_INFO_COMMAND_END));
}
