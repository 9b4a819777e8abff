// Built against the header of one release, whose year and update RELEASE gives, as in 20261. It
// calls the functions in which the releases differ, on the host, and prints what came of each.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

#define REQUIRE(call) require((call), #call)

static void require(ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

// It gives back every other reference, for validation to find nothing.
static ur_device_handle_t find_host(ur_adapter_handle_t *kept) {
    ur_adapter_handle_t adapters[16];
    uint32_t count = 0;
    REQUIRE(urAdapterGet(0, NULL, &count));
    REQUIRE(urAdapterGet(count, adapters, NULL));
    ur_device_handle_t device = NULL;
    for (uint32_t i = 0; i < count; i++) {
        ur_backend_t backend;
        REQUIRE(
            urAdapterGetInfo(adapters[i], UR_ADAPTER_INFO_BACKEND, sizeof backend, &backend, NULL));
        if (backend != UR_BACKEND_NATIVE_CPU) {
            REQUIRE(urAdapterRelease(adapters[i]));
            continue;
        }
        ur_platform_handle_t platform;
        REQUIRE(urPlatformGet(adapters[i], 1, &platform, NULL));
        REQUIRE(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
        *kept = adapters[i];
    }
    REQUIRE(device ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_DEVICE_NOT_FOUND);
    return device;
}

static ur_program_handle_t build(ur_context_handle_t context, ur_device_handle_t device) {
    static const char text[] = "YOKE_KERNEL(add, (YOKE_GLOBAL int *, sums), (int, term)) {\n"
                               "    sums[yoke_global_id(0)] += FACTOR * term;\n"
                               "}\n";
    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &source};
    ur_program_handle_t program;
    REQUIRE(urProgramCreateWithIL(context, text, strlen(text), &properties, &program));
#if RELEASE < 20260
    REQUIRE(urProgramBuildExp(program, 1, &device, "-DFACTOR=3"));
#else
    REQUIRE(urProgramBuildExp(program, 1, &device, 0, "-DFACTOR=3"));
#endif
    return program;
}

static ur_event_handle_t launch(ur_queue_handle_t queue, ur_kernel_handle_t kernel, int *sums,
                                int term) {
    size_t offset = 0;
    size_t size = 2;
    ur_event_handle_t event = NULL;
#if RELEASE < 20262
    REQUIRE(urKernelSetArgPointer(kernel, 0, NULL, sums));
    REQUIRE(urKernelSetArgValue(kernel, 1, sizeof term, NULL, &term));
#endif
#if RELEASE < 20260
    REQUIRE(
        urEnqueueKernelLaunch(queue, kernel, 1, &offset, &size, NULL, 0, NULL, 0, NULL, &event));
#elif RELEASE < 20262
    REQUIRE(urEnqueueKernelLaunch(queue, kernel, 1, &offset, &size, NULL, NULL, 0, NULL, &event));
#else
    ur_structure_type_t type = UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES;
    ur_exp_kernel_arg_properties_t arguments[] = {
        {type, NULL, UR_EXP_KERNEL_ARG_TYPE_POINTER, 0, sizeof sums, {.pointer = sums}},
        {type, NULL, UR_EXP_KERNEL_ARG_TYPE_VALUE, 1, sizeof term, {.value = &term}},
    };
    REQUIRE(urEnqueueKernelLaunchWithArgsExp(queue, kernel, 1, &offset, &size, NULL, 2, arguments,
                                             NULL, 0, NULL, &event));
#endif
    return event;
}

static void print_sums(ur_device_handle_t device) {
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_kernel_handle_t kernel;
    int *sums;
    REQUIRE(urContextCreate(1, &device, NULL, &context));
    REQUIRE(urQueueCreate(context, device, NULL, &queue));
    ur_program_handle_t program = build(context, device);
    REQUIRE(urKernelCreate(program, "add", &kernel));
    REQUIRE(urUSMHostAlloc(context, NULL, NULL, 2 * sizeof *sums, (void **)&sums));
    sums[0] = 100;
    sums[1] = 200;
    ur_event_handle_t event = launch(queue, kernel, sums, 7);
    REQUIRE(urEventWait(1, &event));
    printf("sums: %d %d\n", sums[0], sums[1]);
    REQUIRE(urEventRelease(event));
    REQUIRE(urUSMFree(context, sums));
    REQUIRE(urKernelRelease(kernel));
    REQUIRE(urProgramRelease(program));
    REQUIRE(urQueueRelease(queue));
    REQUIRE(urContextRelease(context));
}

int main(void) {
    REQUIRE(urLoaderInit(0, NULL));
    ur_adapter_handle_t adapter = NULL;
    ur_device_handle_t device = find_host(&adapter);
    print_sums(device);
#if RELEASE >= 20261
    // Its number is another query's in 2026.2, which the host answers.
    size_t size = 0;
    bool is_known = urDeviceGetInfo(device, UR_DEVICE_INFO_XE_STACK_COUNT, 0, NULL, &size) !=
                    UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
    printf("stacks: %s\n", is_known ? "answered" : "unsupported");
#endif
    REQUIRE(urDeviceRelease(device));
    REQUIRE(urAdapterRelease(adapter));
    REQUIRE(urLoaderTearDown());
    return fflush(stdout);
}
