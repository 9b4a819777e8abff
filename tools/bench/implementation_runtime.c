// What `yoke bench overhead` asks of an implementation, from a Unified Runtime.
#include "tools/bench/runtime.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <yoke/extensions.h>

static ur_result_t allocate(struct implementation *self, ur_usm_type_t type, size_t size,
                            void **memory) {
    struct runtime *runtime = (struct runtime *)self;
    if (type == UR_USM_TYPE_HOST) {
        return CALL(runtime, urUSMHostAlloc, runtime->context, NULL, NULL, size, memory);
    }
    return CALL(runtime, urUSMDeviceAlloc, runtime->context, runtime->device, NULL, NULL, size,
                memory);
}

static ur_result_t release(struct implementation *self, ur_usm_type_t type, void *memory) {
    struct runtime *runtime = (struct runtime *)self;
    (void)type;
    return CALL(runtime, urUSMFree, runtime->context, memory);
}

static ur_result_t copy(struct implementation *self, void *to, const void *from, size_t size) {
    struct runtime *runtime = (struct runtime *)self;
    return CALL(runtime, urEnqueueUSMMemcpy, runtime->queues[0], true, to, from, size, 0, NULL,
                NULL);
}

static ur_result_t fill(struct implementation *self, void *to, const void *pattern,
                        size_t pattern_size, size_t size) {
    struct runtime *runtime = (struct runtime *)self;
    return CALL(runtime, urEnqueueUSMFill, runtime->queues[0], to, pattern_size, pattern, size, 0,
                NULL, NULL);
}

static ur_result_t saxpy(struct implementation *self, size_t count, float a, const float *x,
                         float *y) {
    struct runtime *runtime = (struct runtime *)self;
    TRY(CALL(runtime, urKernelSetArgValue, runtime->saxpy, 0, sizeof a, NULL, &a));
    TRY(CALL(runtime, urKernelSetArgPointer, runtime->saxpy, 1, NULL, x));
    TRY(CALL(runtime, urKernelSetArgPointer, runtime->saxpy, 2, NULL, y));
    return CALL(runtime, urEnqueueKernelLaunch, runtime->queues[0], runtime->saxpy, 1, NULL, &count,
                NULL, 0, NULL, 0, NULL, NULL);
}

static const size_t one = 1;

static inline ur_result_t set_arguments(struct runtime *runtime, ur_kernel_handle_t kernel,
                                        uint32_t *counter, uint32_t step) {
    float third = 0;
    TRY(CALL(runtime, urKernelSetArgPointer, kernel, 0, NULL, counter));
    TRY(CALL(runtime, urKernelSetArgValue, kernel, 1, sizeof step, NULL, &step));
    TRY(CALL(runtime, urKernelSetArgValue, kernel, 2, sizeof third, NULL, &third));
    return CALL(runtime, urKernelSetArgPointer, kernel, 3, NULL, counter);
}

