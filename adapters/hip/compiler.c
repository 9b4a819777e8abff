// hiprtc.
#include "adapters/hip/guarded_calls.h"
#include "adapters/stream/binding.h"
#include "util/error.h"
#include "util/numbers.h"

#include <stdio.h>

static const struct vendor_symbol symbols[] = {
#define SHARED_CALL(need, symbol, slot) SYMBOL_ENTRY(struct compiler_calls, need, symbol, slot)
#include "adapters/hip/compiler_symbols.def"
};

ur_result_t binding_compiler_open(void) {
    // hiprtc would use the compiler library that the runtime loaded, whose objects have gone too.
    if (guard_is_closed()) {
        return fail(UR_RESULT_ERROR_UNINITIALIZED,
                    "HIP has shut down, since the process is exiting");
    }
    char file[32];
    snprintf(file, sizeof file, "libhiprtc.so.%d", hip_major_version);
    const struct vendor_library library = {
        .files = (const char *const[]){file, NULL},
        .remedy = "portable source needs hiprtc: install it (AMD's repositories and conda-forge: "
                  "hip-runtime-amd), or set ROCM_PATH to ROCm's folder",
        .symbols = symbols,
        .symbol_count = COUNT_OF(symbols),
    };
    return rocm_library_open(&library, &compiler);
}

// Code that names no features runs whichever way the device has them set.
ur_result_t binding_compiler_target(const struct backend_device *device,
                                    struct compiler_target *target) {
    snprintf(target->option, sizeof target->option, "--offload-arch=%s", device->architecture);
    // hiprtc's compiler is a library of its own, and may be newer than the runtime.
    target->own_option = hip_needs_version_5 ? VERSION_5_OPTION : NULL;
    target->code_size = compiler.code_size;
    target->code = compiler.code;
    return UR_RESULT_SUCCESS;
}

// ROCm 6.0 crashes on a hidden parameter that LLVM gives kernels with local arguments in version 5.
void binding_name_processor(const struct backend_device *device, struct text *name) {
    text_format(name, "%s%s", device->architecture,
                hip_needs_version_5 ? OLD_CODE_OBJECT_SUFFIX : "");
}
