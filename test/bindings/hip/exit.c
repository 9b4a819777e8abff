// A program that uses Yoke after HIP's own exit handlers have run.
#include "test/bindings/hip/runtime.h"

#include <unistd.h>

#define NUMBER 7
#define PAGE_BYTES 4096

static ur_queue_handle_t queue;
static ur_kernel_handle_t kernel;
// The program's own memory, so that it outlives the driver. The last command fills it.
static _Alignas(PAGE_BYTES) uint32_t page[PAGE_BYTES / WORD];

static void exit_unless(bool condition, int status) {
    if (!condition) {
        _exit(status);
    }
}

static void wait_and_release(void) {
    exit_unless(urQueueFinish(queue) == UR_RESULT_SUCCESS, 2);
    exit_unless(page[0] == NUMBER, 3);
    exit_unless(LAUNCH(queue, kernel, .global = {1}) == UR_RESULT_ERROR_UNINITIALIZED, 4);
    exit_unless(urKernelRelease(kernel) == UR_RESULT_SUCCESS, 5);
    exit_unless(urQueueRelease(queue) == UR_RESULT_SUCCESS, 6);
    exit_unless(urUSMReleaseExp(fixture.context, page) == UR_RESULT_SUCCESS, 7);
}

TEST_WITH(TEST_ENDS_WORKER, pending_work_ends_and_new_work_is_refused) {
    suite_program();
    uint64_t before = live_objects();
    uint32_t *words = disown(new_usm(UR_USM_TYPE_DEVICE, (uint32_t[]){NUMBER, 0}, 2 * WORD));
    queue = disown(new_queue(IN_ORDER));
    kernel =
        disown(KERNEL("stir", POINTER(words + 1), POINTER(words + 1), U32(1), U32(SLOW_ROUNDS)));
    allow_live_objects(live_objects() - before);
    OK(urUSMImportExp(fixture.context, page, sizeof page));
    for (int i = 0; i < 10; i++) {
        OK(LAUNCH(queue, kernel, .global = {1}));
    }
    OK(urEnqueueUSMMemcpy(queue, false, page, words, WORD, NO_EVENTS));
    fixture.last_exit_handler = wait_and_release;
}
