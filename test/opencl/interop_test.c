// A client's own cl_mem, as a kernel's argument and as a buffer, and its own commands on USM.
#include "test/opencl/fixture.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <unistd.h>

enum {
    WORDS = 1024,
    BYTES = WORDS * sizeof(uint32_t),
    HALF = WORDS / 2,
};

static cl_command_queue native_queue;
static cl_mem native; // Word i starts as i.

static int set_up(void **state) {
    (void)state;
    ur_native_handle_t context = 0;
    ur_native_handle_t device = 0;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    assert_success(urDeviceGetNativeHandle(fixture.device, &device));
    const cl_queue_properties plain[] = {CL_QUEUE_PROPERTIES, 0, 0};
    native_queue =
        clCreateCommandQueueWithProperties((cl_context)context, (cl_device_id)device, plain, NULL);
    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = i;
    }
    native = clCreateBuffer((cl_context)context, CL_MEM_COPY_HOST_PTR, BYTES, words, NULL);
    return !native_queue || !native;
}

static int tear_down(void **state) {
    (void)state;
    return clReleaseMemObject(native) || clReleaseCommandQueue(native_queue);
}

// After the fixture's queue has finished.
static uint32_t native_word(size_t index) {
    uint32_t word = 0;
    assert_success(urQueueFinish(fixture.queue));
    assert_int_equal(clEnqueueReadBuffer(native_queue, native, CL_TRUE, index * sizeof(word),
                                         sizeof(word), &word, 0, NULL, NULL),
                     CL_SUCCESS);
    return word;
}

static ur_mem_handle_t import(cl_mem memory) {
    ur_mem_handle_t buffer = NULL;
    assert_success(urMemBufferCreateWithNativeHandle((ur_native_handle_t)memory, fixture.context,
                                                     NULL, &buffer));
    return buffer;
}

static void the_bytes_of_a_cl_mem_are_that_buffer(void **state) {
    (void)state;
    uint32_t *word = allocate(sizeof(*word));
    ur_kernel_handle_t adder = make_adder(word, 42);
    // The parameter changes between the two kinds, both ways.
    for (uint32_t turn = 1; turn <= 2; turn++) {
        assert_success(urKernelSetArgValue(adder, 0, sizeof(word), NULL, &word));
        assert_success(launch_one(fixture.queue, adder, NULL));
        assert_success(urKernelSetArgValue(adder, 0, sizeof(native), NULL, &native));
        assert_success(launch_one(fixture.queue, adder, NULL));
        assert_int_equal(native_word(0), 42 * turn);
        assert_int_equal(read_word(word), 42 * turn);
    }
    assert_success(urKernelRelease(adder));
    assert_success(urUSMFree(fixture.context, word));
}

static void each_side_sees_what_the_other_writes(void **state) {
    (void)state;
    ur_mem_handle_t buffer = import(native);
    ur_kernel_handle_t adder = make_adder(NULL, 5);
    assert_success(urKernelSetArgMemObj(adder, 0, NULL, buffer));
    for (uint32_t start = 10; start <= 20; start += 10) {
        assert_int_equal(clEnqueueWriteBuffer(native_queue, native, CL_TRUE, 0, sizeof(start),
                                              &start, 0, NULL, NULL),
                         CL_SUCCESS);
        assert_int_equal(clFinish(native_queue), CL_SUCCESS);
        assert_success(launch_one(fixture.queue, adder, NULL));
        assert_int_equal(native_word(0), start + 5);
    }
    uint32_t *mapped = NULL;
    assert_success(urEnqueueMemBufferMap(fixture.queue, buffer, true,
                                         UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 8, 4, 0, NULL, NULL,
                                         (void **)&mapped));
    *mapped += 100;
    assert_success(urEnqueueMemUnmap(fixture.queue, buffer, mapped, 0, NULL, NULL));
    assert_int_equal(native_word(2), 102);
    assert_success(urKernelRelease(adder));
    assert_success(urMemRelease(buffer));
}

static void a_part_of_a_clients_sub_buffer_reaches_a_kernel(void **state) {
    (void)state;
    cl_mem upper = clCreateSubBuffer(native, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){BYTES / 2, BYTES / 2}, NULL);
    ur_mem_handle_t buffer = import(upper);
    ur_mem_handle_t part = NULL;
    ur_buffer_region_t region = {UR_STRUCTURE_TYPE_BUFFER_REGION, NULL, BYTES / 4, 4};
    assert_success(urMemBufferPartition(buffer, UR_MEM_FLAG_READ_WRITE,
                                        UR_BUFFER_CREATE_TYPE_REGION, &region, &part));
    ur_kernel_handle_t adder = make_adder(NULL, 1000);
    assert_success(urKernelSetArgMemObj(adder, 0, NULL, part));
    assert_success(launch_one(fixture.queue, adder, NULL));
    assert_int_equal(native_word(HALF + HALF / 2), HALF + HALF / 2 + 1000);
    assert_success(urKernelRelease(adder));
    assert_success(urMemRelease(part));
    assert_success(urMemRelease(buffer));
    clReleaseMemObject(upper);
}

