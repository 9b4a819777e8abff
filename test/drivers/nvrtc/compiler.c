// The NVRTC stand-in. It compiles portable source for the host, behind the host's prelude in place
// of CUDA's, and packs the result as a cubin that only the simulated driver can load.
#include "adapters/host/executor/executor.h"
#include "test/drivers/images/image.h"
#include "test/drivers/nvrtc/api.h"
#include "util/error.h"
#include "util/numbers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRELUDE_LINE "#include \"" PRELUDE_HEADER "\"\n"
#define ARCHITECTURE_OPTION "--gpu-architecture=sm_"
#define MAX_FIXED_SHARED_BYTES (48 << 10)

struct nvrtc_program {
    struct text source;    // Without its first line; empty when that does not include the prelude.
    struct text variables; // As PTX.
    struct text log;
    struct text declarations;
    struct text cubin;
};

static const int architectures[] = {75, 80, 86, 89, 90};

const char *nvrtcGetErrorString(nvrtcResult result) {
    static const char *const names[] = {COMPILER_RESULT_NAMES("NVRTC")};
    return result < COUNT_OF(names) ? names[result] : "NVRTC_ERROR unknown";
}

static bool is_torn_down;

static void tear_down(void) {
    is_torn_down = true;
}

// The real compilers' static objects are destroyed in this place among the exit handlers.
__attribute__((constructor)) static void register_tear_down(void) {
    atexit(tear_down);
}

