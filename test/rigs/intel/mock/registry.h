// Numbers the objects of one kind, and finds them again. The caller locks it, and owns the objects,
// each of which starts with its entry. No number is used twice, so a stale one finds nothing.
#ifndef YOKE_RIG_XE_REGISTRY_H
#define YOKE_RIG_XE_REGISTRY_H

#include "test/rigs/intel/mock/machine.h"
#include "util/range_map.h"

// Starts as {0}.
struct registry {
    struct range_map entries;
    uint32_t last_number;
};

static inline uint32_t registry_add(struct registry *registry, struct range *entry) {
    *entry = (struct range){.start = ++registry->last_number, .size = 1};
    machine_require(range_map_insert(&registry->entries, entry) ? entry : NULL);
    return registry->last_number;
}

// The object, or null.
static inline void *registry_find(const struct registry *registry, uint32_t number) {
    return range_map_find(&registry->entries, (const void *)(uintptr_t)number);
}

static inline void registry_remove(struct registry *registry, struct range *entry) {
    range_map_remove(&registry->entries, entry);
}

#endif