static ur_result_t launch(struct implementation *self, int stream, enum launch_mode mode,
                          uint32_t *counter, uint32_t step) {
    struct runtime *runtime = (struct runtime *)self;
    ur_kernel_handle_t kernel = runtime->bumps[stream];
    ur_event_handle_t before = mode == LAUNCH_CHAINED ? runtime->last_of_chain : NULL;
    ur_event_handle_t event = NULL;
    ur_event_handle_t *wanted = mode == LAUNCH_BARE || mode == LAUNCH_CARRYING ? NULL : &event;
    if (mode == LAUNCH_CARRYING || !runtime->sets_arguments) {
        float third = 0;
        const ur_exp_kernel_arg_properties_t arguments[] = {
            ARGUMENT(POINTER, 0, sizeof counter, .pointer = counter),
            ARGUMENT(VALUE, 1, sizeof step, .value = &step),
            ARGUMENT(VALUE, 2, sizeof third, .value = &third),
            ARGUMENT(POINTER, 3, sizeof counter, .pointer = counter),
        };
        TRY(CALL(runtime, urEnqueueKernelLaunchWithArgsExp, runtime->queues[stream], kernel, 1,
                 NULL, &one, &one, COUNT_OF(arguments), arguments, NULL, before != NULL,
                 before ? &before : NULL, wanted));
    } else {
        TRY(set_arguments(runtime, kernel, counter, step));
        TRY(CALL(runtime, urEnqueueKernelLaunch, runtime->queues[stream], kernel, 1, NULL, &one,
                 &one, 0, NULL, before != NULL, before ? &before : NULL, wanted));
    }
    if (mode == LAUNCH_CHAINED) {
        runtime->last_of_chain = event;
        event = before;
    }
    if (event) {
        TRY(CALL(runtime, urEventRelease, event));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t record(struct implementation *self, uint32_t *counter, uint32_t step) {
    struct runtime *runtime = (struct runtime *)self;
    ur_exp_command_buffer_desc_t description = {.stype = UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC};
    ur_exp_command_buffer_sync_point_t last = 0;
    TRY(CALL(runtime, urCommandBufferCreateExp, runtime->context, runtime->device, &description,
             &runtime->commands));
    TRY(set_arguments(runtime, runtime->bumps[0], counter, step));
    for (int i = 0; i < RECORDED_LAUNCHES; i++) {
        ur_exp_command_buffer_sync_point_t before = last;
        TRY(CALL(runtime, urCommandBufferAppendKernelLaunchExp, runtime->commands,
                 runtime->bumps[0], 1, &(size_t){0}, &one, &one, 0, NULL, i > 0,
                 i > 0 ? &before : NULL, 0, NULL, &last, NULL, NULL));
    }
    return CALL(runtime, urCommandBufferFinalizeExp, runtime->commands);
}

static ur_result_t replay(struct implementation *self) {
    struct runtime *runtime = (struct runtime *)self;
    return CALL(runtime, urEnqueueCommandBufferExp, runtime->queues[0], runtime->commands, 0, NULL,
                NULL);
}

static ur_result_t finish(struct implementation *self, int stream) {
    struct runtime *runtime = (struct runtime *)self;
    return CALL(runtime, urQueueFinish, runtime->queues[stream]);
}

// A peer's loader is left running, as it would be until a program's exit.
static void destroy(struct implementation *self) {
    struct runtime *runtime = (struct runtime *)self;
    RELEASE(runtime, urEventRelease, runtime->last_of_chain);
    RELEASE(runtime, urCommandBufferReleaseExp, runtime->commands);
    for (size_t i = 0; i < COUNT_OF(runtime->queues); i++) {
        RELEASE(runtime, urQueueRelease, runtime->queues[i]);
        RELEASE(runtime, urKernelRelease, runtime->bumps[i]);
    }
    RELEASE(runtime, urKernelRelease, runtime->saxpy);
    RELEASE(runtime, urProgramRelease, runtime->portable);
    RELEASE(runtime, urProgramRelease, runtime->native);
    RELEASE(runtime, urContextRelease, runtime->context);
    free(runtime);
}

static ur_result_t create(const char *name, const char *loader,
                          struct implementation **implementation) {
    struct runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime) {
        return fail_out_of_memory();
    }
    runtime->base = (struct implementation){
        .name = name,
        .is_runtime = true,
        .allocate = allocate,
        .free = release,
        .copy = copy,
        .fill = fill,
        .launch = launch,
        .finish = finish,
        .destroy = destroy,
    };
    *implementation = &runtime->base;
    return runtime_load(runtime, loader);
}

static ur_result_t set_up(struct runtime *runtime, const struct text *cubin) {
    TRY(runtime_build(runtime, cubin));
    ur_bool_t records = false;
    runtime->urDeviceGetInfo(runtime->device, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP,
                             sizeof records, &records, NULL);
    if (records && runtime->sets_arguments) {
        runtime->base.record = record;
        runtime->base.replay = replay;
    }
    for (size_t i = 0; i < COUNT_OF(runtime->queues); i++) {
        TRY(runtime_make_queue(runtime,
                               i == CHAIN_STREAM ? UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0,
                               &runtime->queues[i]));
        TRY(runtime_make_kernel(runtime, "bump", &runtime->bumps[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t implementation_open_yoke(ur_device_handle_t device, const struct text *cubin,
                                     struct implementation **implementation) {
    TRY(create("yoke", NULL, implementation));
    struct runtime *runtime = (struct runtime *)*implementation;
    ur_platform_handle_t platform;
    runtime->device = device;
    TRY(CALL(runtime, urDeviceGetInfo, device, UR_DEVICE_INFO_PLATFORM, sizeof platform, &platform,
             NULL));
    TRY(CALL(runtime, urPlatformGetInfo, platform, UR_PLATFORM_INFO_ADAPTER,
             sizeof runtime->adapter, &runtime->adapter, NULL));
    TRY(CALL(runtime, urAdapterGetInfo, runtime->adapter, YOKE_ADAPTER_INFO_LIBRARY_PATH,
             sizeof runtime->base.library, runtime->base.library, NULL));
    TRY(set_up(runtime, cubin));
    ur_result_t built = runtime_build_portable(runtime);
    if (built == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
        return UR_RESULT_SUCCESS;
    }
    TRY(built);
    runtime->base.saxpy = saxpy;
    return CALL(runtime, urKernelCreate, runtime->portable, "saxpy", &runtime->saxpy);
}

ur_result_t implementation_open_peer(const char *loader, const char *adapter,
                                     const char *device_name, const struct text *cubin,
                                     struct implementation **implementation) {
    TRY(create("peer", loader, implementation));
    struct runtime *runtime = (struct runtime *)*implementation;
    snprintf(runtime->base.library, sizeof runtime->base.library, "%s under %s", adapter, loader);
    TRY(runtime_start(runtime, adapter, device_name));
    return set_up(runtime, cubin);
}
