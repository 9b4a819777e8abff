// The kernel cache: bytes on disk under a key of any length. It is private to the user, and safe
// between threads and processes. Trouble with the disk, or a damaged entry, is only a miss.
// Past YOKE_KERNEL_CACHE_SIZE, the entries that were used longest ago leave.
#ifndef YOKE_UTIL_KERNEL_CACHE_H
#define YOKE_UTIL_KERNEL_CACHE_H

#include "util/text.h"

// On a hit fills `value`, which was empty and is the caller's to deinit.
bool kernel_cache_load(const struct text *key, struct text *value);
void kernel_cache_store(const struct text *key, const struct text *value);

#endif
