#include "adapters/opencl/extents.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 8

bool opencl_extents_init(struct extents *extents, size_t size) {
    *extents = (struct extents){.free = calloc(FIRST_CAPACITY, sizeof(struct extent))};
    if (!extents->free) {
        return false;
    }
    extents->free[0].size = size;
    extents->count = 1;
    extents->capacity = FIRST_CAPACITY;
    return true;
}

void opencl_extents_deinit(struct extents *extents) {
    free(extents->free);
}

static void remove_at(struct extents *extents, size_t index) {
    extents->count--;
    memmove(&extents->free[index], &extents->free[index + 1],
            (extents->count - index) * sizeof(struct extent));
}

bool opencl_extents_take(struct extents *extents, size_t size, size_t *offset) {
    size_t index = 0;
    while (index < extents->count && extents->free[index].size < size) {
        index++;
    }
    if (index == extents->count) {
        return false;
    }
    // Free extents lie between taken pieces, so there is at most one more of them.
    if (extents->taken + 2 > extents->capacity) {
        struct extent *grown = reallocarray(extents->free, 2 * extents->capacity, sizeof(*grown));
        if (!grown) {
            return false;
        }
        extents->free = grown;
        extents->capacity *= 2;
    }
    struct extent *extent = &extents->free[index];
    *offset = extent->offset;
    extent->offset += size;
    extent->size -= size;
    if (extent->size == 0) {
        remove_at(extents, index);
    }
    extents->taken++;
    return true;
}

static size_t first_after(const struct extents *extents, size_t offset) {
    size_t low = 0;
    for (size_t high = extents->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (extents->free[middle].offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void opencl_extents_give_back(struct extents *extents, size_t offset, size_t size) {
    size_t index = first_after(extents, offset);
    struct extent *next = &extents->free[index];
    bool joins_previous = index > 0 && next[-1].offset + next[-1].size == offset;
    bool joins_next = index < extents->count && offset + size == next->offset;
    if (joins_previous && joins_next) {
        next[-1].size += size + next->size;
        remove_at(extents, index);
    } else if (joins_previous) {
        next[-1].size += size;
    } else if (joins_next) {
        *next = (struct extent){offset, size + next->size};
    } else {
        memmove(next + 1, next, (extents->count - index) * sizeof(*next));
        *next = (struct extent){offset, size};
        extents->count++;
    }
    extents->taken--;
}
