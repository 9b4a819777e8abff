// Another library in the process, whose streams, captures and resets Yoke cannot see.
#include "test/conformance/fixture/bindless.h"
#include "test/cuda/harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

// Long enough for Yoke to overtake the work, if it does not wait.
#define FOREIGN_MICROSECONDS 50000

static void *allocate(size_t size) {
    return disown(new_usm(UR_USM_TYPE_DEVICE, NULL, size));
}

static CUstream new_stream(unsigned flags) {
    CUstream stream = NULL;
    assert_int_equal(cuda.cuStreamCreate(&stream, flags), CUDA_SUCCESS);
    return stream;
}

static void nap(void *unused) {
    (void)unused;
    usleep(FOREIGN_MICROSECONDS);
}

static void write_slowly(CUstream stream, void *memory, uint32_t value) {
    assert_int_equal(cuda.cuLaunchHostFunc(stream, nap, NULL), CUDA_SUCCESS);
    assert_int_equal(cuda.cuMemsetD32Async((CUdeviceptr)memory, value, 1, stream), CUDA_SUCCESS);
}

static void fill_word(ur_queue_handle_t queue, void *memory, uint32_t value) {
    OK(urEnqueueUSMFill(queue, memory, WORD, &value, WORD, NO_EVENTS));
}

// The next block must keep its 9, whatever work the freed one still had.
static void check_next_block(size_t size) {
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    uint32_t *next = new_usm(UR_USM_TYPE_DEVICE, NULL, size);
    fill_word(queue, next, 9);
    OK(urQueueFinish(queue));
    control->wait_for_devices();
    assert_int_equal(download_word(next), 9);
}

static void check_free_under_foreign_work(void) {
    for (size_t size = KIB; size <= 2 * MIB; size *= 2048) {
        void *memory = allocate(size);
        write_slowly(new_stream(CU_STREAM_NON_BLOCKING), memory, 7);
        OK(urUSMFree(fixture.context, memory));
        check_next_block(size);
    }
}

static bool free_reaches_driver(void) {
    void *memory = allocate(2 * MIB);
    uint64_t frees = control->calls("cuMemFree");
    OK(urUSMFree(fixture.context, memory));
    return control->calls("cuMemFree") > frees;
}

TEST(what_yoke_loads_is_no_neighbour) {
    start();
    check_runtime_works();
    OK(urQueueFinish(fixture.queue));
    assert_false(free_reaches_driver());
}

TEST(one_that_came_first) {
    if (is_hip()) {
        assert_true(dlopen("libamdhip64.so.7", RTLD_NOW) || dlopen("libamdhip64.so.6", RTLD_NOW));
    } else {
        become_neighbour();
    }
    start();
    check_free_under_foreign_work();
}

TEST(one_that_opens_the_driver_later) {
    start();
    assert_false(free_reaches_driver());
    become_neighbour();
    check_free_under_foreign_work();
}

TEST(one_that_links_the_driver) {
    if (is_hip()) {
        unsupported("the library links CUDA");
    }
    start();
    assert_false(free_reaches_driver());
    CHECK(dlopen(getenv("LINKED_NEIGHBOUR"), RTLD_NOW) != NULL, "%s", dlerror());
    check_free_under_foreign_work();
}

TEST(one_that_has_any_native_handle) {
    start();
    assert_false(free_reaches_driver());
    OK(urDeviceGetNativeHandle(fixture.device, &(ur_native_handle_t){0}));
    check_free_under_foreign_work();
}

TEST(one_free_of_the_drivers_serves_several_small_blocks) {
    start();
    become_neighbour();
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    const uint32_t rounds = 64;
    uint64_t frees = control->calls("cuMemFree");
    void *written = NULL;
    for (uint32_t round = 0; round < rounds; round++) {
        void *memory = allocate(KIB);
        assert_true(memory != written || cuda.cuStreamQuery(stream) == CUDA_SUCCESS);
        if (round % 20 == 0) {
            write_slowly(stream, written = memory, 7);
        }
        OK(urUSMFree(fixture.context, memory));
    }
    assert_int_equal(control->calls("cuMemFree") - frees, rounds / 8);
}

