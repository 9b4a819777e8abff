// What is particular to Level Zero, tested below core on the test driver. Run it under checked.py.
#include "test/level_zero/fixture.h"

#include "adapters/backend/native.h"
#include "adapters/level_zero/event.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <stdlib.h>

UNIT_TEST(repeated_launches_set_nothing_and_make_no_event) {
    struct backend_queue *queue = new_queue(0);
    OK(launch_add(queue, add, words, 0, 1));
    struct level_zero_counters before = *counters;
    for (int i = 0; i < 200; i++) {
        OK(launch_add(queue, add, words, 0, 1));
    }
    assert_int_equal(counters->kernel_settings, before.kernel_settings);
    assert_int_equal(counters->events_signalled - before.events_signalled, is_old ? 200 : 0);
    OK(launch_add(queue, add, words, 0, 1000));
    assert_int_equal(counters->kernel_settings, before.kernel_settings + 1);
    end_queue(queue);
    assert_int_equal(words[15], 1201);
}

UNIT_TEST(an_offset_is_set_and_taken_back) {
    struct backend_queue *queue = new_queue(0);
    assert_int_equal(launch_add(queue, add, words, 16, 5),
                     is_old ? UR_RESULT_ERROR_UNSUPPORTED_FEATURE : UR_RESULT_SUCCESS);
    assert_int_not_equal(launch_add(queue, add, words, (size_t)1 << 32, 5), UR_RESULT_SUCCESS);
    OK(launch_add(queue, add, words, 0, 3));
    end_queue(queue);
    assert_int_equal(words[0], 3);
    assert_int_equal(words[16], is_old ? 0 : 5);
}

// Each event is released while its own work, and the work that waits for it, may be pending. The
// pattern is gone by then too.
UNIT_TEST(events_are_reused_but_never_early) {
    struct backend_queue *queues[] = {new_queue(0), new_queue(OUT_OF_ORDER)};
    unsigned created = counters->events_created;
    for (uint32_t round = 0; round < 40; round++) {
        for (uint32_t i = 0; i < 16; i++) {
            uint32_t value = round * 100 + i;
            struct command fill = fill_of(&words[i], &value, sizeof value);
            struct command copy =
                copy_of((struct operand){.pointer = &words[16 + i]}, fill.fill.to, sizeof value);
            struct backend_event *filled = NULL;
            OK(submit(queues[i % 2], &fill, NULL, &filled));
            OK(submit(queues[1 - i % 2], &copy, filled, NULL));
            backend_event_release(filled);
        }
        OK(backend_queue_finish(queues[0]));
        OK(backend_queue_finish(queues[1]));
        for (uint32_t i = 0; i < 16; i++) {
            assert_int_equal(words[16 + i], round * 100 + i);
        }
    }
    assert_in_range(counters->events_created - created, 1, 2 * 20);
    end_queue(queues[0]);
    end_queue(queues[1]);
}

UNIT_TEST(times_stay_right_while_the_counter_turns) {
    struct backend_queue *queue = new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    const uint32_t pattern = 1;
    const struct command fills[] = {fill_of(words, &pattern, host.size),
                                    fill_of(words, &pattern, host.size)};
    uint64_t turn = 4 * device_clock_horizon(&devices[0]->clock);
    struct backend_event *events[12];
    uint64_t times[13] = {clock_now()};
    for (size_t i = 0; i < 12; i++) {
        OK(backend_submit(queue, &(struct submission){.commands = fills, .command_count = 2},
                          &events[i]));
        OK(backend_event_wait(events[i]));
        usleep((useconds_t)(turn / 5000));
        times[i + 1] = clock_now();
    }
    // The first is read more than two turns after it ended.
    for (size_t i = 0; i < 12; i++) {
        uint64_t began = 0;
        uint64_t ended = 0;
        OK(backend_event_times(events[i], &began, &ended));
        assert_in_range(began, times[i], ended - 1);
        assert_in_range(ended, began, times[i + 1]);
        backend_event_release(events[i]);
    }
    end_queue(queue);
}

