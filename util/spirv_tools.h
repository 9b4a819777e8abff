// Finds the two programs that turn OpenCL C into SPIR-V. Thread-safe.
#ifndef YOKE_UTIL_SPIRV_TOOLS_H
#define YOKE_UTIL_SPIRV_TOOLS_H

#include "util/text.h"

#define SPIRV_TOOLS_OLDEST_LLVM 14

// Their paths.
struct spirv_tools {
    struct text clang;
    struct text translator;
};

// Looks on PATH for clang and llvm-spirv of one LLVM version. After false, there is nothing to
// deinit.
bool spirv_tools_init(struct spirv_tools *tools);
void spirv_tools_deinit(struct spirv_tools *tools);

#endif
