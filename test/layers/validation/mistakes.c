// Plants each mistake under full validation, and reads the report. The conformance suite's runner
// takes these to any adapter.
#include "test/conformance/fixture/bindless.h"
#include "test/conformance/fixture/external.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define QUARANTINE (4 * MIB)

const struct known_fault known_faults[] = {{.reason = NULL}};

static int log_file;

__attribute__((constructor)) static void switch_validation_on(void) {
    char output[64];
    log_file = memfd_create("reports", 0);
    snprintf(output, sizeof output, "output:file,/proc/self/fd/%d", log_file);
    setenv("UR_LOG_VALIDATION", output, 1);
    setenv("YOKE_VALIDATE", "1", 1);
    setenv("YOKE_VALIDATE_QUARANTINE", "4MiB", 1);
}

// What has been reported since the last call.
static const char *new_reports(void) {
    char *text = scratch(64 * KIB);
    assert_true(read(log_file, text, 64 * KIB - 1) >= 0);
    return text;
}

static void check_report(struct place place, const char *const *parts) {
    const char *report = new_reports();
    for (; *parts; parts++) {
        check_contains(place, report, *parts);
    }
}

#define REPORTED(...) check_report(HERE, (const char *[]){__VA_ARGS__, NULL})
#define NOTHING_REPORTED() assert_string_equal(new_reports(), "")
// The report has the code and all of the parts.
#define CAUGHT(code, call, ...)                                                                    \
    (NOTHING_REPORTED(), REFUSED(code, call),                                                      \
     REPORTED("<VALIDATION>[ERROR]: ", ("[UR_RESULT_ERROR_" #code "]"), __VA_ARGS__))

// Not inlined, and with work after the call, so that reports name them.
__attribute__((noinline)) static ur_event_handle_t make_marker(void) {
    ur_event_handle_t event = NULL;
    OK(urEnqueueEventsWait(fixture.queue, 0, NULL, &event));
    return event;
}

__attribute__((noinline)) static void drop_marker(ur_event_handle_t event) {
    OK(urEventRelease(event));
}

__attribute__((noinline)) static void drop_memory(void *memory) {
    OK(urUSMFree(fixture.context, disown(memory)));
}

static ur_queue_handle_t new_queue_elsewhere(void) {
    return new_queue_on(new_context(1, &fixture.device), fixture.device, IN_ORDER);
}

TEST(broken_preconditions) {
    ur_queue_handle_t queue = fixture.queue;
    uint32_t *word = new_words(1);
    CAUGHT(INVALID_NULL_HANDLE, urQueueFinish(NULL), "urQueueFinish: hQueue is null",
           "called in broken_preconditions");
    CONTAINS(last_error(), "urQueueFinish: hQueue is null");
    CAUGHT(INVALID_NULL_POINTER, urQueueCreate(fixture.context, fixture.device, NULL, NULL),
           "phQueue is null");
    CAUGHT(INVALID_ENUMERATION, urEnqueueUSMPrefetch(queue, word, WORD, 1U << 30, NO_EVENTS),
           "flags has the bits 0x40000000");
    CAUGHT(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(queue, 1, NULL, NULL), "phEventWaitList");
    CAUGHT(INVALID_SIZE, urEnqueueUSMFill(queue, word, 3, word, 4, NO_EVENTS),
           "size % patternSize != 0");
    CAUGHT(INVALID_SIZE, urEnqueueUSMPrefetch(queue, word, 0, 0, NO_EVENTS), "size == 0");
}

TEST(released_handle) {
    ur_event_handle_t event = make_marker();
    OK(urEventRetain(event));
    drop_marker(event);
    OK(urEventWait(1, &event));
    drop_marker(event);
    CAUGHT(INVALID_EVENT, urEventWait(1, &event),
           "urEventWait: phEventWaitList[0]: the event has been released",
           "was made by urEnqueueEventsWait in make_marker",
           "was released by urEventRelease in drop_marker");
    CAUGHT(INVALID_EVENT_WAIT_LIST, urEnqueueEventsWait(fixture.queue, 1, &event, NULL),
           "released");
    CAUGHT(INVALID_EVENT, urEventRetain(event), "urEventRetain: hEvent");
    CAUGHT(INVALID_EVENT, urEventRelease(event), "urEventRelease: hEvent", "in drop_marker");
}

TEST(mistyped_and_unknown_handles) {
    CAUGHT(INVALID_QUEUE, urQueueFinish((void *)fixture.context),
           "hQueue is of the type context, not queue", "made by urContextCreate");
    CAUGHT(INVALID_QUEUE, urQueueFinish(scratch(256)), "which is no queue");
    CAUGHT(INVALID_QUEUE, urQueueRelease((void *)8), "hQueue is 0x8");
    CAUGHT(INVALID_MEM_OBJECT,
           urEnqueueMemImageRead(fixture.queue, new_buffer(NULL, 64), true, (ur_rect_offset_t){0},
                                 (ur_rect_region_t){1, 1, 1}, 0, 0, scratch(64), NO_EVENTS),
           "hImage is a buffer, not an image");
}

TEST(handle_from_a_query_is_borrowed) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    OK(urContextRelease(disown(context)));
    CAUGHT(INVALID_CONTEXT, urContextRetain(context), "the context has been released");
    assert_ptr_equal(QUERY(void *, urQueueGetInfo, queue, UR_QUEUE_INFO_CONTEXT), context);
    CAUGHT(INVALID_CONTEXT, urContextRelease(context), "holds no reference to the context");
    OK(urQueueRelease(disown(queue)));
    CAUGHT(INVALID_CONTEXT, urContextRetain(context), "the context has been released");
}

TEST(borrowed_handle_lasts_as_long_as_any_object_that_gave_it) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t first = new_queue_on(context, fixture.device, IN_ORDER);
    ur_queue_handle_t second = new_queue_on(context, fixture.device, IN_ORDER);
    OK(urContextRelease(disown(context)));
    assert_ptr_equal(QUERY(void *, urQueueGetInfo, first, UR_QUEUE_INFO_CONTEXT), context);
    assert_ptr_equal(QUERY(void *, urQueueGetInfo, second, UR_QUEUE_INFO_CONTEXT), context);
    OK(urQueueRelease(disown(second)));
    // Whether the adapter takes it is not the layer's business.
    urContextGetInfo(context, UR_CONTEXT_INFO_NUM_DEVICES, 0, NULL, &(size_t){0});
    NOTHING_REPORTED();
    OK(urQueueRelease(disown(first)));
    CAUGHT(INVALID_CONTEXT, urContextRetain(context), "the context has been released");
}

TEST(root_device_takes_extra_releases) {
    for (int i = 0; i < 5; i++) {
        OK(urDeviceRelease(fixture.device));
    }
    check_runtime_works();
    NOTHING_REPORTED();
}

static void *churn(void *queue) {
    for (int i = 0; i < 3000; i++) {
        ur_event_handle_t event = NULL;
        void *memory = NULL;
        if (urEnqueueEventsWait(queue, 0, NULL, &event) || urEventRetain(event) ||
            urEventRelease(event) || urEventRelease(event) ||
            try_allocate(UR_USM_TYPE_DEVICE, NULL, 64, &memory) ||
            urUSMFree(fixture.context, memory)) {
            return queue;
        }
    }
    return NULL;
}

TEST(threads_inherit_addresses_from_each_other) {
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, new_queue(IN_ORDER)), 0);
    }
    size_t failures = 0;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failed = NULL;
        pthread_join(threads[i], &failed);
        failures += failed != NULL;
    }
    NOTHING_REPORTED();
    assert_int_equal(failures, 0);
}