// Runs until words[0] is set. The caller destroys its function.
static struct command awaiting_launch(void) {
    static struct argument arguments[] = {{ARGUMENT_POINTER, sizeof words}};
    static void *values[] = {&words};
    return (struct command){.kind = COMMAND_LAUNCH,
                            .launch = {.function = function_of(module, "await"),
                                       .group_size = {1, 1, 1},
                                       .group_count = {1, 1, 1},
                                       .argument_count = 1,
                                       .arguments = arguments,
                                       .values = values}};
}

// The first command then seems to start before its submission, and the second does not.
UNIT_TEST(times_keep_their_order_under_a_poor_sample_of_the_clock) {
    struct backend_queue *queue = new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    const struct command launch = awaiting_launch();
    const uint32_t pattern = 1;
    const struct command fill = fill_of(words + 16, &pattern, 64);
    const uint64_t error = device_clock_horizon(&devices[0]->clock) / 8;
    struct backend_event *events[2];
    words[0] = words[1] = 0;
    OK(submit(queue, &launch, NULL, &events[0]));
    OK(submit(queue, &fill, NULL, &events[1]));
    usleep((useconds_t)(2 * error / 1000));
    __atomic_store_n(words, 1, __ATOMIC_RELEASE);
    OK(backend_event_wait(events[1]));
    OK(backend_event_wait(events[0]));

    struct device_clock clock;
    OK(device_read_clock(devices[0], &clock));
    devices[0]->clock.sample_time -= error;
    uint64_t times[4];
    OK(backend_event_times(events[0], &times[0], &times[1]));
    OK(backend_event_times(events[1], &times[2], &times[3]));
    // Another thread reads the rest of the clock.
    devices[0]->clock.sample_time = clock.sample_time;
    devices[0]->clock.sample_ticks = clock.sample_ticks;
    devices[0]->clock.sample_count = clock.sample_count;
    devices[0]->time_order = (struct time_order){0};
    assert_in_range(times[0], events[0]->submit_time, times[1]);
    assert_in_range(times[2], times[1], times[3]);
    backend_event_release(events[0]);
    backend_event_release(events[1]);
    backend_function_destroy(launch.launch.function);
    end_queue(queue);
}

