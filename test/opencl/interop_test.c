// A client's own OpenCL objects, and its own commands on USM.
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

static cl_device_id native_device(void) {
    ur_native_handle_t device = 0;
    assert_success(urDeviceGetNativeHandle(fixture.device, &device));
    return (cl_device_id)device;
}

static cl_uint references_of(cl_sampler sampler) {
    cl_uint count = 0;
    clGetSamplerInfo(sampler, CL_SAMPLER_REFERENCE_COUNT, sizeof(count), &count, NULL);
    return count;
}

static void a_clients_context_comes_in_with_no_device_named(void **state) {
    (void)state;
    cl_device_id id = native_device();
    cl_context own = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    ur_context_handle_t context = NULL;
    const ur_context_native_properties_t owned = {UR_STRUCTURE_TYPE_CONTEXT_NATIVE_PROPERTIES, NULL,
                                                  true};
    assert_success(urContextCreateWithNativeHandle((ur_native_handle_t)own, fixture.adapter, 0,
                                                   NULL, &owned, &context));
    ur_device_handle_t device = NULL;
    ur_native_handle_t exported = 0;
    assert_success(
        urContextGetInfo(context, UR_CONTEXT_INFO_DEVICES, sizeof(device), &device, NULL));
    assert_success(urContextGetNativeHandle(context, &exported));
    assert_ptr_equal(device, fixture.device);
    assert_ptr_equal(exported, own);

    // What belongs to the fixture's context stays out.
    ur_queue_handle_t queue = NULL;
    ur_mem_handle_t buffer = NULL;
    assert_int_equal(urQueueCreateWithNativeHandle((ur_native_handle_t)native_queue, context, NULL,
                                                   NULL, &queue),
                     UR_RESULT_ERROR_INVALID_CONTEXT);
    assert_int_equal(
        urMemBufferCreateWithNativeHandle((ur_native_handle_t)native, context, NULL, &buffer),
        UR_RESULT_ERROR_INVALID_CONTEXT);
    assert_success(urContextRelease(context));
}

static void a_clients_sub_device_comes_in_under_its_parent(void **state) {
    (void)state;
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id id = NULL;
    if (clCreateSubDevices(native_device(), one_unit, 1, &id, NULL) != CL_SUCCESS) {
        skip(); // A CPU of one core.
    }
    ur_device_handle_t part = NULL;
    ur_device_handle_t parent = NULL;
    uint32_t units = 0;
    assert_success(
        urDeviceCreateWithNativeHandle((ur_native_handle_t)id, fixture.adapter, NULL, &part));
    assert_success(
        urDeviceGetInfo(part, UR_DEVICE_INFO_PARENT_DEVICE, sizeof(parent), &parent, NULL));
    assert_success(
        urDeviceGetInfo(part, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL));
    assert_ptr_equal(parent, fixture.device);
    assert_int_equal(units, 1);
    assert_success(urDeviceRelease(part));
    clReleaseDevice(id);
}

static void a_sampler_is_released_only_when_it_was_handed_over(void **state) {
    (void)state;
    ur_native_handle_t context = 0;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    const cl_sampler_properties linear[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler own = clCreateSamplerWithProperties((cl_context)context, linear, NULL);
    clRetainSampler(own);
    for (int is_owned = 0; is_owned < 2; is_owned++) {
        const ur_sampler_native_properties_t properties = {
            UR_STRUCTURE_TYPE_SAMPLER_NATIVE_PROPERTIES, NULL, is_owned};
        ur_sampler_handle_t sampler = NULL;
        assert_success(urSamplerCreateWithNativeHandle((ur_native_handle_t)own, fixture.context,
                                                       &properties, &sampler));
        assert_success(urSamplerRelease(sampler));
        assert_int_equal(references_of(own), 2 - is_owned);
    }
    clReleaseSampler(own);
}

static void a_clients_program_and_kernel_are_handed_over_and_run(void **state) {
    (void)state;
    ur_native_handle_t context = 0;
    assert_success(urContextGetNativeHandle(fixture.context, &context));
    const char *source = "kernel void store(global uint *word) { *word = 77; }";
    cl_program own = clCreateProgramWithSource((cl_context)context, 1, &source, NULL, NULL);
    ur_program_handle_t program = NULL;
    const ur_program_native_properties_t owned_program = {
        UR_STRUCTURE_TYPE_PROGRAM_NATIVE_PROPERTIES, NULL, true};
    assert_success(urProgramCreateWithNativeHandle((ur_native_handle_t)own, fixture.context,
                                                   &owned_program, &program));
    // It was built on its way in.
    cl_kernel function = clCreateKernel(own, "store", NULL);
    assert_non_null(function);
    ur_kernel_handle_t kernel = NULL;
    const ur_kernel_native_properties_t owned_kernel = {UR_STRUCTURE_TYPE_KERNEL_NATIVE_PROPERTIES,
                                                        NULL, true};
    assert_success(urKernelCreateWithNativeHandle((ur_native_handle_t)function, fixture.context,
                                                  program, &owned_kernel, &kernel));
    assert_success(urProgramRelease(program));
    uint32_t *word = allocate(sizeof(*word));
    assert_success(urKernelSetArgPointer(kernel, 0, NULL, word));
    assert_success(launch_one(fixture.queue, kernel, NULL));
    assert_int_equal(read_word(word), 77);
    assert_success(urKernelRelease(kernel));
    assert_success(urUSMFree(fixture.context, word));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int run_interop_tests(void) {
    const struct CMUnitTest interop[] = {
        TEST(the_bytes_of_a_cl_mem_are_that_buffer),
        TEST(each_side_sees_what_the_other_writes),
        TEST(a_part_of_a_clients_sub_buffer_reaches_a_kernel),
        TEST(copies_and_fills_reach_it),
        TEST(a_free_of_usm_waits_for_the_clients_own_command),
        TEST(a_clients_context_comes_in_with_no_device_named),
        TEST(a_clients_sub_device_comes_in_under_its_parent),
        TEST(a_sampler_is_released_only_when_it_was_handed_over),
        TEST(a_clients_program_and_kernel_are_handed_over_and_run),
    };
    return cmocka_run_group_tests(interop, NULL, NULL);
}
