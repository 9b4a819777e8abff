#include "tools/bench/runtime.h"

#include "tools/bench/launched_spirv.h"
#include "ur_names.h"
#include "util/numbers.h"
#include "util/vendor_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

enum {
    MAX_HANDLES = 16
};

static const char source[] =
    "YOKE_KERNEL(bump, (YOKE_GLOBAL uint32_t *, counter), (uint32_t, step), (float, third),\n"
    "            (YOKE_GLOBAL uint32_t *, fourth)) {\n"
    "    *counter += step;\n"
    "}\n"
    "YOKE_KERNEL(mark, (YOKE_GLOBAL uint32_t *, cells), (uint32_t, step), (uint32_t, width),\n"
    "            (uint32_t, height)) {\n"
    "    size_t row = yoke_global_id(2) * height + yoke_global_id(1);\n"
    "    cells[row * width + yoke_global_id(0)] += step;\n"
    "}\n"
    "YOKE_KERNEL(saxpy, (float, a), (YOKE_GLOBAL const float *, x), (YOKE_GLOBAL float *, y)) {\n"
    "    size_t i = yoke_global_id(0);\n"
    "    y[i] += a * x[i];\n"
    "}\n";

#define RUNTIME_SYMBOL(name) {#name, offsetof(struct runtime, name), true},
#define LAUNCH_SYMBOL(name) {#name, offsetof(struct runtime, name), false},
static const struct vendor_symbol functions[] = {RUNTIME_CALLS(RUNTIME_SYMBOL)
                                                     LAUNCH_CALLS(LAUNCH_SYMBOL)};

ur_result_t runtime_explain(struct runtime *runtime, const char *function, ur_result_t result) {
    const char *message = "";
    int32_t vendor_code;
    if (runtime->adapter) {
        runtime->urAdapterGetLastError(runtime->adapter, &message, &vendor_code);
    }
    return fail(result, "%s gave %s. %s", function, result_name(result), message ? message : "");
}

ur_result_t runtime_load(struct runtime *runtime, const char *loader) {
    const char *path = loader ? loader : LOADER_SONAME;
    void *library = dlopen(path, RTLD_NOW | (loader ? RTLD_DEEPBIND : RTLD_NOLOAD));
    if (!library) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s", dlerror());
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function && functions[i].required) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s is no loader: it lacks %s", path,
                        functions[i].name);
        }
        memcpy((char *)runtime + functions[i].offset, (void *)&function, sizeof function);
    }
    // oneAPI 2026 has replaced that struct, and the launch that takes it.
    runtime->sets_arguments = dlsym(library, "urPrintKernelLaunchProperty") != NULL;
    runtime->base.carries_arguments = runtime->urEnqueueKernelLaunchWithArgsExp != NULL;
    if (!runtime->sets_arguments && !runtime->base.carries_arguments) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE, "%s is the loader of no known release", path);
    }
    return UR_RESULT_SUCCESS;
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

ur_result_t runtime_start(struct runtime *runtime, const char *adapter, const char *device_name) {
    // Both sides' libraries have the same names, and by name a peer would get Yoke's.
    if (setenv("UR_ADAPTERS_FORCE_LOAD", adapter, 1) != 0) {
        return fail_out_of_memory();
    }
    TRY(CALL(runtime, urLoaderInit, 0, NULL));
    TRY(CALL(runtime, urAdapterGet, 1, &runtime->adapter, &(uint32_t){0}));
    if (runtime->adapter) {
        look_for_device(runtime, device_name);
    }
    return runtime->device ? UR_RESULT_SUCCESS
                           : fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "%s has no device", adapter);
}

ur_result_t runtime_build_portable(struct runtime *runtime) {
    if (runtime->portable) {
        return UR_RESULT_SUCCESS;
    }
    ur_bool_t takes_source = false;
    runtime->urDeviceGetInfo(runtime->device, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT,
                             sizeof takes_source, &takes_source, NULL);
    if (!takes_source) {
        return fail(UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    "%s takes neither CUDA code, nor SPIR-V, nor portable source",
                    runtime->base.device);
    }
    yoke_program_source_t note = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &note};
    TRY(CALL(runtime, urProgramCreateWithIL, runtime->context, source, strlen(source), &properties,
             &runtime->portable));
    return CALL(runtime, urProgramBuild, runtime->context, runtime->portable, "");
}

