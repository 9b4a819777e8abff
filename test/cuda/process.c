// Exit handlers and fork.
#include "test/cuda/harness.h"

#include <unistd.h>

static struct {
    void *memory;
    ur_mem_handle_t buffer;
    ur_queue_handle_t queue;
    ur_event_handle_t event;
    ur_kernel_handle_t kernel;
} held;

// Leaves work in flight.
static void make_objects(void) {
    held.memory = disown(new_words(1));
    held.buffer = disown(new_buffer("four", 4));
    held.queue = disown(new_queue(OUT_OF_ORDER | PROFILING));
    held.kernel = disown(KERNEL("add", POINTER(held.memory), U32(1)));
    control->set_kernel_time(2000000);
    OK(LAUNCH(held.queue, held.kernel, .global = {1}, .event = &held.event));
}

static bool release_objects(void) {
    return !urEventRelease(held.event) && !urKernelRelease(held.kernel) &&
           !urMemRelease(held.buffer) && !urUSMFree(fixture.context, held.memory) &&
           !urQueueRelease(held.queue);
}

static bool driver_is_up(void) {
    int count = 0;
    return cuda.cuDeviceGetCount(&count) == CUDA_SUCCESS;
}

static void release_before_shutdown(void) {
    if (!driver_is_up() || !release_objects() || !session_close()) {
        _exit(EXIT_FAILURE);
    }
}

static void release_after_shutdown(void) {
    if (driver_is_up() || !release_objects() || !session_close()) {
        _exit(EXIT_FAILURE);
    }
}

static void leave_objects_for_exit(void) {
    start();
    make_objects();
    release_kept();
    skip_cleanup();
}

TEST(release_at_exit_before_the_driver_shuts_down) {
    leave_objects_for_exit();
    assert_int_equal(atexit(release_before_shutdown), 0);
}

TEST(release_at_exit_after_the_driver_shuts_down) {
    leave_objects_for_exit();
    fixture.last_exit_handler = release_after_shutdown;
}

static ur_program_handle_t late_program;

static void build_after_shutdown(void) {
    if (urProgramBuild(fixture.context, late_program, NULL) != UR_RESULT_ERROR_UNINITIALIZED) {
        _exit(EXIT_FAILURE);
    }
}

static void leave_source_for_exit(void) {
    late_program = disown(new_program(fixture.context, "YOKE_KERNEL(late) {}"));
    release_kept();
    skip_cleanup();
    fixture.last_exit_handler = build_after_shutdown;
}

TEST(source_is_refused_after_the_compilers_exit_handlers) {
    start();
    suite_program();
    leave_source_for_exit();
}

// HIP's runtime and hiprtc share one compiler library.
TEST(source_is_refused_after_the_drivers_exit_handlers) {
    start();
    leave_source_for_exit();
}

TEST(a_forked_child_releases_without_the_driver) {
    start();
    make_objects();
    pid_t child = fork();
    if (child == 0) {
        uint64_t calls = control->calls("cu");
        void *memory = NULL;
        bool is_right = LAUNCH(held.queue, held.kernel, .global = {1}) != UR_RESULT_SUCCESS &&
                        release_objects() &&
                        urEnqueueEventsWait(fixture.queue, NO_EVENTS) != UR_RESULT_SUCCESS &&
                        try_allocate(UR_USM_TYPE_DEVICE, NULL, 4, &memory) != UR_RESULT_SUCCESS;
        _exit(is_right && control->calls("cu") == calls ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    assert_int_equal(child_status(child), 0);
    OK(urEventWait(1, &held.event));
    assert_int_equal(download_word(held.memory), 1);
    assert_true(release_objects());
}
