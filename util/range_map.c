#include "util/range_map.h"

#include <search.h>

// Ranges that overlap compare equal. Differences cannot overflow, where ends could.
static int compare_ranges(const void *first, const void *second) {
    const struct range *a = first;
    const struct range *b = second;
    if (a->start < b->start) {
        return b->start - a->start < a->size ? 0 : -1;
    }
    return a->start - b->start < b->size ? 0 : 1;
}

static int match_any(const void *first, const void *second) {
    (void)first;
    (void)second;
    return 0;
}

static struct range *range_of(void *node) {
    return node ? *(struct range **)node : NULL;
}

bool range_map_insert(struct range_map *map, struct range *range) {
    return range_of(tsearch(range, &map->root, compare_ranges)) == range;
}

void range_map_remove(struct range_map *map, struct range *range) {
    tdelete(range, &map->root, compare_ranges);
}

struct range *range_map_find_overlap(const struct range_map *map, const struct range *range) {
    return range_of(tfind(range, &map->root, compare_ranges));
}

struct range *range_map_find(const struct range_map *map, const void *address) {
    struct range byte = {.start = (uintptr_t)address, .size = 1};
    return range_of(tfind(&byte, &map->root, compare_ranges));
}

struct range *range_map_any(const struct range_map *map) {
    return range_of(tfind(map, &map->root, match_any));
}
