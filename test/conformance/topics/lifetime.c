// Releasing objects in any order, and the life of the process.
#include "test/conformance/fixture/fixture.h"

#include <errno.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

enum member {
    CONTEXT,
    QUEUE,
    PROGRAM,
    KERNEL,
    BUFFER,
    EVENT,
    MEMBER_COUNT
};

// One object of each type, in a context of their own, with a launch and a read under way.
struct family {
    void *members[MEMBER_COUNT];
    ur_event_handle_t read;
    uint32_t result;
};

static void start_family(struct family *family, uint32_t value) {
    ur_context_handle_t context = new_context(1, &fixture.device);
    ur_queue_handle_t queue = new_queue_on(context, fixture.device, IN_ORDER);
    ur_program_handle_t program = new_suite_program(context);
    ur_kernel_handle_t kernel = new_kernel(program, "store_slowly");
    ur_mem_handle_t buffer = NULL;
    ur_event_handle_t event = NULL;
    OK(urMemBufferCreate(context, UR_MEM_FLAG_READ_WRITE, WORD, NULL, &buffer));
    SET_ARGUMENTS(kernel, BUFFER(buffer), U32(value), U32(SLOW_ROUNDS));
    OK(LAUNCH(queue, kernel, .global = {1}, .event = &event));
    *family = (struct family){.members = {disown(context), disown(queue), disown(program),
                                          disown(kernel), buffer, event}};
    OK(urEnqueueMemBufferRead(queue, buffer, false, 0, WORD, &family->result, 0, NULL,
                              &family->read));
}

static ur_result_t release_member(const struct family *family, enum member member) {
    void *handle = family->members[member];
    switch (member) {
    case CONTEXT:
        return urContextRelease(handle);
    case QUEUE:
        return urQueueRelease(handle);
    case PROGRAM:
        return urProgramRelease(handle);
    case KERNEL:
        return urKernelRelease(handle);
    case BUFFER:
        return urMemRelease(handle);
    default:
        return urEventRelease(handle);
    }
}

static bool release_family(const struct family *family) {
    bool is_clean = urEventRelease(family->read) == UR_RESULT_SUCCESS;
    for (enum member member = 0; member < MEMBER_COUNT; member++) {
        is_clean &= release_member(family, member) == UR_RESULT_SUCCESS;
    }
    return is_clean;
}

YOKE_TEST(objects_are_released_in_any_order_with_work_pending) {
    for (uint32_t round = 1; round <= 8; round++) {
        enum member order[MEMBER_COUNT] = {0};
        for (enum member member = 0; member < MEMBER_COUNT; member++) {
            size_t place = round == 1 ? member : random_below(member + 1);
            order[member] = order[place];
            order[place] = member;
        }
        describe_case("order %d %d %d %d %d %d", order[0], order[1], order[2], order[3], order[4],
                      order[5]);
        struct family *family = scratch(sizeof *family);
        start_family(family, round);
        for (int i = 0; i < MEMBER_COUNT; i++) {
            OK(release_member(family, order[i]));
        }
        OK(urEventWait(1, &family->read));
        DATA_IS(family->result, round);
        OK(urEventRelease(family->read));
    }
}

TEST(launch_outlives_its_event_kernel_program_and_buffer) {
    struct family *family = scratch(sizeof *family);
    start_family(family, 9);
    for (enum member member = EVENT; member >= PROGRAM; member--) {
        OK(release_member(family, member));
    }
    OK(urEventRelease(family->read));
    OK(urQueueFinish(family->members[QUEUE]));
    DATA_IS(family->result, 9);
    OK(release_member(family, QUEUE));
    OK(release_member(family, CONTEXT));
}

TEST(kernel_outlives_its_program) {
    ur_program_handle_t program = new_suite_program(fixture.context);
    ur_kernel_handle_t kernel = new_kernel(program, "count_from");
    uint32_t *words = new_words(10);
    OK(urProgramRelease(disown(program)));
    run(SET_ARGUMENTS(kernel, POINTER(words), U32(4)), 10, 0);
    WORDS_ARE(download(words, 10 * WORD), 10, 4, 1);
}

