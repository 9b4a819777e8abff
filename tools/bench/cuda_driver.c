#include "tools/bench/cuda_driver.h"

#include "util/numbers.h"
#include "util/vendor_library.h"

#include <stdio.h>
#include <yoke/extensions.h>

enum {
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
};

struct nvrtc {
    int (*nvrtcCreateProgram)(void **, const char *, const char *, int, const char *const *,
                              const char *const *);
    int (*nvrtcCompileProgram)(void *, int, const char *const *);
    int (*nvrtcGetCUBINSize)(void *, size_t *);
    int (*nvrtcGetCUBIN)(void *, char *);
    int (*nvrtcDestroyProgram)(void **);
};

#define DRIVER_SYMBOL(name, suffix, ...) {#name #suffix, offsetof(struct cuda_driver, name), true},
#define NVRTC_SYMBOL(name)                                                                         \
    { #name, offsetof(struct nvrtc, name), true }

ur_result_t cuda_driver_open(struct cuda_driver *cuda, ur_device_handle_t device) {
    static const struct vendor_symbol symbols[] = {CUDA_CALLS(DRIVER_SYMBOL)};
    const struct vendor_library library = {(const char *[]){"libcuda.so.1", NULL},
                                           "install NVIDIA's driver", symbols, COUNT_OF(symbols)};
    char address[64];
    ur_bool_t has_compiler;
    // Asking has the adapter find and load NVRTC, so that both sides use the same one.
    if (urDeviceGetInfo(device, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT, sizeof has_compiler,
                        &has_compiler, NULL) != UR_RESULT_SUCCESS ||
        urDeviceGetInfo(device, UR_DEVICE_INFO_PCI_ADDRESS, sizeof address, address, NULL) !=
            UR_RESULT_SUCCESS) {
        return fail(UR_RESULT_ERROR_INVALID_DEVICE, "this is no device of Yoke's CUDA adapter");
    }
    TRY(vendor_library_open(&library, cuda));
    TRY(cuda_check(cuda->cuInit(0)));
    TRY(cuda_check(cuda->cuDeviceGetByPCIBusId(&cuda->device, address)));
    TRY(cuda_check(cuda->cuDevicePrimaryCtxRetain(&cuda->context, cuda->device)));
    return cuda_check(cuda->cuCtxSetCurrent(cuda->context));
}

ur_result_t cuda_driver_compile(const struct cuda_driver *cuda, const char *source,
                                struct text *cubin) {
    static const struct vendor_symbol symbols[] = {
        NVRTC_SYMBOL(nvrtcCreateProgram),  NVRTC_SYMBOL(nvrtcCompileProgram),
        NVRTC_SYMBOL(nvrtcGetCUBINSize),   NVRTC_SYMBOL(nvrtcGetCUBIN),
        NVRTC_SYMBOL(nvrtcDestroyProgram),
    };
    const struct vendor_library library = {
        (const char *[]){"libnvrtc.so.13", "libnvrtc.so.12", NULL}, "install NVRTC", symbols,
        COUNT_OF(symbols)};
    struct nvrtc nvrtc;
    int major;
    int minor;
    TRY(vendor_library_open(&library, &nvrtc));
    TRY(cuda_check(cuda->cuDeviceGetAttribute(&major, ATTRIBUTE_MAJOR, cuda->device)));
    TRY(cuda_check(cuda->cuDeviceGetAttribute(&minor, ATTRIBUTE_MINOR, cuda->device)));
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d%d", major, minor);

    void *program = NULL;
    size_t size = 0;
    int status = nvrtc.nvrtcCreateProgram(&program, source, "baseline.cu", 0, NULL, NULL);
    status = status ? status : nvrtc.nvrtcCompileProgram(program, 1, (const char *[]){target});
    status = status ? status : nvrtc.nvrtcGetCUBINSize(program, &size);
    char *bytes = status ? NULL : text_extend(cubin, size);
    status = bytes ? nvrtc.nvrtcGetCUBIN(program, bytes) : status;
    nvrtc.nvrtcDestroyProgram(&program);
    if (status != 0) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, "NVRTC gave error %d", status);
    }
    return bytes ? UR_RESULT_SUCCESS : fail_out_of_memory();
}
