#include "util/translation.h"

#include "util/error.h"
#include "util/numbers.h"
#include "util/process.h"
#include "util/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From 19 on, LLVM's parser declares intrinsics by itself, which the built-ins rely on.
#define OLDEST_LLVM 19
#define NEWEST_LLVM 30

struct search {
    char prefix[PATH_MAX];
    bool is_chosen; // The user has named the prefix, so nothing else is looked at.
};

static void search_init(struct search *search) {
    const char *chosen = setting_text(SETTING_YOKE_LLVM_PREFIX);
    const char *home = secure_getenv("HOME");
    home = home && home[0] == '/' ? home : "";
    search->is_chosen = *chosen;
    const char *prefix = search->is_chosen ? chosen : "~/.local/share/yoke/llvm";
    bool is_in_home = strncmp(prefix, "~/", 2) == 0;
    snprintf(search->prefix, sizeof search->prefix, "%s%s", is_in_home ? home : "",
             prefix + is_in_home);
}

static bool find_in(const char *folder, const char *file, struct text *path) {
    SCOPED_TEXT(candidate);
    text_format(&candidate, "%s/%s", folder, file);
    bool exists = *folder && access(text_string(&candidate), R_OK) == 0;
    if (exists) {
        text_add(path, candidate.data);
    }
    return exists;
}

// `search` is null for PATH.
static bool find_program(const struct search *search, const char *name, int version,
                         struct text *path) {
    char file[32];
    snprintf(file, sizeof file, version ? "%s%s-%d" : "%s%s", search ? "bin/" : "", name, version);
    return search ? find_in(search->prefix, file, path) : process_find(file, path) == 0;
}

static bool find_reader(const struct search *search, struct translation_tools *tools) {
    for (tools->llvm_version = NEWEST_LLVM; tools->llvm_version >= OLDEST_LLVM;
         tools->llvm_version--) {
        if (find_program(search, "llvm-spirv", tools->llvm_version, &tools->reader)) {
            return true;
        }
    }
    return false;
}

static bool find_device_library(const struct search *search, enum gpu_vendor vendor,
                                struct text *path) {
    const char *const roots[][7] = {
        [GPU_NVIDIA] = {search->prefix, setting_text(SETTING_CUDA_HOME),
                        setting_text(SETTING_CUDA_PATH), "/usr/local/cuda", "/opt/cuda",
                        "/usr/lib/cuda"},
        [GPU_AMD] = {search->prefix, setting_text(SETTING_ROCM_PATH), "/opt/rocm"},
    };
    static const char *const files[][3] = {
        [GPU_NVIDIA] = {"nvvm/libdevice/libdevice.10.bc"},
        [GPU_AMD] = {"lib/amdgcn/bitcode/ocml.bc", "amdgcn/bitcode/ocml.bc"},
    };
    for (size_t i = 0; roots[vendor][i] && (i == 0 || !search->is_chosen); i++) {
        for (const char *const *file = files[vendor]; *file; file++) {
            if (find_in(roots[vendor][i], *file, path)) {
                return true;
            }
        }
    }
    return false;
}

static const char *find_missing(const struct search *search, enum gpu_vendor vendor,
                                struct translation_tools *tools) {
    if (!find_reader(search, tools) && (search->is_chosen || !find_reader(NULL, tools))) {
        return "llvm-spirv-19 or a later one";
    }
    if (!find_device_library(search, vendor, &tools->device_library)) {
        return vendor == GPU_NVIDIA ? "NVIDIA's libdevice" : "ROCm's device libraries";
    }
    struct text *linker = &tools->linker;
    bool has_linker =
        vendor == GPU_NVIDIA || find_program(search, "ld.lld", 0, linker) ||
        (!search->is_chosen && (find_program(NULL, "ld.lld", tools->llvm_version, linker) ||
                                find_program(NULL, "ld.lld", 0, linker)));
    return has_linker ? NULL : "ld.lld";
}

ur_result_t translation_tools_init(struct translation_tools *tools, enum gpu_vendor vendor) {
    struct search search;
    search_init(&search);
    *tools = (struct translation_tools){0};
    const char *missing = find_missing(&search, vendor, tools);
    bool has_failed = tools->reader.failed || tools->device_library.failed || tools->linker.failed;
    if (!missing && !has_failed) {
        return UR_RESULT_SUCCESS;
    }
    translation_tools_deinit(tools);
    if (has_failed) {
        return fail_out_of_memory();
    }
    return fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                "translating SPIR-V needs %s, which is missing. To install it: micromamba create "
                "-p '%s' -c conda-forge llvm-spirv-19 %s",
                missing, search.prefix,
                vendor == GPU_NVIDIA ? "cuda-nvvm-tools" : "lld rocm-device-libs=6");
}

void translation_tools_deinit(struct translation_tools *tools) {
    text_deinit(&tools->reader);
    text_deinit(&tools->device_library);
    text_deinit(&tools->linker);
}
