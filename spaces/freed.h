// The heap memory that was freed last. It is kept from malloc, so that a pointer into it is known
// to be stale, and goes to the next allocation of its size. Thread-safe.
#ifndef YOKE_SPACES_FREED_H
#define YOKE_SPACES_FREED_H

#include <stdbool.h>
#include <stddef.h>

// In place of free.
void freed_keep(void *start, size_t size);
// Null when there is none. Under YOKE_DEBUG there never is, since that would revive stale pointers.
void *freed_take(size_t size, size_t alignment);
// Gives all to malloc, and tells whether there was any.
bool freed_release(void);

bool freed_has(const void *pointer);

#endif
