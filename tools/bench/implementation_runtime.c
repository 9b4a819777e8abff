// A Unified Runtime, Yoke or another, called through its loader's exported functions.
#include "tools/bench/bump_spirv.h"
#include "tools/bench/implementation.h"
#include "tools/library_path.h"
#include "ur_names.h"
#include "util/numbers.h"
#include "util/vendor_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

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
    CALL(urEnqueueCommandBufferExp) CALL(urCommandBufferReleaseExp)
// A loader has these three as oneAPI 2025.3 declares them, or the last, or all four.
#define LAUNCH_CALLS(CALL)                                                                         \
    CALL(urKernelSetArgValue) CALL(urKernelSetArgPointer) CALL(urEnqueueKernelLaunch)              \
    CALL(urEnqueueKernelLaunchWithArgsExp)
// clang-format on

enum {
    MAX_HANDLES = 16
};

static const char source[] =
    "YOKE_KERNEL(bump, (YOKE_GLOBAL uint32_t *, counter), (uint32_t, step), (float, third),\n"
    "            (YOKE_GLOBAL uint32_t *, fourth)) {\n"
    "    *counter += step;\n"
    "}\n"
    "YOKE_KERNEL(saxpy, (float, a), (YOKE_GLOBAL const float *, x), (YOKE_GLOBAL float *, y)) {\n"
    "    size_t i = yoke_global_id(0);\n"
    "    y[i] += a * x[i];\n"
    "}\n";

struct runtime {
    struct implementation base;
#define RUNTIME_MEMBER(name) __typeof__(name) *(name);
    RUNTIME_CALLS(RUNTIME_MEMBER)
    LAUNCH_CALLS(RUNTIME_MEMBER)
    bool sets_arguments;
    ur_adapter_handle_t adapter;
    ur_device_handle_t device;
    ur_context_handle_t context;
    ur_program_handle_t portable;
    ur_program_handle_t native;
    ur_kernel_handle_t saxpy;
    ur_kernel_handle_t bumps[STREAM_COUNT + 1];
    ur_queue_handle_t queues[STREAM_COUNT + 1];
    ur_event_handle_t last_of_chain;
    ur_exp_command_buffer_handle_t commands;
};

#define RUNTIME_SYMBOL(name) {#name, offsetof(struct runtime, name), true},
#define LAUNCH_SYMBOL(name) {#name, offsetof(struct runtime, name), false},
static const struct vendor_symbol functions[] = {RUNTIME_CALLS(RUNTIME_SYMBOL)
                                                     LAUNCH_CALLS(LAUNCH_SYMBOL)};

__attribute__((cold)) static ur_result_t explain(struct runtime *runtime, const char *function,
                                                 ur_result_t result) {
    const char *message = "";
    int32_t vendor_code;
    if (runtime->adapter) {
        runtime->urAdapterGetLastError(runtime->adapter, &message, &vendor_code);
    }
    return fail(result, "%s gave %s. %s", function, result_name(result), message ? message : "");
}

static inline ur_result_t check(struct runtime *runtime, const char *function, ur_result_t result) {
    return result == UR_RESULT_SUCCESS ? result : explain(runtime, function, result);
}

#define CALL(runtime, function, ...) check(runtime, #function, (runtime)->function(__VA_ARGS__))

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

#define ARGUMENT(type, index, size, value)                                                         \
    {                                                                                              \
        UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, NULL, UR_EXP_KERNEL_ARG_TYPE_##type, index,   \
            size, {                                                                                \
            value                                                                                  \
        }                                                                                          \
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

#define RELEASE(runtime, function, handle) ((handle) ? (void)(runtime)->function(handle) : (void)0)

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

static ur_result_t open_loader(const char *name, const char *path, int flags,
                               struct implementation **implementation) {
    struct runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime) {
        return fail_out_of_memory();
    }
    runtime->base = (struct implementation){
        .name = name,
        .allocate = allocate,
        .free = release,
        .copy = copy,
        .fill = fill,
        .launch = launch,
        .finish = finish,
        .destroy = destroy,
    };
    *implementation = &runtime->base;
    void *loader = dlopen(path, RTLD_NOW | flags);
    if (!loader) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s", dlerror());
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = dlsym(loader, functions[i].name);
        if (!function && functions[i].required) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s is no loader: it lacks %s", path,
                        functions[i].name);
        }
        memcpy((char *)runtime + functions[i].offset, (void *)&function, sizeof function);
    }
    // oneAPI 2026 has replaced that struct, and the launch that takes it.
    runtime->sets_arguments = dlsym(loader, "urPrintKernelLaunchProperty") != NULL;
    runtime->base.carries_arguments = runtime->urEnqueueKernelLaunchWithArgsExp != NULL;
    if (!runtime->sets_arguments && !runtime->base.carries_arguments) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s is the loader of no known release", path);
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t build_portable(struct runtime *runtime) {
    yoke_program_source_t note = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &note};
    TRY(CALL(runtime, urProgramCreateWithIL, runtime->context, source, strlen(source), &properties,
             &runtime->portable));
    TRY(CALL(runtime, urProgramBuild, runtime->context, runtime->portable, ""));
    TRY(CALL(runtime, urKernelCreate, runtime->portable, "saxpy", &runtime->saxpy));
    runtime->base.saxpy = saxpy;
    return UR_RESULT_SUCCESS;
}

