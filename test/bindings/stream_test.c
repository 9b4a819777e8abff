// Which driver calls the stream backend makes, as the simulated CUDA driver counts them.
#include "test/unit/harness.h"

#include "adapters/cuda/api.h"
#include "adapters/stream/queue.h"
#include "test/drivers/cuda/control.h"
#include "util/clock.h"
#include "util/error.h"

#include <dlfcn.h>

#define SUCCEEDS(call) assert_int_equal((call), UR_RESULT_SUCCESS)
#define OUT_OF_ORDER UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE

// The calls to `prefix` that the statement makes.
#define assert_calls(prefix, expected, statement)                                                  \
    do {                                                                                           \
        uint64_t before = simulator->calls(prefix);                                                \
        statement;                                                                                 \
        assert_int_equal(simulator->calls(prefix) - before, expected);                             \
    } while (0)

static const char ptx[] = ".version 8.0\n.target sm_50\n.address_size 64\n"
                          ".visible .entry k(.param .u32 a) { ret; }\n"
                          ".visible .entry k_with_offset(.param .u32 a,\n"
                          "    .param .align 4 .b8 offset[12]) { ret; }\n"
                          ".visible .entry blind(.param .u32 a) { ret; }\n";

static const struct simulator_control *simulator;
static struct backend_device *device;
static struct backend_module *module;
static struct backend_function *kernel;
static struct backend_queue *queue;
static struct backend_event *events[8 * MAX_STREAMS];
static size_t event_count;

static int start_driver(void **state) {
    (void)state;
    const struct platform_facts *platform = NULL;
    uint32_t count = 0;
    struct simulator_census census;
    SUCCEEDS(backend_start(&platform, &count));
    simulator = dlsym(dlopen("libcuda.so.1", RTLD_NOW), SIMULATOR_CONTROL_SYMBOL);
    assert_non_null(simulator);
    simulator->census(&census);
    assert_int_equal(census.contexts, 0);

    static const struct binary image = {ptx, sizeof ptx - 1};
    struct module_request request = {.binaries = &image, .binary_count = 1, .options = ""};
    struct text log = {0};
    struct function_facts facts = {0};
    device = platform->devices[0].device;
    SUCCEEDS(backend_module_create(NULL, device, &request, &module, &log));
    SUCCEEDS(backend_function_create(module, "k", &kernel, &facts));
    assert_int_equal(facts.parameter_count, 1);
    text_deinit(&log);
    return 0;
}

static void open_queue(ur_queue_flags_t flags) {
    SUCCEEDS(backend_queue_create(NULL, device, flags, &queue));
}

static void release_events(void) {
    while (event_count > 0) {
        backend_event_release(events[--event_count]);
    }
}

static int close_queue(void **state) {
    (void)state;
    simulator->pause(false);
    backend_queue_finish(queue);
    release_events();
    backend_queue_destroy(queue);
    return 0;
}

static struct command launch_of(struct backend_function *function) {
    static uint32_t argument = 7;
    static void *values[2] = {&argument};
    return (struct command){
        .kind = COMMAND_LAUNCH,
        .launch = {.function = function,
                   .group_size = {32, 1, 1},
                   .group_count = {1, 1, 1},
                   .argument_count = 1,
                   .values = values},
    };
}

static ur_result_t run_command(const struct command *command) {
    return backend_submit(queue, &(struct submission){.commands = command, .command_count = 1},
                          NULL);
}

static struct backend_event *submit(struct submission submission) {
    struct command command = launch_of(kernel);
    submission.commands = &command;
    submission.command_count = 1;
    SUCCEEDS(backend_submit(queue, &submission, &events[event_count]));
    return events[event_count++];
}

static struct backend_event *run_after(struct backend_event *wait) {
    return submit((struct submission){.waits = &wait, .wait_count = wait != NULL});
}

// One shows that the context is current and was not reset. The other is the launch.
UNIT_TEST(a_bare_launch_is_two_calls) {
    struct command command = launch_of(kernel);
    open_queue(0);
    assert_calls("cu", 2, SUCCEEDS(run_command(&command)));
}

