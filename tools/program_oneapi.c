#include "tools/program_oneapi.h"

#include "tools/library_path.h"
#include "util/level_zero_choice.h"
#include "util/process.h"
#include "util/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From ldd's line "\tSONAME => FOLDER/SONAME (ADDRESS)", for a soname that starts with `prefix`.
// False when there is no such line.
static bool read_folder(const char *report, const char *prefix, struct text *folder) {
    for (const char *line = report; (line = strchr(line, '\t')); line++) {
        size_t length = strcspn(line, "\n");
        const char *arrow = memmem(line, length, " => ", strlen(" => "));
        const char *slash = memrchr(line, '/', length);
        if (strncmp(line + 1, prefix, strlen(prefix)) == 0 && arrow && slash > arrow) {
            const char *start = arrow + strlen(" => ");
            text_append(folder, start, (size_t)(slash - start) + 1);
            return true;
        }
    }
    return false;
}

static bool is_own_folder(const char *folder) {
    char loader[PATH_MAX];
    char resolved[PATH_MAX];
    snprintf(loader, sizeof loader, "%s" LOADER_SONAME, folder);
    char *own = library_path(LOADER_SONAME);
    bool is_own = own && realpath(loader, resolved) && strcmp(own, resolved) == 0;
    free(own);
    return is_own;
}

// libsycl comes first, since a program that also has libyoke may start with Yoke's loader.
void program_oneapi_find(const char *program, struct text *folder) {
    struct text report = {0};
    process_run((const char *[]){"ldd", "--", program, NULL}, NULL, &report, &report);
    if ((read_folder(text_string(&report), "libsycl.so.", folder) ||
         read_folder(text_string(&report), LOADER_SONAME, folder)) &&
        is_own_folder(text_string(folder))) {
        text_deinit(folder);
    }
    text_deinit(&report);
}

static const char *variable(void) {
    return setting_describe(SETTING_YOKE_LEVEL_ZERO_ADAPTER)->name;
}

bool program_oneapi_enter(const char *folder) {
    const char *choice = setting_text(SETTING_YOKE_LEVEL_ZERO_ADAPTER);
    return *folder && level_zero_choice_parse(choice) == LEVEL_ZERO_OF_ONEAPI &&
           setenv(variable(), folder, 1) == 0;
}

void program_oneapi_leave(void) {
    unsetenv(variable());
}
