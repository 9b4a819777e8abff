// Tests what is particular to the OpenCL adapter: adapter_test usm|svm|discrete
#include "test/opencl/fixture.h"

#include <stdio.h>
#include <yoke/extensions.h>

struct fixture fixture;

const char fixture_source[] =
    "YOKE_KERNEL(add, (YOKE_GLOBAL uint32_t *, words), (uint32_t, amount),\n"
    "            (YOKE_GLOBAL char *, ignored)) {\n"
    "    yoke_atomic_add_u32(words, amount);\n"
    "}\n"
    "typedef struct { YOKE_GLOBAL uint32_t *word; } holder;\n"
    "YOKE_KERNEL(follow, (YOKE_GLOBAL holder *, held)) { *held->word = 7; }\n";

const char *last_error(void) {
    const char *message = "";
    int32_t code = 0;
    urAdapterGetLastError(fixture.adapter, &message, &code);
    return message;
}

ur_result_t build_source(const char *text, const char *options, ur_program_handle_t *program) {
    yoke_program_source_t marker = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &marker};
    assert_success(
        urProgramCreateWithIL(fixture.context, text, strlen(text), &properties, program));
    return urProgramBuild(fixture.context, *program, options);
}

ur_kernel_handle_t make_kernel(ur_program_handle_t program, const char *name) {
    ur_kernel_handle_t kernel = NULL;
    assert_success(urKernelCreate(program, name, &kernel));
    return kernel;
}

ur_kernel_handle_t make_adder(uint32_t *words, uint32_t amount) {
    ur_kernel_handle_t kernel = make_kernel(fixture.program, "add");
    assert_success(urKernelSetArgPointer(kernel, 0, NULL, words));
    assert_success(urKernelSetArgValue(kernel, 1, sizeof(amount), NULL, &amount));
    assert_success(urKernelSetArgPointer(kernel, 2, NULL, NULL));
    return kernel;
}

ur_queue_handle_t make_queue(ur_queue_flags_t flags) {
    ur_queue_properties_t properties = {.stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES,
                                        .flags = flags};
    ur_queue_handle_t queue = NULL;
    assert_success(urQueueCreate(fixture.context, fixture.device, &properties, &queue));
    return queue;
}

void *allocate(size_t size) {
    void *pointer = NULL;
    assert_success(urUSMDeviceAlloc(fixture.context, fixture.device, NULL, NULL, size, &pointer));
    assert_success(urEnqueueUSMFill(fixture.queue, pointer, 1, "", size, 0, NULL, NULL));
    assert_success(urQueueFinish(fixture.queue));
    return pointer;
}

ur_result_t launch_one(ur_queue_handle_t queue, ur_kernel_handle_t kernel,
                       ur_event_handle_t *event) {
    const size_t one = 1;
    return urEnqueueKernelLaunch(queue, kernel, 1, NULL, &one, &one, 0, NULL, 0, NULL, event);
}

uint32_t read_word(const void *pointer) {
    uint32_t word = 0;
    assert_success(
        urEnqueueUSMMemcpy(fixture.queue, true, &word, pointer, sizeof(word), 0, NULL, NULL));
    return word;
}

static void the_drivers_context_waits_for_first_use(void **state) {
    (void)state;
    ur_platform_handle_t platform = NULL;
    assert_success(urLoaderInit(0, NULL));
    assert_success(urAdapterGet(1, &fixture.adapter, NULL));
    assert_success(urPlatformGet(fixture.adapter, 1, &platform, NULL));
    assert_success(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &fixture.device, NULL));
    assert_success(urContextCreate(1, &fixture.device, NULL, &fixture.context));
    assert_int_equal(watch.contexts, 0);
    fixture.queue = make_queue(0);
    assert_success(build_source(fixture_source, NULL, &fixture.program));
    assert_int_equal(watch.contexts, 1);
}

static void everything_goes_back(void **state) {
    (void)state;
    assert_success(urProgramRelease(fixture.program));
    assert_success(urQueueRelease(fixture.queue));
    assert_success(urContextRelease(fixture.context));
    assert_int_equal(watch.svm_bytes, 0);
    assert_success(urAdapterRelease(fixture.adapter));
    assert_success(urLoaderTearDown());
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: %s usm|svm|discrete\n", arguments[0]);
        return 2;
    }
    fixture.uses_svm = strcmp(arguments[1], "usm") != 0;
    // A discrete device has coarse-grain SVM alone, as NVIDIA's has, and no out-of-order queues.
    watch.in_order_only = strcmp(arguments[1], "discrete") == 0;
    setenv("YOKE_OPENCL_USM", fixture.uses_svm ? "off" : "on", 1);
    setenv("YOKE_OPENCL_FINE_GRAIN", watch.in_order_only ? "off" : "on", 1);
    setenv("YOKE_MEMORY_CACHE", "0", 1);

    const struct CMUnitTest start[] = {cmocka_unit_test(the_drivers_context_waits_for_first_use)};
    const struct CMUnitTest end[] = {cmocka_unit_test(everything_goes_back)};
    if (cmocka_run_group_tests(start, NULL, NULL) != 0) {
        return 1;
    }
    int failures = run_memory_tests();
    failures += run_rectangle_tests();
    failures += run_queue_tests();
    failures += run_program_tests();
    failures += run_interop_tests();
    failures += run_limit_tests();
    failures += cmocka_run_group_tests(end, NULL, NULL);
    return failures != 0;
}
