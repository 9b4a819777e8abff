#include "adapters/core/memory/cache.h"

#include "util/invariant.h"
#include "util/numbers.h"

#include <stdlib.h>

enum {
    SMALLEST_BITS = 6,
    STEP_BITS = 3, // Eight size classes to each doubling.
    CLASS_COUNT = (64 - SMALLEST_BITS + 1) << STEP_BITS,
    // Larger blocks are not rounded up to their class, which could waste gigabytes.
    LARGEST_ROUNDED_SIZE = 1 << 20,
    PAGE_SIZE_BYTES = 4096,
    SEARCH_LIMIT = 8,
};

// The width in bits of the classes around `size`.
static unsigned step_shift(size_t size) {
    size_t last = size_max(size - 1, (size_t)1 << SMALLEST_BITS);
    return 63U - (unsigned)__builtin_clzl(last) - STEP_BITS;
}

static size_t size_class(size_t size) {
    if (size <= 1U << SMALLEST_BITS) {
        return 0;
    }
    unsigned shift = step_shift(size);
    return ((size_t)(shift + STEP_BITS - SMALLEST_BITS) << STEP_BITS) + ((size - 1) >> shift);
}

size_t cache_round_size(size_t size) {
    if (size > LARGEST_ROUNDED_SIZE) {
        return align_up(size, PAGE_SIZE_BYTES);
    }
    return size_max(align_up(size, (size_t)1 << step_shift(size)), 1U << SMALLEST_BITS);
}

void cache_init(struct cache *cache) {
    *cache = (struct cache){0};
    list_init(&cache->by_age);
}

void cache_deinit(struct cache *cache) {
    ARRAY_FOR_EACH(classes, &cache->kinds) {
        free(*classes);
    }
    ARRAY_DEINIT(&cache->kinds);
}

static bool add_kind(struct cache *cache, uint32_t kind) {
    while (cache->kinds.count <= kind) {
        if (!ARRAY_PUSH(&cache->kinds, NULL)) {
            return false;
        }
    }
    struct list *classes = malloc(CLASS_COUNT * sizeof *classes);
    for (size_t i = 0; classes && i < CLASS_COUNT; i++) {
        list_init(&classes[i]);
    }
    cache->kinds.items[kind] = classes;
    return classes != NULL;
}

static bool has_kind(const struct cache *cache, uint32_t kind) {
    return kind < cache->kinds.count && cache->kinds.items[kind];
}

bool cache_put(struct cache *cache, struct cache_entry *entry) {
    if (!has_kind(cache, entry->kind) && !add_kind(cache, entry->kind)) {
        return false;
    }
    list_append(&cache->kinds.items[entry->kind][size_class(entry->size)], &entry->by_size);
    list_append(&cache->by_age, &entry->by_age);
    cache->bytes += entry->size;
    cache->cost += entry->cost;
    return true;
}

void cache_remove(struct cache *cache, struct cache_entry *entry) {
    INVARIANT(cache->bytes >= entry->size && cache->cost >= entry->cost);
    list_remove(&entry->by_size);
    list_remove(&entry->by_age);
    cache->bytes -= entry->size;
    cache->cost -= entry->cost;
}

struct cache_entry *cache_take(struct cache *cache, uint32_t kind, size_t size,
                               const struct lane *lane) {
    if (!has_kind(cache, kind)) {
        return NULL;
    }
    // Newest first: its pages are the likeliest to be in the device's caches.
    struct list *head = &cache->kinds.items[kind][size_class(size)];
    struct list *link = head->previous;
    for (int tries = 0; link != head && tries < SEARCH_LIMIT; link = link->previous, tries++) {
        struct cache_entry *entry = CONTAINER_OF(link, struct cache_entry, by_size);
        if (entry->size >= size && entry->lane == lane) {
            cache_remove(cache, entry);
            return entry;
        }
    }
    return NULL;
}

struct cache_entry *cache_oldest(const struct cache *cache) {
    if (list_is_empty(&cache->by_age)) {
        return NULL;
    }
    return CONTAINER_OF(cache->by_age.next, struct cache_entry, by_age);
}
