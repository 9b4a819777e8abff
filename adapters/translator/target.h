// The GPU that the code is for.
#ifndef YOKE_TRANSLATOR_TARGET_H
#define YOKE_TRANSLATOR_TARGET_H

#include "adapters/translator/llvm.h"

// Both vendors number these as SPIR does.
#define GLOBAL_SPACE 1
#define LOCAL_SPACE 3

extern struct target {
    enum gpu_vendor vendor;
    const char *processor;
    unsigned lanes;          // Of a sub-group.
    int code_object_version; // AMD's, times 100.
    const char *triple;
    const char *layout;
    llvm_machine machine;
    struct translation_tools tools;
} target;

// `processor` is a name such as sm_90 or gfx90a. Finds the tools and opens LLVM.
void target_open(const char *processor, unsigned lanes);

void target_adopt(llvm_module module);

#endif
