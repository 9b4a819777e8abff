#include "util/spirv_tools.h"

#include "util/process.h"

#include <stdio.h>

#define NEWEST_LLVM 30

static bool find_pair(const char *suffix, struct spirv_tools *tools) {
    char clang[32];
    char translator[32];
    snprintf(clang, sizeof clang, "clang%s", suffix);
    snprintf(translator, sizeof translator, "llvm-spirv%s", suffix);
    *tools = (struct spirv_tools){0};
    if (process_find(translator, &tools->translator) == 0 &&
        process_find(clang, &tools->clang) == 0) {
        return true;
    }
    spirv_tools_deinit(tools);
    return false;
}

// The translator reads the bitcode of its own LLVM, so a pair with one number comes first.
bool spirv_tools_init(struct spirv_tools *tools) {
    for (int version = NEWEST_LLVM; version >= SPIRV_TOOLS_OLDEST_LLVM; version--) {
        char suffix[8];
        snprintf(suffix, sizeof suffix, "-%d", version);
        if (find_pair(suffix, tools)) {
            return true;
        }
    }
    return find_pair("", tools);
}

void spirv_tools_deinit(struct spirv_tools *tools) {
    text_deinit(&tools->clang);
    text_deinit(&tools->translator);
}
