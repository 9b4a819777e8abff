#include "loader/folders.h"

#include "ur_names.h"
#include "util/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char own_folder[PATH_MAX];

// False, with `folder` empty, when there is no such file.
static bool resolve_folder(const char *file, char folder[PATH_MAX]) {
    if (!realpath(file, folder)) {
        folder[0] = '\0';
        return false;
    }
    strrchr(folder, '/')[1] = '\0';
    return true;
}

// At load time, because the loader's name may be relative to a folder that the program leaves.
// Other constructors need it.
__attribute__((constructor(101))) static void find_own_folder(void) {
    Dl_info info;
    if (dladdr(own_folder, &info)) {
        resolve_folder(info.dli_fname, own_folder);
    }
}

const char *folder_of_loader(void) {
    return own_folder;
}

// Code that can find this loader by itself was built for it, also when another comes first.
static void find_first_loader(const Dl_serinfo *search, bool looks_past_own,
                              char folder[PATH_MAX]) {
    const Dl_serpath *places = search->dls_serpath;
    for (unsigned i = 0; i < search->dls_cnt; i++) {
        char file[PATH_MAX];
        char resolved[PATH_MAX];
        int length = snprintf(file, sizeof file, "%s/" LOADER_SONAME, places[i].dls_name);
        if (length >= PATH_MAX || !resolve_folder(file, resolved)) {
            continue;
        }
        bool is_own = strcmp(resolved, own_folder) == 0;
        if (is_own && !looks_past_own) {
            folder[0] = '\0';
            return;
        }
        if (!is_own && !folder[0]) {
            // Not resolved, because an installation may be made of links to several packages.
            snprintf(folder, PATH_MAX, "%s", places[i].dls_name);
        }
    }
}

// The dynamic linker tells the folders that it searches for a library's needs, in its own order.
ur_result_t folder_of_displaced_loader(const void *caller, bool looks_past_own,
                                       char folder[PATH_MAX]) {
    folder[0] = '\0';
    Dl_info info;
    void *library = NULL;
    Dl_serinfo size;
    if (!dladdr1(caller, &info, &library, RTLD_DL_LINKMAP) ||
        dlinfo(library, RTLD_DI_SERINFOSIZE, &size) != 0) {
        return UR_RESULT_SUCCESS;
    }
    Dl_serinfo *search = malloc(sizeof size + size.dls_size);
    if (!search) {
        return fail_out_of_memory();
    }
    *search = size;
    if (dlinfo(library, RTLD_DI_SERINFO, search) == 0) {
        find_first_loader(search, looks_past_own, folder);
    }
    free(search);
    return UR_RESULT_SUCCESS;
}
