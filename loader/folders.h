// Where this loader is, and where the one is that it displaces. Thread-safe.
#ifndef YOKE_LOADER_FOLDERS_H
#define YOKE_LOADER_FOLDERS_H

#include <limits.h>
#include <stdbool.h>
#include <ur_api.h>

// With links resolved. Ends with a slash; empty when it is not known.
const char *folder_of_loader(void);

// The folder of the loader that the code at `caller` would have had, had this one not been in the
// process first. For libsycl that is its own oneAPI's. Empty when it is this loader, as for
// libyoke, or when there is none. With `looks_past_own` this loader is passed over.
ur_result_t folder_of_displaced_loader(const void *caller, bool looks_past_own,
                                       char folder[PATH_MAX]);

#endif
