// The host backend's scheduling, through the backend interface, at whatever YOKE_HOST_THREADS says.
// A scheduling fault shows as a wrong value, or as a hang that the test's time limit ends.
#include "test/unit/harness.h"

#include "adapters/backend/backend.h"
#include "adapters/backend/virtual_memory.h"
#include "adapters/host/machine.h"
#include "util/error.h"
#include "util/numbers.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define assert_success(call) assert_int_equal(call, UR_RESULT_SUCCESS)
#define OUT_OF_ORDER UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE

static const char source[] =
    "#define PARAMETERS (YOKE_GLOBAL int *, p), (int, n)\n"
    "#define PLAIN(name, ...) YOKE_KERNEL(name, __VA_ARGS__)\n"
    "#define GRID(name, ...) YOKE_GRID_KERNEL(name, __VA_ARGS__)\n"
    "PLAIN(add, PARAMETERS) { yoke_atomic_add_i32(p, n); }\n"
    "PLAIN(await, PARAMETERS) { while (yoke_atomic_load_i32(p) < n) {} }\n"
    // Of kernels that run in the order of n, each item finds n.
    "PLAIN(follow, PARAMETERS) { p += yoke_global_id(0); *p = *p == n ? n + 1 : -1; }\n"
    "GRID(meet, PARAMETERS) {\n"
    "    for (int round = 1; round <= n; round++) {\n"
    "        yoke_atomic_add_i32(p, 1);\n"
    "        yoke_grid_barrier();\n"
    "        if (yoke_atomic_load_i32(p) != round * (int)yoke_global_size(0)) p[1] = 1;\n"
    "        yoke_grid_barrier();\n"
    "    }\n"
    "}\n"
    "GRID(overflow, PARAMETERS) {\n"
    "    volatile int own[1 << 16];\n"
    "    own[n] = 1;\n"
    "    yoke_grid_barrier();\n"
    "    *p = own[n];\n"
    "}\n"
    "PLAIN(deep, PARAMETERS) { volatile int own[1 << 18]; own[n] = 1; *p += own[n]; }\n"
    "PLAIN(divide, PARAMETERS) { *p = 1.0F / (float)n > 0; }\n"
    "GRID(meet_by_hand, PARAMETERS) {\n"
    "    yoke_atomic_add_i32(p, 1);\n"
    "    while (yoke_atomic_load_i32(p) < (int)yoke_group_count(0)) {}\n"
    "}\n";

static struct backend_module *module;

static int set_up(void **state) {
    (void)state;
    struct text binary = {0};
    struct text log = {0};
    assert_success(backend_compile(NULL, NULL, source, (const char *[]){NULL}, &binary, &log));
    struct module_request request = {.binaries = &(struct binary){binary.data, binary.size},
                                     .binary_count = 1};
    assert_success(backend_module_create(NULL, NULL, &request, &module, &log));
    text_deinit(&binary);
    text_deinit(&log);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    backend_module_destroy(module);
    return 0;
}

static struct backend_queue *open_queue(ur_queue_flags_t flags) {
    struct backend_queue *queue = NULL;
    assert_success(backend_queue_create(NULL, NULL, flags, &queue));
    return queue;
}

static void close_queue(struct backend_queue *queue) {
    assert_success(backend_queue_finish(queue));
    backend_queue_destroy(queue);
}

struct call {
    const char *symbol;
    void *p;
    int n;
    size_t groups;     // 0 means 1,
    size_t group_size; // here too.
    struct submission order;
    struct backend_event **event;
};

static void submit_call(struct backend_queue *queue, struct call call) {
    size_t groups = size_max(call.groups, 1);
    size_t group_size = size_max(call.group_size, 1);
    struct command command = {
        .kind = COMMAND_LAUNCH,
        .launch = {.group_size = {group_size, 1, 1},
                   .group_count = {groups, 1, 1},
                   .cooperative = strstr(call.symbol, YOKE_GRID_SUFFIX),
                   .values = (void *[]){&call.p, &call.n},
                   .frame = &(struct yoke_frame){.width = groups * group_size}},
    };
    struct function_facts facts = {0};
    assert_success(backend_function_create(module, call.symbol, &command.launch.function, &facts));
    call.order.commands = &command;
    call.order.command_count = 1;
    assert_success(backend_submit(queue, &call.order, call.event));
}

#define PLAIN(queue, name, ...)                                                                    \
    submit_call(queue, (struct call){.symbol = name YOKE_PLAIN_SUFFIX, __VA_ARGS__})
#define GRID(queue, name, ...)                                                                     \
    submit_call(queue, (struct call){.symbol = name YOKE_GRID_SUFFIX, __VA_ARGS__})

// Takes no part in the work, so the pool alone has to do it.
static void poll_and_release(struct backend_event *event) {
    ur_event_status_t status;
    do {
        usleep(100);
        assert_success(backend_event_status(event, &status));
    } while (status != UR_EVENT_STATUS_COMPLETE);
    backend_event_release(event);
}

