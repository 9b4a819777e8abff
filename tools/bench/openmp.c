#include "tools/bench/openmp.h"

#include "util/error.h"
#include "util/process.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

ur_result_t openmp_load(const char *source, void **library) {
    // Left open: the dynamic linker knows a library by its path.
    int file = memfd_create("openmp", MFD_CLOEXEC);
    if (file < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot make a file: %s", strerror(errno));
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    const char *compiler = setting_text(SETTING_YOKE_HOST_CC);
    const char *command[] = {compiler,
                             "-O3",
                             "-march=native",
                             "-fno-math-errno",
                             "-fno-trapping-math",
                             "-fopenmp",
                             "-shared",
                             "-fPIC",
                             "-o",
                             path,
                             "-x",
                             "c",
                             "-",
                             "-lm",
                             NULL};
    const struct text input = {.data = (char *)source, .size = strlen(source)};
    SCOPED_TEXT(messages);
    *library =
        process_run(command, &input, &messages, &messages) == 0 ? dlopen(path, RTLD_NOW) : NULL;
    return *library ? UR_RESULT_SUCCESS
                    : fail(UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
                           "%s cannot build OpenMP code: %s", compiler, text_string(&messages));
}
