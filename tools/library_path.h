// Finds the libraries and programs that belong to this `yoke`, in the build tree or under any
// prefix.
#ifndef YOKE_TOOLS_LIBRARY_PATH_H
#define YOKE_TOOLS_LIBRARY_PATH_H

#include "ur_names.h"

// An absolute path for the caller to free, or null when there is no such library.
char *library_path(const char *soname);

// Becomes the program arguments[0], which is installed beside the loader, and built in
// `build_folder` below it. Returns only when it fails, with an errno.
int execute_beside_loader(const char *build_folder, char **arguments);

#endif
