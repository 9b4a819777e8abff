#include "tools/passed_checks.h"

#include "util/kernel_cache.h"
#include "util/process.h"
#include "util/span.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A job's own variables are left out, so that its ranks, and later jobs, share one entry.
static const char *const variables[] = {
    "LD_",  "YOKE_", "UR_", "ONEAPI_", "SYCL_", "CUDA_", "NVIDIA_", "HIP_",  "ROCR_", "ROCM_",
    "HSA_", "GPU_",  "ZE_", "ZES_",    "NEO",   "OCL_",  "OPENCL_", "POCL_", "CL_",   NULL,
};

// A job's control group takes devices away by refusing access to them.
static void add_usable_files(const char *pattern, struct text *key) {
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            text_format(key, "%s %d\n", found.gl_pathv[i], access(found.gl_pathv[i], R_OK | W_OK));
        }
        globfree(&found);
    }
}

void passed_checks_make_key(const char *program, struct text *key) {
    char path[PATH_MAX];
    text_format(key, "yoke run\n%s\n", realpath(program, path) ? path : program);
    process_add_variables(key, variables);
    add_usable_files("/dev/{nvidia*,kfd,dxg,dri/*}", key);
}

// Not with links resolved, which would take a system call for each folder of each path.
static void add_states(struct span paths, struct text *states) {
    while (paths.length > 0) {
        char path[PATH_MAX];
        struct span line = span_take(&paths, "\n");
        snprintf(path, sizeof path, "%.*s", SPAN_FORMAT(line));
        struct stat file = {0};
        stat(path, &file);
        text_format(states, "%lld %lld.%09ld\n", (long long)file.st_size,
                    (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
}

// An entry is the paths, a zero byte, and their states.
bool passed_checks_hold(const struct text *key) {
    SCOPED_TEXT(stored);
    SCOPED_TEXT(present);
    if (!kernel_cache_load(key, &stored)) {
        return false;
    }
    const char *paths = text_string(&stored);
    text_append(&present, paths, strlen(paths) + 1);
    add_states(span_of(paths), &present);
    return !present.failed && present.size == stored.size &&
           memcmp(present.data, paths, present.size) == 0;
}

void passed_checks_store(const struct text *key, const struct text *files) {
    SCOPED_TEXT(paths);
    SCOPED_TEXT(entry);
    const char *vendors = getenv("OCL_ICD_VENDORS");
    text_format(&paths, "/proc/self/exe\n/etc/ld.so.cache\n%s\n%s",
                vendors && *vendors ? vendors : "/etc/OpenCL/vendors", text_string(files));
    // A library that appears in one of these folders may take another's place.
    const char *folders = getenv("LD_LIBRARY_PATH");
    for (struct span rest = span_of(folders ? folders : ""); rest.length > 0;) {
        struct span folder = span_take(&rest, ":");
        text_format(&paths, "%.*s\n", SPAN_FORMAT(folder));
    }
    text_append(&entry, text_string(&paths), paths.size + 1);
    add_states(span_of(text_string(&paths)), &entry);
    if (!files->failed && !paths.failed) {
        kernel_cache_store(key, &entry);
    }
}