UNIT_TEST(events_are_reused) {
    open_queue(0);
    assert_calls(
        "cuEventCreate", 1, for (int i = 0; i < 100; i++) {
            run_after(NULL);
            release_events();
        });
}

UNIT_TEST(a_chain_stays_on_its_stream) {
    open_queue(OUT_OF_ORDER);
    struct backend_event *left = run_after(NULL);
    struct backend_event *right = run_after(NULL);
    assert_ptr_not_equal(left->stream, right->stream);
    assert_calls(
        "cuStream", 0, for (int i = 0; i < 10; i++) {
            left = run_after(left);
            right = run_after(right);
        });
}

UNIT_TEST(an_implied_wait_is_skipped) {
    open_queue(OUT_OF_ORDER);
    struct backend_event *waits[] = {run_after(NULL), run_after(NULL)};
    struct submission join = {.waits = waits, .wait_count = 2};
    assert_calls("cuStreamWaitEvent", 1, waits[1] = submit(join));
    assert_calls("cuStreamWaitEvent", 0, submit(join));
    SUCCEEDS(backend_event_wait(waits[0]));
    assert_calls("cuStreamWaitEvent", 0, run_after(waits[0]));
}

UNIT_TEST(a_barrier_costs_each_other_stream_one_wait_each_way) {
    open_queue(OUT_OF_ORDER);
    // So that no stream is found idle.
    simulator->pause(true);
    for (int i = 0; i < MAX_STREAMS; i++) {
        run_after(NULL);
    }
    uint64_t before = simulator->calls("cuStreamWaitEvent");
    submit((struct submission){.after_all = true, .before_all = true});
    uint64_t at_barrier = simulator->calls("cuStreamWaitEvent");
    for (int i = 0; i < 5 * MAX_STREAMS; i++) {
        run_after(NULL);
    }
    simulator->pause(false);
    assert_int_equal(at_barrier - before, MAX_STREAMS - 1);
    // The stream that has been busy for longest gets no more work.
    assert_in_range(simulator->calls("cuStreamWaitEvent") - at_barrier, MAX_STREAMS - 2,
                    MAX_STREAMS - 1);
}

UNIT_TEST(a_long_run_of_independent_work_seldom_asks_the_driver) {
    struct command command = launch_of(kernel);
    open_queue(OUT_OF_ORDER);
    uint64_t asked = simulator->calls("cuStreamQuery");
    for (int i = 0; i < 1000; i++) {
        SUCCEEDS(run_command(&command));
        simulator->wait_for_devices();
    }
    assert_in_range(simulator->calls("cuStreamQuery") - asked, 100, 200);
    assert_calls("cuStreamSynchronize", 4, SUCCEEDS(backend_queue_finish(queue)));
}

UNIT_TEST(finish_syncs_only_the_streams_in_use) {
    open_queue(OUT_OF_ORDER);
    run_after(NULL);
    run_after(NULL);
    assert_calls("cuStreamSynchronize", 2, SUCCEEDS(backend_queue_finish(queue)));
    assert_calls("cu", 0, SUCCEEDS(backend_queue_finish(queue)));
    run_after(NULL);
    assert_calls("cuStreamSynchronize", 1, SUCCEEDS(backend_queue_finish(queue)));
}

static void assert_launched(const char *name, size_t argument_size) {
    static struct simulator_launch launch;
    const uint32_t expected[] = {7, 0, 5, 0};
    assert_true(simulator->last_launch(&launch));
    assert_string_equal(launch.function, name);
    assert_int_equal(launch.argument_size, argument_size);
    assert_memory_equal(launch.arguments, expected, argument_size);
}

