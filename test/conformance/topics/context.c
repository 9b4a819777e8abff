// Contexts, on one device and on several.
#include "test/conformance/fixture/fixture.h"

#include <pthread.h>
#include <stdatomic.h>

#define CONTEXT_INFO(type, context, name)                                                          \
    QUERY(type, urContextGetInfo, context, UR_CONTEXT_INFO_##name)

TEST(knows_its_device_and_counts_references) {
    ur_context_properties_t properties = {UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES, NULL, 0};
    ur_context_handle_t context = NULL;
    OK(urContextCreate(1, &fixture.device, &properties, &context));
    keep(KIND_CONTEXT, context);
    assert_int_equal(CONTEXT_INFO(uint32_t, context, NUM_DEVICES), 1);
    assert_ptr_equal(CONTEXT_INFO(ur_device_handle_t, context, DEVICES), fixture.device);
    assert_int_equal(CONTEXT_INFO(uint32_t, context, REFERENCE_COUNT), 1);
    OK(urContextRetain(context));
    assert_int_equal(CONTEXT_INFO(uint32_t, context, REFERENCE_COUNT), 2);
    OK(urContextRelease(context));
    assert_int_equal(CONTEXT_INFO(uint32_t, context, REFERENCE_COUNT), 1);
}

static void count_call(void *counter) {
    atomic_fetch_add((atomic_int *)counter, 1);
}

TEST(runs_each_deleter_once_when_it_ends) {
    atomic_int *calls = scratch(2 * sizeof *calls);
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_result_t result = urContextSetExtendedDeleter(context, count_call, &calls[0]);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE && !fixture.is_yoke) {
        unsupported("the adapter has no extended deleters");
    }
    OK(result);
    OK(urContextSetExtendedDeleter(context, count_call, &calls[1]));
    OK(urContextRetain(context));
    OK(urContextRelease(context));
    assert_int_equal(calls[0] + calls[1], 0);
    OK(urContextRelease(disown(context)));
    CHECK(EVENTUALLY(calls[0] == 1 && calls[1] == 1), "the deleters ran %d and %d times", calls[0],
          calls[1]);
}

TEST(a_second_context_runs_kernels_too) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    ur_kernel_handle_t kernel = new_kernel(new_suite_program(context), "count_from");
    void *words = NULL;
    uint32_t result[64];
    OK(urUSMDeviceAlloc(context, fixture.device, NULL, NULL, sizeof result, &words));
    OK(LAUNCH(queue, SET_ARGUMENTS(kernel, POINTER(words), U32(3)), .global = {64}));
    OK(urEnqueueUSMMemcpy(queue, true, result, words, sizeof result, NO_EVENTS));
    WORDS_ARE(result, 64, 3, 1);
    OK(urUSMFree(context, words));
    check_runtime_works();
}

YOKE_TEST(buffers_are_copied_between_contexts) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    ur_mem_handle_t *away = kept_slot(KIND_BUFFER);
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, KIB, NULL, away));
    ur_mem_handle_t first = new_buffer(NULL, KIB);
    ur_mem_handle_t last = new_buffer(NULL, KIB / 2);
    uint8_t *bytes = random_bytes(KIB);
    ur_event_handle_t *sent = new_event();
    ur_event_handle_t *returned = new_event();
    OK(urEnqueueMemBufferWrite(fixture.queue, first, false, 0, KIB, bytes, NO_EVENTS));
    OK(urEnqueueMemBufferCopy(fixture.queue, first, *away, 0, 0, KIB, 0, NULL, sent));
    REFUSED(INVALID_SIZE, urEnqueueMemBufferCopy(queue, *away, last, 0, 0, KIB, NO_EVENTS));
    OK(urEnqueueMemBufferCopy(queue, *away, last, 100, 0, KIB / 2, 1, sent, returned));
    OK(urEventWait(1, returned));
    assert_int_equal(QUERY(ur_command_t, urEventGetInfo, *returned, UR_EVENT_INFO_COMMAND_TYPE),
                     UR_COMMAND_MEM_BUFFER_COPY);
    SAME_BYTES(read_buffer(last, KIB / 2), bytes + 100, KIB / 2);
}

struct pair {
    ur_device_handle_t devices[2];
    ur_context_handle_t context;
    ur_queue_handle_t queues[2];
};

static struct pair new_pair(void) {
    struct pair pair = {.devices = {fixture.device, second_device()}};
    pair.context = new_context(2, pair.devices);
    for (int i = 0; i < 2; i++) {
        pair.queues[i] = new_queue_on(pair.context, pair.devices[i], IN_ORDER);
    }
    return pair;
}

TEST(lists_several_devices) {
    struct pair pair = new_pair();
    ur_device_handle_t listed[2] = {NULL};
    assert_int_equal(CONTEXT_INFO(uint32_t, pair.context, NUM_DEVICES), 2);
    OK(urContextGetInfo(pair.context, UR_CONTEXT_INFO_DEVICES, sizeof listed, listed, NULL));
    SAME_BYTES(listed, pair.devices, sizeof listed);
}

