#include "client.h"

#include <string.h>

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

void print_sums(ur_device_handle_t device) {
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
