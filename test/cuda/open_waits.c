// A wait for a timeline semaphore that has yet to be signalled keeps no other call of the thread
// that will signal it. A test that fails here hangs.
#include "test/conformance/fixture/external.h"
#include "test/cuda/harness.h"

#include <pthread.h>
#include <unistd.h>

static struct shared_semaphore semaphore;

static void open_wait(ur_queue_handle_t queue) {
    OK(WAIT_FOR(queue, semaphore.handle, 1, NO_EVENTS));
}

static void close_wait(ur_queue_handle_t queue) {
    semaphore_file_signal(semaphore.file, 1);
    OK(urQueueFinish(queue));
}

static void *allocate_in(ur_context_handle_t context, size_t size) {
    void *memory;
    OK(urUSMDeviceAlloc(context, fixture.device, NULL, NULL, size, &memory));
    return memory;
}

// The other context has no work, so its blocks are due at once.
static void check_frees(void) {
    semaphore = share_semaphore(TIMELINE);
    ur_context_handle_t other = new_context(1, &fixture.device);
    size_t before = census().allocations;
    open_wait(fixture.queue);
    for (size_t size = 2 * MIB; size <= 8 * MIB; size *= 2) {
        OK(urUSMFree(fixture.context, allocate_in(fixture.context, size)));
        OK(urUSMFree(other, allocate_in(other, size)));
    }
    assert_int_equal(census().allocations, before + 6);
    close_wait(fixture.queue);
    assert_int_equal(census().allocations, before);
    end_semaphore(&semaphore);
}

TEST(frees_past_the_caches_bound_go_on) {
    setenv("YOKE_MEMORY_CACHE", "0", 1);
    start();
    check_frees();
}

TEST(frees_beside_a_neighbour_go_on) {
    start();
    become_neighbour();
    check_frees();
}

TEST(an_allocation_that_runs_out_fails) {
    CONFIGURE(MEMORY_MIB, 16);
    start();
    semaphore = share_semaphore(TIMELINE);
    void *memory = allocate_in(fixture.context, 10 * MIB);
    open_wait(fixture.queue);
    OK(urUSMFree(fixture.context, memory));
    REFUSED(OUT_OF_DEVICE_MEMORY, try_allocate(UR_USM_TYPE_DEVICE, NULL, 12 * MIB, &memory));
    // Nothing but the allocation itself finds out that the wait has ended.
    semaphore_file_signal(semaphore.file, 1);
    control->wait_for_devices();
    assert_true(
        EVENTUALLY(try_allocate(UR_USM_TYPE_DEVICE, NULL, 12 * MIB, &memory) == UR_RESULT_SUCCESS));
    OK(urUSMFree(fixture.context, memory));
    end_semaphore(&semaphore);
}

static void signal_up_to(uint64_t frame) {
    uint64_t seen = semaphore.file->value;
    while (seen < frame && !atomic_compare_exchange_weak(&semaphore.file->value, &seen, frame)) {
    }
}

static void *signal_late(void *frame) {
    usleep(30000);
    signal_up_to((uintptr_t)frame);
    return NULL;
}

// A frame waits for the one before, so its own wait is still open when the next begins. Gives the
// count of blocks that reached the driver's free meanwhile.
static uint64_t run_frames(size_t size, uint64_t nanoseconds_each) {
    semaphore = share_semaphore(TIMELINE);
    pthread_t renderers[8];
    ur_event_handle_t *earlier = NULL;
    for (uintptr_t frame = 1; frame <= COUNT_OF(renderers); frame++) {
        ur_event_handle_t *event = new_event();
        OK(WAIT_FOR(fixture.queue, semaphore.handle, frame, 0, NULL, event));
        assert_int_equal(pthread_create(&renderers[frame - 1], NULL, signal_late, (void *)frame),
                         0);
        OK(urUSMFree(fixture.context, allocate_in(fixture.context, size)));
        signal_up_to(frame - 1);
        OK(earlier ? urEventWait(1, earlier) : UR_RESULT_SUCCESS);
        earlier = event;
        advance_clock(nanoseconds_each);
    }
    uint64_t frees = control->calls("cuMemFree_v2");
    for (size_t i = 0; i < COUNT_OF(renderers); i++) {
        pthread_join(renderers[i], NULL);
    }
    OK(urQueueFinish(fixture.queue));
    end_semaphore(&semaphore);
    return frees;
}

TEST(an_allocation_that_runs_out_lets_the_waits_end) {
    CONFIGURE(MEMORY_MIB, 16);
    start();
    become_neighbour();
    assert_true(run_frames(10 * MIB, 0) > 0);
}

TEST(overlapping_waits_do_not_hold_memory_for_good) {
    start();
    become_neighbour();
    assert_true(run_frames(2 * MIB, 2000000000) > 0);
}