UNIT_TEST(times_are_right_or_refused_after_turns_that_nobody_waited_through) {
    struct backend_queue *queue = new_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    const struct command launch = awaiting_launch();
    const uint32_t pattern = 1;
    const struct command fill = fill_of(words + 16, &pattern, 64);
    uint64_t quarter_turn = device_clock_horizon(&devices[0]->clock);
    useconds_t over_a_turn = (useconds_t)(5 * quarter_turn / 1000);
    struct backend_event *long_one = NULL;
    struct backend_event *behind_it = NULL;
    words[0] = words[1] = 0;
    OK(submit(queue, &launch, NULL, &long_one));
    OK(submit(queue, &fill, NULL, &behind_it));
    while (__atomic_load_n(&words[1], __ATOMIC_ACQUIRE) == 0) {
        usleep(1000);
    }
    usleep(over_a_turn);
    uint64_t released = clock_now();
    __atomic_store_n(words, 1, __ATOMIC_RELEASE);
    // The driver is asked, so that the backend learns nothing.
    assert_int_equal(ze.EventHostSynchronize(behind_it->handle, UINT64_MAX), ZE_RESULT_SUCCESS);
    uint64_t finished = clock_now();
    usleep(over_a_turn);
    OK(backend_event_wait(behind_it));
    OK(backend_event_wait(long_one));

    uint64_t began = 0;
    uint64_t ended = 0;
    assert_int_equal(backend_event_times(long_one, &began, &ended),
                     UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
    assert_contains(error_last()->message, "gone round");
    OK(backend_event_times(behind_it, &began, &ended));
    assert_in_range(began, released, ended);
    assert_in_range(ended, began, finished + quarter_turn);
    backend_event_release(long_one);
    backend_event_release(behind_it);
    end_queue(queue);
    backend_function_destroy(launch.launch.function);
}

// The old driver's devices do not reach each other's memory.
UNIT_TEST(copies_cross_devices_in_both_directions) {
    struct memory_block blocks[2];
    struct operand on[2];
    for (size_t i = 0; i < 2; i++) {
        blocks[i] =
            (struct memory_block){.type = UR_USM_TYPE_DEVICE, .device = devices[i], .size = 64};
        OK(backend_allocate(context, &blocks[i]));
        on[i] = (struct operand){
            .pointer = blocks[i].pointer, .type = UR_USM_TYPE_DEVICE, .device = devices[i]};
    }
    uint32_t zero = 0;
    words[15] = 42;
    const struct command commands[] = {
        copy_of(on[1], (struct operand){.pointer = words}, 64),
        copy_of(on[0], on[1], 64),
        copy_of(on[1], (struct operand){.pointer = &words[32]}, 64),
        copy_of(on[1], on[0], 64),
        fill_of(on[0].pointer, &zero, 64),
        copy_of((struct operand){.pointer = &words[16]}, on[1], 64),
    };
    struct backend_queue *queue = new_queue(OUT_OF_ORDER);
    OK(backend_submit(queue, &(struct submission){.commands = commands, .command_count = 6}, NULL));
    end_queue(queue);
    assert_int_equal(words[31], 42);
    backend_free(context, &blocks[0]);
    backend_free(context, &blocks[1]);
}

// The tests run with the setting on. The old driver lacks the extension.
UNIT_TEST(relaxed_limits_give_a_larger_block_and_kernels_that_reach_it) {
    size_t usual = devices[0]->properties.maxMemAllocSize;
    assert_int_equal(largest_allocation, is_old ? usual : 2 * usual);
    const ur_usm_type_t types[] = {UR_USM_TYPE_DEVICE, UR_USM_TYPE_SHARED, UR_USM_TYPE_HOST};
    struct backend_queue *queue = new_queue(0);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct memory_block block = {types[i], devices[0], largest_allocation, NULL};
        OK(backend_allocate(context, &block));
        uint32_t *last = (uint32_t *)((char *)block.pointer + block.size) - 16;
        const uint32_t pattern = 40;
        const struct command fill = fill_of(last, &pattern, 64);
        const struct command copy =
            copy_of((struct operand){.pointer = &words[16 * i]}, fill.fill.to, 64);
        OK(submit(queue, &fill, NULL, NULL));
        OK(launch_add(queue, add, last, 0, 2));
        OK(submit(queue, &copy, NULL, NULL));
        OK(backend_queue_finish(queue));
        assert_int_equal(words[16 * i + 15], 42);
        backend_free(context, &block);
    }
    end_queue(queue);
}

static uint32_t resident_groups(struct backend_function *function, size_t local_bytes) {
    uint32_t count = 0;
    OK(backend_function_resident_groups(function, (size_t[]){512, 1, 1}, local_bytes, &count));
    return count;
}

UNIT_TEST(the_cooperative_count_launches_and_forgets_launches) {
    struct backend_function *meet = function_of(module, "meet" YOKE_GRID_SUFFIX);
    struct backend_queue *queue = new_queue(OUT_OF_ORDER);
    uint32_t most = resident_groups(meet, 0);
    assert_int_equal(resident_groups(meet, 40000), 1);
    const uint32_t sizes[] = {4, 40000, 16000};
    for (size_t i = 0; i < 3; i++) {
        uint32_t groups = resident_groups(meet, sizes[i]);
        struct yoke_frame frame = {.width = groups * 512};
        const struct command command = {
            .kind = COMMAND_LAUNCH,
            .launch = {.function = meet,
                       .group_size = {512, 1, 1},
                       .group_count = {groups, 1, 1},
                       .cooperative = true,
                       .argument_count = 3,
                       .arguments = (struct argument[]){{ARGUMENT_POINTER, sizeof words},
                                                        {ARGUMENT_LOCAL, sizes[i]},
                                                        {ARGUMENT_VALUE, sizeof frame}},
                       .values = (void *[]){&words, NULL, &frame},
                       .frame = &frame}};
        words[0] = 0;
        OK(submit(queue, &command, NULL, NULL));
        OK(backend_queue_finish(queue));
        for (uint32_t group = 0; group < groups; group++) {
            assert_int_equal(words[1 + group], groups);
        }
        assert_int_equal(resident_groups(meet, 0), most);
    }
    end_queue(queue);
    backend_function_destroy(meet);
}