UNIT_TEST(every_way_of_ordering_holds) {
    enum {
        QUEUES = 3,
        STEPS = 3000,
        GROUPS = 13,
        SIZE = 5
    };
    struct backend_queue *queues[QUEUES] = {open_queue(0), open_queue(OUT_OF_ORDER),
                                            open_queue(OUT_OF_ORDER)};
    int cells[GROUPS * SIZE] = {0};
    struct backend_event *last = NULL;
    size_t last_queue = SIZE_MAX;
    bool was_barrier = false;
    unsigned seed = 1;
    for (int step = 0; step < STEPS; step++) {
        size_t q = (unsigned)rand_r(&seed) % (unsigned)QUEUES;
        struct submission order = {.before_all = q > 0 && rand_r(&seed) % 2};
        if (q != last_queue || (q > 0 && !was_barrier && rand_r(&seed) % 2)) {
            order.waits = &last;
            order.wait_count = last != NULL;
        } else {
            order.after_all = q > 0 && !was_barrier;
        }
        struct backend_event *event = NULL;
        PLAIN(queues[q], "follow", .p = cells, .n = step, .groups = GROUPS, .group_size = SIZE,
              .order = order, .event = &event);
        if (last) {
            backend_event_release(last);
        }
        last = event;
        last_queue = q;
        was_barrier = order.before_all;
        if (rand_r(&seed) % 50 == 0) {
            assert_success(backend_event_wait(last));
        }
    }
    poll_and_release(last);
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        assert_int_equal(cells[i], STEPS);
    }
    for (size_t q = 0; q < COUNT_OF(queues); q++) {
        close_queue(queues[q]);
    }
}

UNIT_TEST(a_spinning_kernel_holds_up_only_its_own_queue) {
    enum {
        BACKLOG = 10000
    };
    struct backend_queue *held = open_queue(0);
    struct backend_queue *other = open_queue(0);
    atomic_int flag = 0;
    atomic_int total = 0;
    PLAIN(held, "await", .p = &flag, .n = 2, .groups = 100);
    for (int i = 0; i < BACKLOG; i++) {
        PLAIN(held, "add", .p = &total, .n = 1);
    }
    struct backend_event *event = NULL;
    PLAIN(other, "add", .p = &flag, .n = 1, .event = &event);
    poll_and_release(event);
    assert_int_equal(total, 0);
    flag++;
    close_queue(held);
    close_queue(other);
    assert_int_equal(total, BACKLOG);
}

UNIT_TEST(a_waiter_runs_only_what_it_waits_for) {
    struct backend_queue *queue = open_queue(OUT_OF_ORDER);
    for (int i = 0; i < 10; i++) {
        atomic_int flag = 0;
        struct backend_event *event = NULL;
        PLAIN(queue, "await", .p = &flag, .n = 2, .groups = 100);
        PLAIN(queue, "add", .p = &flag, .n = 1, .event = &event);
        assert_success(backend_event_wait(event));
        backend_event_release(event);
        flag++;
        assert_success(backend_queue_finish(queue));
    }
    close_queue(queue);
}

UNIT_TEST(full_grids_on_several_queues_all_end) {
    enum {
        QUEUES = 3,
        ROUNDS = 50,
        SIZE = 33
    };
    size_t groups = machine()->cores;
    struct backend_queue *queues[QUEUES];
    struct backend_event *events[QUEUES];
    int counters[QUEUES][2] = {0};
    int by_hand[QUEUES] = {0};
    for (int q = 0; q < QUEUES; q++) {
        queues[q] = open_queue(0);
        GRID(queues[q], "meet", .p = counters[q], .n = ROUNDS, .groups = groups,
             .group_size = SIZE);
        GRID(queues[q], "meet_by_hand", .p = &by_hand[q], .groups = groups, .event = &events[q]);
    }
    for (int q = 0; q < QUEUES; q++) {
        poll_and_release(events[q]);
        close_queue(queues[q]);
        assert_int_equal(counters[q][0], ROUNDS * SIZE * groups);
        assert_int_equal(counters[q][1], 0);
        assert_int_equal(by_hand[q], groups);
    }
}

static void *launch_and_wait(void *total) {
    struct backend_queue *queue = open_queue(0);
    for (int i = 0; i < 500; i++) {
        PLAIN(queue, "add", .p = total, .n = 1, .groups = 4);
        if (i % 3 == 0) {
            assert_success(backend_queue_finish(queue));
        }
    }
    close_queue(queue);
    return NULL;
}

UNIT_TEST(threads_with_their_own_queues_lose_nothing) {
    // These fill the board's first panel, so that the threads get the second.
    struct backend_queue *idle[64];
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        idle[i] = open_queue(0);
    }
    atomic_int total = 0;
    pthread_t threads[6];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, launch_and_wait, &total), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(total, COUNT_OF(threads) * 500 * 4);
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        close_queue(idle[i]);
    }
}

