// NVRTC.
#include "adapters/cuda/binary.h"
#include "adapters/cuda/calls.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/toolkit.h"
#include "util/error.h"
#include "util/neighbours.h"
#include "util/numbers.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ARCHITECTURES 128
#define MAX_NUMBERED_TOOLKITS 32
#define NEWEST_NVRTC 13

static struct nvrtc_calls {
    struct compiler_calls shared;
#define SHARED_CALL(need, symbol, slot)
#define OWN_CALL(need, ...) SYMBOL_MEMBER(__VA_ARGS__)
#include "adapters/cuda/compiler_symbols.def"
#undef SHARED_CALL
#undef OWN_CALL
} nvrtc;

static const struct vendor_symbol symbols[] = {
#define SHARED_CALL(need, symbol, slot) SYMBOL_ENTRY(struct nvrtc_calls, need, symbol, shared.slot)
#define OWN_CALL(need, symbol, ...) SYMBOL_ENTRY(struct nvrtc_calls, need, symbol, symbol)
#include "adapters/cuda/compiler_symbols.def"
};

// The newest architecture that NVRTC knows and that is no newer than `wanted`, or 0.
static int nearest_architecture(int wanted) {
    int known[MAX_ARCHITECTURES];
    int count = 0;
    if (nvrtc.nvrtcGetNumSupportedArchs(&count) != COMPILER_SUCCESS || count > MAX_ARCHITECTURES ||
        nvrtc.nvrtcGetSupportedArchs(known) != COMPILER_SUCCESS) {
        return 0;
    }
    int nearest = 0;
    for (int i = 0; i < count; i++) {
        if (known[i] <= wanted && known[i] > nearest) {
            nearest = known[i];
        }
    }
    return nearest;
}

// A driver loads the cubins of any NVRTC of its major version, but no PTX from one that is newer.
static bool suits_every_device(void) {
    int major = 0;
    int minor = 0;
    bool ptx_loads = nvrtc.shared.version(&major, &minor) == COMPILER_SUCCESS &&
                     (major < cuda_major_version || minor <= cuda_minor_version);
    uint32_t count;
    const struct device_facts *facts = device_list(&count);
    for (uint32_t i = 0; i < count; i++) {
        int wanted = cuda_architecture(facts[i].device);
        int nearest = nearest_architecture(wanted);
        if (nearest == 0 || (nearest != wanted && !ptx_loads)) {
            return false;
        }
    }
    return true;
}

static ur_result_t open_newest(const char *const *roots) {
    static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                        NULL};
    size_t too_new = cuda_major_version < NEWEST_NVRTC ? NEWEST_NVRTC - cuda_major_version : 0;
    const char *const *loadable = files + size_min(too_new, COUNT_OF(files) - 1);
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "portable source needs NVRTC, of a version up to the driver's %d: install it (Debian "
             "and Ubuntu: libnvrtc12; NVIDIA's repositories and conda-forge: cuda-nvrtc), or set "
             "CUDA_HOME to a CUDA toolkit",
             cuda_major_version);
    const char *one[2] = {NULL};
    struct vendor_library library = {one, remedy, symbols, COUNT_OF(symbols)};
    for (const char *const *file = loadable; *file != NULL; file++) {
        one[0] = *file;
        ur_result_t result = toolkit_library_choose(&library, roots, &nvrtc, suits_every_device);
        if (result != UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE) {
            return result;
        }
    }
    // One that suits only some of the devices still serves those.
    library.files = loadable;
    return toolkit_library_open(&library, roots, &nvrtc);
}

static int newer_first(const void *a, const void *b) {
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

// NVRTC opens the driver when it first compiles, and is no neighbour for that.
static int compile(struct compiler_program *program, int count, const char *const *options) {
    static atomic_bool has_compiled;
    struct own_opening opening = neighbours_begin_own_opening(&has_compiled);
    int status = nvrtc.shared.compile(program, count, options);
    neighbours_end_own_opening(opening);
    return status;
}

ur_result_t binding_compiler_open(void) {
    const char *roots[MAX_NUMBERED_TOOLKITS + 5] = {setting_text(SETTING_CUDA_HOME),
                                                    setting_text(SETTING_CUDA_PATH)};
    size_t count = 2;
    glob_t numbered = {0};
    if (glob("/usr/local/cuda-[0-9]*", GLOB_NOSORT, NULL, &numbered) == 0) {
        qsort(numbered.gl_pathv, numbered.gl_pathc, sizeof *numbered.gl_pathv, newer_first);
        for (size_t i = 0; i < size_min(numbered.gl_pathc, MAX_NUMBERED_TOOLKITS); i++) {
            roots[count++] = numbered.gl_pathv[i];
        }
    }
    roots[count++] = "/usr/local/cuda";
    roots[count] = "/opt/cuda";
    ur_result_t result = open_newest(roots);
    globfree(&numbered);
    compiler = nvrtc.shared;
    compiler.compile = compile;
    return result;
}

// A cubin loads at once. PTX, for a device that is newer than NVRTC, is finished by the driver.
ur_result_t binding_compiler_target(const struct backend_device *device,
                                    struct compiler_target *target) {
    int wanted = cuda_architecture(device);
    int nearest = nearest_architecture(wanted);
    if (nearest == 0) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "this NVRTC is too new for compute capability %s; install an older one",
                    device->architecture);
    }
    bool is_exact = nearest == wanted;
    snprintf(target->option, sizeof target->option, "--gpu-architecture=%s_%d",
             is_exact ? "sm" : "compute", nearest);
    target->own_option = "--device-as-default-execution-space";
    target->code_size = is_exact ? compiler.code_size : nvrtc.nvrtcGetPTXSize;
    target->code = is_exact ? compiler.code : nvrtc.nvrtcGetPTX;
    return UR_RESULT_SUCCESS;
}

void binding_name_processor(const struct backend_device *device, struct text *name) {
    text_format(name, "sm_%d", cuda_architecture(device));
}