TEST(freed_memory) {
    char *host = scratch(64);
    FOR_EACH_USM(type) {
        char *memory = new_usm(type, NULL, 64);
        CAUGHT(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory + 8), "points 8 bytes into");
        drop_memory(memory);
        // It must not pass for a later allocation of its size.
        new_usm(type, NULL, 64);
        CAUGHT(INVALID_MEM_OBJECT,
               urEnqueueUSMMemcpy(fixture.queue, true, host, memory + 8, 8, NO_EVENTS),
               "pSrc points into 64 bytes of", usm_name(type), "that have been freed",
               "pSrc was made by urUSM", "was released by urUSMFree in drop_memory");
        CAUGHT(INVALID_MEM_OBJECT, urEnqueueUSMFill(fixture.queue, memory, 1, host, 8, NO_EVENTS),
               "pMem points into");
        CAUGHT(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory), "urUSMFree: pMem",
               "have been freed");
    }
    CAUGHT(INVALID_MEM_OBJECT, urUSMFree(fixture.context, host), "no USM allocation");
}

TEST(memory_too_large_for_the_quarantine_is_freed_once) {
    void *memory = new_usm(UR_USM_TYPE_DEVICE, NULL, QUARANTINE + 1);
    drop_memory(memory);
    CAUGHT(INVALID_MEM_OBJECT, urUSMFree(fixture.context, memory), "have been freed");
}

