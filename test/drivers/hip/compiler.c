// hiprtc, over whichever NVRTC is found: CUDA's prelude takes the place of HIP's, and the cubin
// comes back in a code object.
#include "adapters/prelude/prelude.h"
#include "test/drivers/hip/api.h"
#include "test/drivers/images/code_object.h"
#include "util/numbers.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_FUNCTIONS(each)                                                                      \
    each(nvrtcVersion) each(nvrtcCreateProgram) each(nvrtcDestroyProgram)                          \
        each(nvrtcCompileProgram) each(nvrtcGetProgramLogSize) each(nvrtcGetProgramLog)            \
            each(nvrtcGetCUBINSize) each(nvrtcGetCUBIN)
#define DECLARE(name) __typeof__(name) *(name);
#define RESOLVE(name) nvrtc.name = (__typeof__(name) *)dlsym(library, #name);

#define VERSION_OPTION "-mcode-object-version="
// As with a compiler library from ROCm 6.4 on, which an older runtime may be given.
#define DEFAULT_VERSION 6

struct hiprtc_program {
    nvrtcProgram program;
    struct text bundle;
};

static struct { NVRTC_FUNCTIONS(DECLARE) } nvrtc;
static pthread_once_t start_once = PTHREAD_ONCE_INIT;
// Empty when there is no NVRTC or no device.
static char architecture_option[40];

static void start(void) {
    void *library = dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_LOCAL);
    library = library != NULL ? library : dlopen("libnvrtc.so.12", RTLD_NOW | RTLD_LOCAL);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == NULL || driver == NULL) {
        return;
    }
    NVRTC_FUNCTIONS(RESOLVE)
    struct cuda_driver cuda;
    cuda_driver_resolve(driver, &cuda);
    int major = 0;
    int minor = 0;
    if (cuda.cuInit(0) == CUDA_SUCCESS &&
        cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) == 0 &&
        cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0) == 0) {
        snprintf(architecture_option, sizeof architecture_option, "--gpu-architecture=sm_%d%d",
                 major, minor);
    }
}

static bool is_started(void) {
    pthread_once(&start_once, start);
    return architecture_option[0] != '\0';
}

const char *hiprtcGetErrorString(nvrtcResult result) {
    static const char *const names[] = {COMPILER_RESULT_NAMES("HIPRTC")};
    return result < COUNT_OF(names) ? names[result] : "HIPRTC_ERROR_INTERNAL_ERROR";
}

nvrtcResult hiprtcVersion(int *major, int *minor) {
    nvrtcResult result =
        is_started() ? nvrtc.nvrtcVersion(major, minor) : NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    if (result == NVRTC_SUCCESS) {
        int target = stand_in_minor_version((unsigned)(*major * 100 + *minor), architecture_option);
        *minor = stand_in_minor_version((unsigned)target, prelude_cuda());
        *major = HIP_MAJOR;
    }
    return result;
}

nvrtcResult hiprtcCreateProgram(hiprtcProgram *created, const char *source, const char *name,
                                int header_count, const char *const *headers,
                                const char *const *header_names) {
    if (!is_started()) {
        return NVRTC_ERROR_PROGRAM_CREATION_FAILURE;
    }
    if (created == NULL || header_count < 0 ||
        (header_count > 0 && (headers == NULL || header_names == NULL))) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    hiprtcProgram program = calloc(1, sizeof *program);
    const char **swapped = calloc((size_t)header_count + 1, sizeof *swapped);
    nvrtcResult result = NVRTC_ERROR_OUT_OF_MEMORY;
    if (program != NULL && swapped != NULL) {
        for (int i = 0; i < header_count; i++) {
            swapped[i] = strcmp(header_names[i], PRELUDE_HEADER) == 0 ? prelude_cuda() : headers[i];
        }
        result = nvrtc.nvrtcCreateProgram(&program->program, source, name, header_count, swapped,
                                          header_names);
    }
    free(swapped);
    if (result == NVRTC_SUCCESS) {
        *created = program;
    } else {
        free(program);
    }
    return result;
}

nvrtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
    if (program == NULL || *program == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    nvrtcResult result = nvrtc.nvrtcDestroyProgram(&(*program)->program);
    text_deinit(&(*program)->bundle);
    free(*program);
    *program = NULL;
    return result;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Fills `translated`, which has room for one more than `count`, and returns how many it has, or -1.
static int translate_options(int count, const char *const *options, const char **translated) {
    int size = 0;
    translated[size++] = architecture_option;
    for (int i = 0; i < count; i++) {
        const char *option = options[i];
        if (starts_with(option, "-D") || starts_with(option, "-U") || starts_with(option, "-I") ||
            starts_with(option, "-std=")) {
            translated[size++] = option;
        } else if (!starts_with(option, "--offload-arch=" FRONT_PROCESSOR) &&
                   !starts_with(option, "-O") && !starts_with(option, "-f") &&
                   !starts_with(option, "-m") && !starts_with(option, "-W")) {
            return -1;
        }
    }
    return size;
}

static int choose_version(int count, const char *const *options) {
    int version = DEFAULT_VERSION;
    for (int i = 0; i < count; i++) {
        if (starts_with(options[i], VERSION_OPTION)) {
            version = (int)strtol(options[i] + strlen(VERSION_OPTION), NULL, 10);
        }
    }
    return version;
}

static nvrtcResult wrap_code(hiprtcProgram program, int version) {
    size_t size = 0;
    nvrtcResult result = nvrtc.nvrtcGetCUBINSize(program->program, &size);
    char *code = result == NVRTC_SUCCESS ? malloc(size) : NULL;
    if (code == NULL) {
        return result == NVRTC_SUCCESS ? NVRTC_ERROR_OUT_OF_MEMORY : result;
    }
    result = nvrtc.nvrtcGetCUBIN(program->program, code);
    text_deinit(&program->bundle);
    if (result == NVRTC_SUCCESS && code_object_wrap(&program->bundle, code, size) != CUDA_SUCCESS) {
        result = NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
    }
    if (result == NVRTC_SUCCESS) {
        code_object_set_version(&program->bundle, version);
    }
    free(code);
    return result;
}

nvrtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char *const *options) {
    if (program == NULL || count < 0) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    const char **translated = calloc((size_t)count + 1, sizeof *translated);
    if (translated == NULL) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    int size = translate_options(count, options, translated);
    nvrtcResult result = size < 0 ? NVRTC_ERROR_INVALID_OPTION
                                  : nvrtc.nvrtcCompileProgram(program->program, size, translated);
    free(translated);
    return result == NVRTC_SUCCESS ? wrap_code(program, choose_version(count, options)) : result;
}

// Unlike NVRTC's, hiprtc's log has no terminator.
nvrtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
    nvrtcResult result = program == NULL ? NVRTC_ERROR_INVALID_INPUT
                                         : nvrtc.nvrtcGetProgramLogSize(program->program, size);
    if (result == NVRTC_SUCCESS) {
        --*size;
    }
    return result;
}

nvrtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) {
    size_t size = 0;
    if (log == NULL || hiprtcGetProgramLogSize(program, &size) != NVRTC_SUCCESS) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    char *terminated = malloc(size + 1);
    nvrtcResult result = terminated == NULL
                             ? NVRTC_ERROR_OUT_OF_MEMORY
                             : nvrtc.nvrtcGetProgramLog(program->program, terminated);
    if (result == NVRTC_SUCCESS) {
        memcpy(log, terminated, size);
    }
    free(terminated);
    return result;
}

nvrtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) {
    if (program == NULL || size == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    *size = program->bundle.size;
    return NVRTC_SUCCESS;
}

nvrtcResult hiprtcGetCode(hiprtcProgram program, char *code) {
    if (program == NULL || code == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    memcpy(code, text_string(&program->bundle), program->bundle.size);
    return NVRTC_SUCCESS;
}
