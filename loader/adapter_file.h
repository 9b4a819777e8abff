// Opens one library and decides whether it can serve as an adapter.
#ifndef YOKE_LOADER_ADAPTER_FILE_H
#define YOKE_LOADER_ADAPTER_FILE_H

#include "util/list.h"
#include "util/release.h"

#include <limits.h>

// What became of one library. Starts zeroed.
struct adapter_file {
    struct list link;
    char name[NAME_MAX + 1];
    char path[PATH_MAX]; // Empty when no file was found.
    void *library;       // Never closed: drivers keep threads and exit handlers.

    // For one that is in use.
    const ur_dditable_t *table;    // Where its handles point; null for one that is skipped.
    ur_adapter_dditable_t calls;   // The same in every release.
    const struct release *release; // Null for one of Yoke's, which serves all.
    ur_backend_t backend;
    // The reference taken to examine it. The first urAdapterGet inherits this, so that the adapter
    // neither starts twice nor counts the loader among its clients.
    ur_adapter_handle_t unclaimed;

    // For one that is skipped.
    char reason[1024];
    const char *remedy; // May be null.
};

// Fills `library` and `path`, or the reason. A `location` without a slash is looked for by the
// system. False when there is no such file.
bool adapter_file_open(struct adapter_file *file, const char *location);

// Fills the rest, for a file that opened. After a failure the file is still to be released.
ur_result_t adapter_file_examine(struct adapter_file *file);

// Notes why the file is not used, and gives back any reference.
void adapter_file_skip(struct adapter_file *file, const char *remedy, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Gives back the reference that nobody claimed.
void adapter_file_release(struct adapter_file *file);

#endif