TEST(a_buffers_memory_waits_for_it_too) {
    start();
    ur_mem_handle_t buffer = disown(new_buffer(random_bytes(KIB), KIB));
    ur_native_handle_t memory = 0;
    OK(urMemGetNativeHandle(buffer, fixture.device, &memory));
    write_slowly(new_stream(CU_STREAM_NON_BLOCKING), (void *)memory, 7);
    OK(urMemRelease(buffer));
    check_next_block(KIB);
}

// Large copies are staged, and must keep the order that the default stream has with blocking ones.
static void check_order_of_copies(ur_queue_flags_t flags, CUstream foreign) {
    const size_t size = 8 * MIB;
    ur_queue_handle_t queue = new_queue(flags);
    uint32_t *memory = new_usm(UR_USM_TYPE_DEVICE, NULL, size);
    uint32_t *host = scratch(size);
    write_slowly(foreign, memory, 7);
    OK(urEnqueueUSMMemcpy(queue, true, host, memory, size, NO_EVENTS));
    assert_int_equal(host[0], 7);
    write_slowly(foreign, memory, 7);
    host[0] = 9;
    OK(urEnqueueUSMMemcpy(queue, true, memory, host, size, NO_EVENTS));
    control->wait_for_devices();
    assert_int_equal(download_word(memory), 9);
}

TEST(staged_copies_follow_the_default_stream) {
    assert_int_equal(setenv("YOKE_STAGING_THREADS", "4", 1), 0);
    start();
    become_neighbour();
    check_order_of_copies(UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM, NULL);
    check_order_of_copies(UR_QUEUE_FLAG_USE_DEFAULT_STREAM, new_stream(0));
}

static void check_source_follows(ur_queue_flags_t flags, CUstream foreign) {
    ur_queue_handle_t queue = new_queue(flags);
    uint32_t *source = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    uint32_t *word = new_words(1);
    write_slowly(foreign, source, 7);
    OK(urEnqueueUSMMemcpy(queue, true, word, source, WORD, NO_EVENTS));
    assert_int_equal(download_word(word), 7);
}

TEST(small_pinned_sources_follow_the_default_stream) {
    start();
    become_neighbour();
    check_source_follows(UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM, NULL);
    check_source_follows(UR_QUEUE_FLAG_USE_DEFAULT_STREAM, new_stream(0));
}

TEST(a_batched_queue_holds_nothing_back_from_its_wait) {
    stop_clock();
    start();
    uint32_t *word = new_usm(UR_USM_TYPE_HOST, &(uint32_t){0}, WORD);
    ur_kernel_handle_t kernel = KERNEL("add", POINTER(word), U32(1));
    ur_queue_handle_t queue = new_queue(UR_QUEUE_FLAG_SUBMISSION_BATCHED);
    become_neighbour();
    for (uint32_t launches = 1; launches <= 300; launches++) {
        OK(LAUNCH(queue, kernel, .global = {1}));
        control->wait_for_devices();
        assert_int_equal(*word, launches);
    }
}

static void begin_capture(CUstream stream) {
    assert_int_equal(cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL),
                     CUDA_SUCCESS);
}

static void end_capture(CUstream stream) {
    CUgraph graph = NULL;
    assert_int_equal(cuda.cuStreamEndCapture(stream, &graph), CUDA_SUCCESS);
    assert_int_equal(cuda.cuGraphDestroy(graph), CUDA_SUCCESS);
}

