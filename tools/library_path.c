#include "tools/library_path.h"

#include "util/numbers.h"
#include "util/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

// The dynamic linker does the search, along this program's RPATH.
char *library_path(const char *soname) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return NULL;
    }
    struct link_map *map = NULL;
    char *path = dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;
    dlclose(library);
    return path;
}

int execute_beside_loader(const char *build_folder, char **arguments) {
    const char *const places[] = {".", build_folder};
    char *loader = library_path(LOADER_SONAME);
    const char *folder = loader ? dirname(loader) : NULL;
    int cause = ENOENT;
    for (size_t i = 0; folder && cause == ENOENT && i < COUNT_OF(places); i++) {
        SCOPED_TEXT(path);
        text_format(&path, "%s/%s/%s", folder, places[i], arguments[0]);
        execv(text_string(&path), arguments);
        cause = errno;
    }
    free(loader);
    return cause;
}