static void copies_and_fills_reach_it(void **state) {
    (void)state;
    ur_queue_handle_t queue = fixture.queue;
    ur_mem_handle_t buffer = import(native);
    ur_mem_handle_t own = NULL;
    assert_success(urMemBufferCreate(fixture.context, UR_MEM_FLAG_READ_WRITE, BYTES, NULL, &own));
    assert_success(urEnqueueMemBufferCopy(queue, buffer, own, 400, 8, 8, 0, NULL, NULL));
    assert_success(urEnqueueMemBufferCopy(queue, own, buffer, 12, 4, 4, 0, NULL, NULL));
    assert_int_equal(native_word(1), 101);
    assert_success(urEnqueueMemBufferCopy(queue, buffer, buffer, 800, 8, 4, 0, NULL, NULL));
    assert_int_equal(native_word(2), 200);

    const uint32_t pattern[] = {7, 8, 9};
    assert_success(urEnqueueMemBufferFill(queue, buffer, pattern, 4, 12, 4, 0, NULL, NULL));
    assert_success(urEnqueueMemBufferFill(queue, buffer, pattern, 12, 24, 24, 0, NULL, NULL));
    assert_int_equal(native_word(3), 7);
    assert_int_equal(native_word(11), 9);
    assert_int_equal(native_word(12), 12);

    // A column of eight words goes to another column, and from there to the host.
    const ur_rect_region_t column = {4, 8, 1};
    const ur_rect_offset_t from = {4, 32, 0};
    const ur_rect_offset_t to = {8, 16, 0};
    uint32_t seen[8] = {0};
    assert_success(urEnqueueMemBufferCopyRect(queue, buffer, buffer, from, to, column, 64, 0, 64, 0,
                                              0, NULL, NULL));
    assert_success(urEnqueueMemBufferReadRect(queue, buffer, true, to, (ur_rect_offset_t){0},
                                              column, 64, 0, 0, 0, seen, 0, NULL, NULL));
    for (uint32_t row = 0; row < COUNT_OF(seen); row++) {
        assert_int_equal(seen[row], HALF + 16 * row + 1);
    }
    assert_int_equal(native_word(16 * 16 + 2), HALF + 1);
    assert_success(urMemRelease(own));
    assert_success(urMemRelease(buffer));
}

static void *open_gate_later(void *gate) {
    usleep(20000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void a_free_of_usm_waits_for_the_clients_own_command(void **state) {
    (void)state;
    if (fixture.uses_svm) {
        skip();
    }
    ur_native_handle_t context = 0;
    cl_device_id device = NULL;
    cl_platform_id platform = NULL;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    clGetCommandQueueInfo(native_queue, CL_QUEUE_DEVICE, sizeof(device), &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
    clEnqueueMemFillINTEL_fn fill =
        clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueMemFillINTEL");
    void *memory = allocate(BYTES);
    cl_event gate = clCreateUserEvent((cl_context)context, NULL);
    cl_event filled = NULL;
    assert_int_equal(fill(native_queue, memory, "", 1, BYTES, 1, &gate, &filled), CL_SUCCESS);
    clFlush(native_queue);

    pthread_t thread;
    cl_int status = CL_QUEUED;
    assert_int_equal(pthread_create(&thread, NULL, open_gate_later, gate), 0);
    watch.plain_free_is_instant = true;
    assert_success(urUSMFree(fixture.context, memory));
    watch.plain_free_is_instant = false;
    clGetEventInfo(filled, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
    pthread_join(thread, NULL);
    clFinish(native_queue);
    clReleaseEvent(filled);
    clReleaseEvent(gate);
    assert_int_equal(status, CL_COMPLETE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int run_interop_tests(void) {
    const struct CMUnitTest interop[] = {
        TEST(the_bytes_of_a_cl_mem_are_that_buffer),
        TEST(each_side_sees_what_the_other_writes),
        TEST(a_part_of_a_clients_sub_buffer_reaches_a_kernel),
        TEST(copies_and_fills_reach_it),
        TEST(a_free_of_usm_waits_for_the_clients_own_command),
    };
    return cmocka_run_group_tests(interop, NULL, NULL);
}
