// Exits while the driver is compiling a kernel for its launch: exit_test main|thread
// It passes when its status is 0. No cache may have the kernel.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

#define MUST(call) ((call) == 0 ? (void)0 : (puts("failed: " #call), exit(EXIT_FAILURE)))

static void *launch_and_exit(void *unused) {
    static const char source[] =
        "YOKE_KERNEL(mark, (YOKE_GLOBAL float *, x)) { x[yoke_global_id(0)] = 1; }";
    const size_t count = 1000;
    yoke_program_source_t marker = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES, &marker, 0, NULL};
    ur_adapter_handle_t adapter;
    ur_platform_handle_t platform;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_queue_handle_t queue;
    ur_program_handle_t program;
    ur_kernel_handle_t kernel;
    void *memory;
    MUST(urLoaderInit(0, NULL));
    MUST(urAdapterGet(1, &adapter, NULL));
    MUST(urPlatformGet(adapter, 1, &platform, NULL));
    MUST(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
    MUST(urContextCreate(1, &device, NULL, &context));
    // The queue comes first, so that the compiler's destructors are newer than anything it set up.
    MUST(urQueueCreate(context, device, NULL, &queue));
    MUST(urUSMDeviceAlloc(context, device, NULL, NULL, count * sizeof(float), &memory));
    MUST(urProgramCreateWithIL(context, source, strlen(source), &properties, &program));
    MUST(urProgramBuild(context, program, NULL));
    MUST(urKernelCreate(program, "mark", &kernel));
    MUST(urKernelSetArgPointer(kernel, 0, NULL, memory));
    MUST(urEnqueueKernelLaunch(queue, kernel, 1, NULL, &count, NULL, 0, NULL, 0, NULL, NULL));
    exit(EXIT_SUCCESS);
    return unused;
}

int main(int count, char **arguments) {
    pthread_t thread;
    if (count > 1 && strcmp(arguments[1], "thread") == 0) {
        MUST(pthread_create(&thread, NULL, launch_and_exit, NULL));
        MUST(pthread_join(thread, NULL));
    }
    launch_and_exit(NULL);
    return EXIT_FAILURE;
}