TEST(malloc_may_reuse_freed_addresses) {
    for (size_t i = 0; i < 100; i++) {
        size_t size = 100 * KIB + i * 512;
        void *target = new_usm(UR_USM_TYPE_DEVICE, NULL, size);
        upload(target, scratch(size), size);
        drop_memory(target);
    }
    NOTHING_REPORTED();
}

TEST(access_past_an_allocation) {
    ur_queue_handle_t queue = fixture.queue;
    char *memory = new_usm(UR_USM_TYPE_DEVICE, NULL, 1000);
    char *host = scratch(4000);
    OK(urEnqueueUSMMemcpy(queue, true, memory + 999, host, 1, NO_EVENTS));
    CAUGHT(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, memory + 999, host, 2, NO_EVENTS),
           "pDst: 2 bytes at offset 999 reach past the end of 1000 bytes of device USM",
           "pDst was made by urUSMDeviceAlloc");
    CAUGHT(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, host, memory + 8, SIZE_MAX - 3, NO_EVENTS),
           "pSrc: ");
    CAUGHT(INVALID_SIZE, urEnqueueUSMFill2D(queue, memory, 100, 1, host, 1, 11, NO_EVENTS),
           "1001 bytes at offset 0");
    CAUGHT(INVALID_SIZE,
           urEnqueueUSMMemcpy2D(queue, true, host, 8, memory, SIZE_MAX / 2 + 1, 8, 3, NO_EVENTS),
           "pSrc: ");
    CAUGHT(INVALID_SIZE, urEnqueueUSMFill2D(queue, memory, 1001, 1, host, 1, 1, NO_EVENTS),
           "a pitch of 1001");
}

static ur_result_t write_box(ur_mem_handle_t buffer, ur_rect_offset_t origin) {
    return urEnqueueMemBufferWriteRect(fixture.queue, buffer, true, origin, (ur_rect_offset_t){0},
                                       (ur_rect_region_t){10, 10, 2}, 10, 100, 0, 0, scratch(200),
                                       NO_EVENTS);
}

static ur_result_t partition(ur_mem_handle_t buffer, size_t size, ur_mem_handle_t *part) {
    ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, 0, size};
    return urMemBufferPartition(buffer, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION,
                                &region, part);
}

TEST(access_past_a_buffer) {
    ur_queue_handle_t queue = fixture.queue;
    ur_mem_handle_t buffer = new_buffer(NULL, 1000);
    ur_mem_handle_t *part = kept_slot(KIND_BUFFER);
    char *host = scratch(4000);
    OK(urEnqueueMemBufferRead(queue, buffer, true, 996, 4, host, NO_EVENTS));
    CAUGHT(INVALID_SIZE, urEnqueueMemBufferRead(queue, buffer, true, 997, 4, host, NO_EVENTS),
           "hBuffer: 4 bytes at offset 997 reach past the end of a buffer of 1000 bytes",
           "hBuffer was made by urMemBufferCreate");
    CAUGHT(INVALID_SIZE,
           urEnqueueMemBufferWrite(queue, buffer, true, SIZE_MAX - 3, 8, host, NO_EVENTS),
           "hBuffer: 8 bytes");
    OK(write_box(buffer, (ur_rect_offset_t){0, 0, 8}));
    CAUGHT(INVALID_SIZE, write_box(buffer, (ur_rect_offset_t){1, 0, 8}), "200 bytes at offset 801");
    CAUGHT(INVALID_SIZE, write_box(buffer, (ur_rect_offset_t){0, 1ULL << 63, 0}), "hBuffer: ");
    CAUGHT(INVALID_BUFFER_SIZE, partition(buffer, 1001, part), "urMemBufferPartition");
    OK(partition(buffer, 100, part));
    CAUGHT(INVALID_SIZE, urEnqueueMemBufferCopy(queue, buffer, *part, 500, 0, 101, NO_EVENTS),
           "hBufferDst: 101 bytes", "a buffer of 100 bytes");
}

TEST(access_past_an_image) {
    REQUIRE(IMAGE_SUPPORT);
    ur_image_format_t format = {UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT};
    ur_image_desc_t description = {.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = UR_MEM_TYPE_IMAGE2D,
                                   .width = 8,
                                   .height = 4};
    ur_mem_handle_t *image = kept_slot(KIND_BUFFER);
    OK(urMemImageCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, &format, &description, NULL,
                        image));
    const ur_rect_region_t all = {8, 4, 1};
    OK(urEnqueueMemImageRead(fixture.queue, *image, true, (ur_rect_offset_t){0}, all, 0, 0,
                             scratch(KIB), NO_EVENTS));
    CAUGHT(INVALID_SIZE,
           urEnqueueMemImageRead(fixture.queue, *image, true, (ur_rect_offset_t){0, 1, 0}, all, 0,
                                 0, scratch(KIB), NO_EVENTS),
           "in dimension 1, 4 pixels at 1 reach past the image's 4");
}

