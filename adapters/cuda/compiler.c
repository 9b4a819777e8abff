// NVRTC.
#include "adapters/cuda/calls.h"
#include "adapters/prelude/prelude.h"
#include "adapters/stream/binding.h"
#include "adapters/stream/toolkit.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdio.h>

#define MAX_ARCHITECTURES 128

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

ur_result_t binding_compiler_open(void) {
    // A driver loads what the compiler of its own major version, or of an older one, makes.
    static const char *const newest_first[] = {"libnvrtc.so.13", "libnvrtc.so.12",
                                               "libnvrtc.so.11.2", NULL};
    static const char *const before_13[] = {"libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so.13",
                                            NULL};
    const char *const roots[] = {setting_text(SETTING_CUDA_HOME),
                                 setting_text(SETTING_CUDA_PATH),
                                 "/usr/local/cuda",
                                 "/usr/local/cuda-13",
                                 "/usr/local/cuda-12",
                                 "/opt/cuda",
                                 NULL};
    const struct vendor_library library = {
        .files = cuda_major_version >= 13 ? newest_first : before_13,
        .remedy =
            "portable source needs NVRTC: install it (Debian and Ubuntu: libnvrtc12; NVIDIA's "
            "repositories and conda-forge: cuda-nvrtc), or set CUDA_HOME to a CUDA toolkit",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    TRY(toolkit_library_open(&library, roots, &nvrtc));
    compiler = nvrtc.shared;
    return UR_RESULT_SUCCESS;
}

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

// A cubin loads at once. PTX, for a device that is newer than NVRTC, is finished by the driver.
ur_result_t binding_compiler_target(const struct backend_device *device,
                                    struct compiler_target *target) {
    int wanted = device->attributes[ATTRIBUTE_MAJOR] * 10 + device->attributes[ATTRIBUTE_MINOR];
    int nearest = nearest_architecture(wanted);
    if (nearest == 0) {
        return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                    "this NVRTC is too new for compute capability %s; install an older one",
                    device->architecture);
    }
    bool is_exact = nearest == wanted;
    snprintf(target->option, sizeof target->option, "--gpu-architecture=%s_%d",
             is_exact ? "sm" : "compute", nearest);
    target->code_size = is_exact ? compiler.code_size : nvrtc.nvrtcGetPTXSize;
    target->code = is_exact ? compiler.code : nvrtc.nvrtcGetPTX;
    return UR_RESULT_SUCCESS;
}

const char *binding_prelude(void) {
    return prelude_cuda();
}
