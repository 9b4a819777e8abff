#include "util/hash_table.h"

#include "util/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BITS = 6,
    RECORD_ALIGNMENT = 128, // Processors fetch cache lines in pairs.
};

struct hash_entry *hash_table_add(const struct hash_table *table, struct hash_entry *entry) {
    *entry = (struct hash_entry){.key = entry->key};
    for (struct hash_entry *found;;) {
        struct hash_entry *_Atomic *link = hash_table_search(table, entry->key, &found);
        if (found) {
            return found;
        }
        if (atomic_compare_exchange_strong(link, &found, entry)) {
            return entry;
        }
    }
}

void *hash_table_obtain(const struct hash_table *table, const void *key, size_t size) {
    struct hash_entry *found = hash_table_find(table, key);
    struct hash_entry *made =
        found ? NULL : aligned_alloc(RECORD_ALIGNMENT, align_up(size, RECORD_ALIGNMENT));
    if (made) {
        memset(made, 0, size);
        made->key = key;
        found = hash_table_add(table, made);
        if (found != made) {
            free(made);
        }
    }
    return found;
}

static void visit_from(struct hash_entry *entry, void (*visit)(struct hash_entry *, void *),
                       void *data) {
    if (entry) {
        for (size_t i = 0; i < COUNT_OF(entry->children); i++) {
            visit_from(entry->children[i], visit, data);
        }
        visit(entry, data);
    }
}

void hash_table_visit(const struct hash_table *table,
                      void (*visit)(struct hash_entry *entry, void *data), void *data) {
    for (size_t i = 0; i < (size_t)1 << table->bits; i++) {
        visit_from(table->buckets[i], visit, data);
    }
}

static bool make_empty(struct hash_table *table, unsigned bits) {
    *table = (struct hash_table){.bits = bits};
    table->buckets = calloc((size_t)1 << bits, sizeof *table->buckets);
    return table->buckets != NULL;
}

bool hash_table_init(struct hash_table *table) {
    return make_empty(table, FIRST_BITS);
}

void hash_table_deinit(struct hash_table *table) {
    free((void *)table->buckets);
}

static void add_counted(struct hash_entry *entry, void *table) {
    hash_table_add(table, entry);
    ((struct hash_table *)table)->count++;
}

void hash_table_insert(struct hash_table *table, struct hash_entry *entry) {
    struct hash_table larger;
    if (table->count >> table->bits && make_empty(&larger, table->bits + 1)) {
        hash_table_visit(table, add_counted, &larger);
        hash_table_deinit(table);
        *table = larger;
    }
    add_counted(entry, table);
}

static struct hash_entry *_Atomic *link_to_leaf(struct hash_entry *_Atomic *link) {
    struct hash_entry *entry = *link;
    for (size_t i = 0; i < COUNT_OF(entry->children); i++) {
        if (entry->children[i]) {
            return link_to_leaf(&entry->children[i]);
        }
    }
    return link;
}

// A search for any entry below this one passes its place, so a leaf can take that.
void hash_table_remove(struct hash_table *table, struct hash_entry *entry) {
    struct hash_entry *_Atomic *link =
        hash_table_search(table, entry->key, &(struct hash_entry *){NULL});
    struct hash_entry *leaf = atomic_exchange(link_to_leaf(link), NULL);
    if (leaf != entry) {
        memcpy((void *)leaf->children, (void *)entry->children, sizeof leaf->children);
        *link = leaf;
    }
    table->count--;
}
