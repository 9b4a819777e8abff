// Finds which of a set of disjoint address ranges holds an address. The caller locks the map, and
// owns the ranges, which it embeds in its own records.
#ifndef YOKE_UTIL_RANGE_MAP_H
#define YOKE_UTIL_RANGE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Not empty, and unchanged while it is in a map.
struct range {
    uintptr_t start;
    size_t size;
};

// Starts as {0}, and owns no memory once it is empty.
struct range_map {
    void *root;
};

// False when memory ran out, or the range overlaps one in the map.
bool range_map_insert(struct range_map *map, struct range *range);
void range_map_remove(struct range_map *map, struct range *range);
struct range *range_map_find(const struct range_map *map, const void *address);
// Some range of the map that shares an address with `range`, or null.
struct range *range_map_find_overlap(const struct range_map *map, const struct range *range);
// Some range of the map, or null when it is empty.
struct range *range_map_any(const struct range_map *map);

#endif
