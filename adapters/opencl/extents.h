// The free parts of one run of bytes, handed out first fit. The caller locks it.
#ifndef YOKE_OPENCL_EXTENTS_H
#define YOKE_OPENCL_EXTENTS_H

#include "util/array.h"

struct extent {
    size_t offset;
    size_t size;
};

struct extents {
    struct ARRAY_OF(struct extent) free; // By offset. No two touch.
    size_t taken;                        // How many parts are out.
};

// False when memory ran out. Either way they take a deinit.
bool opencl_extents_init(struct extents *extents, size_t size);
void opencl_extents_deinit(struct extents *extents);

// False when nothing fits, or memory ran out.
bool opencl_extents_take(struct extents *extents, size_t size, size_t *offset);
// Cannot fail: taking a part reserves what its return needs.
void opencl_extents_give_back(struct extents *extents, size_t offset, size_t size);

#endif
