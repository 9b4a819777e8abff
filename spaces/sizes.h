// Small arithmetic on sizes.
#ifndef YOKE_SPACES_SIZES_H
#define YOKE_SPACES_SIZES_H

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t groups_for(size_t items, size_t group_size) {
    return items / group_size + (items % group_size != 0);
}

#endif
