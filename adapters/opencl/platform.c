// Finds the platforms and their usable devices. What fails is passed over, with its reason kept.
#include "adapters/opencl/device.h"
#include "util/log.h"

#include <stdlib.h>
#include <string.h>

const struct backend_identity backend_identity = {
    .kind = UR_BACKEND_OPENCL,
    .name = "opencl",
    .log_setting = SETTING_UR_LOG_OPENCL,
};

static struct opencl_platform *usable_platforms;

static const struct option_spelling spellings[] = {
    {"-O0", "-cl-opt-disable"},
    {"-foffload-fp32-prec-div", "-cl-fp32-correctly-rounded-divide-sqrt"},
    {"-foffload-fp32-prec-sqrt", "-cl-fp32-correctly-rounded-divide-sqrt"},
    {0},
};

static void pass_over(struct text *reasons, const char *kind, const char *name) {
    name = name ? name : "with no name";
    log_info("skipped the %s %s: %s", kind, name, error_last()->message);
    text_format(reasons, "the %s %s is skipped: %s; ", kind, name, error_last()->message);
}

static ur_result_t read_platform(struct opencl_platform *platform) {
    TRY(CL_FETCH_STRING(&platform->name, clGetPlatformInfo, platform->id, CL_PLATFORM_NAME));
    TRY(CL_FETCH_STRING(&platform->vendor, clGetPlatformInfo, platform->id, CL_PLATFORM_VENDOR));
    TRY(CL_FETCH_STRING(&platform->version, clGetPlatformInfo, platform->id, CL_PLATFORM_VERSION));
    TRY(CL_FETCH_STRING(&platform->extensions, clGetPlatformInfo, platform->id,
                        CL_PLATFORM_EXTENSIONS));
    if (strstr(platform->version, "PoCL") || strstr(platform->version, "pocl")) {
        platform->binary_format = BINARY_POCL;
    } else if (strstr(platform->vendor, "NVIDIA")) {
        platform->binary_format = BINARY_PTX;
    }
    return UR_RESULT_SUCCESS;
}

static void platform_deinit(struct opencl_platform *platform) {
    free(platform->name);
    free(platform->vendor);
    free(platform->version);
    free(platform->extensions);
}

#define FIND(platform, field, name)                                                                \
    ((platform)->call.field =                                                                      \
         (__typeof__((platform)->call.field))clGetExtensionFunctionAddressForPlatform(             \
             (platform)->id, name))

static bool find_usm_calls(struct opencl_platform *platform) {
    FIND(platform, migrate, "clEnqueueMigrateMemINTEL");
    FIND(platform, allocation_info, "clGetMemAllocInfoINTEL");
    return FIND(platform, allocate_host, "clHostMemAllocINTEL") &&
           FIND(platform, allocate_device, "clDeviceMemAllocINTEL") &&
           FIND(platform, allocate_shared, "clSharedMemAllocINTEL") &&
           FIND(platform, free, "clMemFreeINTEL") &&
           FIND(platform, blocking_free, "clMemBlockingFreeINTEL") &&
           FIND(platform, set_pointer, "clSetKernelArgMemPointerINTEL") &&
           FIND(platform, copy, "clEnqueueMemcpyINTEL") &&
           FIND(platform, fill, "clEnqueueMemFillINTEL");
}

// USM, unless that would lose a device that SVM keeps.
static void choose_memory(struct opencl_platform *platform, const struct backend_device *devices,
                          uint32_t count) {
    bool some_have_usm = false;
    bool some_need_svm = false;
    for (uint32_t i = 0; i < count; i++) {
        bool has_usm = opencl_device_has_usm(&devices[i]);
        some_have_usm |= has_usm;
        some_need_svm |= !has_usm && devices[i].svm;
    }
    platform->uses_usm = some_have_usm && !some_need_svm &&
                         setting_boolean(SETTING_YOKE_OPENCL_USM) && find_usm_calls(platform);
    if (!platform->uses_usm) {
        platform->call = (struct opencl_extensions){
            .set_pointer = clSetKernelArgSVMPointer,
            .copy = clEnqueueSVMMemcpy,
            .fill = clEnqueueSVMMemFill,
        };
    }
    FIND(platform, find_function, "clGetDeviceFunctionPointerINTEL");
    FIND(platform, find_variable, "clGetDeviceGlobalVariablePointerINTEL");
}

