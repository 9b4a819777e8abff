#include "util/array.h"

#include "util/numbers.h"

#include <string.h>

enum {
    FIRST_BYTES = 64
};

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    size_t larger = size_max(wanted, size_max(2 * *capacity, FIRST_BYTES / item_size));
    void *moved = reallocarray(items, larger, item_size);
    if (!moved) {
        return items;
    }
    *capacity = larger;
    return moved;
}

void array_end_scope(const void *array) {
    void *items;
    memcpy(&items, array, sizeof items);
    free(items);
}
