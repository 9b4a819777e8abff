// Finds a library of a vendor's toolkit, which is often not on the library path.
#ifndef YOKE_STREAM_TOOLKIT_H
#define YOKE_STREAM_TOOLKIT_H

#include "util/vendor_library.h"

// As vendor_library_open, but after library->files it tries those of the same names that exist in
// the lib64 and lib folders of each root. `roots` ends with null; those that are not absolute
// paths, such as an unset variable's "", are passed over.
ur_result_t toolkit_library_open(const struct vendor_library *library, const char *const *roots,
                                 void *table);

// The same, but goes on until `suits` is true of what `table` then holds. DEVICE_NOT_AVAILABLE when
// it never is.
ur_result_t toolkit_library_choose(const struct vendor_library *library, const char *const *roots,
                                   void *table, bool (*suits)(void));

#endif