TEST(work_and_events_outlive_their_queue) {
    uint32_t *word = new_words(1);
    ur_queue_handle_t queue = new_queue(IN_ORDER);
    ur_event_handle_t store = store_slowly(queue, POINTER(word), 3);
    OK(urQueueRelease(disown(queue)));
    OK(urEnqueueEventsWait(fixture.queue, 1, &store, NULL));
    DATA_IS(download_word(word), 3);
    assert_int_equal(event_status(store), UR_EVENT_STATUS_COMPLETE);
}

TEST(wait_outlives_the_release_of_its_event) {
    uint32_t *words = new_words(2);
    ur_queue_handle_t other = new_queue(IN_ORDER);
    ur_event_handle_t store = store_slowly(other, POINTER(words), 3);
    OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 1, words, WORD, 1, &store, NULL));
    OK(urEventRelease(disown(store)));
    // This one would reuse whatever the first has let go of.
    OK(urEnqueueEventsWait(new_queue(IN_ORDER), 0, NULL, new_event()));
    DATA_IS(download_word(words + 1), 3);
}

static void launch_many(ur_kernel_handle_t kernel, int count, bool with_events) {
    for (int i = 1; i <= count; i++) {
        ur_event_handle_t event = NULL;
        OK(LAUNCH(fixture.queue, kernel, .global = {1}, .event = with_events ? &event : NULL));
        if (with_events) {
            OK(urEventRelease(event));
        }
        if (i % 250 == 0) {
            OK(urQueueFinish(fixture.queue));
        }
    }
}

YOKE_TEST(ten_thousand_launches_leave_the_heap_flat) {
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    int launches = 2 * 2000;
    for (int with_events = 0; with_events < 2; with_events++) {
        describe_case("%s events", with_events ? "with" : "without");
        launch_many(add, 2000, with_events);
        // A leak shows in every round, with at least 32 bytes a launch. A pool grows only in one
        // where the device falls further behind than before, and HIP frees its records of
        // launches on a thread of its own.
        size_t before = 0;
        size_t after = 0;
        bool is_flat = false;
        for (int round = 0; round < 3 && !is_flat; round++, launches += 10000) {
            before = mallinfo2().uordblks;
            launch_many(add, 10000, with_events);
            is_flat = EVENTUALLY((after = mallinfo2().uordblks) < before + 10000 * 24);
        }
        CHECK(is_flat, "the heap grew by %zu bytes", after - before);
    }
    DATA_IS(download_word(word), launches);
}

static struct family leaving[2];

static void release_at_exit(const struct family *family) {
    if (!release_family(family)) {
        _exit(3);
    }
}

static void release_before_the_driver_stops(void) {
    release_at_exit(&leaving[0]);
}

static void release_after_the_driver_stops(void) {
    release_at_exit(&leaving[1]);
}

// The fixture is told that these objects stay, since they go only when the process does.
static void start_leaving_family(struct family *family) {
    uint64_t before = live_objects();
    start_family(family, 1);
    allow_live_objects(live_objects() - before);
}

TEST_WITH(TEST_YOKE_ONLY | TEST_ENDS_WORKER, objects_are_released_from_exit_handlers) {
    start_leaving_family(&leaving[0]);
    start_leaving_family(&leaving[1]);
    assert_int_equal(atexit(release_before_the_driver_stops), 0);
    fixture.last_exit_handler = release_after_the_driver_stops;
}

YOKE_TEST(forked_child_releases_and_is_refused_new_work) {
    struct family *family = scratch(sizeof *family);
    uint32_t *word = new_words(1);
    ur_kernel_handle_t add = KERNEL("add", POINTER(word), U32(1));
    start_family(family, 7);
    pid_t child = fork();
    if (child == 0) {
        alarm(10);
        if (!release_family(family)) {
            _exit(1);
        }
        _exit(LAUNCH(fixture.queue, add, .global = {1}) && last_error()[0] ? 0 : 2);
    }
    int status = 0;
    assert_int_equal(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    CHECK(!WIFSIGNALED(status), "the child ended with: %s", strsignal(WTERMSIG(status)));
    CHECK(WEXITSTATUS(status) != 1, "a release failed in the child");
    CHECK(WEXITSTATUS(status) == 0, "the child's launch got no error and message");
    OK(urEventWait(1, &family->read));
    DATA_IS(family->result, 7);
    assert_true(release_family(family));
    check_runtime_works();
}
