// Limits and errors that the specification allows a driver, and that those at hand do not have.
// A sub-device is described when it is made, so each test makes one that the watch misreports.
#include "test/opencl/fixture.h"
#include "util/clock.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <unistd.h>

static struct fixture whole;
static ur_device_handle_t parts[2];
static uint32_t part_count;

static void add_part(void) {
    const ur_device_partition_property_t one = {UR_DEVICE_PARTITION_BY_COUNTS, {.count = 1}};
    const ur_device_partition_properties_t properties = {
        .stype = UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
        .pProperties = &one,
        .PropCount = 1};
    assert_success(urDevicePartition(whole.device, &properties, 1, &parts[part_count], NULL));
    part_count++;
}

// The fixture becomes a context of the parts so far and a small GPU, with a queue on the first.
static void add_small_gpu(void) {
    watch.is_small_gpu = true;
    add_part();
    assert_success(urContextCreate(part_count, parts, NULL, &fixture.context));
    fixture.device = parts[0];
    fixture.queue = make_queue(0);
}

static int set_up(void **state) {
    (void)state;
    whole = fixture;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    watch.is_small_gpu = false;
    watch.is_nvidia = false;
    watch.foreign_pointers = REFUSE_NOTHING;
    watch.launch_delay_microseconds = 0;
    watch.kernel_group_limit = 0;
    if (fixture.program != whole.program) {
        assert_success(urProgramRelease(fixture.program));
    }
    if (fixture.context != whole.context) {
        assert_success(urQueueRelease(fixture.queue));
        assert_success(urContextRelease(fixture.context));
    }
    while (part_count > 0) {
        assert_success(urDeviceRelease(parts[--part_count]));
    }
    fixture = whole;
    return 0;
}

static void fill_rows(void) {
    char *rows = allocate(1024);
    const uint32_t pattern = 7;
    assert_success(urEnqueueUSMFill2D(fixture.queue, rows, 16, 4, &pattern, 4, 64, 0, NULL, NULL));
    assert_int_equal(read_word(rows + 1008), pattern);
    assert_int_equal(read_word(rows + 1012), 0);
    assert_success(urUSMFree(fixture.context, rows));
}

static void the_copy_kernel_fits_a_device_with_flat_groups(void **state) {
    (void)state;
    add_small_gpu();
    fill_rows();
}

static void *open_gate_soon(void *gate) {
    usleep(50000);
    watch_open_gate(gate);
    return NULL;
}

static void an_upload_sees_what_a_pending_copy_writes_to_pageable_memory(void **state) {
    (void)state;
    add_small_gpu();
    uint32_t *words = allocate(1024);
    uint32_t pageable = 0;
    const uint32_t seven = 7;
    pthread_t opener;
    // A fill of rows is a launch, which the gate holds back. The first builds its kernel.
    fill_rows();
    void *gate = watch_close_gate();
    assert_success(urEnqueueUSMFill2D(fixture.queue, words, 16, 4, &seven, 4, 64, 0, NULL, NULL));
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, gate), 0);
    watch.reads_pageable_early = true;
    assert_success(urEnqueueUSMMemcpy(fixture.queue, false, &pageable, words, 4, 0, NULL, NULL));
    assert_success(urEnqueueUSMMemcpy(fixture.queue, true, words + 1, &pageable, 4, 0, NULL, NULL));
    watch.reads_pageable_early = false;
    pthread_join(opener, NULL);
    assert_int_equal(read_word(words + 1), seven);
    assert_success(urUSMFree(fixture.context, words));
}

static void the_copy_kernel_fits_its_own_limit(void **state) {
    (void)state;
    watch.kernel_group_limit = 32;
    fill_rows();
}

static void svm_is_limited_by_the_smallest_device_of_the_context(void **state) {
    (void)state;
    if (!fixture.uses_svm) {
        skip();
    }
    add_part();
    add_small_gpu();
    void *block = NULL;
    assert_success(
        urUSMDeviceAlloc(fixture.context, parts[0], NULL, NULL, SMALL_GPU_BYTES, &block));
    assert_success(urUSMFree(fixture.context, block));
    assert_int_equal(
        urUSMDeviceAlloc(fixture.context, parts[0], NULL, NULL, SMALL_GPU_BYTES + 1, &block),
        UR_RESULT_ERROR_INVALID_USM_SIZE);
    assert_non_null(strstr(last_error(), "33554432"));
}

