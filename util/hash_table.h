// Finds a record by a key of one word, which is never followed. The caller owns the entries, which
// it embeds in its records. Each bucket is a trie on the rest of the hash, so adding an entry
// allocates nothing, moves nothing, and stays quick however full the table is.
//
// Any number of threads may find, add, obtain and visit at once, with no lock. The functions that
// take a table that is not const need it to themselves.
#ifndef YOKE_UTIL_HASH_TABLE_H
#define YOKE_UTIL_HASH_TABLE_H

#include "util/hash.h"

#include <stdatomic.h>
#include <stdbool.h>

#define HASH_CHILD_BITS 2

struct hash_entry {
    const void *key; // Unchanged while the entry is in a table.
    struct hash_entry *_Atomic children[1 << HASH_CHILD_BITS];
};

struct hash_table {
    struct hash_entry *_Atomic *buckets;
    unsigned bits; // There are 2^bits buckets.
    size_t count;  // Of a growing table.
};

// Initializes a const table at file scope, from which nothing is ever removed.
#define FIXED_HASH_TABLE(bucket_bits)                                                              \
    { .buckets = (struct hash_entry * _Atomic[1 << (bucket_bits)]){}, .bits = (bucket_bits) }

// Gives `entry`, or the one that had its key already.
struct hash_entry *hash_table_add(const struct hash_table *table, struct hash_entry *entry);
// Finds the record that starts with the key's entry, or adds a zeroed one of `size` bytes, on cache
// lines of its own, that is never freed. Null when memory ran out.
void *hash_table_obtain(const struct hash_table *table, const void *key, size_t size);
// `visit` may put the entry into another table.
void hash_table_visit(const struct hash_table *table,
                      void (*visit)(struct hash_entry *entry, void *data), void *data);

// A growing table. False when memory ran out.
bool hash_table_init(struct hash_table *table);
void hash_table_deinit(struct hash_table *table);
// The key is new. Cannot fail: a table that has no room to grow only gets slower.
void hash_table_insert(struct hash_table *table, struct hash_entry *entry);
void hash_table_remove(struct hash_table *table, struct hash_entry *entry);

// The link that leads to the key's entry, or else the empty one where that belongs.
static inline struct hash_entry *_Atomic *
hash_table_search(const struct hash_table *table, const void *key, struct hash_entry **found) {
    // The second round spreads addresses that lie at one stride, whatever the stride.
    uint64_t hash = (uintptr_t)key * POINTER_HASH_FACTOR;
    hash = (hash ^ hash >> 32) * POINTER_HASH_FACTOR;
    struct hash_entry *_Atomic *link = &table->buckets[hash >> (64 - table->bits)];
    for (;; hash >>= HASH_CHILD_BITS) {
        *found = atomic_load_explicit(link, memory_order_acquire);
        if (!*found || (*found)->key == key) {
            return link;
        }
        link = &(*found)->children[hash % (1 << HASH_CHILD_BITS)];
    }
}

static inline struct hash_entry *hash_table_find(const struct hash_table *table, const void *key) {
    struct hash_entry *found;
    hash_table_search(table, key, &found);
    return found;
}

#endif