// Every use of the compiler starts here.
nvrtcResult nvrtcVersion(int *major, int *minor) {
    if (is_torn_down) {
        fputs("NVRTC stand-in: a call after its exit handlers\n", stderr);
        abort();
    }
    if (major == NULL || minor == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    struct text identity = {0};
    bool known = executor_compiler_identity(&identity) == UR_RESULT_SUCCESS;
    *major = 13;
    *minor = stand_in_minor_version(0, text_string(&identity));
    text_deinit(&identity);
    return known ? NVRTC_SUCCESS : NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    if (count == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    *count = COUNT_OF(architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *supported) {
    if (supported == NULL) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    memcpy(supported, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// A line that declares an array of words on the device becomes a pointer, and a kernel that sets
// it.
static void add_source(nvrtcProgram program, const char *source) {
    while (*source != '\0') {
        size_t length = strcspn(source, "\n");
        char name[64];
        char count[16];
        if (starts_with(source, "__device__ uint32_t ") &&
            sscanf(source, "%*s %*s %63[a-z_][%15[0-9]];", name, count) == 2) {
            text_format(&program->source,
                        "static uint32_t *%s; YOKE_KERNEL(" VARIABLE_SETTER
                        "%s, (uint32_t *, yoke_address)) { %s = yoke_address; }",
                        name, name, name);
            text_format(&program->variables, ".visible .global .u32 %s[%s];\n", name, count);
        } else {
            text_append(&program->source, source, length);
        }
        source += length;
        if (*source == '\n') {
            text_append(&program->source, source++, 1);
        }
    }
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *created, const char *source, const char *name,
                               int header_count, const char *const *headers,
                               const char *const *header_names) {
    if (created == NULL || source == NULL || header_count < 0 ||
        (header_count > 0 && (headers == NULL || header_names == NULL))) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    nvrtcProgram program = calloc(1, sizeof *program);
    if (program == NULL) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    if (header_count == 1 && strcmp(header_names[0], PRELUDE_HEADER) == 0 &&
        starts_with(source, PRELUDE_LINE)) {
        text_add(&program->source, "#line 2 ");
        text_add_json(&program->source, name != NULL ? name : "default_program");
        text_add(&program->source, "\n");
        add_source(program, source + strlen(PRELUDE_LINE));
    }
    if (program->source.failed || program->variables.failed) {
        nvrtcDestroyProgram(&program);
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    *created = program;
    return NVRTC_SUCCESS;
}

static void forget_results(nvrtcProgram program) {
    text_deinit(&program->log);
    text_deinit(&program->declarations);
    text_deinit(&program->cubin);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
    if (program == NULL || *program == NULL) {
        return NVRTC_ERROR_INVALID_PROGRAM;
    }
    forget_results(*program);
    text_deinit(&(*program)->source);
    text_deinit(&(*program)->variables);
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

static bool names_architecture(const char *option) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (starts_with(option, ARCHITECTURE_OPTION) &&
            strtol(option + strlen(ARCHITECTURE_OPTION), NULL, 10) == architectures[i]) {
            return true;
        }
    }
    return false;
}

// Keeps the options that the host's compiler understands. `kept` has room, and starts as nulls.
static bool sift_options(nvrtcProgram program, int count, const char *const *options,
                         const char **kept) {
    for (int i = 0; i < count; i++) {
        const char *option = options[i];
        if (starts_with(option, "-D") || starts_with(option, "-U") || starts_with(option, "-I")) {
            *kept++ = option;
        } else if (!names_architecture(option) && !starts_with(option, "-std=c++") &&
                   strcmp(option, "--device-as-default-execution-space") != 0) {
            text_format(&program->log, "nvrtc: error: the stand-in has no option %s\n", option);
            return false;
        }
    }
    return true;
}

// The executor's table has sizes alone, so each parameter gets the alignment that its size allows.
static bool declare_kernel(nvrtcProgram program, const struct executor_kernel *kernel) {
    struct text *ptx = &program->declarations;
    text_format(ptx, ".visible .entry %s(", kernel->symbol);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        uint32_t size = kernel->parameter_sizes[i];
        text_format(ptx, "%s.param .align %d .b8 p%u[%u]", i == 0 ? "" : ", ",
                    1 << __builtin_ctz(size | 8), i, size);
    }
    text_format(ptx, ") { .shared .align 16 .b8 fixed[%zu]; ret; }\n", kernel->fixed_local_bytes);
    if (kernel->fixed_local_bytes > MAX_FIXED_SHARED_BYTES) {
        text_format(&program->log, "ptxas error : %s uses too much shared data: %zu bytes of %d\n",
                    kernel->symbol, kernel->fixed_local_bytes, MAX_FIXED_SHARED_BYTES);
        return false;
    }
    return true;
}

static ur_result_t pack_cubin(nvrtcProgram program, const struct text *code) {
    struct executor_module *module = NULL;
    TRY(executor_module_load(code->data, code->size, &module));
    size_t count = 0;
    const struct executor_kernel *kernels = executor_module_kernels(module, &count);
    text_add(&program->declarations, ".version 8.0\n.target sm_90\n.address_size 64\n");
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        fits &=
            starts_with(kernels[i].symbol, VARIABLE_SETTER) || declare_kernel(program, &kernels[i]);
    }
    text_add(&program->declarations, text_string(&program->variables));
    executor_module_unload(module);
    if (!fits) {
        return UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
    }
    CUresult result = program->declarations.failed
                          ? CUDA_ERROR_OUT_OF_MEMORY
                          : image_write_cubin(&program->cubin, program->declarations.data, code);
    if (result == CUDA_ERROR_INVALID_PTX) {
        text_add(&program->log, "ptxas error : a kernel has too many bytes of parameters\n");
        return UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE;
    }
    return result == CUDA_SUCCESS ? UR_RESULT_SUCCESS : UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

static nvrtcResult compile(nvrtcProgram program, const char *const *options) {
    if (program->source.size == 0) {
        text_add(&program->log, "error: the stand-in compiles only source whose one header is "
                                "the prelude, and whose first line is " PRELUDE_LINE);
        return NVRTC_ERROR_COMPILATION;
    }
    struct text code = {0};
    ur_result_t result = executor_compile(program->source.data, options, &code, &program->log);
    if (result == UR_RESULT_SUCCESS) {
        result = pack_cubin(program, &code);
    }
    text_deinit(&code);
    if (result == UR_RESULT_SUCCESS) {
        return NVRTC_SUCCESS;
    }
    if (result == UR_RESULT_ERROR_OUT_OF_HOST_MEMORY) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    if (result != UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE) {
        text_format(&program->log, "error: %s\n", error_last()->message);
    }
    return NVRTC_ERROR_COMPILATION;
}

// The real one looks for the driver, and keeps it open.
static void open_driver(void) {
    (void)dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
    if (program == NULL) {
        return NVRTC_ERROR_INVALID_PROGRAM;
    }
    if (count < 0 || (count > 0 && options == NULL)) {
        return NVRTC_ERROR_INVALID_INPUT;
    }
    static pthread_once_t first_compile = PTHREAD_ONCE_INIT;
    pthread_once(&first_compile, open_driver);
    forget_results(program);
    const char **kept = calloc((size_t)count + 1, sizeof *kept);
    if (kept == NULL) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    nvrtcResult result = sift_options(program, count, options, kept) ? compile(program, kept)
                                                                     : NVRTC_ERROR_INVALID_OPTION;
    free(kept);
    return result;
}

// `terminator` is 1 for a text, whose size counts its final zero byte.
#define DEFINE_GETTERS(name, member, terminator)                                                   \
    nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t *size) {                         \
        if (program == NULL || size == NULL) {                                                     \
            return program == NULL ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;      \
        }                                                                                          \
        *size = program->member.size + (terminator);                                               \
        return NVRTC_SUCCESS;                                                                      \
    }                                                                                              \
    nvrtcResult nvrtcGet##name(nvrtcProgram program, char *bytes) {                                \
        if (program == NULL || bytes == NULL) {                                                    \
            return program == NULL ? NVRTC_ERROR_INVALID_PROGRAM : NVRTC_ERROR_INVALID_INPUT;      \
        }                                                                                          \
        memcpy(bytes, text_string(&program->member), program->member.size + (terminator));         \
        return NVRTC_SUCCESS;                                                                      \
    }

DEFINE_GETTERS(ProgramLog, log, 1)
DEFINE_GETTERS(PTX, declarations, 1)
DEFINE_GETTERS(CUBIN, cubin, 0)