TEST(mixed_contexts) {
    ur_queue_handle_t stranger = new_queue_elsewhere();
    ur_event_handle_t event = keep(KIND_EVENT, make_marker());
    uint32_t *word = new_words(1);
    ur_event_handle_t *other = new_event();
    OK(urEnqueueEventsWait(stranger, 0, NULL, other));
    OK(urEventWait(2, (ur_event_handle_t[]){event, *other}));
    CAUGHT(INVALID_CONTEXT, urEnqueueEventsWait(stranger, 1, &event, NULL),
           "phEventWaitList[0] belongs to another context than hQueue", "in make_marker",
           "hQueue was made by urQueueCreate");
    CAUGHT(INVALID_CONTEXT,
           urEnqueueMemBufferFill(stranger, new_buffer(NULL, 64), "x", 1, 0, 64, NO_EVENTS),
           "hBuffer belongs to another context");
    CAUGHT(INVALID_CONTEXT, urEnqueueUSMFill(stranger, word, 1, "x", WORD, NO_EVENTS),
           "pMem is device USM of another context than hQueue");
    CAUGHT(INVALID_MEM_OBJECT, urUSMFree(new_context(1, &fixture.device), word), "another context");
}

TEST(context_from_a_native_handle_shares_the_memory) {
    ur_native_handle_t native = 0;
    ur_context_handle_t *alias = kept_slot(KIND_CONTEXT);
    if (urContextGetNativeHandle(fixture.context, &native) ||
        urContextCreateWithNativeHandle(native, fixture.adapter, 1, &fixture.device, NULL, alias)) {
        unsupported("the adapter has no native contexts");
    }
    ur_queue_handle_t queue = new_queue_on(*alias, fixture.device, IN_ORDER);
    uint32_t *word = new_words(1);
    OK(urEnqueueUSMMemcpy(queue, true, word, &(uint32_t){7}, WORD, NO_EVENTS));
    assert_int_equal(download_word(word), 7);
    NOTHING_REPORTED();
}

YOKE_TEST(buffer_copy_between_contexts_is_only_warned_of) {
    ur_queue_handle_t stranger = new_queue_elsewhere();
    ur_mem_handle_t from = new_buffer(NULL, 64);
    ur_mem_handle_t to = new_buffer(NULL, 64);
    NOTHING_REPORTED();
    OK(urEnqueueMemBufferCopy(stranger, from, to, 0, 0, 64, NO_EVENTS));
    REPORTED("<VALIDATION>[WARNING]: ", "hBufferSrc belongs to another context than hQueue",
             "this may be harmless");
}

TEST(kernel_of_another_context) {
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(new_words(1)), U32(1));
    CAUGHT(INVALID_CONTEXT, LAUNCH(new_queue_elsewhere(), kernel, .global = {1}),
           "hKernel belongs to another context than hQueue");
}

TEST(unset_argument) {
    // An earlier kernel, perhaps at the same address, leaves no arguments behind.
    OK(urKernelRelease(disown(KERNEL("add", POINTER(NULL), U32(1)))));
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    uint32_t *word = new_words(1);
    const size_t one = 1;
    OK(try_set_argument(kernel, 0, POINTER(word)));
    CAUGHT(INVALID_KERNEL_ARGS,
           urEnqueueKernelLaunch(fixture.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NO_EVENTS),
           "argument 1 of add", "has not been set", "hKernel was made by urKernelCreate");
    OK(try_set_argument(kernel, 1, U32(3)));
    run(kernel, 1, 0);
    assert_int_equal(download_word(word), 3);
}

TEST(released_buffer_as_an_argument) {
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    ur_kernel_handle_t kernel = KERNEL("add", BUFFER(buffer), U32(1));
    OK(urMemRelease(disown(buffer)));
    CAUGHT(INVALID_MEM_OBJECT, LAUNCH(fixture.queue, kernel, .global = {1}), "argument 0 of add",
           "has been released since it was set", "released by urMemRelease");
}

TEST(freed_pointer_as_an_argument_is_a_warning) {
    uint32_t *before = new_words(1);
    uint32_t *after = new_words(2);
    drop_memory(before);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(before), U32(1));
    REPORTED("[WARNING]: urKernelSetArgPointer: argument 0 points into 4 bytes", "drop_memory",
             "this may be harmless, if the kernel never follows the pointer");
    SET_ARGUMENTS(kernel, POINTER(before), U32(1));
    SET_ARGUMENTS(kernel, POINTER(after), U32(1));
    drop_memory(after);
    NOTHING_REPORTED();
    // Harmless, since the memory is in quarantine.
    run(kernel, 1, 0);
    OK(urQueueFinish(fixture.queue));
    REPORTED("[WARNING]: urEnqueueKernelLaunch: argument 0 points into 8 bytes");
}