// Runs the module's `add` with 2, and destroys the module.
static uint32_t added_by(struct backend_module *made) {
    struct backend_function *function = function_of(made, "add");
    struct backend_queue *queue = new_queue(0);
    words[0] = 0;
    OK(launch_add(queue, function, words, 0, 2));
    end_queue(queue);
    backend_function_destroy(function);
    backend_module_destroy(made);
    return words[0];
}

UNIT_TEST(a_specialized_module_comes_back_as_a_native_binary) {
    struct binary image = {spirv.data, spirv.size};
    struct backend_module *made = NULL;
    spirv_set_constant(spirv.data, spirv.size, 7, &(uint32_t){21}, sizeof(uint32_t));
    OK(load((struct module_request){.binaries = &image, .binary_count = 1}, &made));
    spirv_set_constant(spirv.data, spirv.size, 7, &(uint32_t){1}, sizeof(uint32_t));
    struct text binary = {0};
    OK(backend_module_binary(made, &binary));
    assert_int_equal(added_by(made), 42);

    image = (struct binary){binary.data, binary.size};
    OK(backend_check_binary(devices[0], &image));
    OK(load((struct module_request){.binaries = &image, .binary_count = 1}, &made));
    assert_int_equal(added_by(made), 42);
    image.size = 100;
    assert_int_equal(backend_check_binary(devices[0], &image), UR_RESULT_ERROR_INVALID_BINARY);
    text_deinit(&binary);
}

UNIT_TEST(images_link) {
    struct text texts[2] = {0};
    const struct binary images[] = {
        compile(
            "uint cube(uint);\n__kernel void add(__global uint *to, uint n) { *to = cube(n); }\n",
            &texts[0]),
        compile("uint cube(uint n) { return n * n * n; }\n", &texts[1]),
    };
    struct backend_module *made = NULL;
    ur_result_t result =
        load((struct module_request){.binaries = images, .binary_count = 2}, &made);
    assert_int_equal(result, is_old ? UR_RESULT_ERROR_UNSUPPORTED_FEATURE : UR_RESULT_SUCCESS);
    if (!is_old) {
        assert_int_equal(added_by(made), 8);
    }
    text_deinit(&texts[0]);
    text_deinit(&texts[1]);
}