UNIT_TEST(shared_out_fills_and_copies_keep_their_shape) {
    enum {
        ROWS = 4,
        PITCH = 200003,
        SIZE = ROWS * PITCH
    };
    static char pattern[20011];
    static char filled[SIZE];
    static char copied[SIZE];
    static char expected[SIZE];
    for (size_t i = 0; i < sizeof(pattern); i++) {
        pattern[i] = (char)(1 + i % 251);
    }
    struct backend_queue *queue = open_queue(0);
    const size_t pattern_sizes[] = {1, 3, 128, sizeof(pattern)};
    for (size_t s = 0; s < COUNT_OF(pattern_sizes); s++) {
        size_t period = pattern_sizes[s];
        size_t width = 190000 / period * period;
        memset(filled, 0, SIZE);
        memset(copied, 0, SIZE);
        memset(expected, 0, SIZE);
        struct operand from = {.pointer = filled, .row_pitch = PITCH, .slice_pitch = 2 * PITCH};
        struct operand to = from;
        to.pointer = copied;
        const struct command commands[] = {
            {.kind = COMMAND_FILL, .fill = {from, pattern, period, width, ROWS}},
            {.kind = COMMAND_PREFETCH},
            {.kind = COMMAND_COPY, .copy = {to, from, width, 2, ROWS / 2}},
        };
        struct submission submission = {.commands = commands, .command_count = COUNT_OF(commands)};
        assert_success(backend_submit(queue, &submission, NULL));
        assert_success(backend_queue_finish(queue));
        for (size_t i = 0; i < ROWS * width; i += period) {
            memcpy(expected + i / width * PITCH + i % width, pattern, period);
        }
        assert_int_equal(memcmp(filled, expected, SIZE), 0);
        assert_int_equal(memcmp(copied, expected, SIZE), 0);
    }
    close_queue(queue);
}

UNIT_TEST(an_item_that_overflows_its_stack_fails_the_launch) {
    struct backend_queue *queue = open_queue(0);
    int word = 0;
    struct backend_event *event = NULL;
    GRID(queue, "overflow", .p = &word, .groups = machine()->cores, .group_size = 1024,
         .event = &event);
    assert_int_equal(backend_event_wait(event), UR_RESULT_ERROR_OUT_OF_RESOURCES);
    assert_contains(error_last()->message, "raise YOKE_HOST_ITEM_STACK");
    assert_int_equal(backend_queue_finish(queue), UR_RESULT_ERROR_OUT_OF_RESOURCES);
    backend_event_release(event);
    PLAIN(queue, "add", .p = &word, .n = 5);
    close_queue(queue);
    assert_int_equal(word, 5);
}

static void *wait_for_deep_kernels(void *total) {
    struct backend_queue *queue = open_queue(0);
    for (int i = 0; i < 100; i++) {
        PLAIN(queue, "deep", .p = total);
        assert_success(backend_queue_finish(queue));
    }
    close_queue(queue);
    return NULL;
}

UNIT_TEST(a_waiters_small_stack_does_not_limit_a_kernel) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    int total = 0;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, &attributes, wait_for_deep_kernels, &total), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_int_equal(total, 100);
}

UNIT_TEST(a_kernels_exceptions_do_not_reach_its_waiter) {
    struct backend_queue *queue = open_queue(0);
    int word = 0;
    feclearexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 100; i++) {
        PLAIN(queue, "divide", .p = &word, .n = 0);
        assert_success(backend_queue_finish(queue));
    }
    close_queue(queue);
    assert_int_equal(word, 1);
    assert_int_equal(fetestexcept(FE_DIVBYZERO), 0);
}

static long switches_of_other_threads(long *microseconds) {
    struct rusage all;
    struct rusage own;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    *microseconds = (all.ru_utime.tv_sec + all.ru_stime.tv_sec) * 1000000 + all.ru_utime.tv_usec +
                    all.ru_stime.tv_usec;
    return all.ru_nvcsw - own.ru_nvcsw;
}

UNIT_TEST(an_idle_pool_falls_asleep) {
    bool asleep = false;
    for (int attempt = 0; attempt < 50 && !asleep; attempt++) {
        long before;
        long after;
        long switches = switches_of_other_threads(&before);
        usleep(50000);
        // ThreadSanitizer has a thread of its own, which may wake once.
        asleep = switches_of_other_threads(&after) - switches <= 1 && after - before < 2000;
    }
    assert_true(asleep);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_ordering_holds),
        cmocka_unit_test(a_spinning_kernel_holds_up_only_its_own_queue),
        cmocka_unit_test(a_waiter_runs_only_what_it_waits_for),
        cmocka_unit_test(full_grids_on_several_queues_all_end),
        cmocka_unit_test(threads_with_their_own_queues_lose_nothing),
        cmocka_unit_test(shared_out_fills_and_copies_keep_their_shape),
        cmocka_unit_test(an_item_that_overflows_its_stack_fails_the_launch),
        cmocka_unit_test(a_waiters_small_stack_does_not_limit_a_kernel),
        cmocka_unit_test(a_kernels_exceptions_do_not_reach_its_waiter),
        cmocka_unit_test(an_idle_pool_falls_asleep),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