// Returns how many of the devices are usable. Their facts point into `devices`.
static uint32_t describe_devices(struct opencl_platform *platform, const cl_device_id *ids,
                                 uint32_t id_count, struct backend_device *devices,
                                 struct device_facts *facts, struct text *reasons) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < id_count; i++) {
        if (opencl_device_init(&devices[count], platform, ids[i]) == UR_RESULT_SUCCESS) {
            count++;
        } else {
            pass_over(reasons, "device", devices[count].name);
            opencl_device_deinit(&devices[count]);
        }
    }
    choose_memory(platform, devices, count);
    uint32_t usable = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (opencl_device_describe(&devices[i]) == UR_RESULT_SUCCESS) {
            facts[usable++] = devices[i].facts;
        } else {
            pass_over(reasons, "device", devices[i].name);
            opencl_device_deinit(&devices[i]);
        }
    }
    return usable;
}

static ur_result_t list_devices(struct opencl_platform *platform, struct platform_facts *listed,
                                struct text *reasons) {
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) {
        return fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "it has no device");
    }
    TRY(opencl_check(status, "clGetDeviceIDs"));

    cl_device_id *ids = calloc(count, sizeof(*ids));
    struct backend_device *devices = calloc(count, sizeof(*devices));
    struct device_facts *facts = calloc(count, sizeof(*facts));
    ur_result_t result = ids && devices && facts ? CL(clGetDeviceIDs, platform->id,
                                                      CL_DEVICE_TYPE_ALL, count, ids, NULL)
                                                 : fail_out_of_memory();
    if (result == UR_RESULT_SUCCESS) {
        *listed = (struct platform_facts){
            .native = (ur_native_handle_t)platform->id,
            .option_spellings = spellings,
            .name = platform->name,
            .vendor = platform->vendor,
            .version = platform->version,
            .extensions = platform->extensions,
            .devices = facts,
            .device_count = describe_devices(platform, ids, count, devices, facts, reasons),
        };
        if (listed->device_count == 0) {
            result = fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "it has no usable device");
        }
    }
    free(ids);
    if (result != UR_RESULT_SUCCESS) {
        free(devices);
        free(facts);
    }
    return result;
}

static bool list_platform(struct opencl_platform *platform, cl_platform_id id,
                          struct platform_facts *listed, struct text *reasons) {
    *platform = (struct opencl_platform){.id = id};
    if (read_platform(platform) == UR_RESULT_SUCCESS &&
        list_devices(platform, listed, reasons) == UR_RESULT_SUCCESS) {
        return true;
    }
    pass_over(reasons, "platform", platform->name);
    platform_deinit(platform);
    return false;
}

static ur_result_t fail_for_no_device(const char *reasons) {
    return fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND,
                "%.800sinstall your device's OpenCL driver, or pocl-opencl-icd for the CPU",
                reasons);
}

ur_result_t backend_start(const struct platform_facts **platforms, uint32_t *count) {
    cl_uint id_count = 0;
    cl_int status = clGetPlatformIDs(0, NULL, &id_count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && id_count == 0)) {
        return fail_for_no_device("the OpenCL ICD loader finds no driver; ");
    }
    TRY(opencl_check(status, "clGetPlatformIDs"));

    cl_platform_id *ids = calloc(id_count, sizeof(*ids));
    struct platform_facts *listed = calloc(id_count, sizeof(*listed));
    usable_platforms = calloc(id_count, sizeof(*usable_platforms));
    ur_result_t result = ids && listed && usable_platforms
                             ? CL(clGetPlatformIDs, id_count, ids, NULL)
                             : fail_out_of_memory();
    SCOPED_TEXT(reasons);
    uint32_t usable = 0;
    for (cl_uint i = 0; result == UR_RESULT_SUCCESS && i < id_count; i++) {
        usable += list_platform(&usable_platforms[usable], ids[i], &listed[usable], &reasons);
    }
    if (result == UR_RESULT_SUCCESS && usable == 0) {
        result = fail_for_no_device(text_string(&reasons));
    }
    free(ids);
    if (result != UR_RESULT_SUCCESS) {
        free(listed);
        free(usable_platforms);
        return result;
    }
    *platforms = listed;
    *count = usable;
    return UR_RESULT_SUCCESS;
}
