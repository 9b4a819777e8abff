// Whole-file reads and writes that carry on after signals and short transfers. Thread-safe. On
// failure each gives false, and errno says why. No write raises SIGPIPE or SIGXFSZ.
#ifndef YOKE_UTIL_FILE_H
#define YOKE_UTIL_FILE_H

#include "util/bytes.h"
#include "util/text.h"

#include <sys/types.h>

// Appends everything from the descriptor's position to its end.
bool file_read_all(int descriptor, struct text *contents);
// Appends the contents of the file at `path`.
bool file_read_path(const char *path, struct text *contents);
// The contents without a copy, until file_unmap. Empty on failure.
struct bytes file_map(const char *path);
void file_unmap(struct bytes file);
bool file_write_all(int descriptor, const void *bytes, size_t size);
// At `offset`, or at the descriptor's position for -1.
bool file_write_at(int descriptor, const void *bytes, size_t size, off_t offset);

// Above a standard stream that the program has closed, and the numbers that a child is given.
#define FILE_FIRST_PRIVATE 10

// Takes a descriptor that closes on exec, and gives it a number from FILE_FIRST_PRIVATE up. Gives
// -1 for -1, and on failure.
int file_make_private(int descriptor);

#endif
