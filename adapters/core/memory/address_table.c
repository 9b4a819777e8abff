#include "adapters/core/memory/address_table.h"

#include <stdlib.h>

enum {
    FIRST_BITS = 6
};

static bool make_empty(struct address_table *table, unsigned bits) {
    *table = (struct address_table){.bits = bits};
    table->buckets = calloc((size_t)1 << bits, sizeof(struct address_entry *));
    return table->buckets != NULL;
}

bool address_table_init(struct address_table *table) {
    return make_empty(table, FIRST_BITS);
}

void address_table_deinit(struct address_table *table) {
    free(table->buckets);
}

static void link_entry(struct address_table *table, struct address_entry *entry) {
    struct address_entry **bucket = address_table_bucket(table, entry->address);
    entry->next = *bucket;
    *bucket = entry;
    table->count++;
}

static void grow(struct address_table *table) {
    struct address_table larger;
    if (!make_empty(&larger, table->bits + 1)) {
        return;
    }
    for (size_t i = 0; i < (size_t)1 << table->bits; i++) {
        for (struct address_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(&larger, entry);
        }
    }
    address_table_deinit(table);
    *table = larger;
}

void address_table_insert(struct address_table *table, struct address_entry *entry) {
    if (table->count >> table->bits) {
        grow(table);
    }
    link_entry(table, entry);
}

void address_table_remove(struct address_table *table, struct address_entry *entry) {
    struct address_entry **link = address_table_bucket(table, entry->address);
    while (*link != entry) {
        link = &(*link)->next;
    }
    *link = entry->next;
    table->count--;
}
