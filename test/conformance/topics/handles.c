// Null, mistyped and released handles, with no validation layer.
#include "test/conformance/fixture/fixture.h"

// Calls that take each type of handle, first or later, and are otherwise correct.
struct calls {
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_event_handle_t event;
    ur_mem_handle_t buffer;
    ur_program_handle_t program;
    ur_kernel_handle_t kernel;
    uint32_t *word;
};

static struct calls new_calls(void) {
    struct calls calls = {.word = new_words(1)};
    calls.context = new_context(1, &fixture.device);
    calls.queue = new_queue(IN_ORDER);
    calls.event = store_slowly(fixture.queue, POINTER(calls.word), 1);
    calls.buffer = new_buffer(NULL, 64);
    calls.program = new_suite_program(fixture.context);
    calls.kernel = SET_ARGUMENTS(new_kernel(calls.program, "add"), POINTER(calls.word), U32(0));
    return calls;
}

// A null handle has one code; any other wrong handle has the code of the type that was expected.
#define BAD_HANDLE(code, call)                                                                     \
    (mark_last_error(),                                                                            \
     check_result(HERE, #call, (call),                                                             \
                  bad ? UR_RESULT_ERROR_##code : UR_RESULT_ERROR_INVALID_NULL_HANDLE))

static void check_is_no_context(void *bad) {
    size_t size = 0;
    BAD_HANDLE(INVALID_CONTEXT, urContextRetain(bad));
    BAD_HANDLE(INVALID_CONTEXT, urContextRelease(bad));
    BAD_HANDLE(INVALID_CONTEXT, urContextGetInfo(bad, UR_CONTEXT_INFO_DEVICES, 0, NULL, &size));
    BAD_HANDLE(INVALID_CONTEXT, urQueueCreate(bad, fixture.device, NULL, kept_slot(KIND_QUEUE)));
    BAD_HANDLE(INVALID_CONTEXT, urMemBufferCreate(bad, 0, 64, NULL, kept_slot(KIND_BUFFER)));
    BAD_HANDLE(INVALID_CONTEXT,
               urUSMDeviceAlloc(bad, fixture.device, NULL, NULL, 64, kept_slot(KIND_USM)));
}

static void check_is_no_device(void *bad) {
    size_t size = 0;
    BAD_HANDLE(INVALID_DEVICE, urDeviceGetInfo(bad, UR_DEVICE_INFO_NAME, 0, NULL, &size));
    BAD_HANDLE(INVALID_DEVICE, urQueueCreate(fixture.context, bad, NULL, kept_slot(KIND_QUEUE)));
    BAD_HANDLE(INVALID_DEVICE,
               urUSMDeviceAlloc(fixture.context, bad, NULL, NULL, 64, kept_slot(KIND_USM)));
}

static void check_is_no_queue(void *bad, const struct calls *good) {
    size_t size = 0;
    BAD_HANDLE(INVALID_QUEUE, urQueueRetain(bad));
    BAD_HANDLE(INVALID_QUEUE, urQueueRelease(bad));
    BAD_HANDLE(INVALID_QUEUE, urQueueFinish(bad));
    BAD_HANDLE(INVALID_QUEUE, urQueueGetInfo(bad, UR_QUEUE_INFO_FLAGS, 0, NULL, &size));
    BAD_HANDLE(INVALID_QUEUE, urEnqueueEventsWait(bad, NO_EVENTS));
    BAD_HANDLE(INVALID_QUEUE, urEnqueueUSMFill(bad, good->word, 1, "x", WORD, NO_EVENTS));
    BAD_HANDLE(INVALID_QUEUE, LAUNCH(bad, good->kernel, .global = {1}));
}

static void check_is_no_event(void *bad) {
    size_t size = 0;
    ur_event_handle_t list = bad;
    BAD_HANDLE(INVALID_EVENT, urEventRetain(bad));
    BAD_HANDLE(INVALID_EVENT, urEventRelease(bad));
    BAD_HANDLE(INVALID_EVENT, urEventGetInfo(bad, UR_EVENT_INFO_CONTEXT, 0, NULL, &size));
    if (bad) {
        REFUSED(INVALID_EVENT, urEventWait(1, &list));
    } else {
        REFUSED_EITHER(INVALID_EVENT, INVALID_NULL_HANDLE, urEventWait(1, &list));
    }
    REFUSED_EITHER(INVALID_EVENT_WAIT_LIST, INVALID_EVENT,
                   urEnqueueEventsWait(fixture.queue, 1, &list, NULL));
}

static void check_is_no_buffer(void *bad, const struct calls *good) {
    size_t size = 0;
    BAD_HANDLE(INVALID_MEM_OBJECT, urMemRetain(bad));
    BAD_HANDLE(INVALID_MEM_OBJECT, urMemRelease(bad));
    BAD_HANDLE(INVALID_MEM_OBJECT, urMemGetInfo(bad, UR_MEM_INFO_SIZE, 0, NULL, &size));
    BAD_HANDLE(INVALID_MEM_OBJECT,
               urEnqueueMemBufferRead(fixture.queue, bad, true, 0, 8, &size, NO_EVENTS));
    BAD_HANDLE(INVALID_MEM_OBJECT,
               urEnqueueMemBufferCopy(fixture.queue, good->buffer, bad, 0, 0, 8, NO_EVENTS));
    if (bad) {
        REFUSED(INVALID_MEM_OBJECT, urKernelSetArgMemObj(good->kernel, 0, NULL, bad));
    }
}

static void check_is_no_program(void *bad) {
    size_t size = 0;
    BAD_HANDLE(INVALID_PROGRAM, urProgramRetain(bad));
    BAD_HANDLE(INVALID_PROGRAM, urProgramRelease(bad));
    BAD_HANDLE(INVALID_PROGRAM, urProgramGetInfo(bad, UR_PROGRAM_INFO_CONTEXT, 0, NULL, &size));
    BAD_HANDLE(INVALID_PROGRAM, urProgramBuild(fixture.context, bad, NULL));
    BAD_HANDLE(INVALID_PROGRAM, urKernelCreate(bad, "add", kept_slot(KIND_KERNEL)));
}

static void check_is_no_kernel(void *bad) {
    size_t size = 0;
    BAD_HANDLE(INVALID_KERNEL, urKernelRetain(bad));
    BAD_HANDLE(INVALID_KERNEL, urKernelRelease(bad));
    BAD_HANDLE(INVALID_KERNEL, urKernelGetInfo(bad, UR_KERNEL_INFO_CONTEXT, 0, NULL, &size));
    BAD_HANDLE(INVALID_KERNEL, urKernelSetArgValue(bad, 1, WORD, NULL, &size));
    BAD_HANDLE(INVALID_KERNEL, LAUNCH(fixture.queue, bad, .global = {1}));
}

static void check_all(const struct calls *bad, const struct calls *good) {
    check_is_no_context(bad->context);
    check_is_no_queue(bad->queue, good);
    check_is_no_event(bad->event);
    check_is_no_buffer(bad->buffer, good);
    check_is_no_program(bad->program);
    check_is_no_kernel(bad->kernel);
    run(good->kernel, 1, 0);
    DATA_IS(download_word(good->word), 1);
}

YOKE_TEST(null_is_refused) {
    struct calls good = new_calls();
    check_is_no_device(NULL);
    check_all(&(struct calls){0}, &good);
}

YOKE_TEST(another_type_is_refused) {
    struct calls good = new_calls();
    check_is_no_device(good.context);
    check_all(&(struct calls){(void *)fixture.device, (void *)good.context, (void *)good.queue,
                              (void *)good.event, (void *)good.kernel, (void *)good.program, NULL},
              &good);
}

YOKE_TEST(released_is_refused) {
    struct calls good = new_calls();
    struct calls bad = new_calls();
    OK(urQueueFinish(fixture.queue));
    OK(urKernelRelease(disown(bad.kernel)));
    OK(urProgramRelease(disown(bad.program)));
    OK(urMemRelease(disown(bad.buffer)));
    OK(urEventRelease(disown(bad.event)));
    OK(urQueueRelease(disown(bad.queue)));
    OK(urContextRelease(disown(bad.context)));
    // New objects must not take over the slots at once.
    new_calls();
    check_all(&bad, &good);
}

YOKE_TEST(second_release_cannot_take_the_hold_of_a_child) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    ur_program_handle_t program = new_suite_program(context);
    ur_kernel_handle_t kernel = new_kernel(program, "count_from");
    ur_mem_handle_t *buffer = kept_slot(KIND_BUFFER);
    uint32_t found[16];
    OK(urMemBufferCreate(context, 0, sizeof found, NULL, buffer));
    OK(urProgramRelease(disown(program)));
    OK(urContextRelease(disown(context)));
    for (int i = 0; i < 5; i++) {
        REFUSED(INVALID_PROGRAM, urProgramRelease(program));
        REFUSED(INVALID_CONTEXT, urContextRelease(context));
    }
    OK(LAUNCH(queue, SET_ARGUMENTS(kernel, BUFFER(*buffer), U32(2)), .global = {16}));
    OK(urEnqueueMemBufferRead(queue, *buffer, true, 0, sizeof found, found, NO_EVENTS));
    WORDS_ARE(found, 16, 2, 1);
}

YOKE_TEST(second_release_cannot_take_the_hold_of_pending_work) {
    ur_mem_handle_t buffer = new_buffer(NULL, WORD);
    ur_kernel_handle_t kernel = KERNEL("store_slowly", BUFFER(buffer), U32(8), U32(SLOW_ROUNDS));
    ur_event_handle_t event = NULL;
    uint32_t *found = scratch(WORD);
    OK(LAUNCH(fixture.queue, kernel, .global = {1}, .event = &event));
    OK(urEnqueueMemBufferRead(fixture.queue, buffer, false, 0, WORD, found, NO_EVENTS));
    OK(urEventRelease(event));
    OK(urKernelRelease(disown(kernel)));
    OK(urMemRelease(disown(buffer)));
    REFUSED(INVALID_EVENT, urEventRelease(event));
    REFUSED(INVALID_KERNEL, urKernelRelease(kernel));
    REFUSED(INVALID_MEM_OBJECT, urMemRelease(buffer));
    OK(urQueueFinish(fixture.queue));
    DATA_IS(*found, 8);
}

YOKE_TEST(object_of_another_context_is_refused) {
    ur_queue_handle_t stranger = new_queue_on(new_context(1, &fixture.device), fixture.device, 0);
    ur_mem_handle_t buffer = new_buffer(NULL, 64);
    ur_kernel_handle_t kernel = KERNEL("add", BUFFER(buffer), U32(1));
    REFUSED_EITHER(INVALID_CONTEXT, INVALID_MEM_OBJECT,
                   urEnqueueMemBufferFill(stranger, buffer, "x", 1, 0, 64, NO_EVENTS));
    REFUSED_EITHER(INVALID_CONTEXT, INVALID_KERNEL, LAUNCH(stranger, kernel, .global = {1}));
}

YOKE_TEST(device_outside_the_context_is_refused) {
    ur_device_handle_t other = second_device();
    REFUSED(INVALID_DEVICE, urQueueCreate(fixture.context, other, NULL, kept_slot(KIND_QUEUE)));
    REFUSED(INVALID_DEVICE,
            urUSMDeviceAlloc(fixture.context, other, NULL, NULL, 64, kept_slot(KIND_USM)));
}