TEST(pointer_of_another_context_as_an_argument_is_a_warning) {
    ur_context_handle_t other = new_context(1, &fixture.device);
    void *foreign = NULL;
    OK(urUSMDeviceAlloc(other, fixture.device, NULL, NULL, WORD, &foreign));
    bool is_taken = try_set_argument(new_kernel(suite_program(), "add"), 0, POINTER(foreign)) ==
                    UR_RESULT_SUCCESS;
    OK(urUSMFree(other, foreign));
    if (!is_taken) {
        unsupported("the adapter takes no pointer of another context");
    }
    REPORTED("[WARNING]: ", "device USM of another context", "this may be harmless");
}

TEST(cooperative_grid_too_large) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "pass_round");
    const size_t size = 64;
    uint32_t groups = 0;
    if (urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, &size, WORD, &groups)) {
        unsupported("the adapter has no occupancy query");
    }
    // With no rounds there is no barrier, so a launch that gets through does not hang.
    SET_ARGUMENTS(kernel, POINTER(new_words((groups + 1) * size)), LOCAL(WORD), U32(0));
    OK(LAUNCH(fixture.queue, kernel, .global = {groups * size}, .local = {size},
              .is_cooperative = true));
    CAUGHT(OUT_OF_RESOURCES,
           LAUNCH(fixture.queue, kernel, .global = {(groups + 1) * size}, .local = {size},
                  .is_cooperative = true),
           "cooperative launch of pass_round", "urKernelSuggestMaxCooperativeGroupCount allows");
}

#define CARRIED(type, index, size, value)                                                          \
    {                                                                                              \
        UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, NULL, UR_EXP_KERNEL_ARG_TYPE_##type, index,   \
            size, {                                                                                \
            value                                                                                  \
        }                                                                                          \
    }
#define CARRIED_POINTER(index, address)                                                            \
    CARRIED(POINTER, index, sizeof(void *), .pointer = (address))
#define CARRIED_WORD(index, word) CARRIED(VALUE, index, WORD, .value = &(uint32_t){word})
#define LIST(...)                                                                                  \
    sizeof((ur_exp_kernel_arg_properties_t[]){__VA_ARGS__}) /                                      \
        sizeof(ur_exp_kernel_arg_properties_t),                                                    \
        (ur_exp_kernel_arg_properties_t[]) {                                                       \
        __VA_ARGS__                                                                                \
    }

static const size_t one_item = 1;

__attribute__((noinline)) static ur_result_t
carry(ur_kernel_handle_t kernel, uint32_t count, const ur_exp_kernel_arg_properties_t *arguments) {
    // Not a tail call, so that reports name this function.
    volatile ur_result_t result = urEnqueueKernelLaunchWithArgsExp(
        fixture.queue, kernel, 1, NULL, &one_item, NULL, count, arguments, NULL, NO_EVENTS);
    return result;
}

YOKE_TEST(carried_arguments_need_not_be_set) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    uint32_t *word = new_words(1);
    CAUGHT(INVALID_KERNEL_ARGS, carry(kernel, LIST(CARRIED_POINTER(0, word))),
           "urEnqueueKernelLaunchWithArgsExp: argument 1 of add", "called in carry");
    OK(carry(kernel, LIST(CARRIED_WORD(1, 3), CARRIED_POINTER(0, word))));
    assert_int_equal(download_word(word), 3);
    NOTHING_REPORTED();
}

YOKE_TEST(carried_argument_replaces_a_released_one) {
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    ur_kernel_handle_t kernel = KERNEL("add", BUFFER(buffer), U32(1));
    OK(urMemRelease(disown(buffer)));
    uint32_t *word = new_words(1);
    OK(carry(kernel, LIST(CARRIED_POINTER(0, word), CARRIED_WORD(1, 5))));
    assert_int_equal(download_word(word), 5);
    NOTHING_REPORTED();
}