TEST(imports_and_their_ends_go_on) {
    start();
    semaphore = share_semaphore(TIMELINE);
    ur_queue_handle_t queue = fixture.queue;
    open_wait(queue);
    ur_context_handle_t own = fixture.context;
    ur_context_handle_t contexts[] = {own, new_context(1, &fixture.device)};
    for (size_t i = 0; i < COUNT_OF(contexts); i++) {
        ur_exp_external_mem_handle_t memory;
        void *pointer;
        fixture.context = contexts[i];
        OK(try_import_memory(new_memory_file(MIB), MIB, OPAQUE_MEMORY, &memory));
        OK(urBindlessImagesMapExternalLinearMemoryExp(contexts[i], fixture.device, 0, MIB, memory,
                                                      &pointer));
        OK(urBindlessImagesFreeMappedLinearMemoryExp(contexts[i], fixture.device, pointer));
        OK(urBindlessImagesReleaseExternalMemoryExp(contexts[i], fixture.device, memory));
    }
    fixture.context = own;
    assert_int_equal(census().imports, 3);
    close_wait(queue);
    assert_int_equal(census().imports, 1);
    end_semaphore(&semaphore);
}

// After a long run of work with no wait, a queue would else stop asking which streams are busy.
TEST(independent_work_of_the_same_queue_goes_on_and_can_signal) {
    start();
    semaphore = share_semaphore(TIMELINE);
    ur_queue_handle_t queue = new_queue(OUT_OF_ORDER | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE);
    uint32_t *words = new_words(400);
    ur_event_handle_t *wait = new_event();
    for (uint32_t i = 0; i < 400; i++) {
        if (i == 200) {
            OK(WAIT_FOR(queue, semaphore.handle, 1, 0, NULL, wait));
        }
        ur_event_handle_t *fill = new_event();
        OK(urEnqueueUSMFill(queue, words + i, WORD, &i, WORD, 0, NULL, fill));
        ur_native_handle_t native;
        OK(urEventGetNativeHandle(*fill, &native));
        // Unlike a wait, this tells Yoke nothing.
        assert_int_equal(cuda.cuEventSynchronize((CUevent)native), CUDA_SUCCESS);
    }
    OK(SIGNAL(queue, semaphore.handle, 1, NO_EVENTS));
    OK(urEventWait(1, wait));
    OK(urQueueFinish(queue));
    WORDS_ARE(download(words, 400 * WORD), 400, 0, 1);
    end_semaphore(&semaphore);
}

TEST(a_small_upload_behind_it_returns) {
    start();
    semaphore = share_semaphore(TIMELINE);
    uint32_t *word = new_words(1);
    static const uint32_t five = 5;
    open_wait(fixture.queue);
    OK(urEnqueueUSMMemcpy(fixture.queue, false, word, &five, WORD, NO_EVENTS));
    close_wait(fixture.queue);
    assert_int_equal(download_word(word), 5);
    end_semaphore(&semaphore);
}

static void *download_behind(void *word) {
    uint32_t ordinary = 0;
    bool has_run =
        urEnqueueUSMFill(fixture.queue, word, WORD, &(uint32_t){5}, WORD, NO_EVENTS) == 0 &&
        WAIT_FOR(fixture.queue, semaphore.handle, 1, NO_EVENTS) == 0 &&
        urEnqueueUSMMemcpy(fixture.queue, true, &ordinary, word, WORD, NO_EVENTS) == 0;
    return has_run && ordinary == 5 ? word : NULL;
}

// Until the signal, the device has seen work from one thread only.
TEST(a_download_behind_it_lets_a_new_queue_signal) {
    start();
    semaphore = share_semaphore(TIMELINE);
    uint32_t *word = new_usm(UR_USM_TYPE_DEVICE, NULL, WORD);
    uint64_t calls = control->calls("cuStreamSynchronize") + control->calls("cuMemcpy");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, download_behind, word), 0);
    assert_true(
        EVENTUALLY(control->calls("cuStreamSynchronize") + control->calls("cuMemcpy") > calls));
    OK(SIGNAL(new_queue(IN_ORDER), semaphore.handle, 1, NO_EVENTS));
    void *result;
    pthread_join(thread, &result);
    assert_ptr_equal(result, word);
    end_semaphore(&semaphore);
}

TEST(one_that_is_never_signalled_keeps_neither_releases_nor_the_exit) {
    start();
    semaphore = share_semaphore(TIMELINE);
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    ur_event_handle_t wait;
    OK(WAIT_FOR(queue, semaphore.handle, 1, 0, NULL, &wait));
    OK(urQueueFlush(queue));
    assert_int_equal(download_word(new_usm(UR_USM_TYPE_DEVICE, &(uint32_t){5}, WORD)), 5);
    assert_int_not_equal(event_status(wait), UR_EVENT_STATUS_COMPLETE);
    OK(urEventRelease(wait));
    OK(urQueueRelease(disown(queue)));
    OK(urBindlessImagesReleaseExternalSemaphoreExp(fixture.context, fixture.device,
                                                   semaphore.handle));
    release_kept();
    assert_int_equal(census().imports, 1);
    skip_cleanup();
}