enum {
    SHARE_WORDS = 10000
};

struct share {
    const struct pair *pair;
    pthread_barrier_t *filled;
    struct share *other;
    uint32_t index;
    ur_result_t result;
    uint32_t *words; // Its own half, then the half copied from the other device.
};

static void *fill_and_cross_copy(void *argument) {
    struct share *share = argument;
    ur_queue_handle_t queue = share->pair->queues[share->index];
    const size_t size = SHARE_WORDS * WORD;
    uint32_t value = 100 + share->index;
    ur_result_t result = urUSMDeviceAlloc(share->pair->context, share->pair->devices[share->index],
                                          NULL, NULL, 2 * size, (void **)&share->words);
    result = result ? result : urEnqueueUSMFill(queue, share->words, WORD, &value, size, NO_EVENTS);
    result = result ? result : urQueueFinish(queue);
    pthread_barrier_wait(share->filled);
    share->result = result ? result
                           : urEnqueueUSMMemcpy(queue, true, share->words + SHARE_WORDS,
                                                share->other->words, size, NO_EVENTS);
    return NULL;
}

TEST(two_threads_allocate_fill_and_cross_copy_on_two_devices) {
    struct pair pair = new_pair();
    pthread_barrier_t filled;
    pthread_barrier_init(&filled, NULL, 2);
    struct share shares[2] = {{.pair = &pair, .filled = &filled, .other = &shares[1], .index = 0},
                              {.pair = &pair, .filled = &filled, .other = &shares[0], .index = 1}};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fill_and_cross_copy, &shares[1]), 0);
    fill_and_cross_copy(&shares[0]);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&filled);

    uint32_t *found = scratch(2 * SHARE_WORDS * WORD);
    for (uint32_t i = 0; i < 2; i++) {
        OK(shares[i].result);
        assert_ptr_equal(QUERY(ur_device_handle_t, urUSMGetMemAllocInfo, pair.context,
                               shares[i].words, UR_USM_ALLOC_INFO_DEVICE),
                         pair.devices[i]);
        OK(urEnqueueUSMMemcpy(pair.queues[i], true, found, shares[i].words, 2 * SHARE_WORDS * WORD,
                              NO_EVENTS));
        WORDS_ARE(found, SHARE_WORDS, 100 + i, 0);
        WORDS_ARE(found + SHARE_WORDS, SHARE_WORDS, 101 - i, 0);
        OK(urUSMFree(pair.context, shares[i].words));
    }
}

static ur_mem_handle_t new_counted_buffer(ur_context_handle_t context, uint32_t count) {
    uint32_t *words = scratch(count * WORD);
    for (uint32_t i = 0; i < count; i++) {
        words[i] = i;
    }
    ur_buffer_properties_t properties = {UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, NULL, words};
    ur_mem_handle_t buffer = NULL;
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER,
                         count * WORD, &properties, &buffer));
    return keep(KIND_BUFFER, buffer);
}

TEST(buffer_follows_kernels_from_device_to_device) {
    struct pair pair = new_pair();
    ur_mem_handle_t buffer = new_counted_buffer(pair.context, 5000);
    ur_kernel_handle_t add = new_kernel(new_suite_program(pair.context), "add");
    SET_ARGUMENTS(add, BUFFER(buffer), U32(10));
    ur_event_handle_t *previous = NULL;
    for (int turn = 0; turn < 6; turn++) {
        ur_event_handle_t *event = new_event();
        OK(LAUNCH(pair.queues[turn % 2], add, .global = {5000}, .wait_count = previous != NULL,
                  .waits = previous, .event = event));
        previous = event;
    }
    uint32_t *found = scratch(5000 * WORD);
    OK(urEnqueueMemBufferRead(pair.queues[0], buffer, true, 0, 5000 * WORD, found, 1, previous,
                              NULL));
    WORDS_ARE(found, 5000, 60, 1);
}

TEST(partial_writes_on_two_devices_keep_the_rest_of_a_buffer) {
    struct pair pair = new_pair();
    ur_mem_handle_t buffer = new_counted_buffer(pair.context, 300);
    for (uint32_t i = 0; i < 2; i++) {
        OK(urEnqueueMemBufferFill(pair.queues[i], buffer, &i, WORD, i * 100 * WORD, 100 * WORD,
                                  NO_EVENTS));
        OK(urQueueFinish(pair.queues[i]));
    }
    for (int i = 0; i < 2; i++) {
        uint32_t found[300] = {0};
        OK(urEnqueueMemBufferRead(pair.queues[i], buffer, true, 0, sizeof found, found, NO_EVENTS));
        WORDS_ARE(found, 100, 0, 0);
        WORDS_ARE(found + 100, 100, 1, 0);
        WORDS_ARE(found + 200, 100, 200, 1);
    }
}