static void a_queue_that_comes_in_without_profiling_records_a_time(void **state) {
    (void)state;
    add_small_gpu();
    ur_native_handle_t context = 0;
    ur_native_handle_t device = 0;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    assert_success(urDeviceGetNativeHandle(fixture.device, &device));
    const cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0};
    cl_command_queue native =
        clCreateCommandQueueWithProperties((cl_context)context, (cl_device_id)device, plain, NULL);
    ur_queue_handle_t queue = NULL;
    assert_success(urQueueCreateWithNativeHandle((ur_native_handle_t)native, fixture.context,
                                                 fixture.device, NULL, &queue));
    clReleaseCommandQueue(native);

    ur_event_handle_t stamp = NULL;
    uint64_t time = 0;
    assert_success(urEnqueueTimestampRecordingExp(queue, true, 0, NULL, &stamp));
    assert_success(
        urEventGetProfilingInfo(stamp, UR_PROFILING_INFO_COMMAND_END, sizeof(time), &time, NULL));
    assert_int_not_equal(time, 0);
    assert_success(urEventRelease(stamp));
    assert_success(urQueueRelease(queue));
}

static void a_pointer_is_not_made_null_for_lack_of_memory(void **state) {
    (void)state;
    if (!fixture.uses_svm) {
        skip();
    }
    uint32_t *word = allocate(4);
    ur_kernel_handle_t adder = make_adder(word, 1);
    watch.next_pointer_error = CL_OUT_OF_HOST_MEMORY;
    assert_int_equal(launch_one(fixture.queue, adder, NULL), UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_int_equal(read_word(word), 1);
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, word));
}

// With two devices, an image can have a format that only the other one has.
static void a_launch_names_a_format_that_the_device_lacks(void **state) {
    (void)state;
    ur_kernel_handle_t adder = make_adder(NULL, 1);
    watch.next_launch_error = CL_IMAGE_FORMAT_NOT_SUPPORTED;
    assert_int_equal(launch_one(fixture.queue, adder, NULL),
                     UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
    assert_non_null(strstr(last_error(), "CL_IMAGE_FORMAT_NOT_SUPPORTED"));
    assert_success(urKernelRelease(adder));
}

// Its sub-devices can never be released.
static void pocl_divides_a_device_once_for_each_partition_in_use(void **state) {
    (void)state;
    ur_platform_handle_t platform = NULL;
    char version[256] = "";
    assert_success(urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_PLATFORM, sizeof(platform),
                                   &platform, NULL));
    assert_success(
        urPlatformGetInfo(platform, UR_PLATFORM_INFO_VERSION, sizeof(version), version, NULL));
    if (!strstr(version, "PoCL")) {
        skip();
    }
    watch.partitions = 0;
    for (int round = 0; round < 20; round++) {
        add_part();
        add_part();
        assert_ptr_not_equal(parts[0], parts[1]);
        while (part_count > 0) {
            assert_success(urDeviceRelease(parts[--part_count]));
        }
    }
    assert_in_range(watch.partitions, 0, 2);
}

static void add_nvidia_gpu(void) {
    if (!watch.in_order_only) {
        skip();
    }
    watch.is_nvidia = true;
    watch.foreign_pointers = REFUSE_AT_LAUNCH;
    add_small_gpu();
    assert_success(build_source(fixture_source, NULL, &fixture.program));
}

static void nvidia_gets_null_for_a_pointer_that_it_refuses(void **state) {
    (void)state;
    add_nvidia_gpu();
    uint32_t *word = allocate(4);
    ur_kernel_handle_t adder = make_adder(word, 1);
    const void *unfollowed[] = {word, &state, (void *)16, NULL, word};
    for (size_t i = 0; i < COUNT_OF(unfollowed); i++) {
        assert_success(urKernelSetArgPointer(adder, 2, NULL, unfollowed[i]));
        assert_success(launch_one(fixture.queue, adder, NULL));
    }
    assert_int_equal(read_word(word), COUNT_OF(unfollowed));
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, word));
}

