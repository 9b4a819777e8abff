// Finds the libraries that belong to this `yoke`, in the build tree or under any prefix.
#ifndef YOKE_TOOLS_LIBRARY_PATH_H
#define YOKE_TOOLS_LIBRARY_PATH_H

#include "ur_names.h"

#define SYCL_SONAME "libsycl.so.8"

// An absolute path for the caller to free, or null when there is no such library.
char *library_path(const char *soname);

#endif