TEST(mistakes_in_carried_arguments) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    ur_mem_handle_t *foreign = kept_slot(KIND_BUFFER);
    OK(urMemBufferCreate(new_context(1, &fixture.device), UR_MEM_FLAG_READ_WRITE, WORD, NULL,
                         foreign));
    CAUGHT(INVALID_CONTEXT,
           carry(kernel, LIST(CARRIED(MEM_OBJ, 0, 8, .memObjTuple.hMem = *foreign))),
           "pArgs[0] belongs to another context than hQueue");
    CAUGHT(INVALID_SAMPLER, carry(kernel, LIST(CARRIED(SAMPLER, 0, 8, .sampler = (void *)buffer))),
           "pArgs[0] is of the type mem, not sampler");
    CAUGHT(INVALID_SAMPLER, carry(kernel, LIST(CARRIED(SAMPLER, 0, 8, .sampler = NULL))),
           "pArgs[0].value.sampler is null");
    CAUGHT(INVALID_NULL_POINTER, carry(kernel, LIST(CARRIED(VALUE, 0, 8, .value = NULL))),
           "pArgs[0].value.value is null");
    CAUGHT(INVALID_ENUMERATION, carry(kernel, LIST({.type = 9})), "pArgs[");

    OK(urMemRelease(disown(buffer)));
    const ur_exp_kernel_arg_properties_t stale[] = {
        CARRIED_WORD(1, 1), CARRIED(MEM_OBJ, 0, 8, .memObjTuple.hMem = buffer)};
    CAUGHT(INVALID_MEM_OBJECT, carry(kernel, 2, stale), "pArgs[1]: the mem has been released",
           "released by urMemRelease");
    CAUGHT(INVALID_MEM_OBJECT,
           urKernelGetSuggestedLocalWorkSizeWithArgs(kernel, fixture.queue, 1, &(size_t){0},
                                                     &one_item, 2, stale, &(size_t){0}),
           "pArgs[1]: the mem");
    ur_event_handle_t event = make_marker();
    drop_marker(event);
    CAUGHT(INVALID_EVENT_WAIT_LIST,
           urEnqueueKernelLaunchWithArgsExp(fixture.queue, kernel, 1, NULL, &one_item, NULL, 0,
                                            NULL, NULL, 1, &event, NULL),
           "phEventWaitList[0]: the event has been released");
}

YOKE_TEST(freed_pointer_as_a_carried_argument_is_a_warning) {
    uint32_t *word = new_words(1);
    drop_memory(word);
    OK(carry(new_kernel(suite_program(), "add"),
             LIST(CARRIED_WORD(1, 1), CARRIED_POINTER(0, word))));
    OK(urQueueFinish(fixture.queue));
    REPORTED("[WARNING]: urEnqueueKernelLaunchWithArgsExp: argument 0 points into 4 bytes",
             "drop_memory");
}

static ur_result_t record_carrying(ur_exp_command_buffer_handle_t commands,
                                   ur_kernel_handle_t kernel, uint32_t count,
                                   const ur_exp_kernel_arg_properties_t *arguments) {
    return urCommandBufferAppendKernelLaunchWithArgsExp(commands, kernel, 1, NULL, &one_item, NULL,
                                                        count, arguments, 0, NULL, 0, NULL, 0, NULL,
                                                        NULL, NULL, NULL);
}

YOKE_TEST(arguments_carried_into_a_command_buffer) {
    REQUIRE(COMMAND_BUFFER_SUPPORT_EXP);
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
    ur_exp_command_buffer_handle_t *commands = kept_slot(KIND_COMMAND_BUFFER);
    OK(urCommandBufferCreateExp(fixture.context, fixture.device, &description, commands));
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    OK(urMemRelease(disown(buffer)));
    CAUGHT(INVALID_MEM_OBJECT,
           record_carrying(*commands, kernel,
                           LIST(CARRIED(MEM_OBJ, 0, 8, .memObjTuple.hMem = buffer))),
           "pArgs[0]: the mem has been released");
    CAUGHT(INVALID_KERNEL_ARGS, record_carrying(*commands, kernel, LIST(CARRIED_WORD(1, 1))),
           "argument 0 of add");
    OK(record_carrying(*commands, kernel,
                       LIST(CARRIED_POINTER(0, new_words(1)), CARRIED_WORD(1, 1))));
    NOTHING_REPORTED();
}

