// Checks the memory that the library's own kernels are to read or write. Thread-safe.
#ifndef YOKE_SPACES_ROOM_H
#define YOKE_SPACES_ROOM_H

#include "spaces/place.h"

#include <yoke/arguments.h>

// Fails unless code in the place can touch `size` bytes there. Messages say `what` and the name.
yoke_status_t room_check(const yoke_place_t *place, const void *start, size_t size,
                         const char *what, const char *name);

struct room {
    char *start;
    size_t size;
};

// The same for `count` elements that an item of a call points to. With none, any pointer passes.
yoke_status_t room_of_array(const yoke_place_t *place, const yoke_argument_t *item, size_t count,
                            size_t element_size, bool is_written, struct room *room);

static inline bool rooms_overlap(struct room a, struct room b) {
    return (uintptr_t)a.start < (uintptr_t)b.start + b.size &&
           (uintptr_t)b.start < (uintptr_t)a.start + a.size;
}

#endif