static void nvidia_gets_an_imported_buffer_only_from_its_start(void **state) {
    (void)state;
    add_nvidia_gpu();
    ur_native_handle_t context = 0;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    uint32_t words[2048] = {5};
    cl_mem native =
        clCreateBuffer((cl_context)context, CL_MEM_COPY_HOST_PTR, sizeof(words), words, NULL);
    ur_mem_handle_t buffer = NULL;
    ur_mem_handle_t part = NULL;
    assert_success(urMemBufferCreateWithNativeHandle((ur_native_handle_t)native, fixture.context,
                                                     NULL, &buffer));
    const ur_buffer_region_t half = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, 4096, 4096};
    assert_success(urMemBufferPartition(buffer, UR_MEM_FLAG_READ_WRITE,
                                        UR_BUFFER_CREATE_TYPE_REGION, &half, &part));
    ur_kernel_handle_t adder = make_adder(NULL, 2);
    assert_success(urKernelSetArgMemObj(adder, 0, NULL, part));
    assert_int_equal(launch_one(fixture.queue, adder, NULL), UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    assert_non_null(strstr(last_error(), "only from its start"));
    assert_success(urKernelSetArgMemObj(adder, 0, NULL, buffer));
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_success(
        urEnqueueMemBufferRead(fixture.queue, buffer, true, 0, 4, &words[1], 0, NULL, NULL));
    assert_int_equal(words[1], 7);
    assert_success(urKernelRelease(adder));
    assert_success(urMemRelease(part));
    assert_success(urMemRelease(buffer));
    clReleaseMemObject(native);
}

static void *launch_adder(void *adder) {
    return launch_one(fixture.queue, adder, NULL) == UR_RESULT_SUCCESS ? adder : NULL;
}

static void nvidia_gets_no_new_svm_during_a_launch(void **state) {
    (void)state;
    add_nvidia_gpu();
    uint32_t *word = allocate(4);
    ur_kernel_handle_t adder = make_adder(word, 1);
    watch.svm_changes_in_launches = 0;
    watch.launch_delay_microseconds = 200000;
    unsigned launches = watch.launches;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, launch_adder, adder), 0);
    while (watch.launches == launches) {
        usleep(1000);
    }
    size_t bytes = watch.svm_bytes;
    void *block = NULL;
    assert_success(
        urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, SMALL_GPU_BYTES, &block));
    void *launched = NULL;
    pthread_join(thread, &launched);
    assert_non_null(launched);
    assert_true(watch.svm_bytes > bytes);
    assert_int_equal(watch.svm_changes_in_launches, 0);
    assert_int_equal(read_word(word), 1);
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, block));
    assert_success(urUSMFree(fixture.context, word));
}

static void nvidia_times_work_that_a_user_event_held_back(void **state) {
    (void)state;
    add_nvidia_gpu();
    uint32_t *word = allocate(4);
    ur_kernel_handle_t adder = make_adder(word, 1);
    ur_queue_handle_t queue = make_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
    // The first launches set the clock.
    for (int turn = 0; turn < 4; turn++) {
        void *gate = turn == 3 ? watch_close_gate() : NULL;
        ur_event_handle_t event = NULL;
        uint64_t earliest = clock_now();
        assert_success(launch_one(queue, adder, &event));
        if (gate) {
            usleep(400000);
            earliest += 200000000;
            watch_open_gate(gate);
        }
        uint64_t end = 0;
        assert_success(
            urEventGetProfilingInfo(event, UR_PROFILING_INFO_COMMAND_END, sizeof(end), &end, NULL));
        assert_in_range(end, earliest, clock_now());
        assert_success(urEventRelease(event));
    }
    assert_success(urQueueRelease(queue));
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, word));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int run_limit_tests(void) {
    const struct CMUnitTest limits[] = {
        TEST(the_copy_kernel_fits_a_device_with_flat_groups),
        TEST(an_upload_sees_what_a_pending_copy_writes_to_pageable_memory),
        TEST(the_copy_kernel_fits_its_own_limit),
        TEST(svm_is_limited_by_the_smallest_device_of_the_context),
        TEST(a_queue_that_comes_in_without_profiling_records_a_time),
        TEST(a_launch_names_a_format_that_the_device_lacks),
        TEST(a_pointer_is_not_made_null_for_lack_of_memory),
        TEST(pocl_divides_a_device_once_for_each_partition_in_use),
        TEST(nvidia_gets_null_for_a_pointer_that_it_refuses),
        TEST(nvidia_gets_an_imported_buffer_only_from_its_start),
        TEST(nvidia_gets_no_new_svm_during_a_launch),
        TEST(nvidia_times_work_that_a_user_event_held_back),
    };
    return cmocka_run_group_tests(limits, NULL, NULL);
}