TEST(its_capture_survives_all_work_on_other_queues) {
    assert_int_equal(setenv("YOKE_STAGING_THREADS", "4", 1), 0);
    start();
    become_neighbour();
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    begin_capture(stream);
    check_runtime_works();
    uint8_t *bytes = random_bytes(8 * MIB);
    SAME_BYTES(download(new_usm(UR_USM_TYPE_DEVICE, bytes, 8 * MIB), 8 * MIB), bytes, 8 * MIB);
    ur_event_handle_t *event = new_event();
    OK(urEnqueueEventsWait(new_queue(PROFILING), 0, NULL, event));
    QUERY(uint64_t, urEventGetProfilingInfo, *event, UR_PROFILING_INFO_COMMAND_END);
    new_usm(UR_USM_TYPE_HOST, NULL, KIB);
    release_kept();
    end_capture(stream);
    fixture.queue = new_queue(IN_ORDER);
    int mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    assert_int_equal(cuda.cuThreadExchangeStreamCaptureMode(&mode), CUDA_SUCCESS);
    assert_int_equal(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

static CUstream stream_of(ur_queue_handle_t queue) {
    ur_native_handle_t stream = 0;
    OK(urQueueGetNativeHandle(queue, NULL, &stream));
    return (CUstream)stream;
}

TEST(a_free_during_its_capture_still_waits) {
    assert_int_equal(setenv("YOKE_MEMORY_CACHE", "3MiB", 1), 0);
    start();
    void *other = allocate(2 * MIB);
    void *memory = allocate(2 * MIB);
    write_slowly(stream_of(fixture.queue), memory, 7);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    begin_capture(stream);
    OK(urUSMFree(fixture.context, other));
    OK(urUSMFree(fixture.context, memory));
    end_capture(stream);
    check_next_block(2 * MIB);
}

TEST(a_queues_own_stream_can_be_captured) {
    start();
    uint32_t *word = new_words(1);
    CUstream stream = stream_of(fixture.queue);
    fill_word(fixture.queue, word, 1);
    begin_capture(stream);
    fill_word(fixture.queue, word, 2);
    for (size_t size = KIB; size <= MIB; size *= 32) {
        OK(urUSMFree(fixture.context, allocate(size)));
    }
    OK(urQueueRelease(disown(new_queue(IN_ORDER))));
    fill_word(fixture.queue, word, 3);
    end_capture(stream);
    assert_int_equal(download_word(word), 1);
}

TEST(a_borrowed_stream_is_returned_during_its_capture) {
    start();
    uint32_t *word = new_words(1);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    ur_queue_handle_t queue = NULL;
    begin_capture(stream);
    OK(urQueueCreateWithNativeHandle((ur_native_handle_t)stream, fixture.context, fixture.device,
                                     NULL, &queue));
    fill_word(queue, word, 2);
    OK(urQueueRelease(queue));
    end_capture(stream);
    assert_int_equal(cuda.cuStreamDestroy_v2(stream), CUDA_SUCCESS);
    assert_true(free_reaches_driver());
}

TEST(the_default_stream_is_left_alone_while_a_blocking_one_is_captured) {
    start();
    become_neighbour();
    fill_word(new_queue(UR_QUEUE_FLAG_USE_DEFAULT_STREAM), new_words(1), 1);
    CUstream stream = new_stream(0);
    begin_capture(stream);
    OK(urUSMFree(fixture.context, allocate(KIB)));
    end_capture(stream);
}

static void count_call(ur_event_handle_t event, ur_execution_info_t stage, void *calls) {
    (void)stage;
    *(atomic_int *)calls += event_status(event) == UR_EVENT_STATUS_COMPLETE ? 1 : 100;
}

TEST(callbacks_wait_without_spoiling_its_capture) {
    start();
    become_neighbour();
    static atomic_int calls;
    uint32_t *word = new_words(1);
    ur_event_handle_t *event = new_event();
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    control->pause(true);
    OK(urEnqueueUSMFill(fixture.queue, word, 1, "", WORD, 0, NULL, event));
    OK(urEventSetCallback(*event, UR_EXECUTION_INFO_COMPLETE, count_call, &calls));
    begin_capture(stream);
    uint64_t queries = control->calls("cuEventQuery");
    assert_true(EVENTUALLY(calls > 0 || control->calls("cuEventQuery") > queries + 1));
    control->pause(false);
    assert_true(EVENTUALLY(calls > 0));
    end_capture(stream);
    assert_int_equal(calls, 1);
}

static void *capture_often(void *stream) {
    CUcontext context = NULL;
    uintptr_t spoilt = cuda.cuDevicePrimaryCtxRetain(&context, 0) + cuda.cuCtxSetCurrent(context);
    for (int round = 0; round < 2000; round++) {
        CUgraph graph = NULL;
        spoilt += cuda.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL) != 0;
        usleep(1);
        spoilt += cuda.cuStreamEndCapture(stream, &graph) != 0;
        cuda.cuGraphDestroy(graph);
    }
    return (void *)spoilt;
}

TEST(another_thread_may_capture_a_queue_at_any_time) {
    start();
    pthread_t thread;
    void *spoilt = NULL;
    ur_queue_handle_t other = new_queue(IN_ORDER);
    assert_int_equal(pthread_create(&thread, NULL, capture_often, stream_of(fixture.queue)), 0);
    while (pthread_tryjoin_np(thread, &spoilt) != 0) {
        void *memory = allocate(KIB);
        fill_word(other, memory, 1);
        OK(urUSMFree(fixture.context, memory));
    }
    assert_null(spoilt);
}

static void reset_device(void *driver) {
    int (*reset)(int) = dlsym(driver, is_hip() ? "hipDeviceReset" : "cuDevicePrimaryCtxReset_v2");
    assert_int_equal(reset(0), 0);
}

TEST(after_its_reset_releases_succeed_and_spare_its_memory) {
    start();
    OK(LAUNCH(fixture.queue, KERNEL("add", POINTER(new_words(1)), U32(1)), .global = {1}));
    ur_queue_handle_t queue = disown(new_queue(OUT_OF_ORDER | PROFILING));
    ur_event_handle_t *event = new_event();
    uint32_t *word = new_words(1);
    OK(urUSMFree(fixture.context, allocate(MIB)));
    OK(urEnqueueUSMFill(queue, word, 1, "", WORD, 0, NULL, event));
    const ur_image_desc_t image = IMAGE(IMAGE2D, 4, .height = 4, .numMipLevel = is_hip() ? 1 : 2);
    OK(make_sampled(new_image_memory(&image, NULL), &plain_sampler, kept_slot(KIND_SAMPLED_IMAGE)));
    reset_device(become_neighbour());

    CUcontext context = NULL;
    CUdeviceptr foreign = 0;
    assert_int_equal(cuda.cuDevicePrimaryCtxRetain(&context, 0), CUDA_SUCCESS);
    assert_int_equal(cuda.cuMemAlloc_v2(&foreign, MIB), CUDA_SUCCESS);
    REFUSED(DEVICE_LOST, try_allocate(UR_USM_TYPE_DEVICE, NULL, MIB, kept_slot(KIND_USM)));
    CONTAINS(last_error(), "has reset the device");
    REFUSED(DEVICE_LOST, urEventWait(1, event));
    REFUSED(DEVICE_LOST, urEnqueueUSMFill(queue, word, 1, "", WORD, NO_EVENTS));
    OK(urQueueRelease(queue));
    OK(urQueueRelease(disown(fixture.queue)));
    release_kept();
    assert_true(session_close());
    assert_int_equal(census().allocations, 1);
    assert_int_equal(control->calls("cuTexObjectDestroy"), 0);
    assert_int_equal(cuda.cuCtxSetCurrent(context), CUDA_SUCCESS);
    assert_int_equal(cuda.cuMemFree_v2(foreign), CUDA_SUCCESS);

    start();
    assert_int_equal(download_word(new_usm(UR_USM_TYPE_DEVICE, &(uint32_t){7}, WORD)), 7);
}

static void take_stream(ur_queue_handle_t queue, CUstream *stream) {
    OK(urQueueGetNativeHandle(queue, NULL, (ur_native_handle_t *)stream));
}

static void begin_in_command(ur_queue_handle_t queue, void *stream) {
    take_stream(queue, stream);
    begin_capture(*(CUstream *)stream);
}

static void end_in_command(ur_queue_handle_t queue, void *began_on) {
    CUstream stream = NULL;
    take_stream(queue, &stream);
    assert_ptr_equal(stream, began_on);
    end_capture(stream);
}

TEST(a_capture_may_span_native_commands_beside_earlier_work) {
    start();
    for (int follows = 0; follows <= 1; follows++) {
        ur_queue_handle_t queue = new_queue(OUT_OF_ORDER);
        uint32_t *word = new_words(1);
        ur_event_handle_t stored = store_slowly(queue, POINTER(word), 7);
        CUstream stream = NULL;
        OK(urEnqueueNativeCommandExp(queue, begin_in_command, (void *)&stream, 0, NULL, NULL,
                                     NO_EVENTS));
        if (follows) {
            OK(urEnqueueEventsWait(queue, 1, &stored, NULL));
        }
        OK(urEnqueueNativeCommandExp(queue, end_in_command, stream, 0, NULL, NULL, NO_EVENTS));
        take_stream(queue, &stream);
        assert_int_equal(cuda.cuStreamSynchronize(stream), CUDA_SUCCESS);
        assert_int_equal(event_status(stored), UR_EVENT_STATUS_COMPLETE);
    }
}
