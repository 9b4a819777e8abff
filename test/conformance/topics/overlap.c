// What goes on beside a long kernel on CUDA and HIP, where Yoke itself picks the streams.
#include "test/conformance/fixture/fixture.h"
#include "test/conformance/fixture/gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define SHORT_KERNELS 16

static void require_streams(void) {
    if (platform_backend() != UR_BACKEND_CUDA && platform_backend() != UR_BACKEND_HIP) {
        unsupported("the driver decides what overlaps");
    }
}

// Waiting for each before the next would show Yoke an idle stream.
static void pass_long_kernel(ur_queue_handle_t queue) {
    struct gate gate = new_gate();
    uint32_t *words = new_words(SHORT_KERNELS);
    ur_kernel_handle_t add = KERNEL("add", POINTER(words), U32(1));
    ur_event_handle_t events[SHORT_KERNELS];
    OK(LAUNCH(queue, gate.kernel, .global = {1}));
    for (size_t i = 0; i < SHORT_KERNELS; i++) {
        OK(LAUNCH(queue, SET_ARGUMENTS(add, POINTER(words + i), U32(1)), .global = {1},
                  .event = &events[i]));
        keep(KIND_EVENT, events[i]);
    }
    OK(urEventWait(SHORT_KERNELS, events));
    open_gate(gate, queue);
    WORDS_ARE(download(words, SHORT_KERNELS * WORD), SHORT_KERNELS, 1, 0);
}

YOKE_TEST(independent_kernels_pass_a_long_one) {
    require_streams();
    pass_long_kernel(new_queue(OUT_OF_ORDER));
}

struct read_back {
    ur_queue_handle_t queue;
    ur_event_handle_t after;
    void *to;
    const void *from;
    size_t size;
    atomic_bool has_begun;
    ur_result_t result;
};

static void *run_read_back(void *data) {
    struct read_back *copy = data;
    copy->has_begun = true;
    copy->result = urEnqueueUSMMemcpy(copy->queue, true, copy->to, copy->from, copy->size, 1,
                                      &copy->after, NULL);
    return NULL;
}

YOKE_TEST(a_thread_submits_while_another_waits_to_read_back) {
    require_streams();
    for (unsigned variant = 0; variant < 4; variant++) {
        ur_queue_flags_t order = variant % 2 ? IN_ORDER : OUT_OF_ORDER;
        size_t size = variant < 2 ? KIB : 8 * MIB;
        describe_case("queue flags %u, %zu bytes", order, size);
        uint8_t *bytes = random_bytes(size);
        struct read_back copy = {.queue = new_queue(order),
                                 .to = scratch(size),
                                 .from = new_usm(UR_USM_TYPE_DEVICE, bytes, size),
                                 .size = size};
        uint32_t *word = new_words(1);
        ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
        ur_event_handle_t *added = new_event();
        struct gate gate = new_gate();
        OK(LAUNCH(copy.queue, gate.kernel, .global = {1}, .event = &copy.after));
        keep(KIND_EVENT, copy.after);
        pthread_t reader;
        assert_int_equal(pthread_create(&reader, NULL, run_read_back, &copy), 0);
        (void)EVENTUALLY(copy.has_begun);
        usleep(20000);
        ur_bool_t is_empty = false;
        ur_result_t asked =
            urQueueGetInfo(copy.queue, UR_QUEUE_INFO_EMPTY, sizeof is_empty, &is_empty, NULL);
        ur_result_t result = LAUNCH(copy.queue, add, .global = {1}, .event = added);
        if (result == UR_RESULT_SUCCESS && order == OUT_OF_ORDER) {
            result = urEventWait(1, added);
        }
        raise_flag(gate);
        pthread_join(reader, NULL);
        open_gate(gate, copy.queue);
        OK(asked);
        CHECK_DATA(!is_empty, "the queue is empty");
        OK(result);
        OK(copy.result);
        SAME_BYTES(copy.to, bytes, size);
        DATA_IS(download_word(word), 1);
    }
}

static void ask_for_stream(ur_queue_handle_t queue, void *result) {
    *(ur_result_t *)result = urQueueGetNativeHandle(queue, NULL, &(ur_native_handle_t){0});
}

YOKE_TEST(a_native_command_waits_for_its_list_alone_and_leaves_its_queue_as_it_was) {
    require_streams();
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
    struct gate gate = new_gate();
    ur_result_t asked = UR_RESULT_ERROR_UNKNOWN;
    ur_event_handle_t *done = new_event();
    OK(LAUNCH(queue, gate.kernel, .global = {1}));
    OK(urEnqueueNativeCommandExp(queue, ask_for_stream, &asked, 0, NULL, NULL, 0, NULL, done));
    OK(urEventWait(1, done));
    open_gate(gate, queue);
    OK(asked);
    pass_long_kernel(queue);
}
