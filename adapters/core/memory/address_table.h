// Finds a record by its exact address in constant time. The caller locks the table, and owns the
// entries, which it embeds in its records.
#ifndef YOKE_CORE_MEMORY_ADDRESS_TABLE_H
#define YOKE_CORE_MEMORY_ADDRESS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_entry {
    char *address; // Unique, and unchanged while the entry is in a table.
    struct address_entry *next;
};

struct address_table {
    struct address_entry **buckets;
    unsigned bits; // There are 2^bits buckets.
    size_t count;
};

// False when memory ran out.
bool address_table_init(struct address_table *table);
void address_table_deinit(struct address_table *table);

// Cannot fail: a table that has no room to grow only gets slower.
void address_table_insert(struct address_table *table, struct address_entry *entry);
void address_table_remove(struct address_table *table, struct address_entry *entry);

static inline struct address_entry **address_table_bucket(const struct address_table *table,
                                                          const void *address) {
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    // The second round spreads addresses that lie at one stride, whatever the stride.
    uint64_t hash = (uintptr_t)address * golden_ratio;
    hash = (hash ^ hash >> 32) * golden_ratio;
    return &table->buckets[hash >> (64 - table->bits)];
}

static inline struct address_entry *address_table_find(const struct address_table *table,
                                                       const void *address) {
    struct address_entry *entry = *address_table_bucket(table, address);
    while (entry && entry->address != address) {
        entry = entry->next;
    }
    return entry;
}

#endif
