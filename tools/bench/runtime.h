// A Unified Runtime, Yoke or another, called through its loader's exported functions. A function
// that fails has recorded why with fail(). Any thread may make calls; one sets it up and ends it.
#ifndef YOKE_BENCH_RUNTIME_H
#define YOKE_BENCH_RUNTIME_H

#include "tools/bench/implementation.h"

// clang-format off
#define RUNTIME_CALLS(CALL)                                                                        \
    CALL(urLoaderInit) CALL(urAdapterGet) CALL(urPlatformGet) CALL(urPlatformGetInfo)              \
    CALL(urDeviceGet) CALL(urDeviceGetInfo) CALL(urAdapterGetInfo) CALL(urAdapterGetLastError)     \
    CALL(urContextCreate) CALL(urContextRelease) CALL(urQueueCreate) CALL(urQueueRelease)          \
    CALL(urQueueFinish) CALL(urProgramCreateWithIL) CALL(urProgramCreateWithBinary)                \
    CALL(urProgramBuild) CALL(urProgramRelease) CALL(urKernelCreate) CALL(urKernelRelease)         \
    CALL(urUSMHostAlloc) CALL(urUSMDeviceAlloc) CALL(urUSMFree) CALL(urEnqueueUSMMemcpy)           \
    CALL(urEnqueueUSMFill) CALL(urEventRelease) CALL(urCommandBufferCreateExp)                     \
    CALL(urCommandBufferAppendKernelLaunchExp) CALL(urCommandBufferFinalizeExp)                    \
    CALL(urEnqueueCommandBufferExp) CALL(urCommandBufferReleaseExp)                                \
    CALL(urUSMSharedAlloc) CALL(urEnqueueUSMMemcpy2D) CALL(urEventWait) CALL(urEventGetInfo)       \
    CALL(urEventGetProfilingInfo) CALL(urEnqueueEventsWaitWithBarrier) CALL(urMemBufferCreate)     \
    CALL(urMemRelease) CALL(urEnqueueMemBufferRead) CALL(urEnqueueMemBufferWrite)                  \
    CALL(urCommandBufferAppendUSMMemcpyExp) CALL(urKernelSetExecInfo)
// A loader has these three as oneAPI 2025.3 declares them, or the last, or all four.
#define LAUNCH_CALLS(CALL)                                                                         \
    CALL(urKernelSetArgValue) CALL(urKernelSetArgPointer) CALL(urEnqueueKernelLaunch)              \
    CALL(urEnqueueKernelLaunchWithArgsExp)
// clang-format on

struct runtime {
    struct implementation base;
#define RUNTIME_MEMBER(name) __typeof__(name) *(name);
    RUNTIME_CALLS(RUNTIME_MEMBER)
    LAUNCH_CALLS(RUNTIME_MEMBER)
#undef RUNTIME_MEMBER
    bool sets_arguments;
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_program_handle_t portable;
    ur_program_handle_t native;

    // Made by implementation_runtime.c.
    ur_kernel_handle_t saxpy;
    ur_kernel_handle_t bumps[STREAM_COUNT + 1];
    ur_queue_handle_t queues[STREAM_COUNT + 1];
    ur_event_handle_t last_of_chain;
    ur_exp_command_buffer_handle_t commands;
};

__attribute__((cold)) ur_result_t runtime_explain(struct runtime *runtime, const char *function,
                                                  ur_result_t result);

static inline ur_result_t runtime_check(struct runtime *runtime, const char *function,
                                        ur_result_t result) {
    return result == UR_RESULT_SUCCESS ? result : runtime_explain(runtime, function, result);
}

#define CALL(runtime, function, ...)                                                               \
    runtime_check(runtime, #function, (runtime)->function(__VA_ARGS__))
#define RELEASE(runtime, function, handle) ((handle) ? (void)(runtime)->function(handle) : (void)0)

#define ARGUMENT(type, index, size, value)                                                         \
    {                                                                                              \
        UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, NULL, UR_EXP_KERNEL_ARG_TYPE_##type, index,   \
            size, {                                                                                \
            value                                                                                  \
        }                                                                                          \
    }

// Opens a loader, or with a null path takes Yoke's, and starts nothing. It stays loaded.
ur_result_t runtime_load(struct runtime *runtime, const char *loader);
// Starts the loader with one adapter, and takes the device of that name, or else the first. Changes
// the environment.
ur_result_t runtime_start(struct runtime *runtime, const char *adapter, const char *device_name);
// Makes the context, and in it the kind of code that a SYCL program would bring, or else portable
// source. `cubin` is empty on any other device.
ur_result_t runtime_build(struct runtime *runtime, const struct text *cubin);
// Makes `portable` if it is missing. Only that program has the kernel "saxpy".
ur_result_t runtime_build_portable(struct runtime *runtime);

// The caller releases what these two make.
ur_result_t runtime_make_queue(struct runtime *runtime, ur_queue_flags_t flags,
                               ur_queue_handle_t *queue);
// "bump" or "mark"; launched_spirv.h says what they do.
ur_result_t runtime_make_kernel(struct runtime *runtime, const char *name,
                                ur_kernel_handle_t *kernel);

// A launch of "mark", which adds 1 to a cell for each item.
struct marking {
    ur_queue_handle_t queue;
    ur_kernel_handle_t kernel;
    uint32_t *cells;
    size_t range[3];     // The runtime chooses the groups.
    uint32_t dimensions; // 0 for one item.
    uint32_t wait_count;
    const ur_event_handle_t *waits;
    ur_event_handle_t *event;
};

ur_result_t runtime_mark(struct runtime *runtime, struct marking marking);
// Only sets the arguments, where the runtime `sets_arguments`.
ur_result_t runtime_set_marking(struct runtime *runtime, const struct marking *marking);

#endif
