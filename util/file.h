// Whole-file reads and writes that carry on after signals and short transfers. Thread-safe. On
// failure each gives false, and errno says why.
#ifndef YOKE_UTIL_FILE_H
#define YOKE_UTIL_FILE_H

#include "util/text.h"

// Appends everything from the descriptor's position to its end.
bool file_read_all(int descriptor, struct text *contents);
// Appends the contents of the file at `path`.
bool file_read_path(const char *path, struct text *contents);
bool file_write_all(int descriptor, const void *bytes, size_t size);

#endif