ur_result_t runtime_build(struct runtime *runtime, const struct text *cubin) {
    TRY(CALL(runtime, urDeviceGetInfo, runtime->device, UR_DEVICE_INFO_NAME,
             sizeof runtime->base.device, runtime->base.device, NULL));
    TRY(CALL(runtime, urContextCreate, 1, &runtime->device, NULL, &runtime->context));
    size_t size = cubin->size;
    if (size > 0) {
        const uint8_t *bytes = (const uint8_t *)cubin->data;
        TRY(CALL(runtime, urProgramCreateWithBinary, runtime->context, 1, &runtime->device, &size,
                 &bytes, NULL, &runtime->native));
    } else if (runtime->urDeviceGetInfo(runtime->device, UR_DEVICE_INFO_IL_VERSION, 0, NULL,
                                        &size) == UR_RESULT_SUCCESS &&
               size > 1) {
        TRY(CALL(runtime, urProgramCreateWithIL, runtime->context, launched_spirv,
                 sizeof launched_spirv, NULL, &runtime->native));
    } else {
        return runtime_build_portable(runtime);
    }
    return CALL(runtime, urProgramBuild, runtime->context, runtime->native, "");
}

ur_result_t runtime_make_queue(struct runtime *runtime, ur_queue_flags_t flags,
                               ur_queue_handle_t *queue) {
    ur_queue_properties_t properties = {.stype = UR_STRUCTURE_TYPE_QUEUE_PROPERTIES,
                                        .flags = flags};
    return CALL(runtime, urQueueCreate, runtime->context, runtime->device, &properties, queue);
}

ur_result_t runtime_make_kernel(struct runtime *runtime, const char *name,
                                ur_kernel_handle_t *kernel) {
    TRY(CALL(runtime, urKernelCreate, runtime->native ? runtime->native : runtime->portable, name,
             kernel));
    // As libsycl does for every kernel, whatever the answer.
    runtime->urKernelSetExecInfo(*kernel, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS,
                                 sizeof(ur_bool_t), NULL, &(ur_bool_t){true});
    return UR_RESULT_SUCCESS;
}

static const uint32_t step = 1;

static uint32_t extent(const struct marking *marking, uint32_t dimension) {
    return dimension < marking->dimensions ? (uint32_t)marking->range[dimension] : 1;
}

ur_result_t runtime_set_marking(struct runtime *runtime, const struct marking *marking) {
    const uint32_t values[] = {step, extent(marking, 0), extent(marking, 1)};
    for (uint32_t i = 0; i < COUNT_OF(values); i++) {
        TRY(CALL(runtime, urKernelSetArgValue, marking->kernel, i + 1, sizeof values[i], NULL,
                 &values[i]));
    }
    return CALL(runtime, urKernelSetArgPointer, marking->kernel, 0, NULL, marking->cells);
}

ur_result_t runtime_mark(struct runtime *runtime, struct marking marking) {
    static const size_t no_offset[3];
    if (marking.dimensions == 0) {
        marking.dimensions = 1;
        marking.range[0] = 1;
    }
    const ur_event_handle_t *waits = marking.wait_count > 0 ? marking.waits : NULL;
    if (runtime->sets_arguments) {
        TRY(runtime_set_marking(runtime, &marking));
        return CALL(runtime, urEnqueueKernelLaunch, marking.queue, marking.kernel,
                    marking.dimensions, no_offset, marking.range, NULL, 0, NULL, marking.wait_count,
                    waits, marking.event);
    }
    uint32_t width = extent(&marking, 0);
    uint32_t height = extent(&marking, 1);
    const ur_exp_kernel_arg_properties_t arguments[] = {
        ARGUMENT(POINTER, 0, sizeof marking.cells, .pointer = marking.cells),
        ARGUMENT(VALUE, 1, sizeof step, .value = &step),
        ARGUMENT(VALUE, 2, sizeof width, .value = &width),
        ARGUMENT(VALUE, 3, sizeof height, .value = &height),
    };
    return CALL(runtime, urEnqueueKernelLaunchWithArgsExp, marking.queue, marking.kernel,
                marking.dimensions, no_offset, marking.range, NULL, COUNT_OF(arguments), arguments,
                NULL, marking.wait_count, waits, marking.event);
}