YOKE_TEST(graphs_are_the_programs_from_their_making_or_their_captures_end) {
    ur_exp_graph_handle_t graph = NULL;
    bool is_empty = false;
    OK(urQueueBeginGraphCaptureExp(fixture.queue));
    OK(urQueueGetGraphExp(fixture.queue, &graph));
    OK(urGraphIsEmptyExp(graph, &is_empty));
    CAUGHT(INVALID_GRAPH, urGraphDestroyExp(graph), "holds no reference");
    OK(urQueueEndGraphCaptureExp(fixture.queue, &graph));
    OK(urQueueBeginCaptureIntoGraphExp(fixture.queue, graph));
    OK(urQueueGetGraphExp(fixture.queue, &graph));
    OK(urEnqueueEventsWait(fixture.queue, NO_EVENTS));
    OK(urQueueEndGraphCaptureExp(fixture.queue, &graph));
    ur_exp_executable_graph_handle_t executable = NULL;
    OK(urGraphInstantiateGraphExp(graph, &executable));
    OK(urGraphDestroyExp(graph));
    CAUGHT(INVALID_GRAPH, urGraphIsEmptyExp(graph, &is_empty), "has been released");
    OK(urGraphExecutableGraphDestroyExp(executable));
    CAUGHT(INVALID_GRAPH, urEnqueueGraphExp(fixture.queue, executable, NO_EVENTS),
           "has been released");
}

YOKE_TEST(cooperative_grid_in_a_chain_of_properties) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "pass_round");
    const size_t size = 64;
    uint32_t groups = 0;
    if (urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, &size, WORD, &groups)) {
        unsupported("the adapter has no occupancy query");
    }
    const size_t too_many = (groups + 1) * size;
    uint32_t *words = new_words(too_many);
    const ur_kernel_launch_ext_properties_t chain = {UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES,
                                                     NULL, UR_KERNEL_LAUNCH_FLAG_COOPERATIVE};
    CAUGHT(OUT_OF_RESOURCES,
           urEnqueueKernelLaunchWithArgsExp(
               fixture.queue, kernel, 1, NULL, &too_many, &size,
               LIST(CARRIED_POINTER(0, words), CARRIED(LOCAL, 1, WORD, 0), CARRIED_WORD(2, 0)),
               &chain, NO_EVENTS),
           "cooperative launch of pass_round");
    SET_ARGUMENTS(kernel, POINTER(words), LOCAL(WORD), U32(0));
    CAUGHT(OUT_OF_RESOURCES,
           later_forms()->Enqueue.pfnKernelLaunch2026(fixture.queue, kernel, 1, NULL, &too_many,
                                                      &size, &chain, NO_EVENTS),
           "urEnqueueKernelLaunch: pGlobalWorkSize gives the cooperative");
}

TEST(later_forms_are_checked_under_their_exported_names) {
    ur_kernel_handle_t kernel = new_kernel(suite_program(), "add");
    ur_program_handle_t no_program = (void *)kernel;
    CAUGHT(INVALID_KERNEL_ARGS,
           later_forms()->Enqueue.pfnKernelLaunch2026(fixture.queue, kernel, 1, NULL, &one_item,
                                                      NULL, NULL, NO_EVENTS),
           "urEnqueueKernelLaunch: argument 0 of add");
    CAUGHT(INVALID_PROGRAM,
           later_forms()->ProgramExp.pfnBuildExp2026(no_program, 1, &fixture.device, 0, NULL),
           "urProgramBuildExp: hProgram is of the type kernel");
    CAUGHT(
        INVALID_ENUMERATION,
        later_forms()->ProgramExp.pfnCompileExp2026(suite_program(), 1, &fixture.device, 8, NULL),
        "urProgramCompileExp: flags has the bits 0x8");
    CAUGHT(INVALID_PROGRAM,
           later_forms()->ProgramExp.pfnLinkExp2026(fixture.context, 1, &fixture.device, 0, 1,
                                                    &no_program, NULL, &(ur_program_handle_t){0}),
           "urProgramLinkExp: phPrograms[0]");
    CAUGHT(INVALID_PROGRAM, urProgramDynamicLinkExp(fixture.context, 1, &no_program),
           "phPrograms[0] is of the type kernel");
    CAUGHT(INVALID_DEVICE, urDeviceWaitExp((void *)kernel), "hDevice is of the type kernel");
}

static void do_nothing(void *unused) {
    (void)unused;
}

YOKE_TEST(host_task_has_a_wait_list_and_an_event) {
    REQUIRE(ENQUEUE_HOST_TASK_SUPPORT_EXP);
    ur_event_handle_t event = NULL;
    OK(urEnqueueHostTaskExp(fixture.queue, do_nothing, NULL, NULL, 0, NULL, &event));
    OK(urEventWait(1, &event));
    drop_marker(event);
    CAUGHT(INVALID_EVENT_WAIT_LIST,
           urEnqueueHostTaskExp(fixture.queue, do_nothing, NULL, NULL, 1, &event, NULL),
           "was made by urEnqueueHostTaskExp");
}

