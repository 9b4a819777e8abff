// What the adapters and yoke-translate agree on, and where the optional packages are that it needs
// to turn SPIR-V into a GPU's code. Thread-safe.
#ifndef YOKE_UTIL_TRANSLATION_H
#define YOKE_UTIL_TRANSLATION_H

#include "util/binary.h"
#include "util/text.h"

#include <string.h>
#include <ur_api.h>

#define TRANSLATOR_PROGRAM "yoke-translate"
// After an AMD processor's name, asks for a code object of version 4 in place of 5.
#define OLD_CODE_OBJECT_SUFFIX ":v4"
// Comes before a variable's name for the host, which need not be a legal symbol by itself.
#define TRANSLATED_VARIABLE_PREFIX "yoke_variable_"
// Tells translated PTX, also when it comes back as a program's binary.
#define TRANSLATED_PTX_START "// Translated from SPIR-V by Yoke\n"
// Set in an image argument, so that a translated kernel can convert its pixels.
#define TRANSLATED_IMAGE_HAS_HALVES ((uint64_t)1 << 63)
// The log has such a line for each kernel that was left out: its name, then why.
#define TRANSLATION_REFUSAL_START "kernel %s cannot be translated: "

// DPC++ names a kernel after a type, or puts a prefix on a free function's name.
static inline bool is_sycl_kernel(const char *symbol) {
    return strncmp(symbol, "_ZTS", strlen("_ZTS")) == 0 || strstr(symbol, "__sycl_kernel_") != NULL;
}

static inline bool is_translated_ptx(const struct binary *binary) {
    return binary_starts_with(binary, TRANSLATED_PTX_START, strlen(TRANSLATED_PTX_START));
}

enum gpu_vendor {
    GPU_NVIDIA,
    GPU_AMD,
};

// Paths.
struct translation_tools {
    struct text reader;         // Khronos's llvm-spirv.
    int llvm_version;           // The reader's.
    struct text device_library; // NVIDIA's libdevice, or AMD's ocml with ockl beside it.
    struct text linker;         // For AMD alone.
};

// COMPILER_NOT_AVAILABLE names what is missing and the cure. There is then nothing to deinit.
ur_result_t translation_tools_init(struct translation_tools *tools, enum gpu_vendor vendor);
void translation_tools_deinit(struct translation_tools *tools);

#endif
