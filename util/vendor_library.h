// Opens a vendor's library at run time and resolves a list of its symbols. Thread-safe.
#ifndef YOKE_UTIL_VENDOR_LIBRARY_H
#define YOKE_UTIL_VENDOR_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <ur_api.h>

struct vendor_symbol {
    const char *name;
    size_t offset; // Of its function pointer in the caller's table.
    bool required; // A missing optional symbol leaves its pointer null.
};

struct vendor_library {
    const char *const *files; // Tried in order; ends with null.
    const char *remedy;       // What to install, for the error.
    const struct vendor_symbol *symbols;
    size_t symbol_count;
};

// Fills `table`. The library is never closed: drivers keep threads and exit handlers. Failure is
// DEVICE_NOT_AVAILABLE, with a message that names each file tried or the missing symbol, and the
// remedy.
ur_result_t vendor_library_open(const struct vendor_library *library, void *table);

#endif