// The driver refuses to destroy an object that has children, and the checkers one that is gone.
static void check_ownership(bool is_owned) {
    ze_context_handle_t raw = NULL;
    ze_command_list_handle_t list = NULL;
    ze_event_pool_handle_t pool = NULL;
    ze_event_handle_t event = NULL;
    ze_module_handle_t code = NULL;
    ze_kernel_handle_t kernel = NULL;
    OK(ZE(ContextCreate, devices[0]->driver->handle,
          &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &raw));
    const ze_command_queue_desc_t engine = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                            .ordinal = devices[0]->queue_group_ordinal};
    OK(ZE(CommandListCreateImmediate, raw, devices[0]->handle, &engine, &list));
    const ze_event_pool_desc_t one = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .count = 1};
    OK(ZE(EventPoolCreate, raw, &one, 0, NULL, &pool));
    OK(ZE(EventCreate, pool, &(ze_event_desc_t){.stype = ZE_STRUCTURE_TYPE_EVENT_DESC}, &event));
    const ze_module_desc_t image = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                    .inputSize = spirv.size,
                                    .pInputModule = (const uint8_t *)spirv.data,
                                    .pBuildFlags = ""};
    OK(ZE(ModuleCreate, raw, devices[0]->handle, &image, &code, NULL));
    const ze_kernel_desc_t name = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "add"};
    OK(ZE(KernelCreate, code, &name, &kernel));

    struct backend_context *home = NULL;
    struct backend_queue *queue = NULL;
    OK(backend_context_create(devices, 1, &home));
    OK(backend_context_import(home, devices[0], (ur_native_handle_t)raw, false));
    OK(backend_queue_create(home, devices[0], 0, &queue));
    assert_int_equal(backend_queue_import(queue, 1, &(int32_t){0}, true),
                     UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    OK(backend_queue_import(queue, (ur_native_handle_t)list, NULL, is_owned));
    struct backend_module *taken = NULL;
    OK(backend_module_import(home, devices[0], (ur_native_handle_t)code, &taken));
    if (is_owned) {
        backend_module_adopt(taken);
    }
    struct backend_function *function = function_of(taken, "add");
    OK(backend_function_import(function, (ur_native_handle_t)kernel, is_owned));
    backend_function_destroy(function);
    backend_module_destroy(taken);
    struct backend_event *wrapped = NULL;
    OK(backend_event_import(queue, (ur_native_handle_t)event, is_owned, &wrapped));
    backend_event_release(wrapped);
    backend_queue_destroy(queue);
    backend_context_destroy(home);

    if (!is_owned) {
        OK(ZE(KernelDestroy, kernel));
        OK(ZE(ModuleDestroy, code));
        OK(ZE(EventDestroy, event));
        OK(ZE(CommandListDestroy, list));
    }
    OK(ZE(EventPoolDestroy, pool));
    OK(ZE(ContextDestroy, raw));
}

UNIT_TEST(a_clients_objects_are_destroyed_only_when_given_away) {
    check_ownership(false);
    check_ownership(true);
}

UNIT_TEST(a_missing_compiler_is_named_with_its_package) {
    struct text path = {0};
    struct text identity = {0};
    text_add(&path, getenv("PATH"));
    setenv("PATH", "/nonexistent", 1);
    ur_result_t result = backend_compiler_identity(devices[0], &identity);
    setenv("PATH", text_string(&path), 1);
    text_deinit(&path);
    assert_int_equal(result, UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE);
    assert_contains(error_last()->message, "packages clang-N and llvm-spirv-N");
}

// The client may be appending on another thread.
UNIT_TEST(a_shared_list_is_observed_without_an_append) {
    if (is_old) {
        skip();
    }
    struct backend_queue *queue = new_queue(0);
    ur_native_handle_t list = 0;
    OK(backend_queue_export(queue, NULL, &list));
    OK(launch_add(queue, add, words, 0, 5));
    uint64_t signalled = counters->events_signalled;
    struct backend_event *event = NULL;
    OK(backend_submit(queue, &(struct submission){.only_observes = true}, &event));
    OK(backend_event_wait(event));
    backend_event_release(event);
    assert_int_equal(words[0], 5);
    assert_int_equal(counters->events_signalled, signalled);
    end_queue(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_shared_list_is_observed_without_an_append),
        TEST(repeated_launches_set_nothing_and_make_no_event),
        TEST(an_offset_is_set_and_taken_back),
        TEST(events_are_reused_but_never_early),
        TEST(times_stay_right_while_the_counter_turns),
        TEST(times_keep_their_order_under_a_poor_sample_of_the_clock),
        TEST(times_are_right_or_refused_after_turns_that_nobody_waited_through),
        TEST(copies_cross_devices_in_both_directions),
        TEST(relaxed_limits_give_a_larger_block_and_kernels_that_reach_it),
        TEST(the_cooperative_count_launches_and_forgets_launches),
        TEST(a_specialized_module_comes_back_as_a_native_binary),
        TEST(images_link),
        TEST(a_clients_objects_are_destroyed_only_when_given_away),
        TEST(a_missing_compiler_is_named_with_its_package),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
