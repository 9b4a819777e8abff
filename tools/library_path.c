#include "tools/library_path.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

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
