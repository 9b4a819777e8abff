#include "adapters/opencl/extents.h"

#include <string.h>

bool opencl_extents_init(struct extents *extents, size_t size) {
    *extents = (struct extents){0};
    return ARRAY_PUSH(&extents->free, (struct extent){0, size});
}

void opencl_extents_deinit(struct extents *extents) {
    ARRAY_DEINIT(&extents->free);
}

static void remove_at(struct extents *extents, size_t index) {
    extents->free.count--;
    memmove(&extents->free.items[index], &extents->free.items[index + 1],
            (extents->free.count - index) * sizeof(struct extent));
}

bool opencl_extents_take(struct extents *extents, size_t size, size_t *offset) {
    size_t index = 0;
    while (index < extents->free.count && extents->free.items[index].size < size) {
        index++;
    }
    if (index == extents->free.count) {
        return false;
    }
    // Free extents lie between taken parts, so there is at most one more of them.
    if (!ARRAY_RESERVE(&extents->free, extents->taken + 2 - extents->free.count)) {
        return false;
    }
    struct extent *extent = &extents->free.items[index];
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
    for (size_t high = extents->free.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (extents->free.items[middle].offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void opencl_extents_give_back(struct extents *extents, size_t offset, size_t size) {
    size_t index = first_after(extents, offset);
    struct extent *next = &extents->free.items[index];
    bool joins_previous = index > 0 && next[-1].offset + next[-1].size == offset;
    bool joins_next = index < extents->free.count && offset + size == next->offset;
    if (joins_previous && joins_next) {
        next[-1].size += size + next->size;
        remove_at(extents, index);
    } else if (joins_previous) {
        next[-1].size += size;
    } else if (joins_next) {
        *next = (struct extent){offset, size + next->size};
    } else {
        memmove(next + 1, next, (extents->free.count - index) * sizeof(*next));
        *next = (struct extent){offset, size};
        extents->free.count++;
    }
    extents->taken--;
}