YOKE_TEST(signalling_a_reusable_event_gives_no_reference) {
    REQUIRE(REUSABLE_EVENTS_SUPPORT_EXP);
    ur_event_handle_t event = NULL;
    OK(urEventCreateExp(fixture.context, fixture.device,
                        &(ur_exp_event_desc_t){.stype = UR_STRUCTURE_TYPE_EXP_EVENT_DESC}, &event));
    for (int i = 0; i < 2; i++) {
        OK(urEnqueueEventsWaitWithBarrierExt(fixture.queue, NULL, 0, NULL, &event));
        OK(urEventWait(1, &event));
    }
    drop_marker(event);
    CAUGHT(INVALID_EVENT, urEventRelease(event), "was made by urEventCreateExp", "in drop_marker");
}

YOKE_TEST(registered_memory_is_an_allocation) {
    REQUIRE(USM_HOST_ALLOC_REGISTER_SUPPORT_EXP);
    static _Alignas(4096) char pages[2][4096];
    ur_queue_handle_t queue = fixture.queue;
    void *device = new_usm(UR_USM_TYPE_DEVICE, NULL, sizeof pages);
    OK(urUSMHostAllocRegisterExp(fixture.context, pages, sizeof *pages, NULL));
    OK(urEnqueueUSMMemcpy(queue, true, device, pages, sizeof *pages, NO_EVENTS));
    CAUGHT(INVALID_SIZE, urEnqueueUSMMemcpy(queue, true, device, pages, sizeof pages, NO_EVENTS),
           "past the end of 4096 bytes of registered host memory",
           "pSrc was made by urUSMHostAllocRegisterExp");
    CAUGHT(INVALID_MEM_OBJECT, urUSMFree(fixture.context, pages), "pMem is registered host memory");
    CAUGHT(INVALID_VALUE, urUSMHostAllocUnregisterExp(fixture.context, device),
           "pHostMem is device USM");
    OK(urUSMHostAllocUnregisterExp(fixture.context, pages));
    OK(urEnqueueUSMMemcpy(queue, true, device, pages, sizeof pages, NO_EVENTS));
    NOTHING_REPORTED();
    assert_true(urUSMHostAllocUnregisterExp(fixture.context, pages) != UR_RESULT_SUCCESS);
    REPORTED("[ERROR]: urUSMHostAllocUnregisterExp: ", "where no registration of hContext starts");
}

TEST(bindless_handle_ends_twice) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    struct pixels memory = new_image_memory(&(ur_image_desc_t)IMAGE(IMAGE1D, 4), NULL);
    uintptr_t pixels = (uintptr_t)disown(memory.pointer);
    uintptr_t handle;
    // CUDA gives both kinds the same number.
    OK(make_unsampled(memory, kept_slot(KIND_UNSAMPLED_IMAGE)));
    OK(make_sampled(memory, &plain_sampler, &handle));
    OK(urBindlessImagesSampledImageHandleDestroyExp(fixture.context, fixture.device, handle));
    CAUGHT(INVALID_VALUE,
           urBindlessImagesSampledImageHandleDestroyExp(fixture.context, fixture.device, handle),
           "hImage, the sampled image", "was made by urBindlessImagesSampledImageCreateExp");
    OK(urBindlessImagesImageFreeExp(fixture.context, fixture.device, pixels));
    CAUGHT(INVALID_MEM_OBJECT,
           urBindlessImagesImageFreeExp(fixture.context, fixture.device, pixels),
           "hImageMem, the image memory", "was made by urBindlessImagesImageAllocateExp");
}

TEST(imports_end_twice) {
    struct shared_semaphore semaphore = share_semaphore(BINARY);
    end_semaphore(&semaphore);
    CAUGHT(INVALID_VALUE, SIGNAL(fixture.queue, semaphore.handle, 0, NO_EVENTS), "hSemaphore",
           "was made by urBindlessImagesImportExternalSemaphoreExp");

    ur_exp_external_mem_handle_t memory;
    void *pointer;
    OK(try_import_memory(new_memory_file(KIB), KIB, OPAQUE_MEMORY, &memory));
    // Both mappings have one address.
    for (int i = 0; i < 2; i++) {
        OK(urBindlessImagesMapExternalLinearMemoryExp(fixture.context, fixture.device, 0, KIB,
                                                      memory, &pointer));
    }
    OK(urBindlessImagesReleaseExternalMemoryExp(fixture.context, fixture.device, memory));
    for (int i = 0; i < 2; i++) {
        OK(urBindlessImagesFreeMappedLinearMemoryExp(fixture.context, fixture.device, pointer));
    }
    CAUGHT(INVALID_VALUE,
           urBindlessImagesFreeMappedLinearMemoryExp(fixture.context, fixture.device, pointer),
           "pMem, the mapping of external memory",
           "was made by urBindlessImagesMapExternalLinearMemoryExp");
}
