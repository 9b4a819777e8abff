// The size of the host's memory.
#ifndef YOKE_UTIL_HOST_MEMORY_H
#define YOKE_UTIL_HOST_MEMORY_H

#include <stddef.h>
#include <unistd.h>

static inline size_t host_memory_size(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

#endif
