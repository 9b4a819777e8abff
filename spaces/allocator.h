// Makes and frees the memory of every space. Thread-safe.
#ifndef YOKE_SPACES_ALLOCATOR_H
#define YOKE_SPACES_ALLOCATOR_H

#include "spaces/allocation.h"

// Takes the size, alignment, space, place and blocks of `wanted`, and completes it. The caller
// holds the place.
yoke_status_t allocate(struct allocation *wanted, bool zeroed);

// Frees the memory if this was its last owner.
yoke_status_t deallocate(void *start, bool is_block);

#endif