// The kind of code that a SYCL program would bring, where the device takes any.
static ur_result_t build_native(struct runtime *runtime, const struct text *cubin) {
    size_t size = cubin->size;
    if (size > 0) {
        const uint8_t *bytes = (const uint8_t *)cubin->data;
        TRY(CALL(runtime, urProgramCreateWithBinary, runtime->context, 1, &runtime->device, &size,
                 &bytes, NULL, &runtime->native));
    } else if (runtime->urDeviceGetInfo(runtime->device, UR_DEVICE_INFO_IL_VERSION, 0, NULL,
                                        &size) == UR_RESULT_SUCCESS &&
               size > 1) {
        TRY(CALL(runtime, urProgramCreateWithIL, runtime->context, bump_spirv, sizeof bump_spirv,
                 NULL, &runtime->native));
    } else if (runtime->portable) {
        return UR_RESULT_SUCCESS;
    } else {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "%s takes neither CUDA code nor SPIR-V",
                    runtime->base.device);
    }
    return CALL(runtime, urProgramBuild, runtime->context, runtime->native, "");
}

static ur_result_t set_up(struct runtime *runtime, const struct text *cubin, bool takes_source) {
    TRY(CALL(runtime, urDeviceGetInfo, runtime->device, UR_DEVICE_INFO_NAME,
             sizeof runtime->base.device, runtime->base.device, NULL));
    TRY(CALL(runtime, urContextCreate, 1, &runtime->device, NULL, &runtime->context));
    ur_bool_t records = false;
    runtime->urDeviceGetInfo(runtime->device, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP,
                             sizeof records, &records, NULL);
    if (records && runtime->sets_arguments) {
        runtime->base.record = record;
        runtime->base.replay = replay;
    }
    if (takes_source) {
        TRY(build_portable(runtime));
    }
    TRY(build_native(runtime, cubin));
    for (size_t i = 0; i < COUNT_OF(runtime->queues); i++) {
        ur_queue_properties_t properties = {
            .stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES,
            .flags = i == CHAIN_STREAM ? UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0};
        TRY(CALL(runtime, urQueueCreate, runtime->context, runtime->device, &properties,
                 &runtime->queues[i]));
        TRY(CALL(runtime, urKernelCreate, runtime->native ? runtime->native : runtime->portable,
                 "bump", &runtime->bumps[i]));
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t implementation_open_yoke(ur_device_handle_t device, const struct text *cubin,
                                     struct implementation **implementation) {
    TRY(open_loader("yoke", LOADER_SONAME, RTLD_NOLOAD, implementation));
    struct runtime *runtime = (struct runtime *)*implementation;
    ur_platform_handle_t platform;
    runtime->device = device;
    TRY(CALL(runtime, urDeviceGetInfo, device, UR_DEVICE_INFO_PLATFORM, sizeof platform, &platform,
             NULL));
    TRY(CALL(runtime, urPlatformGetInfo, platform, UR_PLATFORM_INFO_ADAPTER,
             sizeof runtime->adapter, &runtime->adapter, NULL));
    TRY(CALL(runtime, urAdapterGetInfo, runtime->adapter, YOKE_ADAPTER_INFO_LIBRARY_PATH,
             sizeof runtime->base.library, runtime->base.library, NULL));
    ur_bool_t takes_source = false;
    runtime->urDeviceGetInfo(device, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT, sizeof takes_source,
                             &takes_source, NULL);
    return set_up(runtime, cubin, takes_source);
}

static void look_for_device(struct runtime *runtime, const char *wanted) {
    ur_platform_handle_t platforms[MAX_HANDLES] = {0};
    runtime->urPlatformGet(runtime->adapter, MAX_HANDLES, platforms, &(uint32_t){0});
    for (size_t i = 0; i < MAX_HANDLES && platforms[i]; i++) {
        ur_device_handle_t devices[MAX_HANDLES] = {0};
        runtime->urDeviceGet(platforms[i], UR_DEVICE_TYPE_ALL, MAX_HANDLES, devices,
                             &(uint32_t){0});
        for (size_t j = 0; j < MAX_HANDLES && devices[j]; j++) {
            char name[sizeof runtime->base.device] = "";
            runtime->urDeviceGetInfo(devices[j], UR_DEVICE_INFO_NAME, sizeof name, name, NULL);
            bool matches = strcmp(name, wanted) == 0;
            if (matches || !runtime->device) {
                runtime->device = devices[j];
            }
            if (matches) {
                return;
            }
        }
    }
}

ur_result_t implementation_open_peer(const char *loader, const char *adapter,
                                     const char *device_name, const struct text *cubin,
                                     struct implementation **implementation) {
    // Both sides' libraries have the same names, and by name a peer would get Yoke's.
    if (setenv("UR_ADAPTERS_FORCE_LOAD", adapter, 1) != 0) {
        return fail_out_of_memory();
    }
    TRY(open_loader("peer", loader, RTLD_DEEPBIND, implementation));
    struct runtime *runtime = (struct runtime *)*implementation;
    snprintf(runtime->base.library, sizeof runtime->base.library, "%s under %s", adapter, loader);
    TRY(CALL(runtime, urLoaderInit, 0, NULL));
    TRY(CALL(runtime, urAdapterGet, 1, &runtime->adapter, &(uint32_t){0}));
    if (runtime->adapter) {
        look_for_device(runtime, device_name);
    }
    if (!runtime->device) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "%s has no device", runtime->base.library);
    }
    return set_up(runtime, cubin, false);
}
