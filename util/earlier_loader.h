// What a loader from before oneAPI 2025.3 is given. It counts a file that refused it among its
// adapters, and then crashes on the missing handle. So it gets an adapter with no platforms.
#ifndef YOKE_UTIL_EARLIER_LOADER_H
#define YOKE_UTIL_EARLIER_LOADER_H

#include <ur_api.h>

typedef ur_result_t table_getter(ur_api_version_t version, void *table);

// Only an earlier loader has this table, and it is the first that it asks for.
#define EARLIER_LOADER_GETTER "urGetGlobalProcAddrTable"

// Never null. It fills only slots that are the same in 2025.0, 2025.1 and 2025.2. Thread-safe.
table_getter *earlier_loader_find_getter(const char *name);

#endif