UNIT_TEST(only_an_offset_picks_the_twin) {
    struct command command = launch_of(kernel);
    open_queue(0);
    command.launch.local_bytes = 60 << 10;
    SUCCEEDS(run_command(&command));
    assert_launched("k", 4);
    command.launch.offset[1] = 5;
    SUCCEEDS(run_command(&command));
    assert_launched("k_with_offset", 16);
    assert_calls("cuFuncSetAttribute", 0, SUCCEEDS(run_command(&command)));
    command.launch.offset[2] = (size_t)1 << 32;
    assert_int_equal(run_command(&command), UR_RESULT_ERROR_INVALID_VALUE);

    struct function_facts facts = {0};
    SUCCEEDS(backend_function_create(module, "blind", &command.launch.function, &facts));
    SUCCEEDS(run_command(&command));
    assert_launched("blind", 4);
    backend_function_destroy(command.launch.function);
}

UNIT_TEST(the_last_occupancy_is_remembered) {
    uint32_t count = 0;
    open_queue(0);
    assert_calls(
        "cuOccupancy", 2, for (int i = 0; i < 10; i++) {
            SUCCEEDS(backend_function_resident_groups(kernel, (size_t[]){16, 16, 1}, 0, &count));
        });
    assert_true(count > 0 && count % device->attributes[ATTRIBUTE_MULTIPROCESSORS] == 0);
}

// Also when the device is too busy to give an anchor at the time of the submission.
UNIT_TEST(times_stay_in_order_across_anchors) {
    open_queue(0);
    simulator->set_kernel_time(10000);
    simulator->pause(true);
    assert_null(submit((struct submission){.timed = true})->anchor);
    simulator->pause(false);
    SUCCEEDS(backend_queue_finish(queue));
    uint64_t start = 0;
    uint64_t end = 0;
    SUCCEEDS(backend_event_times(events[0], &start, &end));
    while (submit((struct submission){.timed = true})->anchor == events[1]->anchor) {
        usleep(200000);
    }
    SUCCEEDS(backend_queue_finish(queue));
    for (size_t i = 1; i < event_count; i++) {
        uint64_t previous_start = start;
        SUCCEEDS(backend_event_times(events[i], &start, &end));
        assert_in_range(start, previous_start, clock_now() + 1000000000);
        assert_true(end - start >= 8000);
    }
    simulator->set_kernel_time(0);
}

// Last, because the device stays lost.
UNIT_TEST(a_fault_sticks) {
    struct command command = launch_of(kernel);
    open_queue(0);
    simulator->plant_fault(CUDA_ERROR_MISALIGNED_ADDRESS);
    // Or the kernel could fault before its event is recorded.
    simulator->pause(true);
    struct backend_event *event = run_after(NULL);
    simulator->pause(false);
    assert_int_equal(backend_event_wait(event), UR_RESULT_ERROR_DEVICE_LOST);
    assert_calls("cuLaunch", 0,
                 assert_int_equal(run_command(&command), UR_RESULT_ERROR_DEVICE_LOST));
    assert_contains(error_last()->message, "CUDA_ERROR_MISALIGNED_ADDRESS (716)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_bare_launch_is_two_calls, close_queue),
        cmocka_unit_test_teardown(events_are_reused, close_queue),
        cmocka_unit_test_teardown(a_chain_stays_on_its_stream, close_queue),
        cmocka_unit_test_teardown(an_implied_wait_is_skipped, close_queue),
        cmocka_unit_test_teardown(a_barrier_costs_each_other_stream_one_wait_each_way, close_queue),
        cmocka_unit_test_teardown(a_long_run_of_independent_work_seldom_asks_the_driver,
                                  close_queue),
        cmocka_unit_test_teardown(finish_syncs_only_the_streams_in_use, close_queue),
        cmocka_unit_test_teardown(only_an_offset_picks_the_twin, close_queue),
        cmocka_unit_test_teardown(the_last_occupancy_is_remembered, close_queue),
        cmocka_unit_test_teardown(times_stay_in_order_across_anchors, close_queue),
        cmocka_unit_test_teardown(a_fault_sticks, close_queue),
    };
    return cmocka_run_group_tests(tests, start_driver, NULL);
}
